package session

import (
	"strings"
	"testing"
)

func TestALowestPandasLeavesOutOlderRepairs(t *testing.T) {
	const script = `import pandas as pd
a, b = pd.read_csv('a.csv'), pd.read_csv('b.csv')
a['u'] = a['k'].str.upper()
both = a.merge(b, on='k')
both[both['x'] > 1].to_csv('out.csv', index=False)
`
	for _, trial := range []struct {
		file, text   string
		copies, cure bool
	}{
		{"magicpush.yaml", "version: 1\n", true, true},
		{"magicpush.yaml", "pandas: '>=3.0'\n", false, true},
		{"magicpush.yaml", "pandas: '>=3.1'\n", false, false},
		{"pyproject.toml", "[project]\ndependencies = ['pandas>=3.1,<4']\n", false, false},
	} {
		enter(t, files{"a.csv": "k,x\na,1\n", "b.csv": "k,y\na,1\n", trial.file: trial.text})
		got := rewritten(t, "s.py", script, Options{})
		if !strings.Contains(got, "a = a[a['x'] > 1]") || strings.Contains(got, ".copy()") != trial.copies || strings.Contains(got, "merge_filtered") != trial.cure {
			t.Errorf("with %s:\n%s", trial.text, got)
		}
	}
}
