package tables

import (
	"slices"

	"magicpush/frontend/pandas/edit"
	"magicpush/frontend/python/interp"
	"magicpush/frontend/python/naming"
	"magicpush/pipeline"
)

// place is an edit.Place. To the names that the interpreter finds, it adds those of columns.
type place struct {
	interp.Place
	tracker *Tracker
}

// Here is the place of the running code.
func (tr *Tracker) Here() place { return place{tr.Py.Here(), tr} }

// Knows reports whether a value can be written here.
func (p place) Knows(e *pipeline.Expr) bool {
	_, ok := p.Name(e)
	return ok
}

// Name finds code for a value. Of the steps of a rewritten plan, only the IDs count.
func (p place) Name(e *pipeline.Expr) (edit.Name, bool) {
	if e.Form == pipeline.Members {
		return p.nameOfMembers(e)
	}
	found, ok := naming.Place{Place: p.Place}.Spell(e)
	return edit.Name{Code: found.Code, Import: found.From, HidesParameter: found.HidesParameter}, ok
}

// Sees reports whether code here can read a variable that is set at another place.
func (p place) Sees(other edit.Place) bool { return p.Within(other.(place).Place) }

// Labels lists the settings that name columns anywhere in the script.
func (p place) Labels() (settings []edit.LabelSetting) {
	for _, use := range p.tracker.namedLabels {
		settings = append(settings, edit.LabelSetting{
			Value: use.value, Labels: use.labels, IsParameter: p.IsOverridable(use.calls), IsVariable: use.isVariable(),
			IsImported: use.imported, AfterNewColumns: use.afterNewColumns, Others: use.others, Renamed: use.renamed,
		})
	}
	return settings
}

// nameOfMembers finds the variable whose table has the values that isin is given.
func (p place) nameOfMembers(e *pipeline.Expr) (code edit.Name, found bool) {
	name := pipeline.Name(e.Name)
	holders, written := e.Origin.([]*pipeline.Node)
	if !written {
		holders = []*pipeline.Node{e.Node}
	}
	if e.Node.Repeated && e.Node.Branch != p.Branch {
		return code, false // the name holds the table of one turn only
	}
	found = p.Variables(func(variable string, v interp.Value) bool {
		t, ok := v.(*Table)
		if !ok || t.Escaped || t.Optional || len(t.Leaked) > 0 {
			return false
		}
		content, ok := t.State.At(p.Time).(View)
		if !ok || !slices.ContainsFunc(holders, func(n *pipeline.Node) bool { return n.ID == content.Node.ID }) {
			return false
		}
		code = edit.Name{Code: variable}
		if content.Kind == Frame {
			code.Column = &name
		}
		return content.Kind == Frame || content.Kind == Series && content.Expr.Equal(pipeline.Col(name))
	})
	return code, found
}
