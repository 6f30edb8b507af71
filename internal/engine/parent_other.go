//go:build !linux

package engine

import "os/exec"

func tieToParent(*exec.Cmd) (release func()) { return func() {} }
