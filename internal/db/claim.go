package db

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/gofrs/flock"
	"github.com/jackc/pgx/v5"
)

// A claim keeps servers, which share it, apart from a command that needs the
// database to itself. It is a file lock beside a SQLite database and a session's
// advisory lock in PostgreSQL, so it ends with its process.

const (
	claimKey        = `(hashtextextended(COALESCE(current_schema(), '') || 'claim', 0))`
	claimCheckEvery = time.Second
	claimPatience   = 5 * time.Second
)

var errClaimed = errors.New("the database is claimed")

// OpenShared is Open for a server: it holds a shared claim until Close.
func OpenShared(ctx context.Context, config Config) (*DB, error) {
	release, err := claim(ctx, config, true)
	if errors.Is(err, errClaimed) {
		return nil, errors.New("a restore, a move or a secret reset is at work on this database: try again when it has finished")
	} else if err != nil {
		return nil, err
	}
	d, err := Open(ctx, config)
	if err != nil {
		return nil, errors.Join(err, release())
	}
	d.closers = slices.Insert(d.closers, 0, release)
	return d, nil
}

// ClaimAlone refuses while a server has the database open, and keeps servers out until release.
func ClaimAlone(ctx context.Context, config Config) (release func() error, err error) {
	release, err = claim(ctx, config, false)
	if errors.Is(err, errClaimed) {
		return nil, errors.New("a running server or another command is using this database: stop it first, on every node")
	}
	return release, err
}

func claim(ctx context.Context, config Config, shared bool) (release func() error, err error) {
	if config.URL != "" {
		return claimPostgres(ctx, config.URL, shared)
	}
	file := flock.New(config.Path + ".lock")
	try := file.TryLock
	if shared {
		try = file.TryRLock
	}
	if taken, err := try(); err != nil {
		return nil, err
	} else if !taken {
		return nil, errClaimed
	}
	return file.Unlock, nil
}

type postgresClaim struct {
	settings *pgx.ConnConfig
	function string
	session  *pgx.Conn
}

func claimPostgres(ctx context.Context, url string, shared bool) (release func() error, err error) {
	c := &postgresClaim{function: "pg_try_advisory_lock"}
	if shared {
		c.function += "_shared"
	}
	if c.settings, err = parsePostgresURL(url); err != nil {
		return nil, err
	}
	if err := c.take(ctx); err != nil {
		return nil, err
	}
	holding, stop := context.WithCancel(context.WithoutCancel(ctx))
	done := make(chan struct{})
	go func() {
		defer close(done)
		c.hold(holding)
	}()
	return func() error { stop(); <-done; return nil }, nil
}

func (c *postgresClaim) take(ctx context.Context) error {
	session, err := pgx.ConnectConfig(ctx, c.settings)
	if err != nil {
		return fmt.Errorf("cannot reach PostgreSQL: %w", err)
	}
	var taken bool
	if err = session.QueryRow(ctx, "SELECT "+c.function+claimKey).Scan(&taken); err == nil && !taken {
		err = errClaimed
	}
	if err != nil {
		return errors.Join(err, session.Close(ctx))
	}
	c.session = session
	return nil
}

// hold takes the claim again whenever its connection is lost, and gives it up when ctx ends.
func (c *postgresClaim) hold(ctx context.Context) {
	for ctx.Err() == nil {
		select {
		case <-ctx.Done():
		case <-time.After(claimCheckEvery):
			c.renew(ctx)
		}
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
	defer cancel()
	// Closing frees the lock too, but a moment later, when the next command may have begun.
	_, _ = c.session.Exec(ctx, "SELECT pg_advisory_unlock_all()")
	_ = c.session.Close(ctx)
}

func (c *postgresClaim) renew(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, claimPatience)
	defer cancel()
	if c.session.Ping(ctx) != nil {
		_ = c.session.Close(ctx)
		_ = c.take(ctx) // after a failure the next ping fails too
	}
}

func parsePostgresURL(url string) (*pgx.ConnConfig, error) {
	settings, err := pgx.ParseConfig(url)
	if err != nil {
		// The parser's own message can quote the password.
		return nil, errors.New("the database URL is not valid; it should look like postgres://user:password@host/name")
	}
	if settings.ConnectTimeout == 0 {
		settings.ConnectTimeout = 5 * time.Second
	}
	return settings, nil
}
