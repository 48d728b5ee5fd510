// Package wake runs the turns that package rooms queues: it leases each one, asks
// the model, meters what that cost, and pauses automatic replies when it must.
package wake

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"github.com/parley/parley/internal/agent"
	"github.com/parley/parley/internal/db"
	"github.com/parley/parley/internal/problem"
	"github.com/parley/parley/internal/rooms"
)

const (
	// sweepEvery paces the safety net. A post starts its turn by a notice.
	sweepEvery = 15 * time.Second
	// shutdownGrace is how long running turns get to finish when the server stops.
	shutdownGrace = 10 * time.Second
	// startLock guards the count of running requests. It is taken after a session's lock.
	startLock = "agent"
)

var errFull = errors.New("every place for a concurrent turn is taken")

// Limits are the operator's caps, across all nodes. A daily cap of 0 is none.
type Limits struct {
	DailyTokens      int64 `json:"daily_tokens"`
	OwnerDailyTokens int64 `json:"owner_daily_tokens"`
	ConcurrentTurns  int64 `json:"concurrent_turns"`
}

// Runner runs turns on one node.
type Runner struct {
	db     *db.DB
	rooms  *rooms.Service
	driver agent.Driver // nil if none is configured
	limits Limits
	log    *slog.Logger

	inFlight sync.Map // the ids of the turns that this node is running
	nudge    chan struct{}
}

// New returns a runner. Without a driver it fails whatever is queued.
func New(database *db.DB, service *rooms.Service, driver agent.Driver, limits Limits, log *slog.Logger) *Runner {
	return &Runner{db: database, rooms: service, driver: driver, limits: limits, log: log, nudge: make(chan struct{}, 1)}
}

// Limits returns the operator's caps.
func (w *Runner) Limits() Limits { return w.limits }

// Work starts turns as they are queued, until ctx ends.
func (w *Runner) Work(ctx context.Context) {
	queued, stopWatching := w.db.Watch(rooms.QueueTopic)
	defer stopWatching()
	requests, abandon := context.WithCancelCause(context.WithoutCancel(ctx))
	var running sync.WaitGroup
	running.Go(func() { w.sweepUntil(ctx) })
	for ctx.Err() == nil {
		w.report(ctx, "cannot start a turn", w.dispatch(ctx, func(j *job) { running.Go(func() { w.run(requests, j) }) }))
		select {
		case <-queued:
		case <-w.nudge:
		case <-ctx.Done():
		}
	}
	grace := time.AfterFunc(shutdownGrace, func() { abandon(errAbandoned) })
	running.Wait()
	grace.Stop()
	abandon(nil)
}

func (w *Runner) dispatch(ctx context.Context, run func(*job)) (failed error) {
	ready, err := read(ctx, w.db, rooms.ReadySessions)
	if err != nil {
		return err
	}
	for _, sessionID := range ready {
		switch j, err := w.claim(ctx, sessionID); {
		case errors.Is(err, errFull):
			return failed
		case err != nil && !problem.Is(err, problem.NotFound):
			failed = err
		case err == nil && j != nil:
			w.inFlight.Store(j.turnID, nil)
			run(j)
		}
	}
	return failed
}

func (w *Runner) sweepUntil(ctx context.Context) {
	for ctx.Err() == nil {
		_, err := w.Sweep(ctx)
		w.report(ctx, "cannot sweep the turns", err)
		select {
		case <-time.After(sweepEvery):
		case <-ctx.Done():
		}
	}
}

// Sweep accounts for requests whose node has gone, records what has lapsed, and
// has the queue looked at again. It returns how much it changed.
func (w *Runner) Sweep(ctx context.Context) (changed int, err error) {
	select {
	case w.nudge <- struct{}{}:
	default:
	}
	orphans, err := read(ctx, w.db, requestsPastLease)
	if err != nil {
		return 0, err
	}
	for _, orphan := range orphans {
		if _, ours := w.inFlight.Load(orphan.turnID); ours {
			continue
		}
		if err := w.finish(ctx, orphan, result{err: errAbandoned}); err != nil {
			return changed, err
		}
		changed++
	}
	lapsed, err := w.rooms.SweepLapses(ctx)
	return changed + lapsed, err
}

func (w *Runner) report(ctx context.Context, what string, err error) {
	if err != nil && ctx.Err() == nil {
		w.log.Error(what, "error", err)
	}
}

func read[T any](ctx context.Context, database *db.DB, query func(*db.Tx) (T, error)) (result T, err error) {
	err = database.Read(ctx, func(tx *db.Tx) error {
		result, err = query(tx)
		return err
	})
	return result, err
}
