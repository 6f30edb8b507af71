package interp

import "magicpush/pipeline"

// EachReference visits a table once for each place that refers to it. found must not start another walk.
func (in *Interpreter) EachReference(found func(Table)) {
	w := &referenceWalk{in: in, id: in.walks + 1, seen: map[any]bool{}, found: found}
	in.walks++
	for frame := in.frame; frame != nil; frame = frame.caller {
		w.scope(frame.scope)
		w.values(frame.inFlight)
	}
	for _, m := range in.modules {
		if m != nil {
			w.scope(m.scope)
		}
	}
}

// referenceWalk visits all that the script can reach.
type referenceWalk struct {
	in    *Interpreter
	id    int
	seen  map[any]bool
	found func(Table)
}

// mark is what walks remember of an object. One runs for most statements, and each turn of an unrolled loop adds
// an alternative to its variables, so without this a loop would take the square of its turns.
type mark struct {
	lastWalk int
	// barrenUntil exceeds the heap's generation while the object is known to lead to no table.
	barrenUntil int
}

// object visits the parts of v once. content is the cell that holds them, or nil if they never change.
func (w *referenceWalk) object(v Value, m *mark, content *Cell) (barren bool) {
	if m.barrenUntil <= w.in.Generation && m.lastWalk != w.id {
		m.lastWalk = w.id
		if w.values(w.in.Parts(v)) && (content == nil || content.Watch()) {
			m.barrenUntil = w.in.Generation + 1
		}
	}
	return m.barrenUntil > w.in.Generation
}

func (w *referenceWalk) scope(s *Scope) {
	for ; s != nil && !w.seen[s]; s = s.parent {
		w.seen[s] = true
		for _, c := range s.cells {
			w.value(c.Value)
		}
	}
}

// values and value report whether what they are given leads to no table.
func (w *referenceWalk) values(values []Value) (barren bool) {
	barren = true
	for _, v := range values {
		barren = w.value(v) && barren
	}
	return barren
}

func (w *referenceWalk) value(v Value) (barren bool) {
	switch v := v.(type) {
	case nil, *pipeline.Expr, Library, *Data, *Lazy:
		return true
	case *Either:
		return w.object(v, &v.mark, nil)
	case *Unknown:
		return w.object(v, &v.mark, nil)
	case *List:
		return w.object(v, &v.mark, v.Content)
	case *Dict:
		return w.object(v, &v.mark, v.Content)
	case *Function:
		w.scope(v.Scope)
		w.values(v.defaults)
	case *class:
		for ; v != nil; v = v.parent {
			w.scope(v.scope)
		}
	case *module:
		w.scope(v.scope)
	case Table:
		w.found(v)
	case Row:
		return true
	default:
		if !w.seen[v] {
			w.seen[v] = true
			w.values(w.in.Parts(v))
		}
	}
	return false
}
