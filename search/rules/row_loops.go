package rules

import (
	"magicpush/pipeline"
	"magicpush/pipeline/ops"
)

// The findings of loops for which pandas makes an object for each row or cell.
const (
	RowApply     Kind = "row-apply"
	Iterrows     Kind = "iterrows"
	IndexLoop    Kind = "index-loop"
	SeriesOfCell Kind = "apply-series"
)

// These rules leave the script's own code as it is: it still runs once for each row, in order, on the same values.
var (
	rowApply = lightLoops(ops.ApplyLoop, &Info{
		Kind: RowApply, Short: "apply(axis=1) reads each row through a Series",
		Full:    "A function that only reads cells can be given a far cheaper row, with the same values.",
		Summary: [3]string{"ran", "row function", " without a Series"},
		Finding: always("this apply(axis=1) reads each row through a Series"),
		Outcome: always("now reads the cells without a Series"),
	})
	iterrows = lightLoops(ops.IterrowsLoop, &Info{
		Kind: Iterrows, Short: "iterrows makes a Series for each row",
		Full:    "A loop that only reads cells can be given a far cheaper row, with the same values.",
		Summary: [3]string{"ran", "iterrows loop", " without a Series"},
		Finding: always("this iterrows makes a Series for each row"),
		Outcome: always("now reads the cells without a Series"),
	})
	indexLoop = lightLoops(ops.IndexLoop, &Info{
		Kind: IndexLoop, Short: "A loop asks pandas for each cell",
		Full:    "A loop that leaves its frame alone can take each column out of it once.",
		Summary: [3]string{"took the columns out once for", "index loop", ""},
		Finding: always("this loop asks pandas for each cell by itself"),
		Outcome: always("now takes each column out once"),
	})
	seriesOfCell = lightLoops(ops.SpreadLoop, &Info{
		Kind: SeriesOfCell, Short: "apply(pd.Series) makes a Series for each cell",
		Full:    "Lists or dicts of one shape can be spread over columns all at once.",
		Summary: [3]string{"spread", "column", " of lists at once"},
		Finding: always("this apply(pd.Series) makes a Series for each cell"),
		Outcome: always("now spreads the cells all at once"),
	})
)

// The loops of one form share a helper, which is worth reading if they take helperShare of the time together.
// One that takes less than loopShare is not worth a line of the diff.
const (
	helperShare = 0.05
	loopShare   = 0.005
)

func lightLoops(form ops.LoopForm, info *Info) Rule {
	return Rule{Reports: []*Info{info}, Propose: func(a *Analysis) {
		var loops []*pipeline.Node
		together := 0.0
		for _, n := range a.Plan.Nodes {
			loop, ok := n.Op.(*ops.RowLoop)
			if !ok || loop.Form != form {
				continue
			}
			switch share := a.Cost().LoopShare(loop); {
			case loop.Why == "" && share >= loopShare:
				loops, together = append(loops, n), together+share
			case loop.Why != "" && share >= helperShare:
				a.Advise(info.Kind, n, loop.Why)
			}
		}
		if together < helperShare {
			return
		}
		for _, n := range loops {
			a.Offer(Change{
				Decisions: []*Decision{{Kind: info.Kind, Node: n, Spares: []*pipeline.Node{n}}},
				Replace:   []Replacement{{n, &ops.LightLoop{RowLoop: *n.Op.(*ops.RowLoop)}}},
			})
		}
	}}
}
