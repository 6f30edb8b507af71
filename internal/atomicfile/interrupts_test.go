//go:build unix

package atomicfile

import (
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
	"time"
)

func TestAnInterruptWaitsForTheRename(t *testing.T) {
	const variable = "ATOMICFILE_INTERRUPTED"
	if path := os.Getenv(variable); path != "" {
		_ = swap(path, nil, []byte("new"), func() error {
			err := syscall.Kill(os.Getpid(), syscall.SIGTERM)
			time.Sleep(200 * time.Millisecond) // long enough to die of it
			return err
		})
		time.Sleep(time.Minute)
		return
	}
	path := filepath.Join(t.TempDir(), "script.py")
	child := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
	child.Env = append(os.Environ(), variable+"="+path)
	if err := child.Run(); err == nil || child.ProcessState.Sys().(syscall.WaitStatus).Signal() != syscall.SIGTERM {
		t.Errorf("the signal did not end the process: %v", err)
	}
	if entries, _ := os.ReadDir(filepath.Dir(path)); len(entries) != 1 || entries[0].Name() != "script.py" {
		t.Errorf("the folder holds %v", entries)
	}
}
