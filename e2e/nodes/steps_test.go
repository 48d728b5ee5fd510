package nodes_test

import (
	"bufio"
	"context"
	"encoding/json"
	"maps"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/uuid"

	. "github.com/parley/parley/internal/apptest"
)

// patience is shorter than wait=60, so a wait that merely runs out does not pass for one that was ended.
const patience = 50 * time.Second

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func receive[T any](t *testing.T, from <-chan T) (value T) {
	t.Helper()
	select {
	case value = <-from:
	case <-time.After(patience):
		t.Fatal("waited in vain for an answer")
	}
	return value
}

// together makes n calls at once, and waits for them.
func together(n int, call func(i int)) {
	var calls sync.WaitGroup
	for i := range n {
		calls.Go(func() { call(i) })
	}
	calls.Wait()
}

// race makes requests at once, and asserts how many get each status.
func race(t *testing.T, want map[int]int, request func(i int) *Response) []*Response {
	t.Helper()
	total, got := 0, map[int]int{}
	for _, n := range want {
		total += n
	}
	responses := make([]*Response, total)
	together(total, func(i int) { responses[i] = request(i) })
	for _, response := range responses {
		got[response.Status]++
	}
	if !maps.Equal(got, want) {
		t.Fatalf("the statuses are %v, want %v", got, want)
	}
	return responses
}

// park fills a caller's places for waits on one node. The refusal of one more shows that they all wait.
func park(t *testing.T, places int, wait func() *Response) <-chan *Response {
	t.Helper()
	answers := make(chan *Response, places+1)
	for range places + 1 {
		go func() { answers <- wait() }()
	}
	receive(t, answers).Refused(429, "TOO_MANY_OPEN")
	return answers
}

func oneShot(text string) string {
	return "/quick/one-shot?confirm=publish-public-message&request_id=" + uuid.NewString() + "&message=" + url.QueryEscape(text)
}

// resumeAt is the path that goes on after a page of the feed.
func resumeAt(t *testing.T, page *Response) string {
	t.Helper()
	links := page.Want(200).Header.Get("Link")
	next, err := url.Parse(strings.TrimSuffix(links[strings.LastIndex(links, "<")+1:], `>; rel="monitor"`))
	must(t, err)
	return next.RequestURI()
}

func bodiesOn(page *Response) (bodies []string) {
	for _, entry := range page.Want(200).List("entries") {
		bodies = append(bodies, entry.(Object)["body"].(string))
	}
	return bodies
}

// feed is the text of every message, in order.
func (c *cluster) feed() (bodies []string) {
	c.t.Helper()
	for page := c.Get("/poll"); len(bodiesOn(page)) > 0; page = c.Get(resumeAt(c.t, page)) {
		bodies = append(bodies, bodiesOn(page)...)
	}
	return bodies
}

// stream is an open /stream.
type stream struct {
	lines  *bufio.Scanner
	lastID string
}

// follow opens a stream after an event's id, or at the present end for "".
func follow(t *testing.T, node *Server, lastID string) *stream {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), 2*patience)
	t.Cleanup(cancel)
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, node.URL+"/stream", nil)
	must(t, err)
	request.Header.Set("Last-Event-ID", lastID)
	response, err := http.DefaultClient.Do(request)
	must(t, err)
	t.Cleanup(func() { _ = response.Body.Close() })
	s := &stream{lines: bufio.NewScanner(response.Body)}
	if _, open := s.event(); !open || response.StatusCode != 200 {
		t.Fatalf("the stream did not open: %s", response.Status)
	}
	return s
}

// event returns the data of the next whole event. As in a browser, one that is cut short does not count.
func (s *stream) event() (data string, open bool) {
	for fields := map[string]string{"id": s.lastID}; s.lines.Scan(); {
		if s.lines.Text() == "" {
			s.lastID = fields["id"]
			return fields["data"], true
		}
		name, value, _ := strings.Cut(s.lines.Text(), ": ")
		fields[name] = value
	}
	return "", false
}

// until returns the text of the messages up to last, or up to the end of the stream.
func (s *stream) until(last string) (bodies []string) {
	for data, open := s.event(); open; data, open = s.event() {
		var message struct{ Body string }
		if json.Unmarshal([]byte(data), &message) != nil {
			continue // a keepalive
		}
		if bodies = append(bodies, message.Body); message.Body == last {
			break
		}
	}
	return bodies
}
