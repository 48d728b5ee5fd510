package keyboard

import (
	"slices"
	"strings"
	"testing"
)

func TestEditing(t *testing.T) {
	hello := Draft{}.AddWords("Hello")
	wrong := Draft{Text: "I red it, twice."}
	for want, draft := range map[string]Draft{
		"Hello, you":        hello.Type(',').AddWords("you"),
		"Hello you":         hello.Type(' ').AddWords("you"),
		"Hello x":           hello.Type('x'),
		"Hello (you":        hello.Type('(').AddWords("you"),
		"Hello(":            hello.Join().Type('('),
		"Hellos":            hello.Join().Type('s'),
		"Hello-world":       hello.Type('-').AddWords("world"),
		"Hello - world":     hello.Type(' ').Type('-').AddWords("world"),
		`Hello "you" there`: hello.Type(' ').Type('"').AddWords("you").Type('"').AddWords("there"),
		"a.b":               Draft{}.Type('a').Type('.').Type('b'),
		"Hello there":       hello.Type('t').Complete("there"),
		"Hello again":       hello.AddWords("you").DeleteWord().AddWords("again"),
		"I it, twice.":      wrong.Repair(wrong.Words()[1]).LeaveOut(),
		"I red, twice.":     wrong.Repair(wrong.Words()[2]).LeaveOut(),
		"red it, twice.":    wrong.Repair(wrong.Words()[0]).LeaveOut(),
		"caf":               Draft{Text: "café"}.DeleteCharacter(),
		"I read it, twice.": wrong.Repair(wrong.Words()[1]).AddWords("read").Resume(),
	} {
		if draft.Message() != want {
			t.Errorf("got %q, want %q", draft.Message(), want)
		}
	}
}

func TestOffers(t *testing.T) {
	model, err := Load()
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		draft        Draft
		parent       string
		want, unwant string
	}{
		{Draft{}, "", "Thanks", "thanks"},
		{Draft{"Thank", "", true}, "", "you", "You"},
		{Draft{Text: "I do"}, "", "don't", "Don't"},
		{Draft{Text: "I do"}, "", "don’t", "Don’t"},
		{Draft{Text: "I dont"}, "", "don't", "Don't"},
		{Draft{Text: "Some, e.g."}, "", "the", "The"},
		{Draft{Text: "I.e. "}, "", "the", "The"},
		{Draft{Text: "I like pie."}, "", "The", "the"},
		{Draft{Text: "th"}, "", "the", "The"},
		{Draft{Text: "see you on Mo"}, "", "Monday", "monday"},
		{Draft{"About", "", true}, "Ask Zorblat about porn", "Zorblat", "porn"},
		{Draft{Text: "por"}, "", "port", "porn"},
		{Draft{Text: "Я"}, "", "ж", "か"},
		{Draft{Text: "Я 😀"}, "", "ж", "か"},
		{Draft{}, "Привет", "ж", "か"},
		{Draft{Text: "Zorblat,"}, "", "␠I", "␠the"},
		{Draft{Text: "gen"}, "", "general", "genitals"},
	} {
		offer := model.Offer(c.draft, c.parent)
		labels := map[string]bool{}
		shown := slices.Concat(offer.Contractions, offer.Completions, offer.NextWords)
		for _, key := range slices.Concat(offer.Keys, offer.LastBlock, offer.EarlierBlock) {
			shown = append(shown, Label(key))
		}
		for _, label := range shown {
			if labels[label] {
				t.Errorf("%q: %q is offered twice", c.draft.Text, label)
			}
			labels[label] = true
		}
		for _, word := range offer.Completions {
			if !strings.HasPrefix(word, c.draft.Partial()) {
				t.Errorf("%q: %q rewrites the draft", c.draft.Text, word)
			}
		}
		if !labels[c.want] || labels[c.unwant] {
			t.Errorf("%q: want %q offered and %q not", c.draft.Text, c.want, c.unwant)
		}
	}
}

func BenchmarkOffer(b *testing.B) {
	model, err := Load()
	if err != nil {
		b.Fatal(err)
	}
	draft := Draft{}.AddWords("I think that we should look at the")
	for name, draft := range map[string]Draft{"next word": draft, "completion": draft.Type('s')} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				model.Offer(draft, "")
			}
		})
	}
}
