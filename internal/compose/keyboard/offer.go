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
	wordsOffered   = 380
	// nextWordsWhileSpelling leaves most of a page to completions once a word is under way.
	nextWordsWhileSpelling = 100
)

// Offer holds a page's choices, each list likeliest first. No label appears twice.
type Offer struct {
	// Completions replace the word being spelled, and begin with the letters typed so far.
	Completions []string
	// Contractions replace the word being spelled, which lacks only their apostrophe.
	Contractions []string
	// NextWords keep the whole draft. One that could be taken for a completion or a key begins with a visible space.
	NextWords []string
	// Keys are always there. LastBlock and EarlierBlock are those that the draft or its parent drew on.
	Keys, LastBlock, EarlierBlock []rune
}

// Offer lists what can follow the draft. parent is the message being answered, if any.
func (m *Model) Offer(d Draft, parent string) Offer {
	partial := d.Partial()
	before := strings.TrimSuffix(d.Text, partial)
	p := m.predictor(before, parent)
	curly := strings.Contains(d.Message(), "’")
	offer := Offer{Keys: basicKeys()}
	offer.LastBlock, offer.EarlierBlock = atHand(parent + d.Rest + d.Text)
	taken := make(map[string]bool, 2*wordsOffered)
	for _, key := range slices.Concat(offer.Keys, offer.LastBlock, offer.EarlierBlock) {
		taken[Label(key)] = true
	}
	fill := func(limit int, ranked []count, capital bool, labelOf func(string) string) (labels []string) {
		for _, candidate := range ranked {
			for _, form := range p.forms(candidate.word, capital, curly) {
				if len(labels) >= limit {
					return labels
				}
				if label := labelOf(form); !taken[label] {
					taken[label] = true
					labels = append(labels, label)
				}
			}
		}
		return labels
	}

	limit := wordsOffered
	if partial != "" {
		limit = nextWordsWhileSpelling
		// After "a" or "I", a new word is at least as likely as a longer one.
		if word := fold(partial); word == "a" || word == "i" {
			limit = wordsOffered * 3 / 4
		}
		offer.Contractions = m.contract(partial, curly)
		for _, label := range offer.Contractions {
			taken[label] = true
		}
		ranked := p.withPhrases(p.rank(historyOf(before), fold(partial)))
		offer.Completions = fill(wordsOffered-limit, ranked, false, func(word string) string { return asTyped(partial, word) })
	}
	history, spaced := historyOf(d.Text), d.NeedsSpace()
	offer.NextWords = fill(limit, p.withPhrases(p.rank(history, "")), history[1] == sentenceStart, func(words string) string {
		if spaced && (partial != "" || taken[words] && !d.WordDone && utf8.RuneCountInString(words) == 1) {
			return visible(" ") + words
		}
		return words
	})
	return offer
}

// contract puts each apostrophe into a word typed without one. The letters keep their case, but for the pronoun I.
func (m *Model) contract(partial string, curly bool) []string {
	at, known := m.contractions[fold(partial)]
	if !known || len(partial) != len(fold(partial)) {
		return nil
	}
	before, after := partial[:at], partial[at:]
	if before == "i" {
		before = "I"
	}
	forms := []string{before + "'" + after, before + "’" + after}
	if curly {
		slices.Reverse(forms)
	}
	return forms
}

// basicKeys lists printable ASCII, tab, newline, the curly apostrophe and the dash.
func basicKeys() []rune {
	return []rune(".,?! abcdefghijklmnopqrstuvwxyz'’ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789\n\t\"#$%&()*+-/:;<=>@[\\]^_`{|}~—")
}

// atHand returns the block of the last character that had to be browsed for. If there is one, it adds the
// common block used before that, so that an emoji or a kanji does not cost the writer their alphabet.
func atHand(text string) (last, earlier []rune) {
	basic, common := basicKeys(), CommonBlocks()
	var lastBlock Range
	for _, r := range slices.Backward([]rune(text)) {
		if r <= unicode.MaxASCII || slices.Contains(basic, r) || lastBlock.Holds(r) {
			continue
		}
		if last == nil {
			lastBlock = blockOf(r)
			last = lastBlock.Characters()
		} else if at := slices.IndexFunc(common, func(block Range) bool { return block.Holds(r) }); at >= 0 {
			earlier = slices.DeleteFunc(common[at].Characters(), lastBlock.Holds)
			break
		}
	}
	isBasic := func(r rune) bool { return slices.Contains(basic, r) }
	return slices.DeleteFunc(last, isBasic), slices.DeleteFunc(earlier, isBasic)
}
