// Package linkwords spells 128- and 256-bit values as versioned word sequences, one word a byte.
package linkwords

import (
	_ "embed"
	"encoding/base64"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
)

const version = "w1-"

// The table is part of the w1 format: changing a word breaks every link already issued.
//
//go:embed words.txt
var table string

var sortedWords = sync.OnceValue(func() []string { return strings.Fields(table) })

// Encode returns the word form of value.
func Encode(value []byte) string {
	words := make([]string, len(value))
	for i, b := range value {
		words[i] = sortedWords()[b]
	}
	return version + strings.Join(words, "-")
}

// Decode reads a sequence of 16 or 32 words, or 22 or 43 characters of base64url.
func Decode(text string) ([]byte, error) {
	// Length decides first, since an opaque value can begin with "w1-" and no word form is this short.
	if len(text) == 22 || len(text) == 43 {
		value, err := base64.RawURLEncoding.Strict().DecodeString(text)
		if err != nil || (len(value) != 16 && len(value) != 32) {
			return nil, errors.New("the value is not valid base64url")
		}
		return value, nil
	}
	sequence, versioned := strings.CutPrefix(text, version)
	if !versioned {
		return nil, errors.New("the value must begin with w1-, or be 22 or 43 characters of base64url")
	}
	words := strings.Split(sequence, "-")
	if len(words) != 16 && len(words) != 32 {
		return nil, fmt.Errorf("the value has %d words, and needs 16 or 32", len(words))
	}
	value := make([]byte, len(words))
	for i, word := range words {
		position, known := slices.BinarySearch(sortedWords(), word)
		if !known {
			return nil, fmt.Errorf("word %d of the value is not a link word", i+1)
		}
		value[i] = byte(position)
	}
	return value, nil
}
