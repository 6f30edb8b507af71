package emit

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"magicpush/frontend/python"
	"magicpush/pipeline"
)

// support places the statements that the user's functions need.
type support struct {
	// hoisted run before any step. late run just before a step, since they rebind a name.
	hoisted []string
	late    map[int][]string
	// binders lists the statements that bind each name, and mentioned has every name that the user's code spells.
	binders   map[string][]string
	mentioned map[string]bool
}

func (w *writer) placeSupport() {
	s := &w.support
	s.late, s.binders, s.mentioned = map[int][]string{}, map[string][]string{}, map[string]bool{}
	var ran []string
	current := map[string]string{}
	for _, n := range w.steps {
		w.at = n
		for _, f := range n.Funcs() {
			w.checkSource(f)
			var own []string
			rebinds := false
			for _, statement := range f.Support {
				statement = strings.Trim(statement, "\r\n")
				bound, used := w.namesIn(statement)
				// A statement that ran before runs again if its names, or those that it is computed from, have changed.
				stale := slices.ContainsFunc(bound, func(name string) bool { return current[name] != statement }) ||
					rebinds && !defines(statement) && slices.ContainsFunc(used, func(name string) bool { return slices.Contains(own, name) })
				if slices.Contains(ran, statement) && !stale {
					continue
				}
				for _, name := range bound {
					rebinds = rebinds || current[name] != "" && !slices.Contains(own, name) && !sharesPackage(current[name], statement)
					current[name], s.binders[name] = statement, append(s.binders[name], statement)
				}
				ran, own = append(ran, statement), append(own, bound...)
				if rebinds || len(s.late) > 0 {
					s.late[n.ID] = append(s.late[n.ID], statement)
				} else if !slices.Contains(s.hoisted, statement) {
					s.hoisted = append(s.hoisted, statement)
				}
			}
		}
	}
}

// sharesPackage covers `import a.b` and `import a.c`, which both bind a to the same module.
func sharesPackage(a, b string) bool {
	plain := func(statement string) bool {
		return strings.HasPrefix(statement, "import ") && !strings.Contains(statement, " as ")
	}
	return plain(a) && plain(b)
}

func (s *support) before(n *pipeline.Node) []string { return s.late[n.ID] }

func (w *writer) checkSource(f *pipeline.Func) {
	source, err := python.ParseExpr("(" + f.Source + "\n)")
	if _, alone := python.ParseExpr(strings.Join(strings.Fields(f.Source), " ")); f.Source == "" || err != nil || alone != nil && !strings.Contains(f.Source, "\n") {
		w.refuse("the source of " + f.Name + " is not known")
		return
	}
	w.support.mention(source)
	for _, step := range f.Body {
		if slices.ContainsFunc(step.Inputs, func(input *pipeline.Node) bool { return w.nodes[input.ID] != nil }) {
			w.refuse(f.Name + " reads another table")
		}
	}
}

// mention records and returns the names in a piece of code, except for its functions' own variables.
func (s *support) mention(code python.Node) (names []string) {
	var visit func(python.Node, []string)
	visit = func(code python.Node, locals []string) {
		python.Walk(code, func(n python.Node) bool {
			var params []*python.Param
			var body []python.Node
			switch n := n.(type) {
			case *python.Name:
				if !slices.Contains(locals, n.ID) {
					s.mentioned[n.ID], names = true, append(names, n.ID)
				}
				return true
			case *python.Lambda:
				params, body = n.Params, []python.Node{n.Body}
			case *python.FunctionDef:
				params, body = n.Params, mapped(n.Body, func(statement python.Stmt) python.Node { return statement })
				for _, decorator := range n.Decorators {
					visit(decorator, locals)
				}
			default:
				return true
			}
			for _, param := range params {
				visit(param, locals)
			}
			for _, part := range body {
				visit(part, slices.Concat(locals, mapped(params, func(param *python.Param) string { return param.Name })))
			}
			return false
		})
	}
	visit(code, nil)
	return names
}

// namesIn lists the global names that statements bind, and those that they mention.
func (w *writer) namesIn(statements string) (bound, used []string) {
	doc, err := python.Parse("support.py", []byte(statements+"\n"))
	if err != nil {
		w.refuse(fmt.Sprint("a function needs code that does not parse: ", err))
		return nil, nil
	}
	python.Walk(doc.Module, func(n python.Node) bool {
		switch n := n.(type) {
		case *python.FunctionDef:
			bound = append(bound, n.Name)
			return false
		case *python.ClassDef:
			bound = append(bound, n.Name)
			return false
		case *python.Alias:
			root, _, _ := strings.Cut(n.Name, ".")
			bound = append(bound, cmp.Or(n.As, root))
		case *python.Assign:
			bound = append(bound, targets(n.Targets...)...)
		case *python.AnnAssign:
			bound = append(bound, targets(n.Target)...)
		case *python.For:
			bound = append(bound, targets(n.Target)...)
		}
		return true
	})
	for _, name := range bound {
		w.support.mentioned[name] = true
	}
	return bound, w.support.mention(doc.Module)
}

func targets(exprs ...python.Expr) (names []string) {
	for _, target := range exprs {
		python.Walk(target, func(n python.Node) bool {
			switch n := n.(type) {
			case *python.Name:
				names = append(names, n.ID)
			case *python.Subscript, *python.Attribute:
				return false
			}
			return true
		})
	}
	return names
}
