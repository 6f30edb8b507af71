package emit_test

import (
	"errors"
	"os/exec"
	"strings"
	"testing"

	"magicpush/frontend/python"
	"magicpush/internal/emit"
	"magicpush/internal/testenv"
	"magicpush/pipeline"
	"magicpush/pipeline/ops"
)

var emitters = map[string]func(*pipeline.Plan) (string, error){"pandas": emit.Pandas, "dask": emit.Dask}

func read(plan *pipeline.Plan, path string, names ...pipeline.Name) *pipeline.Node {
	schema := &pipeline.Schema{Index: pipeline.Positions(), UniqueLabels: true}
	for _, name := range names {
		schema = schema.With(name, pipeline.TypeOf(pipeline.Int))
	}
	return plan.Add(&ops.Read{Function: "read_parquet", Path: path, Args: []pipeline.Parameter{{Value: pipeline.Const(path)}}, Loads: schema})
}

func write(plan *pipeline.Plan, n *pipeline.Node, labels bool) *pipeline.Node {
	required := pipeline.Everything(ops.Ordered)
	if !labels {
		required.Labels = pipeline.Seen{}
	}
	args := []pipeline.Parameter{{Value: pipeline.Const("out.csv")}, {Name: "index", Value: pipeline.Const(labels)}}
	return plan.Add(&ops.Output{Name: "to_csv", Callable: true, Args: args, Reads: []pipeline.Required{required}}, n)
}

func TestRefusalsNameTheLine(t *testing.T) {
	variable := pipeline.New(pipeline.Expr{Form: pipeline.Variable, ID: 1})
	broken := &pipeline.Func{Name: "f", Source: "len), print(1", Pure: true}
	doubled, nested := pipeline.Col("n"), pipeline.Col("n")
	for range 300 {
		doubled, nested = pipeline.Fn("+", doubled, doubled), pipeline.Fn("-", pipeline.Col("n"), nested)
	}
	for why, op := range map[string]pipeline.Op{
		"too large to write out":                     &ops.Compute{Name: "m", Expr: doubled},
		"Python could not read it":                   &ops.Compute{Name: "m", Expr: nested},
		"only the running script knows which branch": &ops.Choice{},
		"a value that only the running script knows": ops.NewFilter(pipeline.Fn(">", pipeline.Col("n"), variable)),
		"a plan cannot hold some code":               &ops.Method{Name: "some code", Reads: []pipeline.Required{{}}},
		`"head();print" is not a Python name`:        &ops.Method{Name: "head();print", Callable: true, Reads: []pipeline.Required{{}}},
		"the source of f is not known": &ops.Compute{
			Name: "m", Expr: pipeline.New(pipeline.Expr{Form: pipeline.Apply, Func: broken, Args: pipeline.Cols([]pipeline.Name{"n"})}),
		},
		"a try": nil,
	} {
		plan := &pipeline.Plan{}
		n, at := read(plan, "in.parquet", "n"), pipeline.Position{Line: 7, Col: 2}
		if op == nil {
			plan.Gaps = []pipeline.Gap{{Pos: at, Why: why}}
		} else {
			n = plan.Add(op, n)
			n.Pos = at
		}
		write(plan, n, true)
		for engine, emitter := range emitters {
			program, err := emitter(plan)
			if refusal, ok := errors.AsType[*emit.Refusal](err); !ok || refusal.Pos != at || !strings.Contains(refusal.Why, why) || program != "" {
				t.Errorf("%s: got %v, want a refusal at %v for %s", engine, err, at, why)
			}
		}
	}
}

func TestNamesAndPathsStayText(t *testing.T) {
	const hostile = "x\"'\n); boom() # \r\\"
	plan := &pipeline.Plan{}
	n := read(plan, hostile+".parquet", hostile)
	n = plan.Add(&ops.Slot{
		Filter:  pipeline.Fn("==", pipeline.Col(hostile), pipeline.Const(hostile)),
		Repairs: []*pipeline.Repair{{Kind: pipeline.KeepAny, Why: hostile}},
	}, n)
	n = plan.Add(&ops.Compute{Name: hostile + "2", Expr: pipeline.Col(hostile)}, n)
	write(plan, plan.Add(&ops.Aggregate{
		Grouping: pipeline.Grouping{Keys: []pipeline.Name{hostile}},
		Outputs:  []pipeline.Aggregation{{Name: hostile + "3", Input: hostile + "2", Function: hostile}},
	}, n), true)
	for engine, emitter := range emitters {
		program, err := emitter(plan)
		if err != nil {
			t.Fatal(err)
		}
		doc, err := python.Parse("program.py", []byte(program))
		if err != nil {
			t.Fatalf("%s: %v\n%s", engine, err, program)
		}
		python.Walk(doc.Module, func(n python.Node) bool {
			if name, ok := n.(*python.Name); ok && name.ID == "boom" {
				t.Errorf("%s: text became code:\n%s", engine, program)
			}
			return true
		})
	}
}

func TestDaskKeepsOrderAndLabelsOnlyWhereSeen(t *testing.T) {
	grouped := func(function string) pipeline.Op {
		return &ops.Aggregate{
			Grouping: pipeline.Grouping{Keys: []pipeline.Name{"a"}},
			Outputs:  []pipeline.Aggregation{{Name: "b", Input: "b", Function: function}},
		}
	}
	shifted := pipeline.New(pipeline.Expr{Form: pipeline.Whole, Name: "shift", Args: pipeline.Cols([]pipeline.Name{"b"})})
	for _, c := range []struct {
		op     pipeline.Op
		labels bool
		want   string
	}{
		{grouped("mean"), true, `left.merge(right, on="k")`},
		{grouped("first"), true, `left.merge(right, on="k", keep_order=True)`},
		{&ops.Copy{}, false, `left.merge(right, on="k", keep_order=True)`},
		{&ops.Copy{}, true, `left.merge(right, on="k", keep_order=True, keep_labels=True)`},
		{&ops.Compute{Name: "c", Expr: shifted}, false, "# This step runs in pandas on the gathered rows: shift looks at other rows."},
	} {
		plan := &pipeline.Plan{}
		join := &ops.Join{Pairing: pipeline.Pairing{How: "inner", Keys: [2][]pipeline.Name{{"k"}, {"k"}}, Suffixes: [2]string{"_x", "_y"}}}
		write(plan, plan.Add(c.op, plan.Add(join, read(plan, "left.parquet", "k", "a"), read(plan, "right.parquet", "k", "b"))), c.labels)
		program, err := emit.Dask(plan)
		if steps, _, _ := strings.Cut(program, "def dask_helpers"); err != nil || !strings.Contains(steps, c.want) {
			t.Errorf("want %s, got %v:\n%s", c.want, err, steps)
		}
	}
}

func TestRuntime(t *testing.T) {
	for _, checks := range []string{"runtime_checks.py", "key_checks.py", "output_checks.py"} {
		output, err := exec.CommandContext(t.Context(), testenv.Python3(t), "-B", "testdata/"+checks).CombinedOutput()
		if err != nil {
			t.Errorf("%s: %v\n%s", checks, err, output)
		}
	}
}
