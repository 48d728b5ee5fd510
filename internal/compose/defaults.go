package compose

import "time"

// The defaults of Settings.
const (
	StartLifetime  = 15 * time.Minute
	RunLifetime    = time.Hour
	ArmLifetime    = 2 * time.Minute
	TraceRetention = 90 * 24 * time.Hour
)
