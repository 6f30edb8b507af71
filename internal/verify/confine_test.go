//go:build linux

package verify

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"magicpush/internal/testenv"
	"magicpush/internal/verify/sandbox"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// userFiles lays out ROOT/project and ROOT/outside, and returns ROOT.
func userFiles(t *testing.T) string {
	t.Helper()
	root := must(filepath.EvalSymlinks(t.TempDir()))
	for name, content := range map[string]string{
		"project/in.csv": "k,v\na,1\nb,2\na,3\n", "project/notes.txt": "notes", "project/old/a.txt": "a",
		"project/old/deep/b.txt": "b", "outside/kept.txt": "kept", "outside/doomed/c.txt": "c",
		"project/script.py": "", "project/script.ipynb": "",
	} {
		path := filepath.Join(root, name)
		must(0, errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(content), 0o644)))
	}
	must(0, os.Symlink("../outside/kept.txt", filepath.Join(root, "project/linked_file")))
	must(0, os.Symlink("../outside", filepath.Join(root, "project/linked_folder")))
	return root
}

func snapshot(root string) map[string]string {
	state := map[string]string{}
	must(0, filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		info := must(entry.Info())
		var content []byte
		if info.Mode().IsRegular() {
			content = must(os.ReadFile(path))
		}
		state[path] = fmt.Sprintf("%v %v %q", info.Mode(), info.ModTime(), content)
		return err
	}))
	return state
}

// enter makes ROOT/project the current folder, and fails the test if anything under ROOT then changes.
func enter(t *testing.T, root string) {
	t.Helper()
	t.Chdir(filepath.Join(root, "project"))
	before := snapshot(root)
	t.Cleanup(func() {
		if after := snapshot(root); !maps.Equal(before, after) {
			t.Errorf("the user's files changed\nbefore: %v\nafter:  %v", before, after)
		}
	})
}

var views = map[string]sandbox.View{"overlay": sandbox.Overlay, "copy": sandbox.Copy}

// scriptRequest runs a script, or the JSON of a notebook, as both forms.
func scriptRequest(python string, view sandbox.View, script string) Request {
	request := Request{Script: "script.py", Python: python, view: view}
	request.Original, request.Rewritten = []byte(script), []byte(script)
	if strings.HasPrefix(script, "{") {
		request.Script = "script.ipynb"
	}
	return request
}

// runOnce runs the original, and tells the runner the given facts in place of the true ones.
func runOnce(t *testing.T, request Request, facts map[string]any) (*outcome, error) {
	t.Helper()
	space := must(newWorkspace(t.Context(), request))
	t.Cleanup(func() { must(0, space.Remove()) })
	if space.View != request.view {
		t.Fatal("the tests need a Linux that lets this user mount an overlay")
	}
	var told map[string]any
	must(0, json.Unmarshal(must(os.ReadFile(space.path("request.json"))), &told))
	maps.Copy(told, facts)
	must(0, os.WriteFile(space.path("request.json"), must(json.Marshal(told)), 0o600))
	return space.run(t.Context(), request.Original)
}

func wantRefusal(t *testing.T, err error, position, action string, liftable bool) {
	t.Helper()
	got, ok := errors.AsType[*Refusal](err)
	if !ok || got.Position != position || !strings.Contains(got.Action, action) || got.Liftable != liftable {
		t.Errorf("got %#v, want a refusal at %s about %q, liftable: %v", err, position, action, liftable)
	}
}

func TestViewBehavesLikeTheRealFileSystem(t *testing.T) {
	script := must(filepath.Abs("testdata/file_effects.py"))
	repository := func() string {
		root := userFiles(t)
		must(0, os.WriteFile(filepath.Join(root, ".git"), nil, 0o644))
		return root
	}
	pythons := map[sandbox.View]string{sandbox.Overlay: testenv.Python3(t), sandbox.Copy: testenv.Python2(t)}
	for view, python := range pythons {
		direct := exec.Command(python, script)
		direct.Dir, direct.Stderr = filepath.Join(repository(), "project"), os.Stderr
		want := string(must(direct.Output()))

		enter(t, repository())
		request := scriptRequest(python, view, string(must(os.ReadFile(script))))
		request.Unconfined = view == sandbox.Overlay // which changes nothing about files
		got := must(runOnce(t, request, nil))
		if printed := strings.Join(got.stdout, ""); got.Error != "" || printed != want {
			t.Errorf("view %d: error %q, printed:\n%s\nwant:\n%s", view, got.Error, printed, want)
		}
	}
}

func TestDatabasesAndTemporaryFilesAreCompared(t *testing.T) {
	const script = `import ctypes, os, sqlite3, tempfile
print(sqlite3.connect("read.db").execute("select * from t").fetchall())
db = sqlite3.connect("shop.db")
ctypes.pythonapi.Py_IncRef(ctypes.py_object(db))  # never closed, so its log stays
db.executescript("insert into t values (VALUE)")
db.backup(sqlite3.connect("backup.db"))
open(os.path.join(tempfile.gettempdir(), "report.txt"), "w").write("VALUE")
open(os.path.join(tempfile.mkdtemp(), "same.txt"), "w").write("same")`
	python, root := testenv.Python3(t), userFiles(t)
	t.Setenv("TMPDIR", must(filepath.EvalSymlinks(t.TempDir())))
	must(exec.Command(python, "-c", `import os, sqlite3, sys
os.chdir(sys.argv[1])
sqlite3.connect("read.db").executescript("create table t(v)")
db = sqlite3.connect("shop.db")
db.executescript("pragma journal_mode=wal; create table t(v); insert into t values (1)")
db.execute("pragma wal_checkpoint(truncate)")
os._exit(0)`, filepath.Join(root, "project")).Output())
	enter(t, root)
	for name, view := range views {
		request := scriptRequest(python, view, strings.ReplaceAll(script, "VALUE", "2"))
		request.Rewritten, request.Unconfined = []byte(strings.ReplaceAll(script, "VALUE", "3")), true
		got := must(Run(t.Context(), request))
		want := []string{"backup.db differs", "shop.db-wal differs", os.TempDir() + "/report.txt differs"}
		if !slices.Equal(got.Differences, want) || !got.Differs() || len(got.Files) != 4 {
			t.Errorf("%s: got %+v\nwant %q", name, got, want)
		}
	}
}

func TestRefusesWhatItCannotConfine(t *testing.T) {
	python, root := testenv.Python3(t), userFiles(t)
	must(0, syscall.Mkfifo(filepath.Join(root, "pipe"), 0o600))
	enter(t, root)
	server := must(net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)}))
	defer func() { _ = server.Close() }()
	port := server.Addr().(*net.TCPAddr).Port
	connect := fmt.Sprintf(`import ctypes, socket, struct
s, to = socket.socket(), struct.pack("=H", socket.AF_INET) + struct.pack("!H4B8x", %d, 127, 0, 0, 1)
`, port)

	for _, c := range []struct {
		script, position, action string
		liftable                 bool
	}{
		{"import os\ntry:\n  os.system('echo x > notes.txt')\nexcept: pass", ":3", "another program", true},
		{"import multiprocessing as m, os\ndef work(_): os.system('true')\n" +
			"if __name__ == '__main__': m.get_context('spawn').Pool(1).map(work, [1])", ":2", "another program", true},
		{"import concurrent.futures as f, os\nf.ThreadPoolExecutor().submit(os.system, 'true').result()",
			"", "another program", true},
		{"import pandas as pd\npd.read_csv('http://" + server.Addr().String() + "/in.csv')", ":2", "network", true},
		{connect + "assert ctypes.CDLL(None).connect(s.fileno(), to, 16) == 0", ":3", server.Addr().String(), true},
		{connect + "while ctypes.CDLL(None).connect(s.fileno(), to, 16): pass", "", server.Addr().String(), true},
		{"open('../pipe', 'w')", ":1", "pipe", false},
		{notebook("x = 1", "y = 2\n!rm notes.txt"), ":cell 2:2", "another program", true},
		{notebook("%run other.py"), ":cell 1:1", "IPython", false},
	} {
		request := scriptRequest(python, sandbox.Overlay, c.script)
		_, err := Run(t.Context(), request)
		wantRefusal(t, err, request.Script+c.position, c.action, c.liftable)
	}
	must(0, server.SetDeadline(time.Now().Add(10*time.Millisecond)))
	if _, err := server.Accept(); err == nil {
		t.Error("a script reached the server")
	}
}

func TestCopyStopsAtWhatItDoesNotHold(t *testing.T) {
	python, root := testenv.Python3(t), userFiles(t)
	enter(t, root)
	for line, action := range map[string]string{
		"open('../outside/kept.txt', 'w')":                                 "no copy",
		"open('linked_file', 'a')":                                         "no copy",
		"os.chmod(root + '/project/in.csv', 0)":                            "no copy",
		"os.fchmod(os.open('linked_file', os.O_RDONLY), 0)":                "no copy",
		"shutil.rmtree(root + '/outside/doomed')":                          "no copy",
		"open('in.csv', 'w').close(); open(root + '/project/in.csv')":      "real path",
		"shutil.rmtree('old'); open(root + '/project/old/a.txt')":          "real path",
		"os.remove('old/a.txt'); os.listdir(root + '/project/old')":        "real path",
		"open(root + '/project/in.csv'); os.system('chmod 0 linked_file')": "another program",
	} {
		script := fmt.Sprintf("import os, shutil\nroot = %q\ntry: %s\nexcept OSError: pass", root, line)
		request := scriptRequest(python, sandbox.Copy, script)
		request.Unconfined = true
		_, err := Run(t.Context(), request)
		wantRefusal(t, err, "script.py:3", action, false)
	}
}

func TestCopyTellsOfAWriteWhoseErrorIsHidden(t *testing.T) {
	python, root := testenv.Python3(t), userFiles(t)
	must(exec.Command(python, "-c", "import sqlite3, sys\nsqlite3.connect(sys.argv[1]).execute('create table t(v)')",
		root+"/outside/shop.db").Output())
	enter(t, root)
	run := func(line string) (*Result, error) {
		script := "import sqlite3, pyarrow as pa, pyarrow.fs\ndb = sqlite3.connect('linked_folder/shop.db')\ntry: " + line +
			"\nexcept (OSError, sqlite3.Error): pass"
		return Run(t.Context(), scriptRequest(python, sandbox.Copy, script))
	}
	for line, path := range map[string]string{
		"pa.OSFile('linked_file', 'w')":                                 "kept.txt",
		"sqlite3.connect('../outside/new.db')":                          "new.db",
		"pa.fs.LocalFileSystem().create_dir('../outside/new')":          "new",
		"pa.fs.LocalFileSystem().delete_file('linked_folder/kept.txt')": "kept.txt",
	} {
		got := must(run(line))
		if got.Same() || len(got.Uncompared) != 1 || !strings.Contains(got.Uncompared[0].Action, root+"/outside/"+path+",") {
			t.Errorf("%s: got %+v", line, got)
		}
	}
	for _, statement := range []string{"insert into t values (1)", "create table u(v)", "alter table t add w"} {
		_, err := run("db.execute('" + statement + "')")
		wantRefusal(t, err, "script.py:3", "outside/shop.db", false)
	}
	const reads = `db.execute("create temp table u as select * from t"); pa.OSFile("new", "w"); ` +
		`print(db.execute("select name from pragma_table_info('t')").fetchall())`
	if got := must(run(reads)); !got.Same() || got.PrintedLines != 1 {
		t.Errorf("a script that only reads outside: got %+v", got)
	}
}

func TestPoolsWorkInACopy(t *testing.T) {
	const script = `import concurrent.futures as f, multiprocessing as m, multiprocessing.pool, os, joblib, numpy as np
def count(total):
    for _ in range(2000):
        with total.get_lock(): total.value += 1
if __name__ == "__main__":
    with m.pool.ThreadPool(2) as threads, f.ProcessPoolExecutor(2) as processes:
        print(threads.map(abs, [-1]), *processes.map(abs, [-2]))
    for context in map(m.get_context, ["fork", "spawn"]):
        total = context.Value("i")
        (worker := context.Process(target=count, args=[total])).start()
        count(total)
        worker.join()
        print(total.value)
    work = joblib.delayed(lambda array: (int(array.sum()), os.getpid()))
    [(total, process)] = joblib.Parallel(2)([work(np.ones(2**18))])
    print(total, process != os.getpid())`
	python := testenv.PythonWithLibraries(t)
	enter(t, userFiles(t))
	got := must(runOnce(t, scriptRequest(python, sandbox.Copy, script), nil))
	want := []string{"[1] 2\n", "4000\n", "4000\n", "262144 True\n"}
	if !slices.Equal(got.stdout, want) || got.Error != "" || len(got.stderr)+len(got.changes)+len(got.uncompared) > 0 {
		t.Errorf("got %+v", got)
	}
}

func TestStopsWhereTheKernelDoesNotProtect(t *testing.T) {
	enter(t, userFiles(t))
	// An overlay, mistaken for a copy, lets the script write under the real names.
	_, err := runOnce(t, scriptRequest(testenv.Python3(t), sandbox.Overlay, ""), map[string]any{"Tree": "/tree"})
	wantRefusal(t, err, "script.py", "cannot protect", false)
}

func TestUnknownNativeCodeWhereTheNetworkIsNotWatched(t *testing.T) {
	enter(t, userFiles(t))
	request := scriptRequest(testenv.Python3(t), sandbox.Copy, "import pyarrow.fs, rpds\nimport cvc5")
	_, err := runOnce(t, request, map[string]any{"WatchesNetwork": false})
	wantRefusal(t, err, "script.py:2", "native code", true)
}

func TestUnconfinedProgramsShareTheView(t *testing.T) {
	enter(t, userFiles(t))
	request := scriptRequest(testenv.Python3(t), sandbox.Overlay,
		notebook("import os\nos.rename('notes.txt', 'moved.txt')", "!cat moved.txt; rm -r old; echo x > linked_file"))
	request.Unconfined = true
	got := must(runOnce(t, request, nil))
	if !slices.Equal(got.stdout, []string{"notes"}) || len(got.changes) != 4 || len(got.uncompared) != 0 {
		t.Errorf("got %+v", got)
	}
}
