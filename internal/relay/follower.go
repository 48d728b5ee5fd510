package relay

import (
	"context"
	"errors"
	"fmt"
	"net/netip"
	"sort"
	"time"

	"github.com/parley/parley/internal/db"
	"github.com/parley/parley/internal/limit"
)

// ErrEnding tells a follower that the server is shutting down.
var ErrEnding = errors.New("the server is shutting down")

// Follower reads the feed or a thread in order, as it grows. It holds only its
// place, so a slow one costs no memory and delays nobody.
type Follower struct {
	feeds          *Feeds
	conversationID string
	passed         position
	caughtUp       bool
	timeout        *time.Timer
	leave          func()
}

// Follow opens a stream of one conversation, or of the whole feed for "". It starts
// after a cursor as Read does, or at the present end for nil. Close it.
func (f *Feeds) Follow(ctx context.Context, caller netip.Addr, conversationID string, after *string) (*Follower, error) {
	if err := checkConversationID(conversationID); err != nil {
		return nil, err
	}
	return f.follow(ctx, f.streams, caller, conversationID, after)
}

func (f *Feeds) follow(ctx context.Context, gauge *limit.Gauge, caller netip.Addr, conversationID string, after *string) (*Follower, error) {
	leave, err := gauge.Enter(f.limiter.Network(caller))
	if err != nil {
		return nil, err
	}
	f.followers.Add(1) // before the first read, so that the window moves for every later commit
	r := &Follower{feeds: f, conversationID: conversationID, timeout: time.NewTimer(MaxWait), leave: leave}
	if err := r.read(ctx, func(tx *db.Tx) error { return r.start(tx, after) }); err != nil {
		r.Close()
		return nil, err
	}
	return r, nil
}

// read queries on a goroutine of its own. SQLite runs deep, and a follower would
// keep the grown stack for as long as it stays open.
func (r *Follower) read(ctx context.Context, query func(*db.Tx) error) error {
	done := make(chan error, 1)
	go func() {
		defer func() {
			if cause := recover(); cause != nil {
				done <- fmt.Errorf("panic: %v", cause)
			}
		}()
		done <- r.feeds.db.Read(db.Patient(ctx), query) // a browser never reopens a stream that got a 503
	}()
	return <-done
}

func (r *Follower) start(tx *db.Tx, after *string) (err error) {
	r.caughtUp = true
	if r.passed, err = selectLastPosition(tx); err != nil || after == nil {
		return err
	}
	from, err := resolveCursor(tx, r.conversationID, *after)
	if err != nil {
		return err
	}
	first, _ := from.millisecond()
	r.passed = max(r.passed, first-1)
	next, err := selectMessagesAfter(tx, r.conversationID, from, r.feeds.oldestRetained(tx), 1)
	if len(next) > 0 {
		r.passed, r.caughtUp = next[0].position-1, false
	}
	return err
}

// Close gives up the follower's place in the limits.
func (r *Follower) Close() {
	r.feeds.followers.Add(-1)
	r.leave()
}

// Cursor resumes at the follower's present place.
func (r *Follower) Cursor() string { return cursorPast(r.conversationID, r.passed).String() }

// CursorAfter resumes after a message that Next returned.
func (r *Follower) CursorAfter(a *Arrival) string {
	if r.conversationID != "" {
		return a.threadCursor()
	}
	return a.feedCursor()
}

// Next returns the next messages, or none once wait has passed.
func (r *Follower) Next(ctx context.Context, wait time.Duration) ([]*Arrival, error) {
	r.timeout.Reset(wait)
	for {
		current := r.feeds.window.Load()
		if !r.caughtUp || r.passed < current.after {
			if arrivals, err := r.fromDatabase(ctx); err != nil || len(arrivals) > 0 {
				return arrivals, err
			}
		} else if arrivals := r.fromWindow(current); len(arrivals) > 0 {
			return arrivals, nil
		}
		select {
		case <-current.replaced:
		case <-r.timeout.C:
			return nil, nil
		case <-r.feeds.db.Ending():
			return nil, ErrEnding
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

func (r *Follower) fromWindow(w *window) (arrivals []*Arrival) {
	unseen := sort.Search(len(w.arrivals), func(i int) bool { return w.arrivals[i].position > r.passed })
	cutoff := r.feeds.Now().Add(-r.feeds.settings.Retention)
	for _, arrival := range w.arrivals[unseen:] {
		r.passed = arrival.position
		if (r.conversationID == "" || r.conversationID == arrival.ConversationID) && arrival.CreatedAt().After(cutoff) {
			arrivals = append(arrivals, arrival)
		}
	}
	return arrivals
}

func (r *Follower) fromDatabase(ctx context.Context) (arrivals []*Arrival, err error) {
	err = r.read(ctx, func(tx *db.Tx) error {
		messages, err := selectMessagesAfter(tx, r.conversationID, cursorPast(r.conversationID, r.passed), r.feeds.oldestRetained(tx), MaxPageSize)
		if err != nil {
			return err
		}
		for _, m := range messages {
			arrivals, r.passed = append(arrivals, newArrival(m)), m.position
		}
		if r.caughtUp = len(messages) < MaxPageSize; !r.caughtUp {
			return nil
		}
		end, err := selectLastPosition(tx)
		r.passed = max(r.passed, end)
		return err
	})
	return arrivals, err
}

// cursorPast names the greatest id that a message at a position can have.
func cursorPast(conversationID string, p position) cursor {
	const randomPart = "ffff-ffffffffffff"
	id := newMessageID(p)
	return cursorAt(scopeOf(conversationID), Message{ID: id[:len(id)-len(randomPart)] + randomPart, position: p})
}
