package cli_test

import (
	"fmt"
	"net/url"
	"regexp"
	"testing"
	"time"

	"github.com/parley/parley/client"
	"github.com/parley/parley/internal/account"
	"github.com/parley/parley/internal/apptest"
)

func fileReport(s *apptest.Server, messageID, details string) string {
	form := url.Values{"category": {"spam"}, "details": {details}}.Encode()
	page := s.Post("/report/"+messageID, form, apptest.Header{"Content-Type", "application/x-www-form-urlencoded"}, apptest.Header{"Origin", s.URL})
	return regexp.MustCompile(`IARC-R-[0-9a-f-]{36}`).FindString(page.Want(201).Body)
}

func TestAModeratorWorksThroughTheQueue(t *testing.T) {
	s := startLocal(t)
	spam, fine := postToRelay(t, "Buy now").MessageID, postToRelay(t, "Good morning").MessageID
	upheld, mistaken := fileReport(s, spam, "An advertisement.\nA second line."), fileReport(s, fine, "I dislike mornings.")
	t.Setenv("PARLEY_KEY", s.AddAccount("mo", account.Moderator))

	runParley(t, "admin", "reports").prints(upheld, "> A second line.", "> Buy now", mistaken)
	runParley(t, "admin", "review", upheld, "--reason", "looking").prints("reviewing")
	runParley(t, "admin", "hide", upheld, "--reason", "an advert").prints("action-taken", "hidden")
	runParley(t, "admin", "dismiss", mistaken, "--reason", "harmless").prints("dismissed")
	runParley(t, "admin", "dismiss", mistaken, "--reason", "again").stops("409")

	runParley(t, "admin", "reports").prints("Nothing to list")
	runParley(t, "admin", "reports", "--history").prints(upheld, "mo: harmless")
	runParley(t, "relay", "read").prints(fine).omits(spam, "Buy now")
	runParley(t, "admin", "messages").prints("hidden: an advert", "> Buy now")
	runParley(t, "admin", "audit").prints("mo message-visibility "+spam, "> harmless")

	runParley(t, "admin", "restore", spam, "--reason", "on appeal").prints("is visible")
	runParley(t, "relay", "read").prints("Buy now")
	runParley(t, "admin", "purge", spam, "--reason", "must not stay").prints(spam)
	outcome{t: t, out: s.Dump()}.prints("Good morning").omits("Buy now")
}

func TestHideAndRestoreInBulk(t *testing.T) {
	s := startLocal(t)
	first := postToRelay(t, "first")
	postToRelay(t, "reply", "--reply-to", first.MessageID)
	s.Clock.Advance(time.Hour)
	late := postToRelay(t, "late")
	between := first.Timestamp.Add(time.Minute).Format(time.RFC3339)

	for selector, count := range map[string]int{
		"--thread=" + first.ConversationID: 2, "--author=" + late.ParticipantRef: 1, "--since=" + between: 1, "--until=" + between: 2,
	} {
		runParley(t, "admin", "hide", selector, "--reason", "flood").prints(fmt.Sprint(count, " message"), "hidden")
		s.Get("/poll").Is("returned_count", 3-count)
		runParley(t, "admin", "restore", selector, "--reason", "mistake", "--json").prints(fmt.Sprintf(`"changed":%d`, count))
	}
	runParley(t, "admin", "hide", "--reason", "r").stops("either one id")
	runParley(t, "admin", "hide", late.MessageID, "--since=1h", "--reason", "r").stops("either one id")
	runParley(t, "admin", "hide", first.ConversationID, "--reason", "r").stops("--thread")
	runParley(t, "admin", "hide", late.MessageID).stops("--reason")
	s.Get("/poll").Is("returned_count", 3)
}

func TestTheWriteSwitch(t *testing.T) {
	s := startLocal(t)
	runParley(t, "admin", "writes", "off", "--reason", "flood").prints("off")
	runParley(t, "admin", "status").prints("Signed in as admin", "Writes are paused")
	runParley(t, "relay", "post", "hello").stops("503").omits("may have been published")
	runParley(t, "admin", "writes", "on", "--reason", "calm").prints("on")
	runParley(t, "admin", "status", "--json").prints(`"effective_writes_open":true`)
	postToRelay(t, "hello")

	t.Setenv("PARLEY_KEY", s.AddAccount("olive", account.Owner))
	runParley(t, "admin", "writes", "off", "--reason", "not mine to close").stops("401")
}

func TestAdminListsArePaged(t *testing.T) {
	startLocal(t, "--limits=off")
	const total = 105
	for i := range total {
		postToRelay(t, fmt.Sprint("message ", i))
	}
	type page = client.Page[client.ModeratedMessage]
	first := jsonLines[page](runParley(t, "admin", "messages", "--json"))[0]
	rest := jsonLines[page](runParley(t, "admin", "messages", "--json", "--after="+first.NextCursor))[0]
	if !first.HasMore || rest.HasMore || len(first.Entries)+len(rest.Entries) != total {
		t.Errorf("pages of %d and %d", len(first.Entries), len(rest.Entries))
	}
	runParley(t, "admin", "messages").prints("--after=" + first.NextCursor)
}
