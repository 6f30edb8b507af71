package sandbox

import (
	"cmp"
	"os"
	"os/exec"
	"syscall"
	"unsafe"

	"golang.org/x/sys/windows"
)

// Integrity levels do not cover FAT disks and network shares, which a program that nothing checks could write.
const holdsPrograms = false

// makeWritable labels a new folder, and all that it will hold, as open to programs of low integrity.
func makeWritable(folder string) error {
	descriptor, err := windows.SecurityDescriptorFromString("S:(ML;OICI;NW;;;LW)")
	if err = cmp.Or(err, os.Mkdir(folder, 0o755)); err != nil {
		return err
	}
	label, _, err := descriptor.SACL()
	if err != nil {
		return err
	}
	return windows.SetNamedSecurityInfo(folder, windows.SE_FILE_OBJECT, windows.LABEL_SECURITY_INFORMATION,
		nil, nil, nil, label)
}

// confine runs cmd at low integrity, at which Windows denies it writes to the user's files.
func (s *Sandbox) confine(cmd *exec.Cmd, _ bool, _ func(), _ *Trace) error {
	var own, token windows.Token
	if err := windows.OpenProcessToken(windows.CurrentProcess(), windows.TOKEN_DUPLICATE, &own); err != nil {
		return err
	}
	defer func() { _ = own.Close() }()
	err := windows.DuplicateTokenEx(own, windows.MAXIMUM_ALLOWED, nil, windows.SecurityImpersonation,
		windows.TokenPrimary, &token)
	if err != nil {
		return err
	}
	defer func() { _ = token.Close() }()
	low, err := windows.CreateWellKnownSid(windows.WinLowLabelSid)
	if err != nil {
		return err
	}
	label := windows.Tokenmandatorylabel{
		Label: windows.SIDAndAttributes{Sid: low, Attributes: windows.SE_GROUP_INTEGRITY},
	}
	err = windows.SetTokenInformation(token, windows.TokenIntegrityLevel, (*byte)(unsafe.Pointer(&label)), label.Size())
	if err != nil {
		return err
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{Token: syscall.Token(token)}
	return cmd.Run()
}
