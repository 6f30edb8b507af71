package engine_test

import (
	"bufio"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"magicpush/internal/testenv"
)

// folder is a temporary folder with a script and its data.
type folder struct {
	*testing.T
	dir string
}

func newFolder(t *testing.T, files map[string]string) folder {
	t.Parallel()
	f := folder{t, t.TempDir()}
	for name, text := range files {
		f.write(name, text)
	}
	return f
}

func (f folder) write(name, text string) {
	if err := os.WriteFile(filepath.Join(f.dir, name), []byte(text), 0o700); err != nil {
		f.Fatal(err)
	}
}

func (f folder) read(name string) string {
	data, err := os.ReadFile(filepath.Join(f.dir, name))
	if err != nil {
		f.Fatal(err)
	}
	return string(data)
}

// take reads a file and removes it.
func (f folder) take(name string) string {
	text := f.read(name)
	if err := os.Remove(filepath.Join(f.dir, name)); err != nil {
		f.Fatal(err)
	}
	return text
}

func (f folder) command(program string, args ...string) *exec.Cmd {
	command := exec.CommandContext(f.Context(), program, args...)
	command.Dir, command.Env = f.dir, append(os.Environ(), "MAGICPUSH_Z3="+testenv.Z3(f), "PYTHONDONTWRITEBYTECODE=1", "TMPDIR="+f.TempDir())
	return command
}

func (f folder) python(args ...string) *exec.Cmd { return f.command(testenv.Python3(f), args...) }

func (f folder) run(args ...string) *exec.Cmd {
	return f.command(testenv.Binary(f), append([]string{"run", "--python", testenv.Python3(f)}, args...)...)
}

// ends runs a command, checks its exit status and returns all that it printed.
func (f folder) ends(status int, command *exec.Cmd) string {
	f.Helper()
	output, err := command.CombinedOutput()
	if command.ProcessState == nil || command.ProcessState.ExitCode() != status {
		f.Fatalf("%v: %v, want exit status %d\n%s", command.Args, err, status, output)
	}
	return string(output)
}

// streams runs a command that must succeed.
func (f folder) streams(command *exec.Cmd) (stdout, stderr string) {
	f.Helper()
	var errors strings.Builder
	command.Stderr = &errors
	output, err := command.Output()
	if err != nil {
		f.Fatalf("%v: %v\n%s", command.Args, err, &errors)
	}
	return string(output), errors.String()
}

// audited has each Python that a command starts end at once, with the status 9, at the first audit event for which
// a condition holds.
func (f folder) audited(command *exec.Cmd, condition string) *exec.Cmd {
	hook := folder{f.T, f.TempDir()}
	hook.write("sitecustomize.py", "import os, sys\nsys.addaudithook(lambda event, args: "+condition+" and os._exit(9))\n")
	command.Env = append(command.Env, "PYTHONPATH="+hook.dir)
	return command
}

func (f folder) start(command *exec.Cmd) *exec.Cmd {
	if err := command.Start(); err != nil {
		f.Fatal(err)
	}
	f.Cleanup(func() { _ = command.Wait() }) // the test's context has ended it
	return command
}

// startUntil starts a command, and returns the rest of its standard error once a line holds mark.
func (f folder) startUntil(command *exec.Cmd, mark string) io.Reader {
	pipe, err := command.StderrPipe()
	if err != nil {
		f.Fatal(err)
	}
	f.start(command)
	for lines, seen := bufio.NewReader(pipe), ""; ; {
		line, err := lines.ReadString('\n')
		if seen += line; err != nil {
			f.Fatalf("no line holds %q:\n%s", mark, seen)
		}
		if strings.Contains(line, mark) {
			return lines
		}
	}
}

func (f folder) matches(output, pattern string) {
	f.Helper()
	if !regexp.MustCompile(pattern).MatchString(output) {
		f.Errorf("the output does not match %s:\n%s", pattern, output)
	}
}

const makeSales = `
import numpy as np, pandas as pd
rng = np.random.default_rng(0)
pd.DataFrame({"shop": rng.integers(0, 900, 3000), "amount": rng.integers(1, 99, 3000)}).to_csv("sales.csv", index=False)
pd.DataFrame({"shop": range(1500), "town": rng.integers(0, 400, 1500)}).to_csv("shops.csv", index=False)
`

const sumSales = `import pandas as pd
sales = pd.read_csv("sales.csv")
shops = pd.read_csv("shops.csv")
both = sales.merge(shops, on="shop")
towns = both.groupby("town", as_index=False).agg(total=("amount", "sum"), best=("amount", "max"))
towns["score"] = towns["total"] * 2
towns.to_csv("out.csv")
`

func salesFolder(t *testing.T) (f folder, want string) {
	f = newFolder(t, map[string]string{"script.py": sumSales})
	f.ends(0, f.python("-c", makeSales+sumSales))
	return f, f.take("out.csv")
}

// cluster starts a scheduler and its workers on loopback.
func (f folder) cluster(size int, flags ...string) (address string, workers []*exec.Cmd) {
	loopback := []string{"--host=127.0.0.1", "--no-dashboard", "--dashboard-address=127.0.0.1:0", "--scheduler-file=cluster.json"}
	f.start(f.python(append([]string{"-m", "distributed.cli.dask_scheduler", "--port=0"}, loopback...)...))
	for range size {
		args := []string{"-m", "distributed.cli.dask_worker", "--no-nanny", "--nthreads=1"}
		worker := f.python(slices.Concat(args, loopback, flags)...)
		log := f.startUntil(worker, "Registered to")
		go func() { _, _ = io.Copy(io.Discard, log) }()
		workers = append(workers, worker)
	}
	var cluster struct{ Address string }
	if err := json.Unmarshal([]byte(f.read("cluster.json")), &cluster); err != nil {
		f.Fatal(err)
	}
	return cluster.Address, workers
}

func TestDistributedOutlivesAKilledWorker(t *testing.T) {
	f, want := salesFolder(t)
	address, workers := f.cluster(2)

	// After two stages, both workers hold partitions that the shuffle still needs.
	run := f.run("script.py", "--mode=distributed", "--scheduler", address, "--partition-size=8kB")
	progress := f.startUntil(run, "stage 2,")
	if err := workers[0].Process.Kill(); err != nil {
		t.Fatal(err)
	}
	if _, err := os.Stat(filepath.Join(f.dir, "out.csv")); err == nil {
		t.Fatal("the run ended before the worker did")
	}
	rest, _ := io.ReadAll(progress)
	if err := run.Wait(); err != nil || f.read("out.csv") != want {
		t.Errorf("the run gave another output (%v):\n%s", err, rest)
	}
}

func TestDistributedStartsItsOwnCluster(t *testing.T) {
	f := newFolder(t, map[string]string{
		"in.csv":    "n\n" + strings.Repeat("1\n2\n", 50),
		"words.py":  "def word(n):\n    return 'one' if n == 1 else 'two'\n",
		"script.py": "import pandas as pd\nimport words\ndf = pd.read_csv('in.csv')\ndf['w'] = df['n'].apply(words.word)\nprint(df['w'].max())\n",
	})
	f.matches(f.ends(0, f.run("script.py", "--mode=distributed", "--workers=2", "--partition-size=64", "--quiet")), `^two\n$`)
}

// stages gives the time at which each finished stage was committed.
func (f folder) stages() map[string]time.Time {
	notes, _ := filepath.Glob(filepath.Join(f.dir, ".magicpush", "script.py-*", "stage-*", "notes.pickle"))
	times := map[string]time.Time{}
	for _, path := range notes {
		if info, err := os.Stat(path); err == nil && !strings.Contains(path, ".partial") {
			times[path] = info.ModTime()
		}
	}
	return times
}

func TestBatchResumes(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux ends the program along with a killed magicpush")
	}
	f, want := salesFolder(t)
	batch := func() *exec.Cmd { return f.run("script.py", "--mode=batch", "--partition-size=8kB") }
	killed := batch()
	progress := f.startUntil(killed, "stage 3,")
	if err := killed.Process.Kill(); err != nil {
		t.Fatal(err)
	}
	_, _ = io.Copy(io.Discard, progress) // the pipe closes when Python has ended too
	finished := f.stages()
	if _, err := os.Stat(filepath.Join(f.dir, "out.csv")); !errors.Is(err, fs.ErrNotExist) || len(finished) < 3 {
		t.Fatalf("the killed run left %d stages, and out.csv: %v", len(finished), err)
	}

	output := f.ends(0, batch())
	after := f.stages()
	if f.take("out.csv") != want || strings.Count(output, "finished earlier") < 3 || len(after) <= len(finished) {
		t.Fatalf("after %d finished stages, the second run gave:\n%s", len(finished), output)
	}
	for path, committed := range finished {
		if !after[path].Equal(committed) {
			t.Errorf("%s was written again", path)
		}
	}

	// A changed step and a changed input each invalidate what depends on them, and no more.
	f.write("script.py", "# A comment moves every line.\n"+strings.Replace(sumSales, "* 2", "* 3", 1))
	output = f.ends(0, batch())
	if strings.Count(output, "finished earlier") != strings.Count(output, "\nstage ")-1 || f.take("out.csv") == want {
		t.Errorf("only the last stage should run again:\n%s", output)
	}
	f.write("shops.csv", "shop,town\n1,7\n")
	output = f.ends(0, batch())
	got := f.take("out.csv")
	f.ends(0, f.python("script.py"))
	if strings.Count(output, "finished earlier") != 1 || got != f.read("out.csv") {
		t.Errorf("only the stage that reads sales.csv should stay:\n%s", output)
	}
}

// The benchmark does the same with three times the memory.
func TestBatchRunsUnderAMemoryCap(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux counts all of a process's memory against ulimit -d")
	}
	f := newFolder(t, nil)
	f.ends(0, f.python(filepath.Join(testenv.Root(), "bench", "workloads", "large.py"), "200"))
	capped := func(mode string) *exec.Cmd {
		// The cap counts the stacks of threads too, so their number must not go by the machine's size.
		const limits = `ulimit -d 409600 && OMP_NUM_THREADS=2 OPENBLAS_NUM_THREADS=1 GOMAXPROCS=2 exec "$@"`
		return f.command("sh", append([]string{"-c", limits, "sh"}, f.run("plan.py", "--mode", mode).Args...)...)
	}
	output, err := capped("central").CombinedOutput()
	if err == nil {
		t.Fatal("central fits under the cap")
	}
	f.matches(string(output), `MemoryError|bad_alloc|alloc.* failed|allocate memory`)
	f.matches(f.ends(0, capped("auto")), `running in batch mode, since it loads about 201 MiB .* 400 MiB of memory is free`)
	if f.read("out.csv") != f.read("want.csv") {
		t.Errorf("the batch run wrote:\n%s", f.read("out.csv"))
	}
}

func TestBatchOpensNoPort(t *testing.T) {
	f, want := salesFolder(t)
	f.write("logged.py", "import logging\nlogging.getLogger()\n"+sumSales)
	const opens = "event in ('socket.bind', 'socket.connect')"
	for _, script := range []string{"script.py", "logged.py"} {
		f.matches(f.ends(0, f.audited(f.run(script, "--mode=batch", "--partition-size=8kB"), opens)), `stage 2,`)
		if f.take("out.csv") != want {
			t.Errorf("%s gave another output", script)
		}
	}
	f.ends(9, f.audited(f.run("script.py", "--mode=distributed", "--workers=1"), opens))
}

func TestAFailedRunChangesNoOutput(t *testing.T) {
	f := newFolder(t, map[string]string{"in.csv": "n\n" + strings.Repeat("1\n", 99) + "0\n", "first.csv": "old\n", "script.py": `import pandas as pd
df = pd.read_csv("in.csv")
df.to_csv("first.csv")
df["share"] = df["n"].apply(lambda n: 1 / n)
df.to_csv("second.csv")
`})
	output := f.ends(1, f.run("script.py", "--mode=batch", "--workdir=work", "--partition-size=64", "--quiet"))
	f.matches(output, `^script.py: line 4: apply of .*: ZeroDivisionError: division by zero\n$`)
	entries, _ := os.ReadDir(f.dir)
	var names []string
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	if !slices.Equal(names, []string{"first.csv", "in.csv", "script.py", "work"}) || f.read("first.csv") != "old\n" {
		t.Errorf("the run left %v", names)
	}
}

func TestCentralStandsInForTheScript(t *testing.T) {
	f := newFolder(t, map[string]string{"in.csv": "n,other\n1,2\n", "script.py": `import os, sys
import pandas as pd
df = pd.read_csv("in.csv")
print(sys.argv, os.path.basename(__file__), df["n"].sum())
sys.exit(3)
`})
	f.matches(f.ends(3, f.run("script.py", "--quiet", "--", "-x")), `^\['script.py', '-x'\] script.py 1\n$`)
}

func TestAPlanRunsLikeItsScript(t *testing.T) {
	f, want := salesFolder(t)
	f.write("plan.json", f.ends(0, f.command(testenv.Binary(t), "plan", "script.py")))
	f.ends(0, f.run("plan.json"))
	central := f.take("out.csv")
	f.ends(0, f.run("plan.json", "--mode=batch"))
	batch := f.take("out.csv")
	f.ends(0, f.command(testenv.Binary(t), "emit", "--engine=dask", "plan.json", "-o", "on_dask.py"))
	f.ends(0, f.python("on_dask.py"))
	if central != want || batch != want || f.read("out.csv") != want {
		t.Error("the plan writes something else")
	}
}

func TestBadRequestsGetOneLine(t *testing.T) {
	f := newFolder(t, map[string]string{"script.py": sumSales})
	for pattern, args := range map[string][]string{
		`needs dask: install it with .* -m pip install 'dask\[dataframe,distributed\]'`: {"--mode=distributed", "--python", testenv.Python2(t)},

		`--mode takes central, distributed, batch, auto, not "spark"`: {"--mode=spark"},
		`--engine polars needs --mode central`:                        {"--mode=batch", "--engine=polars"},
		`--workdir needs --mode batch`:                                {"--workdir=x"},
		`--partition-size takes a size`:                               {"--mode=batch", "--partition-size=0"},
		`cannot find Python`:                                          {"--python=./absent"},
	} {
		f.matches(f.ends(2, f.run(append([]string{"script.py", "--quiet"}, args...)...)), `^[^\n]*`+pattern+`[^\n]*\n$`)
	}
}
