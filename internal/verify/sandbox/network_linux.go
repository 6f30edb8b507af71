package sandbox

import (
	"bytes"
	"context"
	"encoding/binary"
	"fmt"
	"net/netip"
	"os"
	"regexp"
	"slices"
	"unsafe"

	"golang.org/x/sys/unix"
)

// canWatchNetwork is false where another program already listens, as under WSL.
func canWatchNetwork() bool {
	return onSpareThread(func() error {
		listener, err := intercept(nil)
		if err != nil {
			return err
		}
		return unix.Close(listener)
	}) == nil
}

const (
	load, jumpIfEqual     = unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K
	numberAt, argumentsAt = 0, 16 // offsets in seccomp_data
)

var (
	notify = unix.SockFilter{Code: unix.BPF_RET, K: unix.SECCOMP_RET_USER_NOTIF}
	allow  = unix.SockFilter{Code: unix.BPF_RET, K: unix.SECCOMP_RET_ALLOW}
)

// intercept has seccomp ask the listener before this thread, or one that it starts, names a socket address
// or makes a call that the other filter picks.
func intercept(other []unix.SockFilter) (listener int, _ error) {
	filter := slices.Concat([]unix.SockFilter{{Code: load, K: numberAt}}, other, []unix.SockFilter{
		{Code: jumpIfEqual, K: unix.SYS_CONNECT, Jt: 4},
		{Code: jumpIfEqual, K: unix.SYS_BIND, Jt: 3},
		{Code: jumpIfEqual, K: unix.SYS_SENDTO, Jf: 3},
		{Code: load, K: argumentsAt + 8*5}, // the size of sendto's address
		{Code: jumpIfEqual, K: 0, Jt: 1},
		notify, allow,
	})
	program := unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}
	descriptor, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER,
		unix.SECCOMP_FILTER_FLAG_NEW_LISTENER|unix.SECCOMP_FILTER_FLAG_SPEC_ALLOW, uintptr(unsafe.Pointer(&program)))
	if errno != 0 {
		return 0, errno
	}
	return int(descriptor), nil
}

// The kernel's seccomp_notif and seccomp_notif_resp.
type (
	call struct {
		id        uint64
		pid, _    uint32
		number, _ uint32
		_         uint64
		arguments [6]uint64
	}
	verdict struct {
		id    uint64
		_     int64
		errno int32
		flags uint32
	}
)

// watch answers the listener until ctx ends, and traces the addresses and paths outside the program that it tried.
// Unless the program is online, it denies those addresses and calls denied.
func (s *Sandbox) watch(ctx context.Context, listener int, online bool, denied func(), trace *Trace) {
	own := map[string]bool{}
	for ctx.Err() == nil {
		ready := []unix.PollFd{{Fd: int32(listener), Events: unix.POLLIN}}
		var c call
		if n, _ := unix.Poll(ready, 20); n <= 0 || !ioctl(listener, unix.SECCOMP_IOCTL_NOTIF_RECV, unsafe.Pointer(&c)) {
			continue
		}
		answer := verdict{id: c.id, flags: unix.SECCOMP_USER_NOTIF_FLAG_CONTINUE}
		if kind, ok := fileCalls[c.number]; ok {
			if path := s.deniedPath(&c, kind); path != "" && !slices.Contains(trace.Denied, path) {
				trace.Denied = append(trace.Denied, path)
			}
		} else if address, local := c.address(); c.number == unix.SYS_BIND {
			own[address] = local
		} else if address != "" && !own[address] && !nameService.MatchString(address) {
			if !slices.Contains(trace.Connections, address) {
				trace.Connections = append(trace.Connections, address)
			}
			if !online {
				answer = verdict{id: c.id, errno: -int32(unix.EPERM)}
				denied()
			}
		}
		ioctl(listener, unix.SECCOMP_IOCTL_NOTIF_SEND, unsafe.Pointer(&answer)) // it fails if the caller has ended
	}
}

func ioctl(descriptor int, request uintptr, argument unsafe.Pointer) bool {
	_, _, errno := unix.Syscall(unix.SYS_IOCTL, uintptr(descriptor), request, uintptr(argument))
	return errno == 0
}

func (c *call) read(into []byte, pointer uint64) error {
	memory, err := os.Open(fmt.Sprintf("/proc/%d/mem", c.pid))
	if err == nil {
		_, err = memory.ReadAt(into, int64(pointer))
		_ = memory.Close()
	}
	return err
}

// address is empty for one that reaches no other program, and local for a Unix socket.
func (c *call) address() (_ string, local bool) {
	pointer, size := c.arguments[1], c.arguments[2]
	if c.number == unix.SYS_SENDTO {
		pointer, size = c.arguments[4], c.arguments[5]
	}
	raw := make([]byte, unix.SizeofSockaddrAny)
	if c.read(raw[:min(uint32(size), uint32(len(raw)))], pointer) != nil {
		return "an unknown address", false
	}
	port := binary.BigEndian.Uint16(raw[2:])
	switch binary.NativeEndian.Uint16(raw) {
	case unix.AF_INET:
		return netip.AddrPortFrom(netip.AddrFrom4([4]byte(raw[4:])), port).String(), false
	case unix.AF_INET6:
		return netip.AddrPortFrom(netip.AddrFrom16([16]byte(raw[8:])), port).String(), false
	case unix.AF_UNIX:
		if raw[2] == 0 {
			raw[2] = '@' // the usual mark of an abstract name
		}
		name, _, _ := bytes.Cut(raw[2:], []byte{0})
		return string(name), true
	}
	return "", false
}

// The C library asks these for the names of users and groups.
var nameService = regexp.MustCompile(`^(/var)?/(run|lib)/(nscd|nslcd|sss|systemd/userdb|samba)/`)
