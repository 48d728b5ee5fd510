//go:build !unix

package overload

import "math"

func fileLimit() int { return math.MaxInt }
