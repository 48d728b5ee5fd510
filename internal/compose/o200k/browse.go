package o200k

import (
	"cmp"
	"slices"
	"unicode/utf8"
)

const (
	longerTokens = 32
	// widePrefix is the number of tokens above which a prefix's listing is kept. Only a few dozen prefixes have so many.
	widePrefix = 2000
)

// Listing is what lies under a prefix.
type Listing struct {
	// Exact equals the prefix. Where no token does, Shorter is the longest that the prefix begins with.
	Exact, Shorter *Token
	Longer         []Token
	// Jumps holds, for widths of one to three characters, the result of jumps.
	Jumps     [4][]string
	NextBytes []byte
}

// Browse lists the tokens under a prefix. The caller must not change the result.
func (v *Vocabulary) Browse(prefix string) Listing {
	if kept, ok := v.listings.Load(prefix); ok {
		return kept.(Listing)
	}
	listing := Listing{NextBytes: v.nextBytes(prefix)}
	listing.Exact, listing.Longer = v.matches(prefix)
	for end := len(prefix) - 1; end > 0 && listing.Exact == nil && listing.Shorter == nil; end-- {
		if first, ok := v.First(prefix[:end]); ok && len(first.Text) == end {
			listing.Shorter = &first
		}
	}
	for width := 1; width < len(listing.Jumps); width++ {
		listing.Jumps[width] = v.jumps(prefix, width)
	}
	if len(withPrefix(v.byText, prefix)) > widePrefix {
		v.listings.Store(prefix, listing)
	}
	return listing
}

// matches returns the token equal to prefix, if any, and the 32 best-ranked longer ones.
func (v *Vocabulary) matches(prefix string) (exact *Token, longer []Token) {
	for _, token := range withPrefix(v.byText, prefix) {
		if token.Text == prefix {
			exact = new(token)
		} else if len(longer) < longerTokens || token.Rank < longer[longerTokens-1].Rank {
			at, _ := slices.BinarySearchFunc(longer, token, compareRanks)
			longer = slices.Insert(longer, at, token)
			longer = longer[:min(len(longer), longerTokens)]
		}
	}
	return exact, longer
}

// jumps returns each run of width characters that follows prefix in a token, by the best rank that it leads to.
func (v *Vocabulary) jumps(prefix string, width int) []string {
	var best []Token
	for _, token := range withPrefix(v.byText, prefix) {
		jump, whole := leadingCharacters(token.Text[len(prefix):], width)
		if !whole {
			continue
		}
		if last := len(best) - 1; last >= 0 && best[last].Text == jump {
			best[last].Rank = min(best[last].Rank, token.Rank)
		} else {
			best = append(best, Token{token.Rank, jump})
		}
	}
	slices.SortFunc(best, compareRanks)
	jumps := make([]string, len(best))
	for i, jump := range best {
		jumps[i] = jump.Text
	}
	return jumps
}

// nextBytes returns each byte that follows prefix in a token, in ascending order.
func (v *Vocabulary) nextBytes(prefix string) []byte {
	var next []byte
	for _, token := range withPrefix(v.byText, prefix) {
		if len(token.Text) > len(prefix) {
			next = append(next, token.Text[len(prefix)])
		}
	}
	return slices.Compact(next)
}

func compareRanks(a, b Token) int { return cmp.Compare(a.Rank, b.Rank) }

func leadingCharacters(text string, count int) (string, bool) {
	end := 0
	for range count {
		r, size := utf8.DecodeRuneInString(text[end:])
		if r == utf8.RuneError && size <= 1 {
			return "", false
		}
		end += size
	}
	return text[:end], true
}

// First returns a token that begins with prefix. Its rank and a length name any prefix in a few characters.
func (v *Vocabulary) First(prefix string) (Token, bool) {
	matches := withPrefix(v.byText, prefix)
	if len(matches) == 0 {
		return Token{}, false
	}
	return matches[0], true
}
