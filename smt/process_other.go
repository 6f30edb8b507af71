//go:build !unix

package smt

import "os/exec"

func isolate(*exec.Cmd) {}

func terminate(command *exec.Cmd) {
	_ = command.Process.Kill() // it fails only when the child has ended
}
