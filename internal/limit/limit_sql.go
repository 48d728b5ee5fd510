package limit

import (
	"time"

	"github.com/parley/parley/internal/db"
)

// The bucket $1 is full until the use that is $2 places before the next one
// expires. That takes two lookups, however large the limit.
const (
	lastUse   = `(SELECT COALESCE(MAX(number), 0) FROM rate_uses WHERE bucket = $1)`
	fullUntil = `COALESCE((SELECT expires_at FROM rate_uses WHERE bucket = $1 AND number = ` + lastUse + ` + 1 - $2), 0)`
)

// insertUse reports false if the bucket is full.
func insertUse(tx *db.Tx, bucket string, rate Rate) (bool, error) {
	n, err := tx.Affect(`INSERT INTO rate_uses (bucket, number, expires_at) SELECT $1, `+lastUse+` + 1, $4 WHERE `+fullUntil+` <= $3`,
		bucket, rate.Max, tx.Now(), tx.Now().Add(rate.Per))
	return n == 1, err
}

func nextFreeUse(tx *db.Tx, bucket string, rate Rate) (at time.Time, err error) {
	err = tx.Row(`SELECT `+fullUntil, bucket, rate.Max).Scan(db.Time(&at))
	return at, err
}

func deleteExpiredUses(tx *db.Tx) (int, error) {
	return tx.Affect(`
		DELETE FROM rate_uses WHERE (bucket, number) IN
			(SELECT bucket, number FROM rate_uses WHERE expires_at <= $1 LIMIT $2)`, tx.Now(), db.SweepBatch)
}
