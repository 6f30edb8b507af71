package ops_test

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"magicpush/pipeline"
	"magicpush/pipeline/ops"
	"magicpush/search/demand"
)

type names = []pipeline.Name

var (
	frame = &pipeline.Schema{Index: pipeline.Positions(), UniqueLabels: true, Columns: []*pipeline.Column{
		{Name: "k", Type: pipeline.TypeOf(pipeline.Text)},
		{Name: "n", Type: pipeline.TypeOf(pipeline.Int)},
		{Name: "x", Type: pipeline.TypeOf(pipeline.Float)},
	}}
	series = &pipeline.Schema{Series: true, SeriesName: new(pipeline.Name), Index: frame.Columns[:2], Columns: []*pipeline.Column{
		{Name: pipeline.Values, Type: pipeline.TypeOf(pipeline.Float)},
	}}
	one, two, oneSeries = []*pipeline.Schema{frame}, []*pipeline.Schema{frame, frame}, []*pipeline.Schema{series}

	byKey    = pipeline.Grouping{Keys: names{"k"}}
	three    = pipeline.Const(int64(3))
	positive = pipeline.Fn(">", pipeline.Col("x"), three)
	readsAll = []pipeline.Required{pipeline.Everything(ops.Ordered)}
	function = &pipeline.Func{Name: "f", Pure: true, Table: &pipeline.Node{Schema: frame}}
)

type example struct {
	op     pipeline.Op
	inputs []*pipeline.Schema
}

var examples = []example{
	{&ops.Aggregate{Grouping: byKey, Outputs: []pipeline.Aggregation{{Name: "x", Function: "sum", Input: "x"}}}, one},
	{&ops.Aggregate{Grouping: byKey, Rest: "max"}, one},
	{&ops.Choice{}, two},
	{&ops.CommonestFirst{}, oneSeries},
	{&ops.Compute{Name: "y", Expr: pipeline.Fn("//", three, pipeline.Col("n"))}, one},
	{&ops.Concat{}, []*pipeline.Schema{frame, frame.Without("n"), frame}},
	{&ops.Copy{}, one},
	{&ops.Dedupe{Subset: names{"k"}, Keep: "first"}, one},
	{&ops.Drop{Names: names{"n"}}, one},
	{&ops.DropNulls{}, one},
	{&ops.Dummies{Columns: names{"k"}}, one},
	{&ops.Each{Expr: pipeline.Fn("fillna", pipeline.Col(pipeline.Values), three)}, one},
	{&ops.Explode{Column: "k"}, one},
	{ops.NewFilter(positive), one},
	{&ops.GroupApply{Grouping: byKey, Func: function}, one},
	{&ops.GroupFilter{Grouping: byKey, Func: function}, one},
	{&ops.Head{Count: three, Keys: names{"k"}}, one},
	{&ops.Identity{}, one},
	{&ops.Join{Pairing: pipeline.Pairing{How: "left", Keys: [2]names{{"k"}, {"k"}}, Suffixes: [2]string{"_x", "_y"}}}, two},
	{&ops.Melt{IDs: names{"k"}, Values: names{"n", "x"}, Variable: "variable", ValueLabel: "value"}, one},
	{&ops.Method{Name: "interpolate", Reads: readsAll, Passes: true}, one},
	{&ops.Once{Work: ops.Concats}, nil},
	{&ops.Output{Name: "print", Reads: readsAll, Whole: true}, one},
	{&ops.Over{Name: "y", Function: "sum", Args: names{"x"}, Keys: names{"k"}}, one},
	{&ops.Param{Schema: frame}, nil},
	{&ops.Pipe{Func: function, Columns: []pipeline.Declared{{Name: "k", Type: "text"}}}, one},
	{&ops.Pivot{Index: names{"k"}, Columns: "n", Values: "x", Function: "mean"}, one},
	{&ops.Read{Function: "read_csv", Loads: frame}, nil},
	{&ops.Reduce{Function: "sum", Expr: pipeline.Col("x")}, one},
	{&ops.Reindex{Names: names{"x", "new"}}, one},
	{&ops.Rename{To: map[pipeline.Name]pipeline.Name{"x": "y"}}, one},
	{&ops.RenameAxis{Names: names{"row"}}, one},
	{&ops.Reorder{}, one},
	{&ops.Repeat{Work: ops.Concats}, nil},
	{&ops.ResetIndex{Names: names{"index"}}, one},
	{&ops.RowLoop{Form: ops.ApplyLoop}, nil},
	{&ops.Rows{Columns: []pipeline.Declared{{Name: "n", Type: "bigint"}}, Values: [][]*pipeline.Expr{{three}}}, nil},
	{&ops.Select{Names: names{"x", "k"}}, one},
	{&ops.SetIndex{Names: names{"k"}}, one},
	{&ops.Sink{Format: "table", Columns: []ops.SinkColumn{{Column: "k", Title: "k", Type: "text"}}}, one},
	{&ops.Slot{}, one},
	{&ops.Slot{Filter: positive}, one},
	{&ops.Sort{Keys: []pipeline.SortKey{{Column: "x"}}}, one},
	{&ops.Spot{Steps: []string{"str.split"}, Runs: []ops.SpotRun{{}}}, nil},
	{&ops.Stack{}, one},
	{&ops.ToSeries{Expr: positive}, one},
	{&ops.TopK{Count: three, Key: pipeline.SortKey{Column: "x"}}, one},
	{&ops.Touch{Values: []*pipeline.Expr{positive}}, one},
	{&ops.Unstack{}, oneSeries},
	{&ops.ValueCounts{}, oneSeries},
}

func (e example) name() string { return reflect.TypeOf(e.op).Elem().Name() }

// plan ends in the example's step.
func (e example) plan() (*pipeline.Plan, *pipeline.Node) {
	plan := &pipeline.Plan{}
	var inputs []*pipeline.Node
	for _, schema := range e.inputs {
		inputs = append(inputs, plan.Add(&ops.Param{Schema: schema}))
	}
	return plan, plan.Add(e.op, inputs...)
}

func eachExample(t *testing.T, check func(t *testing.T, e example, n *pipeline.Node)) {
	for _, e := range examples {
		_, n := e.plan()
		t.Run(e.name(), func(t *testing.T) { check(t, e, n) })
	}
}

// views are ways to look at the result of a step, each short of everything.
func views(n *pipeline.Node) []pipeline.Required {
	all := []pipeline.Required{{}, {Order: n}, {Labels: pipeline.Seen{Use: pipeline.UseShown, By: n}}}
	for _, name := range n.Schema.Names() {
		var column pipeline.Required
		column.Add(name, pipeline.Seen{Use: pipeline.UseWritten, By: n})
		all = append(all, column)
	}
	return all
}

// lost names what the first sees and the second does not, or is "".
func lost(some, all pipeline.Required) string {
	// That a column must exist is a fact about the script, which a more cautious reading may forget.
	misses := func(a, b pipeline.Seen) bool { return a.Unsure().Use&^b.Use != 0 }
	for _, name := range slices.Concat(some.Names(), all.Names(), names{"any other", pipeline.Level(0)}) {
		if misses(some.Of(name), all.Of(name)) {
			return name.String()
		}
	}
	if some.Order != nil && all.Order == nil {
		return "the order"
	}
	return ""
}

func TestEachOperatorHasAnExample(t *testing.T) {
	paths, _ := filepath.Glob("*.go") // the pattern is well formed
	var operators, shown []string
	for _, path := range paths {
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, 0)
		if err != nil {
			t.Fatal(err)
		}
		for _, decl := range file.Decls {
			if method, ok := decl.(*ast.FuncDecl); ok && method.Recv != nil && method.Name.Name == "Title" {
				operators = append(operators, strings.TrimPrefix(types.ExprString(method.Recv.List[0].Type), "*"))
			}
		}
	}
	for _, e := range examples {
		shown = pipeline.Union(shown, e.name())
	}
	if slices.Sort(operators); !slices.Equal(operators, shown) {
		t.Errorf("the operators are\n%v\nbut the examples, which must be in that order, have\n%v", operators, shown)
	}
}

func TestRequiresAnswersForEachInput(t *testing.T) {
	eachExample(t, func(t *testing.T, _ example, n *pipeline.Node) {
		for _, out := range append(views(n), pipeline.Everything(n)) {
			before := fmt.Sprint(out)
			if got := len(n.Op.Requires(n, out)); got != len(n.Inputs) {
				t.Errorf("%d entries for %d inputs", got, len(n.Inputs))
			}
			if after := fmt.Sprint(out); after != before {
				t.Errorf("it changed its argument, which other steps share, from %s to %s", before, after)
			}
		}
	})
}

// A second consumer must never make a rewrite possible.
func TestSeeingMoreNeverAllowsMore(t *testing.T) {
	eachExample(t, func(t *testing.T, _ example, n *pipeline.Node) {
		all := pipeline.Everything(n)
		for _, out := range views(n) {
			for i, required := range n.Op.Requires(n, out) {
				if what := lost(required, n.Op.Requires(n, all)[i]); what != "" {
					t.Errorf("%v requires %s of input %d, but everything does not", out, what, i)
				}
			}
			for _, hazard := range n.Op.Hazards(n, out) {
				same := func(other pipeline.Hazard) bool { return other.Why == hazard.Why && other.Input == hazard.Input }
				if !slices.ContainsFunc(n.Op.Hazards(n, all), same) {
					t.Errorf("%v has the hazard %q, but everything does not", out, hazard.Why)
				}
			}
		}
	})
}

// The search passes over a hazard of an input that does not exist, and one that forgets Input is of the first alone.
func TestHazardsNameTheirInputs(t *testing.T) {
	eachExample(t, func(t *testing.T, _ example, n *pipeline.Node) {
		for _, hazard := range n.Op.Hazards(n, pipeline.Everything(n)) {
			if hazard.Input != pipeline.AnyInput && (len(n.Inputs) < 2 || hazard.Input < 0 || hazard.Input >= len(n.Inputs)) {
				t.Errorf("%q is of input %d of %d: want AnyInput, or one of several", hazard.Why, hazard.Input, len(n.Inputs))
			}
		}
	})
}

// traitless is an operator whose author gave no traits.
type traitless struct{ pipeline.Op }

func (traitless) Traits(*pipeline.Node) pipeline.Traits { return 0 }

// noQuirks stands in for ops.Context, which knows operators by their type and so would not know a traitless one.
type noQuirks struct{ pipeline.Context }

func (noQuirks) OfResult(_ *pipeline.Node, out pipeline.Required) pipeline.Required { return out }

func (noQuirks) OfInputs(_, _ *pipeline.Node, _ pipeline.Required, _ []pipeline.Required) {}

func TestZeroTraitsAreCautious(t *testing.T) {
	demanded := func(e example, out pipeline.Required, guarded bool) (in []pipeline.Required) {
		plan, n := e.plan()
		n.Guarded = guarded
		plan.Add(&ops.Output{Reads: []pipeline.Required{out}}, n)
		allow := []pipeline.Property{pipeline.Labels, pipeline.Order, pipeline.Dtypes}
		pass := demand.Columns(demand.Setting{Plan: plan, Context: noQuirks{}, Allow: allow}, nil)
		for _, input := range n.Inputs {
			in = append(in, pass.Of(input).Required)
		}
		return in
	}
	gained := false
	eachExample(t, func(t *testing.T, e example, n *pipeline.Node) {
		for _, out := range views(n) {
			for _, guarded := range []bool{false, true} {
				cautious := demanded(example{traitless{e.op}, e.inputs}, out, guarded)
				for i, required := range demanded(e, out, guarded) {
					gained = gained || lost(cautious[i], required) != ""
					if what := lost(required, cautious[i]); what != "" {
						t.Errorf("without its traits, it no longer requires %s of input %d (guarded: %v)", what, i, guarded)
					}
				}
			}
		}
	})
	if !gained {
		t.Error("no trait made any difference")
	}
}

func TestTraitsAgreeWithTheClass(t *testing.T) {
	eachExample(t, func(t *testing.T, _ example, n *pipeline.Node) {
		class, rowLocal := n.Op.Class(n).(pipeline.RowLocal)
		copies := rowLocal && !n.Schema.Open && !slices.ContainsFunc(n.Schema.Names(), func(name pipeline.Name) bool {
			cell := class.Cases[0].Cell(name)
			return cell == nil || cell.Form != pipeline.ColumnRef
		})
		for _, law := range []struct {
			trait pipeline.Traits
			holds bool
			want  string
		}{
			{pipeline.CopiesCells, copies, "CopiesCells has only copied cells"},
			{pipeline.Idle, copies && !class.Drops && reflect.DeepEqual(n.Schema, n.In()), "Idle keeps every row and the schema"},
			{pipeline.Filters, rowLocal && class.Drops && n.Is(pipeline.Evaluates), "Filters evaluates masks and drops rows"},
			{pipeline.StoresResult, len(n.Op.Exprs()) == 1 && n.Is(pipeline.Evaluates), "StoresResult evaluates one expression"},
		} {
			if n.Is(law.trait) && !law.holds {
				t.Errorf("a step that is %s", law.want)
			}
		}
	})
}
