package compose

import (
	"context"

	"github.com/parley/parley/internal/compose/keyboard"
	"github.com/parley/parley/internal/db"
	"github.com/parley/parley/internal/problem"
	"github.com/parley/parley/internal/relay"
)

// Content is all that a state holds. Its strings may be unfinished UTF-8.
type Content struct {
	keyboard.Draft
	Designation string
	// Naming sends additions to the designation.
	Naming bool
	// Added is the latest addition, and Search the searched text still to add.
	Added, Search string
}

// Append adds exact bytes to the message, or to the designation while that is being written.
func (c Content) Append(text string) Content {
	if c.Added = text; c.Naming {
		c.Designation += text
	} else {
		c.Text += text
	}
	return c
}

// State is an immutable node of a run's graph. The first has number 0 and parent -1.
type State struct {
	Number, Parent int
	Content
	// review is 0 until the state is reviewed. On the keyboard, it is then the Tag of the staged grant.
	review int
}

// Visit returns a state.
func (s *Service) Visit(ctx context.Context, address Address) (Place, error) {
	return s.at(ctx, address, func(*db.Tx, *Place) error { return nil })
}

// Branch returns the child that the named edit makes of a state. Repeating it returns the same child.
func (s *Service) Branch(ctx context.Context, address Address, name string, edit func(Content) (Content, error)) (Place, error) {
	return s.at(ctx, address, func(tx *db.Tx, place *Place) error {
		run, name := place.Run, hashed([]byte(name))
		child, err := selectChild(tx, run.id, place.Number, name)
		if db.Missing(err) {
			child = State{Number: run.states, Parent: place.Number}
			if child.Content, err = edit(place.Content); err != nil {
				return err
			}
			if err := s.checkRoom(run, child.Content); err != nil {
				return err
			}
			if err = insertState(tx, run.id, child, name); err == nil {
				err = reach(tx, run, stageComposing)
			}
		}
		if err == nil {
			place.State = child
		}
		return err
	})
}

func (s *Service) checkRoom(run Run, content Content) error {
	const keep = "The draft is kept: review it, or carry it into a new run."
	switch {
	case len(content.Message()) > relay.MaxMessageBytes || len(content.Search) > relay.MaxMessageBytes:
		return problem.New(problem.TooLarge, "BYTE_LIMIT_EXCEEDED", "A message holds at most %d UTF-8 bytes.", relay.MaxMessageBytes).Next("That choice was not added.")
	case len(content.Designation) > relay.MaxDesignationBytes:
		return problem.New(problem.TooLarge, "BYTE_LIMIT_EXCEEDED", "A designation holds at most %d UTF-8 bytes.", relay.MaxDesignationBytes)
	case run.states >= s.settings.MaxStates:
		return problem.New(problem.Conflict, "STATE_LIMIT_REACHED", "A run holds at most %d states.", s.settings.MaxStates).Next(keep)
	case run.events >= s.settings.MaxEvents:
		return problem.New(problem.Conflict, "EVENT_LIMIT_REACHED", "A run records at most %d events.", s.settings.MaxEvents).Next(keep)
	}
	return nil
}
