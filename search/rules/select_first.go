package rules

import (
	"magicpush/pipeline"
	"magicpush/pipeline/ops"
)

// LateSelection is a column that is taken from the aggregates of all columns.
const LateSelection Kind = "late-selection"

// selectFirst turns groups.count()["c"] into groups["c"].count().
var selectFirst = Rule{Propose: selectBeforeAggregating, Reports: []*Info{{
	Kind: LateSelection, Short: "Every column is aggregated, and one is kept",
	Full:    "Only one column of this result is used. Selecting it from the groups spares the others.",
	Summary: [3]string{"selected the column first in", "aggregate", ""},
	Finding: func(d *Decision) string {
		return "this " + ops.GroupCallOf(d.Node).Method + " aggregates every column, and only one is kept"
	},
	Outcome: always("now aggregates that column alone"),
}}}

func selectBeforeAggregating(a *Analysis) {
	groupCalls(a, func(n *pipeline.Node, call *ops.GroupCall) {
		if call.Selected != nil && aggregatesAlone(a, call, *call.Selected) {
			respell(a, LateSelection, n)
		}
	})
}

// aggregatesAlone reports whether the other columns have no bearing on the aggregate of one.
func aggregatesAlone(a *Analysis, call *ops.GroupCall, t pipeline.Type) bool {
	switch call.Method {
	case "count", "nunique", "agg":
		return true
	case "first", "last":
		return t.Plain && !t.MayBeObjects && t.Kind != pipeline.Text && !t.Guessed || dtypeIsUnseen(a, call, t)
	case "min", "max", "median", "std", "var":
		// For objects, pandas 3 infers the dtype of a frame's result, and not that of a Series'.
		return holdsNumbers(t) || dtypeIsUnseen(a, call, t)
	case "sum", "mean":
		// From pandas 3.1 on, a NaN in another column of floats decides how these are added up.
		return addsExactly(t) && t.Dtype != ""
	}
	return false
}

func dtypeIsUnseen(a *Analysis, call *ops.GroupCall, t pipeline.Type) bool {
	const differs = pipeline.UseForm | pipeline.UseClass | pipeline.UseKind | pipeline.UseDtype
	return call.Result != nil && isPlain(t) && t.NeverNone && a.Required(a.Node(call.Result.ID)).Any().Use&differs == 0
}
