package rewrite

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"magicpush/frontend/python"
	"magicpush/internal/catalog"
	"magicpush/pipeline"
	"magicpush/search"
)

type files = map[string]string

// enter makes a folder with the files, and makes it the working directory.
func enter(t *testing.T, content files) string {
	folder := resolved(t.TempDir())
	t.Chdir(folder)
	for name, text := range content {
		if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o777), os.WriteFile(name, []byte(text), 0o666)); err != nil {
			t.Fatal(err)
		}
	}
	return folder
}

func notebook(sources ...string) string {
	var cells []map[string]string
	for _, source := range sources {
		cells = append(cells, map[string]string{"cell_type": "code", "source": source})
	}
	data, _ := json.Marshal(map[string]any{"nbformat": 4, "cells": cells})
	return string(data)
}

func TestWhatNeighboursTake(t *testing.T) {
	const none, all = "imported=false all=false []", "imported=true all=true []"
	some := func(names string) string { return "imported=true all=false [" + names + "]" }
	for _, c := range []struct{ file, source, want string }{
		{"jobs/b.py", "import other\nprint('etl')", none},
		{"jobs/b.py", "from sklearn.etl import df", none},
		{"jobs/b.py", "import etl", some("")},
		{"jobs/b.py", "from etl import (\n  df,\n  clean as c)", some("clean df")},
		{"jobs/b.py", "import etl as e\ndef f():\n  return e.df.head(), e.load().x", some("df load")},
		{"jobs/b.py", "from . import etl\netl.df", some("df")},
		{"jobs/b.py", "from .etl import df", some("df")},
		{"jobs/b.py", "from etl import *", all},
		{"jobs/b.py", "import etl\nprint(vars(etl))", all},
		{"jobs/b.py", "import etl\netl.__dict__", all},
		{"jobs/b.py", "import importlib\nimportlib.import_module('etl')", all},
		{"jobs/b.py", "exec(open('../jobs/etl.py').read())", all},
		{"jobs/b.py", "import etl\nprint 'a syntax that we do not know'", all},
		{"jobs/b.ipynb", notebook("%run -i ./etl.py --fast"), all},
		{"jobs/b.ipynb", notebook("%%capture out\nfrom etl import df"), all},
		{"jobs/b.ipynb", notebook("import etl as e\n%time e.df.sum()"), all},
		{"jobs/b.ipynb", notebook("from etl import df"), some("df")},
		{"main.py", "import jobs.etl\njobs.etl.df", some("df")},
		{"main.py", "from jobs import etl\netl.df", some("df")},
		{"jobs/tests/unit/test_etl.py", "from etl import df", some("df")},
		{"jobs/.venv/b.py", "from etl import df", none},
		{"elsewhere/b.py", "from jobs.etl import df", none},
	} {
		folder := enter(t, files{"jobs/etl.py": "import etl", c.file: c.source})
		// The second time, the neighbour has been asked about another script before.
		for _, earlier := range []string{"etl.py", "unknown.py"} {
			space := NewWorkspace()
			space.importsOf(filepath.Join(folder, "jobs", earlier))
			found := space.importsOf(filepath.Join(folder, "jobs", "etl.py"))
			if got := fmt.Sprintf("imported=%t all=%t %v", found.imported, found.all, found.names); got != c.want {
				t.Errorf("%s with %q: got %s, want %s", c.file, c.source, got, c.want)
			}
		}
	}
}

func TestAPackageIsSearchedWhole(t *testing.T) {
	folder := enter(t, files{
		"shop/__init__.py": "", "shop/etl/__init__.py": "", "shop/etl/load.py": "",
		"shop/api/views.py": "from ..etl.load import orders", "tests/test_load.py": "from shop.etl import load, VERSION\nload.clean",
		"shop/etl/sub/x.py": "from .. import totals",
	})
	for script, want := range map[string]string{"load.py": "[clean orders]", "__init__.py": "[VERSION load totals]"} {
		if got := fmt.Sprint(NewWorkspace().importsOf(filepath.Join(folder, "shop", "etl", script)).names); got != want {
			t.Errorf("%s: got %s, want %s", script, got, want)
		}
	}
}

func TestWhereDataIsFound(t *testing.T) {
	const declared = "schemas:\n  - path: d.csv\n    columns: {declared: text}\n"
	for name, c := range map[string]struct {
		files      files
		path, want string
	}{
		"beside the script":          {files{"repo/jobs/d.csv": "a\n1\n"}, "d.csv", "a"},
		"in the working directory":   {files{"d.csv": "a\n1\n"}, "d.csv", "a"},
		"at the repository's root":   {files{"repo/.git/HEAD": "", "repo/data/d.csv": "a\n1\n"}, "data/d.csv", "a"},
		"beside magicpush.yaml":      {files{"repo/magicpush.yaml": "", "repo/d.csv": "a\n1\n"}, "d.csv", "a"},
		"nowhere":                    {files{"repo/d.csv": "a\n1\n"}, "d.csv", "missing"},
		"twice alike":                {files{"d.csv": "a\n1\n", "repo/jobs/d.csv": "a\n1\n2\n3\n"}, "d.csv", "a"},
		"twice unlike":               {files{"d.csv": "a\n1\n", "repo/jobs/d.csv": "b\n1\n"}, "d.csv", "it may be repo/jobs/d.csv or d.csv, and their columns differ"},
		"by a Windows path":          {files{"repo/jobs/data/d.csv": "a\n1\n"}, `data\d.csv`, "a"},
		"by a path with a drive":     {files{"repo/jobs/C:/d.csv": "a\n1\n"}, `C:\d.csv`, "missing"},
		"in the home folder":         {files{"home/d.csv": "a\n1\n"}, "~/d.csv", "a"},
		"declared":                   {files{"repo/magicpush.yaml": declared}, "d.csv", "declared"},
		"declared, and the data too": {files{"repo/magicpush.yaml": declared, "repo/d.csv": "a\n1\n"}, "d.csv", "a"},
		"at a declared URL":          {files{"magicpush.yaml": strings.Replace(declared, "d.csv", "https://example.invalid/d.csv", 1)}, "https://example.invalid/d.csv", "declared"},
	} {
		folder := enter(t, c.files)
		t.Setenv("HOME", filepath.Join(folder, "home"))
		script, err := Load("repo/jobs/s.py", nil, Options{})
		if err != nil {
			t.Fatal(err)
		}
		around := &surroundings{script: script, space: NewWorkspace(), folder: filepath.Join(folder, "repo", "jobs")}
		got := "missing"
		if table, err := around.Describe(catalog.Source{Format: catalog.CSV, Path: c.path}); err != nil {
			got = err.Error()
		} else if table != nil {
			got = table.Columns[0].Name
		}
		if got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestOnlyScriptsThatCanReachPandasAreAnalysed(t *testing.T) {
	folder := enter(t, files{
		"store.py": "import deep", "deep.py": "import pandas", "pkg/io.py": "import pandas", "a.py": "import b", "b.py": "import a",
		"magicpush.yaml": "parameters:\n  clean:\n    df:\n      columns: {a: int}\n",
	})
	for source, want := range map[string]bool{
		"import os": false, "import a": false, "def clean(other): pass": false,
		"import pandas as pd": true, "def f():\n  from store import df": true, "from pkg import io": true, "def clean(df): pass": true,
	} {
		script, err := Load("s.py", nil, Options{})
		doc, parseErr := python.Parse("s.py", []byte(source))
		if err != nil || parseErr != nil {
			t.Fatal(err, parseErr)
		}
		around := &surroundings{script: script, space: NewWorkspace(), home: folder}
		if got := around.mayUsePandas(doc, map[*python.Document]bool{}); got != want {
			t.Errorf("%q: got %t", source, got)
		}
	}
}

func TestWhichLinesACommentCovers(t *testing.T) {
	for source, want := range map[string]string{
		"a\nb  @\nc":                          "[2]",
		"a\nb = f(\n 1,  @\n)\nc":             "[2 3 4]",
		"a\nb = f(\n @\n 1)\nc":               "[2 3 4]",
		"a\nb = f(\n 1)  # noqa  @\nc":        "[2 3]",
		"a\n@\n\nb\nc":                        "[4]",
		"a\nif x:\n b\n @\n c\n d":            "[5]",
		"a\nif x:\n b  @\n c":                 "[3]",
		"a\ndef f():  @\n b\n c\nd":           "[2 3 4]",
		"a\nif (x and\n y):  @\n b\nc":        "[2 3 4]",
		"#!/bin/python\n'doc'\n@\na\nb":       "[1 2 3 4 5]",
		"a\nb = '@'":                          "[]",
		"a\nb  # magicpush: ignore":           "[2]",
		"a\nb  #magicpush:ignore[key-set]":    "[]",
		"a\nb  # magicpush: ignored for now":  "[]",
		"a\r\nb  @\r\nc":                      "[2]",
		"a\nb  # magicpush: ignore[lat-fltr]": `[] there is no code "lat-fltr" to ignore`,
	} {
		doc, err := python.Parse("s.py", []byte(strings.ReplaceAll(source, "@", "# magicpush: ignore[dead-column, late-filter]")))
		if err != nil {
			t.Fatal(err)
		}
		found, notes := findIgnores(doc)
		lines := []int{}
		for i, line := range strings.Split(source, "\n") {
			if found.cover(search.LateFilter, pipeline.Position{Line: i + 1, Col: 1 + len(line) - len(strings.TrimLeft(line, " "))}) {
				lines = append(lines, i+1)
			}
		}
		got := fmt.Sprint(lines)
		for _, note := range notes {
			got += " " + strings.Split(note.Text, ";")[0]
		}
		if got != want {
			t.Errorf("%q: got %s, want %s", source, got, want)
		}
	}
}

func TestAPanicIsAnErrorAboutOneFile(t *testing.T) {
	t.Setenv("MAGICPUSH_DEBUG", "")
	script := &Script{Path: "s.py"}
	err := script.Shielded(func() error { panic("boom") })
	if !errors.Is(err, ErrInternal) || !strings.HasPrefix(err.Error(), "s.py:1:1: boom") {
		t.Errorf("got %v", err)
	}
	t.Setenv("MAGICPUSH_DEBUG", "1")
	defer func() {
		if cause := recover(); cause != "boom" {
			t.Errorf("got %v with MAGICPUSH_DEBUG", cause)
		}
	}()
	_ = script.Shielded(func() error { panic("boom") })
}
