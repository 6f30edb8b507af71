package verify

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"magicpush/internal/gitignore"
	"magicpush/internal/session"
	"magicpush/internal/verify/sandbox"
)

//go:embed runner/*.py
var runner embed.FS

const runnerPackage = "magicpush_verify"

// A workspace is a sandbox with the runner in it, ready for each form of one script.
type workspace struct {
	*sandbox.Sandbox
	request     Request
	python      string
	script, dir string // the real paths of the script, and of the folder in which it runs
}

func newWorkspace(ctx context.Context, request Request) (*workspace, error) {
	python, err := exec.LookPath(cmp.Or(request.Python, "python3"))
	if err != nil && request.Python == "" {
		python, err = exec.LookPath("python")
	}
	if err == nil {
		python, err = filepath.Abs(python)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot find Python: %w", err)
	}
	w := &workspace{request: request, python: python}
	if w.script, err = sandbox.Resolve(request.Script); err != nil {
		return nil, err
	}
	if session.IsNotebook(request.Script) {
		w.dir = filepath.Dir(w.script) // as in Jupyter
	} else if w.dir, err = sandbox.Resolve("."); err != nil {
		return nil, err
	}

	project := sandbox.Project{Skip: session.IsForeign}
	for _, folder := range []string{w.dir, filepath.Dir(w.script), gitignore.Repository(w.dir)} {
		if folder != "" && folder != "/" { // the whole system is no project
			project.Folders = append(project.Folders, folder)
		}
	}
	if home, err := os.UserHomeDir(); err == nil {
		for _, cache := range []string{".cache/matplotlib", ".config/matplotlib", ".matplotlib"} {
			project.Caches = append(project.Caches, filepath.Join(home, cache))
		}
	}
	if w.Sandbox, err = sandbox.New(ctx, request.view, project); err != nil {
		return nil, err
	}
	if err := w.unpackRunner(project); err != nil {
		return nil, errors.Join(err, w.Remove())
	}
	return w, nil
}

func (w *workspace) unpackRunner(project sandbox.Project) error {
	file, err := filepath.Abs(w.request.Script)
	if err != nil {
		return err
	}
	name, tree := w.request.Script, ""
	if w.View == sandbox.Copy {
		file, tree = w.Path(w.script), w.Tree
		if filepath.IsAbs(name) {
			name = file
		}
	}
	request, err := json.Marshal(map[string]any{
		"Name": w.request.Script, "Script": w.Path(w.script), "RealScript": w.script, "File": file,
		"Args": append([]string{name}, w.request.Args...), "Unconfined": w.request.Unconfined,
		"Profile": w.request.profile, "Time": time.Now().Unix(), "Seed": rand.Text(),
		"Tree": tree, "Folders": project.Folders, "ReadOnly": w.ReadOnly,
		"HoldsPrograms": w.HoldsPrograms(), "WatchesNetwork": w.WatchesNetwork,
	})
	if err != nil {
		return err
	}
	files, err := fs.Sub(runner, "runner")
	if err != nil {
		return err
	}
	return errors.Join(os.CopyFS(w.path(runnerPackage), files), os.WriteFile(w.path("request.json"), request, 0o600),
		os.WriteFile(w.path("sitecustomize.py"), []byte("import "+runnerPackage+".startup\n"), 0o600))
}

func (w *workspace) path(name string) string { return filepath.Join(w.Shared, name) }

// command calls main() in one of the runner's modules.
func (w *workspace) command(module string) []string {
	const start = "import sys; sys.path = [p for p in sys.path if p] + [sys.argv[1]]; from %s.%s import main; main()"
	return []string{w.python, "-B", "-c", fmt.Sprintf(start, runnerPackage, module), w.Shared}
}

func (w *workspace) environment() []string {
	modules := append([]string{w.Shared}, filepath.SplitList(os.Getenv("PYTHONPATH"))...)
	return append(os.Environ(), "PYTHONPATH="+strings.Join(modules, string(filepath.ListSeparator)),
		"MPLBACKEND=module://"+runnerPackage+".figures", "PYTHONIOENCODING=utf-8", "PYTHONDONTWRITEBYTECODE=1",
		"PYTHONHASHSEED=0", "SOURCE_DATE_EPOCH=0", "TQDM_DISABLE=1")
}

// run puts a form in the script's place, where its workers and `inspect` find it too, and runs it.
func (w *workspace) run(ctx context.Context, source []byte) (*outcome, error) {
	running, stop := context.WithCancel(ctx)
	defer stop()
	go w.stopOnRefusal(running, stop)

	files := map[string][]byte{w.script: source}
	maps.Copy(files, w.request.Modules)
	var stdout, stderr bytes.Buffer
	result := &outcome{start: time.Now()}
	trace, err := w.Run(running, sandbox.Program{
		Args: w.command("run"), Env: w.environment(), Dir: w.dir, Stdout: &stdout, Stderr: &stderr,
		Files: files, Online: w.request.Unconfined,
	})
	if err = cmp.Or(ctx.Err(), err); err != nil {
		return nil, err
	}
	result.end, result.changes = time.Now(), outputs(trace.Changes)
	result.stdout = slices.Collect(strings.Lines(stdout.String()))
	result.stderr = slices.Collect(strings.Lines(stderr.String()))

	refusals, err1 := takeLines[Refusal](w.path("refusal.json"))
	effects, err2 := takeLines[Effect](w.path("uncompared.json"))
	reports, err3 := takeLines[report](w.path("report.json"))
	figures, err4 := takeLines[string](w.path("figures.json"))
	if err := errors.Join(err1, err2, err3, err4); err != nil {
		return nil, err
	}
	if len(refusals) > 0 {
		return nil, &refusals[0]
	}
	if len(reports) > 0 {
		result.report = reports[0]
	}
	for _, address := range trace.Connections {
		effects = append(effects, Effect{w.request.Script, "connects to " + address})
	}
	if len(trace.Connections) > 0 && !w.request.Unconfined {
		effects[0].Position = cmp.Or(result.ErrorPosition, effects[0].Position)
		return nil, &Refusal{effects[0], true}
	}
	for _, path := range trace.Denied {
		if path != w.script && !cache.MatchString(path) { // the runner tries the script, to test the protection
			action := "tries to change " + path + ", of which verify has no copy on this system"
			effects = append(effects, Effect{w.request.Script, action})
		}
	}
	result.figures, result.uncompared = figures, effects
	if trace.Exit != nil || len(reports) == 0 {
		lastWords := strings.Join(result.stderr[max(0, len(result.stderr)-1):], "")
		result.Error = fmt.Sprintf("%s ended early (%v) %s", w.python, cmp.Or(trace.Exit, errNoReport), lastWords)
	}
	if result.ErrorPosition != "" {
		result.Error = result.ErrorPosition + ": " + result.Error
	}
	result.Error = strings.ReplaceAll(strings.TrimSpace(result.Error), w.Tree, "")
	return result, nil
}

var errNoReport = errors.New("no report")

// stopOnRefusal ends a script whose worker was stopped, since it might wait for that worker for ever.
func (w *workspace) stopOnRefusal(ctx context.Context, stop func()) {
	for tick := time.Tick(100 * time.Millisecond); ctx.Err() == nil; <-tick {
		if info, err := os.Stat(w.path("refusal.json")); err == nil && info.Size() > 0 {
			stop()
		}
	}
}

// takeLines reads and removes a file of JSON values, if the runner wrote it.
func takeLines[T any](path string) (values []T, _ error) {
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	for line := range bytes.Lines(data) {
		var value T
		if err := json.Unmarshal(line, &value); err != nil {
			return nil, err
		}
		values = append(values, value)
	}
	return values, os.Remove(path)
}
