package apptest

import (
	"testing"
	"time"
)

// Eventually polls for what a server does in its own time. It gives up after a minute, or once the test has failed.
func Eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(5 * time.Millisecond) {
		if t.Failed() || time.Now().After(deadline) {
			t.Fatalf("waited in vain: %s", what)
		}
	}
}
