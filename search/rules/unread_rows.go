package rules

import (
	"slices"

	"magicpush/pipeline"
	"magicpush/pipeline/ops"
	"magicpush/search/demand"
	"magicpush/symexec"
)

// UnreadRows is a function that also runs on rows in which its result is never read.
const UnreadRows Kind = "unread-rows"

// unreadRows computes a costly column only for the rows whose value is read, where other
// consumers, or an unstable sort, keep the rows themselves from being dropped.
var unreadRows = Rule{Propose: maskColumns, Reports: []*Info{{
	Kind: UnreadRows, Short: "A function runs on rows whose result is never read",
	Full:    "This column is read in some rows only. Its function can be applied to just those.",
	Summary: [3]string{"limited", "computed column", " to the rows that are read"},
	Finding: func(d *Decision) string {
		return "this " + d.Node.Op.Title() + " also runs on rows in which its result is never read"
	},
	Outcome: always("now computed only in the rows where it is read"),
}}}

func maskColumns(a *Analysis) {
	if a.Plain {
		return
	}
	var consumers [][]*pipeline.Node
	var columns *demand.Pass
	for _, n := range slices.Backward(a.Plan.Nodes) {
		compute, ok := n.Op.(*ops.Compute)
		if !ok || !takesMask(n, compute) || !isPinnable(n, compute) && !isCostlyText(n, compute) || ops.MayComeToSelect(a.Plan, compute.Name) {
			continue
		}
		if consumers == nil {
			consumers, columns = a.Plan.Consumers(), a.Columns()
		}
		rows := pipeline.Weaken(columns.RowsReading(n, compute.Name, consumers), n.Inputs[0].Op.(pipeline.Place).CanName)
		facts := &symexec.Facts{Prover: a.Prover, Hopeful: true}
		if rows.Fixed() || facts.Hold(n.Inputs[0], rows) {
			continue
		}
		if tests := slices.Clone(pipeline.Conjuncts(rows)); len(tests) > 1 {
			tests = slices.DeleteFunc(tests, func(test *pipeline.Expr) bool { return facts.Hold(n.Inputs[0], test) })
			if len(tests) > 1 || len(tests) == 1 && !demand.HoldsNaN(tests[0], n.In()) {
				rows = pipeline.And(tests...)
			}
		}
		call, _ := pipeline.Unpinned(compute.Expr)
		if !isPinnable(n, compute) {
			maskText(a, n, compute, rows)
			continue
		}
		if call.OfRows() && !call.Func.Flatten {
			call = pipeline.Flattened(call)
		}
		if columns.Of(n).Required.Of(compute.Name).Use&(pipeline.UseClass|pipeline.UseKind) != 0 || !call.TypeIn(n.In()).HoldsNull() {
			call = pipeline.Pinned(call)
		}
		masked := *compute
		masked.Expr = pipeline.Fn(pipeline.OnRows, rows, call)
		a.Offer(Change{
			Decisions: []*Decision{{Kind: UnreadRows, Node: n, Spares: []*pipeline.Node{n}, Rows: rows}},
			Replace:   []Replacement{{n, &masked}},
			Disturbs:  Effects{At: n, Result: OfColumn(compute.Name, pipeline.UseDtype), Calls: true, Errors: true},
		})
	}
}

// maskText masks a column of text, which takes the nulls of the other rows without a change of dtype.
func maskText(a *Analysis, n *pipeline.Node, compute *ops.Compute, rows *pipeline.Expr) {
	if !a.EditsText || dropsOnlyNulls(rows) || len(compute.Hazards(n, a.Required(n))) > 0 {
		return
	}
	masked := *compute
	masked.Expr = pipeline.Fn(pipeline.OnRows, rows, compute.Expr)
	a.Offer(Change{
		Decisions: []*Decision{{Kind: UnreadRows, Node: n, Spares: []*pipeline.Node{n}, Rows: rows}},
		Replace:   []Replacement{{n, &masked}},
		Disturbs:  Effects{At: n, Calls: true, Errors: true},
	})
}

// chainSource is the source of a column in which any chain of calls can be masked.
type chainSource interface{ MasksChains() }

// isCostlyText reports whether a column is text that a chain of calls makes from one column, at more than a mask costs.
func isCostlyText(n *pipeline.Node, compute *ops.Compute) bool {
	e := compute.Expr
	t := e.TypeIn(n.In())
	if _, ok := n.Origin.(chainSource); !ok || t.Kind != pipeline.Text || t.Logic != pipeline.NaNLogic {
		return false
	}
	costly := e.Cost() > 2*pipeline.CostText
	for ; e.Form != pipeline.ColumnRef; e = e.Args[0] {
		if e.Form != pipeline.Call && e.Form != pipeline.Apply || e.OfRows() || !pipeline.ListOf(e.Args[1:]...).Fixed() {
			return false
		}
		costly = costly || e.Is("dt.strftime") || e.Is("str.extract") || e.Is("str.split") || e.Is("str.rsplit")
	}
	source := e.TypeIn(n.In())
	return costly && source.Plain && source.Logic == pipeline.NaNLogic
}

// takesMask reports whether the rows of a column that is computed in part would find their places.
func takesMask(n *pipeline.Node, compute *ops.Compute) bool {
	return !n.Frozen && !compute.Last && !n.In().Series && n.In().UniqueLabels && n.Inputs[0].Is(pipeline.HoldsFilter)
}

// isPinnable reports whether a column is what a function returns, in a dtype that is known.
func isPinnable(n *pipeline.Node, compute *ops.Compute) bool {
	e, _ := pipeline.Unpinned(compute.Expr)
	if pipeline.PinnedDtype(e) == "" {
		return false
	}
	if e.OfRows() {
		return true
	}
	t := e.Args[0].TypeIn(n.In())
	return e.Args[0].Form == pipeline.ColumnRef && t.Logic == pipeline.NaNLogic && t.Plain
}
