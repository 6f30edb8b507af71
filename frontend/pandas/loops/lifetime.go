package loops

import (
	"slices"
	"strings"

	"magicpush/frontend/python"
	"magicpush/pipeline/ops"
)

// lifetime is when an index holds. It starts empty before each of some statements, and serves only while they run.
type lifetime struct {
	starts []python.Stmt
	// function holds the scan, if the statements do not.
	function *python.FunctionDef
	// resets is set when they lie in other scopes, and so must empty a variable that is set beside the function.
	resets bool
}

// lifetimeOf finds when a scan is repeated, and why no index would hold that long.
// The work is "" if it is not repeated.
func (f *file) lifetimeOf(s *scan) (life lifetime, work ops.Work, why string) {
	nest := f.sameTableLoops(s.code, s.table, s)
	if len(nest) > 0 && f.turnsOf(nest) > fewTurns && f.keyVaries(s, nest[len(nest)-1]) {
		start, why := f.steadyLoop(nest, s.table, s)
		return lifetime{starts: []python.Stmt{start}}, f.workOf(nest), why
	}
	def, ok := f.functionOf(s.code).(*python.FunctionDef)
	if !ok || !f.keyVaries(s, def) || f.mayRunLater(s.code) {
		return life, "", ""
	}
	return f.lifetimeAcrossCalls(s, def)
}

func (f *file) mayRunLater(code python.Node) bool {
	for n := f.scopeOf(code); is[*python.Comprehension](n); n = f.scopeOf(n) {
		if isLazy(n.(python.Expr)) {
			return true
		}
	}
	def, ok := f.functionOf(code).(*python.FunctionDef)
	return ok && (def.Async || f.symbols.Of(def).Generates)
}

func (f *file) keyVaries(s *scan, within python.Node) bool {
	return slices.ContainsFunc(s.keys, func(k key) bool { return f.variesIn(k.value, within) })
}

// sameTableLoops lists the loops around code in all of whose turns a scan has the same table and columns.
func (f *file) sameTableLoops(code python.Node, table python.Expr, s *scan) []python.Node {
	nest := f.loopsAround(code)
	if at := slices.IndexFunc(nest, func(loop python.Node) bool {
		return f.variesIn(table, loop) || slices.ContainsFunc(s.keys, func(k key) bool {
			column, ok := k.column.(*python.Subscript)
			return ok && f.variesIn(column.Index, loop)
		})
	}); at >= 0 {
		return nest[:at]
	}
	return nest
}

// steadyLoop is the statement of the outermost loop that leaves a scan's key columns alone.
func (f *file) steadyLoop(nest []python.Node, table python.Expr, s *scan) (start python.Stmt, why string) {
	for i, loop := range slices.Backward(nest) {
		if i < len(nest)-1 && f.turnsOf(nest[:i+1]) <= fewTurns {
			break
		}
		if start, why = f.steadyStatement(loop, table, s); why == "" {
			break
		}
	}
	return start, why
}

// steadyStatement is the statement that runs some code, and why an index made before it may go stale meanwhile.
func (f *file) steadyStatement(code python.Node, table python.Expr, s *scan) (start python.Stmt, why string) {
	start = f.statementOf(code)
	runs := python.Node(start)
	if assign, ok := start.(*python.Assign); ok && assign.Value.Range().Contains(code.Range()) {
		runs = assign.Value // the store comes after it
	}
	switch name, isName := table.(*python.Name); {
	case !f.takesLineAbove(start) || is[*python.FunctionDef](start):
		return start, noRoom
	case f.runsOutside(code, start):
		return start, "it may run at any time, also after the table has changed"
	case f.variesIn(table, runs):
		return start, "the table may be replaced between two turns"
	default:
		why = f.mayChangeKeys(runs, table, s)
		if why != "" && isName && f.resolve(start, name.ID) == f.variableOf(name) && f.Steady(start, name.ID) {
			why = ""
		}
	}
	return start, why
}

// lifetimeAcrossCalls is lifetimeOf for a scan in a function that is called for each row or key.
func (f *file) lifetimeAcrossCalls(s *scan, def *python.FunctionDef) (life lifetime, work ops.Work, why string) {
	life.function = def
	v := f.resolve(def, def.Name)
	if len(f.bindings[v]) != 1 || len(def.Decorators) > 0 || is[*python.ClassDef](v.scope) {
		return life, "", ""
	}
	for _, use := range f.mentions[v] {
		call, isCall := f.parent[use].(*python.Call)
		applier := f.applierOf(use)
		if applier == nil && (!isCall || call.Func != python.Expr(use)) || def.Contains(use.Span) {
			why = def.Name + " is also used on " + f.line(use) + ", and may run at any time"
			continue
		}
		table := f.passedTable(s.table, def, call, applier != nil)
		if table == nil {
			return life, "", ""
		}
		nest := f.sameTableLoops(call, table, s)
		if applier != nil {
			nest = slices.Insert(nest, 0, python.Node(applier))
		}
		start, unsteady := f.steadyStatement(call, table, s)
		if len(nest) > 0 && f.turnsOf(nest) > fewTurns {
			start, unsteady = f.steadyLoop(nest, table, s)
			work = f.workOf(nest)
		}
		if unsteady != "" {
			why = unsteady
		}
		if !slices.Contains(life.starts, start) {
			life.starts = append(life.starts, start)
		}
		life.resets = life.resets || f.functionOf(start) != v.scope
	}
	switch {
	case f.IsKept(def.Name) && v.scope == python.Node(f.doc.Module):
		why = "other files may call " + def.Name + " after they have changed the table"
	case life.resets && !f.takesLineAbove(def):
		why = noRoom
	case !all(s.keys, func(k key) bool {
		_, spelt := k.label()
		return spelt || !f.variesIn(k.column.(*python.Subscript).Index, def)
	}):
		why = "its key column may differ from call to call"
	}
	return life, work, why
}

// runsOutside reports whether code may still run after the statement that holds it has ended.
func (f *file) runsOutside(code python.Node, stmt python.Stmt) bool {
	nest := f.loopsAround(code)
	for n := code; n != python.Node(stmt); n = f.parent[n] {
		switch n := n.(type) {
		case *python.Lambda:
			if f.applierOf(n) == nil {
				return true
			}
		case *python.Comprehension:
			if isLazy(n) && !slices.Contains(nest, python.Node(n)) {
				return true
			}
		}
	}
	return false
}

// passedTable is the caller's code for a function's table, or nil if each call may have another.
func (f *file) passedTable(table python.Expr, def *python.FunctionDef, call *python.Call, applied bool) python.Expr {
	v := f.variableOf(rootOf(table).(*python.Name))
	if !def.Contains(v.scope.Range()) {
		return table
	}
	at := slices.IndexFunc(def.Params, func(p *python.Param) bool { return p.Name == v.name })
	if at < 0 || v.scope != python.Node(def) || len(f.bindings[v]) != 1 || !python.IsName(table) {
		return nil
	}
	if applied && f.callsHelper(call) {
		return nil
	}
	args := call.Args
	if applied {
		args = args[:1]
		if extra, ok := keyword(call, "args").(*python.Tuple); ok {
			args = slices.Concat(args, extra.Elts)
		}
	}
	passed := keyword(call, v.name)
	if at < len(args) && def.Params[at].Kind <= python.PositionalOrKeyword && (at > 0 || !applied) {
		passed = args[at]
	}
	if passed == nil || !python.IsDotted(passed) || slices.ContainsFunc(args, python.IsStarred) {
		return nil
	}
	return passed
}

// mayChangeKeys says how running some code may change the key columns of a scan's table, or its rows.
func (f *file) mayChangeKeys(code python.Node, table python.Expr, s *scan) string {
	e := f.effectsOf(code)
	for _, c := range e.changes {
		if !f.isOfContainer(c) && !f.isOfOtherObject(c, code, table) && !f.isOfOtherColumn(c, table, s) {
			return f.line(c.at) + " may change the table between two turns"
		}
	}
	if e.unknown != nil {
		return f.line(e.unknown) + " runs code that may change the table between two turns"
	}
	return ""
}

// isOfOtherObject reports whether a change concerns an object that shares nothing with a table.
func (f *file) isOfOtherObject(c change, code python.Node, table python.Expr) bool {
	v, found, ok := f.freshRoot(c)
	own := f.variableOf(rootOf(table).(*python.Name))
	if !ok || v == own {
		return false
	}
	isLocalToCallee := slices.Contains(f.effectsOf(code).followed, v.scope) && !v.scope.Range().Contains(code.Range())
	if isLocalToCallee || all(found, func(b binding) bool { return code.Range().Contains(b.at.Range()) }) {
		return true // it is younger than the table
	}
	sources, _ := f.reaching(own, code)
	isArgument := len(sources) == 1 && is[*python.Param](sources[0].at) && v.scope == own.scope
	return python.IsName(table) && (isArgument || f.originOfAll(sources, 0) == fresh)
}

// isOfOtherColumn reports whether a change leaves a scan's key columns alone, even if its object is the table.
func (f *file) isOfOtherColumn(c change, table python.Expr, s *scan) bool {
	var label string
	var spelt, surelyFrame bool
	switch target := c.at.(type) {
	case *python.Attribute:
		label = target.Attr
		spelt = c.object != c.at && !f.IsPandas(label) && !slices.Contains(strings.Split(f.text(table), "."), label)
	case *python.Subscript:
		index := target.Index
		if pair, ok := index.(*python.Tuple); ok && len(pair.Elts) == 2 {
			index, surelyFrame = pair.Elts[1], true
		}
		label, spelt = textOf(index)
	}
	root, isName := rootOf(c.object).(*python.Name)
	if !spelt || !isName {
		return false
	}
	// A Series takes a label too, and under pandas 2 it may be a view of the key column.
	found, _ := f.reaching(f.variableOf(root), root)
	surelyFrame = surelyFrame || f.text(c.object) == f.text(table) || is[*python.Attribute](c.at) && root.ID == "self"
	return all(s.keys, func(k key) bool {
		other, ok := k.label()
		picksKey := func(code python.Expr) bool { return code != nil && strings.Contains(f.text(code), other) }
		return ok && other != label && (surelyFrame || !picksKey(c.object) && all(found, func(b binding) bool {
			return b.source != nil && !picksKey(b.source) ||
				b.value != nil && !picksKey(b.value) && !python.IsName(b.value)
		}))
	})
}
