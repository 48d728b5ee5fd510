package app_test

import (
	"encoding/pem"
	"io"
	"log"
	"net"
	"net/http/httptest"
	"net/netip"
	"path/filepath"
	"strings"
	"testing"

	"github.com/letsencrypt/pebble/v2/ca"
	pebbledb "github.com/letsencrypt/pebble/v2/db"
	"github.com/letsencrypt/pebble/v2/va"
	"github.com/letsencrypt/pebble/v2/wfe"
	"github.com/miekg/dns"

	"github.com/parley/parley/internal/app"
	. "github.com/parley/parley/internal/apptest"
	"github.com/parley/parley/internal/https/httpstest"
)

// startResolver answers that every name is this machine.
func startResolver(t *testing.T) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { listener.Close() })
	go func() {
		_ = dns.ActivateAndServe(listener, nil, dns.HandlerFunc(func(w dns.ResponseWriter, query *dns.Msg) {
			reply := new(dns.Msg).SetReply(query)
			if asked := query.Question[0]; asked.Qtype == dns.TypeA {
				reply.Answer = []dns.RR{&dns.A{Hdr: dns.RR_Header{Name: asked.Name, Rrtype: dns.TypeA, Class: dns.ClassINET}, A: net.IPv4(127, 0, 0, 1)}}
			}
			_ = w.WriteMsg(reply)
		}))
	}()
	return listener.Addr().String()
}

// startPebble runs Let's Encrypt's test authority, which checks challenges at the two addresses.
func startPebble(t *testing.T, secure, plain string) (directory *httptest.Server, root string, flags []string) {
	t.Setenv("PEBBLE_VA_NOSLEEP", "1")
	t.Setenv("PEBBLE_WFE_NONCEREJECT", "0")
	port := func(address string) int { return int(netip.MustParseAddrPort(address).Port()) }
	quiet, store := log.New(io.Discard, "", 0), pebbledb.NewMemoryStore()
	issuer := ca.New(quiet, store, "", "ecdsa", 0, 1, map[string]ca.Profile{"default": {}})
	front := wfe.New(quiet, store, va.New(quiet, port(plain), port(secure), false, startResolver(t), store), issuer, nil, false, false, 0, 0)
	directory = httptest.NewTLSServer(front.Handler())
	t.Cleanup(directory.Close)
	roots, _ := httpstest.Pair{Cert: string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: directory.Certificate().Raw}))}.Save(t, t.TempDir())
	return directory, string(issuer.GetRootCert(0).PEM()), []string{
		"--acme-domain=Parley.Example.", "--acme-accept-terms", "--acme-directory", directory.URL + wfe.DirectoryPath, "--acme-roots", roots, "--metrics-listen=127.0.0.1:0",
	}
}

func TestACMEByEitherChallenge(t *testing.T) {
	for _, challenge := range []string{"tls-alpn-01", "http-01"} {
		t.Run(challenge, func(t *testing.T) {
			secure, plain := httpstest.FreeAddress(t), httpstest.FreeAddress(t)
			directory, root, flags := startPebble(t, secure, plain)
			if challenge == "http-01" {
				secure, flags = httpstest.FreeAddress(t), append(flags, "--redirect-listen", plain)
			}
			s := Start(t, append(flags, "--listen", secure)...)
			Eventually(t, "a certificate is asked for unprompted", func() bool { return strings.Contains(s.Log(), "certificate") })
			client := httpstest.Client(secure, root)
			open(t, client, origin+"/readyz", 200)
			s.Get("/robots.txt").Has(origin + "/sitemap.xml")
			s.Get(s.MetricsURL()).Has("parley_tls_expiry_timestamp_seconds").Lacks("parley_tls_expiry_timestamp_seconds 0")
			if _, err := client.Get("https://other.example/livez"); err == nil {
				t.Error("an unlisted name was served")
			}
			if kept, _ := filepath.Glob(filepath.Join(s.Settings.Path(app.ACMEFolder), "*", "*.example")); len(kept) != 1 {
				t.Errorf("the data folder keeps %v", kept)
			}

			directory.Close()
			s.Stop()
			Start(t, append(flags, "--listen", secure, "--data", s.Settings.Data, "--database", s.Settings.Database)...)
			open(t, client, origin+"/readyz", 200)
		})
	}
}

func TestAFailedChallengeIsLoggedAndCommandsStillWork(t *testing.T) {
	_, _, flags := startPebble(t, httpstest.FreeAddress(t), httpstest.FreeAddress(t))
	s := Start(t, flags...)
	Eventually(t, "the failure is logged", func() bool { return strings.Contains(s.Log(), "cannot get a certificate") })
	s.Get("/readyz").Want(200)
	s.Get(s.MetricsURL()).Has("parley_tls_expiry_timestamp_seconds 0\n")
}
