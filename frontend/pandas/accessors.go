package pandas

import (
	"slices"

	"magicpush/frontend/pandas/tables"
	"magicpush/frontend/python"
	"magicpush/frontend/python/interp"
	"magicpush/frontend/python/scalar"
	"magicpush/frontend/words"
	"magicpush/pipeline"
	"magicpush/pipeline/ops"
)

// accessor is series.str, .dt or .cat.
type accessor struct {
	of   *tables.Table
	name string
}

func (a *accessor) Parts() []interp.Value { return []interp.Value{a.of} }

var accessorProperties = words.Of(`time timetz tz unit freq nanosecond microsecond microseconds nanoseconds week weekofyear daysinmonth is_leap_year
	is_month_start is_month_end is_quarter_start is_quarter_end is_year_start is_year_end start_time end_time qyear components codes categories ordered`)

func (a *accessor) attribute(an *analyzer, name string) interp.Value {
	if function := pipeline.Functions[a.name+"."+name]; function != nil && function.Property {
		v := an.ConsumeView(a.of)
		return an.NewTable(v.With(pipeline.Fn(a.name+"."+name, v.Expr)))
	}
	if a.name == "str" || !accessorProperties[name] {
		return &interp.Method{Receiver: a, Name: name}
	}
	if words.In(name, "tz unit freq components categories ordered") {
		return an.OpaqueResult("@"+a.name+"."+name, an.NodeOf(a.of), tables.Everything(), &interp.Call{})
	}
	return an.sameLabels(a.of, name, &interp.Call{})
}

func (a *accessor) subscript(an *analyzer, index interp.Argument, _ *python.Subscript) interp.Value {
	if part, ok := index.Value.(*interp.SliceValue); ok {
		c := interp.CallWith(part.Lower, part.Upper, part.Step)
		if scalar.Is(part.Step, nil) {
			c.Positional = c.Positional[:2]
		}
		return an.callAccessor(a, "slice", c)
	}
	return an.callAccessor(a, "get", &interp.Call{Positional: []interp.Argument{index}})
}

// framing lists the accessor methods that may give a frame, a single value or other labels.
var framing = words.Of("extract extractall get_dummies partition rpartition cat isocalendar to_pydatetime to_pytimedelta")

func (an *analyzer) callAccessor(a *accessor, name string, c *interp.Call) interp.Value {
	v := an.RefreshView(a.of)
	qualified := a.name + "." + name
	if scalar.Is(c.Keyword("expand"), false) && (name == "split" || name == "rsplit") {
		c = c.Without("expand")
	}
	switch {
	case v.Kind != tables.Series:
	case qualified == "str.extract":
		if result := an.extract(a.of, c); result != nil {
			return result
		}
	case qualified == "dt.isocalendar" && len(c.Values()) == 0:
		part := func(i int) *pipeline.Expr { return pipeline.Fn(qualified+"()."+string(isoParts[i]), v.Expr) }
		return an.frameOfParts(qualified, an.ConsumeView(a.of), isoParts, part, c)
	case framing[name] && pipeline.Functions[qualified] == nil || c.Keyword("expand") != nil || len(c.Spread) > 0:
	default:
		if e := an.rowCall(qualified, v.Expr, v.Node, c); e != nil {
			return an.NewTable(an.ConsumeView(a.of).With(e))
		}
		return an.sameLabels(a.of, qualified, c)
	}
	return an.OpaqueResult(qualified, an.NodeOf(a.of), tables.Everything(), c)
}

// extract is str.extract with a constant pattern, or nil.
func (an *analyzer) extract(t *tables.Table, c *interp.Call) interp.Value {
	o := readOptions(c, "pat * expand")
	expand := o.flag("expand", true)
	pattern, isText := interp.ConstantText(o.value("pat"))
	names, known := tables.GroupNames(pattern)
	if !o.ok || !isText || !known || len(names) == 0 {
		return nil
	}
	v := an.ConsumeView(t)
	group := func(i int) *pipeline.Expr {
		return pipeline.Fn("str.extract", v.Expr, pipeline.Const(pattern), pipeline.Const(int64(i)))
	}
	if !expand && len(names) == 1 {
		if names[0].IsText() {
			v.Name = &names[0]
		}
		return an.NewTable(v.With(group(0)))
	}
	return an.frameOfParts("str.extract", v, names, group, c)
}

var isoParts = []pipeline.Name{"year", "week", "day"}

// frameOfParts is the result of a method that makes several columns of a Series.
func (an *analyzer) frameOfParts(method string, v tables.View, names []pipeline.Name, part func(int) *pipeline.Expr, c *interp.Call) interp.Value {
	// With no rows, pandas 3 drops the name of the labels.
	namedLabels := slices.ContainsFunc(v.Node.Schema.Index, func(level *pipeline.Column) bool { return level.Name != "" })
	if namedLabels || v.Node.Schema.Series || tables.Overlap(names, v.Expr.Columns()) || v.Expr.Has(pipeline.Apply) {
		return an.OpaqueResult(method, an.Materialize(v), tables.Everything(), c)
	}
	n := v.Node
	for i, name := range names {
		n = an.Add(&ops.Compute{Name: name, Expr: part(i)}, n)
	}
	return an.TableOf(&ops.Select{Names: names}, n)
}
