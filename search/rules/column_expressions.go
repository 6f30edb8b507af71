package rules

import (
	"slices"

	"magicpush/pipeline"
	"magicpush/pipeline/ops"
	"magicpush/search/twins"
	"magicpush/smt"
	"magicpush/symexec"
)

// ColumnFunction is a function that Python runs for each row, although whole columns could compute the same.
const ColumnFunction Kind = "column-expression"

// columnExpressions replaces such a function by its twin on columns, which needs no helper.
var columnExpressions = Rule{Propose: useColumns, Reports: []*Info{{
	Kind: ColumnFunction, Short: "A function runs for each row where columns could do the same",
	Full:    "This function only computes with floats, and chooses. Whole columns give the same bits.",
	Summary: [3]string{"turned", "function", " into column arithmetic"},
	Finding: func(d *Decision) string {
		return "this " + d.Node.Op.Title() + " runs in Python for each row, though whole columns give the same values"
	},
	Outcome: always("now computed on whole columns"),
}}}

func useColumns(a *Analysis) {
	for _, n := range a.Plan.Spots {
		spot, ok := n.Op.(*ops.Spot)
		if !ok || spot.Steps[0] != "apply" || spot.Obstacle != "" || !a.stillRuns(spot) {
			continue
		}
		op := &ops.OnColumns{Spot: spot}
		change := Change{
			Decisions: []*Decision{{Kind: ColumnFunction, Node: n, Spares: []*pipeline.Node{n}}},
			Replace:   []Replacement{{n, op}},
			Disturbs:  Effects{At: n, Errors: true}, // Python raises where it divides by zero
		}
		for _, run := range spot.Runs {
			if run.Call == nil {
				break
			}
			twin := twins.Of(run.Call, run.Over.Schema)
			if twin == nil || !a.hides(twin, spot, run) {
				break
			}
			op.Twins = append(op.Twins, twin.Written)
			change.Proofs = append(change.Proofs, func(p *symexec.Prover) smt.Verdict {
				return p.SameCells(run.Over, n, run.Call, twin.Expr)
			})
		}
		if len(op.Twins) == len(spot.Runs) && a.Offer(change) {
			a.reserve(n)
		}
	}
}

// hides reports whether the script cannot see the ways in which a twin differs from its apply.
func (a *Analysis) hides(twin *twins.Twin, spot *ops.Spot, run ops.SpotRun) bool {
	holders, _ := run.Holders(a.Plan)
	if twin.Text && (spot.Measured || slices.ContainsFunc(holders, a.context.Fixed)) {
		return false
	}
	if !twin.Bare && !twin.Retypes {
		return true
	}
	// Only a store in the frame that it was computed from makes a bare array or another name harmless.
	if len(holders) != 1 {
		return false
	}
	store, ok := holders[0].Op.(*ops.Compute)
	if !ok || !run.Is(store.Expr) || !spot.Stored {
		return false
	}
	const ofNoRows = pipeline.UseClass | pipeline.UseKind | pipeline.UseWidth | pipeline.UseDtype
	return !twin.Retypes || a.Required(holders[0]).Of(store.Name).Use&ofNoRows == 0
}
