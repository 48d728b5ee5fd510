package relay

import (
	"context"
	"slices"

	"github.com/parley/parley/internal/db"
)

// The search index is written in runs, since a general one, such as FTS5, takes as
// long to add a message as all the rest of a publication, and far longer to erase it.
// A run of messages is one row. Many runs are then dealt out into shards by key, so
// that a search reads one row of each such block. What follows the last run is read directly.
const (
	runLength    = 128
	runsPerBlock = 32
	shards       = 256
	// runShard marks a run, which has every key.
	runShard = -1
)

func shardOf(key uint32) int { return int(key % shards) }

// Index adds a run of the messages that wait for it to the search index, and returns how many.
func Index(ctx context.Context, database *db.DB) (int, error) { return database.Sweep(ctx, indexRun) }

// indexRun takes hidden messages too, since they can be restored.
func indexRun(tx *db.Tx) (int, error) {
	indexed, err := selectLastIndexed(tx)
	if err != nil {
		return 0, err
	}
	waiting, err := selectStoredAfter(tx, indexed, runLength)
	if err != nil || len(waiting) < runLength {
		return 0, err
	}
	var postings []posting
	for _, m := range waiting {
		for _, t := range m.terms() {
			postings = append(postings, posting{t.key(), m.position})
		}
	}
	run := indexRow{shard: runShard, first: waiting[0].position, last: waiting[runLength-1].position}
	run.pack(postings)
	if err := saveIndexRow(tx, run); err != nil {
		return 0, err
	}
	if runs, err := countRuns(tx); err != nil || runs < runsPerBlock {
		return runLength, err
	}
	return runLength, mergeRuns(tx)
}

// mergeRuns writes empty shards too, so that any one shard lists every block.
func mergeRuns(tx *db.Tx) error {
	runs, err := selectIndexRows(tx, runShard, endOfFeed, runsPerBlock)
	if err != nil {
		return err
	}
	var dealt [shards][]posting
	for _, run := range slices.Backward(runs) {
		for _, p := range run.postings() {
			dealt[shardOf(p.key)] = append(dealt[shardOf(p.key)], p)
		}
		if err := deleteIndexRow(tx, run); err != nil {
			return err
		}
	}
	for shard, postings := range dealt {
		row := indexRow{shard: shard, first: runs[len(runs)-1].first, last: runs[0].last}
		row.pack(postings)
		if err := saveIndexRow(tx, row); err != nil {
			return err
		}
	}
	return nil
}

// eraseTerms takes one message out of the index.
func eraseTerms(tx *db.Tx, at position) error {
	its := func(p posting) bool { return p.at == at }
	for shard := runShard; shard < shards; shard++ {
		rows, err := selectIndexRows(tx, shard, at+1, 1)
		if err == nil && len(rows) > 0 && slices.ContainsFunc(rows[0].postings(), its) {
			err = rewrite(tx, rows[0], its)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// eraseExpiredTerms clears a few rows of the index, and returns how many.
func eraseExpiredTerms(tx *db.Tx, oldest position) (int, error) {
	rows, err := selectIndexRowsBefore(tx, oldest, runsPerBlock)
	for _, row := range rows {
		if err == nil && row.last < oldest {
			err = deleteIndexRow(tx, row)
		} else if err == nil {
			err = rewrite(tx, row, func(p posting) bool { return p.at < oldest })
		}
	}
	return len(rows), err
}

func rewrite(tx *db.Tx, row indexRow, drop func(posting) bool) error {
	row.pack(slices.DeleteFunc(row.postings(), drop))
	return saveIndexRow(tx, row)
}

// IndexAll builds the whole index, for a database that no server need be serving.
func IndexAll(ctx context.Context, database *db.DB, progress func(done, total int64)) error {
	total, err := db.Reading(ctx, database, countStored)
	for done, indexed := int64(0), runLength; err == nil && total > 0 && indexed > 0; {
		indexed, err = Index(ctx, database)
		if done += int64(indexed); err == nil && indexed == 0 {
			progress(total, total)
		} else if done < total {
			progress(done, total)
		}
	}
	return err
}
