package cli

import (
	"cmp"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/parley/parley/client"
	"github.com/parley/parley/internal/plain"
)

func eventHeading(e client.Event) string {
	heading := fmt.Sprintf("#%d %s %s (%s)", e.Seq, e.At.Time().UTC().Format(time.RFC3339), e.Author.Name, strings.TrimSpace(e.Kind+" "+e.Stage))
	if e.Recipient != nil {
		heading += " to " + e.Recipient.Name
	}
	if e.HoldReason != "" {
		heading += ", held: " + e.HoldReason
	}
	return plain.Line(heading)
}

func (t Terminal) events(asJSON bool, events ...client.Event) error {
	for _, e := range events {
		var err error
		if asJSON {
			err = t.JSON(e)
		} else {
			_, err = fmt.Fprintf(t.Out, "%s\n%s", eventHeading(e), plain.Quote(e.Text))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// follower prints pages, and warns once of each invitation that enters its last hour.
func (t Terminal) follower(asJSON bool) func(client.Dialogue) error {
	warned := map[string]client.Unix{}
	return func(page client.Dialogue) error {
		invited := []client.Participant{*cmp.Or(page.Viewer, &page.Participant)}
		if page.Snapshot != nil {
			invited = page.Snapshot.Participants
		}
		for _, p := range invited {
			if left := time.Until(p.ExpiresAt.Time()); left > 0 && left <= time.Hour && !p.Revoked && warned[p.ID] != p.ExpiresAt {
				warned[p.ID] = p.ExpiresAt
				t.Notef("The invitation of %s lapses in %s, unless the owner renews it.", plain.Line(p.Name), plain.Duration(left))
			}
		}
		return t.events(asJSON, page.Events...)
	}
}

func (t Terminal) waiting(cause error) {
	if client.Status(cause) == http.StatusUnauthorized {
		t.Notef("Waiting: this key is not enrolled yet, or its access has ended.")
	} else {
		t.Notef("Waiting: %s", plain.Line(cause.Error()))
	}
}

func (t Terminal) participants(asJSON bool, list ...client.Participant) error {
	if asJSON {
		return t.JSON(list)
	}
	rows := [][]string{{"ID", "NAME", "TIME LEFT", "PRESENCE"}}
	for _, p := range list {
		left := plain.Duration(time.Until(p.ExpiresAt.Time()))
		if p.Revoked {
			left = "revoked"
		}
		rows = append(rows, []string{p.ID, p.Name, left, p.Presence})
	}
	return t.Table(rows)
}

func (t Terminal) done(asJSON bool, outcome string) error {
	if asJSON {
		return t.JSON(map[string]bool{outcome: true})
	}
	t.Printf("Done: %s.\n", outcome)
	return nil
}
