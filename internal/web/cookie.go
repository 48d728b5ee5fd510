package web

import (
	"net/http"
	"strings"

	"github.com/parley/parley/internal/account"
)

// SignInCookie returns the value of the request's sign-in cookie, if it has one.
func (r *Request) SignInCookie() string {
	cookie, err := r.Cookie(r.cookieName())
	if err != nil {
		return ""
	}
	return cookie.Value
}

// SetSignInCookie signs a browser in, or out if the value is empty.
func SetSignInCookie(w http.ResponseWriter, r *Request, value string) {
	maxAge := int(account.CookieLifetime.Seconds())
	if value == "" {
		maxAge = -1
	}
	http.SetCookie(w, &http.Cookie{ //nolint:gosec // Secure wherever the server is reached by HTTPS
		Name: r.cookieName(), Value: value, Path: "/", MaxAge: maxAge, HttpOnly: true, Secure: r.secure(), SameSite: http.SameSiteStrictMode,
	})
}

// cookieName has the prefix that stops a sibling domain from planting one, which browsers allow only over HTTPS.
func (r *Request) cookieName() string {
	if r.secure() {
		return "__Host-parley"
	}
	return "parley"
}

func (r *Request) secure() bool { return strings.HasPrefix(r.Origin, "https://") }
