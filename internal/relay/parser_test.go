package relay

import (
	"strings"
	"testing"
	"time"

	"github.com/parley/parley/internal/secret"
)

func FuzzCursor(f *testing.F) {
	at := firstPositionAt(time.UnixMilli(1_800_000_000_000)) + 7
	f.Add(cursorAt("public-feed", Message{ID: newMessageID(at), position: at}).String())
	f.Add("c1_" + secret.Encode([]byte(`{"v":1,"scope":"public-feed","created_at":9223372036854775807}`)))
	f.Fuzz(func(t *testing.T, text string) {
		parsed, ok := parseCursor(text, "public-feed")
		if !ok {
			return
		}
		if again, ok := parseCursor(parsed.String(), "public-feed"); !ok || again != parsed {
			t.Errorf("%+v came back as %+v", parsed, again)
		}
		if first, past := parsed.millisecond(); first < 0 || past <= first {
			t.Errorf("%+v overflows", parsed)
		}
		if _, ok := parseCursor(text, "thread:x"); ok {
			t.Error("a cursor was accepted in another scope")
		}
	})
}

func FuzzTicket(f *testing.F) {
	key, _ := secret.Parse(strings.Repeat("k", 32))
	f.Add("hello\n", "Ada", "AAAA.AAAA")
	f.Add(strings.Repeat("語", 400), "", ".")
	f.Fuzz(func(t *testing.T, body, designation, forged string) {
		if _, ok := openTicket(key, forged); ok {
			t.Error("a ticket that was never issued opened")
		}
		content, err := NewMessage(body, designation, "")
		if err != nil {
			return
		}
		issued := newTicket(content, time.UnixMilli(1_800_000_000_000).UTC())
		sealed := issued.seal(key)
		if opened, ok := openTicket(key, sealed); !ok || opened != issued || len(sealed) > 5000 {
			t.Errorf("%+v came back as %+v", issued, opened)
		}
		if _, ok := openTicket(key, forged+sealed); ok && forged != "" {
			t.Error("a changed ticket opened")
		}
	})
}
