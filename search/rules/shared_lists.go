package rules

import (
	"slices"

	"magicpush/pipeline"
	"magicpush/pipeline/ops"
	"magicpush/search/cost"
)

// keepsListsIntact reports whether nothing can change the containers that a run gives to a step.
// The step must use them up, or store them in a column that is only carried along, read or written out.
func (a *Analysis) keepsListsIntact(holder *pipeline.Node, run ops.SpotRun) bool {
	flat := len(run.Funcs) == 0 || run.Funcs[0].Items == pipeline.Text
	walk := &listWalk{Analysis: a, consumers: a.Plan.Consumers(), flat: flat, seen: map[*pipeline.Node]bool{}}
	switch op := holder.Op.(type) {
	case *ops.Compute:
		if run.Is(op.Expr) {
			walk.column = op.Name
			return walk.intactAfter(holder)
		}
	case *ops.ToSeries:
		if run.Is(op.Expr) {
			walk.column = pipeline.Values
			return walk.intactAfter(holder)
		}
	}
	return walk.onlyReads(holder, run.Is)
}

// listWalk follows one column of containers through a plan.
type listWalk struct {
	*Analysis
	consumers [][]*pipeline.Node
	column    pipeline.Name
	// flat is set when their items cannot be changed.
	flat bool
	seen map[*pipeline.Node]bool
}

func (w *listWalk) intactAfter(n *pipeline.Node) bool {
	if w.seen[n] {
		return true
	}
	w.seen[n] = true
	return !slices.ContainsFunc(w.consumers[n.ID], func(next *pipeline.Node) bool { return !w.intactIn(next) })
}

func (w *listWalk) intactIn(n *pipeline.Node) bool {
	isColumn := pipeline.Col(w.column).Equal
	switch op := n.Op.(type) {
	case *ops.Explode:
		return op.Column == w.column && w.flat || w.intactAfter(n)
	case *ops.Output:
		return op.Name == "print" || op.Name == "display" || cost.IsWriter(op.Name) && op.Name != "to_dict"
	case *ops.Compute:
		return w.onlyReads(n, isColumn) && (op.Name == w.column || w.intactAfter(n))
	case *ops.Slot, *ops.Filter, *ops.Select, *ops.Drop, *ops.DropNulls, *ops.Copy, *ops.Identity, *ops.Sort, *ops.Head,
		*ops.Touch:
		return w.onlyReads(n, isColumn) && (!n.Schema.MayHave(w.column) || w.intactAfter(n))
	}
	if w.Node(n.ID) != n {
		return false // it lies in a function
	}
	return !slices.ContainsFunc(n.Op.Requires(n, w.Required(n)), func(in pipeline.Required) bool {
		return in.Of(w.column).Use&pipeline.UseValue != 0
	})
}

// onlyReads reports whether a step makes plain values of the containers wherever it uses them.
func (w *listWalk) onlyReads(n *pipeline.Node, isList func(*pipeline.Expr) bool) bool {
	var leaks func(*pipeline.Expr) bool
	leaks = func(e *pipeline.Expr) bool {
		switch {
		case isList(e):
			return true
		case e.Form == pipeline.Apply && (e.Func.WholeRow || slices.ContainsFunc(e.Args, leaks)):
			return !e.Func.Pure || e.Func.Result == nil ||
				!e.Func.Result.PyTypes.Within(^(pipeline.PyList | pipeline.PyOther))
		case e.Is("str.len"), e.Is("isna"), e.Is("notna"), e.Is("str.get") && w.flat:
			return !isList(e.Args[0]) && leaks(e.Args[0])
		}
		return e.Size() > pipeline.MaxExprSize || slices.ContainsFunc(e.Args, leaks)
	}
	return !slices.ContainsFunc(n.Op.Exprs(), leaks)
}
