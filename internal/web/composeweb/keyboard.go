package composeweb

import (
	"html/template"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/parley/parley/internal/compose"
	"github.com/parley/parley/internal/compose/keyboard"
)

// contentBudget leaves room in a 16 KB page for the layout, headings and notes.
const contentBudget = 12800

func keyboardEdit(op byte, arg string) edit {
	return func(content compose.Content) (compose.Content, error) {
		d := content.Draft
		code, isKey := below(arg, unicode.MaxRune+1)
		words := d.Words()
		word, isWord := below(arg, len(words))
		switch {
		case op == opKey && isKey && len(keyboard.Range{First: rune(code), Last: rune(code)}.Characters()) == 1:
			d = d.Type(rune(code))
		case op == opWord && utf8.ValidString(arg):
			d = d.AddWords(arg)
		case op == opComplete && utf8.ValidString(arg):
			d = d.Complete(d.Partial() + arg)
		case op == opJoin:
			d = d.Join()
		case op == opDeleteCharacter:
			d = d.DeleteCharacter()
		case op == opDeleteWord:
			d = d.DeleteWord()
		case op == opRepair && isWord:
			d = d.Repair(words[word])
		case op == opEnd:
			d = d.Resume()
		default:
			return content, errLink()
		}
		return compose.Content{Draft: d}, nil
	}
}

// keyboardScreen offers as many words as fit. anchored says that each link will carry the run's whole path.
func (c *composer) keyboardScreen(place compose.Place, anchored bool) (*screen, error) {
	model, err := c.model()
	if err != nil {
		return nil, err
	}
	s := c.draftScreen(place, c.title)
	offer := model.Offer(place.Draft, place.Answering)
	offer.Completions, offer.NextWords = slices.DeleteFunc(offer.Completions, inFooter), slices.DeleteFunc(offer.NextWords, inFooter)
	edits := []link{s.step("Delete last character", opDeleteCharacter, ""), s.step("Delete last word", opDeleteWord, ""),
		s.step("Repair an earlier word", opWords, ""), s.step("Other characters…", opCharacters, "")}
	keysHeading := "Type one character (␠ space, ␉ tab, ␊ new line)"
	if place.WordDone {
		keysHeading += "; a letter or digit starts a new word"
		edits = append(edits, s.step("Join: no space next", opJoin, ""))
	}
	if place.Rest != "" {
		s.note("Repairing: choices go in at byte %d, before “%.20s”.", len(place.Text), shownBytes(place.Rest))
		edits = append(edits, s.step("Finish the repair", opEnd, ""))
	}
	keys := s.keys(offer.Keys)
	room, path := contentBudget-len(template.HTMLEscapeString(s.Draft)), 0
	if anchored {
		path = len(c.runPath(place.Run))
	}
	size := func(l link) int {
		return len(`<a href=""></a> `) + path + len(l.Href) + len(l.Label) + 4*strings.Count(l.Href, "+") + 4*strings.Count(l.Label, "'")
	}
	for _, l := range slices.Concat(keys, edits, s.Sections[0].Links) {
		room -= size(l)
	}
	var completions, next []link
	for i := range max(len(offer.Completions), len(offer.NextWords)) {
		if room <= 0 && i >= keyboard.TopPredictions {
			break
		}
		if i < len(offer.Completions) {
			label := offer.Completions[i].Label
			completions = append(completions, s.step(label, opComplete, strings.TrimPrefix(label, place.Partial())))
			room -= size(completions[i])
		}
		if i < len(offer.NextWords) {
			label := offer.NextWords[i].Label
			next = append(next, s.step(label, opWord, strings.TrimPrefix(label, keyboard.Visible(" "))))
			room -= size(next[i])
		}
	}
	topCompletions := min(len(completions), keyboard.TopPredictions)
	topNext := min(len(next), keyboard.TopPredictions-topCompletions)
	s.add("Top predictions: finish the last word", completions[:topCompletions]...)
	s.add("Top predictions: add a word, spaced for you", next[:topNext]...)
	s.add("Edit", edits...)
	s.add("Finish the last word", completions[topCompletions:]...)
	s.add("Add a word, spaced for you", next[topNext:]...)
	s.add(keysHeading, keys...)
	return s, nil
}

func (s *screen) keys(choices []keyboard.Choice) (links []link) {
	for _, choice := range choices {
		key, _ := utf8.DecodeLastRuneInString(choice.Draft.Text)
		links = append(links, s.step(choice.Label, opKey, strconv.Itoa(int(key))))
	}
	return links
}

func (c *composer) browseKeyboard(place compose.Place, op byte, arg string) (*screen, error) {
	s := c.draftScreen(place, c.title)
	s.add("Go back", s.step("Back to the keyboard", opView, ""))
	ranges := func(heading, kind string, ranges []keyboard.Range, firstIndex int) {
		var links []link
		for i, r := range ranges {
			links = append(links, s.step(r.Label(), opCharacters, kind+strconv.Itoa(firstIndex+i)))
		}
		s.add(heading, links...)
	}
	common, regions := keyboard.CommonBlocks(), keyboard.Regions()
	perRegion := len(regions[0].Blocks())
	pick := func(kind string, end int) (int, bool) {
		number, found := strings.CutPrefix(arg, kind)
		i, ok := below(number, end)
		return i, found && ok
	}
	if op == opWords {
		var links []link
		for i, word := range place.Words() {
			links = append(links, s.step(strconv.Itoa(i+1)+":"+place.Message()[word.Start:word.End], opRepair, strconv.Itoa(i)))
		}
		s.add("Remove a word and write in its place, keeping the rest", links...)
	} else if i, ok := pick("c", len(common)); ok {
		s.add("Type one character", s.keys(common[i].Keys(place.Draft))...)
	} else if i, ok := pick("r", len(regions)); ok {
		ranges("Open a block of code points", "b", regions[i].Blocks(), i*perRegion)
	} else if i, ok := pick("b", (len(regions)-1)*perRegion+len(regions[len(regions)-1].Blocks())); ok {
		s.add("Type one character", s.keys(regions[i/perRegion].Blocks()[i%perRegion].Keys(place.Draft))...)
	} else {
		ranges("Open a common block", "c", common, 0)
		ranges("Open a region of code points", "r", regions, 0)
	}
	return s, nil
}

// inFooter reports a word that already labels one of the layout's links.
func inFooter(choice keyboard.Choice) bool {
	return slices.Contains([]string{"Parley", "Commons", "Privacy"}, choice.Label)
}
