package web

import (
	"net/http"
	"net/netip"
	"slices"
	"strings"
)

// callerAddress reads X-Forwarded-For from the right, and only as far as trusted
// proxies wrote it: everything further left is the caller's own claim.
func (t *Router) callerAddress(r *http.Request) netip.Addr {
	address := parseAddress(r.RemoteAddr)
	forwarded := r.Header["X-Forwarded-For"]
	if !t.config.TrustedProxies.Contains(address) {
		if len(forwarded) > 0 || len(r.Header["Forwarded"]) > 0 {
			t.warnOfProxy.Do(func() {
				t.config.Log.Warn("ignoring forwarded headers from an untrusted proxy, so all its callers share one address limit; if it is yours, set --trusted-proxy", "proxy", address)
			})
		}
		return address
	}
	for _, hop := range slices.Backward(strings.Split(strings.Join(forwarded, ","), ",")) {
		claimed := parseAddress(strings.TrimSpace(hop))
		if !claimed.IsValid() {
			break
		}
		if address = claimed; !t.config.TrustedProxies.Contains(address) {
			break
		}
	}
	return address
}

// parseAddress takes an address with or without a port; proxies write both.
func parseAddress(text string) netip.Addr {
	if withPort, err := netip.ParseAddrPort(text); err == nil {
		return withPort.Addr().Unmap().WithZone("")
	}
	address, _ := netip.ParseAddr(text)
	return address.Unmap().WithZone("")
}

func (t *Router) origin(r *http.Request) string {
	switch {
	case t.config.Site.PublicURL != "":
		return t.config.Site.PublicURL
	case r.TLS != nil:
		return "https://" + r.Host
	case r.Header.Get("X-Forwarded-Proto") == "https" && t.config.TrustedProxies.Contains(parseAddress(r.RemoteAddr)):
		return "https://" + r.Host
	default:
		return "http://" + r.Host
	}
}
