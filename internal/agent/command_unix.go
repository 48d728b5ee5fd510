//go:build unix

package agent

import (
	"os/exec"
	"syscall"
)

// cancelAsGroup makes cancelling end the program's children too.
func cancelAsGroup(process *exec.Cmd) {
	process.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	process.Cancel = func() error { return syscall.Kill(-process.Process.Pid, syscall.SIGKILL) }
}
