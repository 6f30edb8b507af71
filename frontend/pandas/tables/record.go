package tables

import (
	"slices"

	"magicpush/frontend/python/interp"
	"magicpush/pipeline"
)

// Record is a pandas.Series of single values, in a function that pandas applies.
type Record struct{ Fields []pipeline.Field }

// Parts implements interp.Object.
func (*Record) Parts() []interp.Value { return nil }

// Record is the result of a call of pandas.Series, or nil. Only a function of a group must name its values by a dict.
func (tr *Tracker) Record(c *interp.Call) interp.Value {
	var keys, values []interp.Value
	mapping, isDict := c.First().(*interp.Dict)
	args, bound := c.Bind("data index")
	switch {
	case tr.Py.Callback() == nil || !bound:
	case isDict && len(args) == 1 && !tr.Py.Entries(mapping).Open:
		values = tr.Py.ValuesOf(mapping)
		for _, key := range tr.Py.Entries(mapping).Keys {
			keys = append(keys, key)
		}
	case !tr.Py.InGroupCallback():
		values, _ = tr.Py.KnownItems(args["data"].Value)
		if keys, _ = tr.Py.KnownItems(args["index"].Value); !args.Given("index") {
			for i := range values {
				keys = append(keys, pipeline.Const(int64(i)))
			}
		}
	}
	if len(keys) == 0 || len(keys) != len(values) {
		return nil
	}
	r := &Record{}
	for i, key := range keys {
		name, isLabel := Label(key)
		field, isScalar := values[i].(*pipeline.Expr)
		if !isLabel || !isScalar {
			return nil
		}
		r.Fields = append(r.Fields, pipeline.Field{Name: name, Value: field})
	}
	return r
}

// JoinedRecords is the record of whichever path is taken, or nil.
func JoinedRecords(paths []interp.Path) interp.Value {
	joined := &Record{Fields: slices.Clone(paths[len(paths)-1].Result.(*Record).Fields)}
	for _, path := range slices.Backward(paths[:len(paths)-1]) {
		fields := path.Result.(*Record).Fields
		if !slices.EqualFunc(fields, joined.Fields, func(a, b pipeline.Field) bool { return a.Name == b.Name }) {
			return nil
		}
		for i, field := range fields {
			joined.Fields[i].Value = pipeline.If(path.Condition, field.Value, joined.Fields[i].Value)
		}
	}
	return joined
}
