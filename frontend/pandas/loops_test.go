package pandas

import (
	"slices"
	"strings"
	"testing"

	"magicpush/frontend/python"
	"magicpush/pipeline"
	"magicpush/pipeline/ops"
)

func planOf(t *testing.T, code string, options Options) *pipeline.Plan {
	t.Helper()
	doc, err := python.Parse("sample.py", []byte("import sys, pandas as pd\ndf = pd.read_csv('d.csv')\n"+code))
	if err != nil {
		t.Fatal(err)
	}
	options.Surroundings = sampleFile{}
	return Analyze(doc, options).Plan
}

func TestWhichNestsAreUnrolled(t *testing.T) {
	const nest = "for a in range(N):\n for b in range(N):\n  for c in ['k', 'x', 'y']:\n   "
	for _, c := range []struct {
		name, turns, body string
		options           Options
		outputs           int
	}{
		{"a small nest", "4", "print(df[df.x == a], b, c)", Options{}, 48},
		{"a large nest", "20", "print(df[df.x == a], b, c)", Options{}, 1},
		{"a loop that names columns", "20", "print(df[df.x == a][c], b)", Options{}, 3},
		{"a plan that stands by itself", "10", "print(df[df.x == a], b, c)", Options{CopiesConstants: true}, 300},
	} {
		nodes := planOf(t, strings.ReplaceAll(nest, "N", c.turns)+c.body+"\n", c.options).Nodes
		outputs := slices.DeleteFunc(nodes, func(n *pipeline.Node) bool { _, ok := n.Op.(*ops.Output); return !ok })
		if len(outputs) != c.outputs {
			t.Errorf("%s: %d outputs, want %d", c.name, len(outputs), c.outputs)
		}
	}
}

// A table with a second holder gets no slot, also if an earlier walk of the heap found that container empty.
func TestContainerThatGainsATableIsSeen(t *testing.T) {
	for store, wantsSlot := range map[string]bool{
		"held[0].append(1)": true, "held[0].append(df)": false, "held[1]['a'] = df": false, "if sys.argv: held[0].append(df)": false,
	} {
		const lineOfPrint = 6
		nodes := planOf(t, "held = ([], {})\ndf['z'] = 1\n"+store+"\nprint(df)\n", Options{}).Nodes
		isSlot := func(n *pipeline.Node) bool { return n.Is(pipeline.HoldsFilter) && n.Pos.Line == lineOfPrint }
		if got := slices.ContainsFunc(nodes, isSlot); got != wantsSlot {
			t.Errorf("after %s, a slot: %v", store, got)
		}
	}
}
