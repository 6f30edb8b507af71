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
	var consumers [][]*pipeline.Node
	var columns *demand.Pass
	for _, n := range slices.Backward(a.Plan.Nodes) {
		compute, ok := n.Op.(*ops.Compute)
		if !ok || !maskable(n, compute) || ops.MayComeToSelect(a.Plan, compute.Name) {
			continue
		}
		if consumers == nil {
			consumers, columns = a.Plan.Consumers(), a.Columns()
		}
		rows := pipeline.Weaken(columns.RowsReading(n, compute.Name, consumers), n.Inputs[0].Op.(pipeline.Place).CanName)
		if rows.Fixed() || (&symexec.Facts{Prover: a.Prover, Hopeful: true}).Hold(n.Inputs[0], rows) {
			continue
		}
		call, _ := pipeline.Unpinned(compute.Expr)
		if call.OfRows() && !call.Func.Flatten {
			call = pipeline.Flattened(call)
		}
		if columns.Of(n).Required.Of(compute.Name).Use&(pipeline.UseClass|pipeline.UseKind) != 0 || !call.TypeIn(n.In()).HoldsNull() {
			call = pipeline.Pinned(call)
		}
		masked := *compute
		masked.Expr = pipeline.Fn(pipeline.OnRows, rows, call)
		a.Offer(Change{
			Decisions: []*Decision{{Kind: UnreadRows, Node: n, Spares: []*pipeline.Node{n}}},
			Replace:   []Replacement{{n, &masked}},
			Disturbs:  Effects{At: n, Result: OfColumn(compute.Name, pipeline.UseDtype), Calls: true, Errors: true},
		})
	}
}

func maskable(n *pipeline.Node, compute *ops.Compute) bool {
	e, _ := pipeline.Unpinned(compute.Expr)
	if n.Frozen || compute.Last || pipeline.PinnedDtype(e) == "" || n.In().Series || !n.In().UniqueLabels || !n.Inputs[0].Is(pipeline.HoldsFilter) {
		return false
	}
	if e.OfRows() {
		return true
	}
	t := e.Args[0].TypeIn(n.In())
	return e.Args[0].Form == pipeline.ColumnRef && t.Logic == pipeline.NaNLogic && t.Plain
}
