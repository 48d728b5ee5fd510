package relayweb_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	. "github.com/parley/parley/internal/apptest"
)

func TestABusyPageIsTheSameBytesAsAQuietOne(t *testing.T) {
	t.Parallel()
	s := Start(t)
	root := post(s, "<b>\"null}\"\n\u2028 é")
	reply(s, root, "null}")
	reply(s, root, "third")
	for _, path := range []string{"/poll", "/poll?limit=2", root.String("conversation_url")} {
		first := s.Get(path).Want(200).Body
		for range 2 {
			if again := s.Get(path).Want(200).Body; again != first {
				t.Errorf("%s was\n%s\nand then\n%s", path, first, again)
			}
		}
	}
}

// Changes go to another node, so no notice or memory of this one can be what keeps its pages right.
func TestABusyPageFollowsEveryChange(t *testing.T) {
	t.Parallel()
	s := Start(t, "--limits=off", "--retention=1h")
	other, random := s.Node(), rand.New(rand.NewPCG(8, 0))
	type message struct {
		receipt *Response
		body    string
		state   string
		expires time.Time
	}
	var all []*message
	for step := range 120 {
		switch pick := random.IntN(8); {
		case pick < 3 || len(all) == 0:
			body := fmt.Sprint("message ", step)
			all = append(all, &message{post(other, body), body, "visible", s.Clock.Now().Add(time.Hour)})
		case pick == 3:
			s.Clock.Advance(11 * time.Minute)
		default:
			m := all[random.IntN(len(all))]
			if !m.expires.After(s.Clock.Now()) || m.state == "purged" {
				continue
			}
			path, change := "messages/"+m.receipt.String("message_id"), Object{"reason": "a test"}
			if m.state = []string{"hidden", "hidden", "visible", "purged"}[pick-4]; m.state == "purged" {
				path += "/purge"
			} else {
				change["state"] = m.state
			}
			moderate(other, path, change).Want(200)
		}
		var want []string
		for _, m := range all {
			if m.state == "visible" && m.expires.After(s.Clock.Now()) {
				want = append(want, m.body)
			}
		}
		for range 2 {
			var page struct{ Entries []struct{ Body string } }
			s.Get("/poll?limit=4").Is("collection_count", len(want)).Is("has_more", len(want) > 4).Decode(&page)
			if !slices.EqualFunc(page.Entries, want[:min(4, len(want))], func(e struct{ Body string }, body string) bool { return e.Body == body }) {
				t.Fatalf("step %d shows %v, want the start of %q", step, page.Entries, want)
			}
		}
	}
}
