package pandas

import (
	"slices"

	"magicpush/frontend/pandas/loops"
	"magicpush/frontend/pycode"
	"magicpush/frontend/python"
	"magicpush/frontend/python/interp"
	"magicpush/pipeline"
)

func init() {
	for _, helper := range loops.RowsWhere {
		helperCalls[helper] = (*analyzer).rowsWhere
	}
	helperCalls[loops.ConcatInTurn] = (*analyzer).concatInTurn
}

// watched answers package loops from the run of the script. Before the run, each question starts a watch.
type watched struct {
	*analyzer
	unseen []python.Span
}

func (w watched) Steady(stmt python.Stmt, name string) bool {
	return w.Watch(stmt, name).Steady() &&
		!slices.ContainsFunc(w.unseen, func(span python.Span) bool { return span.Contains(stmt.Range()) })
}

func (w watched) Guarded(stmt python.Stmt) bool { return w.Watch(stmt, "").Guarded }

func (an *analyzer) findRepeats(unseen []python.Span) []loops.Finding {
	if an.CopiesConstants {
		return nil // a plan that stands by itself has no source to edit
	}
	return loops.Find(an.Doc, loops.Options{
		Facts:    watched{an, unseen},
		IsKept:   func(name string) bool { return an.KeepAll || slices.Contains(an.Keep, name) },
		HelperOf: func(def *python.FunctionDef) *pycode.Helper { return modelledHelper(an.Doc, def) },
		IsTame:   func(root string) bool { return an.Traits(root)&interp.Tame != 0 },
		IsPandas: func(name string) bool { return isAttribute(name) || seriesAPI[name] },
	})
}

// addRepeats marks the repeated work in the plan, below all other steps.
func (an *analyzer) addRepeats(unseen []python.Span) {
	for _, found := range an.findRepeats(unseen) {
		n := an.Plan.Add(found.Step)
		n.Pos, n.Frozen = pipeline.Position(an.Doc.Position(found.At.Range().Start)), found.Site == nil
		if found.Site != nil {
			n.Origin = found.Site
		}
	}
}

// rowsWhere runs the filter that a call of that helper stands for.
func (an *analyzer) rowsWhere(c *interp.Call) interp.Value {
	args, ok := c.Bind("table keys index also loc")
	keys, isDict := args["keys"].Value.(*interp.Dict)
	table := args["table"].Value
	if !ok || !isDict || an.frameOf(table) == nil || an.Py.Entries(keys).Open || len(an.Py.Entries(keys).Keys) == 0 {
		return nil
	}
	if index, ok := args["index"].Value.(*interp.Dict); ok {
		an.Py.Entries(index) // so that no call moves across the line that empties it
	}
	var tests []interp.Value
	for i, label := range an.Py.Entries(keys).Keys {
		column := interp.Argument{Value: an.Py.Subscript(table, interp.Argument{Value: label}, nil)}
		key := interp.Argument{Value: an.Py.Resolve(an.Py.Entries(keys).Values[i])}
		tests = append(tests, an.Py.Compare("==", column, key))
	}
	if also := args["also"].Value; also != nil {
		tests = append(tests, also)
	}
	mask := interp.Argument{Value: tests[0]}
	for _, test := range tests[1:] {
		mask.Value = an.Py.Binary("&", mask, interp.Argument{Value: test})
	}
	columns := args["loc"]
	if columns.Value == nil {
		return an.Py.Subscript(table, mask, nil)
	}
	if all, ok := columns.Node.(*python.Constant); !ok || all.Kind != python.EllipsisConstant {
		mask.Value = an.Py.NewList("tuple", mask.Value, columns.Value)
	}
	return an.Py.Subscript(an.Attribute(table, "loc", nil), mask, nil)
}

// concatInTurn runs the concats that a call of that helper stands for.
func (an *analyzer) concatInTurn(c *interp.Call) interp.Value {
	concat := func(parts interp.Value) interp.Value {
		return an.Py.Invoke(interp.Library("pandas.concat"),
			&interp.Call{Positional: []interp.Argument{{Value: parts}}, Keywords: c.Keywords})
	}
	if len(c.Positional) != 1 {
		return nil
	}
	parts, known := an.Py.KnownItems(c.First())
	if !known || len(parts) == 0 {
		return concat(c.First())
	}
	whole := an.Py.Resolve(parts[0])
	for _, part := range parts[1:] {
		whole = concat(an.Py.NewList("list", whole, an.Py.Resolve(part)))
	}
	return whole
}

// openWorkbook is pd.ExcelFile(path). A read of the result is one of that path.
func (an *analyzer) openWorkbook(c *interp.Call) interp.Value {
	book := an.Py.CallTame("pandas.ExcelFile", c, true)
	if _, isText := interp.ConstantText(c.First()); isText && len(c.Positional) == 1 && len(c.Keywords) == 0 {
		an.workbooks[book] = c.First()
	}
	return book
}

// throughWorkbook puts the path of an open workbook in its place among a reader's arguments.
func (an *analyzer) throughWorkbook(c *interp.Call) {
	if len(c.Positional) > 0 && an.workbooks[c.First()] != nil {
		c.Positional[0] = interp.Argument{Value: an.workbooks[c.First()]}
	}
}
