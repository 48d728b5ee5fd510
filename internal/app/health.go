package app

import (
	"context"
	"net/http"
	"time"

	"github.com/parley/parley/internal/db"
	"github.com/parley/parley/internal/problem"
	"github.com/parley/parley/internal/web"
)

// The paths of the probes.
const (
	LivePath  = "/livez"
	ReadyPath = "/readyz"
)

const readyWithin = 2 * time.Second

// Health is the answer to a probe that passes.
type Health struct {
	Status string `json:"status"`
}

func (a *App) healthRoutes() []web.Route {
	live := func(w http.ResponseWriter, r *web.Request) error {
		return web.Respond(w, r, http.StatusOK, Health{"live"})
	}
	return []web.Route{
		{Method: http.MethodGet, Path: LivePath, Summary: "Whether this node's process answers.", Result: Health{}, Handle: live},
		{Method: http.MethodGet, Path: ReadyPath, Summary: "Whether this node should be sent requests.", Result: Health{}, Errors: []int{503}, Handle: a.ready},
	}
}

// ready only reads, because a node with a full disk is still of use to readers.
func (a *App) ready(w http.ResponseWriter, r *web.Request) error {
	if a.stopping.Load() {
		return problem.New(problem.Unavailable, "SHUTTING_DOWN", "This node is shutting down.").After(readyWithin)
	}
	ctx, cancel := context.WithTimeout(r.Context(), readyWithin)
	defer cancel()
	read := make(chan error, 1) // a database that hangs may not heed the context
	go func() {
		// Taking a busy node out would only swamp the others.
		_, err := db.Reading(db.Patient(ctx), a.DB, selectSecretRecord)
		read <- err
	}()
	var err error
	select {
	case err = <-read:
	case <-ctx.Done():
		err = ctx.Err()
	}
	if err != nil {
		return problem.New(problem.Unavailable, "DATABASE_UNAVAILABLE", "The database is not answering.").After(readyWithin).Because(err)
	}
	return web.Respond(w, r, http.StatusOK, Health{"ready"})
}

func isProbe(r *http.Request) bool { return r.URL.Path == LivePath || r.URL.Path == ReadyPath }
