package o200k

import (
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func TestVocabulary(t *testing.T) {
	v, err := Load()
	if err != nil {
		t.Fatal(err)
	}
	byRank := make([]Token, Size)
	for rank := range byRank {
		byRank[rank], _ = v.Token(rank)
	}
	t.Run("holds the published ranks and no special token", func(t *testing.T) {
		digest := sha256.New()
		for _, token := range byRank {
			_, _ = fmt.Fprintf(digest, "%s %d\n", base64.StdEncoding.EncodeToString([]byte(token.Text)), token.Rank)
		}
		if _, special := v.Token(199999); special || fmt.Sprintf("%x", digest.Sum(nil)) != SHA256 {
			t.Fatalf("digest %x, special token %v", digest.Sum(nil), special)
		}
	})
	t.Run("splits as an exhaustive search does", func(t *testing.T) {
		ranks := map[string]int{}
		for _, token := range byRank {
			ranks[token.Text] = token.Rank
		}
		var shortest func(string) []Token
		shortest = func(text string) (best []Token) {
			for end := len(text); end > 0; end-- {
				if rank, ok := ranks[text[:end]]; ok {
					if path := append([]Token{{rank, text[:end]}}, shortest(text[end:])...); best == nil || len(path) < len(best) {
						best = path
					}
				}
			}
			return best
		}
		random := rand.New(rand.NewPCG(1, 2))
		for range 300 {
			text := ""
			for len(text) < 12 {
				text += byRank[random.IntN(20000)].Text
			}
			if got, want := v.Split(text[:12]), shortest(text[:12]); !slices.Equal(got, want) {
				t.Fatalf("%q: got %v, want %v", text[:12], got, want)
			}
		}
	})
	t.Run("browses by rank", func(t *testing.T) {
		var tokens []Token
		var jumps []string
		for _, token := range byRank {
			if rest, ok := strings.CutPrefix(token.Text, " the"); ok && rest != "" {
				tokens = append(tokens, token)
				if runes := []rune(rest); len(runes) >= 2 && !slices.Contains(jumps, string(runes[:2])) {
					jumps = append(jumps, string(runes[:2]))
				}
			}
		}
		if exact, longer := v.matches(" the"); exact == nil || exact.Text != " the" || !slices.Equal(longer, tokens[:32]) {
			t.Errorf("got %v and %v", exact, longer)
		}
		if got := v.jumps(" the", 2); !slices.Equal(got, jumps) {
			t.Errorf("jumps: got %q, want %q", got, jumps)
		}
		if got := len(v.nextBytes("")); got != 256 {
			t.Errorf("%d first bytes, want 256", got)
		}
	})
}
