package pandas

import (
	"cmp"
	"flag"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"magicpush/frontend/catalog"
	"magicpush/frontend/pandas/outputs"
	"magicpush/frontend/python"
	"magicpush/pipeline"
	"magicpush/pipeline/ops"
)

var updateDoc = flag.Bool("update", false, "write docs/operators.md")

// documented holds one use of each modelled call. The last step that it adds is the one described.
var documented = strings.Split(`df[df.x > 1]
df.loc[df.x > 1, ["k"]]
df.query("x > 1")
df.dropna(subset=["x"])
df.dropna()
df.copy()
df.assign(z=df.x * 2)
df.assign(z=df.eval("x * 2"))
df.assign(z=df.x.apply(lambda v: 0 if v > 1 else v / 2))
df.assign(z=df.apply(lambda row: row.k.upper(), axis=1))
df.assign(z=pd.to_datetime(df.k))
df.assign(z=df.k.str.extract("(a)", expand=False))
df.astype({"k": "category"})
df.fillna(0)
df.replace(1, 2.5)
df.round(1)
df.drop(columns=["x"])
df.rename(columns={"x": "z"})
df.filter(["x"])
df.reindex(columns=["x", "z"])
df.set_index("k")
df.reset_index()
df.rename_axis("row")
df.add_prefix("a_")
df.add_suffix("_a")
df.x.to_frame()
df.sort_values("x")
df.sort_values("x", kind="stable")
df.sort_index()
df.head(3)
df.sort_values("x", kind="stable").head(3)
df.nlargest(3, "x")
df.nsmallest(3, "x")
df.drop_duplicates("k")
df.merge(df, on="k")
df.merge(df, how="cross")
df.merge(df, on="k", how="left")
df.merge(df, on="k", how="right")
df.merge(df, on="k", how="outer", indicator=True)
df.merge(df, on="k", validate="1:1")
pd.merge_asof(df, df, on="x", by="k")
df.join(df.set_index("k"), on="k", rsuffix="_r")
pd.concat([df, df])
df.groupby("k").x.max()
df.groupby("k", as_index=False).agg(n=("x", lambda s: sum(1 for v in s if v > 1)))
df[["k"]].agg("-".join, axis=1)
df[["k"]].aggregate("-".join, axis=1)
df.assign(z=df[["x"]].sum(axis=1))
df.assign(z=df[["x"]].mean(axis=1))
df.assign(z=df[["x"]].min(axis=1))
df.assign(z=df[["x"]].max(axis=1))
df.assign(z=df[["x"]].count(axis=1))
df.assign(z=df[["x"]].any(axis=1))
df.assign(z=df[["x"]].all(axis=1))
df.groupby("k")[["x", "y"]].apply(lambda g: g.nlargest(2, "x"))
df.groupby("k").filter(lambda g: len(g) > 2)
df.groupby("k").head(2)
df.assign(z=df.groupby("k").x.transform("sum"))
df.assign(z=df.groupby("k").x.shift())
df.assign(z=df.groupby("k").x.rolling(3).mean().droplevel(0))
df.k.value_counts()
df.melt(id_vars="k", value_vars=["x", "y"])
df[["x", "y"]].stack()
df.explode("k")
df.pivot(index="k", columns="x", values="y")
df.pivot_table(index="k", columns="x", values="y")
df.groupby(["k", "x"]).y.sum().unstack()
pd.get_dummies(df, columns=["k"])
df.assign(z=df.x.rank())
df.assign(z=df.duplicated("k"))
df.tail()
df.sample(3)
df.value_counts("k")
df.T`, "\n")

type sampleFile struct{ noSurroundings }

func (sampleFile) Describe(catalog.Source) (*catalog.Table, error) {
	return &catalog.Table{Columns: []catalog.Column{{Name: "k", Kind: pipeline.Text}, {Name: "x", Kind: pipeline.Number}, {Name: "y", Kind: pipeline.Number}}}, nil
}

func lastStep(t *testing.T, code string) *pipeline.Node {
	t.Helper()
	doc, err := python.Parse("sample.py", []byte("import pandas as pd, numpy as np\ndf = pd.read_csv('d.csv')\nresult = "+code+"\n"))
	if err != nil {
		t.Fatal(err)
	}
	nodes := Analyze(doc, Options{Surroundings: sampleFile{}}).Plan.Nodes
	for _, n := range slices.Backward(nodes) {
		switch n.Op.(type) {
		case *ops.Touch, *ops.Output, *ops.Slot, *ops.RowLoop:
		default:
			return n
		}
	}
	t.Fatalf("%s adds no step", code)
	return nil
}

func proofClass(n *pipeline.Node) (class, blocked string) {
	switch rule := n.Op.Class(n).(type) {
	case pipeline.Barrier:
		return "none", rule.Why
	case *pipeline.Pairing:
		if rule.Preserves(pipeline.Left) || rule.Preserves(pipeline.Right) {
			return "outer join", ""
		}
		return "inner join", ""
	case pipeline.PerGroup:
		switch {
		case rule.Body != nil:
			return "sub-pipeline", ""
		case rule.Top != nil:
			return "top-k", ""
		case rule.Outputs != nil:
			return "per group, fold", ""
		}
		return "per group", ""
	}
	return "row-local", ""
}

func operatorsDoc(t *testing.T) string {
	var doc strings.Builder
	doc.WriteString("# Operators\n\nGenerated from the code's tables by `go test ./frontend/pandas -run OperatorsDoc -update`.\n\n" +
		"A filter passes a call only under that call's [proof class](architecture.md#proofs). The last column lists what\n" +
		"dropped rows could decide about the example's result. Each blocks only if an output can see it, and one\n" +
		"marked *repaired* gets a [repair](guarantee.md#repairs) where that pays. An argument that is not modelled, an\n" +
		"impure function or a caught error blocks any call.\n\n| example | proof class | what blocks it |\n| --- | --- | --- |\n")
	for _, code := range documented {
		n := lastStep(t, code)
		class, blocked := proofClass(n)
		var reasons []string
		for _, hazard := range n.Op.Hazards(n, pipeline.Everything(n)) {
			reason := hazard.Why
			if hazard.Repair != nil {
				reason += " (*repaired*)"
			}
			if !slices.Contains(reasons, reason) {
				reasons = append(reasons, reason)
			}
		}
		fmt.Fprintf(&doc, "| `%s` | %s | %s |\n", code, class, cmp.Or(blocked, strings.Join(reasons, "; ")))
	}
	list := func(heading, lead string, names []string) {
		fmt.Fprintf(&doc, "\n## %s\n\n%s\n\n", heading, lead)
		for line := range slices.Chunk(names, 7) {
			doc.WriteString("`" + strings.Join(line, "` `") + "`\n")
		}
	}
	functions := slices.DeleteFunc(slices.Sorted(maps.Keys(pipeline.Functions)), func(name string) bool {
		return name == "cast" || name == "store" || name == pipeline.OnRows || name == pipeline.Across || name == "neg" ||
			pipeline.Fn(name).IsSQL()
	})
	list("Column functions", "These treat each row by itself. So do `between`, `numpy.select` and `df.loc[mask, column] = value`.", functions)
	list("Aggregates", "In `groupby`, `agg` and `transform`. A filter on their result moves only where a fold proof succeeds.", pipeline.OfGroups.Names())
	list("Windows", "Within groups, these let a filter on the keys pass.", pipeline.Windows)
	list("Calls that need every row but not every column", "These stop filters. Readers above them are still pruned, as they are above `len`, loops over rows,\n"+
		"any method of a Series, and any use of groups that names its columns.", slices.Concat(slices.Sorted(maps.Keys(columnwise)), slices.Sorted(maps.Keys(outputs.Drawing)), slices.Sorted(maps.Keys(outputs.LongFormDrawings))))
	return doc.String()
}

func TestOperatorsDoc(t *testing.T) {
	for name := range tableMethods {
		if !slices.ContainsFunc(documented, func(code string) bool { return strings.Contains(code, "."+name+"(") }) {
			t.Errorf("%s has no example", name)
		}
	}
	const path = "../../docs/operators.md"
	want := operatorsDoc(t)
	if *updateDoc {
		if err := os.WriteFile(path, []byte(want), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if got, err := os.ReadFile(path); err != nil || string(got) != want {
		t.Errorf("%s is out of date: run this test with -update (%v)", path, err)
	}
}
