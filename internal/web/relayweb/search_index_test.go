package relayweb_test

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"hash/fnv"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	. "github.com/parley/parley/internal/apptest"
	"github.com/parley/parley/internal/db"
)

// A block of the index holds 4,096 messages, and a run 128.
const blockRunsAndTail = 4096 + 2*128 + 9

func indexRows(t *testing.T, s *Server) [][]byte {
	t.Helper()
	rows, err := db.Reading(t.Context(), s.DB, func(tx *db.Tx) ([][]byte, error) {
		return db.List(tx, db.Value[[]byte], `SELECT postings FROM relay_search ORDER BY shard, first_position`)
	})
	if err != nil {
		t.Fatal(err)
	}
	return rows
}

// keyOf is how the index spells a word: its key, and the high bytes of a small offset.
func keyOf(word string) []byte {
	hash := fnv.New64a()
	hash.Write([]byte(word))
	return append(binary.BigEndian.AppendUint32(nil, uint32(hash.Sum64()^hash.Sum64()>>32)), 0, 0)
}

func TestSearchAgreesWithReadingEveryMessage(t *testing.T) {
	t.Parallel()
	s, random := Start(t, "--limits=off", "--retention=1h"), rand.New(rand.NewPCG(3, 0))
	bodies := make([]string, blockRunsAndTail)
	for i := range bodies {
		bodies[i] = fmt.Sprintf("all n%d a%d b%d", i, random.IntN(150), random.IntN(4))
	}
	visible := s.Store(bodies[:1000]...)
	s.Clock.Advance(30 * time.Minute)
	visible = append(visible, s.Store(bodies[1000:]...)...)
	if rows := s.Count("relay_search"); rows != 256+2 {
		t.Fatalf("the index has %d rows, want a block's shards and two runs", rows)
	}
	agree := func(stage string) {
		queries := []string{"all n0", "n999", "n1000 all", "n4095", "n4096", "n4351", "n4352", "a1 a2", "nowhere all"}
		for range 8 {
			queries = append(queries, fmt.Sprint("a", random.IntN(150)), fmt.Sprintf("all b%d a%d", random.IntN(4), random.IntN(150)))
		}
		for _, query := range queries {
			var want []string
			for _, m := range slices.Backward(visible) {
				if !slices.ContainsFunc(strings.Fields(query), func(word string) bool { return !slices.Contains(strings.Fields(m.Body), word) }) {
					want = append(want, m.Body)
				}
			}
			if got := found(s, query); !slices.Equal(got, want) {
				t.Fatalf("%s, %q finds %q, want %q", stage, query, got, want)
			}
		}
	}
	agree("at first")
	for _, i := range []int{4352, 4351, 4096, 4095, 2000} {
		path, change := "messages/"+visible[i].ID, Object{"state": "hidden", "reason": "a test"}
		if i%2 == 0 {
			path, change = path+"/purge", Object{"reason": "a test"}
		}
		moderate(s, path, change).Want(200)
		visible = slices.Delete(visible, i, i+1)
	}
	agree("after moderation")
	s.Clock.Advance(31 * time.Minute)
	visible = visible[1000:]
	agree("after expiry")
	s.Sweep()
	agree("after the sweep")
	if index := bytes.Join(indexRows(t, s), nil); bytes.Contains(index, keyOf("n999")) || !bytes.Contains(index, keyOf("n1000")) {
		t.Error("the sweep left an expired term, or took a live one")
	}

	if err := s.DB.Write(t.Context(), db.CommonsLock, func(tx *db.Tx) error { return tx.Exec(`DELETE FROM relay_search`) }); err != nil {
		t.Fatal(err)
	}
	agree("with no index")
	s.Sweep()
	agree("with the index built again")
	s.Clock.Advance(time.Hour)
	if s.Sweep(); s.Count("relay_search") != 0 {
		t.Error("the index outlived its messages")
	}
}

func TestASearchDoesNotReadALargeFeedWithNoIndex(t *testing.T) {
	t.Parallel()
	s := Start(t, "--limits=off")
	s.DB.EndWaits() // or the worker would build the index again
	s.Store(append([]string{"needle"}, slices.Repeat([]string{"hay"}, blockRunsAndTail)...)...)
	if err := s.DB.Write(t.Context(), db.CommonsLock, func(tx *db.Tx) error { return tx.Exec(`DELETE FROM relay_search`) }); err != nil {
		t.Fatal(err)
	}
	s.Get("/search?q=hay").Is("returned_count", 20)
	s.Get("/search?q=needle").Refused(503, "INDEX_NOT_READY").HeaderIs("Retry-After", "60")
	s.Sweep()
	s.Get("/search?q=needle").Is("returned_count", 1)
}

func TestPurgeTakesTermsOffTheDisk(t *testing.T) {
	t.Parallel()
	for _, fillers := range []int{140, blockRunsAndTail} {
		s := Start(t, "--limits=off")
		all := s.Store(append([]string{"zanzibarquux"}, slices.Repeat([]string{"filler"}, fillers)...)...)
		key := keyOf("zanzibarquux")
		stored := func(text []byte) bool {
			places := append(indexRows(t, s), []byte(s.Dump()))
			files, _ := filepath.Glob(filepath.Join(s.Settings.Data, "*"))
			for _, file := range files {
				content, _ := os.ReadFile(file)
				places = append(places, content)
			}
			return slices.ContainsFunc(places, func(content []byte) bool { return bytes.Contains(content, text) })
		}
		if !stored(key) {
			t.Fatal("the message was never indexed")
		}
		moderate(s, "messages/"+all[0].ID+"/purge", Object{"reason": "private"}).Want(200)
		if stored(key) || stored([]byte("zanzibarquux")) || len(found(s, "zanzibarquux")) > 0 {
			t.Fatal("the purge left the text or its term")
		}
		s.Get("/search?q=filler&before="+all[3].ID).Is("returned_count", 2)
	}
}
