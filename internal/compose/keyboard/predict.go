package keyboard

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"
)

const (
	// candidatesPerContext bounds the work on one page: rarer words could not reach it.
	candidatesPerContext = 600
	longestSuggestion    = 32
)

// predictor adds what one draft and its parent message teach to the fixed model.
type predictor struct {
	*Model
	recent          ngrams
	recentSpellings map[string]string
}

func (m *Model) predictor(written, parent string) predictor {
	p := predictor{m, ngrams{}, map[string]string{}}
	for _, text := range []string{parent, written} {
		p.recent.learn(text)
		learnSpellings(p.recentSpellings, text)
	}
	return p
}

func historyOf(text string) [2]string {
	history := [2]string{"", sentenceStart}
	for _, token := range tokens(text) {
		history = advance(history, fold(token))
	}
	return history
}

// rank returns the words that begin with prefix, likeliest first.
func (p predictor) rank(history [2]string, prefix string) []count {
	scores := make(map[string]float32, 3*candidatesPerContext)
	add := func(d distribution, share float32, limit int) {
		for _, c := range d.counts {
			if strings.HasPrefix(c.word, prefix) && len(c.word) <= longestSuggestion {
				scores[c.word] += share * c.weight / d.total
				if limit--; limit == 0 {
					return
				}
			}
		}
	}
	// A context seen only a few times earns only part of its share.
	addSample := func(d distribution, share, doubt float32) { add(d, share*d.total/(d.total+doubt), len(d.counts)) }
	pair := history[0] + " " + history[1]
	add(p.books[""], 0.08, candidatesPerContext)
	add(p.books[history[1]], 0.35, candidatesPerContext)
	addSample(p.talk[""], 0.15, 0)
	addSample(p.talk[history[1]], 0.35, 5)
	addSample(p.talk[pair], 0.4, 2)
	addSample(p.recent[""], 0.08, 20)
	addSample(p.recent[history[1]], 0.1, 2)
	addSample(p.recent[pair], 0.3, 1)
	for _, c := range p.recent[""].counts {
		if p.unsuitable.blocks(c.word) {
			delete(scores, c.word)
		}
	}

	ranked := make([]count, 0, len(scores))
	for word, score := range scores {
		ranked = append(ranked, count{word, score})
	}
	slices.SortFunc(ranked, compareCounts)
	return ranked
}

// withPhrases adds two-word choices, where the conversational text has the second word follow the first.
func (p predictor) withPhrases(ranked []count) []count {
	ranked = ranked[:min(len(ranked), 2*wordsOffered)]
	phrases := map[string]float32{}
	for _, first := range ranked[:min(len(ranked), 20)] {
		following := p.talk[first.word]
		for _, second := range following.counts {
			phrases[first.word+" "+second.word] += 0.5 * first.weight / (following.total + 10)
		}
	}
	for phrase, weight := range phrases {
		ranked = append(ranked, count{phrase, weight})
	}
	slices.SortFunc(ranked, compareCounts)
	return ranked
}

func compareCounts(a, b count) int {
	if a.weight != b.weight {
		return cmp.Compare(b.weight, a.weight)
	}
	return cmp.Compare(a.word, b.word)
}

// spell gives folded words their usual capitals.
func (p predictor) spell(words string) string {
	spelled := strings.Split(words, " ")
	for i, word := range spelled {
		spelled[i] = cmp.Or(p.spellings[word], word)
	}
	return strings.Join(spelled, " ")
}

// forms returns the ways to write words, the default first: with each apostrophe, and as the draft or parent has them.
func (p predictor) forms(words string, capital, curly bool) []string {
	forms := []string{p.spell(words)}
	if capital {
		forms[0] = capitalize(forms[0])
	}
	if recent := p.recentSpellings[words]; recent != "" {
		forms = append(forms, recent)
	}
	if strings.Contains(words, "'") {
		forms = append(forms, strings.ReplaceAll(forms[0], "'", "’"))
		if curly {
			slices.Reverse(forms)
		}
	}
	return forms
}

// asTyped keeps the letters already spelled, so that a completion never changes their case.
func asTyped(partial, word string) string {
	typed := utf8.RuneCountInString(partial)
	rest := string([]rune(word)[typed:])
	if typed > 1 && partial == strings.ToUpper(partial) && !strings.ContainsAny(partial, apostrophes) {
		rest = strings.ToUpper(rest)
	}
	return partial + rest
}
