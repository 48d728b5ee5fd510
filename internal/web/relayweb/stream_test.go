package relayweb_test

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	. "github.com/parley/parley/internal/apptest"
)

// eventStream is an open /stream, past its opening id.
type eventStream struct {
	t      *testing.T
	lines  *bufio.Scanner
	lastID string
	close  func()
}

func openStream(t *testing.T, url string, headers ...Header) *eventStream {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Minute)
	request, _ := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	for _, header := range headers {
		request.Header.Set(header[0], header[1])
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil || response.StatusCode != 200 || response.Header.Get("Content-Type") != "text/event-stream" || response.Uncompressed {
		t.Fatalf("%s: %v %+v", url, err, response)
	}
	s := &eventStream{t: t, lines: bufio.NewScanner(response.Body), close: func() { cancel(); response.Body.Close() }}
	t.Cleanup(s.close)
	s.until("id: ")
	return s
}

func (s *eventStream) until(prefix string) string {
	s.t.Helper()
	for s.lines.Scan() {
		if id, ok := strings.CutPrefix(s.lines.Text(), "id: "); ok {
			s.lastID = id
		}
		if rest, ok := strings.CutPrefix(s.lines.Text(), prefix); ok {
			return rest
		}
	}
	s.t.Fatalf("the stream ended before %q: %v", prefix, s.lines.Err())
	return ""
}

func (s *eventStream) next() string {
	s.t.Helper()
	var message struct{ Body string }
	if err := json.Unmarshal([]byte(s.until("data: ")), &message); err != nil {
		s.t.Fatal(err)
	}
	return message.Body
}

func (s *eventStream) want(bodies ...string) *eventStream {
	s.t.Helper()
	for _, want := range bodies {
		if got := s.next(); got != want {
			s.t.Fatalf("the next event is %q, want %q", got, want)
		}
	}
	return s
}

func (s *eventStream) resume() Header {
	s.close()
	return Header{"Last-Event-ID", s.lastID}
}

// postMany publishes the texts "prefix 0" onwards, eight at a time.
func postMany(s *Server, prefix string, count int) {
	var writers sync.WaitGroup
	for w := range 8 {
		writers.Go(func() {
			for i := w; i < count; i += 8 {
				s.Get(oneShotURL(fmt.Sprint(prefix, " ", i)))
			}
		})
	}
	writers.Wait()
}

// untilStatus repeats a request, for a limit that another connection takes or frees.
func untilStatus(t *testing.T, status int, request func() *Response) *Response {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); ; {
		if response := request(); response.Status == status || time.Now().After(deadline) {
			return response.Want(status)
		}
	}
}

func TestStreamStartsNowAndResumesFromItsIDs(t *testing.T) {
	t.Parallel()
	s := Start(t)
	post(s, "before")
	quiet := openStream(t, s.URL+"/stream").resume()
	live := openStream(t, s.URL+"/stream")
	const forgery = "one\n\nid: forged\ndata: {}\r\n\r\n"
	post(s, forgery)
	afterOne := live.want(forgery).resume()
	hide(s, post(s, "hidden"))
	post(s, "two")

	openStream(t, s.URL+"/stream", quiet).want(forgery, "two")
	openStream(t, s.URL+"/stream?after_cursor=", afterOne).want("two")
	openStream(t, s.URL+"/stream?after_cursor=").want("before", forgery, "two")
	s.Get("/poll?after_cursor="+afterOne[1]).Is("returned_count", 1).Is("entries.0.body", "two")
	s.Get("/poll?after_cursor="+quiet[1]).Is("returned_count", 2)
	s.Get("/stream", Header{"Last-Event-ID", "nonsense"}).Refused(400, "INVALID_CURSOR").Is("recovery.href", "/stream?after_cursor=")
	s.Get("/stream?conversation_id=nonsense").Want(404)

	s.Restart()
	resumed := openStream(t, s.URL+"/stream", afterOne).want("two")
	post(s, "three")
	resumed.want("three")
	s.Restart("--no-reads-open")
	for _, path := range []string{"/stream", "/search?q=two", "/feed.atom", "/poll?wait=5"} {
		s.Get(path).Refused(503, "READS_CLOSED")
	}
}

func TestStreamOfOneThread(t *testing.T) {
	t.Parallel()
	s := Start(t)
	root := post(s, "root")
	url := s.URL + "/stream?conversation_id=" + root.String("conversation_id")
	thread := openStream(t, url)
	post(s, "elsewhere")
	reply(s, root, "first")
	place := thread.want("first").resume()
	post(s, "elsewhere again")
	reply(s, root, "second")
	openStream(t, url, place).want("second")
	s.Get("/stream", place).Refused(400, "INVALID_CURSOR")
}

func TestResumingAmidWritesMissesAndDoublesNothing(t *testing.T) {
	t.Parallel()
	const total = 400
	s := Start(t, "--limits=off")
	reading := s
	if s.DB.Postgres() {
		reading = s.Node()
	}
	steady, jumpy := openStream(t, reading.URL+"/stream"), openStream(t, reading.URL+"/stream")
	var writing sync.WaitGroup
	writing.Go(func() { postMany(s, "message", total) })
	defer writing.Wait()
	seen := map[string]bool{}
	for i := range total {
		body := steady.next()
		seen[body] = true
		if jumpy.want(body); i%37 == 0 {
			jumpy = openStream(t, reading.URL+"/stream", jumpy.resume())
		}
	}
	if len(seen) != total {
		t.Fatalf("%d different messages, want %d", len(seen), total)
	}
}

func TestStalledReaderIsDroppedWhileOthersRead(t *testing.T) {
	t.Parallel()
	s := Start(t, "--trusted-proxy=127.0.0.1", "--exempt=127.0.0.1", "--streams-per-address=1", "--stream-patience=2s")
	stalled, err := net.Dial("tcp", strings.TrimPrefix(s.URL, "http://"))
	if err != nil {
		t.Fatal(err)
	}
	defer stalled.Close()
	_ = stalled.(*net.TCPConn).SetReadBuffer(1024)
	fmt.Fprint(stalled, "GET /stream HTTP/1.1\r\nHost: localhost\r\nX-Forwarded-For: 192.0.2.1\r\n\r\n")
	if _, err := stalled.Read(make([]byte, 1)); err != nil {
		t.Fatal(err)
	}
	another := func() *Response { return s.Do(http.MethodHead, "/stream", nil, From("192.0.2.1")) }
	another().Want(429)

	const total = 1500 // of 3.5 kB each, past the sockets' buffers
	healthy := openStream(t, s.URL+"/stream")
	var writing sync.WaitGroup
	writing.Go(func() { postMany(s, strings.Repeat(`"`, 1190), total) })
	defer writing.Wait()
	for range total {
		healthy.next()
	}
	untilStatus(t, 200, another)
}

func TestStreamsWaitsAndSearchesAreLimited(t *testing.T) {
	t.Parallel()
	s := Start(t, "--trusted-proxy=127.0.0.1", "--max-streams=2", "--streams-per-address=1", "--max-waits=0", "--searches-per-address=0")
	first := openStream(t, s.URL+"/stream", From("192.0.2.1"))
	s.Get("/stream", From("192.0.2.1")).Refused(429, "TOO_MANY_OPEN").HeaderIs("Retry-After", "5")
	openStream(t, s.URL+"/stream", From("192.0.2.2"))
	s.Get("/stream", From("192.0.2.3")).Refused(503, "OVERLOADED")
	first.close()
	untilStatus(t, 200, func() *Response { return s.Do(http.MethodHead, "/stream", nil, From("192.0.2.3")) })

	s.Get("/poll?wait=5").Refused(503, "OVERLOADED")
	s.Get("/poll").Want(200)
	s.Get("/search?q=x").Refused(429, "TOO_MANY_OPEN")
}

func TestWaitHoldsAnEmptyPage(t *testing.T) {
	t.Parallel()
	s := Start(t, "--waits-per-address=1")
	root := post(s, "root")
	s.Get("/poll?wait=60").Is("entries.0.body", "root")
	s.Get(root.String("check_replies_url")+"&wait=1").Is("returned_count", 0)
	for _, bad := range []string{"61", "-1", "1.5", "soon"} {
		s.Get("/poll?wait="+bad).Refused(400, "INVALID_WAIT")
	}

	// Of two waits one is refused, which shows that the other is held.
	waiting := func(url string) <-chan *Response {
		answers := make(chan *Response, 2)
		for range 2 {
			go func() { answers <- s.Get(url + "&wait=60") }()
		}
		(<-answers).Refused(429, "TOO_MANY_OPEN")
		return answers
	}
	held := waiting(root.String("check_replies_url"))
	post(s, "elsewhere")
	last := reply(s, root, "answer")
	(<-held).Is("returned_count", 1).Is("entries.0.body", "answer")

	held = waiting(last.String("check_replies_url"))
	s.Stop()
	(<-held).Want(200).Is("returned_count", 0)
}
