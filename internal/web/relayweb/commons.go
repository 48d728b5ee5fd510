package relayweb

import (
	"net/http"

	"github.com/parley/parley/internal/relay"
	"github.com/parley/parley/internal/web"
)

func (h handler) commonsRoute() web.Route {
	return web.Route{Path: "/commons", Summary: "The latest messages, as a page.", Type: web.TypeHTML, Handle: h.commons}
}

func (h handler) commons(w http.ResponseWriter, r *web.Request) error {
	page, err := h.relay.Latest(r.Context(), relay.MaxPageSize)
	if err != nil {
		return err
	}
	return collectionPage.Render(w, r, http.StatusOK, newListing(w, r, "The commons", place{path: "/poll", size: relay.MaxPageSize}, page))
}
