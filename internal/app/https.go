package app

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/parley/parley/internal/problem"
	"github.com/parley/parley/internal/web"
)

// ACMEFolder, in the data folder, holds the account key and the certificates from an ACME authority.
const ACMEFolder = "acme"

// openCertificates leaves a.certificates nil on a server that speaks plain HTTP.
func (a *App) openCertificates() (err error) {
	s := &a.Settings
	if a.certificates, err = s.HTTPS.Open(s.Path(ACMEFolder), a.now, a.log); err != nil || a.certificates == nil {
		return err
	}
	if domains, _ := s.HTTPS.Domains(); len(domains) > 0 && s.PublicURL == "" {
		s.PublicURL = "https://" + domains[0]
	}
	switch {
	case strings.HasPrefix(s.PublicURL, "http://"):
		return fmt.Errorf("--public-url: this server speaks HTTPS, but got %q", s.PublicURL)
	case s.PublicURL == "" && s.HTTPS.RedirectListen != "":
		return errors.New("--redirect-listen needs --public-url, to know where to send readers")
	case s.PublicURL != "" && s.HTTPS.TLSCert != "":
		origin, _ := url.Parse(s.PublicURL) // check has parsed it
		pair, _ := a.certificates.Certificate(nil)
		if err := pair.Leaf.VerifyHostname(origin.Hostname()); err != nil {
			a.log.Warn("the certificate is not for --public-url", "error", err)
		}
	}
	return nil
}

// withHSTS spares localhost, where the header would bind every other program's port too.
func (a *App) withHSTS(next http.Handler) http.Handler {
	policy := fmt.Sprintf("max-age=%d", int64(a.Settings.HTTPS.HSTS.Seconds()))
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if name := r.TLS.ServerName; name != "" && !strings.EqualFold(name, "localhost") {
			w.Header()["Strict-Transport-Security"] = []string{policy}
		}
		next.ServeHTTP(w, r)
	})
}

// redirect sends only public reads on to HTTPS. A client that got a redirect for a
// write or a keyed call would go on sending its secrets in the clear, unnoticed.
func (a *App) redirect(w http.ResponseWriter, r *http.Request) {
	isRead := slices.ContainsFunc(a.Router.Routes(), func(route web.Route) bool {
		return route.Path == r.URL.Path && route.Method == http.MethodGet && !route.Writes && route.Access == web.Public
	})
	if isRead && (r.Method == http.MethodGet || r.Method == http.MethodHead) {
		http.Redirect(w, r, a.Settings.PublicURL+r.URL.RequestURI(), http.StatusPermanentRedirect)
		return
	}
	a.Router.Refuse(w, r, problem.New(problem.Forbidden, "HTTPS_REQUIRED", "This server takes this request only by HTTPS. Nothing was changed.").
		Next("Send it to "+a.Settings.PublicURL+"."))
}
