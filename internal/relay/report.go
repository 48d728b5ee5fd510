package relay

import (
	"context"
	"math"
	"net/netip"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/parley/parley/internal/db"
	"github.com/parley/parley/internal/limit"
	"github.com/parley/parley/internal/problem"
)

// The size of a report's details, in UTF-8 bytes.
const (
	MinReportBytes = 10
	MaxReportBytes = 1200
)

// ReportCategories lists what a message can be reported for.
func ReportCategories() []string {
	return []string{"spam", "harassment", "private-information", "threat", "malware-or-exploitation", "other"}
}

// Report is a reader's complaint about a message. Only moderators see it.
type Report struct {
	ID, MessageID         string
	Category, Details     string
	Status                string
	CreatedAt, UpdatedAt  time.Time
	UpdatedBy, Resolution string
	// MessageBody and MessageState are empty once the message has expired.
	MessageBody  string
	MessageState Visibility

	number int64
}

func (r Report) listNumber() int64 { return r.number }

// CheckReportable is problem.Unavailable while reports are closed.
func (s *Service) CheckReportable(context.Context) error {
	if s.settings.ReportsOpen {
		return nil
	}
	return problem.New(problem.Unavailable, "REPORTS_CLOSED", "The operator is not taking reports.").Next("See /safety for a contact.")
}

// SpendReport counts an attempt to report, before its form is read. It refuses with problem.Limited.
func (s *Service) SpendReport(ctx context.Context, caller netip.Addr) error {
	rate := limit.Rate{Name: "report", Max: s.settings.ReportsPerMinute, Per: time.Minute, Code: "RATE_LIMITED", What: "reports a minute from one address"}
	return s.db.WritePublic(ctx, func(tx *db.Tx) error { return s.limiter.Spend(tx, rate, s.limiter.Network(caller)) })
}

// Report queues a report on a visible message and returns its id. It works while writes are paused.
func (s *Service) Report(ctx context.Context, messageID, category, details string) (string, error) {
	// A browser sends each line break as two bytes, which the writer did not count.
	details = strings.TrimSpace(strings.ReplaceAll(details, "\r\n", "\n"))
	if !slices.Contains(ReportCategories(), category) {
		return "", problem.New(problem.Invalid, "INVALID_CATEGORY", "category must be one of %s.", strings.Join(ReportCategories(), ", "))
	}
	if len(details) < MinReportBytes || len(details) > MaxReportBytes {
		return "", problem.New(problem.Invalid, "INVALID_DETAILS", "details is %d UTF-8 bytes, and must be %d to %d.", len(details), MinReportBytes, MaxReportBytes)
	}
	if err := checkCharacters("details", details, forbiddenInMessage); err != nil {
		return "", err
	}
	id := "IARC-R-" + uuid.NewString()
	err := s.db.WritePublic(ctx, func(tx *db.Tx) error {
		message, err := s.Visible(tx, messageID)
		if err != nil {
			return err
		}
		return insertReport(tx, id, message, category, details)
	})
	if err != nil {
		return "", err
	}
	for _, notify := range s.onReport {
		notify()
	}
	return id, nil
}

// OpenReports lists the queue, oldest first.
func (s *Service) OpenReports(ctx context.Context, after string) (Listing[Report], error) {
	return list(ctx, s, after, 0, 200, func(tx *db.Tx, after int64, size int) ([]Report, error) {
		return selectOpenReports(tx, s.reportCutoff(tx), s.oldestRetained(tx), after, size)
	})
}

// ClosedReports lists the settled reports, newest first.
func (s *Service) ClosedReports(ctx context.Context, after string) (Listing[Report], error) {
	return list(ctx, s, after, math.MaxInt64, 50, func(tx *db.Tx, before int64, size int) ([]Report, error) {
		return selectClosedReports(tx, s.reportCutoff(tx), s.oldestRetained(tx), before, size)
	})
}

// ReviewReport applies review, dismiss or hide, and returns the report as it then
// stands. A closed report is problem.Conflict.
func (s *Service) ReviewReport(ctx context.Context, by Decision, id, action string) (Report, error) {
	status, known := map[string]string{"review": "reviewing", "dismiss": "dismissed", "hide": "action-taken"}[action]
	if !known {
		return Report{}, problem.New(problem.Invalid, "INVALID_ACTION", "action must be review, dismiss or hide.")
	}
	return db.Writing(ctx, s.db, db.CommonsLock, func(tx *db.Tx) (Report, error) {
		report, err := s.openReport(tx, id)
		if err != nil {
			return Report{}, err
		}
		if action == "hide" && report.MessageState == Visible {
			message, err := s.retained(tx, report.MessageID)
			if err == nil {
				report.MessageState, err = Hidden, changeVisibility(tx, by, message, Hidden)
			}
			if err != nil {
				return Report{}, err
			}
		}
		if err := insertAudit(tx, by, "report-review", id, report.Status, status); err != nil {
			return Report{}, err
		}
		report.Status = status
		return report, updateReport(tx, by, id, status)
	})
}

func (s *Service) openReport(tx *db.Tx, id string) (Report, error) {
	notFound := problem.New(problem.NotFound, "REPORT_NOT_FOUND", "No report has this id.")
	if uuid.Validate(strings.TrimPrefix(id, "IARC-R-")) != nil || checkCharacters("id", id, forbiddenInLine) != nil {
		return Report{}, notFound
	}
	report, err := selectReport(tx, s.reportCutoff(tx), s.oldestRetained(tx), id)
	if db.Missing(err) {
		return Report{}, notFound
	}
	if err == nil && report.Status != "open" && report.Status != "reviewing" {
		return Report{}, problem.New(problem.Conflict, "REPORT_CLOSED", "This report is closed already, as %s.", report.Status)
	}
	return report, err
}

func (s *Service) reportCutoff(tx *db.Tx) time.Time { return tx.Now().Add(-s.settings.ReportRetention) }
