package relayweb

import (
	"mime"
	"net/http"

	"github.com/parley/parley/internal/problem"
	"github.com/parley/parley/internal/relay"
	"github.com/parley/parley/internal/web"
)

// maxReportForm fits the longest details with every byte percent-encoded and every line break doubled.
const maxReportForm = 6*relay.MaxReportBytes + 100

var reportPage = newPage("report")

type reportForm struct {
	Message            relay.Message
	Categories         []string
	MinBytes, MaxBytes int
	Category, Details  string
	Problem            string
	ReportID           string
}

func (h handler) reportRoutes() []web.Route {
	const path = "/report/{message_id}"
	return []web.Route{
		{
			Method: http.MethodGet, Path: path, Summary: "The form for reporting a message.",
			Gate: h.relay.CheckReportable, Type: web.TypeHTML, Errors: []int{404, 503}, Forms: true, Handle: h.reportForm,
		},
		{
			Method: http.MethodPost, Path: path, Writes: true, Summary: "Report a message to the moderators, with the form fields category and details.",
			Gate: h.relay.CheckReportable, BadQuery: problem.Forbidden, Type: web.TypeHTML, Status: []int{201},
			Errors: []int{403, 404, 413, 429, 503}, Forms: true, Handle: h.report,
		},
	}
}

func (h handler) reportForm(w http.ResponseWriter, r *web.Request) error {
	return h.renderReportForm(w, r, http.StatusOK, reportForm{})
}

func (h handler) renderReportForm(w http.ResponseWriter, r *web.Request, status int, form reportForm) error {
	message, err := h.relay.Message(r.Context(), r.PathValue("message_id"))
	if err != nil {
		return err
	}
	if h.relay.CheckReadable(r.Context()) == nil { // the form must not be a way round closed reads
		form.Message = message
	}
	form.Categories, form.MinBytes, form.MaxBytes = relay.ReportCategories(), relay.MinReportBytes, relay.MaxReportBytes
	return reportPage.Render(w, r, status, form)
}

func (h handler) report(w http.ResponseWriter, r *web.Request) error {
	if kind, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type")); kind != "application/x-www-form-urlencoded" {
		return problem.New(problem.Forbidden, "NOT_A_FORM", "A report must be sent as application/x-www-form-urlencoded.").Next("Use the form at this URL.")
	}
	if err := h.relay.SpendReport(r.Context(), r.Address); err != nil {
		return err
	}
	body, err := r.ReadBody(maxReportForm)
	if err != nil {
		return err
	}
	fields, err := web.ParseQuery(string(body), []web.Param{{Name: "category"}, {Name: "details"}})
	if err != nil {
		return err
	}
	id, err := h.relay.Report(r.Context(), r.PathValue("message_id"), fields["category"], fields["details"])
	if problem.Is(err, problem.Invalid) && r.Format() == web.HTML {
		// A person gets the form back, with what they typed.
		return h.renderReportForm(w, r, http.StatusBadRequest, reportForm{Category: fields["category"], Details: fields["details"], Problem: problem.From(err).Detail})
	} else if err != nil {
		return err
	}
	return reportPage.Render(w, r, http.StatusCreated, reportForm{ReportID: id})
}
