package interp

import (
	"slices"

	"magicpush/frontend/python/scalar"
	"magicpush/pipeline"
)

// maxAlways bounds the values that are recorded of a function of cells.
const maxAlways = 64

// MayFail records a value that a function computes, whether or not it is used. For a function of cells it records
// only those of every path, whose errors nothing catches.
func (in *Interpreter) MayFail(e *pipeline.Expr) {
	if run := in.callback; in.InGroupCallback() {
		condition := pipeline.True
		for frame := in.frame; frame != nil && frame != run.caller; frame = frame.caller {
			condition = scalar.And(condition, frame.condition())
			for _, earlier := range frame.returns {
				condition = scalar.And(condition, scalar.Not(earlier.Condition))
			}
		}
		run.Steps = append(run.Steps, pipeline.If(condition, e, scalar.None))
	} else if run != nil && in.branch == run.branch && in.guarded == 0 && len(run.Steps) < maxAlways {
		run.Steps = append(run.Steps, e)
	}
}

// MayRun reports whether a library could call a value, or a part of it.
func (in *Interpreter) MayRun(v Value, depth int) bool {
	switch v.(type) {
	case *Function, *BoundFunction, *Method, *Unknown, *Instance, *class, *Either:
		return true
	}
	return depth > MaxCallDepth || slices.ContainsFunc(in.Parts(v), func(part Value) bool { return in.MayRun(part, depth+1) })
}

// RunsCode reports whether a library could call any of the arguments.
func (in *Interpreter) RunsCode(c *Call) bool {
	return slices.ContainsFunc(c.Values(), func(v Value) bool { return in.MayRun(v, 0) })
}

// Callback is one symbolic run of a function that a library calls for each cell, row or group.
type Callback struct {
	Born int
	// ofGroup is set for a function of groups, and Steps are the values that it computes.
	ofGroup bool
	Steps   []*pipeline.Expr
	caller  *Frame
	// branch is the one in which it began.
	branch int
	// Fold is set while the body of a fold runs. It joins what only a fold follows through branches, or returns nil.
	Fold func([]Path) Value
	// empty holds the condition under which some content, or plain data, has no items.
	empty map[Value]*pipeline.Expr
}

// RunCallback runs a call that a library makes any number of times. It reports whether that has no effects, and
// lists the values that MayFail has recorded.
func (in *Interpreter) RunCallback(ofGroup bool, call func()) (pure bool, steps []*pipeline.Expr) {
	outer, dialect, effects, gaps, branch, raises := in.callback, in.dialect, in.effects, len(in.gaps), in.branch, in.raises
	run := &Callback{Born: in.Now(), ofGroup: ofGroup, caller: in.frame}
	in.callback, in.dialect = run, nil
	in.repeat(func() bool {
		run.Steps, run.branch = nil, in.branch
		call()
		return true
	})
	in.callback, in.dialect, in.branch, in.raises = outer, dialect, branch, raises
	if pure = in.effects == effects && !in.ChangedSince(run.Born); pure {
		in.gaps = in.gaps[:gaps]
	} else {
		in.effects++
	}
	return pure, run.Steps
}

// Callback is the innermost function that a library is calling, or nil.
func (in *Interpreter) Callback() *Callback { return in.callback }

// InGroupCallback reports whether that is a function of groups.
func (in *Interpreter) InGroupCallback() bool { return in.callback != nil && in.callback.ofGroup }

// NameOf names a function in a sentence.
func NameOf(v Value) string {
	switch v := v.(type) {
	case *Function:
		return v.Name
	case *BoundFunction:
		return NameOf(v.Function)
	case Library:
		return string(v)
	case *Unknown:
		return v.Title()
	}
	return "a function"
}

// RunsOncePerGroup reports whether the running code lies in a function of groups, and in no branch, loop or fold of it.
func (in *Interpreter) RunsOncePerGroup() bool {
	if !in.InGroupCallback() || in.callback.Fold != nil {
		return false
	}
	for frame := in.frame; frame != in.callback.caller; frame = frame.caller {
		if len(frame.path)+len(frame.skipped)+len(frame.returns) > 0 || frame.loop != nil {
			return false
		}
	}
	return true
}

// NoteEmpty records exactly when a container, as it is now, has no items. It lasts for the running function.
func (in *Interpreter) NoteEmpty(v Value, condition *pipeline.Expr) {
	if in.callback.empty == nil {
		in.callback.empty = map[Value]*pipeline.Expr{}
	}
	in.callback.empty[contentOf(v)] = condition
}

// EmptyWhen is the condition of NoteEmpty, or nil if there is none or the container may have changed.
func (in *Interpreter) EmptyWhen(v Value) *pipeline.Expr {
	if in.callback == nil || in.callback.empty == nil || contentOf(v) == nil {
		return nil
	}
	return in.callback.empty[contentOf(v)]
}

// contentOf is a value that stands for what a container holds now, or nil.
func contentOf(v Value) Value {
	switch v := v.(type) {
	case *Items, *Entries:
		return v
	case *List:
		if !v.Escaped {
			return v.Content.Value
		}
	case *Dict:
		if !v.Escaped {
			return v.Content.Value
		}
	case *Data:
		if v.ChangedAt == 0 && !v.Once {
			return v
		}
	}
	return nil
}
