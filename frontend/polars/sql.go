package polars

import (
	"regexp"
	"slices"
	"strings"

	"magicpush/frontend/catalog"
	"magicpush/pipeline"
	"magicpush/pipeline/ops"
)

// The tables of a SQL query have one dtype for each type, whatever their rows. Ints that may be null are masked.

// declaredDtypes gives the dtype in which Polars holds each SQL type, and the stored ones that convert exactly.
var declaredDtypes = map[string]struct{ dtype, polars, stored string }{
	"bigint":    {"int64", "pl.Int64", "int8 int16 int32 int64 uint8 uint16 uint32"},
	"double":    {"float64", "pl.Float64", "float64"},
	"boolean":   {"bool", "", "bool"},
	"text":      {"str", "", "str"},
	"date":      {"datetime64[us]", "pl.Datetime", "date"},
	"timestamp": {"datetime64[us]", "pl.Datetime", "datetime64[ms] datetime64[us]"},
}

func (w *writer) isQuery() bool {
	n := w.Steps[0]
	for len(n.Inputs) > 0 {
		n = n.Inputs[0]
	}
	return n.Is(pipeline.Declares)
}

// scanDeclared writes the reader of a query's table.
func (w *writer) scanDeclared(n *pipeline.Node, read *ops.Read) *frame {
	table, described := read.Described.(*catalog.Table)
	wanted := w.wanted(n)
	if read.Scan.Format != "parquet" || !described || len(wanted) == 0 {
		w.refuse("only pandas reads this source exactly")
		return nil
	}
	tested := pipeline.ListOf(read.Exprs()...).Columns()
	f := &frame{columns: map[pipeline.Name]column{}}
	var types, casts []string
	for _, declared := range read.Scan.Columns {
		name, form := declared.Name, declaredDtypes[declared.Type]
		if !slices.Contains(wanted, name) && !slices.Contains(tested, name) {
			continue
		}
		stored := ""
		if i := slices.IndexFunc(table.Columns, func(c catalog.Column) bool { return c.Name == string(name) }); i >= 0 {
			stored = dtypeOf(table.Columns[i].Kind, table.Columns[i].Dtype, table.Columns[i].Zone)
		}
		t := read.Loads.Type(name)
		if !slices.Contains(strings.Fields(form.stored), stored) || t.Kind == pipeline.Bool && !declared.Required {
			w.refuse("Polars would not keep the dtype of %s", name)
		}
		c := w.entering(n, name, column{kind: t.Kind, dtype: form.dtype, form: asNaN}, declared.Required)
		c.masked = t.Logic == pipeline.NALogic
		kind := arrowTypes[stored]
		switch {
		case c.floats && declared.Required:
			kind += " or NaN"
		case c.nullable() && !c.floats:
			kind += " or NA"
		}
		f.columns[name], types = c, append(types, w.label(name)+": "+w.text(kind))
		if stored != form.dtype {
			casts = append(casts, w.label(name)+": "+strings.Replace(form.polars, "Datetime",
				call("Datetime", w.text("us")), 1))
		}
	}
	f.source = call(w.scope.Helper(scanParquet), w.text(read.Scan.Location), dict(types))
	if casts != nil {
		f = f.then(call("cast", dict(casts)))
	}
	if read.Filter != nil {
		f = f.then(call("filter", w.test(f, read.Filter).Text))
		f.works = true
	}
	return f
}

// leaveDeclared writes an output of a query's region.
func (w *writer) leaveDeclared(f *frame, names []pipeline.Name, seen pipeline.Required) string {
	masked := slices.DeleteFunc(slices.Clone(names), func(name pipeline.Name) bool { return !w.column(f, name).masked })
	if f.numbered && seen.Labels.Use != 0 {
		w.refuse("the labels stay in pandas")
	}
	f = f.clone()
	f.numbered = false
	return call(w.scope.Helper(toDeclared), w.selected(f, names).code(),
		option(len(masked) > 0, "masked", w.list(masked)))
}

// twoValued is for a place where a test that is unknown would differ from one that is false.
func (w *writer) twoValued(f *frame, test *pipeline.Expr) {
	for _, literal := range pipeline.Literals(test) {
		atom, _ := pipeline.Atom(literal)
		for _, name := range atom.Columns() {
			if c := f.columns[name]; c.masked && atom.IsComparison() && !w.complete(c) {
				w.refuse("a test of %s may be unknown", name)
			}
		}
	}
}

// sqlCall writes the functions of SQL that cannot raise, and that Polars computes alike.
func (w *writer) sqlCall(f *frame, e *pipeline.Expr) value {
	last := e.Args[len(e.Args)-1]
	word, _ := last.Text()
	declared := func(v value) value {
		v.masked = v.kind == pipeline.Int
		if v.kind == pipeline.Bool || v.kind == pipeline.Number {
			return w.inexact(e)
		}
		return v
	}
	switch name := strings.TrimPrefix(e.Name, "sql."); name {
	case "nullable":
		return declared(w.stored(f, e.Args[0]))
	case "holds":
		return w.test(f, e.Args[0]).filled(false)
	case "widen":
		if v := w.stored(f, e.Args[0]); v.kind == pipeline.Int && word == "double" {
			return v.method("cast", "pl.Float64").is(column{kind: pipeline.Float, dtype: "float64", padded: true,
				floats: true})
		}
	case "case", "when", "coalesce":
		return declared(w.sqlChoice(f, e))
	case "like":
		pattern, fixed := e.Args[1].Text()
		if v := w.stored(f, e.Args[0]); v.kind == pipeline.Text && fixed && last.IsBool(false) &&
			!strings.Contains(pattern, `\`) {
			pattern = "^" + strings.NewReplacer("%", ".*", "_", ".").Replace(regexp.QuoteMeta(pattern)) + "$"
			pattern = "(?s)" + strings.TrimSuffix(strings.TrimPrefix(pattern, "^.*"), ".*$")
			if !strings.HasSuffix(pattern, `\`) {
				return v.method("str.contains", w.text(pattern)).is(maskOf(v.column)).filled(false)
			}
		}
	case "extract":
		if v := w.stored(f, e.Args[0]); v.kind == pipeline.Time && slices.Contains(timeParts, "dt."+word) {
			v.kind, v.dtype = pipeline.Int, "int64"
			return declared(v.method("dt."+word).method("cast", "pl.Int64"))
		}
	}
	return w.inexact(e)
}

func (w *writer) sqlChoice(f *frame, e *pipeline.Expr) value {
	args := e.Args
	if !e.Is("sql.coalesce") {
		args = args[1:]
	}
	var values []value
	var codes []string
	var result column
	for i, arg := range args {
		v := w.stored(f, arg)
		if i > 0 && (v.kind != result.kind || v.dtype != result.dtype) {
			return w.inexact(e)
		}
		result = column{kind: v.kind, dtype: v.dtype, form: asNaN, floats: v.floats, padded: result.padded ||
			v.nullable() || e.Is("sql.when")}
		values, codes = append(values, v), append(codes, v.withoutNaN().Text)
	}
	if e.Is("sql.coalesce") {
		return atom(call("pl.coalesce", codes...)).is(result)
	}
	chosen := atom(call("pl.when", w.test(f, e.Args[0]).Text)).method("then", values[0].Text)
	if e.Is("sql.case") {
		chosen = chosen.method("otherwise", values[1].Text)
	}
	return chosen.is(result)
}
