package pandas

import (
	"magicpush/frontend/pandas/edit"
	"magicpush/frontend/python"
	"magicpush/frontend/python/scalar"
	"magicpush/pipeline"
	"magicpush/pipeline/ops"
)

// indexer is table.loc, .iloc, .at or .iat.
type indexer struct {
	of   *table
	kind string
	// site is the code of the table.
	site python.Expr
}

func (x *indexer) held() []value { return []value{x.of} }

// resolved calls a function that stands for a key or a value.
func (in *interpreter) resolved(arg argument, t *table) argument {
	if !isCallable(arg.value) {
		return arg
	}
	result := argument{value: in.invoke(arg.value, callWith(t))}
	if lambda, ok := arg.node.(*python.Lambda); ok {
		result.node = lambda.Body
	}
	return result
}

// isMask reports whether a value is sure to select rows.
func (in *interpreter) isMask(v value) bool {
	t, ok := v.(*table)
	if !ok || in.refreshView(t).expr == nil {
		return false
	}
	e := in.cachedView(t).expr
	return in.cachedView(t).columnType().Kind == pipeline.Bool || e.Is("&") || e.Is("|") || e.Is("~")
}

func (in *interpreter) tableSubscript(t *table, index argument, site *python.Subscript) value {
	written := index.node
	index = in.resolved(index, t)
	v := in.refreshView(t)
	name, isLabel := label(index.value)
	names, isList := in.labels(index.value)
	part, isSlice := index.value.(*sliceValue)
	switch {
	case v.kind > seriesView:
	case in.isMask(index.value):
		var at *edit.Filter
		if site != nil {
			at = &edit.Filter{Whole: site, Receiver: site.Value, Mask: written}
		}
		result := in.filter(t, index, at)
		if n := in.cachedView(result).node; v.kind == frameView {
			filter := n.Op.(*ops.Filter)
			filter.Brackets = ops.MayPickColumns(filter.Mask(), n.Inputs[0])
		}
		return result
	case isSlice && in.consume(part):
		return in.someRows("__getitem__", in.nodeOf(t), reading(pipeline.Level(0)), callWith(part)).sharing(t)
	case v.kind == seriesView:
	case isLabel:
		in.facts.bySubscript++
		return in.columnNamed(t, name, index.value)
	case isList:
		return in.tableOf(selection(names, index.value), v.node)
	default:
		if repeated, ok := in.known(index.value); ok && index.value.(*list).kind == "list" {
			if names, ok := in.labels(in.newList("list", distinctValues(repeated)...)); ok {
				return in.opaqueResult("__getitem__", v.node, reading(append(names, pipeline.Level(0))...), callWith(index.value))
			}
		}
	}
	return in.unmodelledMethod(t, "__getitem__", callWith(index.value))
}

// filter keeps the rows of t that pass a mask. at is nil where the code must not be edited.
func (in *interpreter) filter(t *table, mask argument, at *edit.Filter) *table {
	v := in.consumeView(t)
	e := in.aligned(mask, v.node)
	if v.expr != nil && v.expr.Form != pipeline.ColumnRef {
		e = onValues(e, v.expr)
		v = viewOf(in.materialize(v))
		mask.node = nil
	}
	if e != nil && e.Size() > 2*scalar.MaxLength {
		in.reveal(mask.value, "a mask too large to follow")
		e = in.opaqueColumn()
	} else if e == nil {
		in.reveal(mask.value, "a mask from another table")
		e = in.opaqueColumn()
	}
	filter := &ops.Filter{}
	var codes []python.Expr
	var split func(*pipeline.Expr, python.Expr)
	split = func(e *pipeline.Expr, code python.Expr) {
		if both, ok := code.(*python.BinOp); ok && both.Op == "&" && e.Is("&") && len(e.Args) == 2 {
			split(e.Args[0], both.Left)
			split(e.Args[1], both.Right)
			return
		}
		filter.Tests, codes = append(filter.Tests, e), append(codes, code)
	}
	split(e, mask.node)
	v.node = in.add(filter, v.node)
	result := in.newTable(v)
	if at != nil && in.quiet() && !in.readsHelperParameter(e) {
		at.Tests, at.Joined, at.Removal = codes, mask.node, in.removal(t, result)
		v.node.Origin = at
	}
	return result
}

// onValues writes a mask over a Series of its own, if it reads nothing but that Series and the labels.
func onValues(mask, series *pipeline.Expr) *pipeline.Expr {
	if mask == nil {
		return nil
	}
	var visit func(*pipeline.Expr) *pipeline.Expr
	visit = func(e *pipeline.Expr) *pipeline.Expr {
		name, isColumn := e.Column()
		switch {
		case e.Equal(series):
			return valuesColumn
		case isColumn && !name.IsLevel(), e.Form == pipeline.Window, e.OfRows(), e.Size() > pipeline.MaxExprSize:
			return nil
		}
		args := make([]*pipeline.Expr, len(e.Args))
		for i, arg := range e.Args {
			if args[i] = visit(arg); args[i] == nil {
				return nil
			}
		}
		return e.WithArgs(args...)
	}
	return visit(mask)
}

// parts splits loc's key into its rows and its columns, which are nil when left out.
func (x *indexer) parts(in *interpreter, index argument) (rows, columns argument) {
	values, ok := in.known(index.value)
	if !ok || index.value.(*list).kind != "tuple" || index.value.(*list).lazy || len(values) != 2 || in.refreshView(x.of).kind != frameView {
		return index, argument{}
	}
	rows, columns = argument{value: in.decided(values[0])}, argument{value: in.decided(values[1])}
	if pair, ok := index.node.(*python.Tuple); ok && len(pair.Elts) == 2 {
		rows.node = pair.Elts[0]
	}
	return rows, columns
}

// listsRows reports whether a key is sure to pick rows, and not one row or a column too.
func (in *interpreter) listsRows(key value) bool {
	switch key := key.(type) {
	case *table:
		return in.refreshView(key).expr != nil || key.labelsOf != nil || key.listsLabels
	case *list:
		return key.kind == "list" && in.asData(key) != nil
	case *data:
		return key.kind == "list" && key.expr != nil && key.expr.Form == pipeline.Result
	}
	return false
}

func (in *interpreter) isPosition(key value) bool {
	e, ok := key.(*pipeline.Expr)
	return ok && e.PyTypes == pipeline.PyInt
}

func isTuple(v value) bool {
	l, ok := v.(*list)
	return ok && l.kind == "tuple" && !l.lazy
}

func isWholeSlice(v value) bool {
	part, ok := v.(*sliceValue)
	return ok && part.whole()
}

func (x *indexer) subscript(in *interpreter, index argument, site *python.Subscript) value {
	t := x.of
	rows, columns := x.parts(in, index)
	written := rows.node
	rows = in.resolved(rows, t)
	v := in.refreshView(t)
	allColumns := columns.value == nil || isWholeSlice(columns.value)
	name, isLabel := label(columns.value)
	names, isList := in.labels(columns.value)
	byLabel := x.kind == "loc" || x.kind == "at"
	_, isSlice := rows.value.(*sliceValue)
	_, isPosition := scalar.Int(rows.value)
	reads := everything()
	var picked *table
	switch {
	case v.kind > seriesView || !allColumns && (!byLabel || !isList):
	case x.kind == "loc" && in.isMask(rows.value):
		var at *edit.Filter
		if site != nil && x.site != nil && site.Contains(x.site.Range()) && written != nil {
			at = &edit.Filter{Whole: site, Receiver: x.site, Mask: written, Selects: !allColumns}
		}
		picked = in.filter(t, rows, at)
	case isWholeSlice(rows.value) && isLabel:
		return in.columnOf(t, name)
	case isWholeSlice(rows.value):
		picked = in.tableOf(&ops.Copy{}, in.nodeOf(t)).sharing(t)
	case isSlice && in.consume(rows.value), in.listsRows(rows.value) && (x.kind == "loc" || x.kind == "iloc"):
		reads = reading()
		if byLabel || !isSlice {
			reads = reading(pipeline.Level(0))
		}
		picked = in.someRows(x.kind+".__getitem__", in.nodeOf(t), reads, callWith(rows.value)).sharing(t)
	case v.kind == seriesView && !byLabel && isPosition && v.columnType().Plain && v.columnType().Kind != pipeline.List:
		step := ops.Method{Name: x.kind + ".__getitem__", Reads: []pipeline.Required{reading(pipeline.Values)}}
		return resultOf(in.method(step, in.nodeOf(t), callWith(rows.value)), pipeline.PyTypesOf(v.columnType()))
	case v.kind == frameView && x.kind == "iloc" && columns.value == nil && in.isPosition(rows.value):
		one := in.newRow(t, true)
		in.readRows(one)
		return one
	case !allColumns && (len(v.node.Schema.Index) == 1 || x.kind == "loc" && isTuple(rows.value)):
		// Under several levels, any other pair of keys may be one row's labels.
		reads = reading(append(names, pipeline.Level(0))...)
		// pandas may take the row first, whose other cells then decide the type.
		pipeline.ObserveRow(false, names, v.node.Schema, &reads)
	}
	switch {
	case picked == nil:
		if columns.value != nil {
			rows.value = in.newList("tuple", rows.value, columns.value)
		}
		if in.mayRun(columns.value, 0) {
			reads = everything()
		}
		return in.opaqueResult(x.kind+".__getitem__", in.nodeOf(t), reads, callWith(rows.value)).sharing(t)
	case allColumns:
		return picked
	case isLabel:
		column := in.columnOf(picked, name)
		in.inherit(picked, column)
		return column
	}
	selected := in.tableOf(selection(names, columns.value), in.nodeOf(picked))
	in.inherit(picked, selected)
	return selected
}

// inherit makes a change of result count as one of the filtered table that it was cut from.
func (in *interpreter) inherit(filtered, result *table) {
	result.takenFrom = append(result.takenFrom, filtered)
}
