package faults_test

import (
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"strings"
	"sync"
	"testing"
	"time"
)

// dial opens a connection that gives up after a while, and sends the start of a request.
func (s *site) dial(opening string) *net.TCPConn {
	s.t.Helper()
	conn, err := net.Dial("tcp", s.Address())
	must(s.t, err)
	s.t.Cleanup(func() { conn.Close() })
	must(s.t, conn.SetDeadline(time.Now().Add(2*patience)))
	_, err = io.WriteString(conn, opening)
	must(s.t, err)
	return conn.(*net.TCPConn)
}

// drip sends a piece again and again, until the server hangs up or the connection gives up.
func drip(conn net.Conn, piece string, every time.Duration) (err error) {
	for ; err == nil; time.Sleep(every) {
		_, err = io.WriteString(conn, piece)
	}
	return err
}

// The slow clients connect before t.Parallel, so that the server's timeouts pass while other tests run.
func TestSlowClientsHoldUpNobodyAndAreDropped(t *testing.T) {
	const each = 40 // more than any pool of connections or workers in the server
	s := start(t, configure(t))
	r := s.newRoom(time.Hour)
	postOf := func(path, key string) string {
		return "POST " + path + " HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer " + key + "\r\nContent-Length: 4000\r\n\r\n{"
	}
	var slow sync.WaitGroup
	open := func(kind, opening string, hold func(net.Conn) error) {
		for range each {
			conn := s.dial(opening)
			slow.Go(func() {
				if err := hold(conn); errors.Is(err, os.ErrDeadlineExceeded) {
					t.Errorf("a client that %s was never dropped", kind)
				}
			})
		}
	}
	slowly := func(conn net.Conn) error { return drip(conn, " ", 250*time.Millisecond) }
	open("sends nothing", "", func(conn net.Conn) error { _, err := io.Copy(io.Discard, conn); return err })
	open("drips its headers", "GET /poll HTTP/1.1\r\nHost: localhost\r\nX-Slow: a", slowly)
	open("drips a guest's post", postOf("/api/external-agents/messages", r.guestKey), slowly)
	open("drips an owner's note", postOf(r.path+"/notes", s.admin), slowly)
	open("drips an MCP call", postOf("/mcp", ""), slowly)
	deaf := s.dial("")
	unread := make(chan error, 1)
	go func() {
		unread <- drip(deaf, "GET /openapi.json HTTP/1.1\r\nHost: localhost\r\n\r\n", time.Millisecond)
	}()

	others := []request{singleShot("Not held up", ""), r.post("Not held up"), get("/poll"), get(r.path).as(s.admin)}
	for _, other := range others {
		s.served(other)
	}
	t.Parallel()
	slow.Wait()
	if *long { // the time for writing a response is above the longest wait=
		if err := <-unread; errors.Is(err, os.ErrDeadlineExceeded) {
			t.Error("a client that reads no response was never dropped")
		}
	}
	for _, other := range others {
		s.served(other)
	}
}

func TestAStreamThatIsNotReadHoldsUpNobodyAndIsDropped(t *testing.T) {
	t.Parallel()
	s := start(t, configure(t, "--streams-per-address=1", "--stream-patience=2s"))
	address := s.newAddress()
	stalled := s.dial("GET /stream HTTP/1.1\r\nHost: localhost\r\nX-Forwarded-For: " + address + "\r\n\r\n")
	_, err := stalled.Read(make([]byte, 1))
	must(t, err)
	holdsItsPlace := func() bool {
		response, err := s.open(t.Context(), get("/stream").by(address))
		must(t, err)
		defer response.Body.Close()
		return response.StatusCode == http.StatusTooManyRequests
	}
	if !holdsItsPlace() {
		t.Fatal("the stalled stream is not open")
	}
	stream, err := s.open(t.Context(), get("/stream").by(s.newAddress()))
	must(t, err)
	defer stream.Body.Close()
	var f follower
	var reader, writers sync.WaitGroup
	reader.Go(func() { f.readStream(stream, "") })

	// It takes megabytes to fill the kernel's buffers.
	published := 0
	for ; holdsItsPlace(); published += 16 {
		if published > 15000 || t.Failed() {
			t.Fatalf("the stalled stream is still open after %d messages", published)
		}
		for i := range 16 {
			writers.Go(func() {
				s.served(singleShot(fmt.Sprint(published+i, strings.Repeat(`"`, 1190)), "").by(s.newAddress()))
			})
		}
		writers.Wait()
	}
	s.served(singleShot(lastWords, ""))
	if reader.Wait(); len(f.saw) != published+1 {
		t.Errorf("the stream beside it brought %d of %d messages", len(f.saw), published+1)
	}
}
