package compose

import (
	"context"
	"crypto/hmac"
	"strconv"
	"time"

	"github.com/parley/parley/internal/db"
	"github.com/parley/parley/internal/limit"
	"github.com/parley/parley/internal/problem"
	"github.com/parley/parley/internal/secret"
)

// Run is one attempt to write one message.
type Run struct {
	Key                      []byte // the bearer value; only its hash is stored
	Composer                 Composer
	Task, ReplyTo, MessageID string
	Expires                  time.Time

	id, cohort, stage string
	states, events    int
}

// Ticket is a signed offer to start a run. Issuing one stores nothing.
type Ticket struct {
	Composer             Composer
	Task, ReplyTo, Nonce string
	Issued               int64
	Signature            []byte
}

// Offer issues a ticket that differs from every other.
func (s *Service) Offer(composer Composer, task, replyTo string) Ticket {
	ticket := Ticket{composer, task, replyTo, secret.Random(6), s.DB.Now().UnixMilli(), nil}
	ticket.Signature = s.sign(ticket)
	return ticket
}

func (s *Service) sign(t Ticket) []byte {
	return s.derive("compose-start", string(t.Composer), t.Task, t.ReplyTo, t.Nonce, strconv.FormatInt(t.Issued, 10))
}

func (s *Service) derive(purpose string, parts ...string) []byte {
	return s.Secret.Derive(purpose, parts...)[:16]
}

func hashed(key []byte) string { return secret.Encode(secret.Hash(string(key))) }

// CheckParent refuses a message that cannot be answered.
func (s *Service) CheckParent(ctx context.Context, messageID string) error {
	return s.DB.Read(ctx, func(tx *db.Tx) error {
		_, err := s.Relay.Body(tx, messageID)
		return err
	})
}

// Start opens the ticket's run, or returns it if it is open already.
func (s *Service) Start(ctx context.Context, ticket Ticket, network string) (place Place, err error) {
	if !hmac.Equal(ticket.Signature, s.sign(ticket)) {
		return place, problem.New(problem.NotFound, "START_LINK_INVALID", "This server did not issue that start link.")
	}
	run := Run{Key: s.derive("compose-run", secret.Encode(ticket.Signature)), Composer: ticket.Composer, Task: ticket.Task, ReplyTo: ticket.ReplyTo}
	err = s.Relay.Write(ctx, func(tx *db.Tx) error {
		if place, err = s.find(tx, run.Composer, run.Key, 0); !db.Missing(err) {
			return err
		}
		if !tx.Now().Before(time.UnixMilli(ticket.Issued).Add(StartLifetime)) {
			return problem.New(problem.Gone, "START_LINK_EXPIRED", "This start link is more than 15 minutes old.")
		}
		place, err = s.open(tx, run, Content{}, network)
		return err
	})
	return place, err
}

func (s *Service) open(tx *db.Tx, run Run, content Content, network string) (Place, error) {
	if !s.Limiter.Off {
		all, own, err := countLiveRuns(tx, network)
		if err != nil {
			return Place{}, err
		}
		if all >= MaxRuns || (network != "" && own >= MaxRunsPerAddress) {
			return Place{}, problem.New(problem.Limited, "ACTIVE_SESSION_LIMIT_REACHED",
				"There is no room for another run: %d may be live, and %d from one address.", MaxRuns, MaxRunsPerAddress).After(time.Minute)
		}
	}
	if err := s.Relay.SpendStart(tx, network); err != nil {
		return Place{}, err
	}
	run.id, run.cohort, run.Expires = hashed(run.Key), tx.Now().Format(cohortLayout), tx.Now().Add(RunLifetime)
	if err := insertRun(tx, run, network); err != nil {
		return Place{}, err
	}
	if err := insertState(tx, run.id, State{Parent: -1, Content: content}, ""); err != nil {
		return Place{}, err
	}
	return s.find(tx, run.Composer, run.Key, 0)
}

// Address names a state, and the network that asks for it.
type Address struct {
	Composer Composer
	Key      []byte
	State    int
	Network  string
}

// Place is a state in its run. A published run has no states.
type Place struct {
	Run Run
	State
	// Answering is the text of the message that a keyboard run replies to.
	Answering string
}

func (s *Service) find(tx *db.Tx, composer Composer, key []byte, state int) (place Place, err error) {
	if place.Run, err = selectRun(tx, hashed(key), composer); err != nil {
		return Place{}, err
	}
	run := &place.Run
	run.Key = key
	if composer == Keyboard {
		if run.MessageID, err = s.Relay.Published(tx, run.id); err != nil {
			return Place{}, err
		}
	}
	if run.MessageID != "" {
		return place, nil
	}
	if !tx.Now().Before(run.Expires) {
		return Place{}, errRunGone()
	}
	if composer == Keyboard && run.ReplyTo != "" {
		if place.Answering, err = s.Relay.Body(tx, run.ReplyTo); err != nil && !problem.Is(err, problem.NotFound) {
			return Place{}, err
		}
	}
	place.State, err = selectState(tx, run.id, state)
	return place, err
}

func errRunGone() error {
	return problem.New(problem.Gone, "SESSION_EXPIRED", "This run or branch is unknown, or its hour is over.")
}

// at runs one step on a live run. A refusal comes with the place, so that the draft can still be shown.
func (s *Service) at(ctx context.Context, address Address, step func(*db.Tx, *Place) error) (place Place, err error) {
	err = s.Relay.Write(ctx, func(tx *db.Tx) error {
		switch place, err = s.find(tx, address.Composer, address.Key, address.State); {
		case db.Missing(err):
			place = Place{}
			return errRunGone()
		case err != nil:
			return err
		case place.Run.MessageID != "":
			return problem.New(problem.Gone, "RUN_PUBLISHED", "This run has published its message, and its branches are retired.")
		}
		rate := limit.Rate{Name: "compose-step", Max: MaxStepsPerMinute, Per: time.Minute, Code: "RATE_LIMITED", What: "composer steps a minute from one address"}
		if err := s.Limiter.Spend(tx, rate, address.Network); err != nil {
			return err
		}
		if err := countRequest(tx, place.Run.id); err != nil {
			return err
		}
		return step(tx, &place)
	})
	return place, err
}

// Carry copies a state into a new run, and ends the old one so that only one of them can publish.
func (s *Service) Carry(ctx context.Context, address Address) (place Place, err error) {
	key := s.derive("compose-carry", hashed(address.Key))
	err = s.DB.Read(ctx, func(tx *db.Tx) error {
		place, err = s.find(tx, address.Composer, key, 0)
		return err
	})
	if !db.Missing(err) {
		return place, err
	}
	return s.at(ctx, address, func(tx *db.Tx, old *Place) error {
		if err := s.Relay.Discard(tx, old.Run.id); err != nil {
			return err
		}
		if err := endRun(tx, old.Run.id); err != nil {
			return err
		}
		run := old.Run
		run.Key = key
		carried, err := s.open(tx, run, old.Content, address.Network)
		if err == nil {
			*old = carried
		}
		return err
	})
}
