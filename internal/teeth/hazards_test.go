package teeth

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// site is a place that gives a hazard its reason: a Hazard literal, or a call of a helper.
// A helper is a function that returns hazards and takes their reason, as a string named why or what.
type site struct {
	// name is "function: reason", with * for each computed part. " #2" marks the second of one name.
	name string
	at   token.Position
}

// switchHazards gives each site a switch of its name.
func (m *mutant) switchHazards(t *testing.T) (sites []site) {
	helpers, count := m.helpers(), map[string]int{}
	for _, f := range m.functions {
		texts := map[string]string{}
		add := func(why ast.Expr) {
			name := f.name + ": " + strings.TrimSpace(wording(why, texts))
			if count[name]++; count[name] > 1 {
				name += fmt.Sprint(" #", count[name])
			}
			sites = append(sites, site{name, m.files.Position(why.Pos())})
			m.wrap(why, fmt.Sprintf("switches.Reason(%q, ", name))
		}
		ast.PreorderStack(f.Decl, nil, func(n ast.Node, outer []ast.Node) bool {
			var why ast.Expr
			switch n := n.(type) {
			case *ast.ValueSpec:
				if len(n.Values) == 1 {
					texts[n.Names[0].Name] = wording(n.Values[0], texts)
				}
			case *ast.AssignStmt:
				if n.Tok == token.DEFINE {
					texts[lastName(n.Lhs[0])] = wording(n.Rhs[0], texts)
				}
			case *ast.CallExpr:
				if i, ok := helpers[visibleAs(lastName(n.Fun), f.folder)]; ok {
					why = n.Args[i]
				}
			case *ast.CompositeLit:
				if isHazard(n, outer[len(outer)-1]) {
					if why = field(n, "Why"); why == nil {
						t.Errorf("%s: this Hazard has no Why, by which to switch it off", m.files.Position(n.Pos()))
					}
				}
			}
			if why != nil && !passesOn(why, outer) {
				add(why)
			}
			return true
		})
		m.heed(f)
	}
	return sites
}

// heed removes the hazards that are switched off where they leave the model.
func (m *mutant) heed(f function) {
	decl, ok := f.Decl.(*ast.FuncDecl)
	if ok && strings.HasPrefix(decl.Name.Name, "Hazards") && returnsHazards(decl.Type) {
		result := decl.Type.Results.List[0]
		name := ""
		if result.Names != nil {
			name = result.Names[0].Name
		}
		m.insert(decl.Body.Lbrace+1, fmt.Sprintf("return switches.Heeded(func() (%s %s) {", name, types.ExprString(result.Type)))
		m.insert(decl.Body.Rbrace, "}())")
	}
}

// helpers gives the place of the reason among the arguments of each helper.
func (m *mutant) helpers() map[string]int {
	helpers := map[string]int{}
	for _, f := range m.functions {
		add := func(name string, signature *ast.FuncType) {
			if i, _ := reasonParameter(signature); i >= 0 {
				helpers[visibleAs(name, f.folder)] = i
			}
		}
		ast.Inspect(f.Decl, func(n ast.Node) bool {
			switch n := n.(type) {
			case *ast.FuncDecl:
				add(n.Name.Name, n.Type)
			case *ast.AssignStmt:
				if closure, ok := n.Rhs[0].(*ast.FuncLit); ok {
					add(lastName(n.Lhs[0]), closure.Type)
				}
			}
			return true
		})
	}
	return helpers
}

// visibleAs keeps the unexported names of two packages apart.
func visibleAs(name, folder string) string {
	if ast.IsExported(name) {
		return name
	}
	return folder + "." + name
}

// reasonParameter finds the reason among the parameters of a helper. It gives -1 for any other function.
func reasonParameter(signature *ast.FuncType) (int, string) {
	if returnsHazards(signature) {
		for i, name := range names(signature.Params) {
			if name == "why" || name == "what" {
				return i, name
			}
		}
	}
	return -1, ""
}

func names(fields *ast.FieldList) (names []string) {
	for _, field := range fields.List {
		for _, name := range field.Names {
			names = append(names, name.Name)
		}
	}
	return names
}

func returnsHazards(signature *ast.FuncType) bool {
	return signature.Results.NumFields() == 1 && isHazardList(signature.Results.List[0].Type)
}

func isHazardList(e ast.Expr) bool {
	list, ok := e.(*ast.ArrayType)
	return ok && lastName(list.Elt) == "Hazard"
}

func isHazard(literal *ast.CompositeLit, parent ast.Node) bool {
	list, inList := parent.(*ast.CompositeLit)
	return lastName(literal.Type) == "Hazard" || inList && isHazardList(list.Type)
}

func field(literal *ast.CompositeLit, name string) ast.Expr {
	for _, element := range literal.Elts {
		if pair, ok := element.(*ast.KeyValueExpr); ok && lastName(pair.Key) == name {
			return pair.Value
		}
	}
	return nil
}

// passesOn reports whether a reason is the one that the helper around it was given.
func passesOn(why ast.Expr, outer []ast.Node) bool {
	return slices.ContainsFunc(outer, func(n ast.Node) bool {
		var given string
		switch n := n.(type) {
		case *ast.FuncDecl:
			_, given = reasonParameter(n.Type)
		case *ast.FuncLit:
			_, given = reasonParameter(n.Type)
		}
		for part := range ast.Preorder(why) {
			if name, ok := part.(*ast.Ident); ok && name.Name == given {
				return true
			}
		}
		return false
	})
}

// wording is the text of a string expression, given that of the local names.
func wording(e ast.Expr, texts map[string]string) string {
	switch e := e.(type) {
	case *ast.BasicLit:
		if text, err := strconv.Unquote(e.Value); err == nil {
			return text
		}
	case *ast.BinaryExpr:
		return wording(e.X, texts) + wording(e.Y, texts)
	case *ast.Ident:
		return cmp.Or(texts[e.Name], "*")
	}
	return "*"
}

func TestSitesAreFound(t *testing.T) {
	m := &mutant{files: token.NewFileSet(), inserts: map[*token.File][]insert{}}
	m.parse(t, "model/model.go", `package model
		func Helper(n int, why string) []Hazard { return []Hazard{{Why: why}, {Why: "its own"}} }
		func local(what string) []Hazard { return Helper(0, what+" renumbers") }
		var table = Function{Drift: func() []Hazard { return local("in a table") }}`)
	m.parse(t, "ops/ops.go", `package ops
		func (o *Op) Hazards() []model.Hazard {
			const why = "twice"
			closure := func(why string) []model.Hazard { return []model.Hazard{{Why: why}} }
			return concat(model.Helper(0, why), model.Helper(1, why), closure("of "+o.Name), local("another function"),
				model.Hazard{Why: "a literal", Repair: &Repair{Why: "no hazard"}})
		}`)
	var got []string
	for _, site := range m.switchHazards(t) {
		got = append(got, site.name)
	}
	want := []string{
		"Helper: its own", "table: in a table",
		"Op.Hazards: twice", "Op.Hazards: twice #2", "Op.Hazards: of *", "Op.Hazards: a literal",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got  %q\nwant %q", got, want)
	}
}
