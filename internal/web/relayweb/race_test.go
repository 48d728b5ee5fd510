package relayweb_test

import (
	"fmt"
	"maps"
	"strings"
	"sync"
	"testing"
	"time"

	. "github.com/parley/parley/internal/apptest"
)

func TestRacingUsesHaveOneEffect(t *testing.T) {
	s := Start(t)
	other := s.Node()
	want := func(path string, expected map[int]int) []*Response {
		t.Helper()
		responses, statuses := race(strings.TrimPrefix(path, s.URL), s, other)
		if !maps.Equal(statuses, expected) {
			t.Errorf("%.20s: got statuses %v, want %v", path, statuses, expected)
		}
		return responses
	}
	want(stageURL(s, newSession(s))+"&message=staged", map[int]int{201: 1, 409: 63})
	want(quickStageURL(s, "ticketed"), map[int]int{201: 1, 409: 63})
	want(oneShotURL("shot"), map[int]int{201: 1, 200: 63})
	disclosed := 0
	for _, response := range want(publishURL(s, "published"), map[int]int{201: 64}) {
		if response.Value("session_cap") != nil {
			disclosed++
		}
	}
	if drafts := s.Count("relay_drafts"); disclosed != 1 || drafts != 3 {
		t.Errorf("the next capability was shown %d times, and there are %d drafts", disclosed, drafts)
	}
	s.Get("/poll").Is("collection_count", 2).Is("returned_count", 2)
}

func monitorURL(page *Response) string {
	links := page.Header.Get("Link")
	return strings.TrimSuffix(links[strings.LastIndex(links, "<")+1:], `>; rel="monitor"`)
}

func TestTailingReaderSeesEachMessageOnce(t *testing.T) {
	const writers, each = 64, 5
	s := Start(t, "--limits=off")
	nodes := []*Server{s, s.Node()}
	var writing sync.WaitGroup
	for writer := range writers {
		writing.Go(func() {
			for i := range each {
				s.Clock.Advance(time.Duration(writer%5-2) * time.Millisecond) // backwards too
				if status := nodes[writer%2].Get(oneShotURL(fmt.Sprint(writer, "-", i))).Status; status != 201 {
					t.Errorf("publishing gave %d", status)
				}
			}
		})
	}
	done := make(chan struct{})
	go func() { writing.Wait(); close(done) }()

	seen, previous := map[any]bool{}, ""
	for next, finished := "/poll", false; ; {
		select {
		case <-done:
			finished = true
		default:
		}
		page := s.Get(next).Want(200)
		entries := page.List("entries")
		for _, entry := range entries {
			message := entry.(Object)
			place := fmt.Sprint(message["timestamp"], message["message_id"])
			if seen[message["body"]] || place <= previous {
				t.Errorf("%v came twice or out of order", message["body"])
			}
			seen[message["body"]], previous = true, place
		}
		if next = monitorURL(page); finished && len(entries) == 0 {
			break
		}
	}
	if len(seen) != writers*each {
		t.Errorf("the reader saw %d of %d messages", len(seen), writers*each)
	}
}

func TestCursorKeepsUpWithAClockThatStepsBack(t *testing.T) {
	s := Start(t)
	post(s, "first")
	next := monitorURL(s.Get("/poll"))
	s.Clock.Advance(-time.Hour)
	post(s, "second")
	s.Get(next).Is("returned_count", 1).Is("entries.0.body", "second")
}
