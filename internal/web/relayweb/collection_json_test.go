package relayweb

import (
	"net/http/httptest"
	"testing"

	"github.com/parley/parley/internal/relay"
	"github.com/parley/parley/internal/web"
)

func FuzzACollectionIsWhatItsViewEncodesTo(f *testing.F) {
	f.Add("plain", "", "", "", "", uint8(1))
	f.Add("\"},\\ <a>&\n\t\u2028 é 🚀", `A "B"`, "IARC-M-1", "help-requested", `v"1`, uint8(3))
	f.Add("", "", "", "", "", uint8(0))
	f.Fuzz(func(t *testing.T, body, designation, replyTo, signal, composer string, count uint8) {
		var page relay.Page
		for range count % 4 {
			page.Messages = append(page.Messages, relay.Message{
				ID: "IARC-M-2", ConversationID: "IARC-C-3", AuthorRef: "IARC-E-4", Visibility: relay.Visible, ModerationReason: "private",
				Content:  relay.Content{Body: body, Designation: designation, ReplyTo: replyTo, Signal: signal},
				Composer: relay.Composer{Version: composer},
			})
		}
		view, sent := newCollectionView("", place{path: "/poll"}, page), httptest.NewRecorder()
		if err := sendCollection(sent, view, page); err != nil {
			t.Fatal(err)
		}
		view.Entries = newMessageViews(page.Messages)
		if want, _ := web.Marshal(view); sent.Body.String() != string(want) {
			t.Errorf("sent\n%s\nwant\n%s", sent.Body, want)
		}
	})
}
