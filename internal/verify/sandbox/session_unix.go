//go:build unix

package sandbox

import (
	"cmp"
	"os"
	"os/exec"
	"syscall"
)

// runSession runs cmd away from the terminal, and then ends the processes that it left behind.
func runSession(cmd *exec.Cmd) error {
	cmd.SysProcAttr = cmp.Or(cmd.SysProcAttr, &syscall.SysProcAttr{})
	cmd.SysProcAttr.Setsid = true
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	if err := cmd.Start(); err != nil {
		return err
	}
	err := cmd.Wait()
	_ = cmd.Cancel() // it fails only when all have ended
	return err
}

func makeWritable(folder string) error { return os.Mkdir(folder, 0o755) }
