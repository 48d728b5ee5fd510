package app

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"strconv"
	"sync"
	"time"

	"github.com/parley/parley/internal/secret"
)

const shutdownGrace = 10 * time.Second

// Serve answers on the listener until ctx ends, then lets requests in flight finish.
func (a *App) Serve(ctx context.Context, listener net.Listener) error {
	a.warn(listener)
	if err := secret.WriteFile(a.Settings.Path(URLFile), a.LocalURL(listener)); err != nil {
		a.log.Warn("cannot record the server's URL, so commands on this machine need --server", "error", err)
	}
	server := &http.Server{
		Handler:           a.Router,
		ReadHeaderTimeout: 10 * time.Second,
		ReadTimeout:       30 * time.Second,
		WriteTimeout:      90 * time.Second, // above the longest wait=
		IdleTimeout:       2 * time.Minute,
		MaxHeaderBytes:    64 << 10,
		ErrorLog:          slog.NewLogLogger(a.log.Handler(), slog.LevelDebug),
	}
	working, stopWork := context.WithCancel(context.WithoutCancel(ctx))
	var running sync.WaitGroup
	running.Go(func() { a.Work(working) })
	defer running.Wait()
	defer stopWork()

	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	a.log.Info("shutting down")
	a.DB.EndWaits()
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), shutdownGrace)
	defer cancel()
	if err := server.Shutdown(grace); !errors.Is(err, context.DeadlineExceeded) {
		return err
	}
	return server.Close()
}

// LocalURL is where a command on this machine reaches the listener.
func (a *App) LocalURL(listener net.Listener) string {
	address := listener.Addr().(*net.TCPAddr)
	host := address.IP.String()
	if address.IP.IsUnspecified() {
		host = "127.0.0.1"
	}
	return "http://" + net.JoinHostPort(host, strconv.Itoa(address.Port))
}

func (a *App) warn(listener net.Listener) {
	if !a.Settings.Limits.On() {
		a.log.Warn("--limits=off lifts every rate and capacity limit; use it for benchmarks only")
	}
	if !listener.Addr().(*net.TCPAddr).IP.IsLoopback() && a.Settings.PublicURL == "" {
		a.log.Warn("listening beyond this machine with no --public-url, so links follow each request's Host header")
	}
}
