package emit

import (
	"slices"
	"strconv"
	"strings"

	"magicpush/pipeline"
	"magicpush/pipeline/ops"
)

// This file writes the steps and calls that only a SQL query gives.

// isQuery reports whether a plan's tables have the declared types of a SQL query.
func isQuery(steps []*pipeline.Node) bool {
	return slices.ContainsFunc(steps, func(n *pipeline.Node) bool { return n.Is(pipeline.Declares) })
}

// place is the comment by which `run` tells where in the query a step has failed.
func place(n *pipeline.Node) string {
	return comment("line " + strconv.Itoa(n.Pos.Line) + ", column " + strconv.Itoa(n.Pos.Col))
}

func tuple(items ...string) string { return "(" + strings.Join(items, ", ") + ")" }

func (p printer) texts(texts []string) string { return filled("[", mapped(texts, p.Text), "]") }

func (p printer) sqlCall(e *pipeline.Expr) string {
	args := mapped(e.Args, p.code)
	if e.Is("sql.constant") {
		args = slices.Insert(args, 0, p.Frame)
	}
	return p.w.sql(strings.TrimPrefix(e.Name, "sql.")) + tuple(args...)
}

func (p printer) applyToCells(e *pipeline.Expr) string {
	helper := "call"
	if e.Name == pipeline.Served {
		helper = "remote"
	}
	takes := "[" + strings.Join(mapped(e.Func.Takes, p.Text), ", ") + "]"
	args := append([]string{function(e.Func), p.Text(e.Func.Returns), takes}, mapped(e.Positional(), p.code)...)
	if when := e.Keyword("when"); when != nil {
		args = append(args, "where="+p.code(when))
	}
	// The rows that a function gives may be a generator, which serves only once.
	if helper == "call" && e.Func.Pure && e.Func.Returns != pipeline.SQLRows && len(e.Func.Takes) > 0 {
		helper = "call_pure"
	}
	return p.w.sql(helper) + tuple(args...)
}

func (p printer) declared(columns []pipeline.Declared) string {
	return filled("[", mapped(columns, func(c pipeline.Declared) string {
		return tuple(p.Label(c.Name), p.Text(c.Type), pyBool(c.Required))
	}), "]")
}

func (p printer) layout(csv ops.CSV) string {
	return tuple(p.Text(csv.Delimiter), p.Text(csv.Null), pyBool(csv.Header))
}

// scanArguments writes the arguments of the helper that loads a table.
func (p printer) scanArguments(read *ops.Read) []string {
	scan := read.Scan
	loaded := slices.DeleteFunc(slices.Clone(scan.Columns), func(c pipeline.Declared) bool {
		return !p.n.Schema.Has(c.Name)
	})
	args := []string{p.Text(scan.Location), p.declared(loaded)}
	if read.Filter != nil {
		args = append(args, bracketed("where=[", mapped(scanTests(read), func(tests []*pipeline.Expr) string {
			return bracketed("[", mapped(tests, func(test *pipeline.Expr) string {
				return p.scanTest(scan, test)
			}), "]")
		}), "]"))
	}
	switch {
	case scan.InDatabase():
		args = append(args, "table="+p.texts(scan.Table))
	case scan.Format == "csv":
		names := mapped(scan.Columns, func(c pipeline.Declared) string { return string(c.Name) })
		args = append(args, "names="+p.texts(names), "layout="+p.layout(scan.CSV))
		var guessed []string
		for _, c := range scan.Columns {
			if c.Guessed && c.Type != "text" {
				guessed = append(guessed, string(c.Name))
			}
		}
		args = append(args, option(guessed != nil, "guessed", p.texts(guessed))...)
	}
	return args
}

// scanTests lists the alternatives of a reader's filter. pandas' != keeps missing text, as "not in" does.
func scanTests(read *ops.Read) [][]*pipeline.Expr {
	return pipeline.DNF(pipeline.MapLiterals(read.Filter, func(test *pipeline.Expr) *pipeline.Expr {
		if test.Is("!=") && test.Args[0].TypeIn(read.Loads).Kind == pipeline.Text {
			return pipeline.Not(pipeline.Fn("isin", test.Args[0], pipeline.ListOf(test.Args[1])))
		}
		return test
	}), 1<<10)
}

func (p printer) scanTest(scan *ops.Scan, literal *pipeline.Expr) string {
	test, negated := pipeline.Atom(literal)
	column := scan.Columns[slices.IndexFunc(scan.Columns, func(c pipeline.Declared) bool {
		return string(c.Name) == test.Args[0].Name
	})]
	sign, value := test.Name, "None"
	if word := map[string]string{"isna": "is null", "notna": "is not null", "isin": "in"}[sign]; word != "" {
		sign = word
	}
	if negated {
		sign = "not " + sign
	}
	if len(test.Args) > 1 {
		value = p.code(test.Args[1])
	}
	return tuple(p.Label(column.Name), p.Text(column.Type), p.Text(sign), value)
}

// sqlStep writes a step that a helper runs, or returns "".
func (p printer) sqlStep() string {
	switch op := p.n.Op.(type) {
	case *ops.Read:
		if op.Scan != nil {
			return call(p.w.sql("scan_"+op.Scan.Format), p.scanArguments(op)...)
		}
	case *ops.Rows:
		return call(p.w.sql("rows"), p.declared(op.Columns),
			filled("[", mapped(op.Values, func(row []*pipeline.Expr) string {
				return p.code(pipeline.ListOf(row...))
			}), "]"))
	case *ops.Pipe:
		return call(p.w.sql("pipe"), p.Frame, function(op.Func), p.declared(op.Columns))
	case *ops.Over:
		return p.Frame + ".assign(**{" + p.Label(op.Name) + ": " + p.over(op) + "})"
	}
	return ""
}

func (p printer) over(op *ops.Over) string {
	order := mapped(op.Order, func(key pipeline.SortKey) string {
		return tuple(p.Label(key.Column), pyBool(key.Descending), pyBool(key.NullsFirst))
	})
	bounds := mapped([]*pipeline.Expr{op.Frame.Start, op.Frame.End}, func(bound *pipeline.Expr) string {
		if bound == nil {
			return "None"
		}
		return p.code(bound)
	})
	return call(p.w.sql("over"), slices.Concat(
		[]string{p.Frame, p.Text(op.Function)}, option(op.Args != nil, "args", p.list(op.Args)),
		option(op.Count != 0, "count", strconv.FormatInt(op.Count, 10)), option(op.Keys != nil, "by", p.list(op.Keys)),
		option(op.Order != nil, "order", bracketed("[", order, "]")),
		option(op.Frame.Start != nil || op.Frame.End != nil, "within",
			tuple(p.Text(op.Frame.Unit), bounds[0], bounds[1])))...)
}

// sink writes the call that takes the parts of a result to a path.
func (p printer) sink(op *ops.Sink, parts, path string) string {
	columns := mapped(op.Columns, func(c ops.SinkColumn) string {
		return tuple(p.Label(c.Column), p.Text(c.Title), p.Text(c.Type), strconv.Itoa(c.Scale))
	})
	args := []string{parts, path, filled("[", columns, "]")}
	if op.Format == "csv" {
		args = append(args, p.layout(op.CSV))
	}
	return call(p.w.sql("write_"+op.Format), args...)
}

func (p printer) sinkPath(op *ops.Sink) string {
	if op.Path == "" {
		return "None"
	}
	return p.Text(op.Path)
}

// sqlStep writes a source or a sink of a query for Dask, and reports whether the step is one.
func (d *daskWriter) sqlStep(n *pipeline.Node) bool {
	switch op := n.Op.(type) {
	case *ops.Read:
		if op.Scan == nil {
			return false
		}
		p := d.printer(n, "")
		defer p.finish()
		scan, args := d.sql("scan_"+op.Scan.Format), p.scanArguments(op)
		if op.Scan.InDatabase() {
			d.define(n, n, d.run+".spread("+call(scan, args...)+")", false)
		} else {
			d.define(n, n, call(d.run+".scan", append([]string{scan, d.sql(op.Scan.Format + "_pieces")}, args...)...),
				false)
		}
	case *ops.Sink:
		parts := d.table(n.Inputs[0]) + ".partitions()"
		if !d.onlySpread(n.Inputs[0]) {
			parts = "[" + d.name(n.Inputs[0]) + "]"
		}
		p := d.printer(n, "")
		defer p.finish()
		if op.Path == "" {
			d.add(p.sink(op, parts, "None"))
		} else {
			draft := d.fresh("draft")
			d.add("with "+call(d.run+".output", p.Text(op.Path))+" as "+draft+":", indent(p.sink(op, parts, draft)))
		}
	default:
		return false
	}
	return true
}

// distinctArguments lists the columns whose equal values must meet, so that a server gets each of them once.
func distinctArguments(e *pipeline.Expr) []pipeline.Name {
	if e.Form != pipeline.Apply || e.Name != pipeline.Served || !e.Func.Immutable {
		return nil
	}
	return pipeline.ListOf(e.Positional()...).Columns()
}
