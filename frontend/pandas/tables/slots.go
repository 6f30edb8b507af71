package tables

import (
	"magicpush/frontend/pandas/edit"
	"magicpush/frontend/python"
	"magicpush/pipeline"
	"magicpush/pipeline/ops"
)

// Before offers `name = name[...]` ahead of a statement, for each table that it mentions.
func (tr *Tracker) Before(stmt python.Stmt) {
	tr.statementSlots(stmt, false)
	tr.beginWatches(stmt)
}

// After does the same behind a statement, for each table that it has made or changed.
func (tr *Tracker) After(stmt python.Stmt) {
	tr.endWatches(stmt)
	tr.statementSlots(stmt, true)
}

func (tr *Tracker) statementSlots(stmt python.Stmt, after bool) {
	editable := tr.Py.Editable() && !tr.Py.InClassBody()
	if tr.Plan.Size == 0 || !editable || !takesNeighbours(stmt, after) || !tr.Doc.StandsAlone(stmt) {
		return
	}
	python.Walk(stmt, func(n python.Node) bool {
		name, ok := n.(*python.Name)
		if !ok {
			return true
		}
		if t, ok := tr.Py.PrivateVariable(name.ID).(*Table); ok && tr.wantsSlot(t, stmt, after) {
			slot := tr.addSlot(tr.CachedView(t).Node, false)
			site, time := &edit.StatementSlot{At: tr.Here(), Stmt: stmt, After: after, Name: tr.Doc.Slice(name.Range())}, tr.Py.Now()
			slot.Origin = site
			tr.atEnd = append(tr.atEnd, func() { site.ChangedLater = t.changedAt > time })
			tr.Py.Set(t.State, ViewOf(slot))
		}
		return true
	})
}

func takesNeighbours(stmt python.Stmt, after bool) bool {
	switch s := stmt.(type) {
	case *python.Assign, *python.AugAssign, *python.AnnAssign, *python.Delete:
		return true
	case *python.ExprStmt:
		return !after || !s.Displayed
	case *python.Return, *python.For:
		return !after
	}
	return false
}

// wantsSlot reports whether giving the one name of a table a filtered copy would go unnoticed.
func (tr *Tracker) wantsSlot(t *Table, stmt python.Stmt, after bool) bool {
	v := tr.CachedView(t)
	isStep := v.Node != nil && t.Pending == nil && (v.Kind == Frame || v.Whole())
	shared := t.Escaped || t.Base != nil || len(t.Twins)+len(t.Leaked) > 0
	if !isStep || shared || t.Optional {
		return false
	}
	since := t.State.LastSet()
	if since < tr.Py.Context().Since || after && since < tr.Py.Statement().Start {
		return false // a slot must not count as a change in a branch or loop
	}
	if slot, ok := v.Node.Origin.(*edit.StatementSlot); ok && tr.IsJustAbove(slot, stmt) {
		return false
	}
	return tr.Holders(t) == 1
}

func (tr *Tracker) addSlot(input *pipeline.Node, inline bool) *pipeline.Node {
	return tr.Add(&ops.Slot{Inline: inline, Knows: tr.Here().Knows}, input)
}

// Slotted offers a filter on an operand of the call that is being made.
func (tr *Tracker) Slotted(input *pipeline.Node, operand python.Expr, consumer *python.Call) *pipeline.Node {
	inCall := operand != nil && consumer != nil && consumer.Contains(operand.Range())
	if editable := tr.Py.Editable() && !tr.Py.InClassBody() && !tr.Py.InDialect(); !inCall || !editable {
		return input
	}
	slot := tr.addSlot(input, true)
	slot.Origin = &edit.InlineSlot{At: tr.Here(), Operand: operand, Consumer: consumer, Stmt: tr.Py.Statement().Node}
	// What its arguments have changed since was not yet so where the operand stands.
	slot.Frozen = slot.Frozen || !tr.Py.IsQuiet()
	return slot
}

// IsJustAbove reports whether no other statement lies between a slot and the running one.
func (tr *Tracker) IsJustAbove(slot *edit.StatementSlot, stmt python.Stmt) bool {
	before := tr.Py.Statement().Before
	followsPrevious := slot.After && before != nil && slot.Stmt == before.Node
	return slot.At.(place).SameScope(tr.Py.Here()) && (slot.Stmt == stmt || followsPrevious)
}

// WhenChangesAreKnown reports at the end of the run whether a new table may have been changed in place.
func (tr *Tracker) WhenChangesAreKnown(t *Table, report func(changed bool)) {
	tr.atEnd = append(tr.atEnd, func() { report(t.changedAt > 0 || t.Escaped) })
}
