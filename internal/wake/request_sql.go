package wake

import "github.com/parley/parley/internal/db"

func countRequests(tx *db.Tx) (int64, error) {
	return db.Value[int64](tx.Row(`SELECT COUNT(*) FROM wake_requests`))
}

func insertRequest(tx *db.Tx, r request) error {
	return tx.Exec(`INSERT INTO wake_requests (turn_id, session_id, owner_id, estimate, lease_until) VALUES ($1, $2, $3, $4, $5)`,
		r.turnID, r.sessionID, r.ownerID, r.estimate, tx.Now().Add(leaseTime))
}

func renewLease(tx *db.Tx, turnID string) error {
	return tx.Exec(`UPDATE wake_requests SET lease_until = $2 WHERE turn_id = $1`, turnID, tx.Now().Add(leaseTime))
}

func deleteRequest(tx *db.Tx, turnID string) (bool, error) {
	n, err := tx.Affect(`DELETE FROM wake_requests WHERE turn_id = $1`, turnID)
	return n == 1, err
}

func expiredLeases(tx *db.Tx) ([]lease, error) {
	return db.List(tx, func(row db.Scanner) (l lease, err error) {
		err = row.Scan(&l.turnID, &l.sessionID, &l.ownerID, &l.estimate, &l.untilMillis)
		return l, err
	}, `SELECT turn_id, session_id, owner_id, estimate, lease_until FROM wake_requests WHERE lease_until <= $1`, tx.Now())
}
