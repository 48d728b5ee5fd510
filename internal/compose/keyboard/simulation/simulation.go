// Package simulation counts the clicks that a text takes on the keyboard's choices, without a server.
package simulation

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/parley/parley/internal/compose/keyboard"
)

// Write takes, at each step, the offered choice that writes most of target. It never looks a page ahead.
// It returns the text written, which falls short of target if a character cannot be typed.
func Write(model *keyboard.Model, target string) (written string, clicks int) {
	var draft keyboard.Draft
	for draft.Text != target {
		offer := model.Offer(draft, "")
		next, found := longest(draft, target, slices.Concat(offer.Completions, offer.NextWords, offer.Keys))
		if !found {
			wanted, _ := utf8.DecodeRuneInString(target[len(draft.Text):])
			block, browsing := browse(wanted)
			if next, found = longest(draft, target, block.Keys(draft)); found {
				clicks += browsing
			} else if draft.WordDone {
				next = draft.Join()
			} else {
				break
			}
		}
		draft = next
		clicks++
	}
	return draft.Text, clicks
}

func longest(draft keyboard.Draft, target string, choices []keyboard.Choice) (best keyboard.Draft, found bool) {
	best = draft
	for _, choice := range choices {
		if len(choice.Draft.Text) > len(best.Text) && strings.HasPrefix(target, choice.Draft.Text) && !cutsWord(choice.Draft, target) {
			best, found = choice.Draft, true
		}
	}
	return best, found
}

// cutsWord reports a chosen word that is only the start of the wanted one: it would cost a join and its letters.
func cutsWord(draft keyboard.Draft, target string) bool {
	whole := keyboard.Draft{Text: target}.Words()
	return draft.WordDone && slices.ContainsFunc(whole, func(word keyboard.Span) bool {
		return word.Start < len(draft.Text) && len(draft.Text) < word.End
	})
}

// browse returns the block that holds wanted, and the clicks to open it from the keyboard.
func browse(wanted rune) (keyboard.Range, int) {
	holds := func(r keyboard.Range) bool { return r.First <= wanted && wanted <= r.Last }
	if common := keyboard.CommonBlocks(); slices.ContainsFunc(common, holds) {
		return common[slices.IndexFunc(common, holds)], 2
	}
	regions := keyboard.Regions()
	blocks := regions[slices.IndexFunc(regions, holds)].Blocks()
	return blocks[slices.IndexFunc(blocks, holds)], 3
}
