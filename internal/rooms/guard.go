package rooms

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"

	"github.com/parley/parley/internal/account"
)

// These match folded text. A bare prefix, as in a sentence about keys, is no key.
var (
	keyPattern        = regexp.MustCompile(`(` + account.KeyPrefix + `|fs_peer_|fs_view_)[a-z0-9_-]{16}`)
	privateKeyPattern = regexp.MustCompile(`begin [a-z0-9 ]{0,40}private key( block)? ?-|putty-user-key-file-\d`)
)

// Leak names what a text holds that should not be published, or returns "". It
// never quotes a key. It catches accidents, and not a writer who encodes a secret.
func Leak(text string, privateTerms, secrets []string) string {
	folded := fold(text)
	holds := func(term string) bool {
		term = fold(term)
		return term != "" && strings.Contains(folded, term)
	}
	if keyPattern.MatchString(folded) {
		return "a Parley key"
	}
	if privateKeyPattern.MatchString(folded) {
		return "a private key block"
	}
	for _, secret := range secrets {
		if holds(secret) {
			return "the model provider's key or another secret"
		}
	}
	for _, term := range privateTerms {
		if holds(term) {
			return fmt.Sprintf("the private term %q", term)
		}
	}
	return ""
}

// fold removes differences that a reader would not notice: case, width, invisible
// characters, the kind of dash or apostrophe, and how words are spaced.
func fold(text string) string {
	visible := strings.Map(func(r rune) rune {
		switch {
		case unicode.In(r, unicode.Cf, unicode.Variation_Selector):
			return -1
		case unicode.Is(unicode.Pd, r):
			return '-'
		case r == '’':
			return '\''
		}
		return r
	}, text)
	return strings.Join(strings.Fields(cases.Fold().String(norm.NFKC.String(visible))), " ")
}

// redact keeps the operator's secrets out of what an owner reads.
func (r *Room) redact(text string) string {
	for _, secret := range r.service.config.Secrets {
		text = strings.ReplaceAll(text, secret, "[secret]")
	}
	return text
}
