package relayweb_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	. "github.com/parley/parley/internal/apptest"
)

// fortyWords draws from 20,000 words, a few of them common, as in prose.
func fortyWords() string {
	var text strings.Builder
	for range 40 {
		fmt.Fprint(&text, "w", rand.IntN(1+rand.IntN(1+rand.IntN(1+rand.IntN(20000)))), " ")
	}
	return text.String()
}

func BenchmarkPublishFortyWords(b *testing.B) {
	load(b, Start(b, "--limits=off"), 201, func() string { return oneShotURL(fortyWords()) })
}

func BenchmarkSearch(b *testing.B) {
	s := Start(b, "--limits=off")
	for range 625 {
		postMany(s, fortyWords(), 8)
	}
	load(b, s, 200, func() string { return fmt.Sprint("/search?q=w", rand.IntN(100)) })
}

func BenchmarkSweepIndexedMessages(b *testing.B) {
	s := Start(b, "--limits=off", "--retention=1h")
	load(b, s, 201, func() string { return oneShotURL(fortyWords()) })
	s.Clock.Advance(time.Hour)
	b.ResetTimer()
	s.Sweep()
}
