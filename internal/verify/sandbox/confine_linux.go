package sandbox

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"sync"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Landlock does not cover a file's mode, owner and times.
const holdsPrograms = false

// confine runs cmd from a thread that has given up the rights which the program must not have.
func (s *Sandbox) confine(cmd *exec.Cmd, online bool, denied func(), trace *Trace) error {
	cmd.SysProcAttr = cmp.Or(cmd.SysProcAttr, &syscall.SysProcAttr{})
	cmd.SysProcAttr.Pdeathsig = syscall.SIGKILL
	return onSpareThread(func() error {
		var files []unix.SockFilter
		if s.View == Copy {
			files = fileFilter()
			if err := allowWritesOnlyIn(s.Tree, s.Shared); err != nil {
				return fmt.Errorf("cannot protect your files, with neither an overlay mount nor Landlock: %w", err)
			}
		}
		if !s.WatchesNetwork {
			return runSession(cmd)
		}
		listener, err := intercept(files)
		if err != nil {
			return err
		}
		defer func() { _ = unix.Close(listener) }()
		ctx, stop := context.WithCancel(context.Background())
		var watching sync.WaitGroup
		watching.Go(func() { s.watch(ctx, listener, online, denied, trace) })
		err = runSession(cmd)
		stop()
		watching.Wait()
		return err
	})
}

// onSpareThread lets work restrict its thread. The thread stays locked, so Go never uses it again.
func onSpareThread(work func() error) error {
	done := make(chan error)
	go func() {
		runtime.LockOSThread()
		if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
			done <- err
			return
		}
		done <- work()
	}()
	return <-done
}

// allowWritesOnlyIn has Landlock deny every other write to this thread and all that it starts.
func allowWritesOnlyIn(folders ...string) error {
	version, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, 0, 0, unix.LANDLOCK_CREATE_RULESET_VERSION)
	if errno != 0 {
		return errno
	}
	const removeAndMake = unix.LANDLOCK_ACCESS_FS_MAKE_SYM<<1 - unix.LANDLOCK_ACCESS_FS_REMOVE_DIR
	rights := uint64(unix.LANDLOCK_ACCESS_FS_WRITE_FILE | removeAndMake)
	if version >= 2 {
		rights |= unix.LANDLOCK_ACCESS_FS_REFER
	}
	if version >= 3 {
		rights |= unix.LANDLOCK_ACCESS_FS_TRUNCATE
	}
	handled := unix.LandlockRulesetAttr{Handled_access_fs: rights}
	ruleset, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET,
		uintptr(unsafe.Pointer(&handled)), unsafe.Sizeof(handled), 0)
	if errno != 0 {
		return errno
	}
	defer func() { _ = unix.Close(int(ruleset)) }()

	allowed := map[string]uint64{os.DevNull: unix.LANDLOCK_ACCESS_FS_WRITE_FILE}
	for _, folder := range folders {
		allowed[folder] = rights
	}
	for path, rights := range allowed {
		descriptor, err := unix.Open(path, unix.O_PATH|unix.O_CLOEXEC, 0)
		if err != nil {
			return err
		}
		rule := unix.LandlockPathBeneathAttr{Allowed_access: rights, Parent_fd: int32(descriptor)}
		_, _, errno := unix.Syscall6(unix.SYS_LANDLOCK_ADD_RULE,
			ruleset, unix.LANDLOCK_RULE_PATH_BENEATH, uintptr(unsafe.Pointer(&rule)), 0, 0, 0)
		_ = unix.Close(descriptor)
		if errno != 0 {
			return errno
		}
	}
	if _, _, errno := unix.Syscall(unix.SYS_LANDLOCK_RESTRICT_SELF, ruleset, 0, 0); errno != 0 {
		return errno
	}
	return nil
}
