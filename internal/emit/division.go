package emit

import (
	"slices"

	"magicpush/pipeline"
	"magicpush/pipeline/ops"
)

// division says how a step that treats rows by themselves, or within groups, can run on partitions.
// A partition is a table that has lost rows, so the operator's Hazards list what can go wrong.
type division struct {
	// Why is set when it cannot.
	Why string
	// Keys is set when each partition must hold whole groups.
	Keys []pipeline.Name
	// Settle is set when the rows decide the result's dtypes, or when no rows give another shape.
	// The partitions' results must then be compared.
	Settle bool
}

// settling lists the calls in which other rows decide only the dtype of the result.
var settling = []string{"store", "where", "mask", "fillna", "replace", "map"}

func hazardsOf(op pipeline.Op, input *pipeline.Node, required pipeline.Required) []pipeline.Hazard {
	n := &pipeline.Node{Op: op, Inputs: []*pipeline.Node{input}}
	n.Derive()
	return slices.DeleteFunc(op.Hazards(n, required), func(h pipeline.Hazard) bool {
		return h.Property == pipeline.Labels || h.Property == pipeline.Rounding // the first are restored, and the second may differ
	})
}

func everything() pipeline.Required { return pipeline.Everything(ops.Ordered) }

// beyondEmpty returns the first hazard that is not about a table with no rows.
func beyondEmpty(hazards []pipeline.Hazard) string {
	for _, hazard := range hazards {
		if hazard.Property != pipeline.EmptyFrame {
			return hazard.Why
		}
	}
	return ""
}

// crossing gives the groups that an expression needs whole, or why it needs all rows.
func crossing(e *pipeline.Expr, input *pipeline.Node) division {
	if alignsTable(e) {
		return division{Why: "it matches another table by its labels"}
	}
	if keys := distinctArguments(e); keys != nil {
		return division{Keys: keys}
	}
	n := &pipeline.Node{Op: ops.NewFilter(e), Inputs: []*pipeline.Node{input}}
	switch rule := n.Op.Class(n).(type) {
	case pipeline.Barrier:
		return division{Why: rule.Why}
	case pipeline.PerGroup:
		if len(rule.Keys) == 0 || input.Schema.Series || slices.ContainsFunc(e.Columns(), pipeline.Name.IsLevel) {
			return division{Why: "its groups are not those of one set of columns"}
		}
		return division{Keys: rule.Keys, Settle: true}
	}
	return division{}
}

// divideColumn judges an expression whose values become a column.
func divideColumn(e *pipeline.Expr, input *pipeline.Node) division {
	d := crossing(e, input)
	hazards := func(e *pipeline.Expr, required pipeline.Required) []pipeline.Hazard {
		return hazardsOf(&ops.ToSeries{Expr: e}, input, required)
	}
	if d.Why != "" || len(hazards(e, everything())) == 0 {
		return d
	}
	d.Settle = true
	if e.Form != pipeline.Call || !slices.Contains(settling, e.Name) ||
		slices.ContainsFunc(e.Args, func(arg *pipeline.Expr) bool { return !arg.Fixed() && len(hazards(arg, everything())) > 0 }) {
		d.Why = beyondEmpty(hazards(e, pipeline.Required{Rest: pipeline.Seen{Use: pipeline.UseRead}}))
	}
	return d
}

func divideMask(mask *pipeline.Expr, input *pipeline.Node) division {
	d := crossing(mask, input)
	if hazards := hazardsOf(ops.NewFilter(mask), input, everything()); d.Why == "" && len(hazards) > 0 {
		d.Why, d.Settle = beyondEmpty(hazards), true
	}
	return d
}

// withFormats is e as it runs once the formats of its dates have been guessed.
func withFormats(e *pipeline.Expr, input *pipeline.Node) *pipeline.Expr {
	guessed := guessedCalls(e, input)
	return e.Rewrite(func(part *pipeline.Expr) *pipeline.Expr {
		if slices.ContainsFunc(guessed, part.Equal) {
			return part.WithKeyword("format", pipeline.New(pipeline.Expr{Form: pipeline.Variable, PyTypes: pipeline.PyText}))
		}
		return part
	})
}

// guessedCalls lists the to_datetime calls that guess their format from a first date which partitions can find.
func guessedCalls(e *pipeline.Expr, input *pipeline.Node) (calls []*pipeline.Expr) {
	for _, hazard := range hazardsOf(&ops.ToSeries{Expr: e}, input, everything()) {
		if repair := hazard.Repair; repair != nil && repair.Kind == pipeline.PinFormat && plain(repair.Exprs[0], input) && !slices.ContainsFunc(calls, repair.Call.Equal) {
			calls = append(calls, repair.Call)
		}
	}
	return calls
}

// plain reports whether each row gives e one value and dtype, whatever other rows there are.
func plain(e *pipeline.Expr, input *pipeline.Node) bool {
	d := divideColumn(e, input)
	return d.Why == "" && !d.Settle
}

// mainExpr is the one expression that a step evaluates on its rows, or nil.
func mainExpr(n *pipeline.Node) (e *pipeline.Expr, isMask bool) {
	switch op := n.Op.(type) {
	case *ops.Compute:
		return op.Expr, false
	case *ops.ToSeries:
		return op.Expr, false
	case *ops.Reduce:
		return op.Expr, false
	case *ops.Filter:
		return op.Mask(), true
	case *ops.Slot:
		return op.Filter, true
	}
	return nil, false
}

func divideOnRows(e *pipeline.Expr, input *pipeline.Node) division {
	call, _ := pipeline.Unpinned(e.Args[1])
	d := divideColumn(call, input)
	d.Settle = true
	if rows := divideMask(e.Args[0], input); d.Why == "" && (rows.Why != "" || rows.Keys != nil) {
		d.Why = "other rows decide which rows need the column"
	}
	return d
}

// divide judges a step with an expression, or one that gives each row's results by themselves.
func divide(n *pipeline.Node) division {
	input := n.Inputs[0]
	if e, isMask := mainExpr(n); isMask {
		d := divideMask(withFormats(e, input), input)
		if filter, ok := n.Op.(*ops.Filter); ok && filter.Brackets {
			d.Settle = true
		}
		return d
	} else if e != nil {
		if e.Is(pipeline.OnRows) {
			return divideOnRows(e, input)
		}
		d := divideColumn(withFormats(e, input), input)
		if !n.Is(pipeline.StoresResult) && d.Keys != nil && d.Why == "" {
			d.Why = "it makes a Series from groups"
		}
		return d
	}
	if barrier, ok := n.Op.Class(n).(pipeline.Barrier); ok {
		return division{Why: barrier.Why}
	}
	hazards := hazardsOf(n.Op, input, everything())
	d := division{Settle: len(hazards) > 0}
	switch op := n.Op.(type) {
	case *ops.Each:
		if !slices.Contains(settling, op.Expr.Name) {
			d.Why = beyondEmpty(hazardsOf(op, input, pipeline.Required{Rest: pipeline.Seen{Use: pipeline.UseRead}}))
		}
	case *ops.Dummies:
		d.Why = beyondEmpty(hazards)
	}
	return d
}

// separated returns the plan with a column of its own for each inner call whose dtype the rows decide,
// where that lets a step run on partitions: the dtype is settled before the outer call sees it.
// origins gives the step that each new one comes from.
func separated(plan *pipeline.Plan) (_ *pipeline.Plan, origins map[int]int) {
	clone, origins := plan.Clone(), map[int]int{}
	nodes := clone.Nodes
	clone.Nodes = nil
	for _, n := range nodes {
		for _, step := range separate(n, clone) {
			clone.Nodes, origins[step.ID] = append(clone.Nodes, step), n.ID
		}
	}
	return clone, origins
}

func separate(n *pipeline.Node, plan *pipeline.Plan) []*pipeline.Node {
	root, _ := mainExpr(n)
	if _, slot := n.Op.(*ops.Slot); root == nil || slot || idle(n) || n.In().Series || root.Is(pipeline.OnRows) ||
		root.Any(func(part *pipeline.Expr) bool { return part.OfRows() }) || divide(n).Why == "" {
		return []*pipeline.Node{n}
	}
	var steps []*pipeline.Node
	var temporary []pipeline.Name
	input := n.Inputs[0]
	add := func(op pipeline.Op) {
		step := *n
		step.ID, step.Op, step.Inputs = plan.Size+len(steps), op, []*pipeline.Node{input}
		step.Derive()
		input, steps = &step, append(steps, &step)
	}
	visited := 0
	root.Rewrite(func(part *pipeline.Expr) *pipeline.Expr { visited++; return part })
	outer := root.Rewrite(func(part *pipeline.Expr) *pipeline.Expr {
		if visited--; visited == 0 && (n.Is(pipeline.StoresResult) || !part.Has(pipeline.Window)) || part.Fixed() || part.Form == pipeline.Collection || plain(part, input) {
			return part
		}
		name := pipeline.Name("part " + string(rune('a'+len(temporary)%26)) + " of " + n.Pos.Where())
		temporary = append(temporary, name)
		add(&ops.Compute{Name: name, Expr: part})
		return pipeline.Col(name)
	})
	switch op := n.Op.(type) {
	case *ops.Compute:
		add(&ops.Compute{Name: op.Name, Expr: outer, Last: op.Last})
		add(&ops.Drop{Names: temporary})
	case *ops.Filter:
		add(ops.NewFilter(outer))
		add(&ops.Drop{Names: temporary})
	case *ops.ToSeries:
		if op.Name == nil {
			return []*pipeline.Node{n}
		}
		add(&ops.ToSeries{Expr: outer, Name: op.Name})
	case *ops.Reduce:
		if op.Function == guessFormat || op.Fold != nil {
			return []*pipeline.Node{n}
		}
		add(&ops.Reduce{Function: op.Function, Expr: outer})
	}
	if len(temporary) == 0 || len(temporary) > 26 || slices.ContainsFunc(steps, func(step *pipeline.Node) bool { return divide(step).Why != "" }) {
		return []*pipeline.Node{n}
	}
	// The last step takes the place of n, to which later steps point.
	plan.Size += len(steps)
	n.Op, n.Inputs = input.Op, input.Inputs
	return append(steps[:len(steps)-1], n)
}
