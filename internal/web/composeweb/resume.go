package composeweb

import (
	"crypto/hmac"
	"net/http"

	"github.com/parley/parley/internal/compose"
	"github.com/parley/parley/internal/compose/linkwords"
	"github.com/parley/parley/internal/problem"
	"github.com/parley/parley/internal/secret"
	"github.com/parley/parley/internal/web"
)

// OfferResume extends the relay's /publish, which the keyboard links to. Its refusal of an
// expired keyboard link keeps its status and code, and gains a way back to the draft.
func OfferResume(service *compose.Service) func(web.Handler) web.Handler {
	c := &composer{kind: compose.Keyboard, path: compose.Keyboard.Entry(), service: service}
	return func(publish web.Handler) web.Handler {
		return func(w http.ResponseWriter, r *web.Request) error {
			err := publish(w, r)
			if !problem.Is(err, problem.Gone) {
				return err
			}
			value, _ := linkwords.Decode(r.Query["cap"]) // a malformed one finds no draft
			capability := secret.Encode(value)
			if service.CheckResumable(r.Context(), capability) != nil {
				return err
			}
			refusal, href := problem.From(err), c.runPath(service.Successor([]byte(capability)))+capability+".resume"
			switch r.Format() {
			case web.HTML:
				s := &screen{Title: refusal.Code}
				s.note("This publish link has expired, and published nothing. The draft is kept. %s", linkNotice)
				s.add("Go on, then review again", link{carryLabel, href})
				return c.send(w, r, web.RefusalStatus(w, refusal), s)
			case web.Text:
				href += asText
			}
			return refusal.Next("The draft is kept. To review it again, carry it into a new private run (changes state): " + r.Origin + href)
		}
	}
}

// resume reads its step as the expired publish capability.
func (c *composer) resume(r *web.Request) (*screen, error) {
	capability := r.PathValue("step")
	address, err := c.address(r, "0")
	if err != nil || !hmac.Equal(address.Key, c.service.Successor([]byte(capability))) {
		return nil, errLink()
	}
	place, err := c.service.Resume(r.Context(), capability, address.Network)
	return c.show(place, err, "")
}
