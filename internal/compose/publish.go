package compose

import (
	"context"
	"strconv"
	"time"

	"github.com/parley/parley/internal/db"
	"github.com/parley/parley/internal/problem"
	"github.com/parley/parley/internal/secret"
)

// Grant is a capability to publish, and its expiry.
type Grant struct {
	Capability string
	Expires    time.Time
}

func submission(place Place, network string) Submission {
	run := place.Run
	return Submission{run.id, network, place.Message(), place.Designation, run.ReplyTo, run.Task, run.Composer}
}

// Publishable says why the relay would refuse the content, if it would.
func (s *Service) Publishable(content Content) error {
	if err := s.Relay.Check(content.Message(), content.Designation); err != nil {
		return problem.New(problem.Unprocessable, "DRAFT_NOT_PUBLISHABLE", "%s", problem.From(err).Detail)
	}
	return nil
}

// Review notes that a token composer's state was reviewed, which allows it to be armed.
func (s *Service) Review(ctx context.Context, address Address) (Place, error) {
	return s.at(ctx, address, func(tx *db.Tx, place *Place) error {
		if err := markReviewed(tx, place.Run.id, place.Number); err != nil {
			return err
		}
		return reach(tx, place.Run, stageReviewed)
	})
}

// Arm grants two minutes in which to publish a reviewed state. While they last, it repeats the same grant.
func (s *Service) Arm(ctx context.Context, address Address) (place Place, grant Grant, err error) {
	place, err = s.at(ctx, address, func(tx *db.Tx, place *Place) error {
		if !place.reviewed {
			return problem.New(problem.Conflict, "REVIEW_REQUIRED", "Review this exact branch before arming it.")
		}
		if err := s.Publishable(place.Content); err != nil {
			return err
		}
		expires, err := selectLiveArm(tx, place.Run.id, place.Number)
		if db.Missing(err) {
			if expires = tx.Now().Add(ArmLifetime); expires.After(place.Run.Expires) {
				expires = place.Run.Expires
			}
		} else if err != nil {
			return err
		}
		capability := s.derive("compose-arm", place.Run.id, strconv.Itoa(place.Number), strconv.FormatInt(expires.UnixMilli(), 10))
		grant = Grant{secret.Encode(capability), expires}
		if err := insertArm(tx, hashed(capability), place.Run.id, place.Number, expires); err != nil {
			return err
		}
		return reach(tx, place.Run, stageArmed)
	})
	return place, grant, err
}

// Publish spends an arm's capability. A repeat returns the same message.
// The link also carries the run's key, so that an expired one can lead back to its review.
func (s *Service) Publish(ctx context.Context, address Address, capability []byte) (place Place, err error) {
	err = s.Relay.Write(ctx, func(tx *db.Tx) error {
		state, expires, err := selectArm(tx, hashed(capability), hashed(address.Key))
		if db.Missing(err) {
			return errRunGone()
		} else if err != nil {
			return err
		}
		if place, err = s.find(tx, address.Composer, address.Key, state); db.Missing(err) {
			return problem.New(problem.NotFound, "WRONG_COMPOSER", "That publish link belongs to another composer.")
		} else if err != nil || place.Run.MessageID != "" {
			return err
		}
		if !tx.Now().Before(expires) {
			if err := countExpiredArm(tx, place.Run, hashed(capability)); err != nil {
				return err
			}
			return db.Keep(problem.New(problem.Gone, "PUBLISH_LINK_EXPIRED", "This publish link has expired, and nothing was published.").
				Next("The draft is kept: review it and arm it again."))
		}
		id, err := s.Relay.Publish(tx, submission(place, address.Network))
		if problem.Is(err, problem.NotFound) {
			return problem.New(problem.Gone, "REPLY_TARGET_GONE", "The message that this run answers is no longer public.")
		} else if err != nil {
			return err
		}
		if err := retire(tx, place, id); err != nil {
			return err
		}
		place.Run.MessageID = id
		return nil
	})
	return place, err
}

// Stage makes a keyboard state the run's one private relay draft.
func (s *Service) Stage(ctx context.Context, address Address) (place Place, grant Grant, err error) {
	place, err = s.at(ctx, address, func(tx *db.Tx, place *Place) (err error) {
		if err := s.Publishable(place.Content); err != nil {
			return err
		}
		grant.Capability, grant.Expires, err = s.Relay.Stage(tx, submission(*place, address.Network))
		return err
	})
	return place, grant, err
}

// Discard voids the run's private relay draft. It works while writes are closed.
func (s *Service) Discard(ctx context.Context, address Address) (place Place, err error) {
	err = s.DB.WritePublic(ctx, func(tx *db.Tx) error {
		if place, err = s.find(tx, Keyboard, address.Key, address.State); db.Missing(err) {
			place = Place{}
			return errRunGone()
		} else if err != nil {
			return err
		}
		return s.Relay.Discard(tx, place.Run.id)
	})
	return place, err
}
