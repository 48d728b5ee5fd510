package account

import (
	"github.com/parley/parley/internal/db"
	"github.com/parley/parley/internal/secret"
)

// VoidSignIns ends every browser cookie and one-time link.
func VoidSignIns(tx *db.Tx) error { return tx.Exec(`DELETE FROM sign_ins`) }

// KeyWorks reports whether a key is some account's.
func KeyWorks(tx *db.Tx, key string) (bool, error) {
	_, err := accountByKey(tx, secret.Hash(key))
	if db.Missing(err) {
		return false, nil
	}
	return err == nil, err
}
