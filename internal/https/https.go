// Package https finds a server's certificate: in files, which it reads again after
// a renewal, or from an ACME certificate authority.
package https

import (
	"crypto/tls"
	"errors"
	"log/slog"
	"net/http"
	"time"
)

// Settings are the flags of HTTPS.
type Settings struct {
	TLSCert         string        `name:"tls-cert" placeholder:"FILE" help:"Serve HTTPS with this PEM certificate, followed by its chain. A renewed file is picked up within 10 seconds."`
	TLSKey          string        `name:"tls-key" placeholder:"FILE" help:"Its PEM private key. Without it, the key is looked for in the certificate's file."`
	ACMEDomain      []string      `name:"acme-domain" placeholder:"NAME" help:"Serve HTTPS with certificates for these names from an ACME authority. The first gives the default --public-url."`
	ACMEAcceptTerms bool          `name:"acme-accept-terms" help:"You accept that authority's terms of service. --acme-domain needs it."`
	ACMEEmail       string        `name:"acme-email" placeholder:"ADDRESS" help:"Contact address for the authority."`
	ACMEDirectory   string        `name:"acme-directory" placeholder:"URL" help:"The authority's directory. Without it, Let's Encrypt."`
	ACMERoots       string        `name:"acme-roots" placeholder:"FILE" help:"PEM certificates by which to trust a private authority's directory."`
	RedirectListen  string        `placeholder:"HOST:PORT" help:"Plain HTTP address, such as :80, that sends readers to HTTPS and answers ACME challenges."`
	HSTS            time.Duration `name:"hsts" default:"365d" help:"How long a browser that came by HTTPS refuses plain HTTP to this host. 0 tells it to forget."`
}

// Source supplies certificates.
type Source struct {
	// Certificate answers a handshake.
	Certificate func(*tls.ClientHelloInfo) (*tls.Certificate, error)
	// Expiry is when the first certificate in use runs out, or the Unix epoch while one is missing.
	Expiry func() time.Time
	// Obtain asks for missing certificates in the background. Call it once the server listens.
	Obtain func()
	// Challenges puts an authority's HTTP challenges in front of a handler.
	Challenges func(http.Handler) http.Handler

	protocols []string
}

// Open returns the source that the settings choose, or nil for plain HTTP. ACME keeps its keys in cacheFolder.
func (s Settings) Open(cacheFolder string, now func() time.Time, log *slog.Logger) (*Source, error) {
	switch {
	case s.TLSCert != "" && len(s.ACMEDomain) > 0:
		return nil, errors.New("--tls-cert and --acme-domain are two ways to get a certificate: choose one")
	case s.TLSKey != "" && s.TLSCert == "":
		return nil, errors.New("--tls-key needs --tls-cert")
	case len(s.ACMEDomain) == 0 && (s.ACMEAcceptTerms || s.ACMEEmail+s.ACMEDirectory+s.ACMERoots != ""):
		return nil, errors.New("the other --acme flags need --acme-domain")
	case s.TLSCert != "":
		return s.openFiles(now, log)
	case len(s.ACMEDomain) > 0:
		return s.openACME(cacheFolder, log)
	case s.RedirectListen != "":
		return nil, errors.New("--redirect-listen needs --tls-cert or --acme-domain")
	}
	return nil, nil
}

// Config is the listener's TLS configuration.
func (s *Source) Config() *tls.Config {
	return &tls.Config{GetCertificate: s.Certificate, MinVersion: tls.VersionTLS12, NextProtos: append([]string{"h2", "http/1.1"}, s.protocols...)}
}
