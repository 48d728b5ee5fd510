package relay_test

import (
	"errors"
	"net/netip"
	"sync"
	"testing"

	"github.com/google/uuid"

	. "github.com/parley/parley/internal/apptest"
	"github.com/parley/parley/internal/db"
	"github.com/parley/parley/internal/problem"
	"github.com/parley/parley/internal/relay"
)

func TestAPublicationSeesWhatCameBeforeItInTheSameCommit(t *testing.T) {
	for name, c := range map[string]struct {
		afterTheFirst func(*db.Tx) error
		paused        bool
		count         int
	}{
		"nothing": {func(*db.Tx) error { return nil }, false, 2},
		"a pause": {func(tx *db.Tx) error { return relay.UpdateWriteSwitch(tx, false) }, true, 1},
		"a hide":  {func(tx *db.Tx) error { return relay.Revise(tx, -1) }, false, 1},
		"an undo": {func(*db.Tx) error { return errors.New("refused") }, false, 1},
	} {
		t.Run(name, func(t *testing.T) {
			s := Start(t, "--limits=off")
			var first, second sync.WaitGroup
			begun, queued := make(chan struct{}), make(chan struct{})
			first.Go(func() {
				_ = s.Commons.Write(t.Context(), func(tx *db.Tx) error {
					_, err := s.Commons.PublishOnce(tx, "", "first", relay.Content{Body: "first"}, relay.Composer{})
					close(begun)
					<-queued
					return errors.Join(err, c.afterTheFirst(tx))
				})
			})
			<-begun
			before := s.DB.Stats().QueuedPublic
			second.Go(func() {
				_, err := s.Commons.OneShot(t.Context(), netip.IPv6Loopback(), uuid.NewString(), relay.Content{Body: "second"})
				if (err != nil) != c.paused || problem.Is(err, problem.Unavailable) != c.paused {
					t.Errorf("the second publication gave %v", err)
				}
			})
			Eventually(t, "the second publication waits", func() bool { return s.DB.Stats().QueuedPublic > before })
			close(queued)
			first.Wait()
			second.Wait()
			if count := s.Get("/poll").Want(200).Int("collection_count"); count != c.count {
				t.Errorf("the feed counts %d messages, want %d", count, c.count)
			}
		})
	}
}
