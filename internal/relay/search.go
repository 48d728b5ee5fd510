package relay

import (
	"context"
	"math"
	"net/netip"
	"slices"

	"github.com/parley/parley/internal/db"
	"github.com/parley/parley/internal/problem"
)

// MaxQueryBytes bounds a search.
const MaxQueryBytes = 400

// indexEvery is how many messages are indexed together. FTS5 writes a segment for
// each write that touches it, which would slow every publication. A search reads
// the few messages beyond the index itself, so none is found late.
const indexEvery = 64

// Found is one page of a search, newest first.
type Found struct {
	Messages []Message
	Before   string // continues the search; empty on the last page
}

// Search finds the visible messages that have every word of a query, in their
// text or byline. The query has no syntax. before is empty, or Found.Before.
func (f *Feeds) Search(ctx context.Context, caller netip.Addr, query, before string, size int) (Found, error) {
	if len(query) > MaxQueryBytes {
		return Found{}, tooLong("QUERY_TOO_LONG", "The query", len(query), MaxQueryBytes)
	}
	below, ok := positionOf(before)
	if before == "" {
		below = math.MaxInt64
	} else if !ok {
		return Found{}, problem.New(problem.Invalid, CodeInvalidCursor, "before is not a message id.").Next("Use next_cursor from the last page, or leave it out.")
	}
	leave, err := f.searches.Enter(f.limiter.Network(caller))
	if err != nil {
		return Found{}, err
	}
	defer leave()
	terms := termsOf(query)
	if len(terms) == 0 {
		return Found{}, nil
	}
	messages, err := db.Reading(ctx, f.db, func(tx *db.Tx) ([]Message, error) { return f.matching(tx, terms, below, size+1) })
	if err != nil || len(messages) <= size {
		return Found{Messages: messages}, err
	}
	return Found{Messages: messages[:size], Before: messages[size-1].ID}, nil
}

func (s *Service) matching(tx *db.Tx, terms []term, below position, size int) ([]Message, error) {
	indexed, err := selectLastIndexed(tx)
	if err != nil {
		return nil, err
	}
	oldest := s.oldestRetained(tx)
	recent, err := selectVisibleBetween(tx, max(indexed+1, oldest), below, func(m Message) bool {
		has := m.terms()
		return !slices.ContainsFunc(terms, func(wanted term) bool { return !slices.Contains(has, wanted) })
	})
	if err != nil || len(recent) >= size {
		return recent, err
	}
	older, err := selectIndexedMatches(tx, terms, oldest, below, size-len(recent))
	return append(recent, older...), err
}

// Index adds one batch of the messages that wait for it to the search index, and returns how many.
func (s *Service) Index(ctx context.Context) (int, error) { return s.db.Sweep(ctx, indexBatch) }

// indexBatch takes hidden messages too, since they can be restored.
func indexBatch(tx *db.Tx) (int, error) {
	indexed, err := selectLastIndexed(tx)
	if err != nil {
		return 0, err
	}
	waiting, err := selectUnpurgedAfter(tx, indexed)
	if err != nil {
		return 0, err
	}
	return len(waiting), insertTerms(tx, waiting)
}
