package db

import (
	"context"
	"sync"
	"time"
)

// RecheckEvery is how often a waiter reads again without a notice: notices can
// be lost, and expiry sends none.
const RecheckEvery = 2 * time.Second

type notices struct {
	mu       sync.Mutex
	watchers map[string]map[chan struct{}]struct{}
	ending   chan struct{}
	endOnce  sync.Once
}

func newNotices() *notices {
	return &notices{watchers: map[string]map[chan struct{}]struct{}{}, ending: make(chan struct{})}
}

// Watch returns a channel that receives after a commit that notified the topic.
// Notices coalesce. Watch first and read second, or a commit can slip between.
func (d *DB) Watch(topic string) (changed <-chan struct{}, stop func()) {
	n, signal := d.notices, make(chan struct{}, 1)
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.watchers[topic] == nil {
		n.watchers[topic] = map[chan struct{}]struct{}{}
	}
	n.watchers[topic][signal] = struct{}{}
	return signal, func() {
		n.mu.Lock()
		defer n.mu.Unlock()
		if delete(n.watchers[topic], signal); len(n.watchers[topic]) == 0 {
			delete(n.watchers, topic)
		}
	}
}

// Await calls read at once, and again whenever the topic may have changed, until
// it reports done or fails, the wait runs out, or the server shuts down.
func (d *DB) Await(ctx context.Context, topic string, wait time.Duration, read func() (done bool, err error)) error {
	if wait <= 0 {
		_, err := read()
		return err
	}
	changed, stop := d.Watch(topic)
	defer stop()
	for deadline := time.Now().Add(wait); ; {
		if done, err := read(); done || err != nil || !time.Now().Before(deadline) {
			return err
		}
		select {
		case <-changed:
		case <-time.After(min(RecheckEvery, time.Until(deadline))):
		case <-d.Ending():
			return nil
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// Ending is closed when shutdown begins, so that waits and streams let go.
func (d *DB) Ending() <-chan struct{} { return d.notices.ending }

// EndWaits closes Ending.
func (d *DB) EndWaits() { d.notices.endOnce.Do(func() { close(d.notices.ending) }) }

func (n *notices) send(topics ...string) {
	if len(topics) == 0 {
		return
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	for _, topic := range topics {
		wake(n.watchers[topic])
	}
}

func (n *notices) sendAll() {
	n.mu.Lock()
	defer n.mu.Unlock()
	for _, watchers := range n.watchers {
		wake(watchers)
	}
}

func wake(watchers map[chan struct{}]struct{}) {
	for signal := range watchers {
		nudge(signal)
	}
}

// nudge leaves a signal, unless one is waiting already.
func nudge(signal chan struct{}) {
	select {
	case signal <- struct{}{}:
	default:
	}
}
