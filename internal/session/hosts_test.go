package session

import (
	"encoding/json"
	"strings"
	"testing"

	"magicpush/internal/testenv"
	"magicpush/smt"
)

// opening rules out a rewrite that is right with either line.
const opening = "# magicpush: ignore[repeated-values]\nimport pandas as pd\n"

// These scripts need a library, a host or one version of pandas, so no case can run them.
func TestOneLineKeepsAScriptAsItIs(t *testing.T) {
	t.Setenv("MAGICPUSH_Z3", testenv.Z3(t))
	enter(t, files{"a.csv": "k,x,t\na,1,2020-07-01 10:00:00+02:00\n"})
	const (
		pruned = "df = pd.read_csv('a.csv')\nprint(df['x'].sum())\n"
		moved  = "df = pd.read_csv('a.csv')\ndf['u'] = df['k'].str.upper()\n%s\ndf = df[df['x'] > 1]\nprint(df)\n"
	)
	for _, trial := range []struct{ script, harmless, deciding string }{
		{pruned + "%s.sql('select * from df')", "import other\nother", "import duckdb\nduckdb"},
		{pruned + "import duckdb\nduckdb.sql(%s)", "'select 1'", "open('q.sql').read()"},
		{pruned + "import duckdb\npd.read_sql(%s, duckdb)", "'select 1'", "'from DF'"},
		{pruned + "import statsmodels.formula.api as smf\nsmf.ols(%s)", "'y ~ x'", "'y ~ df.x'"},
		{"%s\n" + pruned + "df.head()", "import os", "import streamlit"},
		{"%s\n" + pruned + "df.head()", "", "# ast_node_interactivity = 'all'"},
		{"import warnings\nwarnings.filterwarnings(category=UserWarning, action=%s)\n" + pruned, "'ignore'", "'error'"},
		{"import numpy as np\nnp.seterr(all=%s)\n" + pruned, "'ignore'", "'raise'"},
		{"from loguru import logger\nlogger.add('a.log', format=%s)\n" + pruned, "'{message}'", "'{line} {message}'"},
		{"pd.options.mode.chained_assignment = %s\n" + pruned, "None", "'raise'"},
		{"df = pd.read_csv('a.csv')\ndf = df.merge(pd.read_csv('a.csv'), on='x')\ndf[df['k_x'].str.contains(%s, na=False)].to_csv('b.csv', index=False)", "'a+'", "'*'"},
		{moved, "df['n'] = pd.to_numeric(df['k'], errors='coerce') > 1; df = df.drop(columns='t').copy()", "df['n'] = pd.to_numeric(df['k'], errors='ignore') == 1"},
		{moved, "df['n'] = pd.to_datetime(df['t'], format='%Y-%m-%d %H:%M:%S%z', utc=True)", "df['n'] = pd.to_datetime(df['t'], format='%Y-%m-%d %H:%M:%S%z')"},
	} {
		for line, changes := range map[string]bool{trial.harmless: true, trial.deciding: false} {
			source := opening + strings.Replace(trial.script, "%s", line, 1)
			solver := &smt.Solver{}
			outcome, err := Rewrite("s.py", []byte(source), solver, Options{})
			solver.Close()
			if err != nil {
				t.Fatal(err)
			}
			if outcome.Changed() != changes {
				t.Errorf("changed is %t for\n%s\n\n%s", outcome.Changed(), source, outcome.Output())
			}
		}
	}
}

func TestOneCellKeepsANotebookAsItIs(t *testing.T) {
	t.Setenv("MAGICPUSH_Z3", testenv.Z3(t))
	enter(t, files{})
	for cell, changes := range map[string]bool{
		"%%capture --no-stdout\nprint(df['x'].max())": true,
		"%%capture\nprint(df)":                        false,
		"%%capture out\nprint(df['x'].max())":         false,
		"pd.merge??":                                  true,
		"df?":                                         false,
		"df.merge?":                                   false,
		"d*?":                                         false,
		"df.x = df.x.apply(lambda v: v + 1)":          true,
		"df.y = df.x.apply(lambda v: v + 1)":          false,
	} {
		var cells []map[string]string
		for _, code := range []string{opening + "df = pd.read_parquet('unknown.parquet')", cell, "print(df['x'].sum())"} {
			cells = append(cells, map[string]string{"cell_type": "code", "source": code})
		}
		source, err := json.Marshal(map[string]any{"nbformat": 4, "cells": cells})
		if err != nil {
			t.Fatal(err)
		}
		solver := &smt.Solver{}
		outcome, err := Rewrite("n.ipynb", source, solver, Options{})
		solver.Close()
		if err != nil {
			t.Fatal(err)
		}
		if outcome.Changed() != changes {
			t.Errorf("changed is %t for the cell\n%s\n\n%s", outcome.Changed(), cell, outcome.Output())
		}
	}
}
