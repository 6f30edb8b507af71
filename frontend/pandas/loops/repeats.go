package loops

import (
	"slices"

	"magicpush/frontend/python"
	"magicpush/frontend/words"
)

// fewTurns is the most turns of a loop for which a helper is not worth reading.
const fewTurns = 4

// appliers call a function for each row, value or group.
var appliers = words.Of("apply map applymap transform progress_apply progress_map")

// consumers use up a generator before they return.
var consumers = words.Of("sum any all max min list set tuple sorted dict join concat extend DataFrame Series array")

// loopsAround lists the loops, comprehensions and applying calls that run a node many times, from the inside out.
// It ends at the first code that may run at another time.
func (f *file) loopsAround(n python.Node) (found []python.Node) {
	for inner, outer := n, f.parent[n]; outer != nil; inner, outer = outer, f.parent[outer] {
		switch loop := outer.(type) {
		case *python.For:
			if stmt, ok := inner.(python.Stmt); ok && slices.Contains(loop.Body, stmt) && !loop.Async {
				found = append(found, loop)
			}
		case *python.While:
			if stmt, ok := inner.(python.Stmt); !ok || slices.Contains(loop.Body, stmt) {
				found = append(found, loop)
			}
		case *python.Comprehension:
			call, isArgument := f.parent[loop].(*python.Call)
			if loop.Kind == python.GeneratorExp && (!isArgument || !consumers[lastName(call.Func)]) {
				return found
			}
			if !loop.Clauses[0].Iter.Range().Contains(n.Range()) {
				found = append(found, loop)
			}
		case *python.Lambda:
			call := f.applierOf(loop)
			if call == nil {
				return found
			}
			found = append(found, call)
		case *python.FunctionDef, *python.ClassDef:
			return found
		}
	}
	return found
}

// applierOf is the call that runs a function for each row, or nil.
func (f *file) applierOf(function python.Expr) *python.Call {
	call, ok := f.parent[function].(*python.Call)
	if ok && f.callsHelper(call) && len(call.Args) > 1 && call.Args[1] == function {
		return call
	}
	if !ok || len(call.Args) == 0 || call.Args[0] != function || !appliers[lastName(call.Func)] {
		return nil
	}
	if !is[*python.Attribute](call.Func) || f.library(call.Func) != "" || f.methods[lastName(call.Func)] != nil {
		return nil
	}
	return call
}

func sourcesOf(loop python.Node) (sources []python.Expr) {
	switch loop := loop.(type) {
	case *python.For:
		return []python.Expr{loop.Iter}
	case *python.Comprehension:
		for _, clause := range loop.Clauses {
			sources = append(sources, clause.Iter)
		}
	}
	return sources
}

// unknownTurns is more than any loop that is too short for a rewrite.
const unknownTurns = 1000

// turnsOf estimates how often some nested loops run their body.
func (f *file) turnsOf(nest []python.Node) int {
	turns := 1
	for _, loop := range nest {
		if sourcesOf(loop) == nil {
			return unknownTurns
		}
		for _, source := range sourcesOf(loop) {
			count, known := f.lengthOf(source, 0)
			if !known {
				return unknownTurns
			}
			turns = min(turns*count, unknownTurns)
		}
	}
	return turns
}

// lengthOf counts the items that code spells out.
func (f *file) lengthOf(code python.Expr, depth int) (count int, known bool) {
	switch code := code.(type) {
	case *python.List:
		return len(code.Elts), python.IsDisplay(code)
	case *python.Tuple:
		return len(code.Elts), python.IsDisplay(code)
	case *python.Dict:
		return len(code.Keys), python.IsDisplay(code)
	case *python.Name:
		if value := f.onlyValue(code); value != nil && depth < maxDepth && f.isOnlyLoopedOver(code) {
			return f.lengthOf(value, depth+1)
		}
	case *python.Call:
		method, isMethod := code.Func.(*python.Attribute)
		switch name := f.library(code.Func); {
		case name == "builtins.enumerate" && len(code.Args) > 0:
			return f.lengthOf(code.Args[0], depth)
		case isMethod && words.In(method.Attr, "items keys values"):
			return f.lengthOf(method.Value, depth)
		case name == "builtins.range":
			return rangeLength(code.Args)
		}
	}
	return 0, false
}

// isOnlyLoopedOver reports whether no code adds to the container that a name holds, or takes from it.
func (f *file) isOnlyLoopedOver(name *python.Name) bool {
	return all(f.mentions[f.variableOf(name)], func(mention *python.Name) bool {
		switch outer := f.parent[mention].(type) {
		case *python.Attribute:
			return words.In(outer.Attr, "items keys values get index")
		case *python.Subscript:
			assign, ok := f.parent[outer].(*python.Assign)
			return !ok || assign.Value == python.Expr(outer)
		}
		return true
	})
}

func rangeLength(args []python.Expr) (count int, known bool) {
	var bounds []int
	for _, arg := range args {
		c, ok := arg.(*python.Constant)
		if !ok || c.Int == nil || c.Int.BitLen() > 30 {
			return 0, false
		}
		bounds = append(bounds, int(c.Int.Int64()))
	}
	switch len(bounds) {
	case 1:
		return bounds[0], true
	case 2:
		return max(bounds[1]-bounds[0], 0), true
	}
	return 0, false
}

// goesByRow reports whether a loop has a turn for each row of some table.
func (f *file) goesByRow(loop python.Node) bool {
	return is[*python.Call](loop) || slices.ContainsFunc(sourcesOf(loop), func(source python.Expr) bool {
		return holds(source, func(a *python.Attribute) bool { return words.In(a.Attr, "iterrows itertuples shape") }) ||
			holds(source, func(c *python.Call) bool {
				return words.In(f.library(c.Func), "builtins.zip builtins.len") || f.callsHelper(c)
			})
	})
}
