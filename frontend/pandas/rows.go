package pandas

import (
	"slices"

	"magicpush/frontend/pandas/outputs"
	"magicpush/frontend/pandas/tables"
	"magicpush/frontend/python"
	"magicpush/frontend/python/interp"
	"magicpush/frontend/python/scalar"
	"magicpush/frontend/words"
	"magicpush/pipeline"
	"magicpush/pipeline/ops"
)

// rowCells lists the columns that the Argument leaves of one function or fold stand for.
type rowCells struct{ exprs []*pipeline.Expr }

// row is one row of a table, as apply, iterrows and itertuples give it or as a loop over a Series reads it.
type row struct {
	analyzer *analyzer
	table    *tables.Table
	node     *pipeline.Node
	// cells is set while the row's values are Argument leaves.
	cells *rowCells
	read  []*pipeline.Expr
	// whole is set once any column may be read, and dirty once the row may be changed.
	whole, dirty bool
	// onlyValues is set while all that has read it whole has left its label alone.
	onlyValues bool
	// keyed is set for a row that is a dict.
	keyed bool
	// boxed is set for a row that is a Series, whose cells have one dtype.
	boxed bool
	// unlabelled is set for a tuple that may not start with the row's label.
	unlabelled bool
	// callback is the function that it was made for.
	callback *interp.Callback
	// step records what a loop has read.
	step *ops.Method
}

// cell is the value of a column in the row.
func (r *row) cell(an *analyzer, column *pipeline.Expr) interp.Value {
	t := column.TypeIn(r.node.Schema)
	pyTypes := pipeline.PyTypesOf(t)
	holdsText := slices.ContainsFunc(r.node.Schema.Columns, func(c *pipeline.Column) bool { return c.Type.Kind == pipeline.Text && !c.Unsure })
	if name, _ := column.Column(); r.boxed && !holdsText && t.Kind == pipeline.Int && !name.IsLevel() {
		pyTypes = pipeline.PyNumber
	}
	if r.boxed && !holdsText && t.Kind.Numeric() && (!t.Plain || t.Narrow) {
		pyTypes |= pipeline.PyInt | pipeline.PyFloat // numpy's narrow numbers give another dtype beside Python's own
	}
	if !slices.ContainsFunc(r.read, column.Equal) {
		r.read = append(r.read, column)
		r.update()
	}
	if r.cells == nil || r.callback != an.Py.Callback() || r.dirty {
		if r.callback != an.Py.Callback() && r.cells != nil {
			r.ReadAll() // an inner function cannot name the cells of an outer one
		}
		return an.cellValue(an.Py.Fresh(pyTypes), t)
	}
	i := slices.IndexFunc(r.cells.exprs, column.Equal)
	if i < 0 {
		i, r.cells.exprs = len(r.cells.exprs), append(r.cells.exprs, column)
	}
	return an.cellValue(argumentLeaf(i, pyTypes), t)
}

func (*row) Parts() []interp.Value { return nil }
func (r *row) Table() interp.Table { return r.table }
func (r *row) EndLoop()            { r.analyzer.readRows(r) }

func (r *row) ReadAll() {
	r.whole, r.onlyValues = true, false
	r.update()
}

// mayChange allows for a change of a row, which may be a view of its table.
func (r *row) mayChange(an *analyzer) {
	r.dirty = r.dirty || r.keyed
	if r.boxed && !r.dirty {
		if r.dirty = true; r.step != nil && r.table != nil {
			an.ForgetContent(r.table)
		}
	}
}

// update keeps the step of a loop in line with what its rows are asked for, also after the loop.
func (r *row) update() {
	if r.step == nil {
		return
	}
	required := pipeline.Required{Order: ops.Ordered}
	for _, e := range r.read {
		e.Observe(r.node.Schema, pipeline.Seen{Use: pipeline.UseShown}, nil, &required)
	}
	if r.boxed || r.whole {
		pipeline.ObserveRow(r.whole, pipeline.ListOf(r.read...).Columns(), r.node.Schema, &required)
	}
	if r.boxed && r.infersDtype() {
		required.AddAll(pipeline.Seen{Use: pipeline.UsePresence})
	}
	r.step.Reads = []pipeline.Required{required.Map(func(seen pipeline.Seen) pipeline.Seen {
		if r.node.Schema.Open {
			return seen.Unsure() // the loop may read it on some paths only
		}
		return seen
	})}
	r.step.Reads[0].Order = ops.Ordered
}

// infersDtype reports whether other columns may decide which null a loop finds. iterrows makes a row of
// times and nulls a Series of times, and in pandas 3 one of texts and nulls a Series of texts.
func (r *row) infersDtype() bool {
	schema := r.node.Schema
	mayBeTime := func(t pipeline.Type) bool {
		return t.Kind == pipeline.Time || t.Kind == pipeline.Duration || t.Kind == pipeline.Unknown && !t.Guessed
	}
	holdsTimes := schema.Open && mayBeTime(schema.Rest) || slices.ContainsFunc(schema.Columns, func(c *pipeline.Column) bool { return mayBeTime(c.Type) })
	return slices.ContainsFunc(pipeline.ListOf(r.read...).Columns(), func(name pipeline.Name) bool {
		t := schema.Type(name)
		return !name.IsLevel() && !t.NotNull && (holdsTimes || !t.NeverNone && !t.Kind.Numeric())
	})
}

// readRows adds the step of a loop that is no fold.
func (an *analyzer) readRows(r *row) {
	if r.step != nil {
		return
	}
	r.step = &ops.Method{Name: "a look at single rows", Result: pipeline.Unmodelled()}
	r.update()
	an.Add(r.step, r.node)
	an.Py.Gap("a row by itself is not part of a plan")
	if r.table != nil && (r.dirty || an.CachedView(r.table).Node != nil && an.CachedView(r.table).Expr == nil && an.CachedView(r.table).Node.Source() != r.node.Source()) {
		// The table has changed under the loop.
		an.ForgetContent(r.table)
	}
}

func (r *row) label(an *analyzer) interp.Value {
	if len(r.node.Schema.Index) == 1 {
		return r.cell(an, pipeline.Col(pipeline.Level(0)))
	}
	r.cell(an, pipeline.Col(pipeline.Level(0)))
	return an.Py.NewData("", 0)
}

// anything is a part of the row that is not followed.
func (r *row) anything(an *analyzer) interp.Value {
	r.ReadAll()
	return &interp.Data{Born: -1}
}

// values is anything for a part that has the cells alone.
func (r *row) values() interp.Value {
	onlyValues := !r.whole || r.onlyValues
	r.ReadAll()
	r.onlyValues = onlyValues
	return &interp.Data{Born: -1}
}

// unpacked is the tuple that itertuples gives for some selected columns, or nil.
func (r *row) unpacked(an *analyzer) interp.Value {
	selection, ok := r.node.Source().Op.(*ops.Select)
	if !ok || selection.Named || r.boxed || r.keyed || r.whole {
		return nil
	}
	var cells []interp.Value
	if !r.unlabelled {
		cells = append(cells, r.lazyLabel())
	}
	for _, name := range selection.Names {
		cells = append(cells, r.cell(an, pipeline.Col(name)))
	}
	return an.Py.NewList("tuple", cells...)
}

func (r *row) attribute(an *analyzer, name string) interp.Value {
	switch {
	case r.keyed:
		return &interp.Method{Receiver: r, Name: name}
	case r.boxed && name == "values":
		return r.values()
	case r.boxed && name == "name", !r.boxed && name == "Index" && !r.unlabelled:
		return r.label(an)
	case r.boxed && properties[name], !r.boxed && (name[0] == '_' || name == "index" || name == "count"):
		return r.anything(an)
	case r.boxed && seriesAPI[name]:
		return &interp.Method{Receiver: r, Name: name}
	}
	return r.cell(an, pipeline.Col(pipeline.Name(name)))
}

func (r *row) subscript(an *analyzer, index interp.Argument, _ *python.Subscript) interp.Value {
	if name, ok := tables.Label(index.Value); ok && (r.boxed || r.keyed) && (name.IsText() || r.node.Schema.Has(name)) {
		return r.cell(an, an.NamedColumn(name, index.Value))
	}
	an.Py.Consume(index.Value)
	return r.anything(an)
}

func (an *analyzer) callRow(r *row, name string, c *interp.Call) interp.Value {
	if column, ok := tables.Label(c.First()); ok && name == "get" && r.node.Schema.Has(column) {
		return r.cell(an, pipeline.Col(column))
	}
	for _, v := range c.Values() {
		an.Py.Consume(v)
	}
	if changing[name] || c.Keyword("inplace") != nil || r.keyed && interp.Mutators[name] {
		r.mayChange(an)
	}
	if outputs.IsWriter(name) && name != "to_dict" && name != "to_list" || an.Py.RunsCode(c) {
		an.Py.RunUnknown("." + name)
	}
	if words.In(name, "tolist to_list to_numpy") || words.In(name, "astype dropna fillna") && c.Node != nil &&
		an.Py.Statement().Node != nil && python.IsIterated(an.Py.Statement().Node, c.Node, ".join") {
		return r.values()
	}
	return r.anything(an)
}

func (an *analyzer) newRow(t *tables.Table, boxed bool) *row {
	return &row{analyzer: an, table: t, node: an.ConsumeView(t).Node, boxed: boxed, callback: an.Py.Callback()}
}

// iterateRows is iterrows or itertuples, or nil.
func (an *analyzer) iterateRows(t *tables.Table, method string, c *interp.Call) interp.Value {
	if o := readOptions(c, "index"); !o.ok || method == "iterrows" && len(c.Values()) > 0 {
		return nil
	}
	r := an.newRow(t, method == "iterrows")
	if len(c.Values()) > 0 {
		r.unlabelled, r.whole = true, !scalar.Is(c.Values()[0], false)
		an.KeepColumn(r.node) // without the labels, a frame with no columns gives no tuples
	}
	return &interp.Sequence{Rows: []interp.Row{r}, Next: func() interp.Value {
		if r.boxed {
			return an.Py.NewList("tuple", r.lazyLabel(), r)
		}
		return r
	}}
}

// lazyLabel is the label of a row, which is read only if its variable is.
func (r *row) lazyLabel() *interp.Lazy {
	return &interp.Lazy{Force: func() interp.Value { return r.label(r.analyzer) }}
}

func (an *analyzer) iterateItems(t *tables.Table) *interp.Sequence {
	r, e := an.newRow(t, false), an.CachedView(t).Expr
	return &interp.Sequence{Rows: []interp.Row{r}, Next: func() interp.Value { return an.Py.NewList("tuple", r.lazyLabel(), r.cell(an, e)) }}
}

func (an *analyzer) iterateTable(t *tables.Table) *interp.Sequence {
	switch v := an.RefreshView(t); v.Kind {
	case tables.Frame:
		return an.Py.Iterate(an.headerOf(t))
	case tables.Other:
		an.Py.Reveal(t, "a loop")
		return &interp.Sequence{Next: func() interp.Value {
			return an.OpaqueResult("an item", an.NodeOf(t), tables.Everything(), &interp.Call{Spread: []interp.Value{scalar.None}}).Sharing(t)
		}}
	default:
		r := an.newRow(t, false)
		r.read = []*pipeline.Expr{v.Expr}
		return &interp.Sequence{Rows: []interp.Row{r}, Next: func() interp.Value { return r.cell(an, v.Expr) }}
	}
}

// iterateRecords is to_dict("records") for a loop in a function of groups, or nil.
func (an *analyzer) iterateRecords(t *tables.Table, c *interp.Call) interp.Value {
	o := readOptions(c, "orient")
	if o.choice("orient", "dict records") != "records" || !o.ok || !an.onlyLoopedOver(c) {
		return nil
	}
	r := an.newRow(an.snapshot(t).(*tables.Table), false)
	r.keyed = true
	an.KeepColumn(r.node) // a frame with no columns gives no records
	return &interp.Sequence{Rows: []interp.Row{r}, Next: func() interp.Value { return r }}
}

// itemsOf is what a loop over a Series or a row finds, as plain data. It returns any other value as it is.
func (an *analyzer) itemsOf(v interp.Value) interp.Value {
	if t, ok := v.(*tables.Table); ok && an.RefreshView(t).Kind == tables.Series {
		return an.valuesOf(t, "list")
	} else if r, ok := v.(*row); ok && r.boxed {
		return r.values()
	}
	return v
}
