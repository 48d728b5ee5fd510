//go:build unix

package overload

import (
	"math"
	"syscall"
)

// fileLimit is how many descriptors the process may hold. Go has already raised it as far as it may.
func fileLimit() int {
	var limit syscall.Rlimit
	if syscall.Getrlimit(syscall.RLIMIT_NOFILE, &limit) != nil {
		return math.MaxInt
	}
	return int(min(limit.Cur, math.MaxInt32))
}
