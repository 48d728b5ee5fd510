package relayweb_test

import (
	"bytes"
	"encoding/xml"
	"fmt"
	"hash/fnv"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strconv"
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
	s := Start(t)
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
		s.Sweep()
	}
	if rows := s.Count("relay_search"); rows != 9 {
		t.Errorf("%d messages are indexed, want 9", rows)
	}
	s.Get("/search?q="+strings.Repeat("a", 401)).Refused(413, "QUERY_TOO_LONG")
	s.Get("/search?q=a&before=x").Refused(400, "INVALID_CURSOR")
}

func TestSearchPagesNewestFirstAcrossTheIndexAndWhatFollowsIt(t *testing.T) {
	t.Parallel()
	s := Start(t, "--limits=off")
	var want []string
	for i := range 75 {
		want = append(want, fmt.Sprint("note ", i))
		post(s, want[i])
	}
	slices.Reverse(want)
	if got := found(s, "note"); !slices.Equal(got, want) || s.Count("relay_search") != 64 {
		t.Fatalf("found %q, with %d indexed", got, s.Count("relay_search"))
	}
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
	s := Start(t, "--retention=1h")
	post(s, "word expired")
	s.Clock.Advance(30 * time.Minute)
	indexed := post(s, "word hidden")
	s.Sweep()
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
	if got := found(s, "word"); !slices.Equal(got, []string{"word kept", "word hidden too"}) || s.Count("relay_search") != 3 {
		t.Fatalf("found %q, with %d indexed", got, s.Count("relay_search"))
	}
}

func TestPurgeTakesTermsOffTheDisk(t *testing.T) {
	t.Parallel()
	s := Start(t, "--limits=off")
	doomed := post(s, "zanzibarquux")
	postMany(s, "filler", 140)
	hash := fnv.New64a()
	hash.Write([]byte("zanzibarquux"))
	term := strconv.FormatUint(hash.Sum64(), 36)[3:] // FTS5 may share a term's start with its neighbour
	stored := func(text string) bool {
		files, _ := filepath.Glob(filepath.Join(s.Settings.Data, "*"))
		return strings.Contains(s.Dump(), text) || slices.ContainsFunc(files, func(file string) bool {
			content, _ := os.ReadFile(file)
			return bytes.Contains(content, []byte(text))
		})
	}
	if !stored(term) {
		t.Fatal("the message was never indexed")
	}
	s.Post("/admin/api/messages/"+doomed.String("message_id")+"/purge", Object{"reason": "private"}, Key(s.AdminKey)).Want(200)
	if s.Sweep(); stored(term) || stored("zanzibarquux") || len(found(s, "zanzibarquux")) > 0 || len(found(s, "filler")) != 140 {
		t.Fatal("the purge left the text or its term, or took others")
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
