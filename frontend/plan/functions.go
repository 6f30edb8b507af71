package plan

import (
	"regexp"
	"slices"
	"strings"

	"magicpush/frontend/pandas"
	"magicpush/frontend/python"
	"magicpush/pipeline"
)

// function is one entry of "functions".
type function struct {
	source  string
	support []string
	// assigned are the variables that support sets.
	assigned []string
	// immutable is the author's word that it has no effects.
	immutable bool
}

type functionUse = pandas.FunctionUse

func readFunctions(entries *value) map[string]*function {
	functions := map[string]*function{}
	for _, entry := range entries.members() {
		f, source := &function{}, entry
		if entry.isObject() {
			entry.only("source", "support", "immutable")
			f.immutable = entry.get("immutable").flag()
			source, f.support = entry.need("source"), entry.get("support").texts()
			for _, statements := range entry.get("support").list() {
				f.assigned = append(f.assigned, assignedNames(statements)...)
			}
		}
		f.source = source.text()
		// In two kinds of brackets, no text that closes one of them can parse.
		for _, brackets := range []string{"()", "[]"} {
			if _, err := python.ParseExpr(brackets[:1] + f.source + "\n" + brackets[1:]); err != nil || strings.TrimSpace(f.source) == "" {
				source.fail(`expected one Python expression, such as "lambda x: x + 1"; a def belongs in "support"`)
			}
		}
		functions[entry.key] = f
	}
	return functions
}

func assignedNames(statements *value) (names []string) {
	doc, err := python.Parse("the code", []byte(statements.text()+"\n"))
	if err != nil {
		statements.fail("%v", err)
	}
	python.Walk(doc.Module, func(n python.Node) bool {
		var targets []python.Expr
		switch n := n.(type) {
		case *python.FunctionDef, *python.Lambda:
			return false
		case *python.Assign:
			targets = n.Targets
		case *python.AnnAssign:
			targets = append(targets, n.Target)
		}
		for _, target := range targets {
			names = append(names, word.FindAllString(doc.Slice(target.Range()), -1)...)
		}
		return true
	})
	return names
}

var word = regexp.MustCompile(`[\pL_][\pL\pN_]*`)

// function derives the meaning of the named function from its source.
func (s *step) function(name *value, use functionUse) (*pipeline.Func, []*pipeline.Expr) {
	written := s.functions[name.text()]
	if written == nil {
		name.fail(`"functions" has no entry %q`, name.text())
	}
	use.Source, use.Support, use.Immutable = written.source, slices.Clone(written.support), written.immutable
	// All functions run in one module, so one with effects may have changed what this one reads.
	for _, variable := range written.assigned {
		if s.disturbed[variable] {
			use.Support = append(use.Support, "from builtins import eval as "+variable, variable+" = "+variable+`("None")`)
		}
	}
	f, args, err := pandas.Function(s.plan, use)
	if err != nil {
		name.fail("%v", err)
	}
	if s.plan.Size > pandas.MaxNodes {
		name.fail("a plan and its functions may have at most %d table operations", pandas.MaxNodes)
	}
	f.Name, f.Source, f.Support = name.text(), written.source, written.support
	if !f.Pure {
		for _, mentioned := range word.FindAllString(written.source+"\n"+strings.Join(written.support, "\n"), -1) {
			s.disturbed[mentioned] = true
		}
	}
	return f, args
}
