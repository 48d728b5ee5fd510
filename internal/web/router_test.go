package web_test

import (
	"context"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"github.com/parley/parley/internal/apptest"
	"github.com/parley/parley/internal/problem"
	"github.com/parley/parley/internal/rooms/roomstest"
	"github.com/parley/parley/internal/web"
)

func TestOnlyAClosedSwitchReplacesARefusal(t *testing.T) {
	for want, gate := range map[string]error{
		"OWN_REFUSAL":   problem.Overloaded("Full."),
		"WRITES_CLOSED": problem.New(problem.Unavailable, "WRITES_CLOSED", "Closed."),
	} {
		router, err := web.NewRouter(web.Config{Site: &web.Site{}, Log: slog.New(slog.DiscardHandler)})
		if err != nil {
			t.Fatal(err)
		}
		router.Add(web.Route{
			Method: http.MethodGet, Path: "/write", GateInWrite: true, Gate: func(context.Context) error { return gate },
			Handle: func(http.ResponseWriter, *web.Request) error {
				return problem.New(problem.Gone, "OWN_REFUSAL", "Gone.")
			},
		})
		server := httptest.NewServer(router)
		t.Cleanup(server.Close)
		apptest.At(t, server.URL).Get("/write").Has(want)
	}
}

func TestStrangersCannotSpendTheRoomForCheckedCallersBodies(t *testing.T) {
	s := apptest.Start(t)
	room := roomstest.Open(t, s, s.AdminKey)
	guest := room.Invite("guest")
	var requests sync.WaitGroup
	t.Cleanup(requests.Wait)
	// A pipe's Write returns once the server has read it all, or has refused.
	stall := func(path string, size int) {
		body, sender := io.Pipe()
		t.Cleanup(func() { _ = sender.Close() })
		request := httptest.NewRequest(http.MethodPost, path, body)
		request.Header.Set("Authorization", "Bearer made-up")
		requests.Go(func() {
			s.Router.ServeHTTP(httptest.NewRecorder(), request)
			_ = body.Close()
		})
		_, _ = sender.Write(make([]byte, size))
	}
	for range 200 {
		stall("/api/external-agents/messages", 60<<10)
		stall("/mcp", 60<<10)
	}
	large := strings.Repeat("語", 20000)
	s.Post("/mcp", apptest.Object{"text": large}).Refused(503, "OVERLOADED")
	guest.Say(large).Want(201)
	s.Do(http.MethodPut, roomstest.Profile, apptest.Object{"unknown": large}, apptest.Key(s.AdminKey)).Refused(422, "INVALID_BODY")
}
