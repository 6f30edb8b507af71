package polars

import (
	"slices"

	"magicpush/pipeline"
	"magicpush/pipeline/ops"
)

func (w *writer) aggregate(f *frame, n *pipeline.Node, op *ops.Aggregate) *frame {
	if op.KeepsNulls && !w.isQuery() || op.Rest != "" || len(op.Funcs()) > 0 || n.In().Series {
		w.refuse("this groupby stays in pandas")
		return nil
	}
	var names, nullable []pipeline.Name
	var values []value
	var groups []string
	columns := map[pipeline.Name]column{}
	for _, name := range op.Keys {
		key := w.ordered(f, name)
		if (key.nullable() || key.floats) && !op.KeepsNulls {
			nullable = append(nullable, name)
		}
		if key.floats {
			f = f.then(call("with_columns", key.Text))
		}
		// Polars would make 0.0 of -0.0 in one of several keys.
		if key.floats && len(op.Keys) > 1 && !w.Rounds {
			names, values = append(names, name), append(values, w.reference(f, pipeline.Col(name)).method("first"))
			groups = append(groups, w.reference(f, pipeline.Col(name)).method("alias", w.label(copyOf(name))).Text)
			columns[copyOf(name)] = column{}
		} else {
			groups = append(groups, w.label(name))
		}
		columns[name] = column{
			kind: key.kind, dtype: key.dtype, floats: key.floats, masked: key.masked, form: key.form,
			padded: op.KeepsNulls && key.nullable(),
		}
	}
	for _, output := range op.Outputs {
		if slices.Contains(op.Keys, output.Name) {
			w.refuse("a result has the name of a key")
		}
		if hasValues(w.Required[n.ID], output.Name) {
			v := w.summary(f, output)
			v.masked = v.kind == pipeline.Int && f.columns[output.Input].masked
			names, values, columns[output.Name] = append(names, output.Name), append(values, v), v.column
		}
	}
	if nullable != nil {
		f = f.then(call("drop_nulls", w.keys(nullable)))
	}
	ordered := w.need(n).order
	f = f.then(call("group_by", append(groups, option(op.Unsorted && ordered, "maintain_order", "True"))...))
	f = f.then(call("agg", w.named(names, values)...))
	f.columns, f.works, f.numbered, f.labels = columns, true, false, ""
	if ordered && !op.Unsorted {
		f = f.then(call("sort", append(w.labels(op.Keys), option(op.KeepsNulls, "nulls_last", "True"))...))
	}
	if !op.Flat {
		f.levels = op.Keys
	}
	return f
}

// summary writes one result of a grouping.
func (w *writer) summary(f *frame, output pipeline.Aggregation) value {
	count := func(v value) value {
		return v.method("cast", "pl.Int64").is(column{kind: pipeline.Int, dtype: "int64"})
	}
	switch output.Function {
	case "size":
		return count(atom("pl.len()"))
	case "count":
		// It is the same for ints and for the floats that pandas pads them to.
		f = f.clone()
		if c, has := f.columns[output.Input]; has {
			c.unwidened = nil
			f.columns[output.Input] = c
		}
		return count(w.reference(f, pipeline.Col(output.Input)).withoutNaN().method("count"))
	}
	v := w.reference(f, pipeline.Col(output.Input)).withoutNaN()
	present := v
	if v.nullable() || v.floats {
		present = v.method("drop_nulls")
	}
	floats := column{kind: pipeline.Float, dtype: "float64", floats: true, padded: true}
	switch output.Function {
	case "nunique":
		return count(present.method("n_unique"))
	case "min", "max", "first", "last":
		if v.kind.Numeric() || v.kind == pipeline.Time {
			if output.Function[0] == 'm' {
				present = v
			}
			v.padded = v.padded || v.floats
			return present.method(output.Function).is(v.column)
		}
	case "sum":
		switch {
		case v.kind == pipeline.Bool:
			return count(v.method("sum"))
		case v.wide() && w.Rounds:
			return v.method("sum").is(column{kind: v.kind, dtype: v.dtype, floats: v.floats})
		case v.wide() && !v.floats && !v.padded:
			w.complete(v.column)
			return v.method("sum")
		}
	case "mean":
		if v.wide() && w.Rounds && !v.masked {
			return v.method("mean").is(floats)
		}
	}
	if v.wide() && (output.Function == "sum" || output.Function == "mean") {
		w.refuse("Polars would round the %s of %s otherwise; --allow rounding lifts that", output.Function,
			output.Input)
	}
	w.refuse("the %s of %s stays in pandas", output.Function, output.Input)
	return v
}
