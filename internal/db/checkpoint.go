package db

import (
	"context"
	"fmt"
	"os"
	"time"
)

const (
	// longLog is the length, in pages, at which the write-ahead log is copied into the database.
	longLog = 16000
	// logCheckGap keeps the look at its length off every commit.
	logCheckGap = 50 * time.Millisecond
)

// checkpointer copies SQLite's log beside the writer, which would otherwise stop
// for all of it. It changes no commit's durability: the log is synced first.
type checkpointer struct {
	file         *os.File
	own, writers pool
	grown        chan struct{}
	done         chan struct{}
}

func startCheckpointer(file *os.File, own, writers pool) *checkpointer {
	k := &checkpointer{file: file, own: own, writers: writers, grown: make(chan struct{}, 1), done: make(chan struct{})}
	go func() {
		defer close(k.done)
		for range k.grown {
			_ = lend(context.Background(), k.own, k.copyLongLog) // a full disk is the writer's to report
			time.Sleep(logCheckGap)
		}
	}()
	return k
}

// consider follows a commit. It does nothing on PostgreSQL, where k is nil.
func (k *checkpointer) consider() {
	if k != nil {
		nudge(k.grown)
	}
}

func (k *checkpointer) stop() error {
	close(k.grown)
	<-k.done
	return nil
}

// copyLongLog chases the writer twice, then stops it for the little that is left,
// since only a log that is copied whole can start again from its beginning.
func (k *checkpointer) copyLongLog(ctx context.Context, c *conn) error {
	if _, pages, err := checkpoint(ctx, c, "NOOP"); err != nil || pages < longLog {
		return err
	}
	for range 2 {
		if _, _, err := checkpoint(ctx, c, "PASSIVE"); err != nil {
			return err
		}
		// SQLite syncs the database only in the pass that catches up.
		if err := k.file.Sync(); err != nil {
			return err
		}
	}
	return lend(ctx, k.writers, func(ctx context.Context, _ *conn) error {
		_, _, err := checkpoint(ctx, c, "PASSIVE")
		return err
	})
}

// truncate empties the log, which holds old copies of pages. Every writer waits
// meanwhile, so it gives up after a second on a long reader, such as a backup.
func (k *checkpointer) truncate(ctx context.Context) error {
	return lend(ctx, k.own, func(ctx context.Context, c *conn) error {
		return lend(ctx, k.writers, func(ctx context.Context, _ *conn) error {
			busy, _, err := checkpoint(ctx, c, "TRUNCATE")
			if busy {
				return fmt.Errorf("a long read is holding the write-ahead log: %w", context.DeadlineExceeded)
			}
			return err
		})
	})
}

func checkpoint(ctx context.Context, c *conn, mode string) (busy bool, pages int, err error) {
	err = c.QueryRowContext(ctx, "PRAGMA wal_checkpoint("+mode+")").Scan(&busy, &pages, new(int))
	return busy, pages, err
}
