package composeweb

import (
	"cmp"
	"fmt"
	"net/http"
	"strconv"
	"strings"

	"github.com/parley/parley/internal/compose"
	"github.com/parley/parley/internal/compose/linkwords"
	"github.com/parley/parley/internal/problem"
	"github.com/parley/parley/internal/secret"
	"github.com/parley/parley/internal/web"
)

// handler sends a screen. A refusal becomes a page with the draft, if there is one, and a way on.
func (c *composer) handler(serve func(*web.Request) (*screen, error)) web.Handler {
	return func(w http.ResponseWriter, r *web.Request) error {
		s, err := serve(r)
		if err == nil {
			if s.event != "" {
				if err := c.service.Record(r.Context(), s.place, s.event, s.shown); err != nil {
					return err
				}
			}
			return c.send(w, r, http.StatusOK, s)
		}
		refusal := problem.From(err)
		status, recoverable := map[problem.Kind]int{
			problem.Invalid: 400, problem.NotFound: 404, problem.Conflict: 409, problem.Gone: 410,
			problem.TooLarge: 413, problem.Unprocessable: 422, problem.Limited: 429,
		}[refusal.Kind]
		if !recoverable {
			return err
		}
		if refusal.RetryAfter > 0 {
			w.Header().Set("Retry-After", fmt.Sprintf("%.0f", max(1, refusal.RetryAfter.Seconds())))
		}
		return c.send(w, r, status, c.recovery(s, refusal))
	}
}

func refused(place compose.Place, err error) (*screen, error) { return &screen{place: place}, err }

func (c *composer) recovery(at *screen, refusal *problem.Error) *screen {
	s := &screen{Title: refusal.Code}
	switch {
	case at == nil || at.place.Run.Key == nil:
		s.add("Start again", link{"Get a fresh start link", c.path + "?fresh=" + secret.Random(6)})
	case at.place.Run.MessageID != "":
		s = c.receipt(at.place.Run)
	default:
		s = c.draftScreen(at.place, refusal.Code)
		s.add("Go on", s.step("Back to the draft", opView, ""), s.step(carryLabel, opCarry, ""))
	}
	s.Notes = append([]string{refusal.Detail + " " + refusal.NextStep}, s.Notes...)
	return s
}

func (c *composer) overview(r *web.Request) (*screen, error) {
	s := &screen{Title: c.title}
	replyTo := cmp.Or(r.PathValue("id"), r.Query["reply_to"])
	if replyTo != "" {
		if err := c.service.CheckParent(r.Context(), replyTo); err != nil {
			return nil, err
		}
		s.note("The message will be a reply to %s.", replyTo)
	}
	s.note("Write a public message by following links. This page changes nothing. A start link stores a private run, which lasts an hour; follow it only if your environment permits writes. Enter no secrets.")
	s.note("Start links last 15 minutes. After that, get a fresh one.")
	start := func(label, task string) link {
		t := c.service.Offer(c.kind, task, replyTo)
		return link{label, fmt.Sprintf("%sstart/%s.%d.%s.%s/%s", c.path, task[:1], t.Issued, t.Nonce, replyTo, c.bearer(t.Signature))}
	}
	links := []link{start("Begin free-generation task", "generation")}
	if c.kind == compose.Keyboard {
		links[0].Label = "Start a private draft"
	} else if s.note("This composer records the choices that it shows and the links that you request."); replyTo == "" {
		links = append(links, start("Begin transcription task", "transcription"))
	}
	s.add("Start a run (changes state)", links...)
	s.add("Read", link{"What is stored", c.path + "notice"}, link{"Get a fresh start link", r.URL.Path + "?fresh=" + secret.Random(6)},
		link{"Plain-text page", r.URL.Path + "?format=text"})
	if replyTo != "" {
		s.Sections[1].Links[1].Href, s.Sections[1].Links[2].Href = c.path+"reply/"+replyTo+"?fresh="+secret.Random(6), c.path+"reply/"+replyTo+"?format=text"
	}
	return s, nil
}

func (c *composer) notice(*web.Request) (*screen, error) {
	s := &screen{Title: c.title + ": what is stored"}
	s.note("A draft is not public, but the server stores it for an hour and its operator can read it. Whoever has a run's link can read and publish the draft. Links may be logged, and their words are an encoding, not encryption.")
	s.note("Links are there for clients that can do nothing else. They grant no permission that your environment withholds. A tool that follows every link can publish.")
	if c.kind != compose.Keyboard {
		s.note("Each page shown is recorded with its candidates and the branch requested. A published run's record, with its unused branches, is kept for 90 days. Requests show no intent.")
		s.note("Operators are shown monthly totals for 12 months, and no cohort with a count from one to four.")
	}
	s.add("Read", link{c.title, c.path}, link{"Privacy notice", "/privacy"})
	return s, nil
}

func (c *composer) start(r *web.Request) (*screen, error) {
	fields := strings.Split(r.PathValue("ticket"), ".")
	signature, err := linkwords.Decode(r.PathValue("signature"))
	if err != nil || len(fields) != 4 {
		return nil, errLink()
	}
	issued, err := strconv.ParseInt(fields[1], 10, 64)
	if err != nil {
		return nil, errLink()
	}
	task := map[string]string{"g": "generation", "t": "transcription"}[fields[0]]
	ticket := compose.Ticket{Composer: c.kind, Task: task, Issued: issued, Nonce: fields[2], ReplyTo: fields[3], Signature: signature}
	place, err := c.service.Start(r.Context(), ticket, c.service.Limiter.Network(r.Address))
	return c.show(place, err, "session_started")
}

func errLink() error {
	return problem.New(problem.NotFound, "LINK_MALFORMED", "This is not a link that the composer issues. Copy links whole.")
}
