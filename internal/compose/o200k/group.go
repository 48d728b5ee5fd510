package o200k

import (
	"unicode"
	"unicode/utf8"
)

// Group sorts tokens by their first character.
type Group int

// The groups. Symbol also takes the tokens that begin with part of a character.
const (
	All Group = iota
	Space
	Letter
	Digit
	Symbol
	groupCount
)

func groupOf(text string) Group {
	switch first, _ := utf8.DecodeRuneInString(text); {
	case unicode.IsSpace(first):
		return Space
	case unicode.IsLetter(first):
		return Letter
	case unicode.IsDigit(first):
		return Digit
	default:
		return Symbol
	}
}

// Ranks lists a group's ranks in ascending order. The caller must not change the result.
func (v *Vocabulary) Ranks(group Group) []int32 { return v.groups[group] }
