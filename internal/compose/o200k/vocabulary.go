// Package o200k searches and browses the ordinary tokens of the o200k_base vocabulary.
package o200k

import (
	"cmp"
	"fmt"
	"slices"
	"sort"
	"strings"
	"sync"

	"github.com/tiktoken-go/tokenizer/codec"
)

const (
	// Size counts the ordinary tokens. Special tokens rank above them and are left out.
	Size = 199998
	// SHA256 is the digest of the rank file: one "base64 rank" line a token.
	SHA256 = "446a9538cb6c348e3516120d7c08b09f57c36495e2acfffe59a5bf8b0cfb1a2d"
)

// Token is a run of bytes, not always valid UTF-8, with its published rank.
type Token struct {
	Rank int
	Text string
}

// Vocabulary is safe for concurrent use.
type Vocabulary struct {
	byText   []Token
	byRank   []int32             // places in byText
	groups   [groupCount][]int32 // ranks
	listings sync.Map            // of Listing, by prefix
}

// Load builds the index. It is costly, so call it once, on first use.
func Load() (*Vocabulary, error) {
	source := codec.NewO200kBase()
	byText := make([]Token, Size)
	var groups [groupCount][]int32
	for rank := range byText {
		text, err := source.Decode([]uint{uint(rank)})
		if err != nil {
			return nil, fmt.Errorf("read o200k rank %d: %w", rank, err)
		}
		byText[rank] = Token{rank, text}
		for _, group := range []Group{All, groupOf(text)} {
			groups[group] = append(groups[group], int32(rank))
		}
	}
	slices.SortFunc(byText, func(a, b Token) int { return cmp.Compare(a.Text, b.Text) })
	byRank := make([]int32, Size)
	for place, token := range byText {
		byRank[token.Rank] = int32(place)
	}
	return &Vocabulary{byRank: byRank, byText: byText, groups: groups}, nil
}

// Token returns the ordinary token of that rank, if there is one.
func (v *Vocabulary) Token(rank int) (Token, bool) {
	if rank < 0 || rank >= Size {
		return Token{}, false
	}
	return v.byText[v.byRank[rank]], true
}

// Split returns the fewest tokens that spell text. A tie goes to the longer first token.
func (v *Vocabulary) Split(text string) []Token {
	count := make([]int, len(text)+1)
	first := make([]Token, len(text))
	for start := len(text) - 1; start >= 0; start-- {
		count[start] = len(text)
		matches := v.byText
		for end := start + 1; end <= len(text); end++ {
			if matches = withPrefix(matches, text[start:end]); len(matches) == 0 {
				break
			}
			if len(matches[0].Text) == end-start && count[end] < count[start] {
				count[start], first[start] = count[end]+1, matches[0]
			}
		}
	}
	path := make([]Token, 0, count[0])
	for at := 0; at < len(text); at += len(first[at].Text) {
		path = append(path, first[at])
	}
	return path
}

func withPrefix(sorted []Token, prefix string) []Token {
	sorted = sorted[sort.Search(len(sorted), func(i int) bool { return sorted[i].Text >= prefix }):]
	return sorted[:sort.Search(len(sorted), func(i int) bool { return !strings.HasPrefix(sorted[i].Text, prefix) })]
}
