package report

import (
	"os"
	"slices"
	"strings"
	"testing"

	"magicpush/internal/session"
	"magicpush/search/rules"
	"magicpush/smt"
)

const loopOverRows = `
for _, row in df.iterrows():
    print(row["x"])
`

func inspected(t *testing.T, script string) []Diagnostic {
	t.Helper()
	options := session.Options{Workspace: session.NewWorkspace()}
	file, err := Inspect("s.py", []byte("import glob\nimport pandas as pd\n"+script), options, &smt.Solver{})
	if err == nil {
		err = file.FindFixes()
	}
	if err != nil || len(file.Findings) == 0 {
		t.Fatalf("%s\nhas no findings: %v", script, err)
	}
	return slices.SortedStableFunc(slices.Values(file.Findings), ByImpact)
}

func TestImpactFollowsTheSizeOfTheDataAndTheFixDoesNot(t *testing.T) {
	t.Chdir(t.TempDir())
	for name, content := range map[string]string{
		"none.csv": "x\n", "few.csv": "x\n" + strings.Repeat("1\n", 2500), "many.csv": "x\n" + strings.Repeat("1\n",
			50_000),
		"part1.csv": "x\n" + strings.Repeat("1\n", 4000), "part2.csv": "x\n" + strings.Repeat("1\n", 4000),
		"few.json":       `{"x": 1}`,
		"magicpush.yaml": "version: 1\nschemas:\n  - {path: away.csv, format: csv, rows: 1000000, columns: {x: int}}\n",
	} {
		if err := os.WriteFile(name, []byte(content), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	for source, want := range map[string]struct {
		impact Impact
		// seconds is -1 where there are none.
		seconds float64
	}{
		`pd.read_csv("none.csv")`:                                     {Low, 0},
		`pd.read_csv("few.csv")`:                                      {Low, 0.08},
		`pd.read_json("few.json", lines=True)`:                        {Low, 0},
		`pd.read_csv("many.csv")`:                                     {High, 1.6},
		`pd.concat([pd.read_csv(p) for p in glob.glob("part*.csv")])`: {High, 0.25},
		`pd.read_csv("many.csv").sample(40_000)`:                      {High, 1.3},
		`pd.read_csv("many.csv").sample(frac=0.5)`:                    {High, 0.8},
		`pd.read_csv("few.csv").sample(500)`:                          {Low, 0.016},
		`pd.read_csv("away.csv")`:                                     {High, 31},
		`pd.read_csv(input())`:                                        {Low, -1},
		`pd.read_csv("missing.csv")`:                                  {High, -1},
		`pd.DataFrame({"x": range(9)})`:                               {Low, -1},
	} {
		d, seconds := inspected(t, "df = "+source+loopOverRows)[0], -1.0
		if d.Seconds != nil {
			seconds = *d.Seconds
		}
		if off := seconds - want.seconds; d.Code != rules.Iterrows || d.Impact != want.impact || d.Share < 0.5 ||
			max(off, -off) > 0.01+max(0, want.seconds/3) {
			t.Errorf("%s: %s, %s", source, d.Title(), d.Worth())
		}
		if !strings.Contains(d.Fix.Diff, "\n-for _, row in df.iterrows():") {
			t.Errorf("%s: the fix is\n%s", source, d.Fix.Diff)
		}
	}

	// The same loop over a small table is low beside one over a large table.
	small := "df = pd.read_csv('few.csv')" + loopOverRows
	found := inspected(t, small+"df = pd.read_csv('many.csv')"+loopOverRows)
	if len(found) != 2 || found[0].Line != 7 || found[0].Impact != High || found[1].Impact != Low ||
		found[1].Share > 0.1 {
		t.Errorf("got %+v", found)
	}
}
