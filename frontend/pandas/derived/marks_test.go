package derived

import (
	"strings"
	"testing"

	"magicpush/frontend/python"
)

func TestRemovalAndProbe(t *testing.T) {
	const pgWrapper = `"WITH loaded AS (" + q + """) SELECT "a" FROM loaded
WHERE (CAST(%(a)s AS text) IS NULL
    OR "a" COLLATE "C" = CAST(%(a)s AS text))
  AND (NULLIF("x", 'NaN') IN (1, 2.5)) IS NOT TRUE
  AND timezone('UTC', "t") >= TIMESTAMP '2024-01-01'
  -- The first row of each pattern keeps the dtypes as they are with all rows.
  OR _row IN (SELECT 1)"""`
	for _, c := range []struct{ code, removed, probed string }{
		{"¶df = df[m].copy()\nx = 1\n", "x = 1\n", "df = df.loc[m].copy()"},
		{"¶df = (\n    df[m].copy()\n)\nx = 1\n", "x = 1\n", "df = df.loc[m].copy()\nx"},
		{"¶df = (df.loc[m])\nx = 1\n", "x = 1\n", "df = df.loc[m]\nx"},
		{"¶\n# TODO check\ndf = df[m]  # mine\nx = 1\n", "# TODO check\n# mine\nx = 1\n", "df = df.loc[m]"},
		{"if a:\n    ¶    df = df[m]\n", "if a:\n    pass\n", "df = df.loc[m]"},
		{"¶keep = m\n# With no rows, it has\n# another dtype.\nif keep.any():\n    df = df[keep]\nx = 1\n",
			"x = 1\n", "df = df.loc[m]\n"},
		{"¶if k:\n    df = df[m | ~df.duplicated('k')]\nx = 1\n", "x = 1\n", "df = df.loc[m]\n"},
		{"df = df[(a > 1)\n¶& b & c]\n", "df = df[a > 1]\n", "df.loc[(b & c)]"},
		{"df = df[s.str.contains('a')\n¶& b]\n", "df = df[s.str.contains('a') & True]\n", "df.loc[(b)]"},
		{"x = f().loc[\n¶lambda d: m].g()\n", "x = f().g()\n", "f().loc[lambda d: (m)].g()"},
		{"x = df.pipe(\n¶lambda d: d[m] if g else d).g()\n", "x = df.g()\n", "df.loc[lambda d: (m)].g()"},
		{"¶n = m\ndf['a'] = df.loc[n, 'b'].map(f).reindex(df.index)\n", "df['a'] = df['b'].map(f)\n", "n = df.loc[m]"},
		{"read(p, filters=[\n¶a, b], engine=e)\n", "read(p, engine=e)\n", "filters=[a, b]"},
		{"read(p, filters=[[a,\n¶c], [b,\n¶c]])\n", "read(p, filters=[[a], [b]])\n", "filters=[c]"},
		{
			"pd.read_sql(\n¶'WITH loaded AS (' + q + ') SELECT * FROM loaded WHERE +\"x\" > (1 / 10.0) AND \"y\" IS NULL', con)\n",
			"pd.read_sql(\nq, con)\n", `(_loaded["x"] > 0.1) & _loaded["y"].isna()]`,
		},
		{
			"pd.read_sql(\n¶" + pgWrapper + ", con, params={**own, 'a': sql_text(A)})\n",
			"pd.read_sql(\nq, con, params=own)\n",
			`((_loaded["a"] == (A))) & ~(_loaded["x"].isin([1, 2.5])) & (_loaded["t"] >= "2024-01-01")]`,
		},
	} {
		doc, err := python.Parse("s.py", []byte(strings.ReplaceAll(c.code, "¶", Comment(nil)+"\n")))
		if err != nil {
			t.Fatal(err)
		}
		marks := Find(doc)
		if len(marks) != 1 {
			t.Errorf("%q has %d marks", c.code, len(marks))
			continue
		}
		if removed, err := doc.Apply(marks[0].Removal); err != nil || string(removed) != c.removed {
			t.Errorf("%q without its filter is %q (%v)", c.code, removed, err)
		}
		if probed, _, err := Probe(doc); err != nil {
			t.Errorf("%q: %v", c.code, err)
		} else if !strings.Contains(probed.Text, c.probed) {
			t.Errorf("%q is probed as %q", c.code, probed.Text)
		}
	}
}

// A mark whose filter the user has deleted must not pass to the statement below, unless that is a filter too.
func TestAMarkAboveOtherCodeIsNone(t *testing.T) {
	for _, code := range []string{"x = 1\n", "kept = df[m]\n", "df = df['a']\n", "df = df[['a']]\n", "df = df[:5]\n",
		""} {
		doc, err := python.Parse("s.py", []byte(Comment(nil)+"\n"+code))
		if err != nil || Find(doc) != nil {
			t.Errorf("%q is marked (%v)", code, err)
		}
	}
}
