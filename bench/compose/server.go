package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"os"
	"time"

	"github.com/alecthomas/kong"

	"github.com/parley/parley/internal/app"
)

// withServer runs use against a server on loopback, with a temporary SQLite database.
// --database is given as empty, so that PARLEY_DATABASE cannot make it publish to a real deployment.
func withServer(use func(ctx context.Context, origin string) error) error {
	data, err := os.MkdirTemp("", "parley-bench-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(data)
	var settings app.Settings
	parser, err := kong.New(&settings, app.ParserOptions()...)
	if err != nil {
		return err
	}
	if _, err := parser.Parse([]string{"--data", data, "--database", "", "--limits=off"}); err != nil {
		return err
	}
	ctx, stop := context.WithCancel(context.Background())
	defer stop()
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	defer listener.Close()
	node, err := app.New(ctx, settings, time.Now, slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: slog.LevelError})))
	if err != nil {
		return err
	}
	served := make(chan error, 1)
	go func() { served <- node.Serve(ctx, listener) }()
	err = use(ctx, node.LocalURL(listener))
	stop()
	return errors.Join(err, <-served, node.Close())
}

// residentMB is this process's resident memory, or 0 where /proc does not give it.
func residentMB() float64 {
	var size, resident int
	pages, _ := os.ReadFile("/proc/self/statm")
	_, _ = fmt.Sscan(string(pages), &size, &resident)
	return float64(resident*os.Getpagesize()) / 1e6
}
