package composeweb_test

import (
	"strings"
	"testing"
)

func TestSpacingCapitalsAndApostrophesComeOutRight(t *testing.T) {
	w := newWriter(t)
	w.start(keyboard).lacks("<script").click("I", "␠don’t", "know", ".", "Thank", "you", ",", "q", "z", ",", "␠I", "think", "␠", "so", "Join: no space before the next key", "o")
	w.shows("I don’t know. Thank you, qz, I think soo").click("Delete last character", "␊", "␉").has(`ends in white space`)
	w.click(stage).has(`I␠think␠so\n\t`, "Compare").wantCount("relay_drafts", 1)
	w.click(edit).wantCount("relay_drafts", 0)
}

func TestTenPredictionsLeadAPage(t *testing.T) {
	w := newWriter(t)
	w.start(keyboard)
	for _, draft := range []string{"", "I", "I think", "I think t"} {
		top, more := 0, 0
		if draft == "I think t" {
			w.click("t")
		}
		for _, link := range w.write(draft).Links {
			if strings.HasPrefix(link.Heading, "Top predictions") {
				top++
			} else if strings.HasPrefix(link.Heading, "More") {
				more++
			}
		}
		if top != 10 || more < 190 {
			t.Errorf("%q: %d top predictions and %d more", draft, top, more)
		}
	}
}

func TestRepairKeepsTheRest(t *testing.T) {
	w := newWriter(t)
	w.start(keyboard).write("We really know that, thanks")
	w.click("Repair an earlier word", "3:know", "think", "Finish the repair").shows("We really think that, thanks")
	w.click("Repair an earlier word", "2:really", "Leave the word out").shows("We think that, thanks")
	w.click("Delete last word", "but", undo, "and").publishes("We think that, and")
}

func TestASecondReviewVoidsTheFirst(t *testing.T) {
	w := newWriter(t)
	longer := w.start(keyboard).write("Hello").href("!")
	first := w.toPublishLink()
	firstEdit := w.href(edit)
	second := w.open(longer, 200).toPublishLink()
	w.open(first, 410).open(firstEdit, 200).shows("Hello").open(second, 201)
	w.server.Get("/poll").Is("returned_count", 1).Is("entries.0.body", "Hello!")
}

func TestAnOldEditLinkSparesALaterReviewOfTheSameText(t *testing.T) {
	w := newWriter(t)
	first := w.start(keyboard).write("Hello").toPublishLink()
	firstEdit := w.href(edit)
	second := w.click(edit).toPublishLink()
	w.open(firstEdit, 200).open(first, 410).open(second, 201)
}

func TestContractionsAbbreviationsAndBrackets(t *testing.T) {
	w := newWriter(t)
	w.start(keyboard).click("i", "m", "I'm", "(", "e", ".", "g", ".", "the", ")", "d", "o", "n", "t").has(">don’t<").click("don't")
	w.click("Join: no space before the next key", "[").shows("I'm (e.g. the) don't[")
}
