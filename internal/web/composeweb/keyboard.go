package composeweb

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/parley/parley/internal/compose"
	"github.com/parley/parley/internal/compose/keyboard"
)

const (
	// contentBudget is what the draft, notes and links may take of a 16,000-byte page. The rest is 1,500 for the layout's CSS, and its markup and the headings.
	contentBudget = 13700
	// shortBase keeps the numbers in links short.
	shortBase = 36
)

// budget counts down the bytes left on a page.
type budget int

func (s *screen) budget() budget {
	room := budget(contentBudget - len(s.DraftHTML()) - len(strings.Join(s.Notes, "")))
	for _, section := range s.Sections {
		room.spend(section.Links...)
	}
	return room
}

// spend takes the links' size whether or not they fit.
func (b *budget) spend(links ...link) []link {
	for _, l := range links {
		*b -= budget(len(l.html()))
	}
	return links
}

// fit returns the links if all of them fit, and otherwise none.
func (b *budget) fit(links ...link) []link {
	left := *b
	if left.spend(links...); left < 0 {
		return nil
	}
	*b = left
	return links
}

func keyboardEdit(op byte, arg string) edit {
	return func(content compose.Content) (compose.Content, error) {
		d := content.Draft
		code, notKey := strconv.ParseInt(arg, shortBase, 32)
		words := d.Words()
		word, isWord := below(arg, len(words))
		isText := utf8.ValidString(arg) && !strings.ContainsFunc(arg, unicode.IsControl)
		switch {
		case op == opKey && notKey == nil && keyboard.Typable(rune(code)):
			d = d.Type(rune(code))
		case op == opWord && isText:
			d = d.AddWords(arg)
		case op == opComplete && isText:
			d = d.Complete(d.Partial() + arg)
		case op == opContract && isText:
			d = d.Complete(arg)
		case op == opJoin:
			d = d.Join()
		case op == opDeleteCharacter:
			d = d.DeleteCharacter()
		case op == opDeleteWord:
			d = d.DeleteWord()
		case op == opRepair && isWord:
			d = d.Repair(words[word])
		case op == opLeaveOut:
			d = d.LeaveOut()
		case op == opEnd:
			d = d.Resume()
		default:
			return content, errLink()
		}
		return compose.Content{Draft: d}, nil
	}
}

// keyboardScreen fills a page in order of need: the basic keys and top words, the blocks at hand, then more words.
func (c *composer) keyboardScreen(place compose.Place) (*screen, error) {
	model, err := c.model()
	if err != nil {
		return nil, err
	}
	s, offer, partial := c.draftScreen(place, c.title), model.Offer(place.Draft, place.Answering), place.Partial()
	edits := s.edits()
	var blocks, completions, next []link
	for i, block := range keyboard.CommonBlocks()[:keyboard.Shortcuts] {
		blocks = append(blocks, s.step(block.Label(), opCharacters, "c"+strconv.Itoa(i)))
	}
	blocks = append(blocks, s.step("Other characters…", opCharacters, ""))
	for _, word := range slices.DeleteFunc(offer.Completions, inFooter) {
		completions = append(completions, s.step(word, opComplete, strings.TrimPrefix(word, partial)))
	}
	for _, word := range slices.DeleteFunc(offer.NextWords, inFooter) {
		next = append(next, s.step(word, opWord, strings.TrimPrefix(word, "␠")))
	}
	topCompletions := min(len(completions), keyboard.TopPredictions)
	if len(next) > len(completions) {
		topCompletions = min(topCompletions, keyboard.TopPredictions/2)
	}
	topNext := min(len(next), keyboard.TopPredictions-topCompletions)
	finish, add := "finish “"+partial+"”", "add a word with no space before it"
	if place.NeedsSpace() {
		add = "add a word after a space"
	}
	s.add("Top predictions: "+finish, completions[:topCompletions]...)
	s.add("Top predictions: "+add, next[:topNext]...)
	var contractions []link
	for _, word := range offer.Contractions {
		contractions = append(contractions, s.step(word, opContract, word))
	}
	s.add("Replace “"+partial+"” with", contractions...)
	s.add("Edit", edits...)

	room := s.budget()
	room.spend(blocks...)
	keys := slices.Concat(room.spend(s.keys(offer.Keys)...), room.fit(s.keys(offer.LastBlock)...), room.fit(s.keys(offer.EarlierBlock)...))
	completions, next = completions[topCompletions:], next[topNext:]
	// Both lists keep the same share of their length.
	var keptCompletions, keptNext int
	for keptCompletions < len(completions) || keptNext < len(next) {
		list, kept := next, &keptNext
		if keptNext == len(next) || keptCompletions*len(next) < keptNext*len(completions) {
			list, kept = completions, &keptCompletions
		}
		if room.fit(list[*kept]) == nil {
			break
		}
		*kept++
	}
	// Keys come before the rarer words, since a tool that reads 5,000 characters at a time needs them far more often.
	s.add(s.keysHeading(), keys...)
	s.add("Open more keys", blocks...)
	s.add("More: "+finish, completions[:keptCompletions]...)
	s.add("More: "+add, next[:keptNext]...)
	return s, nil
}

func (s *screen) edits() (links []link) {
	d := s.place.Draft
	if d.Rest != "" {
		s.note("Repairing: choices go in between “%s” and “%.20s”.", shownBytes(lastRunes(d.Text, 20)), shownBytes(d.Rest))
		links = append(links, s.step("Finish the repair", opEnd, ""))
		if !d.NeedsSpace() {
			links = append(links, s.step("Leave the word out", opLeaveOut, ""))
		}
	} else if strings.TrimRightFunc(d.Text, unicode.IsSpace) != d.Text {
		s.note("The draft ends in white space: %s", shownBytes(lastRunes(d.Text, 10)))
	}
	if d.Text != "" {
		links = append(links, s.step("Delete last character", opDeleteCharacter, ""), s.step("Delete last word", opDeleteWord, ""))
	}
	if d.Message() != "" {
		links = append(links, s.step("Repair an earlier word", opWords, ""))
	}
	if d.WordDone {
		links = append(links, s.step("Join: no space before the next key", opJoin, ""))
	}
	return links
}

func lastRunes(text string, count int) string {
	runes := []rune(text)
	return string(runes[max(0, len(runes)-count):])
}

func (s *screen) keysHeading() string {
	const heading = "Type one character (␠ space, ␊ new line, ␉ tab); "
	if s.place.WordDone {
		return heading + "a space goes before a letter, digit or opening bracket"
	}
	return heading + "no space is added"
}

func (s *screen) keys(characters []rune) (links []link) {
	for _, key := range characters {
		links = append(links, s.step(keyboard.Label(key), opKey, strconv.FormatInt(int64(key), shortBase)))
	}
	return links
}

// browseKeyboard shows the words to repair, or the characters that arg names:
// "c" and a common block's number, "r" and a region's, or "b" and any block's.
func (c *composer) browseKeyboard(place compose.Place, op byte, arg string) (*screen, error) {
	s := c.draftScreen(place, c.title)
	s.add("Go back", s.step("Back to the keyboard", opView, ""))
	if op == opWords {
		return s, s.repairs(arg)
	}
	ranges := func(heading, kind string, ranges []keyboard.Range, firstIndex int) {
		var links []link
		for i, r := range ranges {
			links = append(links, s.step(r.Label(), opCharacters, kind+strconv.Itoa(firstIndex+i)))
		}
		s.add(heading, links...)
	}
	pick := func(kind string, end int) (int, bool) {
		number, found := strings.CutPrefix(arg, kind)
		i, ok := below(number, end)
		return i, found && ok
	}
	common, regions := keyboard.CommonBlocks(), keyboard.Regions()
	perRegion := len(regions[0].Blocks())
	if i, ok := pick("c", len(common)); ok {
		s.add(s.keysHeading(), s.keys(common[i].Characters())...)
	} else if i, ok := pick("r", len(regions)); ok {
		ranges("Open a block of code points", "b", regions[i].Blocks(), i*perRegion)
	} else if i, ok := pick("b", (len(regions)-1)*perRegion+len(regions[len(regions)-1].Blocks())); ok {
		s.add(s.keysHeading(), s.keys(regions[i/perRegion].Blocks()[i%perRegion].Characters())...)
	} else if op == opCharacters && arg == "" {
		ranges("Open a common block", "c", common, 0)
		ranges("Open a region of code points", "r", regions, 0)
	} else {
		return s, errLink()
	}
	return s, nil
}

// repairs lists as many words as fit, from the one that arg numbers.
func (s *screen) repairs(arg string) error {
	message, words := s.place.Message(), s.place.Words()
	first, ok := below(cmp.Or(arg, "0"), len(words)+1)
	if !ok {
		return errLink()
	}
	var links, more []link
	room := s.budget()
	for i := first; i < len(words) && more == nil; i++ {
		repair := s.step(strconv.Itoa(i+1)+":"+lastRunes(message[words[i].Start:words[i].End], 32), opRepair, strconv.Itoa(i))
		if room.fit(repair) != nil {
			links = append(links, repair)
		} else {
			more = []link{s.step("Show later words", opWords, strconv.Itoa(i))}
		}
	}
	s.add("Take a word out to replace or drop it, keeping the rest", links...)
	s.add("More", more...)
	return nil
}

// inFooter reports a word that already labels one of the layout's links.
func inFooter(word string) bool { return word == "Parley" || word == "Commons" || word == "Privacy" }
