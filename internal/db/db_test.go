package db_test

import (
	"errors"
	"slices"
	"sync"
	"testing"

	"github.com/parley/parley/internal/apptest"
	"github.com/parley/parley/internal/db"
)

func TestOperationsInOneCommitSucceedOrFailAlone(t *testing.T) {
	database, refusal := apptest.Start(t).DB, errors.New("refused")
	if err := database.Write(t.Context(), "test", func(tx *db.Tx) error { return tx.Exec(`CREATE TABLE marks (n BIGINT)`) }); err != nil {
		t.Fatal(err)
	}
	endings := []func(*db.Tx) error{
		func(*db.Tx) error { return nil },
		func(*db.Tx) error { return db.Keep(refusal) },
		func(*db.Tx) error { return refusal },
		func(tx *db.Tx) error { return tx.Exec(`INSERT INTO nowhere VALUES (1)`) },
		func(*db.Tx) error { panic("a bug") },
	}
	var writers sync.WaitGroup
	var want []int
	for n := range 100 {
		ending := n % len(endings)
		if ending < 2 {
			want = append(want, n)
		}
		writers.Go(func() {
			err := database.WritePublic(t.Context(), func(tx *db.Tx) error {
				if err := tx.Exec(`INSERT INTO marks VALUES ($1)`, n); err != nil {
					return err
				}
				return endings[ending](tx)
			})
			if (err == nil) != (ending == 0) || errors.Is(err, refusal) != (ending == 1 || ending == 2) {
				t.Errorf("ending %d gave %v", ending, err)
			}
		})
	}
	writers.Wait()
	var got []int
	err := database.Read(t.Context(), func(tx *db.Tx) (err error) {
		got, err = db.List(tx, db.Value[int], `SELECT n FROM marks ORDER BY n`)
		return err
	})
	if err != nil || !slices.Equal(got, want) {
		t.Errorf("stored %v, %v; want %v", got, err, want)
	}
}

func TestOnlyACommitNotifies(t *testing.T) {
	database := apptest.Start(t).DB
	for _, result := range []error{errors.New("refused"), nil} {
		changed, stop := database.Watch("topic")
		err := database.Write(t.Context(), "test", func(tx *db.Tx) error {
			tx.Notify("topic")
			return result
		})
		stop()
		// On PostgreSQL the listener's first connection wakes everyone, so only silence after a commit is a fault.
		if notified := len(changed) == 1; !errors.Is(err, result) || result == nil && !notified || result != nil && notified && !database.Postgres() {
			t.Errorf("a write that returned %v gave %v, and notified: %v", result, err, notified)
		}
	}
}

func TestAWriteThatIgnoresAFailedStatementIsStoredOrRefused(t *testing.T) {
	database := apptest.Start(t).DB
	for name, write := range map[string]func(func(*db.Tx) error) error{
		"trusted": func(fn func(*db.Tx) error) error { return database.Write(t.Context(), "test", fn) },
		"public":  func(fn func(*db.Tx) error) error { return database.WritePublic(t.Context(), fn) },
	} {
		refusal := write(func(tx *db.Tx) error {
			err := tx.Exec(`INSERT INTO rate_uses VALUES ($1, 1, 1)`, name)
			_ = tx.Exec(`INSERT INTO nowhere VALUES (1)`)
			return err
		})
		stored, err := db.Reading(t.Context(), database, func(tx *db.Tx) (bool, error) {
			return db.Value[bool](tx.Row(`SELECT EXISTS (SELECT 1 FROM rate_uses WHERE bucket = $1)`, name))
		})
		if err != nil || stored != (refusal == nil) {
			t.Errorf("the %s write gave %v, and was stored: %v (%v)", name, refusal, stored, err)
		}
	}
}
