package relay

import "github.com/parley/parley/internal/db"

func selectLastIndexed(tx *db.Tx) (position, error) {
	return db.Value[position](tx.Row(`SELECT COALESCE((SELECT rowid FROM relay_search ORDER BY rowid DESC LIMIT 1), 0)`))
}

func selectUnpurgedAfter(tx *db.Tx, after position) ([]Message, error) {
	return db.List(tx, scanMessage, selectMessages+`position > $1 AND state <> 'purged' ORDER BY position LIMIT $2`, after, db.SweepBatch)
}

func selectVisibleBetween(tx *db.Tx, from, below position, wanted func(Message) bool) (messages []Message, err error) {
	err = tx.Each(func(row db.Scanner) error {
		m, err := scanMessage(row)
		if err == nil && wanted(m) {
			messages = append(messages, m)
		}
		return err
	}, selectMessages+`state = 'visible' AND position >= $1 AND position < $2 ORDER BY position DESC`, from, below)
	return messages, err
}

func selectIndexedMatches(tx *db.Tx, terms []term, from, below position, size int) ([]Message, error) {
	matches, and := `relay_search MATCH $1`, " "
	if tx.Postgres() {
		matches, and = `terms @@ $1::text::tsquery`, " & "
	}
	return db.List(tx, scanMessage, selectMessages+`position IN (
			SELECT relay_search.rowid FROM relay_search CROSS JOIN relay_messages m
			WHERE `+matches+` AND relay_search.rowid >= $2 AND relay_search.rowid < $3 AND m.position = relay_search.rowid AND m.state = 'visible'
			ORDER BY relay_search.rowid DESC LIMIT $4)
		ORDER BY position DESC`, spell(terms, and), from, below, size)
}

func insertTerms(tx *db.Tx, messages []Message) error {
	positions, terms := make([]int64, len(messages)), make([]string, len(messages))
	for i, m := range messages {
		positions[i], terms[i] = int64(m.position), spell(m.terms(), " ")
	}
	if tx.Postgres() {
		return tx.Exec(`INSERT INTO relay_search (rowid, terms) SELECT p, t::tsvector FROM unnest($1::bigint[], $2::text[]) AS batch (p, t)`, positions, terms)
	}
	for i := range messages {
		if err := tx.Exec(`INSERT INTO relay_search (rowid, terms) VALUES ($1, $2)`, positions[i], terms[i]); err != nil {
			return err
		}
	}
	return nil
}

func deleteTerms(tx *db.Tx, at position) error {
	return tx.Exec(`DELETE FROM relay_search WHERE rowid = $1`, at)
}
