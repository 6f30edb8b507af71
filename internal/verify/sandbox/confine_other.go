//go:build unix && !linux && !darwin

package sandbox

import (
	"errors"
	"os/exec"
)

const holdsPrograms = false

func (s *Sandbox) confine(*exec.Cmd, bool, func(), *Trace) error {
	return errors.New("this system offers no way to protect your files")
}
