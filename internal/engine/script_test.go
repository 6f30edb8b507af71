package engine_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/aymanbagabas/go-udiff"
	"github.com/rogpeppe/go-internal/txtar"

	"magicpush/internal/engine"
)

// archived makes a folder of the files in an archive.
func archived(t *testing.T, name string) (folder, *txtar.Archive) {
	archive, err := txtar.ParseFile(filepath.Join("testdata", name))
	if err != nil {
		t.Fatal(err)
	}
	f := newFolder(t, nil)
	if err := txtar.Write(archive, f.dir); err != nil {
		t.Fatal(err)
	}
	return f, archive
}

// says checks the progress against the comments that end lines of the files.
func (f folder) says(progress string, archive *txtar.Archive) {
	f.Helper()
	for _, file := range archive.Files {
		for i, line := range strings.Split(string(file.Data), "\n") {
			where := fmt.Sprint("line ", i+1)
			if file.Name != "main.py" {
				where += " of " + filepath.Base(file.Name)
			}
			_, comment, found := strings.Cut(line, "  # ")
			declined := regexp.MustCompile(`(?m)^` + where + `: .* runs in pandas, since .*`).FindString(progress)
			switch {
			case !found:
			case comment == "stage" && declined == "":
				f.matches(progress, `stage \d+, `+where+`: `)
			case comment == "stage" || !strings.Contains(declined, comment):
				f.Errorf("%s: want %q, got %q", where, comment, declined)
			}
		}
	}
}

func TestAnyScriptGivesItsOutputOnDask(t *testing.T) {
	f, archive := archived(t, "as_written.txtar")
	f.ends(0, f.python("data.py"))
	want, _ := f.streams(f.python("main.py", "sales.csv"))
	groups := f.take("groups.csv")
	for i, mode := range []string{"batch", "batch", "distributed"} {
		got, progress := f.streams(f.run("main.py", "--mode", mode, "--workers=2", "--partition-size=2kB", "--", "sales.csv"))
		if got != want || f.take("groups.csv") != groups {
			t.Errorf("run %d gave another output:\n%.2000s", i, udiff.Unified("script", mode, want, got))
		}
		f.says(progress, archive)
		f.matches(progress, `line 20: read_csv: pandas takes 300 rows \(.*\), which must fit in memory`)
		if stages := strings.Count(progress, "\nstage "); i == 1 && strings.Count(progress, "finished earlier") != stages {
			t.Errorf("the second run did not resume:\n%s", progress)
		}
	}
}

func TestRegionsGiveTheSameBytes(t *testing.T) {
	f, _ := archived(t, "regions.txtar")
	f.ends(0, f.python("data.py"))
	for _, c := range [][2]string{{"batch", "Ulm"}, {"batch", "Kiel"}, {"distributed", "Kiel"}} {
		want, _ := f.streams(f.python("main.py", c[1]))
		got, progress := f.streams(f.run("main.py", "--mode", c[0], "--workers=1", "--partition-size=6kB", "--", c[1]))
		if got != want {
			t.Errorf("%v gave another output:\n%s", c, udiff.Unified("script", c[0], want, got))
		}
		for _, pattern := range []string{
			`line 15: groupby: pandas takes .* must fit in memory; --allow rounding`,
			`line 10 to line 15: region ran on Dask`,
			`line 5 of report.py to line 7 of report.py: region ran on Dask`,
			`line 21: counts: pandas takes \d+ rows.*\nline 20 to line 21: region ran on Dask`,
			`line 26 to line 27: region runs in pandas, since on Dask it raised ValueError`,
		} {
			f.matches(progress, pattern)
		}
	}
}

func TestAScriptWithNothingForDaskJustRuns(t *testing.T) {
	const script = "import sys\ntry:\n    print(open('absent.csv'))\nexcept OSError:\n    print('none')\n    sys.exit(4)\n"
	f := newFolder(t, map[string]string{"script.py": script})
	for _, mode := range engine.Modes {
		f.matches(f.ends(4, f.run("script.py", "--quiet", "--mode", mode)), `^none\n$`)
	}
}

func TestANotebookRunsAsWritten(t *testing.T) {
	notebook := func(cells ...string) string {
		for i, cell := range cells {
			cells[i] = fmt.Sprintf(`{"cell_type": "code", "metadata": {}, "outputs": [], "source": %q}`, cell)
		}
		return `{"nbformat": 4, "nbformat_minor": 4, "metadata": {}, "cells": [` + strings.Join(cells, ",") + `]}`
	}
	const first = "%matplotlib inline\nimport logging, pandas as pd\nlogging.getLogger()\n!echo shell"
	f := newFolder(t, map[string]string{
		"in.csv": "n\n" + strings.Repeat("1\n", 99),
		"a.ipynb": notebook(first, "df = pd.read_csv('in.csv')\nlen(df), 2", "len(df);",
			"%%time\ndisplay(int(df['n'].apply(lambda n: f'{n}'.count('1')).sum()))"),
		"b.ipynb": notebook(first, "x = 1\n%run other.py"),
	})
	got, progress := f.streams(f.run("a.ipynb", "--mode=batch", "--partition-size=64"))
	f.matches(got, `^shell\n\(99, 2\)\n99\n$`)
	f.matches(progress, `stage 1, line 1 of cell 2: read_csv: 99 rows`)
	f.matches(f.ends(2, f.run("b.ipynb")), `^b.ipynb:cell 2:2:1: cannot be run: this %run needs IPython\n$`)
}

func TestAResumedScriptAppendsNothingTwice(t *testing.T) {
	f := newFolder(t, map[string]string{"script.py": `import os
import pandas as pd
for n in range(int(os.environ.get("TIMES", 2))):
    pd.DataFrame({"n": [1]}).to_csv("log.csv", mode="a", header=not os.path.exists("log.csv"), index=False)
open("absent.txt")
`})
	f.ends(1, f.run("script.py", "--mode=batch"))
	f.write("absent.txt", "")
	for _, want := range []string{"n\n1\n1\n", "n\n1\n1\n1\n1\n"} {
		if f.ends(0, f.run("script.py", "--mode=batch")); f.read("log.csv") != want {
			t.Errorf("got %q, want %q", f.read("log.csv"), want)
		}
	}
}

func TestAutoSaysWhy(t *testing.T) {
	f := newFolder(t, map[string]string{
		"in.csv":    "n,word,other\n" + strings.Repeat("1,a,b\n", 1024),
		"script.py": "import sys\nimport pandas as pd\nif sys.argv[1:]:\n    print(pd.read_csv('in.csv')['n'].sum())\n",
	})
	// One column of numbers is left, and a byte of the two others.
	f.matches(f.ends(0, f.run("script.py", "--mode=auto", "--", "go")),
		`^script.py: running in central mode, since it loads about 10 KiB after optimizing, .* is free\n1024\n`)
	if _, err := os.Stat(filepath.Join(f.dir, ".magicpush")); err == nil {
		t.Error("the run has left a workdir")
	}
}

func TestAutoGoesByMemoryAndCores(t *testing.T) {
	const gigabyte = 1 << 30
	laptop, server := engine.Machine{Free: 8 * gigabyte, Cores: 2}, engine.Machine{Free: 64 * gigabyte, Cores: 16}
	slow := engine.Demand{Bytes: gigabyte, FunctionSeconds: 600}
	for _, c := range []struct {
		need           engine.Demand
		on             engine.Machine
		scheduler, why string
		want           engine.Mode
	}{
		{engine.Demand{Bytes: 3 * gigabyte}, laptop, "", "may need 9.3 GiB, and 8.0 GiB of memory is free", engine.Batch},
		{engine.Demand{Bytes: 3 * gigabyte}, server, "", "loads about 3.0 GiB", engine.Central},
		{engine.Demand{Unsized: 2}, laptop, "", "not counting 2 sources of unknown size", engine.Central},
		{slow, laptop, "", "loads about 1.0 GiB", engine.Central},
		{slow, server, "", "about 600 s, which 16 cores can share", engine.Distributed},
		{engine.Demand{}, laptop, "tcp://cluster", "--scheduler", engine.Distributed},
	} {
		if mode, why := engine.Choose(c.need, c.on, c.scheduler); mode != c.want || !strings.Contains(why, c.why) {
			t.Errorf("%+v: got %s, since %s", c, mode, why)
		}
	}
}
