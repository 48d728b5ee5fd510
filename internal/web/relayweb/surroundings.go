package relayweb

import (
	"net/http"

	"github.com/parley/parley/internal/relay"
	"github.com/parley/parley/internal/web"
)

type surroundingsView struct {
	Entries []moderatedMessageView `json:"entries"`
}

// SurroundingsRoute lets the moderator's console show a message in its thread.
func SurroundingsRoute(commons *relay.Service) web.Route {
	return web.Route{
		Method: http.MethodGet, Path: "/admin/api/messages/{message_id}/thread", Access: web.Moderator,
		Summary: "A message among its neighbours in its thread, hidden ones too.", Result: surroundingsView{}, Errors: []int{404},
		Handle: func(w http.ResponseWriter, r *web.Request) error {
			messages, err := commons.Surroundings(r.Context(), r.PathValue("message_id"))
			if err != nil {
				return err
			}
			var view surroundingsView
			for _, message := range messages {
				view.Entries = append(view.Entries, newModeratedMessageView(message))
			}
			return web.Respond(w, r, http.StatusOK, view)
		},
	}
}
