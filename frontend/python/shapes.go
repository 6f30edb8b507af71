package python

import (
	"slices"
)

// IsPrimary reports whether code can be an operand without parentheses.
func IsPrimary(code Expr) bool {
	switch code.(type) {
	case *Name, *Constant, *Attribute, *Call, *Subscript, *JoinedStr, *Dict:
		return true
	}
	return false
}

// IsName reports whether code is a bare name.
func IsName(e Expr) bool {
	_, ok := e.(*Name)
	return ok
}

// Repeatable reports whether code has none of the forms that bind names or run the user's code.
func Repeatable(e Expr) bool {
	ok := true
	Walk(e, func(n Node) bool {
		switch n.(type) {
		case *NamedExpr, *Lambda, *Comprehension, *Starred:
			ok = false
		}
		return ok
	})
	return ok
}

// IsStarred reports whether code is *items.
func IsStarred(code Expr) bool {
	_, ok := code.(*Starred)
	return ok
}

// IsDotted reports whether code is a name, or an attribute of one that is.
func IsDotted(e Expr) bool {
	if attribute, ok := e.(*Attribute); ok {
		return IsDotted(attribute.Value)
	}
	return IsName(e)
}

// IsDisplay reports whether code spells out its items, so that each is a setting or not by itself.
func IsDisplay(code Expr) bool {

	switch code := code.(type) {
	case *List:
		return !slices.ContainsFunc(code.Elts, IsStarred)
	case *Tuple:
		return !slices.ContainsFunc(code.Elts, IsStarred)
	case *Set:
		return !slices.ContainsFunc(code.Elts, IsStarred)
	case *Dict:
		return !slices.Contains(code.Keys, nil)
	}
	return false
}

// IsIterated reports whether some code within root is only looped over: by a for or a comprehension, or by a call of
// one of the named functions or methods.
func IsIterated(root Node, code Expr, callees ...string) (found bool) {
	Walk(root, func(n Node) bool {
		switch n := n.(type) {
		case *For:
			found = found || n.Iter == code
		case *Comprehension:
			found = found || slices.ContainsFunc(n.Clauses, func(c *Clause) bool { return c.Iter == code })
		case *Call:
			var callee string
			if name, ok := n.Func.(*Name); ok {
				callee = name.ID
			} else if method, ok := n.Func.(*Attribute); ok {
				callee = "." + method.Attr
			}
			found = found || slices.Contains(callees, callee) && slices.Contains(n.Args, code)
		}
		return !found
	})
	return found
}

// Blocks lists the bodies of a module or a compound statement, and is nil for other nodes.
func Blocks(n Node) (blocks [][]Stmt) {
	switch s := n.(type) {
	case *Module:
		blocks = append(blocks, s.Body)
	case *FunctionDef:
		blocks = append(blocks, s.Body)
	case *ClassDef:
		blocks = append(blocks, s.Body)
	case *With:
		blocks = append(blocks, s.Body)
	case *For:
		blocks = append(blocks, s.Body, s.Else)
	case *While:
		blocks = append(blocks, s.Body, s.Else)
	case *If:
		blocks = append(blocks, s.Body, s.Else)
	case *Try:
		blocks = append(blocks, s.Body, s.Else, s.Finally)
		for _, handler := range s.Handlers {
			blocks = append(blocks, handler.Body)
		}
	case *Match:
		for _, c := range s.Cases {
			blocks = append(blocks, c.Body)
		}
	}
	return slices.DeleteFunc(blocks, func(block []Stmt) bool { return len(block) == 0 })
}

// Receiver is what a link of a chain is applied to, or nil for other code.
func Receiver(e Expr) Expr {
	switch e := e.(type) {
	case *Attribute:
		return e.Value
	case *Call:
		return e.Func
	case *Subscript:
		return e.Value
	}
	return nil
}

// StartsChain reports whether part is the whole, or its first links.
func StartsChain(whole, part Expr) bool {
	for whole != part {
		if whole = Receiver(whole); whole == nil {
			return false
		}
	}
	return true
}

// IsDefinition reports whether a statement is a def or a class.
func IsDefinition(stmt Stmt) bool {
	switch stmt.(type) {
	case *FunctionDef, *ClassDef:
		return true
	}
	return false
}

// IsImport reports whether a statement is an import of either form.
func IsImport(stmt Stmt) bool {
	switch stmt.(type) {
	case *Import, *ImportFrom:
		return true
	}
	return false
}
