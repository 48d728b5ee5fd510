package composeweb

import (
	"embed"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/parley/parley/internal/compose"
	"github.com/parley/parley/internal/plain"
	"github.com/parley/parley/internal/secret"
	"github.com/parley/parley/internal/web"
)

//go:embed screen.html
var files embed.FS

var screenPage = web.NewPage(files, "screen.html")

const (
	carryWindow = 10 * time.Minute
	linkNotice  = "Links here change only your private draft on this server; one that publishes says so. Follow them only if your environment permits writes."
)

type link struct{ Label, Href string }

type section struct {
	Heading string
	Links   []link
}

// screen is any composer page, before it becomes HTML or text.
type screen struct {
	Title, Draft, Search string
	HasDraft             bool
	Notes, After         []string
	Sections             []section

	place compose.Place
	event string
	shown []compose.Candidate
}

func (s *screen) note(format string, args ...any) {
	s.Notes = append(s.Notes, fmt.Sprintf(format, args...))
}

func (s *screen) add(heading string, links ...link) {
	s.Sections = append(s.Sections, section{heading, links})
}

// step links to an operation on the screen's state. The href is relative to the run.
func (s *screen) step(label string, op byte, arg string) link {
	return link{label, strconv.Itoa(s.place.Number) + string(op) + url.QueryEscape(arg)}
}

// fresh is a step that no fetch tool has cached.
func (s *screen) fresh(label string, op byte) link { return s.step(label, op, secret.Random(3)) }

func (s *screen) candidate(text string, rank int, op byte, arg string) link {
	s.shown = append(s.shown, compose.Candidate{Rank: rank, Bytes: []byte(text)})
	return s.step(shownBytes(text), op, arg)
}

// draftScreen begins a page with the draft, Review and Undo.
func (c *composer) draftScreen(place compose.Place, title string) *screen {
	s := &screen{Title: title, HasDraft: true, Draft: strings.ToValidUTF8(place.Message(), "\ufffd"), place: place, event: "candidate_displayed"}
	left := place.Run.Expires.Sub(c.service.DB.Now())
	s.note("%d of %d bytes. The run ends in %s. %s", len(place.Message()), compose.MaxMessageBytes, plain.Duration(left), linkNotice)
	links := []link{s.fresh(c.reviewLabel(), opReview)}
	if place.Parent >= 0 {
		links = append(links, link{"Undo last step", strconv.Itoa(place.Parent) + string(opView)})
	}
	if left <= carryWindow {
		links = append(links, s.step(carryLabel, opCarry, ""))
	}
	s.add("Draft", append(links, link{"Plain-text page", s.step("", opView, "").Href + "?format=text"})...)
	return s
}

const carryLabel = "Carry the draft into a new run"

// shownBytes makes white space and unprintable bytes visible. A backslash is doubled, so no two texts look alike.
func shownBytes(text string) string {
	quoted := strconv.Quote(text)
	return strings.NewReplacer(`\\`, `\\`, `\"`, `"`, " ", "␠", "␠", `\u2420`).Replace(quoted[1 : len(quoted)-1])
}

func (c *composer) send(w http.ResponseWriter, r *web.Request, status int, s *screen) error {
	maps.Copy(w.Header(), map[string][]string{"Pragma": {"no-cache"}, "Expires": {"0"}, "Cdn-Cache-Control": {"no-store"}, "Surrogate-Control": {"no-store"}})
	if r.Query["format"] == "text" || r.Format() == web.Text {
		return web.Send(w, status, web.TypeText, []byte(s.text(r.Origin, c.runPath(s.place.Run))))
	}
	// Start, carry and publish pages are not served from their run's own path, so their links must name it.
	if run := c.runPath(s.place.Run); strings.TrimSuffix(r.URL.Path, r.PathValue("step")) != run {
		s.anchor(run)
	}
	return screenPage.Render(w, r, status, s)
}

func (s *screen) anchor(run string) {
	for _, section := range s.Sections {
		for i, l := range section.Links {
			if l.Href[0] != '/' {
				section.Links[i].Href = run + l.Href
			}
		}
	}
	if s.Search != "" {
		s.Search = run + s.Search
	}
}

func (s *screen) text(origin, run string) string {
	s.anchor(run)
	lines := []string{s.Title}
	if s.HasDraft {
		lines = append(lines, "> "+strings.NewReplacer("\n", "\n> ", "\r", "␍").Replace(s.Draft))
	}
	lines = append(lines, s.Notes...)
	for _, section := range s.Sections {
		if len(section.Links) > 0 {
			lines = append(lines, "", "## "+section.Heading)
		}
		for _, l := range section.Links {
			if !strings.Contains(l.Href, "?") && (strings.HasPrefix(l.Href, "/compose/") || strings.HasPrefix(l.Href, "/predictive-")) {
				l.Href += "?format=text"
			}
			lines = append(lines, l.Label+" "+origin+l.Href)
		}
	}
	if s.Search != "" {
		lines = append(lines, "", "To search, append percent-encoded text to "+origin+s.Search+"?format=text&q=")
	}
	return strings.Join(append(lines, s.After...), "\n") + "\n"
}
