package report

import (
	"encoding/json"
	"errors"
	"fmt"
	"runtime"
	"strings"
	"testing"

	"magicpush/frontend/python"
	"magicpush/internal/session"
	"magicpush/pipeline"
	"magicpush/search/rules"
	"magicpush/smt"
)

func TestEachCodeIsDescribed(t *testing.T) {
	for _, info := range rules.Kinds() {
		if info.Short == "" || info.Full == "" || info.Summary[0] == "" || info.Finding == nil || info.Outcome == nil {
			t.Errorf("%s has %+v", info.Kind, info)
		}
	}
}

func TestCaretsLieUnderTheCodeWhateverItsCharacters(t *testing.T) {
	doc, err := python.Parse("s.py", []byte("if 'é':\r\n\t表 = df['名'].sum() # \x1b\r\n"))
	if err != nil {
		t.Fatal(err)
	}
	var d Diagnostic
	d.Location, d.Excerpt = Locate(doc, pipeline.Position{Line: 2, Col: 6})
	if excerpt, carets := underline(d); excerpt != "\t表 = df['名'].sum() # \\x1b" || carets != "\t     ^^^^^^^^" || d.EndColumn != 13 {
		t.Errorf("got\n%s\n%s\nup to column %d", excerpt, carets, d.EndColumn)
	}
}

func TestFixesOfANotebookLeaveItsOutputsAlone(t *testing.T) {
	t.Chdir(t.TempDir())
	const size, readers = 1 << 20, 10
	var cells []map[string]any
	for i := range readers {
		code := fmt.Sprintf("import pandas as pd\nprint(pd.read_parquet('é%d.parquet')['x'].sum())", i)
		cells = append(cells, map[string]any{"cell_type": "code", "source": code, "outputs": strings.Repeat("A", size)})
	}
	data, err := json.Marshal(map[string]any{"nbformat": 4, "cells": cells})
	if err != nil {
		t.Fatal(err)
	}
	script, err := session.Load("n.ipynb", data, session.Options{})
	if err != nil {
		t.Fatal(err)
	}
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	findings, err := findingsOf(script, &smt.Solver{})
	err = errors.Join(err, (&File{Findings: findings, script: script}).FindFixes())
	runtime.ReadMemStats(&after)
	if err != nil || len(findings) != readers {
		t.Fatalf("got %d findings, %v", len(findings), err)
	}
	if allocated := after.TotalAlloc - before.TotalAlloc; allocated > uint64(len(data)) {
		t.Errorf("the fixes took %d bytes, for a file of %d", allocated, len(data))
	}
	edit, line := findings[readers-1].Fix.Edits[0], []rune(string(data))
	fixed, err := python.Parse("n.ipynb", []byte(string(line[:edit.Column-1])+edit.Text+string(line[edit.EndColumn-1:])))
	if err != nil || strings.Count(fixed.Text, "columns=") != 1 ||
		!strings.Contains(fixed.Text, "9.parquet', columns=") {
		t.Errorf("the last fix is %+v: %v", edit, err)
	}
}
