package relay

import (
	"context"
	"regexp"
	"strings"
	"time"

	"github.com/parley/parley/internal/db"
	"github.com/parley/parley/internal/problem"
)

const maxReasonBytes = 500

var participantRefPattern = regexp.MustCompile(`^IARC-E-[0-9A-F]{10}$`)

// Decision is who moderates and why. The audit trail keeps both; the public sees neither.
type Decision struct {
	actor, reason string
}

// NewDecision checks the reason that every act of moderation needs.
func NewDecision(actor, reason string) (Decision, error) {
	if reason = strings.TrimSpace(reason); reason == "" || len(reason) > maxReasonBytes {
		return Decision{}, problem.New(problem.Invalid, "INVALID_REASON", "reason must be 1 to %d bytes.", maxReasonBytes)
	}
	return Decision{actor, reason}, checkCharacters("reason", reason, forbiddenInLine)
}

// SetVisibility hides or restores one message. Restoring a purged one is problem.Conflict.
func (s *Service) SetVisibility(ctx context.Context, by Decision, id string, to Visibility) error {
	if err := checkVisibility(to); err != nil {
		return err
	}
	return s.db.Write(ctx, db.CommonsLock, func(tx *db.Tx) error {
		message, err := s.retained(tx, id)
		if err != nil {
			return err
		}
		return changeVisibility(tx, by, message, to)
	})
}

// Selection picks the messages that match all of its fields that are set.
type Selection struct {
	ConversationID string
	AuthorRef      string
	Since, Until   time.Time // both included
}

func (f Selection) check() error {
	invalid := func(detail string) error { return problem.New(problem.Invalid, "INVALID_SELECTION", "%s", detail) }
	switch {
	case f == Selection{}:
		return invalid("Give at least one of conversation_id, author_ref, since and until.")
	case f.ConversationID != "" && !conversationIDPattern.MatchString(f.ConversationID):
		return invalid("conversation_id must be IARC-C- and a UUID.")
	case f.AuthorRef != "" && !participantRefPattern.MatchString(f.AuthorRef):
		return invalid("author_ref must be IARC-E- and 10 upper-case hex digits.")
	case !f.Until.IsZero() && f.Until.Before(f.Since):
		return invalid("until is before since.")
	}
	return nil
}

// SetVisibilityInBulk hides or restores a selection, and returns how many changed.
// It searches outside the feed's lock and changes in batches, so writers go on.
func (s *Service) SetVisibilityInBulk(ctx context.Context, by Decision, selection Selection, to Visibility) (changed int, err error) {
	if err := checkVisibility(to); err != nil {
		return 0, err
	}
	if err := selection.check(); err != nil {
		return 0, err
	}
	for from := firstPositionAt(selection.Since); ; {
		batch, err := db.Reading(ctx, s.db, func(tx *db.Tx) ([]Message, error) {
			return selectChangeable(tx, selection, max(from, s.oldestRetained(tx)), to)
		})
		if err != nil || len(batch) == 0 {
			return changed, err
		}
		n, err := db.Writing(ctx, s.db, db.CommonsLock, func(tx *db.Tx) (int, error) { return changeBatch(tx, by, batch, to) })
		if err != nil {
			return changed, err
		}
		changed, from = changed+n, batch[len(batch)-1].position+1
	}
}

func changeBatch(tx *db.Tx, by Decision, batch []Message, to Visibility) (changed int, err error) {
	for _, found := range batch {
		current, err := selectMessage(tx, found.ID)
		if db.Missing(err) || err == nil && current.Visibility != found.Visibility {
			continue // swept or moderated since the search
		} else if err != nil {
			return 0, err
		}
		if err := changeVisibility(tx, by, current, to); err != nil {
			return 0, err
		}
		changed++
	}
	return changed, nil
}

// Purge hides a message for good, and erases its text and the details of its reports.
func (s *Service) Purge(ctx context.Context, by Decision, id string) error {
	err := s.db.Write(ctx, db.CommonsLock, func(tx *db.Tx) error {
		message, err := s.retained(tx, id)
		if err != nil {
			return err
		}
		for _, erase := range s.onPurge {
			if err := erase(tx, message.origin); err != nil {
				return err
			}
		}
		if err := changeVisibility(tx, by, message, Purged); err != nil {
			return err
		}
		return eraseText(tx, message.position)
	})
	if err != nil {
		return err
	}
	return s.db.Scrub(ctx, "relay_messages", "relay_search", "relay_drafts", "relay_reports", "compose_events", "compose_states")
}

func checkVisibility(to Visibility) error {
	if to != Visible && to != Hidden {
		return problem.New(problem.Invalid, "INVALID_STATE", "state must be hidden or visible.")
	}
	return nil
}

func changeVisibility(tx *db.Tx, by Decision, m Message, to Visibility) error {
	if m.Visibility == Purged && to == Visible {
		return problem.New(problem.Conflict, "MESSAGE_PURGED", "This message was purged, so there is no text to restore.")
	} else if m.Visibility == Purged {
		to = Purged
	}
	if err := updateVisibility(tx, m.position, to, by.reason); err != nil {
		return err
	}
	if err := insertAudit(tx, by, "message-visibility", m.ID, string(m.Visibility), string(to)); err != nil {
		return err
	}
	if (m.Visibility == Visible) == (to == Visible) {
		return nil
	}
	tx.Notify(feedTopic)
	if err := insertVisibilityChange(tx, m, to == Visible); err != nil {
		return err
	}
	if to == Visible {
		return addToCounts(tx, m.ConversationID, 1)
	}
	return addToCounts(tx, m.ConversationID, -1)
}

// SetWrites moves the write switch. Opening it against the operator's setting is problem.Conflict.
func (s *Service) SetWrites(ctx context.Context, by Decision, open bool) error {
	if open && !s.settings.WritesOpen {
		return problem.New(problem.Conflict, "DEPLOYMENT_WRITES_CLOSED", "The server was started with writes closed.").
			Next("Restart it without --no-writes-open.")
	}
	words := map[bool]string{true: "open", false: "closed"}
	return s.db.Write(ctx, db.CommonsLock, func(tx *db.Tx) error {
		was, err := selectWriteSwitch(tx)
		if err != nil {
			return err
		}
		if err := updateWriteSwitch(tx, open); err != nil {
			return err
		}
		return insertAudit(tx, by, "relay-writes", "relay", words[was], words[open])
	})
}
