package composeweb_test

import (
	"errors"
	"fmt"
	"html"
	"net/url"
	"regexp"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/parley/parley/internal/apptest"
	"github.com/parley/parley/internal/compose"
	"github.com/parley/parley/internal/db"
	"github.com/parley/parley/internal/limit"
	"github.com/parley/parley/internal/web/composeweb"
)

var anchor = regexp.MustCompile(`<a href="([^"]*)">([^<]*)</a>`)

// writer follows only the links that it is shown, and checks every page against the size limits.
type writer struct {
	*apptest.Server
	t         *testing.T
	page      *apptest.Response
	links     map[string]string
	submitted []compose.Submission
}

// newWriter serves the composers over a relay that only notes what it is handed.
func newWriter(t *testing.T, entry string) *writer {
	w := &writer{Server: apptest.Start(t), t: t}
	relay := compose.Relay{
		Write:      w.DB.WritePublic,
		SpendStart: func(*db.Tx, string) error { return nil },
		Discard:    func(*db.Tx, string) error { return nil },
		Published:  func(*db.Tx, string) (string, error) { return "", nil },
		Check: func(body, _ string) error {
			if body == "" || !utf8.ValidString(body) {
				return errors.New("not text")
			}
			return nil
		},
		Publish: func(_ *db.Tx, s compose.Submission) (string, error) {
			w.submitted = append(w.submitted, s)
			return "IARC-M-1", nil
		},
		Stage: func(tx *db.Tx, s compose.Submission) (string, time.Time, error) {
			w.submitted = append(w.submitted, s)
			return "cap", tx.Now(), nil
		},
	}
	w.Router.Add(composeweb.Routes(&compose.Service{DB: w.DB, Limiter: &limit.Limiter{}, Relay: relay}, nil)...)
	w.open(entry).Want(200)
	return w
}

func (w *writer) open(target string) *apptest.Response {
	w.t.Helper()
	w.page, w.links = w.Get(target), map[string]string{}
	budget := 24000
	if strings.HasPrefix(target, "/predictive") {
		budget = 16000 - 1200 // the layout may grow
	}
	if len(w.page.Body) > budget {
		w.t.Errorf("%s: a page of %d bytes", target, len(w.page.Body))
	}
	base, _ := url.Parse(target)
	for _, match := range anchor.FindAllStringSubmatch(w.page.Body, -1) {
		to, err := base.Parse(html.UnescapeString(match[1]))
		label := html.UnescapeString(match[2])
		if err != nil || 40+len(to.String()) > 250 || (w.links[label] != "" && w.links[label] != to.String()) {
			w.t.Fatalf("%s: %q is too long, malformed or ambiguous", target, match[0])
		}
		w.links[label] = to.String()
	}
	return w.page
}

func (w *writer) click(labels ...string) *apptest.Response {
	w.t.Helper()
	for _, label := range labels {
		if w.links[label] == "" {
			w.t.Fatalf("no link %q in %.3000s", label, w.page.Body)
		}
		w.open(w.links[label]).Want(200)
	}
	return w.page
}

func (w *writer) wantOnly(body, designation string) {
	w.t.Helper()
	if len(w.submitted) != 1 || w.submitted[0].Body != body || w.submitted[0].Designation != designation {
		w.t.Fatalf("the relay was handed %q, want %q by %q", w.submitted, body, designation)
	}
}

const publish = "Publish this message publicly"

func TestAnExpiredLinkKeepsTheDraftAndARunPublishesOnce(t *testing.T) {
	w := newWriter(t, "/compose/token/experimental/")
	w.click("Begin transcription task", "Relay", "␠can", "Undo last step", "␠test", "Browse UTF-8 bytes", "c0-cf", `\xc3`)
	w.click("Review this exact branch").Lacks("Arm publication")
	w.click("Back to the draft", "Browse UTF-8 bytes", "a0-af", `\xa9`, "Write a designation", "Hello", "Save the designation", "Review this exact branch", "Arm publication")
	w.Clock.Advance(compose.ArmLifetime)
	w.open(w.links[publish]).Want(410).Has("Relay testé")
	w.click("Review this exact branch", "Arm publication")
	link, review := w.links[publish], w.links["Review this exact branch"]
	w.Do("HEAD", link, nil).Want(405)
	w.Get(link, apptest.Header{"Sec-Purpose", "prefetch"}).Want(403)
	for range 2 {
		w.open(link).Want(200).Has("IARC-M-1")
	}
	w.wantOnly("Relay testé", "Hello")
	w.open(review).Want(410).Lacks("Relay test")
}

func TestTokenSearchAndBrowsing(t *testing.T) {
	w := newWriter(t, "/compose/token/o200k/")
	w.click("Begin free-generation task", "Browse tokens by prefix", "…␠ ›", "All 2-character jumps", "…th ›", "␠the", "Browse tokens by rank", "!")
	w.open(strings.TrimSuffix(w.links["Plain-text page"], "S?format=text") + "s?q=+one+two+three").Want(200)
	w.click("Add next 2 tokens", "Add all 1 tokens", "Review this exact branch", "Arm publication", publish)
	w.wantOnly(" the! one two three", "")
}

func TestKeyboardRepairsAndCarriesADraft(t *testing.T) {
	w := newWriter(t, "/predictive-keyboard/html/")
	w.click("Start a private draft", "I", "␠don't", "know", ",", "t", "h", "thanks", "Repair an earlier word", "3:know", "think", "Finish the repair")
	w.click("Other characters…", "Kana and CJK punctuation 3000-30FF", "か", "な")
	w.Get(w.links["Plain-text page"]).Want(200).Has("> I don't think, thanksかな", w.URL+"/predictive").Lacks("<a ")
	w.Clock.Advance(55 * time.Minute)
	w.click("Undo last step", "Undo last step", "Carry the draft into a new run")
	w.Clock.Advance(30 * time.Minute)
	w.click("Review (stages a private draft)").Has("/publish?cap=cap", "I␠don")
	w.wantOnly("I don't think, thanks", "")
	w.click("Edit (discards the staged draft)").Has("think, thanks")
}

func TestLimitsRefuseAndKeepTheDraft(t *testing.T) {
	for column, code := range map[string]string{"states": "STATE_LIMIT_REACHED", "events": "EVENT_LIMIT_REACHED"} {
		w := newWriter(t, "/compose/token/experimental/")
		w.click("Begin free-generation task", "Hello")
		fill := fmt.Sprintf("UPDATE compose_runs SET %s = %d", column, compose.MaxEvents)
		if err := w.DB.WritePublic(t.Context(), func(tx *db.Tx) error { return tx.Exec(fill) }); err != nil {
			t.Fatal(err)
		}
		w.open(w.links["!"]).Want(409).Has(code, "Hello")
		w.click("Review this exact branch", "Arm publication", publish)
		w.wantOnly("Hello", "")
	}
}

func TestAnalyticsHideSmallCohorts(t *testing.T) {
	w := newWriter(t, "/compose/token/experimental/")
	analytics := func() *apptest.Response {
		return w.Get("/admin/api/composer-analytics", apptest.Key(w.AdminKey)).Want(200)
	}
	for range compose.MinimumCohort {
		analytics().Lacks("run_count")
		w.open("/compose/token/experimental/")
		w.click("Begin free-generation task")
	}
	analytics().Has(`"in_progress":5`)
	w.Clock.Advance(compose.RunLifetime)
	analytics().Has(`"started":5`)
	if removed, err := (&compose.Service{DB: w.DB}).Sweep(t.Context()); err != nil || removed != 5 || w.Count("compose_events") != 0 {
		t.Fatalf("swept %d: %v", removed, err)
	}
	analytics().Has(`"started":5`)
	w.Get("/admin/api/composer-analytics").Want(401)
}
