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
