package pandas

import (
	"magicpush/frontend/pandas/edit"
	"magicpush/frontend/pandas/tables"
	"magicpush/frontend/python"
	"magicpush/frontend/python/interp"
	"magicpush/frontend/python/scalar"
	"magicpush/pipeline"
	"magicpush/pipeline/ops"
)

// indexer is table.loc, .iloc, .at or .iat.
type indexer struct {
	of   *tables.Table
	kind string
	// site is the code of the table.
	site python.Expr
}

func (x *indexer) Parts() []interp.Value { return []interp.Value{x.of} }

// resolved calls a function that stands for a key or a value.
func (an *analyzer) resolved(arg interp.Argument, t *tables.Table) interp.Argument {
	if !interp.IsCallable(arg.Value) {
		return arg
	}
	result := interp.Argument{Value: an.Py.Invoke(arg.Value, interp.CallWith(t))}
	if lambda, ok := arg.Node.(*python.Lambda); ok {
		result.Node = lambda.Body
	}
	return result
}

// isMask reports whether a value is sure to select rows.
func (an *analyzer) isMask(v interp.Value) bool {
	t, ok := v.(*tables.Table)
	if !ok || an.RefreshView(t).Expr == nil {
		return false
	}
	e := an.CachedView(t).Expr
	return an.CachedView(t).ColumnType().Kind == pipeline.Bool || e.Is("&") || e.Is("|") || e.Is("~")
}

func (an *analyzer) tableSubscript(t *tables.Table, index interp.Argument, site *python.Subscript) interp.Value {
	written := index.Node
	index = an.resolved(index, t)
	v := an.RefreshView(t)
	name, isLabel := tables.Label(index.Value)
	names, isList := an.Labels(index.Value)
	part, isSlice := index.Value.(*interp.SliceValue)
	switch {
	case v.Kind > tables.Series:
	case an.isMask(index.Value):
		var at *edit.Filter
		if site != nil {
			at = &edit.Filter{Whole: site, Receiver: site.Value, Mask: written}
		}
		result := an.filter(t, index, at)
		if n := an.CachedView(result).Node; v.Kind == tables.Frame {
			filter := n.Op.(*ops.Filter)
			filter.Brackets = ops.MayPickColumns(filter.Mask(), n.Inputs[0])
		}
		return result
	case isSlice && v.Node.Schema.Index != nil && slicesByPosition(v.Node.Schema.Index[0].Type.Kind) && tables.FirstRows(part) != nil:
		return an.TableOf(&ops.Head{Count: tables.FirstRows(part)}, an.NodeOf(t)).Sharing(t)
	case isSlice && an.Py.Consume(part):
		return an.SomeRows("__getitem__", an.NodeOf(t), tables.Reading(pipeline.Level(0)), interp.CallWith(part)).Sharing(t)
	case v.Kind == tables.Series:
		if value := an.firstMode(t, index); value != nil {
			return value
		}
	case isLabel:
		an.bySubscript++
		return an.ColumnNamed(t, name, index.Value)
	case isList:
		return an.TableOf(tables.Selection(names, index.Value), v.Node)
	default:
		if result := an.reordered(t, index.Value); result != nil {
			return result
		}
		if repeated, ok := an.Py.KnownItems(index.Value); ok && index.Value.(*interp.List).Kind == "list" {
			if names, ok := an.Labels(an.Py.NewList("list", interp.DistinctValues(repeated)...)); ok {
				return an.OpaqueResult("__getitem__", v.Node, tables.Reading(append(names, pipeline.Level(0))...), interp.CallWith(index.Value))
			}
		}
	}
	return an.unmodelledMethod(t, "__getitem__", interp.CallWith(index.Value))
}

// filter keeps the rows of t that pass a mask. at is nil where the code must not be edited.
func (an *analyzer) filter(t *tables.Table, mask interp.Argument, at *edit.Filter) *tables.Table {
	v := an.ConsumeView(t)
	e := an.Aligned(mask, v.Node)
	if v.Expr != nil && v.Expr.Form != pipeline.ColumnRef {
		e = tables.OnValues(e, v.Expr)
		v = tables.ViewOf(an.Materialize(v))
		mask.Node = nil
	}
	if e != nil && e.Size() > 2*scalar.MaxLength {
		an.Py.Reveal(mask.Value, "a mask too large to follow")
		e = an.OpaqueColumn()
	} else if e == nil {
		an.Py.Reveal(mask.Value, "a mask from another table")
		e = an.OpaqueColumn()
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
	split(e, mask.Node)
	v.Node = an.Add(filter, v.Node)
	result := an.NewTable(v)
	if at != nil && an.Py.IsQuiet() && !an.Py.ReadsHelperParameter(e) {
		at.Tests, at.Joined, at.Removal = codes, mask.Node, an.Removal(t, result)
		v.Node.Origin = at
	}
	return result
}

// parts splits loc's key into its rows and its columns, which are nil when left out.
func (x *indexer) parts(an *analyzer, index interp.Argument) (rows, columns interp.Argument) {
	values, ok := an.Py.KnownItems(index.Value)
	if !ok || index.Value.(*interp.List).Kind != "tuple" || index.Value.(*interp.List).Lazy || len(values) != 2 || an.RefreshView(x.of).Kind != tables.Frame {
		return index, interp.Argument{}
	}
	rows, columns = interp.Argument{Value: an.Py.Resolve(values[0])}, interp.Argument{Value: an.Py.Resolve(values[1])}
	if pair, ok := index.Node.(*python.Tuple); ok && len(pair.Elts) == 2 {
		rows.Node = pair.Elts[0]
	}
	return rows, columns
}

// listsRows reports whether a key is sure to pick rows, and not one row or a column too.
func (an *analyzer) listsRows(key interp.Value) bool {
	switch key := key.(type) {
	case *tables.Table:
		return an.RefreshView(key).Expr != nil || key.LabelsOf != nil || key.ListsLabels
	case *interp.List:
		return key.Kind == "list" && an.Py.AsData(key) != nil
	case *interp.Data:
		return key.Kind == "list" && key.Expr != nil && key.Expr.Form == pipeline.Result
	}
	return false
}

func (an *analyzer) isPosition(key interp.Value) bool {
	e, ok := key.(*pipeline.Expr)
	return ok && e.PyTypes == pipeline.PyInt
}

// slicesByPosition reports whether [:n] counts rows under such labels. In pandas 2 it compares with floats.
func slicesByPosition(labels pipeline.Kind) bool {
	return labels == pipeline.Int || labels == pipeline.Text || labels == pipeline.Time
}

// holdsSingleValues reports whether a cell counts as one value. In a function, one of unknown type does: see cellValue.
func (an *analyzer) holdsSingleValues(t pipeline.Type) bool {
	return t.Kind != pipeline.List && (t.Plain || an.Py.InGroupCallback() && !an.CopiesConstants)
}

func isWholeSlice(v interp.Value) bool {
	part, ok := v.(*interp.SliceValue)
	return ok && part.Whole()
}

func (x *indexer) subscript(an *analyzer, index interp.Argument, site *python.Subscript) interp.Value {
	t := x.of
	rows, columns := x.parts(an, index)
	written := rows.Node
	rows = an.resolved(rows, t)
	v := an.RefreshView(t)
	allColumns := columns.Value == nil || isWholeSlice(columns.Value)
	name, isLabel := tables.Label(columns.Value)
	names, isList := an.Labels(columns.Value)
	byLabel := x.kind == "loc" || x.kind == "at"
	_, isSlice := rows.Value.(*interp.SliceValue)
	_, isPosition := scalar.Int(rows.Value)
	reads := tables.Everything()
	var picked *tables.Table
	switch {
	case v.Kind > tables.Series || !allColumns && (!byLabel || !isList):
	case x.kind == "loc" && an.isMask(rows.Value):
		var at *edit.Filter
		if site != nil && x.site != nil && site.Contains(x.site.Range()) && written != nil {
			at = &edit.Filter{Whole: site, Receiver: x.site, Mask: written, Selects: !allColumns}
		}
		picked = an.filter(t, rows, at)
	case isWholeSlice(rows.Value) && isLabel:
		return an.ColumnOf(t, name)
	case isWholeSlice(rows.Value):
		picked = an.TableOf(&ops.Copy{}, an.NodeOf(t)).Sharing(t)
	case x.kind == "iloc" && tables.FirstRows(rows.Value) != nil:
		picked = an.TableOf(&ops.Head{Count: tables.FirstRows(rows.Value)}, an.NodeOf(t)).Sharing(t)
	case isSlice && an.Py.Consume(rows.Value), an.listsRows(rows.Value) && (x.kind == "loc" || x.kind == "iloc"):
		reads = tables.Reading()
		if byLabel || !isSlice {
			reads = tables.Reading(pipeline.Level(0))
		}
		picked = an.SomeRows(x.kind+".__getitem__", an.NodeOf(t), reads, interp.CallWith(rows.Value)).Sharing(t)
	case v.Kind == tables.Series && !byLabel && isPosition && an.holdsSingleValues(v.ColumnType()):
		step := ops.Method{Name: x.kind + ".__getitem__", Reads: []pipeline.Required{tables.Reading(pipeline.Values)}}
		return tables.ResultOf(an.AddMethod(step, an.NodeOf(t), interp.CallWith(rows.Value)), pipeline.PyTypesOf(v.ColumnType()))
	case v.Kind == tables.Frame && x.kind == "iloc" && columns.Value == nil && an.isPosition(rows.Value):
		one := an.newRow(t, true)
		an.readRows(one)
		return one
	case !allColumns && (len(v.Node.Schema.Index) == 1 || x.kind == "loc" && interp.IsTuple(rows.Value)):
		// Under several levels, any other pair of keys may be one row's labels.
		reads = tables.Reading(append(names, pipeline.Level(0))...)
		// pandas may take the row first, whose other cells then decide the type.
		pipeline.ObserveRow(false, names, v.Node.Schema, &reads)
	}
	switch {
	case picked == nil:
		if columns.Value != nil {
			rows.Value = an.Py.NewList("tuple", rows.Value, columns.Value)
		}
		if an.Py.MayRun(columns.Value, 0) {
			reads = tables.Everything()
		}
		return an.OpaqueResult(x.kind+".__getitem__", an.NodeOf(t), reads, interp.CallWith(rows.Value)).Sharing(t)
	case allColumns:
		return picked
	case isLabel:
		column := an.ColumnOf(picked, name)
		an.inherit(picked, column)
		return column
	}
	selected := an.TableOf(tables.Selection(names, columns.Value), an.NodeOf(picked))
	an.inherit(picked, selected)
	return selected
}

// inherit makes a change of result count as one of the filtered table that it was cut from.
func (an *analyzer) inherit(filtered, result *tables.Table) {
	result.TakenFrom = append(result.TakenFrom, filtered)
}
