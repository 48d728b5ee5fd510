package app_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	. "github.com/parley/parley/internal/apptest"
	"github.com/parley/parley/internal/cli"
	"github.com/parley/parley/internal/https/httpstest"
)

const origin = "https://" + httpstest.Name

func startWithFiles(t *testing.T, pair httpstest.Pair, folder string, flags ...string) *Server {
	cert, key := pair.Save(t, folder)
	return Start(t, append(flags, "--listen", httpstest.FreeAddress(t), "--tls-cert", cert, "--tls-key", key)...)
}

func TestHTTPSHasHTTP2StreamsHSTSAndSecureCookies(t *testing.T) {
	pair := httpstest.New(t, time.Now().Add(time.Hour))
	s := startWithFiles(t, pair, t.TempDir())
	client := httpstest.Client(s.Settings.Listen, pair.Cert)
	stream := open(t, client, origin+"/stream", 200)
	if stream.ProtoMajor != 2 || stream.Header.Get("Strict-Transport-Security") != "max-age=31536000" {
		t.Errorf("got %s with %v", stream.Proto, stream.Header)
	}
	open(t, client, origin+publishPath("Secure"), 201)
	readUntil(t, stream.Body, `"Secure"`)
	readUntil(t, open(t, client, origin+"/robots.txt", 200).Body, origin+"/sitemap.xml")
	s.Get("/robots.txt").Want(200).HeaderIs("Strict-Transport-Security", "")

	signedIn, err := client.Post(origin+"/api/sign-in", "application/json", strings.NewReader(`{"key":"`+s.AdminKey+`"}`))
	if err != nil {
		t.Fatal(err)
	}
	defer signedIn.Body.Close()
	if cookies := signedIn.Cookies(); len(cookies) != 1 || !cookies[0].Secure || cookies[0].Name != "__Host-parley" {
		t.Errorf("%s, with cookies %v", signedIn.Status, cookies)
	}
}

func TestARenewedCertificateIsServedWithoutARestart(t *testing.T) {
	expires, folder := time.Now().Add(2*time.Hour), t.TempDir()
	first, second := httpstest.New(t, time.Now().Add(time.Hour)), httpstest.New(t, expires)
	s := startWithFiles(t, first, folder, "--metrics-listen=127.0.0.1:0")

	httpstest.Pair{Cert: second.Cert, Key: first.Key}.Save(t, folder)
	for range 2 {
		s.Clock.Advance(10 * time.Second)
		open(t, httpstest.Client(s.Settings.Listen, first.Cert), origin+"/livez", 200)
	}
	if strings.Count(s.Log(), "does not go with") != 1 {
		t.Error("half a renewal was not logged once")
	}

	second.Save(t, folder)
	s.Clock.Advance(10 * time.Second)
	open(t, httpstest.Client(s.Settings.Listen, second.Cert), origin+"/livez", 200)
	s.Get(s.MetricsURL()).Has(fmt.Sprintf("parley_tls_expiry_timestamp_seconds %g\n", float64(expires.Unix())))
}

func TestCommandsReachAServerWhoseCertificateNobodyTrusts(t *testing.T) {
	s := startWithFiles(t, httpstest.New(t, time.Now().Add(-time.Hour)), t.TempDir(), "--public-url=https://other.example")
	s.Get("/livez").Want(200) // the server records its URL before it answers
	t.Setenv("PARLEY_DATA", s.Settings.Data)
	t.Setenv("PARLEY_SERVER", "")
	t.Setenv("PARLEY_KEY", "")
	run := func(args string, status int, want string) {
		t.Helper()
		var out strings.Builder
		if got := cli.Run(t.Context(), strings.Fields(args), cli.Terminal{Out: &out, Err: &out}); got != status || !strings.Contains(out.String(), want) {
			t.Errorf("parley %s: status %d: %s", args, got, out.String())
		}
	}
	run("health", 0, "ready")
	run("health --live --json", 0, `{"status":"live"}`)
	run("account list", 0, "admin")
	run("login", 0, "https://other.example/")
	if log := s.Log(); !strings.Contains(log, "has expired") || !strings.Contains(log, "not for --public-url") {
		t.Error("the log lacks a warning")
	}
	s.Stop()
	run("health", 1, "no server is running")
}

func TestPlainHTTPRedirectsReadsAndRefusesTheRest(t *testing.T) {
	plain := httpstest.FreeAddress(t)
	s := startWithFiles(t, httpstest.New(t, time.Now().Add(time.Hour)), t.TempDir(), "--public-url", origin, "--redirect-listen", plain)
	s.Get("http://"+plain+"/").Want(308).HeaderIs("Location", origin+"/")
	s.Get("http://"+plain+"/poll?limit=5").Want(308).HeaderIs("Location", origin+"/poll?limit=5")
	s.Get("http://"+plain+publishPath("Exposed")).Refused(403, "HTTPS_REQUIRED").Lacks("Exposed")
	s.Get("http://"+plain+"/admin/api/accounts", Key(s.AdminKey)).Refused(403, "HTTPS_REQUIRED")
	s.Do(http.MethodPost, "http://"+plain+"/poll", nil).Refused(403, "HTTPS_REQUIRED")
	s.Get("/poll").Want(200).Lacks("Exposed")
}
