package regions

import (
	"maps"
	"slices"

	"magicpush/pipeline"
	"magicpush/pipeline/ops"
)

// cut makes the region of a choice. With a refusal it is not exact, but an engine can still judge its steps.
func (f *finder) cut(c choice) (*pipeline.Region, *pipeline.Refusal) {
	r := &pipeline.Region{
		Engine: f.Engine, Passage: f.passage, Statements: c.taken(), Earlier: c.between(), Rounds: f.Rounds,
		Required: map[int]pipeline.Required{}, Seen: map[int]pipeline.Required{},
	}
	for _, s := range r.Statements {
		r.Steps = append(r.Steps, s.Steps...)
	}
	for _, n := range r.Steps {
		r.Required[n.ID] = pipeline.Required{}
	}
	bound, refusal := f.findInputs(r)
	why := f.findOutputs(r, bound)
	f.require(r)
	for _, output := range r.Outputs {
		if why == "" {
			why = f.storageSeen(r, output.Node)
		}
	}
	if refusal == nil && why != "" {
		refusal = &pipeline.Refusal{Why: why}
	}
	return r, refusal
}

// findInputs finds the frames that the statements take from outside. It returns the last one to set each variable.
func (f *finder) findInputs(r *pipeline.Region) (bound map[string]*pipeline.Statement, refusal *pipeline.Refusal) {
	bound = map[string]*pipeline.Statement{}
	for _, s := range r.Statements {
		for _, name := range slices.Sorted(maps.Keys(s.Frames)) {
			if n := f.passage.Source(s.Frames[name]); bound[name] == nil && !r.Has(n) {
				r.Inputs, r.Required[n.ID] = append(r.Inputs, pipeline.Port{Name: name, Node: n}), pipeline.Required{}
			}
		}
		if refusal == nil && slices.ContainsFunc(s.Views, func(name string) bool { return bound[name] == nil }) {
			refusal = &pipeline.Refusal{Why: "a step uses a Series or a grouping that pandas has made"}
			if len(s.Steps) > 0 {
				refusal.At = s.Steps[0]
			}
		}
		bound[s.Binds] = s
	}
	return bound, refusal
}

// findOutputs finds the variables that later code uses, or says why the region cannot end here.
func (f *finder) findOutputs(r *pipeline.Region, bound map[string]*pipeline.Statement) (why string) {
	last := r.Statements[len(r.Statements)-1]
	leaves := func(n *pipeline.Node) bool {
		return slices.ContainsFunc(r.Outputs, func(output pipeline.Port) bool { return output.Node == n })
	}
	usedOutside := func(n *pipeline.Node) bool {
		return slices.ContainsFunc(f.users[n.ID], func(user *pipeline.Node) bool {
			return !slices.Contains(r.Steps, user)
		})
	}
	shares := false
	for _, s := range r.Statements {
		if bound[s.Binds] != s {
			continue
		}
		live := f.passage.Live(last, s.Binds)
		if s.Result == nil {
			if live {
				why = "later code uses " + s.Binds + ", which is no frame"
			}
			continue
		}
		n := f.passage.Source(s.Result)
		// A table that nothing reads is an output, and code that finds one by its name need not mention it.
		foundByName := usedOutside(n) && slices.Contains(r.Steps, n) && f.onlyHolder(r, bound, s)
		if !live && len(f.users[n.ID]) > 0 && !foundByName {
			continue
		}
		if leaves(n) || !slices.Contains(r.Steps, n) {
			why = "later code uses " + s.Binds + ", which is a second name for a table"
			continue
		}
		r.Outputs, shares = append(r.Outputs, pipeline.Port{Name: s.Binds, Node: n}), shares || s.Shares
	}
	switch {
	case len(r.Outputs) == 0 || slices.ContainsFunc(r.Steps, func(n *pipeline.Node) bool {
		return usedOutside(n) && !leaves(n)
	}):
		return "later code uses a table that no variable holds"
	case shares && len(r.Outputs)+len(r.Inputs) > 1:
		return "a table may be a view of another"
	}
	return why
}

// onlyHolder reports whether no variable that later code mentions holds the table of a statement.
func (f *finder) onlyHolder(r *pipeline.Region, bound map[string]*pipeline.Statement, s *pipeline.Statement) bool {
	for name, other := range bound {
		if other.Result != nil && f.passage.Source(other.Result) == f.passage.Source(s.Result) &&
			f.passage.Live(r.Statements[len(r.Statements)-1], name) {
			return false
		}
	}
	return true
}

// require works back from the outputs to what is needed of each step.
func (f *finder) require(r *pipeline.Region) {
	add := func(n *pipeline.Node, required pipeline.Required) {
		if n = f.passage.Source(n); r.Has(n) {
			r.Required[n.ID] = r.Required[n.ID].Union(required)
		}
	}
	for _, output := range r.Outputs {
		r.Seen[output.Node.ID] = f.seenOf(output.Node)
		add(output.Node, r.Seen[output.Node.ID])
	}
	for _, n := range slices.Backward(r.Steps) {
		for i, required := range n.Op.Requires(n, r.Required[n.ID]) {
			add(n.Inputs[i], required)
		}
		pipeline.ListOf(n.Op.Exprs()...).Each(func(part *pipeline.Expr) {
			if part.Form == pipeline.Members {
				var required pipeline.Required
				required.Require(pipeline.UseShown, n, pipeline.Name(part.Name))
				add(r.SetOf(part), required)
			}
		})
	}
}

// seenOf is what an output must have: all that is required of it, and the columns that code which stays may name.
func (f *finder) seenOf(n *pipeline.Node) pipeline.Required {
	seen, all := f.Required(n).Clone(), f.passage.KeepsColumns
	named := map[pipeline.Name]bool{}
	for _, later := range f.below(n, func(*pipeline.Node) bool { return true }) {
		switch op := later.Op.(type) {
		case *ops.Concat:
			all = true // it sees the dtypes of columns that nothing reads
		case *ops.Drop:
			for _, name := range op.Names {
				// After a rename or a merge the column may have had another name here.
				named[name], all = named[name] || !op.Lenient, all || !op.Lenient && !n.Schema.Has(name)
			}
		}
	}
	for i, name := range n.Schema.Names() {
		if all {
			seen.Require(pipeline.UseAll, n, name)
		} else if named[name] || seen.Of(name).Use != 0 || i == 0 && seen.Any().Use == 0 {
			seen.Require(pipeline.UseRead, n, name)
		}
	}
	// After an edit of a setting, the steps above may hand on a column that they drop today.
	if f.passage.KeepsColumns {
		seen.AddAll(pipeline.Seen{Use: pipeline.UsePresence, By: n})
	}
	// Even where no step is said to see the order, the first rows may decide a format or a dtype.
	seen.SeeOrder(n)
	return seen
}

// below lists the steps that use n, and those below the ones that pass a test.
func (f *finder) below(n *pipeline.Node, passes func(*pipeline.Node) bool) (steps []*pipeline.Node) {
	seen := map[*pipeline.Node]bool{}
	for waiting := []*pipeline.Node{n}; len(waiting) > 0; waiting = waiting[1:] {
		for _, user := range f.users[waiting[0].ID] {
			if !seen[user] {
				if seen[user], steps = true, append(steps, user); passes(user) {
					waiting = append(waiting, user)
				}
			}
		}
	}
	return steps
}

// storageSeen says how later code could tell that pandas has not made a table, or gives "".
func (f *finder) storageSeen(r *pipeline.Region, output *pipeline.Node) string {
	if slices.ContainsFunc(f.below(output, func(*pipeline.Node) bool { return true }), ops.ShowsArrowBytes) {
		return "the script shows how much memory a table takes"
	}
	if ops.ShowsIndexOf(f.Plan, output) && !f.numbersAfresh(r, output) {
		return "the script shows the type of a table's index"
	}
	floats := slices.DeleteFunc(ops.Floats(output.Schema), func(name pipeline.Name) bool {
		return r.Seen[output.ID].Of(name).Use == 0
	})
	if f.Rounds || len(floats) < 2 || f.inOneBlock(r, output, floats) {
		return ""
	}
	keepsBlocks := func(n *pipeline.Node) bool {
		aggregate, groups := n.Op.(*ops.Aggregate)
		return !n.Schema.Series && (!groups || aggregate.Together() || aggregate.Rest != "")
	}
	if slices.ContainsFunc(f.below(output, keepsBlocks), func(n *pipeline.Node) bool {
		shown, isOutput := n.Op.(*ops.Output)
		return ops.SeesBlocks(n) || ops.SeesLayout(n) ||
			f.passage.HandsOver && isOutput && !shown.Callable && !n.In().Series
	}) {
		return "a later sum may depend on which columns pandas stores together; --allow rounding lifts that"
	}
	return ""
}

// numbersAfresh reports whether the labels of a step are a range that the region has made.
func (f *finder) numbersAfresh(r *pipeline.Region, n *pipeline.Node) bool {
	for ; slices.Contains(r.Steps, n); n = f.passage.Source(n.Inputs[0]) {
		switch n.Op.(type) {
		case *ops.Read, *ops.Join, *ops.ResetIndex, *ops.Aggregate:
			return true
		case *ops.Compute, *ops.Select, *ops.Drop, *ops.Rename, *ops.Copy:
		default:
			return false
		}
	}
	return false
}

// inOneBlock reports whether pandas is sure to store some floats together, as a table that comes from Arrow does.
// It does if one reader has loaded them, and no step since has taken their block apart.
func (f *finder) inOneBlock(r *pipeline.Region, n *pipeline.Node, floats []pipeline.Name) bool {
	for slices.Contains(r.Steps, n) {
		side := 0
		switch op := n.Op.(type) {
		case *ops.Read:
			return len(ops.Floats(n.Schema)) == len(floats)
		case *ops.Join:
			if !n.In().Has(floats[0]) {
				side = pipeline.Right
			}
			for _, name := range floats {
				if n.CopiesFrom(&op.Pairing, name) != side {
					return false
				}
			}
		case *ops.Compute:
			if slices.Contains(floats, op.Name) || ops.SplitsBlocks(n) {
				return false
			}
		case *ops.Filter, *ops.Slot:
		default:
			return false
		}
		n = f.passage.Source(n.Inputs[side])
	}
	return false
}
