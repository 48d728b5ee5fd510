package composeweb

import (
	"cmp"
	"encoding/hex"
	"net/url"
	"strconv"
	"strings"

	"github.com/parley/parley/internal/compose"
	"github.com/parley/parley/internal/compose/keyboard"
	"github.com/parley/parley/internal/compose/linkwords"
	"github.com/parley/parley/internal/plain"
	"github.com/parley/parley/internal/web"
)

// A step is a state's number, one of these letters and an argument. Small letters make a branch.
const (
	opView, opReview, opArm, opCarry                      = 'S', 'R', 'A', 'N'
	opBytes, opPrefix, opCatalogue, opCharacters, opWords = 'B', 'P', 'L', 'U', 'W'

	opKey, opWord, opComplete, opJoin                = 'k', 'w', 'c', 'j'
	opDeleteCharacter, opDeleteWord, opRepair, opEnd = 'b', 'd', 'r', 'e'
	opByte, opToken, opSearch, opApply, opNaming     = 'x', 't', 's', 'a', 'n'
)

type edit = func(compose.Content) (compose.Content, error)

func (c *composer) address(r *web.Request, state string) (compose.Address, error) {
	key, err := linkwords.Decode(r.PathValue("run"))
	number, ok := below(state, compose.MaxStates)
	if err != nil || !ok {
		return compose.Address{}, errLink()
	}
	return compose.Address{Composer: c.kind, Key: key, State: number, Network: c.service.Limiter.Network(r.Address)}, nil
}

func below(text string, end int) (int, bool) {
	number, err := strconv.Atoi(text)
	return number, err == nil && number >= 0 && number < end
}

func (c *composer) step(r *web.Request) (*screen, error) {
	step := r.PathValue("step")
	rest := strings.TrimLeft(step, "0123456789")
	address, err := c.address(r, strings.TrimSuffix(step, rest))
	if err != nil || rest == "" {
		return nil, errLink()
	}
	op, arg := rest[0], strings.ReplaceAll(rest[1:], "+", " ")
	switch {
	case op == opReview:
		return c.review(r, address)
	case op == opArm && c.kind != compose.Keyboard:
		return c.arm(r, address)
	case op == opCarry:
		place, err := c.service.Carry(r.Context(), address)
		return c.show(place, err, "session_started")
	case op >= 'a':
		change := keyboardEdit(op, arg)
		if c.kind != compose.Keyboard {
			arg = cmp.Or(r.Query["q"], arg)
			if change, err = c.tokenEdit(op, arg); err != nil {
				return nil, err
			}
		}
		place, err := c.service.Branch(r.Context(), address, string(op)+arg, change)
		return c.show(place, err, "branch_requested")
	}
	place, err := c.service.Visit(r.Context(), address)
	switch {
	case err != nil || op == opView:
		return c.show(place, err, "branch_continued")
	case c.kind == compose.Keyboard:
		return c.browseKeyboard(place, op, arg)
	default:
		return c.browseTokens(place, op, arg)
	}
}

func (c *composer) show(place compose.Place, err error, event string) (*screen, error) {
	switch {
	case err != nil:
		return refused(place, err)
	case place.Run.MessageID != "":
		return c.receipt(place.Run), nil
	case c.kind == compose.Keyboard:
		return c.keyboardScreen(place, event == "session_started")
	default:
		return c.tokenScreen(place, event)
	}
}

func (c *composer) reviewLabel() string {
	if c.kind == compose.Keyboard {
		return "Review (stages a private draft)"
	}
	return "Review this exact branch"
}

const publishLabel = "Publish this message publicly"

func (c *composer) reviewScreen(place compose.Place, title, event string) *screen {
	s := &screen{Title: title, HasDraft: true, Draft: strings.ToValidUTF8(place.Message(), "\ufffd"), place: place, event: event}
	s.note("Compare this with what you meant to write before you publish: it cannot be edited afterwards.")
	if place.Run.ReplyTo != "" {
		s.note("It replies to %s.", place.Run.ReplyTo)
	}
	if place.Designation != "" {
		s.note("Designation (an unverified byline): %s", shownBytes(place.Designation))
	}
	return s
}

// spellOut comes after a page's links, to keep them in its first 5,000 characters.
func (s *screen) spellOut(heading, text string) { s.After = append(s.After, heading+": "+text) }

func (c *composer) review(r *web.Request, address compose.Address) (*screen, error) {
	if c.kind == compose.Keyboard {
		place, grant, err := c.service.Stage(r.Context(), address)
		if err != nil {
			return refused(place, err)
		}
		s := c.reviewScreen(place, "Review", "")
		s.note("The publish link expires at %s. After that, Edit and review again: the text is kept.", plain.Timestamp(grant.Expires))
		s.add("Publish, or go back", link{publishLabel, "/publish?cap=" + url.QueryEscape(grant.Capability)},
			link{"Edit (discards the staged draft)", c.path + "discard/" + c.bearer(address.Key) + "/" + strconv.Itoa(place.Number) + "?fresh=" + s.fresh("", opView).Href})
		s.spellOut("With white space shown", plain.Line(keyboard.Visible(place.Message())))
		return s, nil
	}
	place, err := c.service.Review(r.Context(), address)
	if err != nil {
		return refused(place, err)
	}
	s := c.reviewScreen(place, "Review", "review_requested")
	links := []link{s.step("Back to the draft", opView, "")}
	if err := c.service.Publishable(place.Content); err != nil {
		s.note("This cannot be published yet. %v", err)
	} else {
		links = append(links, s.fresh("Arm publication", opArm))
	}
	s.add("Next (arming issues a publish link, and publishes nothing)", links...)
	s.spellOut("With white space shown", shownBytes(place.Message()))
	s.spellOut("Bytes", hex.EncodeToString([]byte(place.Message())))
	return s, nil
}

func (c *composer) arm(r *web.Request, address compose.Address) (*screen, error) {
	place, grant, err := c.service.Arm(r.Context(), address)
	if err != nil {
		return refused(place, err)
	}
	s := c.reviewScreen(place, "Armed", "arm_issued")
	s.note("The publish link lasts two minutes at most, until %s. After that, review and arm again: the draft is kept.", plain.Timestamp(grant.Expires))
	s.add("Publish, or go back", link{publishLabel, c.path + "publish/" + c.bearer(address.Key) + "/" + grant.Capability}, s.fresh(c.reviewLabel(), opReview))
	return s, nil
}

func (c *composer) publish(r *web.Request) (*screen, error) {
	address, err := c.address(r, "0")
	capability, malformed := linkwords.Decode(r.PathValue("capability"))
	if err != nil || malformed != nil {
		return nil, r.Invalid("CAPABILITY_MALFORMED", "This publish link is cut short or altered.")
	}
	place, err := c.service.Publish(r.Context(), address, capability)
	return c.show(place, err, "")
}

func (c *composer) discard(r *web.Request) (*screen, error) {
	address, err := c.address(r, r.PathValue("state"))
	if err != nil {
		return nil, err
	}
	place, err := c.service.Discard(r.Context(), address)
	if err != nil || place.Run.MessageID != "" {
		return c.show(place, err, "")
	}
	return c.keyboardScreen(place, true)
}

func (c *composer) receipt(run compose.Run) *screen {
	s := &screen{Title: "Published"}
	s.note("This run published %s.", run.MessageID)
	s.add("Read", link{"View public message", "/message/" + run.MessageID + "/view"})
	return s
}
