package symtable

import (
	"slices"

	"magicpush/frontend/python"
)

// LastPassed lists the variables that a call in a statement takes as arguments, and that no code of a function's
// body can read afterwards.
func LastPassed(body []python.Stmt, stmt python.Stmt, call *python.Call) (names []string) {
	args := slices.Clone(call.Args)
	for _, keyword := range call.Keywords {
		args = append(args, keyword.Value)
	}
	for _, arg := range args {
		if star, ok := arg.(*python.Starred); ok {
			arg = star.Value
		}
		if name, ok := arg.(*python.Name); ok && isLastUse(body, stmt, name) {
			names = append(names, name.ID)
		}
	}
	return names
}

func isLastUse(body []python.Stmt, stmt python.Stmt, use *python.Name) bool {
	last := true
	var visit func(n python.Node, deferred bool)
	visit = func(root python.Node, deferred bool) {
		python.Walk(root, func(n python.Node) bool {
			switch n := n.(type) {
			case *python.Name:
				isLater := deferred || n != use && n.Start >= stmt.Range().Start
				last = last && (n.ID != use.ID || !isLater) &&
					!slices.Contains([]string{"locals", "vars", "eval", "exec"}, n.ID)
			case *python.For, *python.While, *python.Comprehension, *python.Lambda, *python.FunctionDef,
				*python.ClassDef:
				if !deferred {
					visit(n, true)
					return false
				}
			}
			return last
		})
	}
	for _, s := range body {
		visit(s, false)
	}
	return last
}
