// Package udf writes the Python source of a query's functions and aggregates. It runs none of it.
package udf

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"magicpush/frontend/python"
	"magicpush/frontend/sql/rel"
	"magicpush/frontend/sql/syntax"
	"magicpush/pipeline"
)

// Names gives the functions of one file their names in Python. The zero value is ready.
type Names struct{ taken []string }

var notInName = regexp.MustCompile(`[^A-Za-z0-9_]+`)

// fresh ends each name alike, so that none hides a builtin or a name of the user's modules.
func (n *Names) fresh(hint string) string {
	stem := strings.TrimLeft(notInName.ReplaceAllString(hint, "_"), "0123456789") + "_udf"
	name := stem
	for i := 2; slices.Contains(n.taken, name); i++ {
		name = fmt.Sprint(stem, i)
	}
	n.taken = append(n.taken, name)
	return name
}

// Body is a function whose body stands in the query from a place on, as in PL/Python.
func (n *Names) Body(name string, parameters []string, body string, at pipeline.Position) *rel.Routine {
	for _, parameter := range parameters {
		if !python.IsIdentifier(parameter) {
			syntax.Fail(at, "each parameter of a Python function needs a name that Python takes, and %q is none",
				parameter)
		}
	}
	own := n.fresh(name)
	lines := strings.Split(strings.TrimRight(body, " \t\n"), "\n")
	define := func(quoted map[int]bool) (string, *python.Document, error) {
		code := "def " + own + "(" + strings.Join(parameters, ", ") + "):"
		for i, line := range lines {
			if !quoted[i] && line != "" {
				line = "    " + line
			}
			code += "\n" + line
		}
		doc, err := python.Parse(name, []byte(code+"\n"))
		return code, doc, err
	}
	_, doc, err := define(nil)
	if fault, ok := errors.AsType[*python.SyntaxError](err); ok {
		column := max(fault.Pos.Col-4, 1)
		if fault.Pos.Line <= 2 {
			column += at.Col - 1
		}
		syntax.Fail(pipeline.Position{Line: at.Line + max(fault.Pos.Line-2, 0), Col: column}, "in Python: %s",
			fault.Msg)
	} else if err != nil {
		syntax.Fail(at, "%v", err)
	}
	code, _, _ := define(linesInLiterals(doc))
	return &rel.Routine{Name: name, Source: own, Support: []string{code}}
}

// linesInLiterals finds the lines of a body that continue a literal, whose value an indent would change.
func linesInLiterals(doc *python.Document) map[int]bool {
	inside := map[int]bool{}
	python.Walk(doc.Module, func(n python.Node) bool {
		switch n.(type) {
		case *python.Constant, *python.JoinedStr, *python.TemplateStr:
			for line := doc.Position(n.Range().Start).Line + 1; line <= doc.Position(n.Range().End).Line; line++ {
				inside[line-2] = true
			}
		}
		return true
	})
	return inside
}

var mainTest = regexp.MustCompile(`^__name__ *== *['"]__main__['"]$`)

// FromModule is a function of a Python file, all of whose statements run first.
func FromModule(name, path string, data []byte, function string) (*rel.Routine, error) {
	doc, err := python.Parse(path, data)
	if err != nil {
		return nil, err
	}
	routine, defined := &rel.Routine{Name: name, Source: function}, false
	previous := 0
	for _, statement := range doc.Module.Body {
		span := statement.Range()
		// A definition's own span starts after its decorators.
		if at := regexp.MustCompile(`(?m)^@`).FindStringIndex(doc.Text[previous:max(previous, span.Start)]); at != nil {
			span.Start = previous + at[0]
		}
		previous = span.End
		code := strings.ReplaceAll(doc.Slice(span), "\r\n", "\n")
		branch, branches := statement.(*python.If)
		if branches && branch.Else == nil && mainTest.MatchString(doc.Slice(branch.Test.Range())) {
			continue
		}
		defined = defined || slices.Contains(notInName.Split(code, -1), function)
		routine.Support = append(routine.Support, code)
	}
	if !defined || !python.IsIdentifier(function) {
		return nil, fmt.Errorf("%s defines no function %q", path, function)
	}
	return routine, nil
}

// Server is a function that a service runs. Its URL is "$NAME" where an environment variable holds it.
type Server struct {
	URL, TokenVariable       string
	Timeout                  float64
	Retries, Batch, InFlight int
}

// Routine describes the server to the helper that calls it.
func (s Server) Routine(name string, immutable bool) *rel.Routine {
	source := fmt.Sprintf(`{"name": %s, "url": %s, "token": %s, "timeout": %s, "retries": %d, "batch": %d, `+
		`"in_flight": %d, "immutable": %s}`, Literal(name), Literal(s.URL), Literal(s.TokenVariable),
		Literal(s.Timeout),
		s.Retries, s.Batch, s.InFlight, Literal(immutable))
	return &rel.Routine{Name: name, Source: source, Remote: true}
}

// Literal writes a bool, a number, a text or nil.
func Literal(value any) string {
	switch value := value.(type) {
	case bool:
		return map[bool]string{true: "True", false: "False"}[value]
	case int64:
		return fmt.Sprint(value)
	case float64:
		if text := python.FormatFloat(value); !strings.HasSuffix(text, "inf") {
			return text
		}
		return `float("` + python.FormatFloat(value) + `")`
	case string:
		return python.Quote(value, '"')
	}
	return "None"
}
