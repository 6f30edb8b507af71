package python

// Walk visits n and all nodes below it, each before its children and in source order.
// When visit returns false, that node's children are skipped.
func Walk(n Node, visit func(Node) bool) {
	var descend childVisitor
	descend = func(n Node) {
		if visit(n) {
			descend.children(n)
		}
	}
	if n != nil {
		descend(n)
	}
}

// WalkWithParents visits all nodes below root in the order of Walk, each with the node right above it.
func WalkWithParents(root Node, visit func(n, parent Node)) {
	var descend childVisitor
	parent := root
	descend = func(n Node) {
		above := parent
		visit(n, above)
		parent = n
		descend.children(n)
		parent = above
	}
	descend.children(root)
}

// childVisitor is called once for each direct child of a node.
type childVisitor func(Node)

func (v childVisitor) exprs(exprs ...Expr) {
	for _, e := range exprs {
		if e != nil {
			v(e)
		}
	}
}

func each[T Node](v childVisitor, lists ...[]T) {
	for _, nodes := range lists {
		for _, n := range nodes {
			v(n)
		}
	}
}

// arguments merges the two lists, since f(a=1, *b) has a keyword before a positional argument.
func (v childVisitor) arguments(args []Expr, keywords []*Keyword) {
	for _, arg := range args {
		for len(keywords) > 0 && keywords[0].Start < arg.Range().Start {
			v(keywords[0])
			keywords = keywords[1:]
		}
		v(arg)
	}
	each(v, keywords)
}

func (v childVisitor) children(n Node) {
	switch n := n.(type) {
	case *Name, *Constant:
		// Half of all nodes, so they come before the slower tests for interfaces.
	case Expr:
		v.exprChildren(n)
	case Stmt:
		v.stmtChildren(n)
	default:
		v.partChildren(n)
	}
}

func (v childVisitor) exprChildren(e Expr) {
	switch e := e.(type) {
	case *BoolOp:
		each(v, e.Values)
	case *NamedExpr:
		v.exprs(e.Target, e.Value)
	case *BinOp:
		v.exprs(e.Left, e.Right)
	case *UnaryOp:
		v(e.Operand)
	case *Lambda:
		each(v, e.Params)
		v(e.Body)
	case *IfExp:
		v.exprs(e.Body, e.Test, e.Else)
	case *Dict:
		for i, key := range e.Keys {
			v.exprs(key, e.Values[i])
		}
	case *Set:
		each(v, e.Elts)
	case *List:
		each(v, e.Elts)
	case *Tuple:
		each(v, e.Elts)
	case *Comprehension:
		v.exprs(e.Key, e.Elt)
		each(v, e.Clauses)
	case *Await:
		v(e.Value)
	case *Yield:
		v.exprs(e.Value)
	case *Compare:
		v(e.Left)
		each(v, e.Comparators)
	case *Call:
		v(e.Func)
		v.arguments(e.Args, e.Keywords)
	case *JoinedStr:
		each(v, e.Values)
	case *TemplateStr:
		each(v, e.Values)
	case *FormattedValue:
		v(e.Value)
		if e.Spec != nil {
			v(e.Spec)
		}
	case *Attribute:
		v(e.Value)
	case *Subscript:
		v.exprs(e.Value, e.Index)
	case *Starred:
		v(e.Value)
	case *Slice:
		v.exprs(e.Lower, e.Upper, e.Step)
	}
}

func (v childVisitor) stmtChildren(s Stmt) {
	switch s := s.(type) {
	case *FunctionDef:
		each(v, s.Decorators)
		each(v, s.TypeParams)
		each(v, s.Params)
		v.exprs(s.Returns)
		each(v, s.Body)
	case *ClassDef:
		each(v, s.Decorators)
		each(v, s.TypeParams)
		v.arguments(s.Bases, s.Keywords)
		each(v, s.Body)
	case *Return:
		v.exprs(s.Value)
	case *Delete:
		each(v, s.Targets)
	case *Assign:
		each(v, s.Targets)
		v(s.Value)
	case *AugAssign:
		v.exprs(s.Target, s.Value)
	case *AnnAssign:
		v.exprs(s.Target, s.Annotation, s.Value)
	case *TypeAlias:
		v(s.Name)
		each(v, s.TypeParams)
		v(s.Value)
	case *For:
		v.exprs(s.Target, s.Iter)
		each(v, s.Body, s.Else)
	case *While:
		v(s.Test)
		each(v, s.Body, s.Else)
	case *If:
		v(s.Test)
		each(v, s.Body, s.Else)
	case *With:
		each(v, s.Items)
		each(v, s.Body)
	case *Match:
		v(s.Subject)
		each(v, s.Cases)
	case *Raise:
		v.exprs(s.Exc, s.Cause)
	case *Try:
		each(v, s.Body)
		each(v, s.Handlers)
		each(v, s.Else, s.Finally)
	case *Assert:
		v.exprs(s.Test, s.Msg)
	case *Import:
		each(v, s.Names)
	case *ImportFrom:
		each(v, s.Names)
	case *ExprStmt:
		v(s.Value)
	case *Magic:
		each(v, s.Targets)
	}
}

func (v childVisitor) partChildren(n Node) {
	switch n := n.(type) {
	case *Module:
		each(v, n.Body)
	case *Param:
		v.exprs(n.Annotation, n.Default)
	case *Keyword:
		v(n.Value)
	case *WithItem:
		v.exprs(n.Context, n.Target)
	case *Handler:
		v.exprs(n.Type)
		each(v, n.Body)
	case *Clause:
		v.exprs(n.Target, n.Iter)
		each(v, n.Ifs)
	case *TypeParam:
		v.exprs(n.Bound, n.Default)
	case *MatchCase:
		v(n.Pattern)
		v.exprs(n.Guard)
		each(v, n.Body)
	case *Pattern:
		v.exprs(n.Value)
		for i, pattern := range n.Patterns {
			if n.Kind == MatchMapping {
				v(n.Keys[i])
			}
			v(pattern)
		}
	}
}
