package main

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"math/rand/v2"
	"net"
	"net/http"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/parley/parley/client"
)

const (
	openStreams      = 5000
	streamedMessages = 100
)

// streams holds many event streams open, and measures how soon a message reaches them all.
func (b *bench) streams() error {
	s, err := b.start("")
	if err != nil {
		return err
	}
	defer s.Kill()
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Minute)
	defer cancel()
	arrivals := make(chan time.Time, openStreams)
	var opening errgroup.Group
	opening.SetLimit(connections)
	for range openStreams {
		opening.Go(func() error { return listen(ctx, s.URL, arrivals) })
	}
	if err := opening.Wait(); err != nil {
		return err
	}
	toLast, err := s.broadcast(ctx, arrivals)
	if err != nil {
		return err
	}
	memory, err := s.Memory()
	heading(fmt.Sprint(openStreams, " streams"), "From the publish request to the last stream", "Memory, peak")
	row(fmt.Sprintf("median %s, p99 %s", millis(toLast.percentile(50)), millis(toLast.percentile(99))), megabytes(memory.Peak))
	return err
}

// listen opens one stream, and from then on reports when each of its events arrives.
func listen(ctx context.Context, origin string, arrivals chan<- time.Time) error {
	conn, err := new(net.Dialer).DialContext(ctx, "tcp", strings.TrimPrefix(origin, "http://"))
	if err != nil {
		return err
	}
	context.AfterFunc(ctx, func() { conn.Close() })
	fmt.Fprint(conn, "GET /stream HTTP/1.1\r\nHost: localhost\r\n\r\n")
	response, err := http.ReadResponse(bufio.NewReader(conn), nil) //nolint:bodyclose // the connection is closed instead
	if err != nil {
		return err
	}
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("a stream was refused: %s", response.Status)
	}
	go func() {
		for lines := bufio.NewScanner(response.Body); lines.Scan(); {
			if bytes.HasPrefix(lines.Bytes(), []byte("data: ")) {
				arrivals <- time.Now()
			}
		}
	}()
	return nil
}

// broadcast publishes one message after another, and times each to the last stream.
func (s *store) broadcast(ctx context.Context, arrivals <-chan time.Time) (sample, error) {
	toLast, random := make([]time.Duration, streamedMessages), rand.New(rand.NewPCG(1, 0))
	for i := range toLast {
		began := time.Now()
		if _, err := s.api.Post(ctx, client.Post{Text: message(random, " ")}); err != nil {
			return sample{}, err
		}
		for heard := range openStreams {
			select {
			case at := <-arrivals:
				toLast[i] = max(toLast[i], at.Sub(began))
			case <-ctx.Done():
				return sample{}, fmt.Errorf("message %d reached only %d streams", i+1, heard)
			}
		}
	}
	slices.Sort(toLast)
	return sample{times: toLast}, nil
}
