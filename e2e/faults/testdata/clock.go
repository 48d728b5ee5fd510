package cli

import (
	"os"
	"time"
)

// steppedNow is the machine's time, plus the duration in the file that CLOCK_OFFSET_FILE names.
// It is added to the test's own build by an overlay, and is in no release.
func steppedNow() time.Time {
	text, err := os.ReadFile(os.Getenv("CLOCK_OFFSET_FILE"))
	if err != nil {
		panic(err)
	}
	offset, err := time.ParseDuration(string(text))
	if err != nil {
		panic(err)
	}
	return time.Now().Add(offset)
}
