package rowloops

import (
	"slices"
	"strings"

	"magicpush/frontend/python"
	"magicpush/frontend/words"
)

// changers lists the methods that change a frame or a column with no inplace=.
var changers = words.Of("update insert pop isetitem setattr delattr setitem delitem __setitem__ __delitem__")

// harmless lists the methods of texts, numbers, containers and files, which cannot reach a frame.
var harmless = words.Of(`append extend add get items keys values setdefault count index sort copy write writerow
	format join split rsplit splitlines strip lstrip rstrip lower upper title capitalize replace
	startswith endswith find
	isdigit isalpha zfill encode decode group groups strftime date weekday total_seconds item round sum mean min max
	info debug warning error`)

// whyFrameMayChange says what may change a frame, or its variable, between the start of a loop's statement and the
// end of the loop. It is empty if nothing can.
func (f *finder) whyFrameMayChange(loop python.Node, frame *python.Name) string {
	in := f.main
	region := in.runsWith(loop)
	if region == nil || in.owner(frame.ID, in.statementOf(loop)) != in.owner(frame.ID, frame) {
		return "it does not run in a statement of its own"
	}
	shared := f.isShared(frame)
	check := &rowCheck{finder: f}
	for _, code := range in.reached(region) {
		for _, store := range in.stores(code) {
			check.refuse(in, store, "stores into what may be the frame")
		}
		python.Walk(code, func(n python.Node) bool {
			switch n := n.(type) {
			case *python.Name:
				if n.ID == frame.ID && in.owner(n.ID, n) == in.owner(frame.ID, frame) && !in.onlyLooksAt(n) {
					check.refuse(in, n, "may change "+frame.ID)
				}
			case *python.AugAssign:
				if python.IsName(n.Target) && !in.isPlain(n.Target) {
					check.refuse(in, n, "updates what may be the frame")
				}
			case *python.Call:
				method, isMethod := n.Func.(*python.Attribute)
				if changers[calleeName(n)] && (!isMethod || !in.isPlain(method.Value)) || shared && !f.staysAway(n) {
					check.refuse(in, n, "calls code that may change "+frame.ID)
				}
			case *python.Yield, *python.Await, *python.Magic:
				check.refuse(in, n, "lets other code run")
			}
			return true
		})
	}
	if holds(in.scopeOf(loop), func(n python.Node) bool {
		name, ok := n.(*python.Name)
		return ok && reflective[name.ID]
	}) {
		return "the script may reach its variables by name"
	}
	return check.why
}

func (f *file) statementOf(n python.Node) python.Stmt {
	for {
		if stmt, ok := n.(python.Stmt); ok {
			return stmt
		}
		n = f.parent(n)
	}
}

// runsWith is the code that runs from the start of a loop's statement to the end of the loop.
// It is nil if the statement may run without the loop, or the loop later.
func (f *file) runsWith(loop python.Node) python.Node {
	if _, isStatement := loop.(*python.For); isStatement {
		return loop
	}
	for code := loop; ; code = f.parent(code) {
		switch f.parent(code).(type) {
		case *python.IfExp, *python.BoolOp, *python.Lambda, *python.Comprehension, *python.Clause:
			return nil
		case *python.Assign, *python.AugAssign, *python.AnnAssign, *python.Return, *python.ExprStmt:
			if f.isTarget(code.(python.Expr)) {
				return nil
			}
			return code
		case python.Stmt:
			return nil
		}
	}
}

// onlyLooksAt reports whether a use of a variable gives no other code the object itself.
func (f *file) onlyLooksAt(use *python.Name) bool {
	switch user := f.parent(use).(type) {
	case *python.Subscript:
		return user.Value == python.Expr(use) && !f.isTarget(user)
	case *python.Attribute:
		return user.Attr != "pipe"
	case *python.Call:
		return f.isBuiltin(user.Func, "len", "print", "display")
	case *python.ExprStmt, *python.FormattedValue:
		return true
	}
	return false
}

// isShared reports whether code may hold a frame other than through its variable.
func (f *finder) isShared(frame *python.Name) bool {
	in := f.main
	owner := in.owner(frame.ID, frame)
	return f.isKept(frame) ||
		slices.ContainsFunc(in.reads(frame.ID, owner), func(use *python.Name) bool {
			item, isItem := in.parent(use).(*python.Subscript)
			_, returned := in.parent(use).(*python.Return)
			return !in.onlyLooksAt(use) && !returned && (!isItem || item.Value != python.Expr(use))
		}) ||
		slices.ContainsFunc(in.bindersOf(frame), func(binder python.Node) bool {
			stmt, isAssign := in.parent(binder).(*python.Assign)
			return !isAssign || len(stmt.Targets) > 1 || !f.isNewFrame(stmt.Value, frame.ID)
		})
}

// isNewFrame reports whether code gives an object that pandas has just made, or one made from a variable's own.
func (f *finder) isNewFrame(e python.Expr, own string) bool {
	switch e := e.(type) {
	case *python.Name:
		return e.ID == own
	case *python.Attribute:
		return e.Attr != "pipe" && f.isNewFrame(e.Value, own)
	case *python.Subscript:
		return f.isNewFrame(e.Value, own)
	case *python.Call:
		return strings.HasPrefix(f.library(e.Func), "pandas.") ||
			words.In(methodName(e), "copy reset_index merge dropna sort_values") || f.isNewFrame(e.Func, own)
	}
	return false
}

// staysAway reports whether a call runs no code but a library's, and that of the file which reached lists.
func (f *finder) staysAway(call *python.Call) bool {
	in := f.main
	if name, ok := call.Func.(*python.Name); ok && in.isBuiltin(name, name.ID) {
		return name.ID != "next"
	}
	callees := f.callees(in, call.Func, 0)
	return f.library(call.Func) != "" || harmless[methodName(call)] ||
		callees != nil && !slices.ContainsFunc(callees, func(c callee) bool { return c.in != in })
}
