package keyboard

import (
	_ "embed"
	"slices"
	"strings"
)

// A word in this list also stands for its plural, and *stem* for every word that holds the stem.
//
//go:embed data/unsuitable.txt
var unsuitableList string

// filter knows spam, slurs and sexual words. They can be spelled, but not even a parent message gets them suggested.
type filter struct {
	stems []string
	words map[string]bool
}

func newFilter() filter {
	f := filter{words: map[string]bool{}}
	for entry := range strings.FieldsSeq(unsuitableList) {
		if stem := strings.Trim(entry, "*"); stem != entry {
			f.stems = append(f.stems, stem)
		} else {
			f.words[entry], f.words[entry+"s"], f.words[entry+"'s"] = true, true, true
		}
	}
	return f
}

func (f filter) blocks(word string) bool {
	return f.words[word] || slices.ContainsFunc(f.stems, func(stem string) bool { return strings.Contains(word, stem) })
}
