package explain

import (
	"slices"

	"magicpush/frontend/python"
	"magicpush/frontend/words"
	"magicpush/pipeline"
	"magicpush/pipeline/ops"
)

// rowLoop, like any loop, has an item beside that of the other steps of its line.
const rowLoop = "loop over rows"

// The titles of the steps by which the plan shows a loop.
const (
	looksAtRows     = "a look at single rows"
	loopsOverGroups = "a loop over groups"
)

func isRowLoop(subject string) bool {
	return subject == rowLoop || words.In(subject, "iterrows itertuples")
}

func isLoop(subject string) bool { return isRowLoop(subject) || subject == loopsOverGroups }

// addRowLoop gives an item to a loop that reads rows without a method that says so, as one over a Series does.
func (x *explainer) addRowLoop(loop *python.For) {
	at := pipeline.Position(x.Doc.Position(loop.Iter.Range().Start))
	start := pipeline.Position(x.Doc.Position(loop.Range().Start))
	looks := slices.IndexFunc(x.Analysis.Plan.Nodes, func(n *pipeline.Node) bool {
		return n.Op.Title() == looksAtRows && n.Pos == start
	})
	named := slices.ContainsFunc(x.Analysis.Plan.Nodes, func(n *pipeline.Node) bool {
		_, marksLoop := n.Op.(*ops.RowLoop)
		return marksLoop && n.Pos == start
	})
	python.Walk(loop.Iter, func(n python.Node) bool {
		subject, _ := siteOf(n, nil)
		named = named || isRowLoop(subject)
		return !named
	})
	if looks >= 0 && !named {
		x.item(at, rowLoop).node = x.Analysis.Plan.Nodes[looks]
	}
}
