package interp

import (
	"regexp"
	"slices"
	"strings"

	"magicpush/frontend/python"
	"magicpush/frontend/python/scalar"
	"magicpush/pipeline"
)

// noteImport allows for the libraries that see tables which the script never hands to them.
func (in *Interpreter) noteImport(name string) {
	in.facts.readsNames = in.facts.readsNames || in.libraryIs(name, FindsByName)
	in.facts.showsAll = in.facts.showsAll || in.libraryIs(name, ShowsExpressions)
}

// noteInteractivity allows for a notebook that has IPython show more than the last expression of a cell.
func (in *Interpreter) noteInteractivity() {
	in.facts.showsAll = in.facts.showsAll || strings.Contains(in.main.Doc.Text, "ast_node_interactivity")
	if in.facts.showsAll && strings.Contains(in.main.Doc.Text, "last_expr_or_assign") {
		in.Refuse("the notebook shows what it assigns")
	}
}

var lineNumber = regexp.MustCompile(`%\(lineno\)|\{lineno[:}]|\.f_lineno\b|(?s:\bloguru\b.*\bformat\b[^\n]*\{line[:}])`)

// noteLineNumbers is for a log format that would show how a rewrite has moved the lines.
func (in *Interpreter) noteLineNumbers(doc *python.Document) {
	mayShow := strings.Contains(doc.Text, "lineno") || strings.Contains(doc.Text, "loguru") // far faster to rule out
	if mayShow && lineNumber.MatchString(doc.Text) {
		in.Refuse("the script prints its own line numbers")
	}
}

// ExposeNamed hands over the tables that the arguments of a call may name.
func (in *Interpreter) ExposeNamed(args []Value, by string) {
	if !in.facts.readsNames {
		return
	}
	var named []Value
	in.Here().Variables(func(name string, v Value) bool {
		if IsTable(v) && slices.ContainsFunc(args, func(arg Value) bool { return mayName(arg, name) }) {
			named = append(named, v)
		}
		return false
	})
	for _, v := range named {
		in.Escape(v, by)
	}
}

func mayName(arg Value, name string) bool {
	switch arg := arg.(type) {
	case *pipeline.Expr:
		return scalar.MayMention(arg, name)
	case *Unknown, *Data:
		return true
	}
	return false
}
