package sandbox

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sys/unix"
)

// A fileCall is a system call that changes a path. Landlock denies it in silence, so seccomp tells us of it.
type fileCall struct {
	path     int  // the position of the path. At 1, a folder's descriptor comes before it.
	opens    bool // the flags come after the path
	needsOld bool // it can only change a path that exists
}

const writeFlags = unix.O_WRONLY | unix.O_RDWR | unix.O_CREAT | unix.O_TRUNC

var fileCalls = func() map[uint32]fileCall {
	calls := map[uint32]fileCall{
		unix.SYS_OPENAT: {path: 1, opens: true}, unix.SYS_MKDIRAT: {path: 1}, unix.SYS_UNLINKAT: {path: 1, needsOld: true},
	}
	if runtime.GOARCH == "amd64" { // newer architectures lack these, and so do their constants
		const open, mkdir, rmdir, unlink = 2, 83, 84, 87
		calls[open], calls[mkdir] = fileCall{opens: true}, fileCall{}
		calls[rmdir], calls[unlink] = fileCall{needsOld: true}, fileCall{needsOld: true}
	}
	return calls
}()

// fileFilter asks the listener about each of fileCalls but an open for reading. Other calls go on to what follows.
func fileFilter() (filter []unix.SockFilter) {
	for number, c := range fileCalls {
		body := []unix.SockFilter{notify}
		if c.opens {
			body = []unix.SockFilter{
				{Code: load, K: argumentsAt + 8*uint32(c.path+1)},
				{Code: unix.BPF_JMP | unix.BPF_JSET | unix.BPF_K, K: writeFlags, Jf: 1},
				notify, allow,
			}
		}
		filter = append(append(filter, unix.SockFilter{Code: jumpIfEqual, K: number, Jf: uint8(len(body))}), body...)
	}
	return filter
}

// deniedPath is the real path that a call would change if Landlock let it, or empty.
func (s *Sandbox) deniedPath(c *call, kind fileCall) string {
	raw := make([]byte, unix.PathMax)
	_ = c.read(raw, c.arguments[kind.path]) // the memory may end soon after the path
	name, _, _ := bytes.Cut(raw, []byte{0})
	path := string(name)
	if isDevice(path) {
		return ""
	}
	if !filepath.IsAbs(path) {
		folder := "cwd"
		if descriptor := int32(c.arguments[0]); kind.path == 1 && descriptor != unix.AT_FDCWD {
			folder = fmt.Sprint("fd/", descriptor)
		}
		path = fmt.Sprintf("/proc/%d/%s/%s", c.pid, folder, path)
	}
	above, last := filepath.Split(strings.TrimRight(path, "/"))
	above, err := filepath.EvalSymlinks(above)
	if err != nil {
		return "" // the call fails anyway
	}
	path = filepath.Join(above, last)
	if target, err := filepath.EvalSymlinks(path); err == nil && kind.opens {
		path = target
	}
	if isDevice(path) || within(path, s.dir) {
		return ""
	}
	_, err = os.Lstat(path)
	exists, creates := err == nil, !kind.needsOld
	if kind.opens {
		creates = c.arguments[kind.path+1]&unix.O_CREAT != 0
	}
	if exists && (kind.needsOld || kind.opens && !isDatabase(path)) || !exists && creates {
		return path
	}
	return ""
}

// isDevice is true of the paths that libraries try for their own needs, such as /dev/tty.
func isDevice(path string) bool {
	return slices.ContainsFunc([]string{"/dev", "/proc", "/sys"}, func(top string) bool { return within(path, top) })
}

// isDatabase is true of SQLite's files, which it opens for writing even to read.
func isDatabase(path string) bool {
	const magic = "SQLite format 3"
	file, err := os.OpenFile(path, os.O_RDONLY|unix.O_NONBLOCK, 0)
	if err != nil {
		return false
	}
	defer func() { _ = file.Close() }()
	head := make([]byte, len(magic))
	_, err = file.ReadAt(head, 0)
	return err == nil && string(head) == magic
}
