package main

import (
	"bufio"
	"bytes"
	"fmt"
	"math/rand/v2"
	"net"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
)

const connections = 64

// work is one kind of request, and what its answer must be.
type work struct {
	origins []string // connections are dealt out among them
	request func(random *rand.Rand) request
	gzip    bool
	status  int
	// check sees every 64th body, so that checking costs the shared cores little.
	check func(body []byte) error
}

type request struct {
	path, key, body string // a body makes it a POST
}

func (r request) appendTo(out []byte, headers string) []byte {
	method := "GET "
	if r.body != "" {
		method = "POST "
	}
	for _, part := range []string{method, r.path, " HTTP/1.1\r\n", headers} {
		out = append(out, part...)
	}
	if r.key != "" {
		out = append(append(out, "\r\nAuthorization: Bearer "...), r.key...)
	}
	if r.body != "" {
		out = strconv.AppendInt(append(out, "\r\nContent-Length: "...), int64(len(r.body)), 10)
	}
	return append(append(out, "\r\n\r\n"...), r.body...)
}

// sample is the time that each request of a run took, in order of length.
type sample struct {
	times   []time.Duration
	elapsed time.Duration
}

func (s sample) rate() float64 { return float64(len(s.times)) / s.elapsed.Seconds() }

func (s sample) percentile(p int) time.Duration { return s.times[(len(s.times)*p+99)/100-1] }

func during(length time.Duration) func() bool {
	end := time.Now().Add(length)
	return func() bool { return time.Now().Before(end) }
}

func times(count int) func() bool {
	var sent atomic.Int64
	return func() bool { return sent.Add(1) <= int64(count) }
}

// run keeps some connections busy for as long as more says. Any wrong answer ends it with an error.
func (w work) run(clients int, more func() bool) (sample, error) {
	var group errgroup.Group
	taken, began := make([][]time.Duration, clients), time.Now()
	for i := range clients {
		group.Go(func() (err error) {
			taken[i], err = w.drive(w.origins[i%len(w.origins)], more)
			return err
		})
	}
	err := group.Wait()
	result := sample{elapsed: time.Since(began), times: slices.Concat(taken...)}
	slices.Sort(result.times)
	return result, err
}

// drive writes requests itself, since net/http's client would use as much processor as the server.
func (w work) drive(origin string, more func() bool) (taken []time.Duration, err error) {
	host := strings.TrimPrefix(origin, "http://")
	conn, err := net.Dial("tcp", host)
	if err != nil {
		return nil, err
	}
	defer conn.Close()
	headers := "Host: " + host
	if w.gzip {
		headers += "\r\nAccept-Encoding: gzip"
	}
	var (
		random = rand.New(rand.NewPCG(rand.Uint64(), 0))
		in     = bufio.NewReaderSize(conn, 64<<10)
		out    []byte
		body   bytes.Buffer
	)
	for more() {
		out = w.request(random).appendTo(out[:0], headers)
		began := time.Now()
		_ = conn.SetDeadline(began.Add(time.Minute))
		if _, err := conn.Write(out); err != nil {
			return nil, err
		}
		status, err := readAnswer(in, &body)
		taken = append(taken, time.Since(began))
		if err == nil && status != w.status {
			err = fmt.Errorf("expected %d, got %d: %.300q", w.status, status, body.Bytes())
		} else if err == nil && w.check != nil && len(taken)%64 == 1 {
			err = w.check(body.Bytes())
		}
		if err != nil {
			return nil, err
		}
	}
	return taken, nil
}

func readAnswer(in *bufio.Reader, body *bytes.Buffer) (status int, err error) {
	response, err := http.ReadResponse(in, nil)
	if err != nil {
		return 0, err
	}
	defer response.Body.Close()
	body.Reset()
	_, err = body.ReadFrom(response.Body)
	return response.StatusCode, err
}

// holds checks that a body has a marker count times, as a full page has.
func holds(marker string, count int) func([]byte) error {
	return func(body []byte) error {
		if found := bytes.Count(body, []byte(marker)); found != count {
			return fmt.Errorf("expected %d messages in the answer, found %d", count, found)
		}
		return nil
	}
}
