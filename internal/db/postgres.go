package db

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"
)

// postgresConnections is one node's pool, beside its batch writer and its listener.
const postgresConnections = 16

type postgresPool struct{ *sql.DB }

func (p postgresPool) get(ctx context.Context) (*conn, error) {
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	opened, err := p.Conn(ctx)
	return &conn{Conn: opened}, err
}

func (p postgresPool) put(c *conn) { _ = c.Close() }

func (d *DB) openPostgres(ctx context.Context, config Config) (pool, error) {
	settings, err := pgx.ParseConfig(config.URL)
	if err != nil {
		// The parser's own message can quote the password.
		return nil, errors.New("the database URL is not valid; it should look like postgres://user:password@host/name")
	}
	if settings.ConnectTimeout == 0 {
		settings.ConnectTimeout = 5 * time.Second
	}
	shared, batches := d.newPostgresPool(settings, postgresConnections), d.newPostgresPool(settings, 1)
	if err := shared.PingContext(ctx); err != nil {
		return nil, fmt.Errorf("cannot reach PostgreSQL: %w", err)
	}
	if err := migrateAlone(ctx, shared.DB); err != nil {
		return nil, err
	}
	d.pool = newTurnstile(shared, postgresConnections)

	listening, stop := context.WithCancel(context.WithoutCancel(ctx))
	done := make(chan struct{})
	go func() {
		defer close(done)
		d.listen(listening, settings, config.Log)
	}()
	d.closers = append(d.closers, func() error { stop(); <-done; return nil })
	return batches, nil
}

func (d *DB) newPostgresPool(settings *pgx.ConnConfig, size int) postgresPool {
	handle := stdlib.OpenDB(*settings)
	handle.SetMaxOpenConns(size)
	handle.SetMaxIdleConns(size)
	d.closers = append(d.closers, handle.Close)
	return postgresPool{handle}
}

// migrateAlone lets nodes start at the same moment: they migrate one after another.
func migrateAlone(ctx context.Context, handle *sql.DB) error {
	guard, err := handle.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer guard.Rollback() //nolint:errcheck // it only holds the lock
	if _, err := guard.ExecContext(ctx, lockQuery, "migrations"); err != nil {
		return err
	}
	return migrate(ctx, handle, true)
}

// Locks and channels belong to the whole database, so their names include the schema.
const (
	lockQuery   = `SELECT pg_advisory_xact_lock(hashtextextended(current_schema() || $1::text, 0))`
	channelName = `'parley_' || md5(current_schema())`
)

func (tx *Tx) notifyOtherNodes() error {
	if !tx.db.postgres || len(tx.topics) == 0 {
		return nil
	}
	return tx.Exec(`SELECT pg_notify(`+channelName+`, $1::text || ' ' || topic) FROM unnest($2::text[]) AS topic`, tx.db.notices.node, tx.topics)
}

// listen passes on other nodes' notices. They are only hints, so a lost
// connection costs no more than a wake-up for everyone when it returns.
func (d *DB) listen(ctx context.Context, settings *pgx.ConnConfig, log *slog.Logger) {
	for ctx.Err() == nil {
		if err := d.listenOnce(ctx, settings); ctx.Err() == nil {
			log.Warn("lost the PostgreSQL listener; reconnecting", "error", err)
		}
		select {
		case <-ctx.Done():
		case <-time.After(time.Second):
		}
	}
}

func (d *DB) listenOnce(ctx context.Context, settings *pgx.ConnConfig) error {
	listener, err := pgx.ConnectConfig(ctx, settings)
	if err != nil {
		return err
	}
	defer listener.Close(context.WithoutCancel(ctx))
	var channel string
	if err := listener.QueryRow(ctx, "SELECT "+channelName).Scan(&channel); err != nil {
		return err
	}
	if _, err := listener.Exec(ctx, "LISTEN "+channel); err != nil {
		return err
	}
	d.notices.sendAll()
	for {
		notice, err := listener.WaitForNotification(ctx)
		if err != nil {
			return err
		}
		if node, topic, _ := strings.Cut(notice.Payload, " "); node != d.notices.node {
			d.notices.send(topic)
		}
	}
}

func (d *DB) vacuum(ctx context.Context, tables []string) error {
	c, err := d.pool.get(ctx)
	if err != nil {
		return explain(err)
	}
	defer d.pool.put(c)
	_, err = c.ExecContext(ctx, "VACUUM "+strings.Join(tables, ", "))
	return explain(err)
}
