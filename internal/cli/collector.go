package cli

import (
	"os"
	"runtime/debug"
)

// Between collections the heap grows by leastGrowth megabytes, and by a share of what is live.
// The live heap is mostly a few megabytes, which Go would collect dozens of times a
// second, and under a flood of large bodies tens of them, which Go would let double.
const (
	leastGrowth   = 18
	growthPercent = 40
)

// paceCollector returns memory that must stay referenced. Nothing touches it, so it
// is not resident. An operator's GOGC is left to work as Go documents it.
func paceCollector() (ballast [][]byte) {
	if os.Getenv("GOGC") != "" {
		return nil
	}
	// In pieces, since Go clears the whole of an allocation that starts in used pages.
	for range leastGrowth * 100 / growthPercent {
		ballast = append(ballast, make([]byte, 1<<20))
	}
	debug.SetGCPercent(growthPercent)
	return ballast
}
