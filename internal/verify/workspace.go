package verify

import (
	"bytes"
	"cmp"
	"context"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"time"
)

//go:embed runner/*.py
var runner embed.FS

const runnerPackage = "magicpush_verify"

// A workspace is the temporary folder that holds the runner and all that the runs write.
type workspace struct {
	request Request
	python  string
	dir     string
}

// An outcome is all that one run showed. The exported fields come from runner/report.py.
type outcome struct {
	Refusal                    *Refusal
	Error                      string
	Warnings, Figures, Deleted []string
	Nanoseconds, PeakBytes     int64

	stdout, stderr []string
	written        map[string]string // from the path that the script meant to where the content is
}

func (o *outcome) cost() Cost { return Cost{time.Duration(o.Nanoseconds), o.PeakBytes} }

func (o *outcome) fileNames() (names []string) {
	for path := range o.written {
		names = append(names, shortName(path))
	}
	slices.Sort(names)
	return names
}

func newWorkspace(request Request) (*workspace, error) {
	python, err := exec.LookPath(cmp.Or(request.Python, "python3"))
	if err != nil && request.Python == "" {
		python, err = exec.LookPath("python")
	}
	if err != nil {
		return nil, fmt.Errorf("cannot find Python: %w", err)
	}
	dir, err := os.MkdirTemp("", "magicpush-verify-")
	if err != nil {
		return nil, err
	}
	space := &workspace{request: request, python: python, dir: dir}
	if err := space.unpackRunner(); err != nil {
		return nil, errors.Join(err, space.remove())
	}
	return space, nil
}

func (w *workspace) unpackRunner() error {
	// The runner compares paths as text, and the temporary folder may be behind a link.
	dir, err := filepath.EvalSymlinks(w.dir)
	if err != nil {
		return err
	}
	if dir, err = filepath.Abs(dir); err != nil {
		return err
	}
	w.dir = dir
	files, err := fs.Sub(runner, "runner")
	if err != nil {
		return err
	}
	return os.CopyFS(w.path(runnerPackage), files)
}

func (w *workspace) path(name string) string { return filepath.Join(w.dir, name) }

func (w *workspace) remove() error { return os.RemoveAll(w.dir) }

// command calls main() in one of the runner's modules.
func (w *workspace) command(ctx context.Context, module string, args ...string) *exec.Cmd {
	start := fmt.Sprintf("import sys; sys.path[:1] = [sys.argv.pop(1)] + [p for p in sys.path[:1] if p]; from %s.%s import main; main()",
		runnerPackage, module)
	cmd := exec.CommandContext(ctx, w.python, append([]string{"-B", "-c", start, w.dir}, args...)...)
	cmd.WaitDelay = time.Second // an unconfined script's children may hold its output open
	cmd.Env = append(os.Environ(),
		"MPLBACKEND=module://"+runnerPackage+".figures", "TMPDIR="+w.path("scratch"), "PYTHONIOENCODING=utf-8",
		"PYTHONHASHSEED=0", "SOURCE_DATE_EPOCH=0", "TQDM_DISABLE=1")
	return cmd
}

// run gives every form the same folders, so that a printed path cannot differ, and then moves the overlay to name.
func (w *workspace) run(ctx context.Context, name string, source []byte) (*outcome, error) {
	overlay, scratch, report := w.path("overlay"), w.path("scratch"), w.path(name+".json")
	request, err := json.Marshal(map[string]any{
		"Script": w.request.Script, "Args": w.request.Args, "Unconfined": w.request.Unconfined,
		"Source": w.path("source"), "Overlay": overlay, "Scratch": scratch, "Report": report,
	})
	if err = errors.Join(err, os.Mkdir(overlay, 0o700), os.MkdirAll(scratch, 0o700),
		os.WriteFile(w.path("source"), source, 0o600), os.WriteFile(w.path("request"), request, 0o600)); err != nil {
		return nil, err
	}

	var stdout, stderr bytes.Buffer
	cmd := w.command(ctx, "run", w.path("request"))
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	exit := cmd.Run()
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	result := &outcome{stdout: printedLines(stdout.String(), overlay), stderr: printedLines(stderr.String(), overlay)}
	data, err := os.ReadFile(report)
	if err == nil {
		err = json.Unmarshal(data, result)
	}
	if result.Refusal != nil {
		return nil, result.Refusal
	}
	if _, failed := errors.AsType[*exec.ExitError](exit); failed || err != nil {
		lastWords := strings.Join(result.stderr[max(0, len(result.stderr)-1):], "")
		result.Error = strings.TrimSpace(fmt.Sprintf("%s ended early (%v) %s", w.python, cmp.Or(exit, errNoReport), lastWords))
	}
	result.Error = strings.ReplaceAll(result.Error, overlay, "")

	if err := errors.Join(os.Rename(overlay, w.path(name)), os.RemoveAll(scratch)); err != nil {
		return nil, err
	}
	result.written, err = writtenFiles(w.path(name))
	return result, err
}

var errNoReport = errors.New("no report")

// Object addresses and the logging module's time stamps differ in any two runs.
var (
	address = regexp.MustCompile(`\b0x[0-9a-fA-F]{9,}`)
	logTime = regexp.MustCompile(`(?m)^\[?\d{4}-\d\d-\d\d \d\d:\d\d:\d\d,\d{3}\b`)
)

func printedLines(text, overlay string) []string {
	text = address.ReplaceAllString(strings.ReplaceAll(text, overlay, ""), "0x")
	return slices.Collect(strings.Lines(logTime.ReplaceAllString(text, "TIME")))
}

// matplotlib writes this cache on its first use.
var fontCache = regexp.MustCompile(`^fontlist-v.*\.json$`)

func writtenFiles(overlay string) (map[string]string, error) {
	files := map[string]string{}
	err := filepath.WalkDir(overlay, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && !fontCache.MatchString(entry.Name()) {
			meant := strings.TrimPrefix(path, overlay)
			if runtime.GOOS == "windows" {
				meant = meant[1:2] + ":" + meant[2:]
			}
			files[meant] = path
		}
		return err
	})
	return files, err
}

// shortName is relative for a path under the current folder.
func shortName(path string) string {
	if here, err := os.Getwd(); err == nil {
		if here, err = filepath.EvalSymlinks(here); err == nil {
			return strings.TrimPrefix(path, here+string(filepath.Separator))
		}
	}
	return path
}
