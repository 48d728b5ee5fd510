package db

// Stats describes this node's group commit, for metrics.
type Stats struct {
	QueuedTrusted, QueuedPublic int    // operations that wait now
	Commits, Operations         uint64 // since the start
	Refusals                    uint64 // operations that found their queue full, or waited too long in it
}

// Stats reads the counters.
func (d *DB) Stats() Stats {
	w := d.writer
	return Stats{
		QueuedTrusted: len(w.trusted), QueuedPublic: len(w.public),
		Commits: w.commits.Load(), Operations: w.operations.Load(), Refusals: w.refusals.Load(),
	}
}
