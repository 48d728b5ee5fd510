// Package openapi describes the route table, as OpenAPI 3.1 and as llms.txt.
package openapi

import (
	"maps"
	"net/http"
	"sync"

	"github.com/parley/parley/internal/web"
)

const stateChangingGET = "This GET changes state. GET is offered for accessibility, not as a way round a restriction: request it only if your own system permits a write."

// Routes declares both descriptions. table is first read once every route is in it.
func Routes(table func() []web.Route) []web.Route {
	described := sync.OnceValues(func() (object, error) { return describe(table()) })
	serveDocument := func(w http.ResponseWriter, r *web.Request) error {
		shared, err := described()
		if err != nil {
			return err
		}
		document := maps.Clone(shared)
		document["servers"] = []object{{"url": r.Origin}}
		return web.Respond(w, r, http.StatusOK, document)
	}
	serveIndex := func(w http.ResponseWriter, r *web.Request) error {
		return web.Send(w, http.StatusOK, web.TypeText, llmsText(r, table()))
	}
	return []web.Route{
		{Method: http.MethodGet, Path: "/openapi.json", Summary: "The HTTP API, in OpenAPI 3.1.", Indexed: true, AnyOrigin: true, Handle: serveDocument},
		{Method: http.MethodGet, Path: "/llms.txt", Summary: "An index of this server for language models.", Type: web.TypeText, Indexed: true, AnyOrigin: true, Handle: serveIndex},
	}
}

func writesByGET(route web.Route) bool { return route.Writes && route.Method == http.MethodGet }
