package rowloops

import (
	"regexp"
	"slices"
	"strings"

	"magicpush/frontend/pycode"
	"magicpush/frontend/python"
	"magicpush/frontend/words"
)

// reflective lists the builtins that can reach any variable.
var reflective = words.Of("eval exec locals globals vars breakpoint")

// rowCheck follows a row through the code that is given it.
type rowCheck struct {
	*finder
	use pycode.RowUse
	// why is the first use that needs a Series.
	why      string
	followed []*python.Param
}

func (c *rowCheck) refuse(in *file, at python.Node, what string) {
	if c.why == "" {
		c.why = c.where(in, at) + " " + what
	}
}

// passed follows a row into what a function may mean.
func (c *rowCheck) passed(in *file, function python.Expr, position int, keyword string) {
	if keyword == "" && iterates(in, function, position) {
		c.use |= pycode.RowItems
		return
	}
	callees := c.callees(in, function, 0)
	if callees == nil {
		c.refuse(in, function, "hands the whole row to code that magicpush cannot follow")
	}
	for _, callee := range callees {
		param := callee.parameter(position, keyword)
		callee.in.link()
		def, isDef := callee.node.(*python.FunctionDef)
		switch {
		case param == nil || isDef && def.Async || callee.in.symbols.Of(callee.node).Generates:
			c.refuse(callee.in, callee.node, "may keep the row")
		case !slices.Contains(c.followed, param):
			c.followed = append(c.followed, param)
			c.variable(callee.in, param.Name, callee.node, callee.in.reads(param.Name, callee.node))
		}
	}
}

// iterates reports whether a function only takes the items of an argument, before it returns.
func iterates(in *file, function python.Expr, position int) bool {
	method, isMethod := function.(*python.Attribute)
	return position == 0 && (isMethod && method.Attr == "join" && isText(method.Value) ||
		in.isBuiltin(function, "list", "tuple", "set", "sorted", "sum", "min", "max", "any", "all"))
}

// variable checks the reads of a variable of a scope that holds a row.
func (c *rowCheck) variable(in *file, name string, scope python.Node, reads []*python.Name) {
	inText := regexp.MustCompile(`@` + regexp.QuoteMeta(name) + `\b`)
	holds(scope, func(n python.Node) bool {
		reaches := false
		switch n := n.(type) {
		case *python.Name:
			reaches = reflective[n.ID]
		case *python.Constant:
			reaches = strings.Contains(n.Text, "@") && inText.MatchString(n.Text)
		case *python.Magic:
			reaches = strings.Contains(in.Slice(n.Span), name)
		}
		if reaches {
			c.refuse(in, n, "may reach the row by its name")
		}
		return reaches
	})
	for _, read := range reads {
		if scope != python.Node(in.Module) && in.outlives(read, scope) {
			c.refuse(in, read, "may keep the row")
		}
		c.read(in, read)
	}
}

// outlives reports whether code may run after the statement that holds it in an outer scope has ended.
func (f *file) outlives(code, outer python.Node) bool {
	for scope := f.scopeOf(code); scope != outer; scope = f.scopeOf(scope) {
		comprehension, ok := scope.(*python.Comprehension)
		if ok && comprehension.Kind != python.GeneratorExp {
			continue
		}
		user := f.parent(scope)
		if keyword, ok := user.(*python.Keyword); ok {
			user = f.parent(keyword)
		}
		call, ok := user.(*python.Call)
		if !ok || !usesAtOnce[calleeName(call)] || methodName(call) == "" && calleeName(call) == "map" {
			return true
		}
	}
	return false
}

func (c *rowCheck) read(in *file, row *python.Name) {
	switch user := in.parent(row).(type) {
	case *python.Subscript:
		if user.Value == python.Expr(row) {
			c.cell(in, user)
			return
		}
	case *python.Attribute:
		c.attribute(in, user)
		return
	case *python.Call:
		if i := slices.Index(user.Args, python.Expr(row)); i >= 0 &&
			!slices.ContainsFunc(user.Args[:i], python.IsStarred) {
			// With more arguments, min and max compare the row itself.
			if len(user.Args) == 1 || !in.isBuiltin(user.Func, "min", "max") {
				c.passed(in, user.Func, i, "")
				return
			}
		}
	case *python.Keyword:
		if call, ok := in.parent(user).(*python.Call); ok && user.Name != "" {
			c.passed(in, call.Func, 0, user.Name)
			return
		}
	case *python.Compare:
		if len(user.Ops) == 1 && strings.HasSuffix(user.Ops[0], "in") && user.Comparators[0] == python.Expr(row) {
			c.use |= pycode.RowGet
			return
		}
	case *python.Starred, *python.For, *python.Clause:
		if clause, ok := user.(*python.Clause); !ok || clause.Iter == python.Expr(row) {
			c.use |= pycode.RowItems
			return
		}
	case *python.Assign:
		if _, unpacks := user.Targets[0].(*python.Tuple); unpacks && len(user.Targets) == 1 {
			c.use |= pycode.RowItems
			return
		}
	}
	c.refuse(in, row, "uses the row as a whole")
}

func (c *rowCheck) cell(in *file, cell *python.Subscript) {
	_, isFormat := cell.Index.(*python.JoinedStr)
	switch {
	case in.isTarget(cell):
		c.refuse(in, cell, "changes the row")
	case isFormat || isText(cell.Index):
	case in.namesNoColumn(cell.Index):
		c.refuse(in, cell, "reads the row by something other than a column's name")
	default:
		c.use |= pycode.RowKey
	}
}

// namesNoColumn reports whether a key is a position or several labels, for which a helper would make a Series anyway.
func (f *file) namesNoColumn(key python.Expr) bool {
	several := func(e python.Expr) bool {
		switch e.(type) {
		case *python.Constant:
			return !isText(e)
		case *python.List, *python.Tuple, *python.Slice, *python.Comprehension, *python.Compare, *python.UnaryOp:
			return true
		}
		return false
	}
	name, ok := key.(*python.Name)
	return several(key) || ok && slices.ContainsFunc(f.bindersOf(name), func(binder python.Node) bool {
		return several(f.assigned(binder)) || f.counts(binder)
	})
}

// counts reports whether a binder is the variable of a loop over a range.
func (f *file) counts(binder python.Node) bool {
	var over python.Expr
	switch loop := f.parent(binder).(type) {
	case *python.For:
		over = loop.Iter
	case *python.Clause:
		over = loop.Iter
	}
	call, ok := over.(*python.Call)
	return ok && f.isBuiltin(call.Func, "range")
}

func (c *rowCheck) attribute(in *file, e *python.Attribute) {
	call, isCalled := in.parent(e).(*python.Call)
	isCalled = isCalled && call.Func == python.Expr(e)
	switch {
	case in.isTarget(e):
		c.refuse(in, e, "changes the row")
	case e.Attr == "name":
		c.use |= pycode.RowLabel
	case (e.Attr == "loc" || e.Attr == "at") && in.subscriptOf(e) != nil && isText(in.subscriptOf(e).Index):
		c.use |= pycode.RowGet
	case e.Attr == "to_dict" && isCalled && len(call.Args)+len(call.Keywords) == 0:
		c.use |= pycode.RowAsDict | pycode.RowKey
	case e.Attr == "index" && isLookedThrough(in.parent(e)):
		c.use |= pycode.RowGet
	case e.Attr == "get" && isCalled && len(call.Args) > 0 && !in.namesNoColumn(call.Args[0]):
		if c.use |= pycode.RowGet; !isText(call.Args[0]) {
			c.use |= pycode.RowKey
		}
	case isCalled || c.IsSeriesAttribute(e.Attr):
		c.refuse(in, e, "uses ."+e.Attr+", which only a Series has")
	default:
		c.use |= pycode.RowAttribute
	}
}

// isLookedThrough reports whether code only loops over its operand or searches it.
func isLookedThrough(user python.Node) bool {
	switch user.(type) {
	case *python.Compare, *python.For, *python.Clause:
		return true
	}
	return false
}
