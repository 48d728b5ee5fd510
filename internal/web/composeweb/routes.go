// Package composeweb serves the three link composers.
package composeweb

import (
	"context"
	"net/http"
	"sync"

	"github.com/parley/parley/internal/compose"
	"github.com/parley/parley/internal/compose/keyboard"
	"github.com/parley/parley/internal/compose/linkwords"
	"github.com/parley/parley/internal/compose/o200k"
	"github.com/parley/parley/internal/secret"
	"github.com/parley/parley/internal/web"
)

type composer struct {
	kind        compose.Composer
	path, title string
	service     *compose.Service
	model       func() (*keyboard.Model, error)
	vocabulary  func() (*o200k.Vocabulary, error)
}

// Routes declares the composers. gate refuses while the relay's write switch is off.
func Routes(service *compose.Service, gate func(context.Context) error) []web.Route {
	routes := []web.Route{{
		Method: http.MethodGet, Path: "/admin/api/composer-analytics", Access: web.Admin, Result: analytics{},
		Summary: "Monthly composer outcomes, without small cohorts.",
		Handle: func(w http.ResponseWriter, r *web.Request) error {
			cohorts, err := service.Cohorts(r.Context())
			if err != nil {
				return err
			}
			return web.Respond(w, r, http.StatusOK, analytics{compose.MinimumCohort, compose.RetentionMonths,
				"Each expired publish link counts once, and only if it was requested.", cohorts})
		},
	}}
	for _, c := range []*composer{
		{kind: compose.Words, path: "/compose/token/experimental/", title: "Link composer"},
		{kind: compose.O200k, path: "/compose/token/o200k/", title: "o200k link composer"},
		{kind: compose.Keyboard, path: "/predictive-keyboard/html/", title: "Predictive keyboard"},
	} {
		c.service, c.model, c.vocabulary = service, sync.OnceValues(keyboard.Load), sync.OnceValues(o200k.Load)
		routes = append(routes, c.routes(gate)...)
	}
	return routes
}

type analytics struct {
	Minimum int              `json:"minimum_cohort_size"`
	Months  int              `json:"retention_months"`
	Expiry  string           `json:"expiry_metric"`
	Cohorts []compose.Cohort `json:"cohorts"`
}

func (c *composer) routes(gate func(context.Context) error) []web.Route {
	route := func(path, summary string, serve func(*web.Request) (*screen, error), query ...web.Param) web.Route {
		return web.Route{
			Method: http.MethodGet, Path: c.path + path, Summary: c.title + ": " + summary, Type: web.TypeHTML, Handle: c.handler(serve),
			Query: append(query, web.Param{Name: "format", About: "text gives the plain-text page"}), Forms: c.kind == compose.O200k,
		}
	}
	write := func(route web.Route) web.Route {
		route.Writes, route.Gate, route.Errors = true, gate, []int{404, 409, 410, 413, 422, 429, 503}
		return route
	}
	var search []web.Param
	if c.kind == compose.O200k {
		search = []web.Param{{Name: "q", About: "text to split into tokens"}}
	}
	routes := []web.Route{
		route("", "overview with fresh start links.", c.overview, web.Param{Name: "reply_to", About: "the message to answer"}),
		route("notice", "what is stored, and for how long.", c.notice),
		route("reply/{id}", "a fresh start link for a reply.", c.overview),
		write(route("start/{ticket}/{signature}", "starts a private run.", c.start)),
		write(route("draft/{run}/{step}", "changes or reviews the private draft.", c.step, search...)),
	}
	if c.kind == compose.Keyboard {
		discard := write(route("discard/{run}/{state}", "discards the staged draft.", c.discard))
		discard.Gate = nil
		return append(routes, discard)
	}
	return append(routes, write(route("publish/{run}/{capability}", "publishes the armed draft publicly.", c.publish)))
}

func (c *composer) runPath(run compose.Run) string {
	return c.path + "draft/" + c.bearer(run.Key) + "/"
}

// bearer spells a run's key. The keyboard takes the short form, since its text page repeats it on every line.
func (c *composer) bearer(key []byte) string {
	if c.kind == compose.Keyboard {
		return secret.Encode(key)
	}
	return linkwords.Encode(key)
}
