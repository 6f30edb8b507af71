package symtable

import (
	"slices"
	"strings"

	"magicpush/frontend/python"
	"magicpush/frontend/words"
)

// Library resolves a dotted name of a library, or fails.
type Library func(python.Expr) (string, bool)

// unrelatedErrors are those that no change of rows or columns can cause or prevent.
var unrelatedErrors = words.Of(`FileNotFoundError FileExistsError PermissionError IsADirectoryError OSError IOError ImportError
	ModuleNotFoundError KeyboardInterrupt SystemExit TimeoutError ConnectionError`)

// Swallows reports whether a handler lets the script succeed after an error that the data may cause.
func Swallows(doc *python.Document, library Library, handler *python.Handler) bool {
	types := []python.Expr{handler.Type}
	if tuple, ok := handler.Type.(*python.Tuple); ok {
		types = tuple.Elts
	}
	if !slices.ContainsFunc(types, func(t python.Expr) bool {
		name, ok := library(t)
		return !ok || !unrelatedErrors[strings.TrimPrefix(name, "builtins.")]
	}) {
		return false
	}
	leaves := false
	for _, stmt := range handler.Body {
		python.Walk(stmt, func(n python.Node) bool {
			switch n.(type) {
			case *python.Return, *python.Continue, *python.Break:
				leaves = true
			}
			return true
		})
	}
	switch last := handler.Body[len(handler.Body)-1].(type) {
	case *python.Raise:
		return leaves || last.Exc != nil && strings.Contains(doc.Slice(last.Exc.Range()), "SystemExit") || len(handler.Body) > 1 && exits(library, handler.Body)
	case *python.ExprStmt:
		if call, ok := last.Value.(*python.Call); ok && len(call.Args) == 1 && !exits(library, handler.Body[:len(handler.Body)-1]) {
			status, _ := call.Args[0].(*python.Constant)
			name, _ := library(call.Func)
			fails := status != nil && (status.Kind == python.TextConstant || status.Int != nil && status.Int.Sign() != 0)
			return leaves || !ExitCalls[name] || !fails
		}
	}
	return true
}

func exits(library Library, body []python.Stmt) bool {
	found := false
	for _, stmt := range body {
		python.Walk(stmt, func(n python.Node) bool {
			if call, ok := n.(*python.Call); ok {
				name, _ := library(call.Func)
				found = found || ExitCalls[name]
			}
			return true
		})
	}
	return found
}

// ExitCalls end the script.
var ExitCalls = words.Of("sys.exit builtins.exit builtins.quit os._exit")
