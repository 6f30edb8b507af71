package engine

import (
	"os/exec"
	"runtime"
	"syscall"
)

// tieToParent has the kernel end the program if magicpush is killed. The kernel watches the thread
// that started it, so that thread is held until release.
func tieToParent(command *exec.Cmd) (release func()) {
	runtime.LockOSThread()
	command.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	return runtime.UnlockOSThread
}
