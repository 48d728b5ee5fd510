package account

import "github.com/parley/parley/internal/db"

const selectAccounts = `SELECT id, name, role, created_at FROM accounts `

func scanAccount(row db.Scanner) (a Account, err error) {
	err = row.Scan(&a.ID, &a.Name, &a.Role, db.Time(&a.CreatedAt))
	return a, err
}

func accountByKey(tx *db.Tx, keyHash []byte) (Account, error) {
	return scanAccount(tx.Row(selectAccounts+`WHERE key_hash = $1`, keyHash))
}

func accountByName(tx *db.Tx, name string) (Account, error) {
	return scanAccount(tx.Row(selectAccounts+`WHERE name = $1`, name))
}

func listAccounts(tx *db.Tx) ([]Account, error) {
	return db.List(tx, scanAccount, selectAccounts+`ORDER BY name`)
}

func countAdmins(tx *db.Tx) (int, error) {
	return db.Value[int](tx.Row(`SELECT COUNT(*) FROM accounts WHERE role = 'admin'`))
}

func insertAccount(tx *db.Tx, a Account, keyHash []byte) (bool, error) {
	n, err := tx.Affect(`
		INSERT INTO accounts (id, name, role, key_hash, created_at) VALUES ($1, $2, $3, $4, $5)
		ON CONFLICT (name) DO NOTHING`, a.ID, a.Name, a.Role, keyHash, a.CreatedAt)
	return n == 1, err
}

func upsertAdmin(tx *db.Tx, id, name string, keyHash []byte) error {
	return tx.Exec(`
		INSERT INTO accounts (id, name, role, key_hash, created_at) VALUES ($1, $2, 'admin', $3, $4)
		ON CONFLICT (name) DO UPDATE SET role = 'admin', key_hash = excluded.key_hash`, id, name, keyHash, tx.Now())
}

func updateKey(tx *db.Tx, id string, keyHash []byte) error {
	return tx.Exec(`UPDATE accounts SET key_hash = $2 WHERE id = $1`, id, keyHash)
}

func deleteAccount(tx *db.Tx, id string) error {
	return tx.Exec(`DELETE FROM accounts WHERE id = $1`, id)
}
