package limit

import (
	"time"

	"github.com/parley/parley/internal/db"
)

// recentUses returns the number of the last use, and when the use that is
// allowed-1 places before it stops counting. Two lookups, however large the limit.
func recentUses(tx *db.Tx, bucket string, allowed int) (last int64, freeAt time.Time, err error) {
	err = tx.Row(`
		SELECT last, (SELECT expires_at FROM rate_uses WHERE bucket = $1 AND number = last + 1 - $2)
		FROM (SELECT COALESCE(MAX(number), 0) AS last FROM rate_uses WHERE bucket = $1) AS latest`,
		bucket, allowed).Scan(&last, db.Time(&freeAt))
	return last, freeAt, err
}

func insertUse(tx *db.Tx, bucket string, number int64, expiresAt time.Time) error {
	return tx.Exec(`INSERT INTO rate_uses (bucket, number, expires_at) VALUES ($1, $2, $3)`, bucket, number, expiresAt)
}

func deleteExpiredUses(tx *db.Tx) (int, error) {
	return tx.Affect(`
		DELETE FROM rate_uses WHERE (bucket, number) IN
			(SELECT bucket, number FROM rate_uses WHERE expires_at <= $1 LIMIT $2)`, tx.Now(), db.SweepBatch)
}
