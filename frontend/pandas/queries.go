package pandas

import (
	"magicpush/frontend/pandas/query"
	"magicpush/frontend/pandas/tables"
	"magicpush/frontend/python/interp"
)

func (*analyzer) VariablesIn(text string) []string { return query.VariablesIn(text) }

// evaluated is the value of the text that query or eval is given, or nil.
func (tc *tableCall) evaluated() interp.Value {
	o := tc.options("expr * engine")
	o.choice("engine", "python numexpr")
	text, isText := interp.ConstantText(o.value("expr"))
	if e := query.Parse(text); o.ok && isText && e != nil && tc.isFrame() {
		methods := query.Methods{SeriesCall: tc.seriesCall, Unmodelled: tc.unmodelledMethod, SameLabels: tc.sameLabels}
		return query.Run(tc.Tracker, methods, tc.t, e, o.Arguments["expr"])
	}
	// It can read any variable that it names or, if it is not known, any at all.
	names := tc.VariablesIn(text)
	if !isText || len(tc.Keywords) > 0 {
		tc.Here().Variables(func(name string, _ interp.Value) bool { names = append(names, name); return false })
	}
	for _, name := range names {
		if v := tc.Py.Variable(name); isText || !interp.IsCallable(v) {
			tc.Py.Reveal(v, "a query")
		}
	}
	return nil
}

func (tc *tableCall) queryRows() *tables.Table {
	mask := tc.evaluated()
	if mask == nil || !tc.isMask(mask) {
		tc.Py.Reveal(mask, "a query")
		return nil
	}
	result := tc.filter(tc.t, interp.Argument{Value: mask}, nil)
	tc.removable(tc.CachedView(result).Node, result)
	return result
}

func (tc *tableCall) evalColumn() *tables.Table {
	result := tc.evaluated()
	if t, ok := result.(*tables.Table); ok && !tc.inPlace && tc.RefreshView(t).Kind == tables.Series {
		v := tc.ConsumeView(t)
		v.Name = nil
		return tc.NewTable(v).Sharing(t.Base)
	}
	tc.Py.Reveal(result, "eval")
	return nil
}
