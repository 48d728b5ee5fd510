package rooms

import (
	"encoding/json"

	"github.com/parley/parley/internal/account"
	"github.com/parley/parley/internal/db"
)

const selectPublicProfile = `SELECT name, interests, contact FROM room_profiles WHERE owner_id = `

func scanPublicProfile(row db.Scanner) (p PublicProfile, err error) {
	if err = row.Scan(&p.Name, &p.Interests, &p.Contact); db.Missing(err) {
		err = nil
	}
	return p, err
}

func publicProfileOf(tx *db.Tx, ownerID string) (PublicProfile, error) {
	return scanPublicProfile(tx.Row(selectPublicProfile+`$1`, ownerID))
}

func firstAdminProfile(tx *db.Tx) (PublicProfile, error) {
	return scanPublicProfile(tx.Row(selectPublicProfile+`(SELECT id FROM accounts WHERE name = $1 AND role = 'admin')`, account.FirstAdmin))
}

func profileOf(tx *db.Tx, ownerID string) (p Profile, err error) {
	terms := []byte("[]")
	err = tx.Row(`SELECT name, interests, contact, mandate, private_terms FROM room_profiles WHERE owner_id = $1`, ownerID).
		Scan(&p.Name, &p.Interests, &p.Contact, &p.Mandate, &terms)
	if err == nil || db.Missing(err) {
		err = json.Unmarshal(terms, &p.PrivateTerms)
	}
	return p, err
}

func upsertProfile(tx *db.Tx, ownerID string, p Profile) error {
	terms, err := json.Marshal(append([]string{}, p.PrivateTerms...))
	if err != nil {
		return err
	}
	return tx.Exec(`
		INSERT INTO room_profiles (owner_id, name, interests, contact, mandate, private_terms)
		SELECT id, $2, $3, $4, $5, $6 FROM accounts WHERE id = $1
		ON CONFLICT (owner_id) DO UPDATE SET name = excluded.name, interests = excluded.interests, contact = excluded.contact,
			mandate = excluded.mandate, private_terms = excluded.private_terms`,
		ownerID, p.Name, p.Interests, p.Contact, p.Mandate, string(terms))
}
