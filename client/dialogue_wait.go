package client

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"time"
)

// Await reads the page after a seq, and holds an empty one for up to wait, which may be above MaxWait.
func (read Reader) Await(ctx context.Context, after int64, wait time.Duration) (Dialogue, error) {
	for deadline := time.Now().Add(wait); ; {
		page, err := read(ctx, after, time.Until(deadline).Round(time.Second))
		if err != nil || len(page.Events) > 0 || time.Until(deadline) < time.Second {
			return page, err
		}
		after = page.NextCursor
	}
}

// Dialogue is the Reader of one guest's dialogue, which holds nothing private.
func (r OwnedRoom) Dialogue(guest string) Reader {
	return func(ctx context.Context, after int64, wait time.Duration) (page Dialogue, err error) {
		query := fmt.Sprintf("?participant_id=%s&after=%d&wait=%d", url.QueryEscape(guest), after, int(min(max(wait, 0), MaxWait).Seconds()))
		err = r.api.Call(ctx, http.MethodGet, r.path("relationship-dialogue")+query, nil, &page)
		return page, err
	}
}
