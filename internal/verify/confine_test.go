package verify

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"magicpush/internal/testenv"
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
		content, _ := os.ReadFile(path)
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

func runOnce(t *testing.T, request Request) (*outcome, error) {
	t.Helper()
	space := must(newWorkspace(request))
	t.Cleanup(func() { must(0, space.remove()) })
	return space.run(t.Context(), "original", request.Original)
}

func TestOverlayBehavesLikeTheRealFileSystem(t *testing.T) {
	script := must(filepath.Abs("testdata/file_effects.py"))
	for name, request := range map[string]Request{
		"pandas3": {Python: testenv.Python3(t)},
		// Unconfined switches the backstops off, so here the redirection alone must protect the files.
		"pandas2 unconfined": {Python: testenv.Python2(t), Unconfined: true},
	} {
		t.Run(name, func(t *testing.T) {
			spare := userFiles(t)
			direct := exec.Command(request.Python, script, spare)
			direct.Dir, direct.Stderr = filepath.Join(spare, "project"), os.Stderr
			want := string(must(direct.Output()))

			root := userFiles(t)
			enter(t, root)
			request.Script, request.Original, request.Args = "script.py", must(os.ReadFile(script)), []string{root}
			got := must(runOnce(t, request))
			if printed := strings.Join(got.stdout, ""); got.Error != "" || printed != want {
				t.Errorf("error %q, printed:\n%s\nwant:\n%s", got.Error, printed, want)
			}
		})
	}
}

func TestMovedInputIsNotCopied(t *testing.T) {
	root := userFiles(t)
	enter(t, root)
	got := must(runOnce(t, Request{Script: "script.py", Python: testenv.Python3(t),
		Original: []byte("import os\nos.rename('in.csv', 'done.csv')\nopen('done.csv').read()")}))
	target, err := os.Readlink(got.written[filepath.Join(root, "project/done.csv")])
	if got.Error != "" || len(got.written) != 1 || target != filepath.Join(root, "project/in.csv") {
		t.Errorf("error %q, wrote %v, link %q (%v)", got.Error, got.written, target, err)
	}
}

func TestRefusesWhatItCannotConfine(t *testing.T) {
	python, root := testenv.Python3(t), userFiles(t)
	must(exec.Command(python, "-c", `import sqlite3, sys
db = sqlite3.connect(sys.argv[1])
db.executescript("pragma journal_mode=wal; create table t(v); insert into t values (1)")
db.close()`, filepath.Join(root, "project/shop.db")).Output())
	enter(t, root)
	server := must(net.Listen("tcp", "127.0.0.1:0"))
	defer func() { _ = server.Close() }()

	for _, c := range []struct{ script, position, effect string }{
		{"import os\ntry:\n  os.system('echo x > notes.txt')\nexcept BaseException: pass", "3", "another process"},
		{"import multiprocessing as m\nm.get_context('spawn').Process(target=print).start()", "2", "another process"},
		{"import pandas as pd\npd.read_csv('http://" + server.Addr().String() + "/in.csv')", "2", "network"},
		{"import sqlite3, pandas as pd\ndb = sqlite3.connect('shop.db')\ndf = pd.read_sql('select * from t', db)\ndf.to_sql('u', db)", "4", "database shop.db"},
		{"import cvc5", "1", "native code"},
		{"import pyarrow.fs\npyarrow.fs.LocalFileSystem().delete_file('notes.txt')", "2", "native code"},
		{"import io\nio.FileIO('notes.txt', 'w')", "2", "cannot be redirected"},
		{notebook("x = 1", "y = 2\n!rm notes.txt"), "cell 2:2", "shell command"},
	} {
		request := Request{Script: "script.py", Original: []byte(c.script), Python: python}
		if strings.HasPrefix(c.script, "{") {
			request.Script = "script.ipynb"
		}
		_, err := Run(t.Context(), request)
		refusal, ok := errors.AsType[*Refusal](err)
		if !ok || refusal.Position != request.Script+":"+c.position || !strings.Contains(refusal.Effect, c.effect) {
			t.Errorf("%s\ngot %v, want a refusal at %s about %q", c.script, err, c.position, c.effect)
		}
	}
}

func TestUnconfinedRunsSubprocesses(t *testing.T) {
	enter(t, userFiles(t))
	got := must(runOnce(t, Request{Script: "script.ipynb", Python: testenv.Python3(t), Unconfined: true,
		Original: []byte(notebook("!echo hello"))}))
	if printed := strings.Join(got.stdout, ""); printed != "hello\n" {
		t.Errorf("printed %q, error %q", printed, got.Error)
	}
}
