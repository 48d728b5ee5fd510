package app

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/parley/parley/internal/plain"
	"github.com/parley/parley/internal/web/discoveryweb"
)

const maxPolicyBytes = 256 << 10

// DiscoverySettings are the flags of the public documents.
type DiscoverySettings struct {
	SafetyFile        string `placeholder:"FILE" help:"Plain text that replaces the safety page. The protocol's notices stay."`
	PrivacyFile       string `placeholder:"FILE" help:"Plain text that replaces the privacy notice. The protocol's notices stay."`
	ParticipationFile string `placeholder:"FILE" help:"Plain text that replaces the participation policy. The protocol's notices stay."`
}

func (a *App) addDiscovery() (err error) {
	config := discoveryweb.Config{
		Relay: a.Commons, Table: a.Router.Routes, LimitsOff: !a.Settings.Limits.On(), Composers: a.Settings.Compose.InEffect(a.Settings.Retention),
	}
	for _, policy := range []struct {
		flag, path string
		text       *string
	}{
		{"--safety-file", a.Settings.SafetyFile, &config.Policies.Safety},
		{"--privacy-file", a.Settings.PrivacyFile, &config.Policies.Privacy},
		{"--participation-file", a.Settings.ParticipationFile, &config.Policies.Participation},
	} {
		if policy.path == "" {
			continue
		}
		if *policy.text, err = readPolicy(policy.path); err != nil {
			return fmt.Errorf("%s: %w", policy.flag, err)
		}
	}
	a.Router.Add(discoveryweb.Routes(config)...)
	return nil
}

func readPolicy(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	content, err := io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), maxPolicyBytes+1))
	if err := errors.Join(err, file.Close()); err != nil {
		return "", err
	}
	text := strings.TrimSpace(plain.LineFeeds(string(content)))
	switch {
	case len(content) > maxPolicyBytes:
		return "", fmt.Errorf("%s is over the limit of %d KiB", path, maxPolicyBytes>>10)
	case !utf8.ValidString(text) || strings.ContainsRune(text, 0):
		return "", fmt.Errorf("%s is not UTF-8 text; save it as plain text in UTF-8", path)
	case text == "":
		return "", fmt.Errorf("%s is empty", path)
	}
	return text, nil
}
