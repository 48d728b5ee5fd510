package keyboard

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	blockSize  = 128
	regionSize = 96 * blockSize
)

// Range is a run of code points, both ends included.
type Range struct {
	Name        string
	First, Last rune
}

// Label gives the range's code points, after its name or, for want of one, its first character.
func (r Range) Label() string {
	name := r.Name
	if name == "" && unicode.In(r.First, unicode.Letter, unicode.Symbol) {
		name = string(r.First) + "…"
	}
	return strings.TrimSpace(fmt.Sprintf("%s %04X-%04X", name, r.First, r.Last))
}

// Holds reports whether c is in the range.
func (r Range) Holds(c rune) bool { return r.First <= c && c <= r.Last }

// Characters lists the code points of the range that a message may hold.
func (r Range) Characters() []rune {
	var characters []rune
	for c := r.First; c <= r.Last; c++ {
		if Typable(c) {
			characters = append(characters, c)
		}
	}
	return characters
}

// Typable reports whether a message may hold c.
func Typable(c rune) bool {
	return utf8.ValidRune(c) && c != 0x7F && (c >= ' ' || c == '\t' || c == '\n' || c == '\r')
}

// Blocks divides a region into ranges that fit a page.
func (r Range) Blocks() []Range { return r.divide(blockSize) }

func (r Range) divide(size rune) []Range {
	var parts []Range
	for first := r.First; first <= r.Last; first += size {
		parts = append(parts, Range{First: first, Last: min(first+size-1, r.Last)})
	}
	return parts
}

// Regions covers all of Unicode, so any character is a region and a block away.
func Regions() []Range { return Range{Last: unicode.MaxRune}.divide(regionSize) }

// Shortcuts is how many of CommonBlocks the keyboard itself links to.
const Shortcuts = 5

// CommonBlocks lists the blocks that have a name.
func CommonBlocks() []Range {
	return []Range{
		{"Accents", 0xA0, 0xFF}, {"Greek", 0x370, 0x3FF}, {"Cyrillic", 0x400, 0x45F}, {"Kana", 0x3000, 0x30FF}, {"Faces", 0x1F600, 0x1F64F},
		{"More Latin letters", 0x100, 0x17F}, {"Combining accents", 0x300, 0x36F}, {"Hebrew", 0x590, 0x5FF}, {"Arabic", 0x600, 0x67F},
		{"Devanagari", 0x900, 0x97F}, {"Thai", 0xE00, 0xE7F}, {"Vietnamese", 0x1EA0, 0x1EFF}, {"Punctuation", 0x2000, 0x206F},
		{"Currency", 0x20A0, 0x20CF}, {"Arrows", 0x2190, 0x21FF}, {"Mathematics", 0x2200, 0x227F}, {"Symbols", 0x2600, 0x267F},
		{"Dingbats", 0x2700, 0x277F}, {"Full-width forms", 0xFF00, 0xFF5F},
		{"Emoji: nature and food", 0x1F300, 0x1F37F}, {"Emoji: celebration", 0x1F380, 0x1F3FF}, {"Emoji: hands and animals", 0x1F400, 0x1F47F},
		{"Emoji: hearts and objects", 0x1F480, 0x1F4FF}, {"Emoji: transport", 0x1F680, 0x1F6FF}, {"Emoji: more faces", 0x1F900, 0x1F97F},
	}
}

// blockOf returns the block to keep at hand after c.
func blockOf(c rune) Range {
	for _, block := range CommonBlocks() {
		if block.Holds(c) {
			return block
		}
	}
	first := c - c%blockSize
	return Range{First: first, Last: first + blockSize - 1}
}

const whiteSpaceSigns = "␠␉␊␍"

// visible replaces space, tab, line feed and carriage return with their signs.
func visible(text string) string {
	return strings.Map(func(r rune) rune {
		if at := strings.IndexRune(" \t\n\r", r); at >= 0 {
			return []rune(whiteSpaceSigns)[at]
		}
		return r
	}, text)
}

// Label names a key. A character that shows nothing alone, or looks like a white space sign, goes by its code point.
func Label(c rune) string {
	if c > unicode.MaxASCII && (!unicode.IsPrint(c) || unicode.IsMark(c) || strings.ContainsRune(whiteSpaceSigns, c)) {
		return fmt.Sprintf("%U", c)
	}
	return visible(string(c))
}
