package account

import (
	"time"

	"github.com/parley/parley/internal/db"
)

func accountBySignIn(tx *db.Tx, tokenHash []byte, kind string) (Account, error) {
	return scanAccount(tx.Row(selectAccounts+`
		WHERE key_hash = (SELECT key_hash FROM sign_ins WHERE token_hash = $1 AND kind = $2 AND expires_at > $3)`, tokenHash, kind, tx.Now()))
}

func insertSignIn(tx *db.Tx, tokenHash []byte, kind string, keyHash []byte, expiresAt time.Time) error {
	return tx.Exec(`INSERT INTO sign_ins (token_hash, kind, key_hash, expires_at) VALUES ($1, $2, $3, $4)`, tokenHash, kind, keyHash, expiresAt)
}

func takeLink(tx *db.Tx, tokenHash []byte) (keyHash []byte, err error) {
	return db.Value[[]byte](tx.Row(`DELETE FROM sign_ins WHERE token_hash = $1 RETURNING key_hash`, tokenHash))
}

func deleteSignIn(tx *db.Tx, tokenHash []byte) error {
	return tx.Exec(`DELETE FROM sign_ins WHERE token_hash = $1`, tokenHash)
}

func deleteExpiredSignIns(tx *db.Tx) (int, error) {
	return tx.Affect(`
		DELETE FROM sign_ins WHERE token_hash IN (SELECT token_hash FROM sign_ins WHERE expires_at <= $1 LIMIT $2)`, tx.Now(), db.SweepBatch)
}
