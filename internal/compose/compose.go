// Package compose keeps the runs and immutable branches that the link composers share.
package compose

import (
	"context"
	"time"

	"github.com/parley/parley/internal/db"
	"github.com/parley/parley/internal/limit"
	"github.com/parley/parley/internal/secret"
)

// The composers' limits. The longest message and designation, browsed byte by byte, take 1,322 states and about 4,000 events.
const (
	StartLifetime       = 15 * time.Minute
	RunLifetime         = time.Hour
	ArmLifetime         = 2 * time.Minute
	TraceRetention      = 90 * 24 * time.Hour
	MaxRuns             = 1024
	MaxRunsPerAddress   = 64
	MaxStepsPerMinute   = 600
	MaxStates           = 2400
	MaxEvents           = 5000
	MaxMessageBytes     = 1200
	MaxDesignationBytes = 120
)

// Composer names one of the three ways to write.
type Composer string

// The composers.
const (
	Words    Composer = "words"
	O200k    Composer = "o200k"
	Keyboard Composer = "keyboard"
)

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

// Submission is what a run hands to the relay. Origin is unique to the run, so that it publishes once.
type Submission struct {
	Origin, Network, Body, Designation, ReplyTo, Task string
	Composer                                          Composer
}

// Relay holds the relay's operations that the composers publish through.
type Relay struct {
	// Write runs a transaction under the relay's lock, if the write switch is on.
	Write      func(context.Context, func(*db.Tx) error) error
	SpendStart func(tx *db.Tx, network string) error
	// Body returns the text of a visible message, or a problem.NotFound.
	Body func(tx *db.Tx, messageID string) (string, error)
	// Check applies the relay's rules for a message and its designation.
	Check   func(body, designation string) error
	Publish func(*db.Tx, Submission) (messageID string, err error)
	// Stage replaces the origin's private draft.
	Stage   func(*db.Tx, Submission) (publishCap string, expires time.Time, err error)
	Discard func(tx *db.Tx, origin string) error
	// Published returns the id of the origin's message, or "".
	Published func(tx *db.Tx, origin string) (string, error)
}

// Service runs the composers.
type Service struct {
	DB      *db.DB
	Secret  secret.Secret
	Limiter *limit.Limiter
	Relay   Relay
}
