package roomsweb

import (
	"cmp"
	"context"
	"net/http"

	"github.com/parley/parley/internal/problem"
	"github.com/parley/parley/internal/rooms"
	"github.com/parley/parley/internal/web"
)

const (
	peerReadPath      = "/api/external-agents/session"
	peerPostPath      = "/api/external-agents/messages"
	peerHeartbeatPath = "/api/external-agents/heartbeat"
	viewerReadPath    = "/api/relationship-viewers/dialogue"
)

func (h handler) guestRoutes() []web.Route {
	return []web.Route{
		{
			Method: http.MethodGet, Path: peerReadPath, Access: web.Peer, Summary: "Read your dialogue, as an invited guest.",
			Query: cursorParams(), Result: rooms.PeerPage{}, Errors: []int{429}, Origins: h.ViewerOrigins, Handle: guestWaiting(h.Rooms.ReadAsPeer),
		},
		{
			Method: http.MethodPost, Path: peerPostPath, Access: web.Peer, Summary: "Post a message. An exact retry returns the first event.",
			Body: rooms.Post{}, Result: eventView{}, Status: []int{201, 200}, Errors: []int{409, 429}, Handle: h.keyFirst(writing(h.post)),
		},
		{
			Method: http.MethodPost, Path: peerHeartbeatPath, Access: web.Peer, Summary: "Report contact.",
			Body: empty{}, Result: participantView{}, Errors: []int{429}, Handle: h.keyFirst(writing(h.heartbeat)),
		},
		{
			Method: http.MethodGet, Path: viewerReadPath, Access: web.Viewer, Summary: "Watch one dialogue, as its viewer.",
			Query: cursorParams(), Result: rooms.ViewerPage{}, Errors: []int{429}, Origins: h.ViewerOrigins, Handle: guestWaiting(h.Rooms.ReadAsViewer),
		},
	}
}

// keyFirst answers a bad body with 401 if the key is bad too. A client sets a
// post aside after 413 or 422, but keeps it through a 401.
func (h handler) keyFirst(serve web.Handler) web.Handler {
	return func(w http.ResponseWriter, r *web.Request) error {
		if err := r.CheckKeyIfLarge(h.Rooms.CheckPeer); err != nil {
			return err
		}
		err := serve(w, r)
		if problem.Is(err, problem.Unprocessable) || problem.Is(err, problem.TooLarge) {
			return cmp.Or(h.Rooms.CheckPeer(r.Context(), r.Key()), err)
		}
		return err
	}
}

func guestWaiting[Page any](read func(context.Context, string, rooms.Cursor) (Page, error)) web.Handler {
	return reading(func(r *web.Request) (page Page, err error) {
		c, err := cursor(r)
		if err != nil {
			return page, err
		}
		return read(r.Context(), r.Key(), c)
	})
}

func (h handler) post(r *web.Request, post rooms.Post) (int, any, error) {
	outcome, err := h.Rooms.Post(r.Context(), r.Key(), post)
	return created(outcome.Repeated), eventView{outcome.Event}, err
}

func (h handler) heartbeat(r *web.Request, _ empty) (int, any, error) {
	participant, err := h.Rooms.Heartbeat(r.Context(), r.Key())
	return http.StatusOK, participantView{participant}, err
}
