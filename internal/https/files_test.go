package https_test

import (
	"bytes"
	"encoding/pem"
	"log/slog"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"

	"github.com/parley/parley/internal/https"
	"github.com/parley/parley/internal/https/httpstest"
)

func open(t *testing.T, settings https.Settings) (*https.Source, error) {
	return settings.Open(t.TempDir(), time.Now, slog.New(slog.DiscardHandler))
}

func saved(t *testing.T, certText, keyText string) (settings https.Settings) {
	settings.TLSCert, settings.TLSKey = httpstest.Pair{Cert: certText, Key: keyText}.Save(t, t.TempDir())
	return settings
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	own, issuer := httpstest.New(t, time.Now().Add(time.Hour)), httpstest.New(t, time.Now().Add(time.Hour))
	leaf, _ := pem.Decode([]byte(own.Cert))
	replacing := func(old, with string) func(string) string {
		return func(text string) string { return strings.ReplaceAll(text, old, with) }
	}
	for name, change := range map[string]func(string) string{
		"CRLF": replacing("\n", "\r\n"), "CR": replacing("\n", "\r"), "indented": replacing("\n", " \n    "),
		"run together": replacing("-----\n-----", "----------"), "on one line": replacing("\n", " "),
		"with a mark": func(text string) string { return "\ufeff" + text },
		"with notes":  func(text string) string { return "Bag Attributes\n    friendlyName: caf\xe9\n" + text + "end" },
		"UTF-16": func(text string) string {
			wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
			return wide
		},
	} {
		combined := saved(t, change(own.Key+own.Cert+issuer.Cert), "")
		combined.TLSKey = ""
		for _, settings := range []https.Settings{saved(t, change(own.Cert+issuer.Cert), change(own.Key)), combined} {
			source, err := open(t, settings)
			if err != nil {
				t.Fatalf("%s: %v", name, err)
			}
			if pair, _ := source.Certificate(nil); len(pair.Certificate) != 2 || !bytes.Equal(pair.Certificate[0], leaf.Bytes) {
				t.Errorf("%s: the chain of %d is not the one saved", name, len(pair.Certificate))
			}
		}
	}
}

func TestAWrongFileOrFlagIsNamed(t *testing.T) {
	own, other := httpstest.New(t, time.Now().Add(time.Hour)), httpstest.New(t, time.Now().Add(time.Hour))
	der, _ := pem.Decode([]byte(own.Cert))
	domain := []string{httpstest.Name}
	for cause, settings := range map[string]https.Settings{
		"holds no certificate, but a PRIVATE KEY": saved(t, own.Key, own.Cert),
		"holds no private key, but a CERTIFICATE": saved(t, own.Cert, own.Cert),
		"does not go with":                        saved(t, own.Cert, other.Key),
		"must be the server's own":                saved(t, other.Cert+own.Cert, own.Key),
		"damaged or cut short":                    saved(t, own.Cert+other.Cert[:100], own.Key),
		"fullchain.pem is not PEM":                saved(t, string(der.Bytes), own.Key),
		"privkey.pem is empty":                    saved(t, own.Cert, ""),
		"has a passphrase":                        saved(t, own.Cert, strings.ReplaceAll(own.Key, "PRIVATE", "ENCRYPTED PRIVATE")),
		"over the limit":                          saved(t, strings.Repeat(own.Cert, 5000), own.Key),
		"--tls-cert: open absent.pem":             {TLSCert: "absent.pem"},
		"--tls-key needs":                         {TLSKey: "privkey.pem"},
		"choose one":                              {TLSCert: "fullchain.pem", ACMEDomain: domain},
		"pass --acme-accept-terms":                {ACMEDomain: domain},
		"need --acme-domain":                      {ACMEAcceptTerms: true},
		`but got "https://parley.example"`:        {ACMEDomain: []string{"https://parley.example"}},
		`but got "*.parley.example"`:              {ACMEDomain: []string{"*.parley.example"}},
		`but got "192.0.2.1"`:                     {ACMEDomain: []string{"192.0.2.1"}},
		"--acme-directory: expected an https":     {ACMEDomain: domain, ACMEDirectory: "ca.example"},
		"--redirect-listen needs":                 {RedirectListen: "127.0.0.1:0"},
	} {
		if _, err := open(t, settings); err == nil || !strings.Contains(err.Error(), cause) || strings.Contains(err.Error(), own.Key[40:80]) {
			t.Errorf("want %q, got %v", cause, err)
		}
	}
}
