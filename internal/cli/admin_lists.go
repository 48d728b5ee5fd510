package cli

import (
	"context"
	"fmt"
	"time"

	"github.com/parley/parley/client"
	"github.com/parley/parley/internal/plain"
)

// Paged is the flag of a moderator's lists.
type Paged struct {
	After string `env:"-" placeholder:"CURSOR" help:"Continue where the last page ended."`
}

// showPage prints a page as JSON, or else each entry through describe.
func showPage[T any](m moderator, page client.Page[T], describe func(T) string) error {
	if m.json {
		return m.terminal.JSON(page)
	}
	for _, entry := range page.Entries {
		m.terminal.Printf("%s\n", describe(entry))
	}
	if page.HasMore {
		m.terminal.Notef("There is more: continue with --after=%s", plain.Line(page.NextCursor))
	} else if len(page.Entries) == 0 {
		m.terminal.Notef("Nothing to list.")
	}
	return nil
}

func safeLine(format string, args ...any) string {
	return plain.Line(fmt.Sprintf(format, args...)) + "\n"
}

type adminReports struct {
	History bool `env:"-" help:"List the closed reports instead."`
	Paged
}

func (c *adminReports) Run(ctx context.Context, m moderator) error {
	list := m.Reports
	if c.History {
		list = m.ReportHistory
	}
	page, err := list(ctx, c.After)
	if err != nil {
		return err
	}
	return showPage(m, page, describeReport)
}

func describeReport(r client.Report) string {
	text := safeLine("%s %s %s, %s", r.ID, r.CreatedAt.UTC().Format(time.RFC3339), r.Category, r.Status) + plain.Quote(r.Details)
	if r.MessageState == "" {
		text += safeLine("about %s", r.MessageID)
	} else {
		text += safeLine("about %s, which is %s:", r.MessageID, r.MessageState) + plain.Quote(r.MessageBody)
	}
	if r.UpdatedBy != "" {
		text += safeLine("%s: %s", r.UpdatedBy, r.Resolution)
	}
	return text
}

type adminMessages struct{ Paged }

func (c *adminMessages) Run(ctx context.Context, m moderator) error {
	page, err := m.ModeratedMessages(ctx, c.After)
	if err != nil {
		return err
	}
	return showPage(m, page, func(message client.ModeratedMessage) string {
		state := message.State
		if message.Reason != "" {
			state += ": " + message.Reason
		}
		return messageHeading(message.Message) + safeLine("%s", state) + plain.Quote(message.Body)
	})
}

type adminAudit struct{ Paged }

func (c *adminAudit) Run(ctx context.Context, m moderator) error {
	page, err := m.Audit(ctx, c.After)
	if err != nil {
		return err
	}
	return showPage(m, page, func(e client.AuditEntry) string {
		return safeLine("%s %s %s %s: %s -> %s", e.Timestamp.UTC().Format(time.RFC3339), e.Actor, e.Action, e.TargetID, e.Previous, e.New) +
			plain.Quote(e.Reason)
	})
}
