package rules

import (
	"cmp"

	"magicpush/pipeline"
	"magicpush/pipeline/ops"
)

// The findings about functions of groups that are more than a built-in.
const (
	// GroupParts is a function that aggregates columns group by group.
	GroupParts Kind = "group-parts"
	// SlowGroupFunction is one of which no part can be replaced. It is only ever advice.
	SlowGroupFunction Kind = "slow-group-function"
)

// groupParts has a function aggregate all groups at once, and do only the rest for each group.
var groupParts = Rule{Propose: splitGroupFunctions, Reports: []*Info{{
	Kind: GroupParts, Short: "A function aggregates columns group by group",
	Full: "Each call of pandas in this function runs once for each group. " +
		"Its aggregates can be computed for all groups at once.",
	Summary: [3]string{"split the aggregates off", "group function", ""},
	Finding: func(d *Decision) string {
		return "this " + ops.GroupCallOf(d.Node).Method + " computes aggregates group by group"
	},
	Outcome: always("now aggregates all groups at once"),
}}}

func splitGroupFunctions(a *Analysis) {
	groupCalls(a, func(n *pipeline.Node, call *ops.GroupCall) {
		if len(call.Functions) == 1 && call.Functions[0].Splits && isSlow(a, n, call.Functions[0]) {
			respell(a, GroupParts, n, ops.InParts)
		}
	})
}

// slowGroupFunctions names the functions of groups that the rules before it had to leave.
var slowGroupFunctions = Rule{Propose: adviseOnGroupFunctions, Reports: []*Info{{
	Kind: SlowGroupFunction, Short: "A Python function runs for each group",
	Full:    "This function takes much of the script's time, and no faster form of it gives exactly the same.",
	Summary: [3]string{"left", "slow group function", ""},
	Finding: func(d *Decision) string {
		return "this " + ops.GroupCallOf(d.Node).Method + " calls a Python function for each group"
	},
	Outcome: always("left as it is"),
}}}

func adviseOnGroupFunctions(a *Analysis) {
	for _, n := range a.Plan.Nodes {
		call := ops.GroupCallOf(n)
		if call == nil || call.Selected != nil {
			continue
		}
		respelled, _ := n.Op.(*ops.Respelled)
		for i, f := range call.Functions {
			if f.Fast || respelled != nil && respelled.Spellings[i] != ops.AsWritten || !isSlow(a, n, f) {
				continue
			}
			why := f.Stays
			if f.Builtin != "" {
				why = whyNotBuiltin(call, f)
			}
			if (why != "" || !a.Skips(GroupBuiltin, n) && !a.Skips(GroupParts, n)) && !a.Skips(SlowGroupFunction, n) {
				why = cmp.Or(why, "its faster form cannot be written at this place")
				a.Advice = append(a.Advice, Advice{Kind: SlowGroupFunction, Node: n, Why: why, Function: f.Label})
			}
		}
	}
}
