package console_test

import (
	"strings"
	"testing"

	"github.com/parley/parley/internal/account"
	. "github.com/parley/parley/internal/apptest"
	"github.com/parley/parley/internal/rooms/roomstest"
)

const signIn = "/api/sign-in"

func cookieOf(r *Response) Header {
	pair, _, _ := strings.Cut(r.Want(200).Header.Get("Set-Cookie"), ";")
	return Header{"Cookie", pair}
}

func newLink(s *Server, key string) (page, token string) {
	page, token, _ = strings.Cut(s.Post(signIn+"/links", nil, Key(key)).Want(201).String("url"), "#token=")
	return page, token
}

func TestCookieEnds(t *testing.T) {
	t.Parallel()
	for name, end := range map[string]func(*Server, Header){
		"sign-out": func(s *Server, cookie Header) { s.Do("DELETE", signIn, nil, cookie).Want(200) },
		"rotation": func(s *Server, _ Header) { s.Post("/admin/api/accounts/ada/rotate", nil, Key(s.AdminKey)).Want(200) },
		"removal":  func(s *Server, _ Header) { s.Do("DELETE", "/admin/api/accounts/ada", nil, Key(s.AdminKey)).Want(200) },
		"age":      func(s *Server, _ Header) { s.Clock.Advance(account.CookieLifetime); s.Sweep() },
	} {
		t.Run(name, func(t *testing.T) {
			s := Start(t)
			cookie := cookieOf(s.Post(signIn, Object{"key": " " + s.AddAccount("ada", "owner") + "\r\n"}))
			s.Get(roomstest.Sessions, cookie).Want(200)
			end(s, cookie)
			s.Get(roomstest.Sessions, cookie).Want(401)
			s.Get(signIn, cookie).Want(200).Lacks("ada")
		})
	}
}

func TestCookieIsGuarded(t *testing.T) {
	t.Parallel()
	s := Start(t, "--public-url", "https://parley.example")
	answer := s.Post(signIn, Object{"key": s.AdminKey})
	for _, want := range []string{"__Host-parley=", "HttpOnly", "Secure", "SameSite=Strict"} {
		if set := answer.Header.Get("Set-Cookie"); !strings.Contains(set, want) || strings.Contains(set, s.AdminKey) {
			t.Errorf("the cookie %q lacks %s, or holds the key", set, want)
		}
	}
	cookie, title := cookieOf(answer), Object{"title": "x"}
	for _, foreign := range []Header{{"Origin", "https://other.example"}, {"Sec-Fetch-Site", "same-site"}, {"Origin", "null"}} {
		s.Post(roomstest.Sessions, title, cookie, foreign).Refused(403, "CROSS_ORIGIN")
		s.Post(signIn, Object{"key": s.AdminKey}, foreign).Refused(403, "CROSS_ORIGIN")
	}
	s.Post(roomstest.Sessions, title, cookie, Key("anything"), Header{"Origin", "https://other.example"}).Want(401)
	s.Post(roomstest.Sessions, title, cookie, Header{"Sec-Fetch-Site", "same-origin"}).Want(201)
	s.Post(signIn+"/links", nil, cookie).Want(401)
	s.Post(signIn, Object{"key": "parley_key_wrong"}).Want(401).HeaderIs("Set-Cookie", "")
	for _, path := range []string{"/", "/commons", "/relationship-room.html"} {
		s.Get(path, cookie).Want(200).HeaderIs("Set-Cookie", "").Has(s.Get(path).Body[:200])
	}
}

func TestLinkWorksOnce(t *testing.T) {
	t.Parallel()
	s := Start(t)
	page, token := newLink(s, s.AddAccount("mo", "moderator"))
	if page != s.URL+"/admin" {
		t.Errorf("a moderator's link leads to %s", page)
	}
	s.Get("/admin/api/status", Header{"Cookie", "parley=" + token}).Want(401)
	cookie := cookieOf(s.Post(signIn, Object{"token": token}))
	s.Get("/admin/api/status", cookie).Want(200).Is("actor", "mo")
	s.Post(signIn, Object{"token": token}).Refused(401, "LINK_ENDED")
	s.Post(signIn, Object{"token": strings.TrimPrefix(cookie[1], "parley=")}).Refused(401, "LINK_ENDED")

	_, late := newLink(s, s.AdminKey)
	s.Clock.Advance(account.LinkLifetime)
	s.Post(signIn, Object{"token": late}).Refused(401, "LINK_ENDED")
}

func TestPagesFollowTheSwitches(t *testing.T) {
	t.Parallel()
	relay, rooms := Start(t, "--rooms=off"), Start(t, "--relay=off")
	relay.Get("/console").Want(404)
	relay.Get("/relationship-room.html").Want(404)
	relay.Get("/admin").Want(200).Lacks("/console", "relationship-room")
	relay.Post(signIn+"/links", nil, Key(relay.AddAccount("ada", "owner"))).Refused(409, "NO_CONSOLE")
	rooms.Get("/admin").Want(404)
	rooms.Get("/console").Want(200).Lacks("/admin", "/commons")
}
