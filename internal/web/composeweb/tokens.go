package composeweb

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/parley/parley/internal/compose"
	"github.com/parley/parley/internal/compose/o200k"
	"github.com/parley/parley/internal/problem"
)

const (
	fixedVocabulary = "Relay| token| test|.|Hello| world|I| can| compose| any| message|!"
	punctuation     = ".|,|!|?|:|;|-|(|)|'|\"| |\n"
	palette         = "I|The|Hello|Thanks| the| a| to| of| and| in| is| it| that| for| you| I| we| this| with| on| not| can| are| be| have| as| what| how| but| or| from| will"
	cataloguePage   = 48
	jumpsPage       = 200
	topJumps        = 16
)

func (c *composer) tokenEdit(op byte, arg string) (edit, error) {
	var vocabulary *o200k.Vocabulary
	if c.kind == compose.O200k {
		var err error
		if vocabulary, err = c.vocabulary(); err != nil {
			return nil, err
		}
	}
	return func(content compose.Content) (compose.Content, error) {
		fixed := strings.Split(fixedVocabulary, "|")
		number, ok := below(arg, o200k.Size)
		search := content.Search
		content.Search, content.Added = "", ""
		switch {
		case op == opByte && ok && number < 256:
			return content.Append(string([]byte{byte(number)})), nil
		case op == opNaming:
			if content.Naming = arg == "start"; arg == "clear" {
				content.Designation = ""
			} else if arg == "save" {
				return content, c.service.Publishable(compose.Content{Designation: content.Designation}.Append("."))
			}
			return content, nil
		case vocabulary == nil:
			if op == opToken && ok && number < len(fixed) {
				return content.Append(fixed[number]), nil
			}
		case op == opToken && ok:
			token, _ := vocabulary.Token(number)
			return content.Append(token.Text), nil
		case op == opSearch:
			if content.Search = arg; len(arg) > compose.MaxMessageBytes {
				return content, problem.New(problem.TooLarge, "BYTE_LIMIT_EXCEEDED", "A search holds at most %d UTF-8 bytes.", compose.MaxMessageBytes)
			}
			return content, c.service.Publishable(compose.Content{}.Append(arg))
		case op == opApply && ok && number <= len(search):
			content.Search = search[number:]
			return content.Append(search[:number]), nil
		}
		return content, errLink()
	}, nil
}

func (c *composer) tokenScreen(place compose.Place, event string) (*screen, error) {
	s := c.draftScreen(place, c.title)
	s.event = event
	if place.Run.Task == "transcription" {
		s.note("Task: write exactly “Relay token test.”")
	}
	if place.Added != "" {
		s.note("Latest addition: %.80s", shownBytes(place.Added))
	}
	naming := []link{s.step("Write a designation", opNaming, "start")}
	if place.Naming {
		s.note("Choices now add to the designation: your unverified byline, not a subject, of at most 120 bytes.")
		naming = []link{s.step("Save the designation", opNaming, "save")}
	}
	if place.Designation != "" {
		s.note("Designation: %s", shownBytes(place.Designation))
		naming = append(naming, s.step("Clear the designation", opNaming, "clear"))
	}
	browse := []link{s.step("Browse UTF-8 bytes", opBytes, "")}
	var tokens []link
	if c.kind == compose.Words {
		for rank, text := range strings.Split(fixedVocabulary, "|") {
			tokens = append(tokens, s.candidate(text, rank, opToken, strconv.Itoa(rank)))
		}
	} else {
		vocabulary, err := c.vocabulary()
		if err != nil {
			return nil, err
		}
		s.Search = s.step("", opSearch, "").Href
		s.searchPath(vocabulary.Split(place.Search))
		for text := range strings.SplitSeq(punctuation+"|"+palette, "|") {
			tokens = append(tokens, s.token(vocabulary.Split(text)[0]))
		}
		browse = append(browse, s.step("Browse tokens by prefix", opPrefix, "0.0.0.0"), s.step("Browse tokens by rank", opCatalogue, "0"))
	}
	s.add("Add a token (␠ is a space)", tokens...)
	s.add("Find more", browse...)
	s.add("Byline", naming...)
	return s, nil
}

func (s *screen) token(token o200k.Token) link {
	return s.candidate(token.Text, token.Rank, opToken, strconv.Itoa(token.Rank))
}

func (s *screen) searchPath(path []o200k.Token) {
	var links []link
	var listed []string
	length := 0
	for i, token := range path {
		length += len(token.Text)
		if i < 32 {
			listed = append(listed, shownBytes(token.Text))
			s.shown = append(s.shown, compose.Candidate{Rank: token.Rank, Bytes: []byte(token.Text)})
		}
		if count := i + 1; count == len(path) {
			links = append(links, s.step(fmt.Sprintf("Add all %d tokens", count), opApply, strconv.Itoa(length)))
		} else if count == 1 {
			links = append(links, s.step("Add token: "+listed[0], opApply, strconv.Itoa(length)))
		} else if slices.Contains([]int{2, 4, 8}, count) {
			links = append(links, s.step(fmt.Sprintf("Add next %d tokens", count), opApply, strconv.Itoa(length)))
		}
	}
	if s.add("Add from the searched text", links...); len(path) > 0 {
		s.spellOut("The shortest token path begins", strings.Join(listed, " "))
	}
}

func (c *composer) browseTokens(place compose.Place, op byte, arg string) (*screen, error) {
	s := c.draftScreen(place, c.title)
	s.add("Go back", s.step("Back to the draft", opView, ""))
	var links []link
	if op == opBytes {
		high, chosen := below(arg, 16)
		for i := range 16 {
			if b := high*16 + i; chosen {
				links = append(links, s.candidate(string([]byte{byte(b)}), b, opByte, strconv.Itoa(b)))
			} else {
				links = append(links, s.step(fmt.Sprintf("%x0-%xf", i, i), opBytes, strconv.Itoa(i)))
			}
		}
		s.add(map[bool]string{true: "Add one byte", false: "Open a range of bytes"}[chosen], links...)
		return s, nil
	}
	if c.kind != compose.O200k {
		return refused(place, errLink())
	}
	vocabulary, err := c.vocabulary()
	if err != nil {
		return nil, err
	}
	page, ok := below(arg, o200k.Size/cataloguePage+1)
	if op == opPrefix {
		return s, s.prefixes(vocabulary, arg)
	} else if op != opCatalogue || !ok {
		return refused(place, errLink())
	}
	for rank := page * cataloguePage; rank < min((page+1)*cataloguePage, o200k.Size); rank++ {
		token, _ := vocabulary.Token(rank)
		links = append(links, s.token(token))
	}
	s.add("Add a token", links...)
	links = nil
	for _, move := range []int{-1000, -100, -10, -1, 1, 10, 100, 1000} {
		if to := page + move; to >= 0 && to*cataloguePage < o200k.Size {
			links = append(links, s.step(fmt.Sprintf("Ranks from %d", to*cataloguePage), opCatalogue, strconv.Itoa(to)))
		}
	}
	s.add("Open another page", links...)
	return s, nil
}

// prefixes shows the tokens under a prefix, which arg names as RANK.LENGTH.WIDTH.PAGE. A width opens a full jump list.
func (s *screen) prefixes(vocabulary *o200k.Vocabulary, arg string) error {
	var rank, length, width, page uint32
	_, err := fmt.Sscanf(arg, "%d.%d.%d.%d", &rank, &length, &width, &page)
	token, known := vocabulary.Token(int(rank))
	if err != nil || !known || int(length) > len(token.Text) || width > 3 {
		return errLink()
	}
	prefix := token.Text[:length]
	list := func(label string, width, page int) link {
		return s.step(label, opPrefix, fmt.Sprintf("%d.%d.%d.%d", rank, length, width, page))
	}
	narrow := func(jumps []string) (links []link) {
		for _, jump := range jumps {
			first, _ := vocabulary.First(prefix + jump)
			links = append(links, s.step("…"+shownBytes(jump)+" ›", opPrefix, fmt.Sprintf("%d.%d.0.0", first.Rank, len(prefix+jump))))
		}
		return links
	}
	s.note("Prefix: %s", shownBytes(prefix))
	if width > 0 {
		jumps := vocabulary.Jumps(prefix, int(width))
		jumps = jumps[min(len(jumps), int(page)*jumpsPage):]
		if s.add("Lengthen the prefix", narrow(jumps[:min(len(jumps), jumpsPage)])...); len(jumps) > jumpsPage {
			s.add("More", list("Next page", int(width), int(page)+1))
		}
		return nil
	}
	exact, longer := vocabulary.Matches(prefix)
	if exact != nil {
		s.add("Add the exact match", s.token(*exact))
	}
	var links []link
	for _, token := range longer {
		links = append(links, s.token(token))
	}
	s.add("Add a longer token", links...)
	for _, width := range []int{2, 3} {
		// Jumps from the empty prefix would sort most of the vocabulary on every visit.
		if prefix == "" {
			break
		}
		jumps := vocabulary.Jumps(prefix, width)
		if links = narrow(jumps[:min(len(jumps), topJumps)]); len(jumps) > topJumps {
			links = append(links, list(fmt.Sprintf("All %d-character jumps", width), width, 0))
		}
		s.add(fmt.Sprintf("Lengthen the prefix by %d characters", width), links...)
	}
	var next []string
	for _, b := range vocabulary.NextBytes(prefix) {
		next = append(next, string([]byte{b}))
	}
	s.add("Lengthen the prefix by one byte", narrow(next)...)
	s.add("Other scripts", list("All 1-character jumps", 1, 0))
	return nil
}
