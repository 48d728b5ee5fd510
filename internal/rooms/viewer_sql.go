package rooms

import (
	"slices"

	"github.com/parley/parley/internal/db"
)

const (
	viewerColumns = `v.id, v.name, v.guest, v.after_seq, v.expires_at, v.history`
	viewerIsLive  = `NOT v.revoked AND v.expires_at > $2`
)

func (v *spectator) columns() []any {
	return []any{&v.ID, &v.Name, &v.guest, &v.afterSeq, db.Time(&v.expiresAt), &v.history}
}

func (r *Room) liveViewers(g *guest) ([]Viewer, error) {
	return db.List(r.tx, func(row db.Scanner) (Viewer, error) {
		var v spectator
		err := row.Scan(v.columns()...)
		return v.view(), err
	}, `SELECT `+viewerColumns+` FROM room_viewers v WHERE v.guest = $1 AND `+viewerIsLive+` ORDER BY v.id`, g.ref, r.tx.Now())
}

func (s *Service) viewerByKey(tx *db.Tx, keyHash []byte) (*Room, *guest, *spectator, error) {
	room, g, v := &Room{service: s, tx: tx}, &guest{}, &spectator{}
	return room, g, v, tx.Row(`
		SELECT `+sessionColumns+`, `+guestColumns+`, `+viewerColumns+`
		FROM room_viewers v JOIN room_participants p ON p.ref = v.guest JOIN room_sessions s ON s.ref = p.session
		WHERE v.key_hash = $1 AND `+viewerIsLive, keyHash, tx.Now()).
		Scan(slices.Concat(room.columns(), g.columns(), v.columns())...)
}

// insertViewer first drops the viewers that have ended, so that their ids are free.
func (r *Room) insertViewer(v spectator, keyHash []byte) error {
	if err := r.tx.Exec(`DELETE FROM room_viewers WHERE guest = $1 AND (revoked OR expires_at <= $2)`, v.guest, r.tx.Now()); err != nil {
		return err
	}
	return r.tx.Exec(`INSERT INTO room_viewers (guest, id, name, key_hash, expires_at, history, after_seq) VALUES ($1, $2, $3, $4, $5, $6, $7)`,
		v.guest, v.ID, v.Name, keyHash, v.expiresAt, v.history, v.afterSeq)
}

func (r *Room) revokeViewer(g *guest, id string) (bool, error) {
	n, err := r.tx.Affect(`UPDATE room_viewers SET revoked = TRUE WHERE guest = $1 AND id = $2`, g.ref, id)
	return n == 1, err
}

// shortenViewers keeps every viewer within its invitation.
func (r *Room) shortenViewers(g *guest) error {
	return r.tx.Exec(`UPDATE room_viewers SET expires_at = $2 WHERE guest = $1 AND expires_at > $2`, g.ref, g.expiresAt)
}
