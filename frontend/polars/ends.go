package polars

import (
	"cmp"
	"slices"
	"strings"

	"magicpush/frontend/catalog"
	"magicpush/pipeline"
	"magicpush/pipeline/ops"
)

// arrowTypes gives the stored type behind each dtype that makes the way through Polars unchanged.
var arrowTypes = map[string]string{
	"int8": "int8", "int16": "int16", "int32": "int32", "int64": "int64",
	"uint8": "uint8", "uint16": "uint16", "uint32": "uint32", "uint64": "uint64",
	"float32": "float", "float64": "double", "bool": "bool", "str": "string", "date": "date32[day]",
	"datetime64[ms]": "timestamp[ms]", "datetime64[us]": "timestamp[us]", "datetime64[ns]": "timestamp[ns]",
	"datetime64[ms, UTC]": "timestamp[ms, tz=UTC]", "datetime64[us, UTC]": "timestamp[us, tz=UTC]",
	"datetime64[ns, UTC]": "timestamp[ns, tz=UTC]",
}

func dtypeOf(kind pipeline.Kind, dtype, zone string) string {
	if kind == pipeline.Date && dtype == "" {
		return "date"
	}
	if zone != "" && dtype != "" && !strings.Contains(dtype, ",") {
		return strings.TrimSuffix(dtype, "]") + ", " + zone + "]"
	}
	return dtype
}

// expected writes the type that a column must have where its table enters. With none it only has to be there.
func (w *writer) expected(name pipeline.Name, types string, c column) string {
	switch {
	case types == "":
		return w.label(name) + ": None"
	case c.nullable() && !c.floats:
		types += " or null"
	}
	return w.label(name) + ": " + w.text(types)
}

func dict(entries []string) string { return "{" + strings.Join(entries, ", ") + "}" }

// scan writes a reader.
func (w *writer) scan(n *pipeline.Node, read *ops.Read) *frame {
	if read.Scan != nil {
		return w.scanDeclared(n, read)
	}
	args, path := w.scope.Reader(n)
	table, described := read.Described.(*catalog.Table)
	if read.Function != "read_parquet" || !described || args == nil {
		w.refuse("only pandas reads this source exactly")
		return nil
	}
	for name, arg := range args {
		byArrow := name == "engine" && arg.Value == "pyarrow"
		if name != "path" && name != "columns" && name != "filters" && !byArrow {
			w.refuse("Polars has no %s argument", name)
		}
	}
	w.checkAlias(path)
	labels := w.need(n).labels
	if n.Schema.Open || strings.HasPrefix(table.Unfilterable, "fastparquet") ||
		labels && (read.StoredLabels || table.RangeName != "") {
		w.refuse("only pandas restores the index of this file")
	}
	where := pipeline.And(w.readerFilters(args["filters"], table), cmp.Or(read.Filter, pipeline.True))
	wanted, tested := w.wanted(n), where.Columns()
	whole := w.Required[n.ID].Rest.Use != 0 && args["columns"] == nil && (read.Columns == nil || read.Except)
	f := &frame{columns: map[pipeline.Name]column{}, works: !where.Equal(pipeline.True)}
	var types []string
	for _, stored := range table.Columns {
		name, dtype := pipeline.Name(stored.Name), dtypeOf(stored.Kind, stored.Dtype, stored.Zone)
		switch used := slices.Contains(wanted, name) || slices.Contains(tested, name); {
		case stored.Numbered || used && (arrowTypes[dtype] == "" || stored.Partition):
			w.refuse("Polars would not keep the dtype of %s", name)
		case used:
			c := w.entering(n, name, column{kind: stored.Kind, dtype: dtype, form: asNone}, stored.Required)
			f.columns[name], types = c, append(types, w.expected(name, arrowTypes[dtype], c))
		case whole:
			types = append(types, w.expected(name, "", column{}))
		}
	}
	if len(wanted) == 0 {
		w.refuse("no column of this file is used")
	}
	where, lookups := w.splitLookups(n, where)
	filter := ""
	if !where.Equal(pipeline.True) {
		filter = "where=" + w.test(f, where).Text
	}
	for name, c := range f.columns {
		if c.kind == pipeline.Int && c.nullable() {
			c.kind = pipeline.Number
			f.columns[name] = c
		}
	}
	f.source = call(w.scope.Helper(scanParquet), path, dict(types), filter,
		option(labels, "labels", "True"), option(whole, "whole", "True"))
	if !lookups.Equal(pipeline.True) {
		f = w.filter(f, n, lookups)
	}
	return f
}

// entering completes what is known of a source's column. The code checks that one without nulls has none.
func (w *writer) entering(source *pipeline.Node, name pipeline.Name, c column, required bool) column {
	own := request{source.ID, name}
	c.floats = c.kind == pipeline.Float || c.kind == pipeline.Number
	// Bools with nulls are objects in pandas.
	if c.padded = c.floats; !c.floats && !required && !w.asked[own] && c.kind != pipeline.Bool {
		c.nullsFrom = []request{own}
	}
	return c
}

// readerFilters is the mask that keeps what pyarrow's filters do.
func (w *writer) readerFilters(filters *pipeline.Expr, table *catalog.Table) *pipeline.Expr {
	if filters == nil || filters.Equal(pipeline.Const(nil)) {
		return pipeline.True
	}
	alternatives := filters.Args
	if len(alternatives) > 0 && len(alternatives[0].Args) > 0 && alternatives[0].Args[0].Form == pipeline.Constant {
		alternatives = []*pipeline.Expr{filters}
	}
	mask := pipeline.False
	for _, tests := range alternatives {
		all := pipeline.True
		for _, test := range tests.Args {
			all = pipeline.And(all, w.readerTest(test, table))
		}
		if mask = pipeline.Or(mask, all); tests.Form != pipeline.Collection || len(tests.Args) == 0 {
			w.refuse("the reader's filters are not known")
		}
	}
	if filters.Form != pipeline.Collection || len(alternatives) == 0 {
		w.refuse("the reader's filters are not known")
	}
	return mask
}

func (w *writer) readerTest(test *pipeline.Expr, table *catalog.Table) *pipeline.Expr {
	if test.Form != pipeline.Collection || len(test.Args) != 3 || test.Args[0].IsNamed() || test.Args[1].IsNamed() {
		w.refuse("the reader's filters are not known")
		return pipeline.True
	}
	label, _ := test.Args[0].Text()
	operator, _ := test.Args[1].Text()
	i := slices.IndexFunc(table.Columns, func(c catalog.Column) bool { return c.Name == label })
	tested, value := pipeline.Col(pipeline.Name(label)), test.Args[2]
	floats := i >= 0 && table.Columns[i].Kind == pipeline.Float
	if i >= 0 && table.Columns[i].Kind == pipeline.Text {
		value = ops.WithoutEncoding(value)
	}
	zero := func(item *pipeline.Expr) bool {
		number, ok := item.Number()
		return ok && (number == 0 || item.IsNamed())
	}
	switch {
	// pyarrow skips row groups by statistics that ignore NaN, and tells 0.0 from -0.0 in a list.
	case floats && (operator == "!=" || operator == "not in" ||
		operator == "in" && (!value.Literal() || value.Any(zero))):
	case operator == "in" && value.Equal(pipeline.ListOf(pipeline.Const(nil))):
		if !floats {
			return pipeline.Fn("isna", tested)
		}
	case operator == "in":
		return pipeline.Fn("isin", tested, value)
	case operator == "not in":
		return pipeline.Not(pipeline.Fn("isin", tested, value))
	case operator == "!=":
		return pipeline.And(pipeline.Fn("notna", tested), pipeline.Fn("!=", tested, value))
	case operator == "=":
		return pipeline.Fn("==", tested, value)
	case pipeline.Mirrored[operator] != "":
		return pipeline.Fn(operator, tested, value)
	}
	w.refuse("only pyarrow knows what its test of %q keeps", label)
	return pipeline.True
}

// enter writes a table that pandas has made.
func (w *writer) enter(input pipeline.Port) *frame {
	n, f := input.Node, &frame{columns: map[pipeline.Name]column{}}
	wanted, whole := w.wanted(n), w.Required[n.ID].Rest.Use != 0
	if n.Schema.Open || n.Schema.Series || len(wanted) == 0 || w.isQuery() {
		w.refuse("the columns of %s are not known", input.Name)
	}
	var types []string
	for _, known := range n.Schema.Columns {
		c, dtypes := columnOf(known.Type)
		switch used := slices.Contains(wanted, known.Name); {
		case known.Unsure || used && dtypes == "":
			w.refuse("Polars would not keep the dtype of %s", known.Name)
		case used:
			c = w.entering(n, known.Name, c, known.Type.NotNull || c.kind == pipeline.Int)
			f.columns[known.Name], types = c, append(types, w.expected(known.Name, dtypes, c))
		case whole:
			types = append(types, w.expected(known.Name, "", c))
		}
	}
	if w.need(n).labels {
		f.labels = w.fresh(input.Name + "_labels")
		w.lines = append(w.lines, f.labels+" = "+input.Name+".index")
	}
	f.source = call(w.scope.Helper(fromPandas), input.Name, dict(types), option(whole, "whole", "True"))
	return f
}

// columnOf gives what a column of pandas will be, and the dtypes that it may have for that, or "".
func columnOf(t pipeline.Type) (c column, dtypes string) {
	c = column{kind: t.Kind, dtype: t.Dtype, form: asNone | asNaN}
	if t.NeverNone {
		c.form = asNaN
	}
	switch {
	case t.Logic == pipeline.NALogic || t.Rounded:
		return c, ""
	case t.Kind == pipeline.Text:
		c.dtype = "str"
	case t.Kind == pipeline.Bool:
		c.dtype = "bool"
	case t.Kind.Numeric() && t.Dtype == "" && !t.Narrow:
		c.kind, c.dtype = pipeline.Number, "int64"
		return c, "int64 or float64"
	case t.Kind == pipeline.Time && t.Dtype == "" && (t.Zone == "" || t.Zone == "?"):
		return c, "datetime64[us] or datetime64[ns]"
	case t.Zone != "" || arrowTypes[t.Dtype] == "":
		return c, ""
	}
	return c, c.dtype
}

// leave writes an output.
func (w *writer) leave(n *pipeline.Node) string {
	f, seen := w.frameOf(n), w.Seen[n.ID]
	if f == nil || f.levels != nil {
		w.refuse("only pandas makes the index of a grouping")
		return ""
	}
	names := slices.DeleteFunc(n.Schema.Names(), func(name pipeline.Name) bool { return !hasValues(seen, name) })
	if w.isQuery() && len(names) > 0 {
		return w.leaveDeclared(f, names, seen)
	}
	var nans []pipeline.Name
	for _, name := range names {
		c := w.column(f, name)
		// The methods of text see the kind, and hand each null on as it is.
		if c.kind != pipeline.Text && c.kind != pipeline.Date || !c.nullable() ||
			seen.Of(name).Use&(pipeline.UseForm|pipeline.UseKind) == 0 {
			continue
		}
		if c.form == asNone|asNaN {
			w.complete(c)
		}
		if c.form&asNaN != 0 {
			nans = append(nans, name)
		}
	}
	if len(names) == 0 || slices.ContainsFunc(names, func(name pipeline.Name) bool { return !name.IsText() }) {
		w.refuse("Polars would not keep the labels of the columns")
	}
	f = f.clone()
	f.numbered = f.numbered && w.need(n).labels
	return call(w.scope.Helper(toPandas), w.selected(f, names).code(),
		option(f.labels != "", "labels", f.labels), option(nans != nil, "nans", w.list(nans)))
}
