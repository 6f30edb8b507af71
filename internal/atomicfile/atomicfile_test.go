//go:build unix

package atomicfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func script(t *testing.T, mode fs.FileMode) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "script.py")
	check(t, os.WriteFile(path, []byte("old"), mode))
	check(t, os.Chmod(path, mode))
	return path
}

func wantAlone(t *testing.T, path, content string) {
	t.Helper()
	if got := string(must(os.ReadFile(path))); got != content {
		t.Errorf("the file holds %q, want %q", got, content)
	}
	if entries := must(os.ReadDir(filepath.Dir(path))); len(entries) != 1 {
		t.Errorf("the folder holds %v", entries)
	}
}

func TestReplaceKeepsLinkModeAndOwner(t *testing.T) {
	path := script(t, 0o764)
	if os.Geteuid() == 0 {
		check(t, os.Chown(path, 1234, 4321))
	}
	before := must(os.Stat(path)).Sys().(*syscall.Stat_t)
	link := filepath.Join(t.TempDir(), "link.py")
	check(t, os.Symlink(path, link))

	check(t, Replace(link, []byte("old"), []byte("new")))

	wantAlone(t, path, "new")
	after := must(os.Stat(link)).Sys().(*syscall.Stat_t)
	if after.Mode != before.Mode || after.Uid != before.Uid || after.Gid != before.Gid {
		t.Errorf("mode or owner went from %+v to %+v", before, after)
	}
	if target := must(os.Readlink(link)); target != path {
		t.Errorf("the link points to %s", target)
	}
}

func TestReplaceRefuses(t *testing.T) {
	for _, c := range []struct {
		mode fs.FileMode
		old  string
		want error
	}{{0o644, "older", ErrChanged}, {0o444, "old", ErrReadOnly}} {
		path := script(t, c.mode)
		if err := Replace(path, []byte(c.old), []byte("new")); !errors.Is(err, c.want) {
			t.Errorf("got %v, want %v", err, c.want)
		}
		wantAlone(t, path, "old")
	}
	if err := Replace(t.TempDir(), nil, nil); !errors.Is(err, ErrNotRegular) {
		t.Errorf("a folder: %v", err)
	}
	if err := Replace(filepath.Join(t.TempDir(), "gone"), nil, nil); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a missing file: %v", err)
	}
}

func TestWriteCreatesThroughADanglingLink(t *testing.T) {
	dir := t.TempDir()
	check(t, os.Mkdir(filepath.Join(dir, "out"), 0o755))
	check(t, os.Symlink("out/new.py", filepath.Join(dir, "link.py")))
	t.Chdir(dir)
	for _, content := range []string{"first", "second"} {
		check(t, Write("link.py", []byte(content)))
		wantAlone(t, "out/new.py", content)
	}
	if err := Write("missing/new.py", nil); !errors.Is(err, fs.ErrNotExist) || !strings.Contains(err.Error(), "missing/new.py") {
		t.Errorf("a missing folder: %v", err)
	}
}

func TestWriteToDescriptors(t *testing.T) {
	reader, writer, err := os.Pipe()
	check(t, err)
	log := must(os.OpenFile(script(t, 0o644), os.O_WRONLY|os.O_APPEND, 0))
	for _, stream := range []*os.File{writer, log} {
		check(t, Write(fmt.Sprintf("/dev/fd/%d", stream.Fd()), []byte("+new")))
		check(t, stream.Close())
	}
	if got := string(must(io.ReadAll(reader))); got != "+new" {
		t.Errorf("the pipe gave %q", got)
	}
	wantAlone(t, log.Name(), "old+new")
}

// The child processes below are this test binary, entering here.
func TestMain(m *testing.M) {
	path := os.Getenv("ATOMICFILE_TEST_PATH")
	switch os.Getenv("ATOMICFILE_TEST_CHILD") {
	case "full":
		must(0, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 100, Max: 100}))
		fmt.Print(Replace(path, []byte("old"), large('a')))
		syscall.Exit(0)
	case "busy":
		for i := range 200 {
			must(0, Write(path, large(byte(i))))
			fmt.Print(".")
		}
		syscall.Exit(0)
	}
	m.Run()
}

func large(fill byte) []byte { return bytes.Repeat([]byte{fill}, 1<<20) }

func child(role, path string) *exec.Cmd {
	cmd := exec.Command(must(os.Executable()))
	cmd.Env = append(os.Environ(), "ATOMICFILE_TEST_CHILD="+role, "ATOMICFILE_TEST_PATH="+path)
	return cmd
}

func TestFailedWriteLosesNothing(t *testing.T) {
	path := script(t, 0o644)
	if got, want := string(must(child("full", path).Output())), "write "+path+": file too large"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	wantAlone(t, path, "old")
}

func TestKillLeavesAWholeFile(t *testing.T) {
	for writes := 1; writes <= 5; writes++ {
		path := script(t, 0o644)
		cmd := child("busy", path)
		progress := must(cmd.StdoutPipe())
		check(t, cmd.Start())
		must(io.ReadFull(progress, make([]byte, writes)))
		check(t, cmd.Process.Kill())
		_ = cmd.Wait()
		if got := must(os.ReadFile(path)); len(got) == 0 || !bytes.Equal(got, large(got[0])) {
			t.Errorf("a kill left %d bytes of mixed or partial content", len(got))
		}
	}
}
