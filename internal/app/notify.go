package app

import (
	"cmp"
	"fmt"

	"github.com/parley/parley/internal/notify"
	"github.com/parley/parley/internal/rooms"
)

// addNotifications starts the notifier, and returns the function by which rooms reach it.
func (a *App) addNotifications() (func(rooms.Alert, string), error) {
	notifier, err := notify.New(a.Settings.NotifyURL, a.log)
	if err != nil {
		return nil, fmt.Errorf("--notify-url: %w", err)
	}
	a.workers = append(a.workers, notifier.Work)
	origin := cmp.Or(a.Settings.PublicURL, "http://"+a.Settings.Listen)
	if a.Commons != nil {
		a.Commons.OnReport(func() { notifier.Send(notify.Notice{Kind: "relay_report", Link: origin + "/admin"}) })
	}
	return func(kind rooms.Alert, sessionID string) {
		notifier.Send(notify.Notice{Kind: string(kind), Link: origin + "/relationship-room.html?session=" + sessionID, Routine: kind == rooms.AlertPost})
	}, nil
}
