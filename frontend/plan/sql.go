package plan

import (
	"maps"
	"slices"

	"magicpush/pipeline"
	"magicpush/pipeline/ops"
)

// This file reads and writes the steps that only a SQL query gives.

const csvKeys = " delimiter null header"

func init() {
	operators["scan"] = operator{keys: "format location table columns rows keep where" + csvKeys, build: (*step).scan}
	operators["rows"] = operator{keys: "columns values", build: (*step).rows}
	operators["over"] = operator{keys: "input name function columns count by order frame", build: (*step).over}
	operators["pipe"] = operator{keys: "input function columns", build: func(s *step) pipeline.Op {
		f, _ := s.function(s.need("function"), functionUse{Over: "table", Input: s.frame()})
		return &ops.Pipe{Func: f, Columns: s.need("columns").declared()}
	}}
	operators["sink"] = operator{
		keys: "input format path columns ordered" + csvKeys, build: (*step).sink, gives: givesNothing,
	}
}

func (v *value) declared() (columns []pipeline.Declared) {
	for _, item := range v.some().list() {
		item.only("name", "type", "required", "guessed")
		columns = append(columns, pipeline.Declared{
			Name: pipeline.Name(item.need("name").text()), Type: item.need("type").choice(pipeline.SQLTypes...),
			Required: item.get("required").flag(), Guessed: item.get("guessed").flag(),
		})
	}
	return columns
}

func declaredJSON(columns []pipeline.Declared) []any {
	return each(columns, func(c pipeline.Declared) object {
		return object{{"name", string(c.Name)}, {"type", c.Type}}.flag("required", c.Required).
			flag("guessed", c.Guessed)
	})
}

func (s *step) layout() ops.CSV {
	return ops.CSV{Delimiter: s.get("delimiter").textOr(","), Null: s.get("null").textOr(""),
		Header: s.get("header").flag()}
}

func (o object) layout(csv ops.CSV) object {
	return o.unless(csv.Delimiter == "," || csv.Delimiter == "", "delimiter", csv.Delimiter).text("null", csv.Null).
		flag("header", csv.Header)
}

func (s *step) scan() pipeline.Op {
	scan := &ops.Scan{
		Format: s.need("format").choice(ops.ScanFormats...), Location: s.need("location").text(), CSV: s.layout(),
		Columns: s.need("columns").declared(), Rows: int64(s.get("rows").count()),
	}
	if scan.Format == "sqlite" || scan.Format == "postgresql" {
		scan.Table = s.need("table").some().texts()
	} else {
		s.without("for a file", "table")
	}
	read := scan.Reader()
	s.filterReader(read)
	s.pruneReader(read)
	return read
}

func (e *encoder) scan(op *ops.Read) object {
	scan := op.Scan
	fields := object{{"format", scan.Format}, {"location", scan.Location}}.list("table", each(scan.Table, same)).
		layout(scan.CSV).list("keep", namesJSON(op.Columns))
	return e.optional(fields, "where", op.Filter).with("columns", declaredJSON(scan.Columns)).count("rows",
		int(scan.Rows))
}

func (s *step) rows() pipeline.Op {
	op := &ops.Rows{Columns: s.need("columns").declared()}
	for _, row := range s.need("values").list() {
		if len(row.list()) != len(op.Columns) {
			row.fail("expected one value for each of the %d columns", len(op.Columns))
		}
		var values []*pipeline.Expr
		for _, item := range row.list() {
			values = append(values, s.fixed(item))
		}
		op.Values = append(op.Values, values)
	}
	return op
}

func (s *step) over() pipeline.Op {
	in := s.frame()
	op := &ops.Over{
		Name:     s.need("name").newName(),
		Function: s.need("function").choice(slices.Sorted(maps.Keys(ops.OverFunctions))...),
		Keys:     s.get("by").columns(in), Frame: ops.Frame{Unit: "range"},
	}
	for _, item := range s.get("columns").list() {
		op.Args = append(op.Args, item.column(in))
	}
	if len(op.Args) < ops.OverFunctions[op.Function] {
		s.fail(`%s needs "columns"`, op.Function)
	}
	if count := s.get("count"); count != nil {
		op.Count = count.wideInt()
	}
	for _, key := range s.get("order").list() {
		key.only("column", "descending", "nulls_first")
		op.Order = append(op.Order, pipeline.SortKey{
			Column: key.need("column").column(in), Descending: key.get("descending").flag(),
			NullsFirst: key.get("nulls_first").flag(),
		})
	}
	if frame := s.get("frame"); frame != nil {
		frame.only("unit", "start", "end")
		op.Frame = ops.Frame{
			Unit: frame.get("unit").choice("range", "rows", "groups"), Start: s.fixed(frame.get("start")),
			End: s.fixed(frame.get("end")),
		}
	}
	return op
}

func (e *encoder) over(op *ops.Over) object {
	order := each(op.Order, func(key pipeline.SortKey) object {
		return object{{"column", nameJSON(key.Column)}}.flag("descending", key.Descending).flag("nulls_first",
			key.NullsFirst)
	})
	frame := e.optional(e.optional(object{{"unit", op.Frame.Unit}}, "start", op.Frame.Start), "end", op.Frame.End)
	return object{{"name", nameJSON(op.Name)}, {"function", op.Function}}.list("columns", namesJSON(op.Args)).
		unless(op.Count == 0, "count", op.Count).list("by", namesJSON(op.Keys)).list("order", order).with("frame",
		frame)
}

func (s *step) sink() pipeline.Op {
	op := &ops.Sink{
		Format: s.get("format").choice(ops.SinkFormats...), Path: s.get("path").textOr(""), CSV: s.layout(),
		Ordered: s.get("ordered").flag(),
	}
	if op.Format == "parquet" {
		s.need("path")
	}
	for _, item := range s.need("columns").some().list() {
		item.only("column", "title", "type", "scale")
		column := item.need("column").column(s.frame())
		op.Columns = append(op.Columns, ops.SinkColumn{
			Column: column, Title: item.get("title").textOr(string(column)), Scale: item.get("scale").count(),
			Type: item.need("type").choice(pipeline.SQLTypes...),
		})
	}
	return op
}

func sinkJSON(op *ops.Sink) object {
	columns := each(op.Columns, func(c ops.SinkColumn) object {
		return object{{"column", nameJSON(c.Column)}}.unless(c.Title == string(c.Column), "title", c.Title).
			with("type", c.Type).count("scale", c.Scale)
	})
	return object{{"format", op.Format}}.text("path", op.Path).layout(op.CSV).with("columns", columns).
		flag("ordered", op.Ordered)
}

// cellsKeys are the keys of a call of a function of a SQL query.
var cellsKeys = []string{"args", "takes", "returns", "when"}

func (c scope) applyToCells(v, head *value) *pipeline.Expr {
	c.rows(v)
	e := pipeline.Expr{Form: pipeline.Apply, Name: head.key}
	use := functionUse{Over: head.key, Returns: v.need("returns").choice(append(pipeline.SQLTypes,
		pipeline.SQLRows)...)}
	for _, item := range v.get("takes").list() {
		use.Takes = append(use.Takes, item.choice(pipeline.SQLTypes...))
	}
	for _, arg := range v.get("args").list() {
		e.Args = append(e.Args, c.expr(arg))
	}
	if len(e.Args) != len(use.Takes) {
		v.fail(`"takes" must have a type for each of "args"`)
	}
	if when := v.get("when"); when != nil {
		e.Args, e.Keywords = append(e.Args, c.expr(when)), []string{"when"}
	}
	if pipeline.ListOf(e.Args...).Fixed() {
		v.fail(`one of "args", or "when", must read a column`)
	}
	e.Func, _ = c.function(head, use)
	return pipeline.New(e)
}

func (e *encoder) applyToCells(x *pipeline.Expr) object {
	fields := object{{x.Name, e.function(x.Func)}}.list("args", e.exprs(x.Positional())).
		list("takes", each(x.Func.Takes, same)).with("returns", x.Func.Returns)
	return e.optional(fields, "when", x.Keyword("when"))
}
