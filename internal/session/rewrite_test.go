package session

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"magicpush/frontend/catalog"
	"magicpush/frontend/python"
	"magicpush/pipeline"
	"magicpush/search/rules"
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
		space := NewWorkspace()
		around := &surroundings{script: script, space: space, path: space.importPathOf(filepath.Join(folder, "s.py"))}
		script.Doc = doc
		if got := around.mayUsePandas(); got != want {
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
			if found.cover(rules.LateFilter, pipeline.Position{Line: i + 1, Col: 1 + len(line) - len(strings.TrimLeft(line, " "))}) {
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
