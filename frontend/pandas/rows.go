package pandas

import (
	"slices"

	"magicpush/frontend/python"
	"magicpush/frontend/python/scalar"
	"magicpush/pipeline"
	"magicpush/pipeline/ops"
)

// rowCells lists the columns that the Argument leaves of one function or fold stand for.
type rowCells struct{ exprs []*pipeline.Expr }

// row is one row of a table, as apply, iterrows and itertuples give it or as a loop over a Series reads it.
type row struct {
	table *table
	node  *pipeline.Node
	// cells is set while the row's values are Argument leaves.
	cells *rowCells
	read  []*pipeline.Expr
	// whole is set once any column may be read, and dirty once the row may be changed.
	whole, dirty bool
	// boxed is set for a row that is a Series, whose cells have one dtype.
	boxed bool
	// unlabelled is set for a tuple that may not start with the row's label.
	unlabelled bool
	// in is the function that it was made for.
	in *udfRun
	// step records what a loop has read.
	step *ops.Method
}

// cell is the value of a column in the row.
func (r *row) cell(in *interpreter, column *pipeline.Expr) value {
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
	if r.cells == nil || r.in != in.udf || r.dirty {
		if r.in != in.udf && r.cells != nil {
			r.setWhole() // an inner function cannot name the cells of an outer one
		}
		return in.cellValue(in.fresh(pyTypes), t)
	}
	i := slices.IndexFunc(r.cells.exprs, column.Equal)
	if i < 0 {
		i, r.cells.exprs = len(r.cells.exprs), append(r.cells.exprs, column)
	}
	return in.cellValue(argumentLeaf(i, pyTypes), t)
}

func (r *row) setWhole() {
	r.whole = true
	r.update()
}

// mayChange allows for a change of a row, which may be a view of its table.
func (r *row) mayChange(in *interpreter) {
	if r.boxed && !r.dirty {
		if r.dirty = true; r.step != nil && r.table != nil {
			in.forgetContent(r.table)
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
func (in *interpreter) readRows(r *row) {
	if r.step != nil {
		return
	}
	r.step = &ops.Method{Name: "a look at single rows", Result: pipeline.Unmodelled()}
	r.update()
	in.add(r.step, r.node)
	in.gap("a row by itself is not part of a plan")
	if r.table != nil && (r.dirty || in.cachedView(r.table).node != nil && in.cachedView(r.table).expr == nil && in.cachedView(r.table).node.Source() != r.node.Source()) {
		// The table has changed under the loop.
		in.forgetContent(r.table)
	}
}

func (r *row) label(in *interpreter) value {
	if len(r.node.Schema.Index) == 1 {
		return r.cell(in, pipeline.Col(pipeline.Level(0)))
	}
	r.cell(in, pipeline.Col(pipeline.Level(0)))
	return in.newData("", 0)
}

// anything is a part of the row that is not followed.
func (r *row) anything(in *interpreter) value {
	r.setWhole()
	return &data{born: -1}
}

func (r *row) attribute(in *interpreter, name string) value {
	switch {
	case r.boxed && name == "name", !r.boxed && name == "Index" && !r.unlabelled:
		return r.label(in)
	case r.boxed && properties[name], !r.boxed && (name[0] == '_' || name == "index" || name == "count"):
		return r.anything(in)
	case r.boxed && seriesAPI[name]:
		return &method{receiver: r, name: name}
	}
	return r.cell(in, pipeline.Col(pipeline.Name(name)))
}

func (r *row) subscript(in *interpreter, index argument, _ *python.Subscript) value {
	if name, ok := label(index.value); ok && r.boxed && (name.IsText() || r.node.Schema.Has(name)) {
		return r.cell(in, in.namedColumn(name, index.value))
	}
	in.consume(index.value)
	return r.anything(in)
}

func (in *interpreter) callRow(r *row, name string, c *call) value {
	if column, ok := label(append(c.values(), nil)[0]); ok && name == "get" && r.node.Schema.Has(column) {
		return r.cell(in, pipeline.Col(column))
	}
	for _, v := range c.values() {
		in.consume(v)
	}
	if changing[name] || c.keyword("inplace") != nil {
		r.mayChange(in)
	}
	if isWriter(name) && name != "to_dict" && name != "to_list" || in.runsCode(c) {
		in.runUnknown("." + name)
	}
	return r.anything(in)
}

func (in *interpreter) newRow(t *table, boxed bool) *row {
	return &row{table: t, node: in.consumeView(t).node, boxed: boxed, in: in.udf}
}

// iterateRows is iterrows or itertuples, or nil.
func (in *interpreter) iterateRows(t *table, method string, c *call) value {
	if o := c.options("index"); !o.ok || method == "iterrows" && len(c.values()) > 0 {
		return nil
	}
	r := in.newRow(t, method == "iterrows")
	if len(c.values()) > 0 {
		r.unlabelled, r.whole = true, !scalar.Is(c.values()[0], false)
		in.keepColumn(r.node) // without the labels, a frame with no columns gives no tuples
	}
	return &sequence{rows: []*row{r}, next: func() value {
		if r.boxed {
			return in.newList("tuple", &lazyLabel{r}, r)
		}
		return r
	}}
}

// lazyLabel is the label of a row, which is read only if its variable is.
type lazyLabel struct{ of *row }

func (in *interpreter) iterateItems(t *table) *sequence {
	r, e := in.newRow(t, false), in.cachedView(t).expr
	return &sequence{rows: []*row{r}, next: func() value { return in.newList("tuple", &lazyLabel{r}, r.cell(in, e)) }}
}

func (in *interpreter) iterateTable(t *table) *sequence {
	switch v := in.refreshView(t); v.kind {
	case frameView:
		return in.iterate(in.headerOf(t))
	case otherView:
		in.reveal(t, "a loop")
		return &sequence{next: func() value {
			return in.opaqueResult("an item", in.nodeOf(t), everything(), &call{spread: []value{scalar.None}}).sharing(t)
		}}
	default:
		r := in.newRow(t, false)
		r.read = []*pipeline.Expr{v.expr}
		return &sequence{rows: []*row{r}, next: func() value { return r.cell(in, v.expr) }}
	}
}
