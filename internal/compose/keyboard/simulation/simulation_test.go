package simulation

import (
	"math/rand/v2"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/parley/parley/internal/compose/keyboard"
)

func TestAnyValidTextCanBeWrittenExactly(t *testing.T) {
	model, err := keyboard.Load()
	if err != nil {
		t.Fatal(err)
	}
	pieces := strings.Split("the| |  |I|don't|It’s|JSON|İ|ß|\t|\n|\r|.|,|'|\"|-|(|a|42|é|e\u0301|Привет|かな|😀|\u00a0|\ufffd|␠", "|")
	random := rand.New(rand.NewPCG(3, 4))
	for range 40 {
		var target strings.Builder
		for range 10 {
			target.WriteString(pieces[random.IntN(len(pieces))])
			if r := 0x80 + random.Int32N(utf8.MaxRune-0x7F); random.IntN(8) == 0 && utf8.ValidRune(r) {
				target.WriteRune(r)
			}
		}
		if written, _ := Write(model, target.String()); written != target.String() {
			t.Fatalf("wrote %q, want %q", written, target.String())
		}
	}
	if written, _ := Write(model, "a\x00b"); written != "a" {
		t.Errorf("a forbidden control was typed: %q", written)
	}
}
