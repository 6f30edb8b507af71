package rowloops

import (
	"slices"
	"strings"

	"magicpush/frontend/pycode"
	"magicpush/frontend/python"
	"magicpush/frontend/words"
	"magicpush/pipeline/ops"
)

// iterrows judges frame.iterrows().
func (f *finder) iterrows(call *python.Call) *Loop {
	in, loop := f.main, &Loop{Form: ops.IterrowsLoop, Node: call}
	if user, ok := in.parent(call).(*python.Call); ok && in.isBuiltin(user.Func, "next") {
		return nil
	}
	row, header := f.rowVariable(call)
	if row == nil {
		loop.Why = "its rows do not go straight into a variable of a loop"
		return loop
	}
	scope := in.owner(row.ID, row)
	if _, inClass := scope.(*python.ClassDef); inClass || f.isKept(row) {
		loop.Why = "other code can use " + row.ID + " after the loop"
		return loop
	}
	reads := in.reads(row.ID, scope)
	if stmt, ok := header.(*python.For); ok && in.scopeOf(stmt) == scope {
		reads = slices.DeleteFunc(reads, func(read *python.Name) bool { return !in.mayReach(stmt, read) })
	}
	check := &rowCheck{finder: f}
	check.variable(in, row.ID, scope, reads)
	loop.Use, loop.Why = uint16(check.use&^pycode.RowLabel), check.why
	return loop
}

// rowVariable finds the name to which a loop binds the rows of iterrows, and that loop. It may give nil.
func (f *finder) rowVariable(rows python.Expr) (*python.Name, python.Node) {
	type part struct{ at, of int }
	path := []part{{1, 2}}
	var target python.Expr
	var header python.Node
	for target == nil {
		switch user := f.main.parent(rows).(type) {
		case *python.For:
			target, header = user.Target, user
		case *python.Clause:
			if target, header = user.Target, user; user.Iter != rows {
				return nil, nil
			}
		case *python.Call:
			i, name := slices.Index(user.Args, rows), f.library(user.Func)
			switch {
			case i < 0 || slices.ContainsFunc(user.Args, python.IsStarred):
				return nil, nil
			case i == 0 && f.main.isBuiltin(user.Func, "enumerate"):
				path = append(path, part{1, 2})
			case f.main.isBuiltin(user.Func, "zip"):
				path = append(path, part{i, len(user.Args)})
			case i == 0 && (name == "itertools.islice" ||
				strings.HasPrefix(name, "tqdm.") && words.In(calleeName(user), "tqdm tqdm_notebook")):
			case !f.main.isBuiltin(user.Func, "list"):
				return nil, nil
			}
			rows = user
		default:
			return nil, nil
		}
	}
	for _, step := range slices.Backward(path) {
		tuple, ok := target.(*python.Tuple)
		if !ok || len(tuple.Elts) != step.of || slices.ContainsFunc(tuple.Elts, python.IsStarred) {
			return nil, nil
		}
		target = tuple.Elts[step.at]
	}
	row, _ := target.(*python.Name)
	return row, header
}

// mayReach reports whether a read may find what a loop of the variable's own scope has put into it.
func (f *file) mayReach(loop *python.For, read *python.Name) bool {
	runsInPlace := true
	for scope := f.scopeOf(read); scope != f.scopeOf(loop) && runsInPlace; scope = f.scopeOf(scope) {
		comprehension, ok := scope.(*python.Comprehension)
		runsInPlace = ok && comprehension.Kind != python.GeneratorExp
	}
	if !runsInPlace || within(loop.Body, read) {
		return true
	}
	repeats := false
	for outer := f.parent(loop); outer != nil; outer = f.parent(outer) {
		switch outer.(type) {
		case *python.For, *python.While:
			repeats = repeats || outer.Range().Contains(read.Range())
		}
	}
	if read.Start < loop.Start && !repeats {
		return false
	}
	return !slices.ContainsFunc(f.bindersOf(read), func(binder python.Node) bool { return f.hides(binder, loop, read) })
}

// hides reports whether every path from a loop to a read passes a binder.
func (f *file) hides(binder python.Node, loop *python.For, read *python.Name) bool {
	stmt := f.parent(binder)
	for tuple, ok := stmt.(*python.Tuple); ok; tuple, ok = stmt.(*python.Tuple) {
		stmt = f.parent(tuple)
	}
	between := python.Span{Start: stmt.Range().Start, End: read.End}
	switch stmt := stmt.(type) {
	case *python.For:
		return within(stmt.Body, read) && !stmt.Contains(loop.Span)
	case *python.Assign:
		for _, block := range blocksOf(f.parent(stmt)) {
			if i := slices.Index(block, python.Stmt(stmt)); i >= 0 {
				j := slices.IndexFunc(block, func(other python.Stmt) bool {
					return other.Range().Contains(read.Range())
				})
				between.End = block[max(i, j)].Range().End
				return j > i && !between.Contains(loop.Span)
			}
		}
	}
	return false
}

func blocksOf(n python.Node) [][]python.Stmt {
	switch n := n.(type) {
	case *python.Module:
		return [][]python.Stmt{n.Body}
	case *python.FunctionDef:
		return [][]python.Stmt{n.Body}
	case *python.With:
		return [][]python.Stmt{n.Body}
	case *python.For:
		return [][]python.Stmt{n.Body, n.Else}
	case *python.While:
		return [][]python.Stmt{n.Body, n.Else}
	case *python.If:
		return [][]python.Stmt{n.Body, n.Else}
	case *python.Try:
		return [][]python.Stmt{n.Body, n.Else, n.Finally}
	}
	return nil
}
