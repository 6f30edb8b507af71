package tables

import (
	"slices"
	"strings"

	"magicpush/frontend/python/fold"
	"magicpush/frontend/python/interp"
	"magicpush/frontend/python/scalar"
	"magicpush/pipeline"
	"magicpush/pipeline/ops"
)

// This file tells the names, types and rows of what some calls give. None of it needs the analyzer.

func ReducedTypes(function string, input pipeline.Type, hasRows bool) pipeline.PyTypes {
	t, _ := pipeline.AggregateType(function, input)
	switch {
	case pipeline.Aggregates[function].Counts:
		return pipeline.PyInt
	case function == "any" || function == "all":
		return pipeline.PyBool
	case !t.Plain:
		return pipeline.PyOther
	case (function == "min" || function == "max") && t.Kind != pipeline.Float && (!hasRows || !t.Kind.Numeric()):
		return pipeline.PyTypesOf(t) | pipeline.PyNaN // of no rows
	}
	return pipeline.PyTypesOf(t)
}

// UnderOtherNames describes a frame whose columns have got names that are not known.
func UnderOtherNames(schema *pipeline.Schema) *pipeline.Schema {
	renamed := &pipeline.Schema{Open: true, Index: schema.Index, UniqueLabels: schema.UniqueLabels}
	text := pipeline.Type{Logic: pipeline.NaNLogic, Plain: true, NeverNone: true, Guessed: true}
	isOther := func(t pipeline.Type) bool {
		t.Kind, t.Dtype = pipeline.Unknown, ""
		return t != text
	}
	if (!schema.Open || !isOther(schema.Rest)) &&
		!slices.ContainsFunc(schema.Columns, func(c *pipeline.Column) bool { return isOther(c.Type) }) {
		renamed.Rest = text // all are as a text file gives them
	}
	return renamed
}

// GroupNames lists the columns that the groups of a pattern become.
func GroupNames(pattern string) (names []pipeline.Name, ok bool) {
	inClass := false
	for i := 0; i < len(pattern); i++ {
		switch rest := pattern[i:]; {
		case rest[0] == '\\':
			i++
		case inClass:
			inClass = rest[0] != ']'
		case strings.HasPrefix(rest, "[]"), strings.HasPrefix(rest, "[^]"):
			return nil, false
		case rest[0] == '[':
			inClass = true
		case strings.HasPrefix(rest, "(?P<"):
			name, _, _ := strings.Cut(rest[len("(?P<"):], ">")
			names = append(names, pipeline.Name(name))
		case strings.HasPrefix(rest, "(?"):
			if len(rest) < 3 || !strings.Contains(":=!<", rest[2:3]) {
				return nil, false
			}
		case rest[0] == '(':
			names = append(names, pipeline.Numbered(len(names)))
		}
	}
	return names, true
}

// ColumnBehind finds the column of the grouped table whose dtype a value in a function has.
func ColumnBehind(f *pipeline.Func) fold.ColumnOf {
	return func(leaf *pipeline.Expr, in *pipeline.Fold) (pipeline.Name, bool) {
		for _, n := range f.Body {
			var cell *pipeline.Expr
			switch reduce, _ := n.Op.(*ops.Reduce); {
			case leaf.Form == pipeline.Argument && reduce != nil && in != nil && reduce.Fold == in:
				cell = reduce.Expr.Args[leaf.ID]
			case leaf.Form == pipeline.Result && leaf.Node == n && reduce != nil:
				cell = reduce.Expr
			case leaf.Form == pipeline.Result && leaf.Node == n && strings.HasSuffix(n.Op.Title(), " subscript"):
				cell = ValuesColumn
			default:
				continue
			}
			for n = n.Inputs[0]; cell != nil && cell.Form == pipeline.ColumnRef && n != f.Param; {
				cell, n = n.CellOf(pipeline.Name(cell.Name))
			}
			if cell == nil || cell.Form != pipeline.ColumnRef {
				return "", false
			}
			return cell.Column()
		}
		return "", false
	}
}

// PlainHeader reports whether the columns of a table are sure to have no name of their own, as a pivot's do.
func PlainHeader(n *pipeline.Node) bool {
	for range MaxAlignment {
		switch op := n.Op.(type) {
		case *ops.Read, *ops.Melt:
			return true
		case *ops.Aggregate, *ops.Compute, *ops.Copy, *ops.Dedupe, *ops.Drop, *ops.DropNulls, *ops.Dummies, *ops.Each, *ops.Explode,
			*ops.Filter, *ops.GroupFilter, *ops.Head, *ops.Reindex, *ops.Rename, *ops.RenameAxis, *ops.ResetIndex, *ops.Select,
			*ops.SetIndex, *ops.Slot, *ops.Sort, *ops.Stack, *ops.ToSeries, *ops.TopK, *ops.ValueCounts:
		// These give the columns no name that their input's do not have.
		case *ops.Method:
			if !op.Passes {
				return false
			}
		case *ops.Join:
			if !PlainHeader(n.Inputs[pipeline.Right]) {
				return false
			}
		default:
			return false
		}
		n = n.Inputs[0]
	}
	return false
}

// OperatorType is the type of an operator's result on Series that pandas aligns.
func OperatorType(operator string, views []View) pipeline.Type {
	masks := !slices.ContainsFunc(views, func(v View) bool { return v.ColumnType().Kind != pipeline.Bool })
	if pipeline.Mirrored[operator] != "" || masks && (operator == "&" || operator == "|") {
		return pipeline.Type{Kind: pipeline.Bool, Plain: true}
	}
	return pipeline.Type{}
}

// OnValues writes a mask over a Series of its own, if it reads nothing but that Series and the labels.
func OnValues(mask, series *pipeline.Expr) *pipeline.Expr {
	if mask == nil {
		return nil
	}
	var visit func(*pipeline.Expr) *pipeline.Expr
	visit = func(e *pipeline.Expr) *pipeline.Expr {
		name, isColumn := e.Column()
		switch {
		case e.Equal(series):
			return ValuesColumn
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

// FirstRows is the n of [:n] and [0:n], or nil.
func FirstRows(key interp.Value) *pipeline.Expr {
	part, ok := key.(*interp.SliceValue)
	if !ok {
		return nil
	}
	is := func(v interp.Value, want any) bool { return scalar.Is(v, want) && interp.SettingOf(v) == nil }
	count := scalar.AsConstant(part.Upper)
	if count == nil || count.PyTypes != pipeline.PyInt || !is(part.Step, nil) || !is(part.Lower, nil) && !is(part.Lower, int64(0)) {
		return nil
	}
	return count
}
