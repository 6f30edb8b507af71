package pandas_test

import (
	"strings"
	"testing"

	"magicpush/frontend/pandas"
	"magicpush/frontend/python"
	"magicpush/pipeline/ops"
)

// Each script has one loop over rows. why is a part of the reason that it stays, "" if it can be rewritten,
// or "none" if it is not even named.
func TestWhichRowLoopsCanDoWithoutASeries(t *testing.T) {
	const each, count = "for _, row in df.iterrows():\n    ", "for i in range(len(df)):\n    "
	for _, c := range []struct{ code, why string }{
		{"df.apply(lambda r: unknown(r.k, r['x'], r.get(NAME), r.name), axis=1)", ""},
		{"def f(a, r): return r.k\ndf.apply(lambda r: f(1, r=r), 1)", ""},
		{"import functools\ndef f(a, r): return r.k\ndf.apply(functools.partial(f, 1), axis=1)", ""},
		{"def f(r): return r.k\ndef f(r): return r.sum()\ndf.apply(f, axis=1)", "line 4 uses .sum"},
		{"@cached\ndef f(r): return r.k\ndf.apply(f, axis=1)", "cannot follow"},
		{"def g(df, f): return df.apply(f, axis=1)", "cannot follow"},
		{"df.apply(lambda r: (r[c] for c in 'kx'), axis=1)", "may keep the row"},
		{"df.apply(lambda r: r[0], axis=1)", "other than a column's name"},
		{"df.apply(lambda r: max(r, 0), axis=1)", "as a whole"},
		{"df.apply(lambda r: df.query('k == @r.k'), axis=1)", "by its name"},
		{"df.apply(lambda r: (r.k, r.x), axis=1, result_type='expand')", "result_type"},
		{"class A:\n  def f(self, r): return r.k\n  def g(self): df.apply(self.f, axis=1)\n" +
			"class B(A):\n  def f(self, r): return r", "as a whole"},
		{"df.style.apply(lambda r: [r.k], axis=1)", "none"},
		{"df.apply(lambda r: r[0], axis=1, raw=True)", "none"},

		{each + "print(row.k)\nfor row in lines:\n    print(row)", ""},
		{"print(row)\n" + each + "print(row.k)\nrow = 1\nprint(row)", ""},
		{each + "print(row.k)\nprint(row)", "line 5 hands the whole row"},
		{each + "print(row.k)\nif x:\n    row = 1\nprint(row)", "line 7 hands the whole row"},
		{"def show(): print(row)\n" + each + "show()", "line 3 hands the whole row"},
		{"while x:\n  print(row)\n  " + each + "print(row.k)", "line 4 hands the whole row"},
		{each + "row['k'] = 1", "changes the row"},
		{"for pair in df.iterrows(): print(pair)", "straight into a variable"},
		{"import time\n" + each + "time.sleep(row.k)", "none"},
		{"for _, row in pd.DataFrame({'k': [1, 2]}).iterrows(): print(row.k)", "none"},

		{"out = [0] * 9\n" + count + "out[i] = unknown(df.loc[i, 'k'], df['x'][i - 1], df.iloc[i].k)", ""},
		{"other = df\n" + count + "other.loc[i, 'k'] = df.loc[i, 'x']", "stores into"},
		{"def f():\n    global df\n    df = df[1:]\n" + count + "f(); print(df.at[i, 'k'])", "may change df"},
		{"model = Model(df)\n" + count + "model.step(df.loc[i, 'k'])", "calls code that may change df"},
		{count + "unknown(df, df.loc[i, 'k'])", "may change df"},
		{count + "row = df.iloc[i]\nprint(row.k)", "none"},
		{"d = {'k': [1]}\nfor i in range(len(d['k'])): print(d['k'][i])", "none"},

		{"df.note.str.split().apply(pd.Series)", ""},
		{"df.groupby('k').note.apply(pd.Series)", "none"},
	} {
		doc, err := python.Parse("script.py", []byte("import pandas as pd\ndf = pd.read_csv('d.csv')\n"+c.code+"\n"))
		if err != nil {
			t.Fatal(err)
		}
		why := "none"
		for _, n := range pandas.Analyze(doc, pandas.Options{Surroundings: oneFile{}}).Plan.Nodes {
			if loop, ok := n.Op.(*ops.RowLoop); ok {
				why = loop.Why
			}
		}
		if !strings.Contains(why, c.why) || c.why == "" && why != "" {
			t.Errorf("%s\ngives %q, want %q", c.code, why, c.why)
		}
	}
}
