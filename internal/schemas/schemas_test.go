package schemas

import (
	"database/sql"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"magicpush/internal/config"
	"magicpush/internal/session"
	"magicpush/internal/testenv"
	"magicpush/smt"
)

func write(t *testing.T, path, content string) {
	t.Helper()
	err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, []byte(content), 0o666))
	if err != nil {
		t.Fatal(err)
	}
}

// layData writes the data files, beside the project in root and within it.
func layData(t *testing.T, root string) {
	for name, content := range map[string]string{
		"home/a.csv": "a,b\nx,1\n", "shared/a.csv": "a,b\nx,1\n", "project/damaged.parquet": "a,b",
		"project/twice.csv": "a,b\nx,1\n", "project/jobs/twice.csv": "b,a\n1,x\n",
	} {
		write(t, filepath.Join(root, name), content)
	}
	db, err := sql.Open("sqlite", filepath.Join(root, "project", "o.db"))
	if err == nil {
		_, err = db.Exec("CREATE TABLE t (a TEXT NOT NULL, b TEXT); INSERT INTO t VALUES ('x', 'y')")
	}
	if err != nil || db.Close() != nil {
		t.Fatal(err)
	}
}

func TestRecordedSchemaGivesTheRewriteOfTheData(t *testing.T) {
	solver := &smt.Solver{Path: testenv.Z3(t)}
	defer solver.Close()
	for _, reader := range []string{
		"read_sql('SELECT * FROM t', con)", `read_sql('SELECT * FROM t;\n', con)`, "read_csv('~/a.csv')",
		"read_csv('ROOT/shared/a.csv')", "read_parquet('damaged.parquet')", "read_csv('twice.csv')",
	} {
		root := t.TempDir()
		layData(t, root)
		t.Setenv("HOME", filepath.Join(root, "home"))
		reader = strings.Replace(reader, "ROOT", filepath.ToSlash(root), 1)
		source := "import pandas as pd, sqlite3\ncon = sqlite3.connect('o.db')\nd = pd." + reader + "\n" +
			"d['n'] = d['a'].apply(lambda v: len(v))\nd = d[d['a'] == 'x']\nprint(d[['a', 'n']].to_csv(index=False))\n"
		rewriteIn := func(project string) *session.Outcome {
			path := filepath.Join(project, "jobs", "s.py")
			outcome, err := session.Rewrite(path, []byte(source), solver, session.Options{})
			if err != nil {
				t.Fatal(err)
			}
			return outcome
		}
		settings := filepath.Join(root, "project", config.FileName)
		write(t, settings, "")
		with := rewriteIn(filepath.Dir(settings))
		found, _ := Of(with.Script)
		_, err := found.Record()
		recorded, readErr := os.ReadFile(settings)
		if err := errors.Join(err, readErr, os.RemoveAll(root)); err != nil {
			t.Fatal(err)
		}
		checkout := filepath.Join(t.TempDir(), "runner", "project")
		write(t, filepath.Join(checkout, config.FileName), string(recorded))
		t.Setenv("HOME", t.TempDir())
		without := rewriteIn(checkout)
		if string(with.Output()) != string(without.Output()) {
			t.Errorf("with the data:\n%s\nwithout:\n%s\n%s", with.Output(), without.Output(), recorded)
		}
		if !without.Script.Sources[0].Declared {
			t.Errorf("%s: no entry serves the call in\n%s", reader, recorded)
		}
	}
}
