package nodes_test

import (
	"strings"
	"testing"
	"time"

	. "github.com/parley/parley/internal/apptest"
)

// A child process has the machine's clock, so this node runs inside the test.
func TestANodeWarnsOfAWrongClock(t *testing.T) {
	emptyDatabase(t)
	s := Start(t)
	for _, step := range []struct {
		by     time.Duration
		logged string
	}{{90 * time.Minute, "ahead_by=1h"}, {-4 * time.Hour, "ahead_by=-2h"}} {
		s.Clock.Advance(step.by)
		s.Restart()
		Eventually(t, step.logged, func() bool { return strings.Contains(s.Log(), step.logged) })
	}
}
