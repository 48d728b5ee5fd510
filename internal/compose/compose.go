// Package compose keeps the runs and immutable branches that the link composers share.
package compose

import (
	"net/netip"
	"time"

	"github.com/parley/parley/internal/db"
	"github.com/parley/parley/internal/limit"
	"github.com/parley/parley/internal/relay"
	"github.com/parley/parley/internal/secret"
)

// Composer names one of the three ways to write.
type Composer string

// The composers.
const (
	Words    Composer = "words"
	O200k    Composer = "o200k"
	Keyboard Composer = "keyboard"
)

// Entry is the path of the composer's first page. The protocol fixes it.
func (c Composer) Entry() string {
	return map[Composer]string{Words: "/compose/token/experimental/", O200k: "/compose/token/o200k/", Keyboard: "/predictive-keyboard/html/"}[c]
}

// Provenance returns the version and condition that a token composer's messages carry.
func (c Composer) Provenance() (version, condition string) {
	switch c {
	case Words:
		return "link-token-composer-0.4.0", "universal-fixed-v1"
	case O200k:
		return "o200k-link-composer-0.2.0", "o200k-base-fixed-link-v1"
	default:
		return "", ""
	}
}

// Service runs the composers. They publish through the relay's rules, limits and write switch.
type Service struct {
	db       *db.DB
	secret   secret.Secret
	limiter  *limit.Limiter
	relay    *relay.Service
	settings Settings
}

// New returns the composers of a relay. With a nil relay, only Sweep works.
func New(database *db.DB, deployment secret.Secret, limiter *limit.Limiter, commons *relay.Service, settings Settings) *Service {
	return &Service{database, deployment, limiter, commons, settings}
}

// Settings returns the lifetimes and limits in effect.
func (s *Service) Settings() Settings { return s.settings }

// Now is the server's time, from which a page counts the time left.
func (s *Service) Now() time.Time { return s.db.Now() }

// Network names a caller for the limits.
func (s *Service) Network(caller netip.Addr) string { return s.limiter.Network(caller) }
