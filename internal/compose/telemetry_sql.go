package compose

import "github.com/parley/parley/internal/db"

func insertEvent(tx *db.Tx, runID string, detail []byte) error {
	number, err := db.Value[int](tx.Row(`UPDATE compose_runs SET events = events + 1 WHERE id = $1 RETURNING events`, runID))
	if db.Missing(err) {
		return nil // the run ended and was swept while its page was being made
	} else if err != nil {
		return err
	}
	return tx.Exec(`INSERT INTO compose_events (run_id, number, detail) VALUES ($1, $2, $3)`, runID, number, detail)
}

func countExpiredArm(tx *db.Tx, run Run, armID string) error {
	if first, err := tx.Affect(`UPDATE compose_arms SET counted = 1 WHERE id = $1 AND counted = 0`, armID); err != nil || first == 0 {
		return err
	}
	return tally(tx, run, cellExpiredLink)
}

func tally(tx *db.Tx, run Run, name string) error {
	return tx.Exec(`INSERT INTO compose_tallies (cohort, composer, task, cell, total) VALUES ($1, $2, $3, $4, 1)
		ON CONFLICT (cohort, composer, task, cell) DO UPDATE SET total = compose_tallies.total + 1`, run.cohort, string(run.Composer), run.Task, name)
}

func deleteTalliesBefore(tx *db.Tx, cohort string) error {
	return tx.Exec(`DELETE FROM compose_tallies WHERE cohort < $1`, cohort)
}

type cell struct {
	group struct {
		month, task string
		composer    Composer
	}
	name  string
	total int
}

// selectCells adds the unpublished runs not yet swept to the tallies.
func selectCells(tx *db.Tx, oldest string) ([]cell, error) {
	return db.List(tx, func(row db.Scanner) (c cell, err error) {
		err = row.Scan(&c.group.month, &c.group.composer, &c.group.task, &c.name, &c.total)
		return c, err
	}, `SELECT cohort, composer, task, cell, CAST(sum(total) AS BIGINT) FROM (
			SELECT cohort, composer, task, cell, total FROM compose_tallies
			UNION ALL
			SELECT cohort, composer, task, CASE WHEN expires_at > $2 THEN 'live' ELSE stage END, 1 FROM compose_runs
			WHERE stage <> 'published' AND composer <> 'keyboard'
		) AS cells WHERE cohort >= $1 GROUP BY 1, 2, 3, 4 ORDER BY 1, 2, 3`, oldest, tx.Now())
}
