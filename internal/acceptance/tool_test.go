package acceptance

import (
	"bytes"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"magicpush/internal/testenv"
)

// hangTimeout tells a hang from a slow machine. It is no measure of speed.
const hangTimeout = 2 * time.Minute

// exit is how a program ended.
type exit struct {
	status         int
	stdout, stderr string
}

// run runs a program in a folder, with the newest Z3 for magicpush to find.
func run(t *testing.T, folder string, command ...string) exit {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), hangTimeout)
	defer cancel()
	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, command[0], command[1:]...)
	cmd.Dir, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = folder, &stdout, &stderr, time.Second
	cmd.Env = append(os.Environ(), "MAGICPUSH_Z3="+testenv.Z3(t))
	err := cmd.Run()
	if ctx.Err() != nil {
		t.Fatalf("%v gives no answer in %v", command, hangTimeout)
	}
	if cmd.ProcessState == nil {
		t.Fatal(err)
	}
	return exit{cmd.ProcessState.ExitCode(), stdout.String(), stderr.String()}
}

// folderWith returns a temporary folder that holds the given files.
func folderWith(t *testing.T, files map[string]string) string {
	t.Helper()
	folder := t.TempDir()
	for name, text := range files {
		if err := os.WriteFile(filepath.Join(folder, name), []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return folder
}

// runPython runs a helper that may import oracle.py, and returns what it prints. The test's own deadline bounds it.
func runPython(t *testing.T, python string, args ...string) string {
	t.Helper()
	var stderr bytes.Buffer
	cmd := exec.CommandContext(t.Context(), python, append([]string{"-B"}, args...)...)
	cmd.Env = append(os.Environ(), "MAGICPUSH_Z3="+testenv.Z3(t), "PYTHONPATH="+filepath.Join(testenv.Root(), "testdata"))
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s%s", args[0], err, out, &stderr)
	}
	return string(out)
}

// underEachPandas runs a helper that fails the test by its exit status.
func underEachPandas(t *testing.T, args ...string) {
	for name, python := range map[string]string{"pandas2": testenv.Python2(t), "pandas3": testenv.Python3(t)} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			t.Log(runPython(t, python, args...))
		})
	}
}
