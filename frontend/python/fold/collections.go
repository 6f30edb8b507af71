package fold

import (
	"slices"

	"magicpush/frontend/python/interp"
	"magicpush/pipeline"
)

// A list, set or dict that starts empty and only grows is one variable of a fold, its trace. That is None while
// nothing is added, and then a number that stands for the whole content. Each addition gives an unknown function of
// the state and the row, as does each look into the content, so equal traces are all that a proof knows of it.

// collection is what such a container may hold.
type collection struct {
	// item stands for any item or value so far, and has all their types. It is nil while there is none.
	item    *pipeline.Expr
	pyTypes pipeline.PyTypes
	// started is set once a pass has begun with the trace in place.
	started bool
}

func isEmpty(content interp.Value) bool {
	switch content := content.(type) {
	case *interp.Items:
		return !content.Open && len(content.Values) == 0
	case *interp.Entries:
		return !content.Open && len(content.Values) == 0
	}
	return false
}

func valuesIn(content interp.Value) (values []interp.Value, grown bool) {
	switch content := content.(type) {
	case *interp.Items:
		return content.Values, content.Grown
	case *interp.Entries:
		return content.Values, content.Grown
	}
	return nil, false
}

// widen takes in the types of what a pass has added, and reports whether another pass is needed.
func (c *collection) widen(cell *interp.Cell, ends []interp.Path) bool {
	before := c.pyTypes
	var number *pipeline.Expr
	for _, end := range ends {
		values, _ := valuesIn(cell.At(end.Time))
		for _, v := range values {
			e, ok := v.(*pipeline.Expr)
			if !ok || e == c.item {
				continue
			}
			c.pyTypes |= e.PyTypes.Union(e.PyTypes)
			if e.PyTypes&pipeline.PyNumber == 0 {
				continue
			}
			if number != nil && !number.Equal(e) || e.Has(pipeline.State, pipeline.Opaque) {
				c.pyTypes |= pipeline.PyInt | pipeline.PyFloat // they need not come from one column
			}
			number = e
		}
	}
	return !c.started || c.pyTypes != before
}

// collected is content that has the given trace.
func (f *folder) collected(v *carried, trace *pipeline.Expr) interp.Value {
	var values []interp.Value
	if v.collects.started = true; v.collects.pyTypes != 0 {
		v.collects.item = f.Fresh(v.collects.pyTypes)
		values = []interp.Value{v.collects.item}
	}
	return f.traced(v.content, values, trace)
}

// traced makes content of the same sort as some other.
func (f *folder) traced(like interp.Value, values []interp.Value, trace *pipeline.Expr) interp.Value {
	var content interp.Value = &interp.Items{Values: values, Open: true}
	if _, isDict := like.(*interp.Entries); isDict {
		keys := slices.Repeat([]*pipeline.Expr{f.Fresh(pipeline.PyOther)}, len(values))
		content = &interp.Entries{Keys: keys, Values: values, Open: true}
	}
	f.traces[content] = trace
	f.NoteEmpty(content, pipeline.Py("is None", pipeline.PyBool, trace))
	return content
}

// traceOf is nil for content that may have lost an item, or that holds more than single values.
func (f *folder) traceOf(content interp.Value) *pipeline.Expr {
	if values, grown := valuesIn(content); f.traces[content] == nil && grown && interp.All[*pipeline.Expr](values) {
		f.traces[content] = f.Fresh(pipeline.PyInt)
	}
	return f.traces[content]
}

// joined is the content of a list or dict on whichever path the body takes, or nil.
func (f *folder) joined(paths []interp.Path) interp.Value {
	if content := joinedFields(paths); content != nil {
		return content
	}
	var trace *pipeline.Expr
	var all []interp.Value
	for _, path := range slices.Backward(paths) {
		values, _ := valuesIn(path.Result)
		own := f.traceOf(path.Result)
		if own == nil {
			return nil
		}
		if all = pipeline.Union(all, values...); trace != nil {
			own = pipeline.If(path.Condition, own, trace)
		}
		trace = own
	}
	return f.traced(paths[0].Result, all, trace)
}
