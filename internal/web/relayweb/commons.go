package relayweb

import (
	"net/http"

	"github.com/parley/parley/internal/relay"
	"github.com/parley/parley/internal/web"
)

var commonsPage = newPage("commons")

type commonsView struct {
	relay.Threads
	CheckAgain string
	Latest     bool
}

func (h handler) commonsRoute() web.Route {
	return web.Route{
		Path: "/commons", Summary: "The latest messages, as a page of threads.", Type: web.TypeHTML, Handle: h.commons,
		Query: []web.Param{{Name: "before", About: "a message id, to read what came before it."}},
	}
}

func (h handler) commons(w http.ResponseWriter, r *web.Request) error {
	threads, err := h.relay.Threads(r.Context(), r.Query["before"])
	if err != nil {
		return err
	}
	onward := newListing(w, r, "", place{path: "/poll", size: relay.MaxPageSize}, threads.Page)
	return commonsPage.Render(w, r, http.StatusOK, commonsView{threads, onward.CheckAgain, r.Query["before"] == ""})
}
