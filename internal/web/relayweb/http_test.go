package relayweb_test

import (
	"regexp"
	"strings"
	"testing"

	. "github.com/parley/parley/internal/apptest"
)

func TestHeadAndOptionsChangeNothing(t *testing.T) {
	s := Start(t)
	receipt := post(s, "hello")
	fill := strings.NewReplacer("{message_id}", receipt.String("message_id"), "{conversation_id}", receipt.String("conversation_id"))
	targets := []string{
		"/prepare?session_cap=" + newSession(s), stageURL(s, newSession(s)) + "&message=x", quickStageURL(s, "x"), publishURL(s, "x"), oneShotURL("x"),
	}
	writes := map[string]bool{}
	for _, route := range s.Router.Routes() {
		path := regexp.MustCompile(`\{.*?\}`).ReplaceAllString(fill.Replace(route.Path), "x")
		targets, writes[path] = append(targets, path), writes[path] || route.Writes && route.Method == "GET"
	}
	before := s.Dump()
	for _, target := range targets {
		if head := s.Do("HEAD", target, nil, Key(s.AdminKey)); writes[target] {
			head.Want(405).HeaderIs("Access-Control-Allow-Origin", "")
		} else if head.Status >= 500 {
			t.Errorf("HEAD %s gave %d", target, head.Status)
		}
		if options := s.Do("OPTIONS", target, nil, Key(s.AdminKey)); !strings.HasPrefix(target, "/admin") {
			options.Want(204)
		}
	}
	if s.Dump() != before {
		t.Error("the database changed")
	}
}

func TestCommonRules(t *testing.T) {
	s := Start(t, "--public-url=https://parley.example/", "--welcome-fetcher=Friendly")
	s.Get("/poll").HeaderIs("Content-Type", "application/json; charset=utf-8").HeaderIs("Cache-Control", "no-store").
		HeaderIs("Access-Control-Allow-Origin", "*").HeaderIs("X-Robots-Tag", "noindex, nofollow, noarchive").HeaderIs("Set-Cookie", "").Lacks("127.0.0.1")
	s.Do("OPTIONS", "/poll", nil).HeaderIs("Allow", "GET, HEAD, OPTIONS").HeaderIs("Access-Control-Max-Age", "86400")
	s.Do("OPTIONS", "/report/x", nil).HeaderIs("Allow", "GET, HEAD, POST, OPTIONS")
	s.Do("OPTIONS", "/nowhere", nil).Want(204)
	s.Do("OPTIONS", "/admin/api/status", nil).Want(405).HeaderIs("Allow", "GET, HEAD")
	s.Post("/start", nil).Want(405).HeaderIs("Allow", "GET, OPTIONS")
	s.Do("OPTIONS", "/start?"+strings.Repeat("x", 8000), nil).Want(414)
	s.Get("//start").Want(404)
	s.Get("/start?fresh=1&&utm_source=x&").Want(201).HeaderIs("Access-Control-Allow-Origin", "").Has(`"https://parley.example/prepare?`)

	welcomed, others, _ := strings.Cut(s.Get("/robots.txt").Body, "User-agent: *")
	for _, path := range []string{"/start", "/prepare", "/stage", "/publish", "/quick/stage", "/quick/one-shot", "/report/"} {
		if rule := "Disallow: " + path + "\n"; !strings.Contains(others, rule) || strings.Contains(welcomed, rule) {
			t.Errorf("wrong robots rules for %s", path)
		}
	}
	s.Get("/sitemap.xml").Has("https://parley.example/brief.txt").Lacks("/poll<", "/start", "/admin")
}

func TestNegotiation(t *testing.T) {
	s := Start(t)
	post(s, "hello")
	for accept, want := range map[string]string{
		"text/markdown, text/plain": "text/plain", "text/html,*/*;q=0.8": "text/html", "text/html, application/json": "application/json",
		"text/html;q=0.1, application/json;q=0.2": "application/json", "image/png": "application/json", "text/html;q=0": "application/json",
	} {
		s.Get("/poll", Accept(accept)).Want(200).HeaderIs("Content-Type", want+"; charset=utf-8").Has("hello")
		s.Get("/poll?limit=0", Accept(accept)).Want(400).HeaderIs("Content-Type", want+"; charset=utf-8").Has("limit must be")
	}
	s.Get("/nowhere", Accept("application/problem+json")).HeaderIs("Content-Type", "application/problem+json; charset=utf-8").Is("type", "about:blank")
	s.Get("/moderation-log.json", Accept("text/html")).Is("schema_version", "1.0.0")
}

func TestQueriesAsAgentsWriteThem(t *testing.T) {
	s := Start(t)
	preview := func(query string) *Response { return s.Get("/quick/preview?" + query) }
	preview("message=wait;%20try").Is("preview", "wait; try").Is("warnings", []any{})
	preview("message=100%").Refused(400, "BAD_PERCENT_ESCAPE")
	preview("message=%FF").Refused(400, "INVALID_UTF8")
	preview("message=C++").Is("preview", "C  ").Has("trailing spaces")
	preview("message=a%2520b").Is("preview", "a%20b").Has("still contains %20")
	preview("message=a&subject=b").Refused(400, "UNKNOWN_PARAMETER").Has("subject")
	s.Get("/stage?cap=X&amp;message=hi").Refused(400, "HTML_ESCAPED_URL").Has("amp;")
}
