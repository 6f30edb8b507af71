package rewrite

import (
	"strings"
	"testing"

	"magicpush/internal/testenv"
	"magicpush/smt"
)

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
		{"pd.options.mode.chained_assignment = %s\n" + pruned, "None", "'raise'"},
		{moved, "df['n'] = pd.to_numeric(df['k'], errors='coerce') > 1; df = df.drop(columns='t').copy()", "df['n'] = pd.to_numeric(df['k'], errors='ignore') == 1"},
		{moved, "df['n'] = pd.to_datetime(df['t'], format='%Y-%m-%d %H:%M:%S%z', utc=True)", "df['n'] = pd.to_datetime(df['t'], format='%Y-%m-%d %H:%M:%S%z')"},
	} {
		for line, changes := range map[string]bool{trial.harmless: true, trial.deciding: false} {
			source := "import pandas as pd\n" + strings.Replace(trial.script, "%s", line, 1)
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
