//go:build !unix

package agent

import "os/exec"

// cancelAsGroup has no process groups to use here, so cancelling ends the program alone.
func cancelAsGroup(*exec.Cmd) {}
