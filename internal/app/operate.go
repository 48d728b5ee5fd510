package app

import "time"

// OperateSettings are the flags for metrics and HTTPS.
type OperateSettings struct{}

// OperateParts holds the metrics.
type OperateParts struct{}

func (a *App) addOperations() error { return nil }

func (a *App) observe(_, _ string, _ int, _ time.Duration) {}
