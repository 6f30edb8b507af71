package interp

import (
	"maps"
	"slices"
	"sort"
)

// ChangedSince reports whether anything that existed at a time has changed.
func (in *Interpreter) ChangedSince(time int) bool {
	return slices.ContainsFunc(in.log[time:], func(c *Cell) bool { return c.Born < time })
}

// Cell is one changeable place: a variable, a field, or the content of a list or table.
type Cell struct {
	Value   Value
	history []stamp
	Born    int
	// list is the list whose content it is.
	list *List
	// calls are the runs of functions whose parameters its value came from.
	calls []*Frame
	// exposed is set for a variable that unknown code may read, and volatile for one that it may set.
	exposed, volatile bool
	// watched is a value that may be relied on until the generation of the heap moves on.
	watched Value
}

type stamp struct {
	time  int
	value Value
	// doubtful is set when a path leads here on which the cell was never set.
	doubtful bool
}

// memory logs every change, so that a branch can be undone and a slot can ask what a name held when it ran.
type memory struct {
	log   []*Cell
	reads []read
	// generation counts the changes of watched cells.
	generation int
}

// watch has any other value of the cell start a new generation. It fails on a cell that is not set.
func (c *Cell) watch() bool {
	c.watched = c.Value
	return c.Value != nil
}

func (m *memory) store(c *Cell, v Value) {
	if c.Value = v; c.watched != nil && v != nil && v != c.watched {
		c.watched = nil
		m.generation++
	}
}

// Now is the time, which each change of a cell moves on.
func (m *memory) Now() int { return len(m.log) }

// NewCell makes a cell that holds v.
func (m *memory) NewCell(v Value) *Cell {
	c := &Cell{Born: m.Now()}
	m.Set(c, v)
	return c
}

// Get reads a cell, and records that.
func (m *memory) Get(c *Cell) Value {
	m.noteRead(c, "")
	return c.Value
}

// noteRead doubles the room, since spellings keep each outgrown list of reads alive.
func (m *memory) noteRead(c *Cell, name string) {
	if len(m.reads) == cap(m.reads) {
		m.reads = slices.Grow(m.reads, len(m.reads))
	}
	m.reads = append(m.reads, read{c, c.Value, name})
}

// Set changes a cell.
func (m *memory) Set(c *Cell, v Value) { m.setMaybe(c, v, false) }

func (m *memory) setMaybe(c *Cell, v Value, doubtful bool) {
	m.store(c, v)
	c.history = append(c.history, stamp{m.Now(), v, doubtful})
	m.log = append(m.log, c)
}

// At is what the cell held just before a time.
func (c *Cell) At(time int) Value { return c.stampAt(time).value }

// surelyAt is at, or nil if the cell may be unset.
func (c *Cell) surelyAt(time int) Value {
	if held := c.stampAt(time); !held.doubtful {
		return held.value
	}
	return nil
}

func (c *Cell) stampAt(time int) stamp {
	i := sort.Search(len(c.history), func(i int) bool { return c.history[i].time >= time })
	if i == 0 {
		return stamp{}
	}
	return c.history[i-1]
}

// forget erases all that happened since a time.
func (m *memory) forget(time int) {
	for _, c := range slices.Backward(m.log[time:]) {
		c.history = c.history[:len(c.history)-1]
		m.store(c, c.At(time))
	}
	m.log = m.log[:time]
}

// Touched lists the cells that were set since a time, in order.
func (m *memory) Touched(time int) []*Cell {
	var cells []*Cell
	seen := map[*Cell]bool{}
	for _, c := range m.log[time:] {
		if !seen[c] {
			seen[c], cells = true, append(cells, c)
		}
	}
	return cells
}

// undo gives every cell the value that it had at a time.
func (m *memory) undo(time int) {
	for _, c := range m.Touched(time) {
		if before := c.stampAt(time); before.value != c.Value || before.doubtful != c.stampAt(m.Now()).doubtful {
			m.setMaybe(c, before.value, before.doubtful)
		}
	}
}

func sortedKeys[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }

// Unrecorded keeps looks at cells from counting as the script's, until the returned function runs.
func (m *memory) Unrecorded() (end func()) {
	reads := len(m.reads)
	return func() { m.reads = m.reads[:reads] }
}

// LastSet is when the cell got its value.
func (c *Cell) LastSet() int { return c.history[len(c.history)-1].time }

// EverHeld reports whether any value that the cell has had passes a test.
func (c *Cell) EverHeld(test func(Value) bool) bool {
	return slices.ContainsFunc(c.history, func(s stamp) bool { return test(s.value) })
}

// Amend replaces the value that a new cell was made with.
func (c *Cell) Amend(v Value) { c.Value, c.history[0].value = v, v }
