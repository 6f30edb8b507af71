//go:build linux

package sandbox

import (
	"bytes"
	"context"
	"io"
	"maps"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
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

func shell(dir, script string) string {
	cmd := exec.Command("/bin/sh", "-ec", script)
	cmd.Dir = dir
	return string(must(cmd.Output()))
}

// project makes a sandbox for ROOT/project, and fails the test if anything under ROOT changes.
func project(t *testing.T, view View) (_ *Sandbox, root string) {
	t.Helper()
	root = filepath.Join(must(Resolve(t.TempDir())), "a, b:c")
	must(0, os.Mkdir(root, 0o755))
	shell(root, `mkdir -p project/old project/again project/venv outside
for f in project/in project/opened project/old/a project/again/a project/venv/a outside/kept; do echo $f > $f; done
ln outside/kept project/hard; ln -s "$PWD/outside/kept" project/soft; ln -s "$PWD/project/in" project/inner`)
	const state = `find . -printf '%p %m %T@ %s\n' -type f -exec cat {} \;`
	before := shell(root, state)
	s := must(New(t.Context(), view, Project{
		Folders: []string{root + "/project"}, Skip: func(folder string) bool { return filepath.Base(folder) == "venv" },
	}))
	t.Cleanup(func() {
		if after := shell(root, state); after != before {
			t.Errorf("the real files changed\nbefore: %s\nafter: %s", before, after)
		}
		must(0, s.Remove())
	})
	if s.View != view {
		t.Fatal("the tests need a Linux that lets this user mount an overlay")
	}
	return s, root
}

// run gives what a shell script prints, and its changes as "path=content" or "-path".
func run(t *testing.T, s *Sandbox, root, script string) (printed string, changes []string) {
	t.Helper()
	var output strings.Builder
	trace := must(s.Run(t.Context(), Program{
		Args: []string{"/bin/sh", "-ec", script, root}, Env: os.Environ(), Dir: root + "/project",
		Stdout: &output, Stderr: &output, Files: map[string][]byte{root + "/project/in": []byte("given\n")},
	}))
	if trace.Exit != nil {
		t.Fatalf("%v: %s", trace.Exit, &output)
	}
	for _, path := range slices.Sorted(maps.Keys(trace.Changes)) {
		name, change := strings.TrimPrefix(path, root+"/"), trace.Changes[path]
		if content, _ := os.ReadFile(change.Content); change.Deleted {
			changes = append(changes, "-"+name)
		} else {
			changes = append(changes, name+"="+string(bytes.TrimSpace(content))+change.Target)
		}
	}
	return output.String(), changes
}

func TestChangesAreListedAndForgotten(t *testing.T) {
	for _, view := range []View{Overlay, Copy} {
		s, root := project(t, view)
		printed, got := run(t, s, root, `echo more >> inner; cat in ../outside/kept; echo x > hard; : 3<> opened
mv old/a moved; rm -r again; mkdir again; ln -s moved link; echo up > ../new; mkdir closed; chmod 0 closed`)
		want := []string{
			"new=up", "-project/again/a", "project/closed=", "project/hard=x", "project/in=given\nmore",
			"project/link=moved", "project/moved=project/old/a", "-project/old/a",
		}
		if printed != "given\nmore\noutside/kept\n" || !slices.Equal(got, want) {
			t.Errorf("view %d: printed %q, changed %q", view, printed, got)
		}
		if printed, got = run(t, s, root, "cat in old/a"); printed != "given\nproject/old/a\n" || got != nil {
			t.Errorf("view %d, the next run: printed %q, changed %q", view, printed, got)
		}
	}
}

const writeOutside = `for path in soft venv/a "$0/project/opened" "$0/outside/new"; do
  (echo x > "$path") 2>/dev/null || echo denied
done
rm "$0/project/old/a" 2>/dev/null || echo denied`

func TestOverlayHoldsEveryPath(t *testing.T) {
	s, root := project(t, Overlay)
	printed, got := run(t, s, root, writeOutside+"\nchmod 400 hard")
	want := []string{
		"outside/kept=x", "outside/new=x", "project/hard=outside/kept", "-project/old/a",
		"project/opened=x", "project/venv/a=x",
	}
	if printed != "" || !slices.Equal(got, want) {
		t.Errorf("printed %q, changed %q", printed, got)
	}
}

func TestCopyDeniesEveryOtherPath(t *testing.T) {
	s, root := project(t, Copy)
	if printed, got := run(t, s, root, writeOutside); printed != strings.Repeat("denied\n", 5) || got != nil {
		t.Errorf("printed %q, changed %q", printed, got)
	}
}

func TestServerAtAPathIsReachedOnlyOnline(t *testing.T) {
	s, _ := project(t, Overlay)
	folder := must(os.MkdirTemp("", "socket")) // the name of a socket must be short
	defer func() { must(0, os.RemoveAll(folder)) }()
	server := must(net.Listen("unix", folder+"/s"))
	defer func() { _ = server.Close() }()
	for _, online := range []bool{false, true} {
		trace := must(s.Run(t.Context(), Program{
			Args: []string{must(os.Executable())}, Env: []string{"SANDBOX_TEST_DIAL=" + folder + "/s"},
			Dir: "/", Online: online,
		}))
		if (trace.Exit == nil) != online || !slices.Equal(trace.Connections, []string{folder + "/s"}) {
			t.Errorf("online %v: got %+v", online, trace)
		}
	}
}

func TestMain(m *testing.M) {
	if path := os.Getenv("SANDBOX_TEST_DIAL"); path != "" {
		must(net.Dial("unix", path))
		return
	}
	m.Run()
}

func TestCancelEndsAllProcesses(t *testing.T) {
	for _, view := range []View{Overlay, Copy} {
		s, root := project(t, view)
		read, write, err := os.Pipe()
		must(0, err)
		ctx, cancel := context.WithCancel(t.Context())
		go func() {
			must(read.Read(make([]byte, 1)))
			cancel()
		}()
		script := []string{"/bin/sh", "-c", "(sleep 30; echo survived >&2) & printf .; wait"}
		must(s.Run(ctx, Program{Args: script, Env: os.Environ(), Dir: root, Stdout: write, Stderr: write}))
		must(0, write.Close())
		if rest := must(io.ReadAll(read)); len(rest) > 0 {
			t.Errorf("view %d: %s", view, rest)
		}
	}
}

// Root mounts directly, and other users in a user namespace, so root runs these tests as another user too.
func TestWithoutRoot(t *testing.T) {
	if os.Getuid() != 0 {
		t.Skip("the other tests have run without root")
	}
	home := must(os.MkdirTemp("", "user"))
	defer func() { must(0, os.RemoveAll(home)) }()
	must(0, os.Chown(home, 4321, 4321))
	shell(home, "cp '"+must(os.Executable())+"' tests")
	cmd := exec.Command(home + "/tests")
	cmd.Dir, cmd.Env = home, []string{"HOME=" + home, "PATH=/usr/bin:/bin"}
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: 4321, Gid: 4321}}
	if output, err := cmd.CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, output)
	}
}
