package keyboard

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	// TopPredictions is how many words lead a page.
	TopPredictions = 10
	wordsOffered   = 260
	// nextWordsWhileSpelling leaves most of a page to completions once a word is under way.
	nextWordsWhileSpelling = 50
)

// Choice is a label and the draft that choosing it gives.
type Choice struct {
	Label string
	Draft Draft
}

// Offer holds a page's choices, each list likeliest first. No label appears twice.
type Offer struct {
	// Completions replace the word being spelled, and keep the letters typed so far.
	Completions []Choice
	// NextWords keep the whole draft. Beside completions, their labels begin with a visible space.
	NextWords []Choice
	Keys      []Choice
}

// Offer lists what can follow the draft. parent is the message being answered, if any.
func (m *Model) Offer(d Draft, parent string) Offer {
	partial := d.Partial()
	before := strings.TrimSuffix(d.Text, partial)
	p := m.predictor(before, parent)
	curly := strings.Contains(d.Message(), "’")
	offer := Offer{Keys: keys(d)}
	taken := map[string]bool{}
	for _, key := range offer.Keys {
		taken[key.Label] = true
	}
	fill := func(list *[]Choice, limit int, ranked []count, capital bool, choose func(string) Choice) {
		for _, candidate := range ranked {
			for _, form := range p.forms(candidate.word, capital, curly) {
				if len(*list) >= limit {
					return
				}
				if choice := choose(form); !taken[choice.Label] {
					taken[choice.Label] = true
					*list = append(*list, choice)
				}
			}
		}
	}

	limit, mark := wordsOffered, ""
	if partial != "" {
		limit, mark = nextWordsWhileSpelling, Visible(" ")
		ranked := p.withPhrases(p.rank(historyOf(before), fold(partial)))
		fill(&offer.Completions, wordsOffered-limit, ranked, false, func(word string) Choice {
			word = asTyped(partial, word)
			return Choice{word, d.Complete(word)}
		})
		// After "a" or "I", a new word is at least as likely as a longer one.
		if word := fold(partial); word == "a" || word == "i" {
			limit = wordsOffered / 2
			offer.Completions = offer.Completions[:min(len(offer.Completions), limit)]
		}
	}
	history := historyOf(d.Text)
	fill(&offer.NextWords, limit, p.withPhrases(p.rank(history, "")), history[1] == sentenceStart, func(words string) Choice {
		return Choice{mark + words, d.AddWords(words)}
	})
	return offer
}

// keys lists printable ASCII, tab, newline, the curly apostrophe and the last block used.
func keys(d Draft) []Choice {
	characters := []rune("\t\n’—")
	for r := ' '; r <= '~'; r++ {
		characters = append(characters, r)
	}
	for _, r := range atHand(d.Text) {
		if !slices.Contains(characters, r) {
			characters = append(characters, r)
		}
	}
	return typing(d, characters)
}

func typing(d Draft, characters []rune) []Choice {
	choices := make([]Choice, len(characters))
	for i, r := range characters {
		choices[i] = Choice{Label(r), d.Type(r)}
	}
	return choices
}

// atHand returns the block of the last character that had to be browsed for.
func atHand(text string) []rune {
	at := strings.LastIndexFunc(text, func(r rune) bool { return r > unicode.MaxASCII && r != '’' && r != '—' })
	if at < 0 {
		return nil
	}
	last, _ := utf8.DecodeRuneInString(text[at:])
	return BlockOf(last).Characters()
}
