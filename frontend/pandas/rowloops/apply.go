package rowloops

import (
	"slices"

	"magicpush/frontend/pycode"
	"magicpush/frontend/python"
	"magicpush/frontend/words"
	"magicpush/pipeline/ops"
)

// usesAtOnce lists the callees that are done with a generator or a function when they return.
var usesAtOnce = words.Of(`sum any all max min list set tuple sorted dict join extend update next sort sub
	apply map agg transform assign`)

// noFrames lists the attributes that give another kind of object with an apply.
var noFrames = words.Of("style groupby rolling expanding resample swifter")

// apply judges frame.apply(f, axis=1), or gives nil for another call.
func (f *finder) apply(call *python.Call) *Loop {
	loop := &Loop{Form: ops.ApplyLoop, Node: call}
	var function, axis python.Expr
	if len(call.Args) > 0 {
		function = call.Args[0]
	}
	if len(call.Args) == 2 {
		axis, loop.Implied = call.Args[1], call.Args[1].Outer()
	}
	check := &rowCheck{finder: f}
	for i, keyword := range call.Keywords {
		switch name := keyword.Name; {
		case name == "axis":
			axis, loop.Implied = keyword.Value, keyword
		case name == "func" && i == 0:
			function = keyword.Value
		case name == "raw" || name == "engine" || name == "meta" || name == "func":
			return nil
		default:
			check.option(keyword, methodName(call) == "apply")
		}
	}
	if function == nil || !isColumnsAxis(axis) || len(call.Args) > 2 || isText(function) || leadsToNoFrame(call.Func) ||
		slices.ContainsFunc(call.Args, python.IsStarred) || methodName(call) != "apply" && check.use != 0 {
		return nil
	}
	// agg takes these for pandas' own methods, and with more arguments they do not run through the row.
	if f.main.isBuiltin(function, "sum", "min", "max") && (methodName(call) != "apply" || check.use != 0) {
		return nil
	}
	check.applied(call, call.Func.(*python.Attribute).Value, function)
	loop.Use, loop.Why = uint16(check.use), check.why
	return loop
}

// option notes a keyword of apply or agg that gives neither the function nor the axis.
func (c *rowCheck) option(keyword *python.Keyword, ofApply bool) {
	switch name := keyword.Name; {
	case name == "result_type" && isText(keyword.Value, "reduce") && ofApply:
	case name == "":
		c.why = "its options are not spelt out"
	case words.In(name, "result_type by_row engine_kwargs raw engine"):
		c.why = "it is given " + name
	default:
		c.use |= pycode.RowArguments
	}
}

// applied follows the rows of a frame into the function that a call applies to them.
func (c *rowCheck) applied(call *python.Call, frame, function python.Expr) {
	c.passed(c.main, function, 0, "")
	receiver := c.main.Slice(frame.Range())
	for _, callee := range c.callees(c.main, function, 0) {
		for _, code := range callee.in.reached(callee.node) {
			for _, store := range callee.in.stores(code) {
				c.use |= pycode.RowStores
				if root := rootOf(store); root != nil && root.ID == receiver && callee.in == c.main &&
					c.main.owner(root.ID, root) == c.main.owner(root.ID, call) {
					c.refuse(c.main, store, "changes the frame")
				}
			}
		}
	}
}

func isColumnsAxis(e python.Expr) bool {
	c, ok := e.(*python.Constant)
	return ok && (c.Kind == python.IntConstant && c.Int.IsInt64() && c.Int.Int64() == 1 || isText(c, "columns"))
}

// leadsToNoFrame reports whether a method is one of a Styler, of groups or of the like.
func leadsToNoFrame(method python.Expr) bool {
	var called python.Expr
	for e, steps := method, 0; ; {
		switch part := e.(type) {
		case *python.Attribute:
			if steps++; part.Attr == "style" || steps == 2 && noFrames[part.Attr] {
				return true
			}
			if call, ok := part.Value.(*python.Call); ok && steps == 2 && part != called && noFrames[methodName(call)] {
				return true // a column of groups
			}
			e = part.Value
		case *python.Call:
			e, called = part.Func, part.Func
		case *python.Subscript:
			e = part.Value
		default:
			return false
		}
	}
}

// stores lists the subscripts that some code sets and the methods that it calls in place, but for those of plain
// lists and dicts.
func (f *file) stores(code python.Node) (found []python.Expr) {
	python.Walk(code, func(n python.Node) bool {
		switch n := n.(type) {
		case *python.Subscript:
			if f.isTarget(n) && !f.isPlain(n.Value) {
				found = append(found, n)
			}
		case *python.Attribute:
			if root := rootOf(n); f.isTarget(n) && (root == nil || root.ID != "self" || !python.IsName(n.Value)) {
				found = append(found, n)
			}
		case *python.Call:
			if slices.ContainsFunc(n.Keywords, func(k *python.Keyword) bool { return k.Name == "inplace" }) {
				found = append(found, n.Func)
			}
		}
		return true
	})
	return found
}

// plainMakers lists the callees whose result is new, and is no table.
var plainMakers = words.Of(`dict list set defaultdict OrderedDict Counter deque zeros ones empty
	full int float str len`)

// isPlain reports whether code is a variable that only ever holds a number, a text or a container made for it.
func (f *file) isPlain(e python.Expr) bool {
	name, ok := e.(*python.Name)
	if !ok {
		return false
	}
	binders := f.bindersOf(name)
	return len(binders) > 0 && !slices.ContainsFunc(binders, func(binder python.Node) bool {
		_, updates := f.parent(binder).(*python.AugAssign)
		return !updates && !isFresh(f.assigned(binder))
	})
}

func isFresh(e python.Expr) bool {
	switch e := e.(type) {
	case *python.Constant, *python.JoinedStr, *python.Dict, *python.List, *python.Set, *python.Comprehension:
		return true
	case *python.UnaryOp:
		return isFresh(e.Operand)
	case *python.BinOp:
		_, isList := e.Left.(*python.List)
		return isList || isFresh(e.Left) && isFresh(e.Right)
	case *python.Call:
		return plainMakers[calleeName(e)]
	}
	return false
}

// rootOf is the name that a chain of attributes and subscripts starts with, or nil.
func rootOf(e python.Expr) *python.Name {
	switch e := e.(type) {
	case *python.Name:
		return e
	case *python.Attribute:
		return rootOf(e.Value)
	case *python.Subscript:
		return rootOf(e.Value)
	}
	return nil
}
