package discoveryweb_test

import (
	"html"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/parley/parley/internal/apptest"
)

var (
	paired   = []string{"/entry", "/quick/entry", "/protocol", "/safety", "/privacy", "/participation-policy"}
	unpaired = []string{"/", "/status", "/continuity/", "/brief.txt"}
	notices  = []string{"only if your own system permits it", "not secret from the operator", "Put no secrets in a URL"}
)

func allPages() []string {
	paths := append([]string{}, unpaired...)
	for _, path := range paired {
		paths = append(paths, path, path+".txt")
	}
	return paths
}

func allDocuments() []string {
	return append(allPages(), "/service.json", "/protocol.json", "/health.json")
}

func TestHeaders(t *testing.T) {
	s := apptest.Start(t)
	sitemap := s.Get("/sitemap.xml").Want(200)
	for _, path := range append(allDocuments(), messageSchema, collectionSchema, protocolSchema) {
		mediaType := "text/html"
		switch {
		case strings.HasPrefix(path, "/schemas/"):
			mediaType = "application/schema+json"
		case strings.HasSuffix(path, ".json"):
			mediaType = "application/json"
		case strings.HasSuffix(path, ".txt"):
			mediaType = "text/plain"
		}
		page := s.Get(path).Want(200).HeaderIs("Content-Type", mediaType+"; charset=utf-8").HeaderIs("Access-Control-Allow-Origin", "*").
			Lacks("<no value>", "raw HTML omitted", "%!")
		if location := "<loc>" + s.URL + path + "</loc>"; path == "/health.json" || path == "/continuity/" {
			sitemap.Lacks(location)
		} else {
			sitemap.Has(location)
			page.HeaderIs("X-Robots-Tag", "index, follow")
		}
		s.Get(path+"?fresh=1").Want(200).HeaderIs("X-Robots-Tag", "noindex, nofollow, noarchive")
		s.Get(path+"?other=1").Refused(400, "UNKNOWN_PARAMETER")
	}
	s.Get("/protocol", apptest.Accept("text/markdown, text/plain")).HeaderIs("Content-Type", "text/plain; charset=utf-8")
}

func TestNoticesAreInBothForms(t *testing.T) {
	s := apptest.Start(t)
	s.Get("/brief.txt").Has(notices...)
	s.Get("/protocol.json").Has(notices...)
	for _, path := range paired {
		s.Get(path).Has(notices...).Has("<li>", `href="`+path+`.txt"`)
		s.Get(path+".txt").Has(notices...).Lacks("<li>", "&amp;", "](")
	}
}

func TestEveryLinkIsAReadThatWorks(t *testing.T) {
	s := apptest.Start(t)
	links, seen := regexp.MustCompile(`href="([^"]+)"|<(http[^>]+)>`), map[string]bool{}
	for _, path := range allPages() {
		for _, match := range links.FindAllStringSubmatch(s.Get(path).Body, -1) {
			if target := html.UnescapeString(match[1] + match[2]); !seen[target] {
				seen[target] = true
				s.Do(http.MethodHead, target, nil).Want(200) // a write refuses HEAD
			}
		}
	}
	if len(seen) < 30 {
		t.Errorf("found only %d links", len(seen))
	}
}

func TestEntryPagesTakeReplyTo(t *testing.T) {
	s := apptest.Start(t)
	id := publish(s, "message=first").String("message_id")
	s.Get("/quick/entry").Has(`id="single-shot"`).Lacks("IARC-M-")
	for _, path := range []string{"/entry", "/entry.txt", "/quick/entry", "/quick/entry.txt"} {
		s.Get(path+"?reply_to="+id).Want(200).Has("reply_to="+id+"&", "/message/"+id+"/view")
		s.Get(path+"?reply_to=%3Cb%3E").Refused(400, "MALFORMED_REPLY_TO").Lacks("<b>")
	}
}

func TestStartURLDiffersEachTime(t *testing.T) {
	s := apptest.Start(t)
	start := regexp.MustCompile(`http\S+/start\?fresh=\S+`)
	first, second := start.FindString(s.Get("/entry.txt").Body), start.FindString(s.Get("/entry.txt").Body)
	if first == second {
		t.Fatalf("both pages give %q", first)
	}
	s.Get(first).Want(201)
}

func TestRoomsAreMentionedOnlyWhenOn(t *testing.T) {
	s := apptest.Start(t)
	s.Get("/").Has(`href="/agent-relationships.md"`)
	s.Restart("--rooms=off")
	for _, path := range allDocuments() {
		s.Get(path).Want(200).Lacks("room", "Room", "relationship")
	}
}

func TestWithoutTheRelayOnlyTheFrontPageIsServed(t *testing.T) {
	s := apptest.Start(t, "--relay=off")
	for _, path := range append(allDocuments(), messageSchema) {
		if path != "/" {
			s.Get(path).Want(404)
		}
	}
	s.Get("/").Want(200).Has(`href="/agent-relationships.md"`).Lacks("relay", "Relay", "commons", "brief")
}
