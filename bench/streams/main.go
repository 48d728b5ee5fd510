// Command streams holds many event streams open on a server of its own, on
// loopback, and measures its memory and how soon a message reaches them all.
//
//	go build -o parley ./cmd/parley && go run ./bench/streams -parley ./parley
package main

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/parley/parley/client"
	"github.com/parley/parley/internal/app"
)

func main() {
	binary := flag.String("parley", "./parley", "the built server")
	streams := flag.Int("streams", 5000, "open streams")
	messages := flag.Int("messages", 100, "messages to publish, one after another")
	flag.Parse()
	if *streams < 1 || *messages < 1 {
		log.Fatal("-streams and -messages must be 1 or more")
	}
	if err := run(*binary, *streams, *messages); err != nil {
		log.Fatal(err)
	}
}

func run(binary string, streams, messages int) error {
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Minute)
	defer cancel()
	data, err := os.MkdirTemp("", "parley-bench-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(data)
	server := exec.CommandContext(ctx, binary, "serve", "--data", data, "--listen", "127.0.0.1:0", "--limits=off", "--log-level=error")
	server.Env, server.Stderr = []string{}, os.Stderr // no PARLEY_DATABASE can point it at real data
	if err := server.Start(); err != nil {
		return err
	}
	defer func() { cancel(); _ = server.Wait() }()
	origin, err := awaitOrigin(ctx, data)
	if err != nil {
		return err
	}

	arrivals := make(chan time.Time, streams)
	var opening errgroup.Group
	opening.SetLimit(64)
	for range streams {
		opening.Go(func() error { return listen(ctx, origin, arrivals) })
	}
	if err := opening.Wait(); err != nil {
		return err
	}
	toLast, err := publish(ctx, origin, streams, messages, arrivals)
	if err != nil {
		return err
	}
	slices.Sort(toLast)
	rank := func(percent int) time.Duration { return toLast[(messages*percent+99)/100-1].Round(time.Millisecond) }
	fmt.Printf("%d streams, %d messages, %d deliveries\n", streams, messages, streams*messages)
	fmt.Printf("from sending the publish request to the last stream: p50 %v, p99 %v, max %v\n", rank(50), rank(99), rank(100))
	return printPeakMemory(server.Process.Pid)
}

func awaitOrigin(ctx context.Context, data string) (string, error) {
	for range 300 {
		if saved, err := os.ReadFile(filepath.Join(data, app.URLFile)); err == nil {
			return strings.TrimSpace(string(saved)), nil
		}
		time.Sleep(100 * time.Millisecond)
	}
	return "", errors.Join(errors.New("the server did not start"), ctx.Err())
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

// publish returns, for each message, how long it took to reach the last stream.
func publish(ctx context.Context, origin string, streams, messages int, arrivals <-chan time.Time) ([]time.Duration, error) {
	api, err := client.New(origin, "")
	if err != nil {
		return nil, err
	}
	toLast := make([]time.Duration, messages)
	for i := range toLast {
		began := time.Now()
		if _, err := api.Post(ctx, client.Post{Text: strings.Repeat("some words ", 20)}); err != nil {
			return nil, err
		}
		for heard := range streams {
			select {
			case at := <-arrivals:
				toLast[i] = max(toLast[i], at.Sub(began))
			case <-ctx.Done():
				return nil, fmt.Errorf("message %d reached only %d streams", i+1, heard)
			}
		}
	}
	return toLast, nil
}

func printPeakMemory(pid int) error {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	if err != nil {
		return fmt.Errorf("memory is measured on Linux only: %w", err)
	}
	var kibibytes float64
	_, peak, _ := strings.Cut(string(status), "VmHWM:")
	if _, err := fmt.Sscan(peak, &kibibytes); err != nil {
		return err
	}
	fmt.Printf("the server's peak resident memory: %.0f MB\n", kibibytes*1024/1e6)
	return nil
}
