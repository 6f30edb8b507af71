package loops

import (
	"slices"
	"strings"

	"magicpush/frontend/pandas/edit"
	"magicpush/frontend/python"
	"magicpush/frontend/words"
	"magicpush/pipeline/ops"
)

// growth is the statements `whole = pd.concat([whole, part])` of one loop.
type growth struct {
	whole variable
	loop  python.Stmt
	steps []*python.Assign
}

func partsOf(step *python.Assign) []python.Expr {
	if call := step.Value.(*python.Call); len(call.Args) > 0 {
		switch display := call.Args[0].(type) {
		case *python.List:
			return display.Elts
		case *python.Tuple:
			return display.Elts
		}
	}
	return nil
}

func (f *file) concats(steps []*python.Assign) (found []Finding) {
	var grown []*python.Assign
	for _, step := range steps {
		isWhole := func(part python.Expr) bool { return f.text(part) == f.text(step.Targets[0]) }
		if f.library(step.Value.(*python.Call).Func) == "pandas.concat" && slices.ContainsFunc(partsOf(step), isWhole) {
			grown = append(grown, step)
		}
	}
	var done []*python.Assign
	for _, step := range grown {
		nest := f.loopsAround(step)
		name, isName := step.Targets[0].(*python.Name)
		if len(nest) == 0 || f.turnsOf(nest) <= fewTurns || slices.Contains(done, step) {
			continue
		}
		if !isName || len(step.Targets) > 1 {
			found = append(found, advice(ops.Concats, step.Value,
				"other code may see "+f.text(step.Targets[0])+" while it grows"))
			continue
		}
		var g *growth
		why := ""
		for i, loop := range slices.Backward(nest) {
			if f.turnsOf(nest[:i+1]) <= fewTurns {
				break
			}
			g = &growth{whole: f.variableOf(name), loop: loop.(python.Stmt)}
			for _, other := range grown {
				if loop.Range().Contains(other.Span) && len(other.Targets) == 1 &&
					f.text(other.Targets[0]) == f.text(name) {
					g.steps = append(g.steps, other)
				}
			}
			if why = f.mustGrow(g); why == "" {
				break
			}
		}
		if done = append(done, g.steps...); why != "" {
			found = append(found, advice(ops.Concats, step.Value, why))
		} else {
			found = append(found, fixable(ops.Concats, f.gatherSite(g)))
		}
	}
	return found
}

// optionsOf is the code of a concat's options, which can stand anywhere.
func (f *file) optionsOf(step *python.Assign) (code, why string) {
	call := step.Value.(*python.Call)
	for _, k := range call.Keywords {
		switch {
		case k.Name == "axis" && words.In(strings.Trim(f.text(k.Value), `"'`), "0 index"):
		case k.Name == "axis":
			return "", "it adds columns, and one concat may order the row labels otherwise"
		case !words.In(k.Name, "ignore_index sort join") || !is[*python.Constant](k.Value):
			return "", "one concat would take its option " + f.text(k) + " otherwise"
		}
		code += ", " + k.Name + "=" + f.text(k.Value)
	}
	if parts := partsOf(step); len(call.Args) > 1 || len(parts) != 2 || f.text(parts[0]) != f.text(step.Targets[0]) ||
		python.IsStarred(parts[1]) {
		return "", "it does not add one part at the end, and pandas picks dtypes pair by pair"
	}
	return code, ""
}

// mustGrow says why a loop cannot gather its parts and join them at its end, or is "".
func (f *file) mustGrow(g *growth) string {
	name, e, span := g.whole.name, f.effectsOf(g.loop), g.loop.Range()
	options, _ := f.optionsOf(g.steps[0])
	var own []python.Expr
	for _, step := range g.steps {
		switch code, why := f.optionsOf(step); {
		case why != "":
			return why
		case code != options:
			return "the concats of this loop have different options"
		case f.holdsComment(step) || !slices.Contains(f.loopsAround(step), python.Node(g.loop)):
			return noRoom
		case f.isCaught(step):
			return "the script may catch an error in the loop, and then sees the rows so far"
		}
		own = append(own, step.Targets[0], partsOf(step)[0])
	}
	for _, mention := range f.mentions[g.whole] {
		elsewhere := f.functionOf(mention) != g.whole.scope
		mayRun := e.unknown != nil || !is[*python.Module](g.whole.scope) ||
			slices.ContainsFunc(e.followed, func(code python.Node) bool { return code.Range().Contains(mention.Span) })
		if span.Contains(mention.Span) && !slices.Contains(own, python.Expr(mention)) || elsewhere && mayRun {
			return f.line(mention) + " uses " + name + " while it grows"
		}
	}
	starts, sure := f.reaching(g.whole, g.loop)
	switch {
	case f.functionOf(g.loop) != g.whole.scope || f.readsByName(g.loop, name):
		return "other code may see " + name + " while it grows"
	case !sure:
		return name + " may not be set before the loop"
	case !f.takesLineAbove(g.loop) || !f.doc.StandsAlone(g.loop):
		return noRoom
	}
	before := python.Span{Start: starts[0].at.Range().Start, End: span.Start}
	for _, outer := range f.loopsAround(g.loop) {
		if !outer.Range().Contains(before) {
			before.End = outer.Range().End // its earlier turns come before too
		}
	}
	private := f.originOfAll(starts, 0) <= fresh && f.keptIn(g.whole, before, g.steps)
	for _, step := range g.steps {
		if why := f.mayChangePart(g, step, private); why != "" {
			return why
		}
	}
	return ""
}

// readsByName reports whether code may reach a variable without its name in the syntax.
func (f *file) readsByName(code python.Node, name string) bool {
	return holds(code, always[*python.Magic]) ||
		holds(code, func(n *python.Name) bool { return words.In(n.ID, "eval exec globals locals vars breakpoint") }) ||
		holds(code, func(c *python.Call) bool {
			return words.In(lastName(c.Func), "query eval sql execute sqldf") &&
				holds(c, func(text *python.Constant) bool { return strings.Contains(text.Text, name) })
		})
}

// isCaught reports whether the script may go on after an error in a statement.
func (f *file) isCaught(stmt python.Stmt) bool {
	for n := f.parent[stmt]; n != f.functionOf(stmt); n = f.parent[n] {
		with, isWith := n.(*python.With)
		if is[*python.Try](n) || isWith && !all(with.Items, func(item *python.WithItem) bool {
			call, ok := item.Context.(*python.Call)
			return ok && f.isTame(f.library(call.Func))
		}) {
			return true
		}
	}
	return f.Guarded(stmt)
}

// mayChangePart says how a part may change after its turn, when concat would have copied it already.
// With private, that cannot happen to the frame that the loop starts from.
func (f *file) mayChangePart(g *growth, step *python.Assign, private bool) string {
	e, part, turn := f.effectsOf(g.loop), partsOf(step)[1], f.loopsAround(step)[0].Range()
	inTurn := func(b binding) bool { return turn.Contains(b.at.Range()) }
	// An object that each turn makes anew is in no part yet, as long as the turn has added none.
	isEarly := func(c change) bool {
		v, found, ok := f.freshRoot(c)
		isLocalToCallee := slices.Contains(e.followed, v.scope) && !v.scope.Range().Contains(turn)
		return ok && (isLocalToCallee || all(found, inTurn) && all(g.steps, func(step *python.Assign) bool {
			return c.at.Range().End <= step.Start
		}))
	}
	var held variable
	if name, isName := part.(*python.Name); isName {
		held = f.variableOf(name)
		found, sure := f.reaching(held, name)
		private = private && sure && all(found, inTurn) && f.originOfAll(found, 0) == fresh &&
			f.keptIn(held, g.loop.Range(), g.steps)
	} else {
		private = private && f.originOf(part, 0) == fresh
	}
	for _, c := range e.changes {
		root, isName := rootOf(c.object).(*python.Name)
		isOfOther := private && (!isName || f.variableOf(root) != held)
		if !isOfOther && !f.isOfContainer(c) && !isEarly(c) {
			return f.line(c.at) + " may change a part after it has been added"
		}
	}
	if e.unknown != nil && !private {
		return f.line(e.unknown) + " runs code that may change a part after it has been added"
	}
	return ""
}

func (f *file) gatherSite(g *growth) *edit.Repeat {
	name := f.text(g.steps[0].Targets[0])
	options, _ := f.optionsOf(g.steps[0])
	return &edit.Repeat{
		At: g.steps[0].Value, Helper: ConcatInTurn, Variable: strings.TrimLeft(name, "_") + "_parts",
		Within: g.loop.Range(), Bound: name,
		Write: func(names edit.Names) (edits []python.Edit, lines []edit.Line) {
			for _, step := range g.steps {
				part := []python.Span{partsOf(step)[1].Outer()}
				edits = append(edits, f.around(step.Span, part, []string{names.Variable + ".append(", ")"})...)
			}
			return edits, []edit.Line{
				{Stmt: g.loop, Text: names.Variable + " = [" + name + "]"},
				{Stmt: g.loop, After: true, Text: name + " = " + names.Helper + "(" + names.Variable + options + ")"},
				{Stmt: g.loop, After: true, Text: "del " + names.Variable},
			}
		},
	}
}
