package interp

import (
	"slices"

	"magicpush/pipeline"
)

// How many items a named list or dict has is a setting too: the user may fill one that is empty, or empty one.

// mayGrow reports whether v is a named container of plain values.
func (in *Interpreter) mayGrow(v Value) bool {
	l, isList := v.(*List)
	d, isDict := v.(*Dict)
	return (isList && l.Named || isDict && d.Named) && in.listing == 0 && in.ToExpr(v) != nil
}

// hasItems is bool(v) for a container with that many items today.
func (in *Interpreter) hasItems(v Value, length int) *pipeline.Expr {
	if !in.mayGrow(v) {
		return pipeline.Const(length > 0)
	}
	return in.Undecided(pipeline.Const(length > 0), "truth", in.ToExpr(v))
}

// Length is len(v) for a container with that many items today.
func (in *Interpreter) Length(v Value, length int) *pipeline.Expr {
	if !in.mayGrow(v) {
		return pipeline.Const(int64(length))
	}
	return NewSetting(pipeline.Const(int64(length)), in.SettingID(in.SettingID(0, v), length), Setting{})
}

// itemsOf is the sequence of a container's known items. Of a named one without items, nothing is known.
func (in *Interpreter) itemsOf(v Value, items []Value) *Sequence {
	mayGrow := in.mayGrow(v)
	if mayGrow && len(items) == 0 {
		return &Sequence{Next: func() Value { return in.Fresh(pipeline.PyOther) }}
	}
	return &Sequence{Values: items, Known: true, mayGrow: mayGrow}
}

// furtherTurns runs a loop's body for the items that an edit may add, if its turns since a time have changed what was
// there before them. The last item stands for those. It reports whether one of them may break off.
func (in *Interpreter) furtherTurns(over *Sequence, start int, body func(Value) bool) (breaks bool) {
	carriesOver := func(c *Cell) bool {
		switch before := c.At(start); before.(type) {
		case nil, *Items, *Entries:
			return false
		default:
			return c.Born < start && !SameValue(before, c.Value)
		}
	}
	return over.mayGrow && slices.ContainsFunc(in.Touched(start), carriesOver) &&
		in.repeat(func() bool { return body(in.Resolve(over.Values[len(over.Values)-1])) })
}
