//go:build unix

package smt

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"magicpush/internal/testenv"
)

// fakeSolver answers the greeting with greeting and runs onQuery for each later check-sat. It and a
// child of its own hold a pipe open, which therefore ends only when both are gone.
const fakeSolver = `#!/bin/sh
exec 3>"$0.alive"
echo started >&3
sleep 600 >/dev/null &
while read -r line; do
	case $line in
	'(echo "end1")') GREETING; echo end1; greeted=yes ;;
	'(echo "'*) line=${line#*\"}; echo "${line%\"*}" ;;
	'(check-sat)') if [ -n "$greeted" ]; then QUERY; fi ;;
	'(get-value'*) echo '((x0 what))' ;;
	esac
done
`

func TestBrokenSolverIsUnknownAndLeavesNoProcess(t *testing.T) {
	const sane = "echo sat; echo unsat"
	for name, c := range map[string]struct {
		greeting, query string
		timeout         time.Duration
	}{
		"always unsat":    {"echo unsat; echo unsat", "echo unsat", patience},
		"always sat":      {"echo sat; echo sat", "echo sat", patience},
		"exits at once":   {"exit 1", ":", patience},
		"killed":          {sane, "kill -9 $$", patience},
		"killed mid-line": {sane, "printf unsat; kill -9 $$", patience},
		"hung":            {sane, "sleep 600", 500 * time.Millisecond},
		"silent":          {sane, ":", patience},
		"garbled":         {sane, "echo unsatisfied", patience},
		"error":           {sane, `echo '(error "line 3")'; echo unsat`, patience},
		"garbled model":   {sane, "echo sat", patience},
		"endless":         {sane, "yes unsat", patience},
	} {
		t.Run(name, func(t *testing.T) {
			path := filepath.Join(t.TempDir(), "z3")
			if err := os.WriteFile(path, []byte(strings.NewReplacer("GREETING", c.greeting, "QUERY", c.query).Replace(fakeSolver)), 0o755); err != nil {
				t.Fatal(err)
			}
			alive := watchPipe(t, path+".alive")
			solver := &Solver{Path: path, Timeout: c.timeout}
			for bound := range int64(maxFailures + 2) {
				if got := solver.Prove("", Less(x, Int(bound)), x); got.Verdict != Unknown || got.Values != nil {
					t.Errorf("got %v", got)
				}
			}
			if solver.Failure() == nil || solver.Err() != nil {
				t.Errorf("Failure is %v and Err is %v", solver.Failure(), solver.Err())
			}
			if starts := strings.Count(alive(), "started"); starts == 0 || starts > maxFailures {
				t.Errorf("it was started %d times", starts)
			}
		})
	}
}

// watchPipe makes a named pipe. The result waits until no process holds it, and returns what was written.
func watchPipe(t *testing.T, path string) func() string {
	if err := syscall.Mkfifo(path, 0o600); err != nil {
		t.Fatal(err)
	}
	pipe, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = pipe.Close() })
	return func() string {
		_ = pipe.SetReadDeadline(time.Now().Add(10 * time.Second)) // without deadlines, the read fails at once instead
		written, err := io.ReadAll(pipe)
		if err != nil {
			t.Errorf("a process is left: %v", err)
		}
		return string(written)
	}
}

func TestKilledZ3IsStartedAgain(t *testing.T) {
	solver := &Solver{Path: testenv.Z3(t)}
	defer solver.Close()
	solver.Prove("", Flag("p"))
	if err := solver.child.command.Process.Kill(); err != nil {
		t.Fatal(err)
	}
	if got := solver.Prove("", valid).Verdict; got != Unknown {
		t.Errorf("the dead solver answered %v", got)
	}
	if got := solver.Prove("", valid).Verdict; got != Proved {
		t.Errorf("the new solver answered %v", got)
	}
}

func TestProgramThatCannotStart(t *testing.T) {
	solver := &Solver{Path: t.TempDir()}
	if got := solver.Prove("", valid).Verdict; got != Unknown || solver.Failure() == nil {
		t.Errorf("got %v, %v", got, solver.Failure())
	}
}
