package relay

import (
	"hash/fnv"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// plainLetters are the letters that Unicode does not take apart into a base and an accent.
var plainLetters = strings.NewReplacer("ø", "o", "ł", "l", "đ", "d", "ħ", "h", "ı", "i", "æ", "ae", "œ", "oe")

// fold drops what a searcher should not have to match: case, width and accents.
func fold(text string) string {
	if !strings.ContainsFunc(text, func(r rune) bool { return r > unicode.MaxASCII }) {
		return strings.ToLower(text)
	}
	bare := strings.Map(func(r rune) rune {
		if optional(r) {
			return -1
		}
		return r
	}, norm.NFKD.String(text))
	return plainLetters.Replace(norm.NFC.String(cases.Fold().String(bare)))
}

// optional marks are Latin, Greek and Cyrillic accents, Hebrew and Arabic vowel
// points, and invisible characters. The marks of other scripts spell the word.
func optional(r rune) bool {
	if r < 0xad {
		return false
	}
	accent := r >= 0x300 && r <= 0x36f || r >= 0x591 && r <= 0x670 && unicode.Is(unicode.Mn, r)
	return accent || r != '\u200b' && unicode.In(r, unicode.Cf, unicode.Variation_Selector)
}

type runeClass int

const (
	separator runeClass = iota
	spaced              // part of a word that separators bound
	unspaced            // of a script whose words run together, or take particles
	symbol              // such as an emoji: a word by itself
)

func classOf(r rune) runeClass {
	switch {
	case r >= 'a' && r <= 'z':
		return spaced
	case r == ' ':
		return separator
	case unicode.Is(unicode.So, r):
		return symbol
	case !unicode.In(r, unicode.Letter, unicode.Number, unicode.Mark):
		return separator
	case r >= 0xe00 && (r == 'ー' || unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar)):
		return unspaced
	default:
		return spaced
	}
}

// term is the hash of a word, so that the index holds no text.
type term uint64

// termsOf returns the sorted terms of a text: its words, and of unspaced scripts
// each character and each pair of neighbours.
func termsOf(text string) []term {
	runes := []rune(fold(text))
	terms := make([]term, 0, len(runes)/4)
	for start, end := 0, 0; start < len(runes); start = end {
		class := classOf(runes[start])
		for end = start + 1; class == spaced && end < len(runes) && classOf(runes[end]) == spaced; {
			end++
		}
		if class != separator {
			terms = append(terms, termOf(runes[start:end]))
		}
		if class == unspaced && end < len(runes) && classOf(runes[end]) == unspaced {
			terms = append(terms, termOf(runes[start:end+1]))
		}
	}
	slices.Sort(terms)
	return slices.Compact(terms)
}

func termOf(word []rune) term {
	hash := fnv.New64a()
	_, _ = hash.Write([]byte(string(word)))
	return term(hash.Sum64())
}

// key is what the index keeps of a term.
func (t term) key() uint32 { return uint32(t ^ t>>32) }

func (m Message) terms() []term { return termsOf(m.Designation + "\n" + m.Body) }
