package compose

import "github.com/parley/parley/internal/db"

// Void ends every unpublished run, whatever a node's clock says, and leaves its
// draft to the sweep. Start links are not stored, so the caller must change the
// secret or its epoch too.
func Void(tx *db.Tx) error {
	return tx.Exec(`UPDATE compose_runs SET expires_at = 0 WHERE message_id = ''`)
}
