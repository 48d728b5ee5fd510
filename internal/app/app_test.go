package app

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/parley/parley/internal/problem"
)

func TestSweepsTakeTurnsUntilEachIsDone(t *testing.T) {
	var order string
	broken := errors.New("broken")
	sweep := func(name string, batches int, err error) func(context.Context) (int, error) {
		return func(context.Context) (int, error) {
			order += name
			batches--
			return batches + 1, err
		}
	}
	a := &App{}
	a.sweeps = append(a.sweeps, sweep("a", 3, nil), sweep("b", 9, broken), sweep("c", 1, nil))
	if err := a.Sweep(t.Context()); order != "abcacaa" || !errors.Is(err, broken) {
		t.Errorf("they ran as %s, with %v", order, err)
	}
}

func TestAnOverloadedNodeIsReadyWhileItsDatabaseAnswers(t *testing.T) {
	a, full := &App{}, problem.Overloaded("Full.")
	a.lastOwnRead.Store(new(time.Now()))
	if !a.onlyBusy(full) || a.onlyBusy(context.DeadlineExceeded) {
		t.Error("overload, and nothing else, should leave the node ready")
	}
	if a.lastOwnRead.Store(new(time.Now().Add(-hungAfter))); a.onlyBusy(full) {
		t.Error("a database that hangs passed as a busy one")
	}
}
