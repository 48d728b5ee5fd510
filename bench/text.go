package main

import (
	"math"
	"math/rand/v2"
	"strings"
)

const (
	messageBytes   = 200
	vocabularySize = 50000
)

// word is the made-up word of a rank. As in a language, common words are short.
func word(rank int) string {
	const consonants, vowels = "bdfgklmnprstvz", "aeiou"
	var letters []byte
	for ; rank > 0; rank /= len(consonants) * len(vowels) {
		letters = append(letters, consonants[rank%len(consonants)], vowels[rank/len(consonants)%len(vowels)])
	}
	return string(letters)
}

// message draws words by Zipf's law, so that the search index has the work that prose would give it.
func message(random *rand.Rand, space string) string {
	var text strings.Builder
	for text.Len() < messageBytes {
		text.WriteString(word(int(math.Pow(vocabularySize, random.Float64()))))
		text.WriteString(space)
	}
	return text.String()[:messageBytes-1] + "."
}
