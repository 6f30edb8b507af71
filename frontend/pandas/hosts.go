package pandas

import (
	"regexp"
	"slices"
	"strings"

	"magicpush/frontend/python"
	"magicpush/frontend/words"
	"magicpush/pipeline"
)

// Some libraries see tables that the script never hands to them.
var (
	// namingLibraries find a table by its variable's name, in SQL or in a formula.
	namingLibraries = words.Of("duckdb pandasql chdb polars daft fugue dask_sql numexpr patsy formulaic statsmodels")
	// showingLibraries run the script, and show its bare expressions.
	showingLibraries = words.Of("streamlit marimo")
)

func (in *interpreter) noteImport(name string) {
	root, _, _ := strings.Cut(name, ".")
	in.facts.readsNames = in.facts.readsNames || namingLibraries[root]
	in.facts.showsAll = in.facts.showsAll || showingLibraries[root]
}

// noteInteractivity allows for a notebook that has IPython show more than the last expression of a cell.
func (in *interpreter) noteInteractivity() {
	in.facts.showsAll = strings.Contains(in.doc.Text, "ast_node_interactivity")
	if in.facts.showsAll && strings.Contains(in.doc.Text, "last_expr_or_assign") {
		in.refuse("the notebook shows what it assigns")
	}
}

var lineNumber = regexp.MustCompile(`%\(lineno\)|\{lineno[:}]|\.f_lineno\b|(?s:\bloguru\b.*\bformat\b[^\n]*\{line[:}])`)

// noteLineNumbers is for a log format that would show how a rewrite has moved the lines.
func (in *interpreter) noteLineNumbers(doc *python.Document) {
	if lineNumber.MatchString(doc.Text) {
		in.refuse("the script prints its own line numbers")
	}
}

var word = regexp.MustCompile(`[\pL\pN_]+`)

// exposeNamed hands over the tables that the arguments of a call may name.
func (in *interpreter) exposeNamed(args []value, by string) {
	if !in.facts.readsNames {
		return
	}
	var named []value
	in.here().variables(func(name string, v value) bool {
		if isTable(v) && slices.ContainsFunc(args, func(arg value) bool { return mayName(arg, name) }) {
			named = append(named, v)
		}
		return false
	})
	for _, v := range named {
		in.escape(v, by)
	}
}

func mayName(arg value, name string) bool {
	switch arg := arg.(type) {
	case *pipeline.Expr:
		if text, ok := arg.Text(); ok {
			return slices.ContainsFunc(word.FindAllString(text, -1), func(w string) bool { return strings.EqualFold(w, name) })
		}
		return !arg.PyTypes.Within(^(pipeline.PyText | pipeline.PyOther))
	case *unknown, *data:
		return true
	}
	return false
}
