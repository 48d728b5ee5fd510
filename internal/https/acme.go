package https

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"log/slog"
	"net/http"
	"net/netip"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/crypto/acme"
	"golang.org/x/crypto/acme/autocert"
	"golang.org/x/net/idna"

	"github.com/parley/parley/internal/version"
)

const complainEvery = time.Minute

// Domains returns --acme-domain as certificates spell it.
func (s Settings) Domains() (domains []string, err error) {
	for _, text := range s.ACMEDomain {
		name, err := idna.Lookup.ToASCII(strings.TrimSuffix(strings.TrimSpace(text), "."))
		if address, _ := netip.ParseAddr(name); err != nil || address.IsValid() || !strings.Contains(name, ".") {
			return nil, fmt.Errorf("--acme-domain: expected a DNS name such as parley.example, with no scheme, port or wildcard, but got %q", text)
		}
		domains = append(domains, name)
	}
	return domains, nil
}

// authority is autocert, with its failures logged and its expiries known.
type authority struct {
	manager *autocert.Manager
	domains []string
	log     *slog.Logger

	mu           sync.Mutex
	expiries     map[string]time.Time
	complainedAt time.Time
}

func (s Settings) openACME(cacheFolder string, log *slog.Logger) (*Source, error) {
	domains, err := s.Domains()
	if err != nil {
		return nil, err
	}
	directory, err := url.Parse(strings.TrimSpace(cmp.Or(s.ACMEDirectory, autocert.DefaultACMEDirectory)))
	if err != nil || directory.Scheme != "https" || directory.Host == "" {
		return nil, fmt.Errorf("--acme-directory: expected an https URL, but got %q", s.ACMEDirectory)
	}
	if !s.ACMEAcceptTerms {
		return nil, fmt.Errorf("--acme-domain opens an account with a certificate authority: read the terms of service that %s links to, and pass --acme-accept-terms if you accept them", directory)
	}
	client, err := s.directoryClient()
	if err != nil {
		return nil, err
	}
	listed := autocert.HostWhitelist(domains...)
	a := &authority{domains: domains, log: log, expiries: map[string]time.Time{}, manager: &autocert.Manager{
		Prompt: autocert.AcceptTOS, Email: strings.TrimSpace(s.ACMEEmail),
		Client: &acme.Client{DirectoryURL: directory.String(), HTTPClient: client, UserAgent: "parley/" + version.String()},
		// A folder for each authority, or a trial with a staging one would leave its certificate in use.
		Cache: autocert.DirCache(filepath.Join(cacheFolder, url.QueryEscape(directory.Host+directory.Path))),
		HostPolicy: func(ctx context.Context, host string) error {
			name, _, _ := strings.Cut(host, ":") // an HTTP challenge's Host may have a port
			return listed(ctx, name)
		},
	}}
	return &Source{Certificate: a.certificate, Expiry: a.expiry, Obtain: a.obtain, Challenges: a.manager.HTTPHandler, protocols: []string{acme.ALPNProto}}, nil
}

func (s Settings) directoryClient() (*http.Client, error) {
	transport := http.DefaultTransport.(*http.Transport).Clone()
	if s.ACMERoots != "" {
		roots, err := readCertificates(s.ACMERoots)
		if err != nil {
			return nil, fmt.Errorf("--acme-roots: %w", err)
		}
		transport.TLSClientConfig = &tls.Config{RootCAs: x509.NewCertPool()}
		transport.TLSClientConfig.RootCAs.AppendCertsFromPEM(roots)
	}
	return &http.Client{Transport: transport, Timeout: time.Minute}, nil
}

func (a *authority) certificate(hello *tls.ClientHelloInfo) (*tls.Certificate, error) {
	pair, err := a.manager.GetCertificate(hello)
	name := strings.ToLower(hello.ServerName)
	if !slices.Contains(a.domains, name) || slices.Contains(hello.SupportedProtos, acme.ALPNProto) {
		return pair, err
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	switch {
	case err != nil && time.Since(a.complainedAt) >= complainEvery:
		a.complainedAt = time.Now()
		a.log.Error("cannot get a certificate; the name must lead to this server, on port 443 or 80", "name", name, "error", err)
	case err == nil && pair.Leaf.NotAfter.After(a.expiries[name]):
		a.expiries[name] = pair.Leaf.NotAfter
		a.log.Info("loaded the certificate", "name", name, "expires", pair.Leaf.NotAfter)
	}
	return pair, err
}

// obtain spares the first visitor the wait, and shows the operator a failure at once.
func (a *authority) obtain() {
	go func() {
		for _, name := range a.domains {
			a.ask(name)
		}
	}()
}

func (a *authority) ask(name string) {
	_, _ = a.certificate(&tls.ClientHelloInfo{ServerName: name, CipherSuites: []uint16{tls.TLS_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256}}) // it logs a failure
}

func (a *authority) expiry() time.Time {
	var expiries []time.Time
	for _, name := range a.domains {
		if !a.expiryOf(name).IsZero() {
			a.ask(name) // a name that has had no visitor since its renewal would seem to run out
		}
		expiries = append(expiries, cmp.Or(a.expiryOf(name), time.Unix(0, 0)))
	}
	return slices.MinFunc(expiries, time.Time.Compare)
}

func (a *authority) expiryOf(name string) time.Time {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.expiries[name]
}
