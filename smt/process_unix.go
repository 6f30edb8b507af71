//go:build unix

package smt

import (
	"os/exec"
	"syscall"
)

// isolate gives the child a process group, so that a wrapper script dies with all that it started.
func isolate(command *exec.Cmd) { command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} }

func terminate(command *exec.Cmd) {
	_ = syscall.Kill(-command.Process.Pid, syscall.SIGKILL) // it fails only when all have ended
}
