package symtable

import "magicpush/frontend/python"

// TurnsWithin estimates how often the innermost loop runs in one turn of s. It stops counting at limit.
func TurnsWithin(s *python.For, library Library, length func(name string) int, limit int) int {
	most := 1
	python.Walk(s, func(n python.Node) bool {
		inner, isLoop := n.(*python.For)
		if !isLoop || inner == s {
			_, isExpr := n.(python.Expr)
			return !isExpr
		}
		turns := 1
		switch items := inner.Iter.(type) {
		case *python.List:
			turns = len(items.Elts)
		case *python.Tuple:
			turns = len(items.Elts)
		case *python.Name:
			turns = length(items.ID)
		case *python.Call:
			if name, _ := library(items.Func); name == "builtins.range" && len(items.Args) == 1 {
				if count, ok := items.Args[0].(*python.Constant); ok && count.Int != nil {
					turns = int(min(count.Int.Uint64(), uint64(limit)))
				}
			}
		}
		most = max(most, min(turns*TurnsWithin(inner, library, length, limit), limit))
		return false
	})
	return most
}
