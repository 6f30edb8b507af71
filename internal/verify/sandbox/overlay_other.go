//go:build !linux

package sandbox

import (
	"context"
	"errors"
	"io/fs"
	"os/exec"
)

func (s *Sandbox) tryOverlay(context.Context) bool { return false }

func (s *Sandbox) prepareOverlay(*exec.Cmd, Program) error { return errors.ErrUnsupported }

func hiddenBy(string, string, fs.FileInfo) []string { return nil }

func canWatchNetwork() bool { return false }
