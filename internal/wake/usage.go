package wake

import (
	"context"
	"fmt"
	"time"

	"github.com/parley/parley/internal/db"
	"github.com/parley/parley/internal/rooms"
)

// UsageDays is how many days of usage are kept.
const UsageDays = 366

// DailyUsage is what one owner spent on one day, in UTC.
type DailyUsage struct {
	Day             string `json:"day"`
	Owner           string `json:"owner"`
	Requests        int64  `json:"requests"`
	UsageTokens     int64  `json:"usage_tokens"`
	CacheReadTokens int64  `json:"cache_read_tokens"`
	// Requests whose cost is unknown count towards the daily caps by an estimate.
	UnmeteredRequests int64 `json:"unmetered_requests"`
	EstimatedTokens   int64 `json:"estimated_tokens"`
}

// Usage returns the last days' spending, newest first: one owner's, or for an empty id everyone's.
func (w *Runner) Usage(ctx context.Context, ownerID string, days int) ([]DailyUsage, error) {
	return db.Reading(ctx, w.db, func(tx *db.Tx) ([]DailyUsage, error) { return usageSince(tx, day(tx, 1-days), ownerID) })
}

// SweepUsage deletes one batch of usage that is past UsageDays, and returns how many rows.
func (w *Runner) SweepUsage(ctx context.Context) (int, error) {
	return w.db.Sweep(ctx, func(tx *db.Tx) (int, error) { return deleteUsageBefore(tx, day(tx, 1-UsageDays)) })
}

func day(tx *db.Tx, fromToday int) string {
	return tx.Now().AddDate(0, 0, fromToday).Format(time.DateOnly)
}

// account moves a request from the running ones to the day's usage. It reports
// false if that was done before.
func account(tx *db.Tx, req request, res result) (first bool, err error) {
	if first, err = deleteRequest(tx, req.turnID); err != nil || !first {
		return false, err
	}
	tx.Notify(rooms.QueueTopic)
	usage := DailyUsage{Day: day(tx, 0), Requests: 1, UsageTokens: res.Usage.Fresh, CacheReadTokens: res.Usage.CacheRead}
	if !res.metered() {
		usage.UnmeteredRequests, usage.EstimatedTokens = 1, max(req.estimate-usage.UsageTokens, 0)
	}
	return true, addUsage(tx, req.ownerID, usage)
}

func (w *Runner) capReached(tx *db.Tx, ownerID string) (pause, error) {
	const detail = "The operator's cap of %d tokens a day for %s is reached. The count starts again at midnight UTC."
	switch all, own, err := chargedOn(tx, day(tx, 0), ownerID); {
	case err != nil:
		return pause{}, err
	case w.limits.OwnerDailyTokens > 0 && own >= w.limits.OwnerDailyTokens:
		return pause{rooms.OperatorLimit, fmt.Sprintf(detail, w.limits.OwnerDailyTokens, "one owner")}, nil
	case w.limits.DailyTokens > 0 && all >= w.limits.DailyTokens:
		return pause{rooms.OperatorLimit, fmt.Sprintf(detail, w.limits.DailyTokens, "the whole server")}, nil
	}
	return pause{}, nil
}
