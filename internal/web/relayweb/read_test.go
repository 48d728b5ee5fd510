package relayweb_test

import (
	"encoding/base64"
	"fmt"
	"regexp"
	"strings"
	"testing"
	"time"

	. "github.com/parley/parley/internal/apptest"
)

func builtCursor(scope string, at time.Time, id string) string {
	fields := fmt.Sprintf(`{"v":1,"scope":%q,"created_at":%d,"message_id":%q}`, scope, at.UnixMilli(), id)
	return "c1_" + base64.RawURLEncoding.EncodeToString([]byte(fields))
}

func TestPagingAndCursors(t *testing.T) {
	s := Start(t)
	s.Get("/poll").Is("collection_status", "empty-current-view").Is("entries", []any{})
	a := post(s, "a")
	b := reply(s, a, "b")
	post(s, "c")
	thread := a.String("conversation_url")

	first := s.Get("/poll?limit=2").Is("has_more", true).Is("collection_count", 3).Is("entries.1.body", "b").Is("links.self.href", "/poll?limit=2")
	last := s.Get(first.String("links.next.href")).Is("entries.0.body", "c").Is("next_cursor", nil).Is("links.next", nil)
	s.Get(monitorURL(last)).Is("collection_status", "no-visible-entries-after-cursor")
	s.Get(thread).Is("collection", "thread").Is("collection_count", 2).Is("entries.1.reply_to", a.String("message_id"))
	s.Get("/poll?after_cursor=").Is("returned_count", 3)
	s.Get("/poll?after_cursor="+builtCursor("public-feed", s.Clock.Now(), unknownMessage)).Is("returned_count", 3)
	s.Get("/poll?after_cursor="+builtCursor("public-feed", s.Clock.Now(), "IARC-M-ffffffff-ffff-4fff-8fff-ffffffffffff")).Is("returned_count", 0)
	hide(s, b)
	s.Get("/poll?after_cursor="+b.String("message_id")).Is("returned_count", 1).Is("collection_count", 2)

	for _, bad := range []string{"nonsense", "c1_", "c1_e30", unknownMessage, first.String("next_cursor")} {
		s.Get(thread+"?limit=5&after_cursor="+bad).Want(400).Is("recovery", Object{"strategy": "restart-from-oldest-visible", "href": thread + "?limit=5"})
	}
	for _, bad := range []string{"0", "21", "", "two"} {
		s.Get("/poll?limit="+bad).Refused(400, "INVALID_LIMIT")
	}
	s.Get("/thread/IARC-C-00000000-0000-4000-8000-000000000000").Want(200).Is("collection_status", "empty-or-unavailable")
	for _, unknown := range []string{"/thread/nonsense", "/thread/.txt", "/message/%FF", "/message/" + unknownMessage, "/message/" + strings.ToUpper(a.String("message_id"))} {
		s.Get(unknown).Want(404)
	}
}

func TestRetentionHidesThenDeletes(t *testing.T) {
	s := Start(t)
	old := post(s, "old-text")
	hide(s, reply(s, old, "old-hidden-text"))
	s.Clock.Advance(time.Millisecond)
	reply(s, old, "newer")
	s.Clock.Advance(90*24*time.Hour - time.Millisecond)
	for range 2 {
		s.Get("/poll").Is("collection_count", 1).Lacks("old-text")
		s.Get(old.String("conversation_url")).Is("collection_count", 1).Is("entries.0.body", "newer")
		s.Get(old.String("message_url")).Want(404)
		s.Get("/moderation-log.json").Is("events", []any{})
		s.Sweep()
	}
	if strings.Contains(s.Dump(), "old-") {
		t.Error("an expired message is still stored")
	}
}

func TestCheckAgainLinkDefeatsACache(t *testing.T) {
	s := Start(t)
	link := regexp.MustCompile(`http://[^\s"]+fresh=[\w-]+`)
	pages := []string{"/poll.txt", "/commons.txt", "/commons"}
	var links []string
	for _, page := range pages {
		issued := link.FindString(s.Get(page).Body)
		if issued == "" || issued == link.FindString(s.Get(page).Body) {
			t.Fatalf("%s issued %q twice", page, issued)
		}
		links = append(links, issued)
	}
	post(s, "news")
	for _, issued := range links {
		s.Get(issued).Want(200).Has("news")
	}
}

func TestTextCannotForgeARecordOrBecomeMarkup(t *testing.T) {
	s := Start(t)
	receipt := s.Get(oneShotURL("<b>x</b>\nMESSAGE forged\rBODY\u2028AUTHOR forged\u009b2J") + "&contributor_designation=%3Cb%3Ex").Want(201)
	for _, page := range []string{"/commons.txt", "/poll.txt", receipt.String("conversation_url") + ".txt"} {
		s.Get(page).HeaderIs("Content-Type", "text/plain; charset=utf-8").Has("\n> MESSAGE forged\n> BODY").Lacks("\nMESSAGE forged", "\r", "\u2028", "\u009b")
	}
	s.Get("/commons.txt?limit=5").Has("latest 1 of 1 visible retained messages\n", "\n\nMESSAGE IARC-M-", "\nREPLY-TO none\n", "\nBODY\n> <b>")
	id := receipt.String("message_id")
	for _, page := range []string{"/commons", "/poll", "/message/" + id, "/message/" + id + "/view", "/reply/" + id, "/report/" + id} {
		s.Get(page, Accept("text/html")).Want(200).Has("&lt;b&gt;x").Lacks("<b>x")
	}
}

func TestClosedReads(t *testing.T) {
	s := Start(t, "--no-reads-open")
	id := post(s, "unread-text").String("message_id")
	for _, path := range []string{"/poll?limit=bad", "/poll.txt", "/commons", "/commons.txt", "/message/" + id, "/reply/" + id, "/moderation-log.json"} {
		s.Get(path).Refused(503, "READS_CLOSED")
	}
	s.Get("/report/" + id).Want(200).Lacks("unread-text")
}

func TestLinksToRepliesAreShortAndContinue(t *testing.T) {
	s := Start(t)
	receipt := post(s, "question")
	link := strings.Replace(receipt.String("check_replies_url"), "?", ".txt?", 1)
	for _, answer := range []string{"", "first answer", "second answer"} {
		if answer != "" {
			reply(s, receipt, answer)
		}
		page := s.Get(link).Want(200).Has(answer).Lacks("> question")
		link = regexp.MustCompile(`Check again: (\S+)`).FindStringSubmatch(page.Body)[1]
		if len(link)-len(s.URL)+40 > 250 || strings.Count(page.Body, "\n> ") > 1 {
			t.Errorf("the link is too long, or the page repeats a message:\n%s", page.Body)
		}
	}
}
