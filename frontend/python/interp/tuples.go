package interp

import (
	"slices"

	"magicpush/frontend/python/scalar"
	"magicpush/pipeline"
)

// maybeTuple is a tuple of single values, or None.
type maybeTuple struct {
	absent *pipeline.Expr
	items  []*pipeline.Expr
}

// Flattened gives the single values of a variable, and whether they are a tuple's. A tuple starts with whether it is None.
func (in *Interpreter) Flattened(v Value) (parts []*pipeline.Expr, tuple bool) {
	switch v := v.(type) {
	case *pipeline.Expr:
		return []*pipeline.Expr{v}, false
	case *maybeTuple:
		return append([]*pipeline.Expr{v.absent}, v.items...), true
	case *List:
		content, _ := v.Content.Value.(*Items)
		if v.Kind != "tuple" || content == nil || content.Open || len(content.Values) == 0 || !All[*pipeline.Expr](content.Values) {
			return nil, false
		}
		parts = []*pipeline.Expr{pipeline.False}
		for _, item := range content.Values {
			parts = append(parts, item.(*pipeline.Expr))
		}
		return parts, true
	}
	return nil, false
}

// AsTuple is flattened for a value that is a tuple of a given length, or None.
func (in *Interpreter) AsTuple(v Value, like []*pipeline.Expr) []*pipeline.Expr {
	if scalar.Is(v, nil) {
		parts := []*pipeline.Expr{pipeline.True}
		for _, item := range like[1:] {
			parts = append(parts, scalar.Placeholder(item.PyTypes))
		}
		return parts
	}
	if parts, tuple := in.Flattened(v); tuple && len(parts) == len(like) {
		return parts
	}
	return nil
}

// joinedTuples is the tuple, or None, of whichever path a function of a group takes. It is nil for other values.
func (j *joiner) joinedTuples(paths []Path) Value {
	var like []*pipeline.Expr
	for _, path := range paths {
		if parts, tuple := j.Flattened(path.Result); tuple {
			like = parts
		}
	}
	if like == nil || j.callback == nil {
		return nil
	}
	var joined []*pipeline.Expr
	for _, path := range slices.Backward(paths) {
		parts := j.AsTuple(path.Result, like)
		if parts == nil {
			return nil
		}
		for i := range joined {
			parts[i] = pipeline.If(path.Condition, parts[i], joined[i])
		}
		joined = parts
	}
	return j.TupleOf(joined)
}

// TupleOf is the tuple, or perhaps None, whose Flattened parts are given.
func (in *Interpreter) TupleOf(parts []*pipeline.Expr) Value {
	if parts[0].Equal(pipeline.False) {
		return in.NewList("tuple", AsValues(parts[1:])...)
	}
	return &maybeTuple{absent: parts[0], items: parts[1:]}
}

// present is the tuple for code that raises on None.
func (t *maybeTuple) present(in *Interpreter) *List {
	in.MayFail(pipeline.If(t.absent, in.Fresh(pipeline.PyOther), scalar.None))
	return in.NewList("tuple", AsValues(t.items)...)
}

// IsTuple reports whether v is a real tuple.
func IsTuple(v Value) bool {
	l, ok := v.(*List)
	return ok && l.Kind == "tuple" && !l.Lazy
}
