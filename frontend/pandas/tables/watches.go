package tables

import (
	"magicpush/frontend/python"
)

// Watch is what has happened to a variable's table in the runs of one statement.
type Watch struct {
	// Guarded is set if the script could catch an error in some run.
	Guarded bool

	name           string
	held           *Table
	since          int
	begun, unmoved int
}

// Steady reports whether the statement has run, and in each run the variable held a table that nothing could change.
func (w *Watch) Steady() bool { return w.begun > 0 && w.begun == w.unmoved }

// Watch follows a variable through the runs of a statement. The name may be "".
func (tr *Tracker) Watch(stmt python.Stmt, name string) *Watch {
	for _, w := range tr.watches[stmt] {
		if w.name == name {
			return w
		}
	}
	if tr.watches == nil {
		tr.watches = map[python.Stmt][]*Watch{}
	}
	w := &Watch{name: name}
	tr.watches[stmt] = append(tr.watches[stmt], w)
	return w
}

func (tr *Tracker) beginWatches(stmt python.Stmt) {
	for _, w := range tr.watches[stmt] {
		w.Guarded = w.Guarded || tr.Py.Context().Guarded
		if w.name != "" {
			w.held, _ = tr.Py.Variable(w.name).(*Table)
			w.since, w.begun = tr.Py.Now(), w.begun+1
		}
	}
}

func (tr *Tracker) endWatches(stmt python.Stmt) {
	for _, w := range tr.watches[stmt] {
		steady := w.held != nil && tr.CachedView(w.held).Kind == Frame
		for t := w.held; t != nil; t = t.Base {
			steady = steady && !t.Escaped && len(t.Leaked)+len(t.Twins) == 0 && t.changedAt <= w.since
		}
		if w.held = nil; steady {
			w.unmoved++
		}
	}
}
