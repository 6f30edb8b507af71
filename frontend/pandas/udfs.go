package pandas

import (
	"slices"

	"magicpush/frontend/python/scalar"
	"magicpush/frontend/words"
	"magicpush/pipeline"
	"magicpush/pipeline/ops"
)

// udfRun is one symbolic run of a function that pandas calls for each cell, row or group.
type udfRun struct {
	born int
	// steps are the values that a function of a group computes.
	steps []*pipeline.Expr
	// group stands for the group, if it is given one.
	group  *pipeline.Node
	caller *activation
	// folding is set while the body of a fold runs.
	folding bool
}

// run calls a function with what given makes, as pandas would any number of times.
func (in *interpreter) run(function value, extra *call, given func(*udfRun) value) (*pipeline.Func, value) {
	f := &pipeline.Func{ID: in.nextID(), Name: nameOf(function)}
	f.Source, f.Support = in.sourceOf(function, extra)
	outer, query, effects, gaps, branch, raises := in.udf, in.query, in.effects, len(in.plan.Gaps), in.branch, in.raises
	run := &udfRun{born: in.now(), caller: in.frame}
	in.udf, in.query = run, nil
	var result value
	var nodes int
	in.repeat(func() bool {
		nodes, run.steps = len(in.plan.Nodes), nil
		c := &call{positional: append([]argument{{value: given(run)}}, extra.positional...), keywords: extra.keywords, spread: extra.spread}
		result = in.invoke(function, c)
		if t, ok := result.(*table); ok && run.group != nil && in.refreshView(t).kind <= seriesView {
			f.Table = in.nodeOf(t)
		} else if _, isRecord := result.(*record); !isRecord {
			in.consume(result)
		}
		return true
	})
	in.udf, in.query, in.branch, in.raises = outer, query, branch, raises
	f.Pure, f.Param, f.Steps = in.effects == effects && !in.changedSince(run.born), run.group, run.steps
	if f.Pure {
		f.Body, in.plan.Nodes = slices.Clone(in.plan.Nodes[nodes:]), in.plan.Nodes[:nodes]
		in.plan.Gaps = in.plan.Gaps[:gaps]
	} else {
		f.Table = nil
		in.effects++
		in.gap(f.Name + " may have effects, so it is not part of a plan")
	}
	if f.Source == "" || f.Param == nil && len(f.Body) > 0 {
		in.gap(f.Name + " uses values that only the running script knows")
	}
	in.describeResult(f, result)
	return f, result
}

func nameOf(v value) string {
	switch v := v.(type) {
	case *function:
		return v.name
	case *boundFunction:
		return nameOf(v.function)
	case library:
		return string(v)
	case *unknown:
		return v.title()
	}
	return "a function"
}

func (in *interpreter) describeResult(f *pipeline.Func, result value) {
	opaque := func(pyTypes pipeline.PyTypes) *pipeline.Expr {
		return pipeline.New(pipeline.Expr{Form: pipeline.Opaque, ID: in.nextID(), PyTypes: pyTypes})
	}
	varies := f.Param != nil && ops.DtypesVary(f, pipeline.Required{Rest: pipeline.Seen{Use: pipeline.UseDigits}})
	own := func(e *pipeline.Expr) *pipeline.Expr {
		if varies && e.PyTypes&pipeline.PyNumber != 0 {
			mixed := *e
			mixed.PyTypes |= pipeline.PyInt | pipeline.PyFloat
			e = pipeline.New(mixed)
		}
		// Within another function, its values could be taken for that one's.
		if in.udf != nil {
			return opaque(e.PyTypes)
		}
		return e
	}
	switch v := result.(type) {
	case *pipeline.Expr:
		f.Result = own(v)
	case *record:
		for _, field := range v.fields {
			f.Fields = append(f.Fields, pipeline.Field{Name: field.Name, Value: own(field.Value)})
		}
	case *list, *data:
		if d := in.asData(v); d != nil && d.kind == "list" && f.Param == nil {
			f.Result = opaque(pipeline.PyList)
			if d.item == pipeline.PyText && d.inner == nil {
				f.Items = pipeline.Text
			}
		}
	}
}

// keepBodies puts back the steps of functions that no operator will hold.
func (in *interpreter) keepBodies(funcs ...*pipeline.Func) {
	for _, f := range funcs {
		in.plan.Nodes = append(in.plan.Nodes, f.Body...)
		if f.Table != nil {
			in.showView(viewOf(f.Table), f.Name)
		}
	}
}

func argumentLeaf(i int, pyTypes pipeline.PyTypes) *pipeline.Expr {
	return pipeline.New(pipeline.Expr{Form: pipeline.Argument, ID: i, PyTypes: pyTypes})
}

// cellValue is what Python finds in a cell. A cell that may hold a container is one that a function could change.
func (in *interpreter) cellValue(leaf *pipeline.Expr, t pipeline.Type) value {
	if t.Kind == pipeline.List {
		cell := &data{born: -1}
		if t.Element == pipeline.Text && t.NotNull {
			cell.kind, cell.item = "list", pipeline.PyText
		}
		return cell
	}
	return leaf
}

func (in *interpreter) cellFunction(function value, extra *call, t pipeline.Type) (*pipeline.Func, value) {
	return in.run(function, extra, func(*udfRun) value { return in.cellValue(argumentLeaf(0, pipeline.PyTypesOf(t)), t) })
}

// extraArguments are those that apply hands on to its function, or nil.
func (in *interpreter) extraArguments(c *call, own ...string) *call {
	extra := &call{keywords: c.keywords}
	for _, name := range append(own, "args", "func") {
		extra = extra.without(name)
	}
	if args := c.keyword("args"); args != nil {
		in.spreadItems(extra, args)
	}
	if slices.ContainsFunc(extra.keywords, func(arg argument) bool {
		return words.In(arg.name, "convert_dtype by_row raw result_type engine na_action")
	}) {
		return nil
	}
	return extra
}

// applyToCells is Series.apply or map with a function, or nil.
func (in *interpreter) applyToCells(t *table, name string, c *call) value {
	given, rest := c.firstArgument("func")
	extra := in.extraArguments(rest)
	if extra == nil || len(rest.positional) > 0 || name == "map" && len(extra.values()) > 0 {
		return nil
	}
	switch f := given.value.(type) {
	case library:
		if root := string(f)[:min(len(f), len("numpy."))]; root == "numpy." || f == "pandas.Series" {
			return nil // apply hands a ufunc the whole Series
		}
	case *unknown:
		if _, declared := in.Pure[f.name]; !declared {
			in.escape(t, f.title()) // it may change the objects in the cells
			return nil
		}
	case *function, *boundFunction, *method:
	default:
		return nil
	}
	v := in.consumeView(t)
	f, result := in.cellFunction(given.value, extra, v.columnType())
	if !staysInCell(in, result) {
		in.keepBodies(f)
		return in.newTable(view{kind: otherView, node: in.opaqueStep(name, in.materialize(v))})
	}
	return in.newTable(v.with(pipeline.New(pipeline.Expr{Form: pipeline.Apply, Func: f, Args: []*pipeline.Expr{v.expr}, Origin: in.callSite(c)})))
}

// staysInCell rules out a result that pandas may spread over several columns.
func staysInCell(in *interpreter, result value) bool {
	_, isScalar := result.(*pipeline.Expr)
	return isScalar || in.asData(result) != nil
}

func (in *interpreter) rowFunction(function value, extra *call, frame *pipeline.Node) (*pipeline.Func, *row, value) {
	var given *row
	f, result := in.run(function, extra, func(run *udfRun) value {
		given = &row{node: frame, in: run, boxed: true, cells: &rowCells{}}
		return given
	})
	f.WholeRow = given.whole || !f.Pure // it may keep the row for later
	if given.dirty {
		f.Pure = false // the row may be a view of the frame
	}
	return f, given, result
}

// applyToRows is frame.apply(f, axis=1).
func (tc *tableCall) applyToRows() *table {
	function, rest := tc.firstArgument("func")
	o := &options{arguments{"axis": {value: tc.keyword("axis")}}, true}
	flat := scalar.Is(tc.keyword("result_type"), "reduce")
	if flat {
		rest = rest.without("result_type")
	}
	extra := tc.extraArguments(rest, "axis")
	if !tc.isFrame() || tc.keyword("axis") == nil || !o.onColumns() || extra == nil || len(rest.positional) > 0 || !isCallable(function.value) {
		return nil
	}
	n := tc.input()
	f, given, result := tc.rowFunction(function.value, extra, n)
	f.Flatten = flat
	if !staysInCell(tc.interpreter, result) || given.dirty {
		tc.keepBodies(f)
		reads := everything()
		if !f.WholeRow {
			reads = reading(pipeline.Level(0))
			pipeline.ObserveRow(false, pipeline.ListOf(given.cells.exprs...).Columns(), n.Schema, &reads)
			reads.AddAll(pipeline.Seen{Use: pipeline.UsePresence}) // with no rows, the result is the frame
		}
		other := tc.opaqueResult("apply", n, reads, &call{spread: []value{scalar.None}})
		if given.dirty {
			tc.forgetContent(tc.t)
		}
		return other
	}
	e := pipeline.New(pipeline.Expr{Form: pipeline.Apply, Name: pipeline.Rows, Func: f, Args: given.cells.exprs, Origin: tc.callSite(tc.call)})
	return tc.newTable(view{kind: seriesView, node: n, expr: e, name: new(pipeline.Name)})
}

// groupFunction runs a function on a group with the given columns, or all. With series set, it gets the one column.
func (in *interpreter) groupFunction(function value, extra *call, input *pipeline.Schema, given []pipeline.Name, series bool) *pipeline.Func {
	schema := input.Clone()
	switch {
	case series:
		schema = (&ops.ToSeries{Expr: pipeline.Col(given[0])}).Derive([]*pipeline.Schema{input})
	case given != nil:
		schema = (&ops.Select{Names: given}).Derive([]*pipeline.Schema{input})
	}
	f, _ := in.run(function, extra, func(run *udfRun) value {
		run.group = in.add(&ops.Param{Name: "the group", Schema: schema})
		return in.newTable(viewOf(run.group))
	})
	f.Given = given
	return f
}

// record is pandas.Series({...}) of single values, in a function of a group.
type record struct{ fields []pipeline.Field }

func (in *interpreter) record(c *call) value {
	mapping, ok := append(c.values(), nil)[0].(*dict)
	if !ok || len(c.values()) > 1 || in.udf == nil || in.udf.group == nil || in.entries(mapping).open || len(in.entries(mapping).keys) == 0 {
		return nil
	}
	r := &record{}
	for i, key := range in.entries(mapping).keys {
		name, isLabel := label(key)
		field, isScalar := in.entries(mapping).values[i].(*pipeline.Expr)
		if !isLabel || !isScalar {
			return nil
		}
		r.fields = append(r.fields, pipeline.Field{Name: name, Value: field})
	}
	return r
}

// joinedRecords is the record of whichever path is taken, or nil.
func (j *joiner) joinedRecords(paths []outcome) value {
	joined := &record{fields: slices.Clone(paths[len(paths)-1].result.(*record).fields)}
	for _, path := range slices.Backward(paths[:len(paths)-1]) {
		fields := path.result.(*record).fields
		if !slices.EqualFunc(fields, joined.fields, func(a, b pipeline.Field) bool { return a.Name == b.Name }) {
			return nil
		}
		for i, field := range fields {
			joined.fields[i].Value = pipeline.If(path.condition, field.Value, joined.fields[i].Value)
		}
	}
	return joined
}
