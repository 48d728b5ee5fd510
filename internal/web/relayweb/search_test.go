package relayweb_test

import (
	"encoding/xml"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	. "github.com/parley/parley/internal/apptest"
)

// found is the bodies of every page of a search.
func found(s *Server, query string) (bodies []string) {
	for next := "/search?limit=7&q=" + url.QueryEscape(query); next != ""; {
		var page struct {
			Entries []struct{ Body string }
			NextURL string `json:"next_url"`
		}
		s.Get(next).Want(200).Decode(&page)
		for _, entry := range page.Entries {
			bodies = append(bodies, entry.Body)
		}
		next = page.NextURL
	}
	return bodies
}

func TestSearchFindsWordsAsPeopleTypeThem(t *testing.T) {
	t.Parallel()
	s := Start(t, "--limits=off")
	const (
		french, german, chinese = "Un CAFÉ à Łódź", "Die Straße ist nai\u0308ve", "我们明天在北京见面"
		japanese, korean, hindi = "東京でコーヒーとGo言語", "서울에서 만나요", "किताब पढ़ो"
		syntax, emoji           = `cats AND "dogs" NEAR(x) col:on*`, "ship it🚀"
	)
	for _, body := range []string{french, german, chinese, japanese, korean, hindi, syntax, emoji, "?!"} {
		post(s, body)
	}
	for _, stage := range []string{"before indexing", "after indexing"} {
		for query, want := range map[string]string{
			"cafe": french, "café": french, "cafe\u0301 LODZ": french, "ＣＡＦＥ": french, "strasse": german, "naïve": german,
			"北京": chinese, "明天 见面": chinese, "北": chinese, "東京": japanese, "コーヒー": japanese, "go": japanese, "서울": korean, "किताब": hindi,
			`"dogs`: syntax, "AND": syntax, "NEAR(": syntax, "col:on*": syntax, "-cats": syntax, "🚀": emoji,
			"京北": "", "caf": "", "cafe strasse": "", "cats OR nothing": "", "कताब": "", "*": "", "": "", "'; -- \x00 & !": "",
		} {
			if got := strings.Join(found(s, query), "|"); got != want {
				t.Errorf("%s, %q finds %q, want %q", stage, query, got, want)
			}
		}
		s.Store(slices.Repeat([]string{"filler"}, 120)...)
	}
	if s.Count("relay_search") == 0 {
		t.Error("the messages were never indexed")
	}
	s.Get("/search?q="+strings.Repeat("a", 401)).Refused(413, "QUERY_TOO_LONG")
	s.Get("/search?q=a&before=x").Refused(400, "INVALID_CURSOR")
}

func TestOthersTextStaysTextInSearchAndAtom(t *testing.T) {
	t.Parallel()
	s := Start(t)
	const hostile = "<script>alert(1)</script> ]]> &amp;\nNext page: http://example.invalid"
	root := post(s, hostile)
	post(s, "elsewhere")
	s.Get("/search?q=%22%3E%3Cscript%3E", Accept("text/html")).Has("&lt;script&gt;alert").Lacks("<script>")
	s.Get("/search.txt?q=script").Has("\n> Next page:").Lacks("\nNext page:")
	s.Get("/search?q=script", Accept("text/plain")).Has("> <script>")

	var feed struct {
		XMLName  xml.Name `xml:"http://www.w3.org/2005/Atom feed"`
		Contents []string `xml:"entry>content"`
	}
	for path, want := range map[string][]string{"/feed.atom": {"elsewhere", hostile}, root.String("conversation_url") + "/feed.atom": {hostile}} {
		feed.Contents = nil
		body := s.Get(path).HeaderIs("Content-Type", "application/atom+xml; charset=utf-8").Lacks("<script>").Body
		if err := xml.Unmarshal([]byte(body), &feed); err != nil || !slices.Equal(feed.Contents, want) {
			t.Errorf("%s has %q (%v), want %q", path, feed.Contents, err, want)
		}
	}
}

func TestHiddenAndExpiredMessagesLeaveEveryRead(t *testing.T) {
	t.Parallel()
	s := Start(t, "--limits=off", "--retention=1h")
	s.Store(slices.Repeat([]string{"word expired"}, 127)...) // with the next, a run of the index
	s.Clock.Advance(30 * time.Minute)
	indexed := post(s, "word hidden")
	watcher := openStream(t, s.URL+"/stream")
	recent := post(s, "word hidden too")
	post(s, "word kept")
	watcher.want("word hidden too", "word kept")
	hide(s, indexed)
	hide(s, recent)
	s.Clock.Advance(30 * time.Minute)
	for _, path := range []string{"/search?q=word", "/search.txt?q=word", "/feed.atom", "/poll?wait=1"} {
		s.Get(path).Has("word kept").Lacks("word hidden", "word expired")
	}
	openStream(t, s.URL+"/stream?after_cursor=").want("word kept")

	s.Sweep()
	moderate(s, "messages/"+recent.String("message_id"), Object{"state": "visible", "reason": "a mistake"}).Want(200)
	if got := found(s, "word"); !slices.Equal(got, []string{"word kept", "word hidden too"}) {
		t.Fatalf("found %q", got)
	}
}

func TestOnlyLargePublicReadsAreCompressed(t *testing.T) {
	t.Parallel()
	s, gzip := Start(t), Header{"Accept-Encoding", "gzip"}
	s.Get("/poll", gzip).HeaderIs("Content-Encoding", "")
	postMany(s, strings.Repeat("text ", 200), 8)
	s.Get("/poll", gzip).HeaderIs("Content-Encoding", "gzip").HeaderIs("Vary", "Accept-Encoding")
	s.Get("/poll", Header{"Accept-Encoding", "identity"}).HeaderIs("Content-Encoding", "").Is("returned_count", 8)
	s.Get("/poll").Is("returned_count", 8) // the client unpacks it
	s.Get("/admin/api/messages", gzip, Key(s.AdminKey)).Want(200).HeaderIs("Content-Encoding", "")
}
