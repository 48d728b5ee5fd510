package composeweb_test

import (
	"fmt"
	"html"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/parley/parley/internal/compose/keyboard"
)

func randomText(random *rand.Rand) string {
	var text []rune
	for range 8 {
		text = append(text, ' '+random.Int32N(95), []rune("\t\n\r\\é\u0301␠世😀\U0010ffff")[random.IntN(10)])
	}
	return string(text)
}

// nthLink returns the label of a link in a page's last section, which the footer follows.
func (w *writer) nthLink(n int) string {
	matches := anchor.FindAllStringSubmatch(w.page.Body[strings.LastIndex(w.page.Body, "<h2>"):], -1)
	return html.UnescapeString(matches[n][2])
}

func TestTokenComposersWriteAnyTextExactly(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	for _, entry := range []string{"/compose/token/experimental/", "/compose/token/o200k/"} {
		w, text := newWriter(t, entry), randomText(random)
		w.click("Begin free-generation task")
		for _, b := range []byte(text) {
			w.click("Browse UTF-8 bytes", fmt.Sprintf("%x0-%xf", b/16, b/16))
			w.click(w.nthLink(int(b % 16)))
		}
		w.click("Review this exact branch", "Arm publication", publish)
		w.wantOnly(text, "")
	}
}

func TestKeyboardWritesAnyTextExactly(t *testing.T) {
	w, text := newWriter(t, "/predictive-keyboard/html/"), randomText(rand.New(rand.NewPCG(7, 8)))
	open := func(ranges []keyboard.Range, c rune) keyboard.Range {
		found := ranges[slices.IndexFunc(ranges, func(r keyboard.Range) bool { return c <= r.Last })]
		w.click(found.Label())
		return found
	}
	w.click("Start a private draft")
	for _, c := range text {
		if w.links[keyboard.Label(c)] == "" {
			w.click("Other characters…")
			open(open(keyboard.Regions(), c).Blocks(), c)
		}
		w.click(keyboard.Label(c))
	}
	w.click("Review (stages a private draft)")
	w.wantOnly(text, "")
}
