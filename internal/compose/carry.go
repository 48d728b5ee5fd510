package compose

import (
	"context"

	"github.com/parley/parley/internal/db"
)

// Successor is the key of the run that Carry would make from a run's key, or Resume from a capability.
func (s *Service) Successor(key []byte) []byte { return s.derive("compose-carry", hashed(key)) }

// Carry copies a state into a new run, and ends the old one so that only one of them can publish.
func (s *Service) Carry(ctx context.Context, address Address) (place Place, err error) {
	key := s.Successor(address.Key)
	place, err = db.Reading(ctx, s.db, func(tx *db.Tx) (Place, error) { return s.find(tx, address.Composer, key, 0) })
	if !db.Missing(err) {
		return place, err
	}
	return s.at(ctx, address, func(tx *db.Tx, old *Place) error {
		carried, err := s.move(tx, *old, key, address.Network)
		if err == nil {
			*old = carried
		}
		return err
	})
}

func (s *Service) move(tx *db.Tx, old Place, key []byte, network string) (Place, error) {
	if err := s.relay.Discard(tx, old.Run.id); err != nil {
		return Place{}, err
	}
	if err := endRun(tx, old.Run.id); err != nil {
		return Place{}, err
	}
	if err := Erase(tx, old.Run.id); err != nil {
		return Place{}, err
	}
	old.Run.Key = key
	return s.open(tx, old.Run, old.Content, network)
}

// CheckResumable is problem.Gone unless the capability's holder may be given its
// Successor: a run that holds nothing but the draft which the capability could publish.
func (s *Service) CheckResumable(ctx context.Context, capability string) error {
	return s.db.Read(ctx, func(tx *db.Tx) error {
		successor, err := s.find(tx, Keyboard, s.Successor([]byte(capability)), 0)
		if db.Missing(err) {
			_, err = s.lapsed(tx, capability)
		} else if err == nil && successor.Run.stage != stageStarted {
			err = errRunGone()
		}
		return err
	})
}

// Resume carries the keyboard draft whose publish capability has expired. The old run
// cannot simply be reopened: the relay's link does not hold its key, and neither does the database.
func (s *Service) Resume(ctx context.Context, capability, network string) (place Place, err error) {
	key := s.Successor([]byte(capability))
	err = s.relay.Write(ctx, func(tx *db.Tx) error {
		if place, err = s.find(tx, Keyboard, key, 0); !db.Missing(err) {
			return err
		}
		if place, err = s.lapsed(tx, capability); err != nil {
			return err
		}
		ended := place.ended()
		if place, err = s.move(tx, place, key, network); err != nil {
			place = ended
		}
		return err
	})
	return place, err
}

// lapsed finds the state of a live keyboard run whose latest publish capability this is, once that has expired.
// It must be the newest state, since a resume erases the others.
func (s *Service) lapsed(tx *db.Tx, capability string) (place Place, err error) {
	runID, state, err := selectExpiredArm(tx, hashed([]byte(capability)))
	if err == nil {
		place, err = s.findByID(tx, Keyboard, runID, nil, state)
	}
	if db.Missing(err) || place.Run.MessageID != "" || place.Run.states > state+1 {
		return place.ended(), errRunGone()
	}
	return place, err
}
