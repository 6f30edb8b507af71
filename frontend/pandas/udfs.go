package pandas

import (
	"slices"

	"magicpush/frontend/pandas/tables"
	"magicpush/frontend/python"
	"magicpush/frontend/python/fold"
	"magicpush/frontend/python/interp"
	"magicpush/frontend/python/scalar"
	"magicpush/frontend/python/support"
	"magicpush/frontend/words"
	"magicpush/pipeline"
	"magicpush/pipeline/ops"
)

// run calls a function with what given makes, as pandas would any number of times.
func (an *analyzer) run(function interp.Value, extra *interp.Call, ofGroup bool, given func() interp.Value) (*pipeline.Func, interp.Value) {
	f := &pipeline.Func{ID: an.Py.NextID(), Name: interp.NameOf(function)}
	f.Source, f.Support = support.Of(an.Py, function, extra)
	outer := an.groupParam
	var result interp.Value
	var nodes int
	f.Pure, f.Steps = an.Py.RunCallback(ofGroup, func() {
		nodes, an.groupParam = len(an.Plan.Nodes), nil
		c := &interp.Call{Positional: append([]interp.Argument{{Value: given()}}, extra.Positional...), Keywords: extra.Keywords, Spread: extra.Spread}
		result = an.Py.Invoke(function, c)
		if t, ok := result.(*tables.Table); ok && ofGroup && an.RefreshView(t).Kind <= tables.Series {
			f.Table = an.NodeOf(t)
		} else if _, isRecord := result.(*tables.Record); !isRecord {
			an.Py.Consume(result)
		}
	})
	if !ofGroup {
		if an.Py.Callback() == nil { // within another function, the cells may be that one's
			f.UsedByKind = pipeline.UsedByKind(f.Steps)
		}
		f.Steps = nil
	}
	if f.Param, an.groupParam = an.groupParam, outer; f.Pure {
		f.Body, an.Plan.Nodes = slices.Clone(an.Plan.Nodes[nodes:]), an.Plan.Nodes[:nodes]
	} else {
		f.Table = nil
		an.Py.Gap(f.Name + " may have effects, so it is not part of a plan")
	}
	if f.Source == "" || f.Param == nil && len(f.Body) > 0 {
		an.Py.Gap(f.Name + " uses values that only the running script knows")
	}
	an.describeResult(f, result)
	return f, result
}

func (an *analyzer) describeResult(f *pipeline.Func, result interp.Value) {
	opaque := func(pyTypes pipeline.PyTypes) *pipeline.Expr {
		return pipeline.New(pipeline.Expr{Form: pipeline.Opaque, ID: an.Py.NextID(), PyTypes: pyTypes})
	}
	varies := f.Param != nil && ops.DtypesVary(f, pipeline.Required{Rest: pipeline.Seen{Use: pipeline.UseDigits}})
	own := func(e *pipeline.Expr) *pipeline.Expr {
		if varies && e.PyTypes&pipeline.PyNumber != 0 {
			mixed := *e
			mixed.PyTypes |= pipeline.PyInt | pipeline.PyFloat
			e = pipeline.New(mixed)
		}
		// Within another function, its values could be taken for that one's.
		if an.Py.Callback() != nil {
			return opaque(e.PyTypes)
		}
		return e
	}
	switch v := result.(type) {
	case *pipeline.Expr:
		if f.Result = own(v); f.Param != nil && f.Pure && f.Result == v && !varies {
			narrowed := *v
			f.Outcomes, narrowed.PyTypes = fold.Outcomes(v, tables.ColumnBehind(f))
			f.Result = pipeline.New(narrowed)
		}
	case *tables.Record:
		for _, field := range v.Fields {
			f.Fields = append(f.Fields, pipeline.Field{Name: field.Name, Value: own(field.Value)})
		}
	case *interp.List, *interp.Data:
		if d := an.Py.AsData(v); d != nil && d.Kind == "list" && (f.Param == nil || !d.Once && !an.CopiesConstants) {
			if f.Result = opaque(pipeline.PyList); f.Param != nil {
				an.Py.Gap("a list for each group is not part of a plan")
			}
			if d.Item == pipeline.PyText && d.Inner == nil {
				f.Items = pipeline.Text
			}
		}
	}
}

// keepBodies puts back the steps of functions that no operator will hold.
func (an *analyzer) keepBodies(funcs ...*pipeline.Func) {
	for _, f := range funcs {
		an.Plan.Nodes = append(an.Plan.Nodes, f.Body...)
		if f.Table != nil {
			an.ShowView(tables.ViewOf(f.Table), f.Name)
		}
	}
}

func argumentLeaf(i int, pyTypes pipeline.PyTypes) *pipeline.Expr {
	return pipeline.New(pipeline.Expr{Form: pipeline.Argument, ID: i, PyTypes: pyTypes})
}

// cellValue is what Python finds in a cell. A cell that may hold a container is one that a function could change.
func (an *analyzer) cellValue(leaf *pipeline.Expr, t pipeline.Type) interp.Value {
	if t.Kind == pipeline.List {
		cell := &interp.Data{Born: -1}
		if t.Element == pipeline.Text && t.NotNull {
			cell.Kind, cell.Item = "list", pipeline.PyText
		}
		return cell
	}
	return leaf
}

func (an *analyzer) cellFunction(function interp.Value, extra *interp.Call, t pipeline.Type) (*pipeline.Func, interp.Value) {
	return an.run(function, extra, false, func() interp.Value { return an.cellValue(argumentLeaf(0, pipeline.PyTypesOf(t)), t) })
}

// extraArguments are those that apply hands on to its function, or nil.
func (an *analyzer) extraArguments(c *interp.Call, own ...string) *interp.Call {
	extra := &interp.Call{Keywords: c.Keywords}
	for _, name := range append(own, "args", "func") {
		extra = extra.Without(name)
	}
	if args := c.Keyword("args"); args != nil {
		an.Py.SpreadItems(extra, args)
	}
	if slices.ContainsFunc(extra.Keywords, func(arg interp.Argument) bool {
		return words.In(arg.Name, "convert_dtype by_row raw result_type engine na_action")
	}) {
		return nil
	}
	return extra
}

// applyToCells is Series.apply or map with a function, or nil.
func (an *analyzer) applyToCells(t *tables.Table, name string, c *interp.Call) interp.Value {
	given, rest := c.FirstArgument("func")
	extra := an.extraArguments(rest)
	if extra == nil || len(rest.Positional) > 0 || name == "map" && len(extra.Values()) > 0 {
		return nil
	}
	switch f := given.Value.(type) {
	case interp.Library:
		if root := string(f)[:min(len(f), len("numpy."))]; root == "numpy." || f == "pandas.Series" {
			return nil // apply hands a ufunc the whole Series
		}
	case *interp.Unknown:
		if _, declared := an.Pure[f.Name]; !declared {
			an.Py.Escape(t, f.Title()) // it may change the objects in the cells
			return nil
		}
	case *interp.Function, *interp.BoundFunction, *interp.Method:
	default:
		return nil
	}
	v := an.ConsumeView(t)
	f, result := an.cellFunction(given.Value, extra, v.ColumnType())
	if !staysInCell(an, result) {
		an.keepBodies(f)
		return an.NewTable(tables.View{Kind: tables.Other, Node: an.OpaqueStep(name, an.Materialize(v))})
	}
	return an.NewTable(v.With(pipeline.New(pipeline.Expr{Form: pipeline.Apply, Func: f, Args: []*pipeline.Expr{v.Expr}, Origin: an.callSite(c)})))
}

// staysInCell rules out a result that pandas may spread over several columns.
func staysInCell(an *analyzer, result interp.Value) bool {
	_, isScalar := result.(*pipeline.Expr)
	return isScalar || an.Py.AsData(result) != nil
}

func (an *analyzer) rowFunction(function interp.Value, extra *interp.Call, frame *pipeline.Node) (*pipeline.Func, *row, interp.Value) {
	var given *row
	f, result := an.run(function, extra, false, func() interp.Value {
		given = &row{analyzer: an, node: frame, callback: an.Py.Callback(), boxed: true, cells: &rowCells{}}
		return given
	})
	f.WholeRow = given.whole || !f.Pure // it may keep the row for later
	an.ofValues[f] = given.onlyValues
	if given.dirty {
		f.Pure = false // the row may be a view of the frame
	}
	return f, given, result
}

// applyToRows is frame.apply(f, axis=1).
func (tc *tableCall) applyToRows() *tables.Table {
	function, rest := tc.FirstArgument("func")
	o := &options{interp.Arguments{"axis": {Value: tc.Keyword("axis")}}, true}
	flat := scalar.Is(tc.Keyword("result_type"), "reduce")
	if flat {
		rest = rest.Without("result_type")
	}
	extra := tc.extraArguments(rest, "axis")
	plainCall := extra != nil && len(rest.Positional) == 0 && interp.IsCallable(function.Value)
	// Only a function that the script has written, and gives to apply, can be edited later.
	editable := tc.name == "apply" && plainCall
	plainCall = editable || !tc.CopiesConstants && len(tc.Values()) == 2 && tc.Keyword("axis") != nil &&
		(plainCall || isJoin(function.Value))
	if !tc.isFrame() || !o.onColumns() || !plainCall {
		return nil
	}
	n := tc.input()
	f, given, result := tc.rowFunction(function.Value, extra, n)
	f.Flatten = flat
	if !staysInCell(tc.analyzer, result) || given.dirty {
		tc.keepBodies(f)
		reads := tables.Everything()
		if !f.WholeRow {
			reads = tables.Reading(pipeline.Level(0))
			pipeline.ObserveRow(false, pipeline.ListOf(given.cells.exprs...).Columns(), n.Schema, &reads)
			reads.AddAll(pipeline.Seen{Use: pipeline.UsePresence}) // with no rows, the result is the frame
		}
		other := tc.OpaqueResult("apply", n, reads, &interp.Call{Spread: []interp.Value{scalar.None}})
		if given.dirty {
			tc.ForgetContent(tc.t)
		}
		return other
	}
	e := pipeline.New(pipeline.Expr{Form: pipeline.Apply, Name: pipeline.Rows, Func: f, Args: given.cells.exprs, Origin: tc.callSite(tc.Call)})
	v := tables.View{Kind: tables.Series, Node: n, Expr: e, Name: new(pipeline.Name)}
	if editable {
		return tc.NewTable(v)
	}
	if e = tc.OfWholeRows(v, n, tc.ofValues); e == nil {
		tc.keepBodies(f)
		return tc.NewTable(tables.View{Kind: tables.Other, Node: tc.OpaqueStep(tc.name, n)})
	}
	return tc.NewTable(v.With(e))
}

// isJoin reports whether a value is the join of a text.
func isJoin(v interp.Value) bool {
	m, ok := v.(*interp.Method)
	return ok && m.Name == "join" && scalar.AsConstant(m.Receiver) != nil
}

// comprehendColumn runs a new column [f(x) for x in columns] as a function of each row, or returns nil.
func (an *analyzer) comprehendColumn(source interp.Value, e *python.Comprehension) interp.Value {
	if an.CopiesConstants || an.Py.Callback() != nil || e.Kind != python.ListComp || e.Unpacks() ||
		len(e.Clauses) > 1 || len(e.Clauses[0].Ifs) > 0 {
		return nil
	}
	target, stores := tables.StoredAsColumn(an.Py.Statement().Node, e)
	over, _ := source.(*interp.Sequence)
	if t, ok := source.(*tables.Table); ok && an.RefreshView(t).Kind == tables.Series {
		over = an.iterateTable(t)
	}
	if !stores || over == nil || over.Mixed || len(over.Rows) == 0 {
		return nil
	}
	frame := over.Rows[0].(*row).node
	if target != "" && frame != an.frameOf(an.Py.Variable(target)) ||
		slices.ContainsFunc(over.Rows, func(r interp.Row) bool { return r.(*row).node != frame || r.(*row).boxed }) {
		return nil
	}
	trial, cells := an.Py.Checkpoint(), &rowCells{}
	f, _ := an.run(asFunction(func(*interp.Call) (item interp.Value) {
		for _, r := range over.Rows {
			r.(*row).cells, r.(*row).callback = cells, an.Py.Callback()
		}
		one := &interp.Sequence{Values: []interp.Value{over.Next()}, Known: true}
		an.Py.RunClauses(e, one, func() { item = an.Py.Eval(e.Elt) })
		return item
	}), &interp.Call{}, false, func() interp.Value { return scalar.None })
	followed := f.Pure && f.Result != nil && len(f.Body) == 0 && len(cells.exprs) > 0
	for _, r := range over.Rows {
		r.(*row).cells, r.(*row).callback, followed = nil, nil, followed && !r.(*row).whole
	}
	if !followed {
		an.Py.Restore(trial)
		return nil
	}
	f.Name = "a comprehension"
	return an.NewTable(tables.View{Kind: tables.Array, Node: frame, Expr: pipeline.AcrossOf(f, cells.exprs...)})
}

// groupFunction runs a function on a group with the given columns, or all. With series set, it gets the one column.
func (an *analyzer) groupFunction(function interp.Value, extra *interp.Call, input *pipeline.Schema, given []pipeline.Name, series bool) *pipeline.Func {
	schema := input.Clone()
	switch {
	case series:
		schema = (&ops.ToSeries{Expr: pipeline.Col(given[0])}).Derive([]*pipeline.Schema{input})
	case given != nil:
		schema = (&ops.Select{Names: given}).Derive([]*pipeline.Schema{input})
	}
	f, _ := an.run(function, extra, true, func() interp.Value {
		an.groupParam = an.Add(&ops.Param{Name: "the group", Schema: schema})
		return an.NewTable(tables.ViewOf(an.groupParam))
	})
	f.Given, an.lastGroupFunc = given, f
	if series && f.Outcomes != nil && slices.Equal(f.Outcomes.Columns, []pipeline.Name{pipeline.Values}) {
		f.Outcomes.Columns = given
	}
	return f
}

func (an *analyzer) Join(paths []interp.Path) interp.Value {
	var results []interp.Value
	for _, path := range paths {
		results = pipeline.Union(results, path.Result)
	}
	switch {
	case interp.All[tables.View](results):
		return an.JoinedViews(results)
	case interp.All[*tables.Record](results):
		return tables.JoinedRecords(paths)
	}
	return an.JoinedTables(paths)
}
