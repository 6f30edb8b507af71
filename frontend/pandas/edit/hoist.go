package edit

import (
	"slices"
	"strings"

	"magicpush/frontend/python"
	"magicpush/frontend/python/symtable"
	"magicpush/frontend/words"
)

// This file gives a part of a statement a variable on the line above, where that reads better than a lambda.

// statementLedBy returns the statement whose value is a chain of calls that starts with some code, or nil. That code
// runs first and always, so it may as well run just before.
func (w *writer) statementLedBy(code python.Expr) python.Stmt {
	stmt := w.statementAround(code)
	var link python.Expr
	switch stmt := stmt.(type) {
	case *python.Assign:
		link = stmt.Value
	case *python.AnnAssign:
		link = stmt.Value
	case *python.Return:
		link = stmt.Value
	}
	if w.ListsNames || !python.StartsChain(link, code) {
		return nil
	}
	return stmt
}

// localFor names a variable of a function after the attribute that it copies.
func (w *writer) localFor(attribute *python.Attribute, function *python.FunctionDef) string {
	name := strings.TrimLeft(attribute.Attr, "_")
	taken := !python.IsIdentifier(name) || words.In(name, ownWords) || w.served[name] != nil ||
		symtable.BindingsOf(w.Doc.Module, name) > 0
	python.Walk(function, func(n python.Node) bool {
		switch n := n.(type) {
		case *python.Name:
			taken = taken || n.ID == name
		case *python.Param:
			taken = taken || n.Name == name
		}
		return !taken
	})
	if taken && w.served[name] != python.Node(attribute) {
		return w.variableBeside(attribute, "filtered_"+name)
	}
	w.served[name] = attribute
	return name
}

// ownWords are the variables and builtins that other edits of the same round may write.
const ownWords = "keep needed groups unused abs dict float int len list range set sorted str"

// onlyNames reports whether the receiver and the arguments of a call compute nothing.
func onlyNames(call *python.Call) bool {
	plain := python.IsDotted(call.Func)
	for _, argument := range argumentsOf(call) {
		python.Walk(argument, func(n python.Node) bool {
			switch n.(type) {
			case *python.Name, *python.Attribute, *python.Constant, *python.List, *python.Tuple:
			default:
				plain = false
			}
			return plain
		})
	}
	return plain
}

func argumentsOf(call *python.Call) []python.Expr {
	arguments := slices.Clone(call.Args)
	for _, keyword := range call.Keywords {
		arguments = append(arguments, keyword.Value)
	}
	return arguments
}

// staysBound reports whether a variable keeps its table from a statement on. Only then may another variable hold
// that table too: while it lives, pandas 2 warns of a change to any slice of it.
func (w *writer) staysBound(variable *python.Name, from python.Stmt) bool {
	stays, scope := true, python.Node(w.Doc.Module)
	if function := w.functionAround(from); function != nil {
		scope = function
	}
	python.Walk(scope, func(n python.Node) bool {
		stmt, ok := n.(python.Stmt)
		if _, isExpr := n.(python.Expr); !ok || stmt.Range().End <= from.Range().Start {
			return !ok && !isExpr
		}
		switch stmt.(type) {
		case *python.For, *python.While:
			stays = stays && !stmt.Range().Contains(from.Range())
		}
		if stmt.Range().Start >= from.Range().Start {
			stays = stays && symtable.BindingsOf(&python.Module{Body: []python.Stmt{stmt}}, variable.ID) == 0
		}
		return stays
	})
	return stays
}
