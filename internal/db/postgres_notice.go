package db

import (
	"context"
	"crypto/rand"
	"log/slog"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
)

// channelName includes the schema, as a channel belongs to the whole database.
const channelName = `'parley_' || md5(current_schema())`

// courier carries notices between nodes. It sends them after the commit, several
// at once: a transaction that notifies commits alone in the whole cluster.
type courier struct {
	node    string // tells this node's own notices from the others'
	local   *notices
	mu      sync.Mutex
	pending map[string]struct{}
	waiting chan struct{}
}

func (d *DB) startNotices(ctx context.Context, settings *pgx.ConnConfig, log *slog.Logger) {
	d.courier = &courier{node: rand.Text(), local: d.notices, pending: map[string]struct{}{}, waiting: make(chan struct{}, 1)}
	sender := d.newPostgresPool(settings, 1)
	ctx, stop := context.WithCancel(context.WithoutCancel(ctx))
	var running sync.WaitGroup
	running.Go(func() { d.courier.listen(ctx, settings, log) })
	running.Go(func() { d.courier.deliver(ctx, sender) })
	d.closers = append(d.closers, func() error { stop(); running.Wait(); return nil })
}

func (c *courier) send(topics []string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, topic := range topics {
		c.pending[topic] = struct{}{}
	}
	nudge(c.waiting)
}

// deliver drops what it cannot send, since waiters read again on a timer.
func (c *courier) deliver(ctx context.Context, sender postgresPool) {
	for last := false; !last; {
		select {
		case <-c.waiting:
		case <-ctx.Done():
			last = true
		}
		c.mu.Lock()
		topics := slices.Collect(maps.Keys(c.pending))
		clear(c.pending)
		c.mu.Unlock()
		if len(topics) > 0 {
			sending, cancel := context.WithTimeout(context.WithoutCancel(ctx), RecheckEvery)
			_, _ = sender.ExecContext(sending, `SELECT pg_notify(`+channelName+`, $1::text || ' ' || topic) FROM unnest($2::text[]) AS topic`, c.node, topics)
			cancel()
			time.Sleep(noticeGap)
		}
	}
}

// noticeGap lets a busy node's notices gather, as each delivery wakes every node.
const noticeGap = 5 * time.Millisecond

// listen passes on other nodes' notices. They are only hints, so a lost
// connection costs no more than a wake-up for everyone when it returns.
func (c *courier) listen(ctx context.Context, settings *pgx.ConnConfig, log *slog.Logger) {
	for ctx.Err() == nil {
		if err := c.listenOnce(ctx, settings); ctx.Err() == nil {
			log.Warn("lost the PostgreSQL listener; reconnecting", "error", err)
		}
		select {
		case <-ctx.Done():
		case <-time.After(time.Second):
		}
	}
}

func (c *courier) listenOnce(ctx context.Context, settings *pgx.ConnConfig) error {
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
	c.local.sendAll()
	for {
		notice, err := listener.WaitForNotification(ctx)
		if err != nil {
			return err
		}
		if node, topic, _ := strings.Cut(notice.Payload, " "); node != c.node {
			c.local.send(topic)
		}
	}
}
