package pandas

import (
	"magicpush/frontend/pandas/edit"
	"magicpush/frontend/python"
	"magicpush/pipeline"
	"magicpush/pipeline/ops"
)

// slotsBefore offers `name = name[...]` ahead of a statement, for each table that it mentions.
func (in *interpreter) slotsBefore(stmt python.Stmt) { in.statementSlots(stmt, false) }

// slotsAfter does the same behind a statement, for each table that it has made or changed.
func (in *interpreter) slotsAfter(stmt python.Stmt) { in.statementSlots(stmt, true) }

func (in *interpreter) statementSlots(stmt python.Stmt, after bool) {
	s := in.frame.scope
	if in.plan.Size == 0 || !in.editable() || s.isClass || !takesNeighbours(stmt, after) || !in.doc.StandsAlone(stmt) {
		return
	}
	python.Walk(stmt, func(n python.Node) bool {
		name, ok := n.(*python.Name)
		if !ok || s.owner(name.ID) != s {
			return true
		}
		c := s.cell(name.ID)
		if t, ok := c.surelyAt(in.now()).(*table); ok && !c.exposed && !c.volatile && in.wantsSlot(t, stmt, after) {
			slot := in.addSlot(in.cachedView(t).node, false)
			site, time := &edit.StatementSlot{At: in.here(), Stmt: stmt, After: after, Name: in.doc.Slice(name.Range())}, in.now()
			slot.Origin = site
			in.atEnd = append(in.atEnd, func() { site.ChangedLater = t.changedAt > time })
			in.set(t.state, viewOf(slot))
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
	case *python.Return:
		return !after
	}
	return false
}

// wantsSlot reports whether giving the one name of a table a filtered copy would go unnoticed.
func (in *interpreter) wantsSlot(t *table, stmt python.Stmt, after bool) bool {
	v := in.cachedView(t)
	if v.node == nil || v.kind != frameView && !v.whole() || t.escaped || t.optional || t.base != nil || t.rolled != nil || len(t.twins)+len(t.leaked) > 0 {
		return false
	}
	since := t.state.history[len(t.state.history)-1].time
	if since < in.region || after && since < in.statement.start {
		return false // a slot must not count as a change in a branch or loop
	}
	if slot, ok := v.node.Origin.(*edit.StatementSlot); ok && slot.At.(place).scope == in.frame.scope && (slot.Stmt == stmt || slot.After && slot.Stmt == in.statement.before) {
		return false
	}
	return in.holders(t) == 1
}

func (in *interpreter) addSlot(input *pipeline.Node, inline bool) *pipeline.Node {
	return in.add(&ops.Slot{Inline: inline, Knows: in.here().knows}, input)
}

// slotted offers a filter on an operand of the call that is being made.
func (in *interpreter) slotted(input *pipeline.Node, operand python.Expr, consumer *python.Call) *pipeline.Node {
	if operand == nil || consumer == nil || !in.editable() || in.frame.scope.isClass || in.query != nil || !consumer.Contains(operand.Range()) {
		return input
	}
	slot := in.addSlot(input, true)
	slot.Origin = &edit.InlineSlot{At: in.here(), Operand: operand, Consumer: consumer, Stmt: in.statement.node}
	// What its arguments have changed since was not yet so where the operand stands.
	slot.Frozen = slot.Frozen || !in.quiet()
	return slot
}

// quiet reports whether the running statement has so far only computed values.
func (in *interpreter) quiet() bool {
	run := in.statement
	if in.effects != run.effects {
		return false
	}
	for _, c := range in.log[min(run.start, in.now()):] {
		if c.born < run.start {
			return false
		}
	}
	return true
}
