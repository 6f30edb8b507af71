// Package heap holds the places that an abstract run can change, with all that each has held. So a branch can be
// Undone, and a later edit can ask what a name held when some code ran. It never looks into a value.
package heap

import (
	"slices"
	"sort"
)

// Cell is one changeable place: a variable, a field, or the content of a list or table.
type Cell[N any] struct {
	Value   any
	History []Stamp
	Born    int
	// Notes are what the interpreter keeps beside it.
	Notes N
	// Exposed is set for a variable that unknown code may read, and Volatile for one that it may set.
	Exposed, Volatile bool
	// watched is a value that may be relied on until the generation of the heap moves on.
	watched any
}

// Stamp is one value of a cell, and when it was set.
type Stamp struct {
	Time  int
	Value any
	// Doubtful is set when a path leads here on which the cell was never set.
	Doubtful bool
}

// Memory logs every change, so that a branch can be undone and a slot can ask what a name held when it ran.
type Memory[N any] struct {
	Log   []*Cell[N]
	Reads []Read[N]
	// Generation counts the changes of watched cells.
	Generation int
}

// Watch has any other value of the cell start a new generation. It fails on a cell that is not set.
func (c *Cell[N]) Watch() bool {
	c.watched = c.Value
	return c.Value != nil
}

func (m *Memory[N]) store(c *Cell[N], v any) {
	if c.Value = v; c.watched != nil && v != nil && v != c.watched {
		c.watched = nil
		m.Generation++
	}
}

// Now is the time, which each change of a cell moves on.
func (m *Memory[N]) Now() int { return len(m.Log) }

// NewCell makes a cell that holds v.
func (m *Memory[N]) NewCell(v any) *Cell[N] {
	c := &Cell[N]{Born: m.Now()}
	m.Set(c, v)
	return c
}

// Get reads a cell, and records that.
func (m *Memory[N]) Get(c *Cell[N]) any {
	m.NoteRead(c, "")
	return c.Value
}

// NoteRead records a look at a cell. It doubles the room, since spellings keep each outgrown list of reads alive.
func (m *Memory[N]) NoteRead(c *Cell[N], name string) {
	if len(m.Reads) == cap(m.Reads) {
		m.Reads = slices.Grow(m.Reads, len(m.Reads))
	}
	m.Reads = append(m.Reads, Read[N]{c, c.Value, name})
}

// Set changes a cell.
func (m *Memory[N]) Set(c *Cell[N], v any) { m.SetMaybe(c, v, false) }

// SetMaybe is Set for a cell that may have stayed unset.
func (m *Memory[N]) SetMaybe(c *Cell[N], v any, doubtful bool) {
	m.store(c, v)
	c.History = append(c.History, Stamp{m.Now(), v, doubtful})
	m.Log = append(m.Log, c)
}

// At is what the cell held just before a time.
func (c *Cell[N]) At(time int) any { return c.StampAt(time).Value }

// SurelyAt is At, or nil if the cell may be unset.
func (c *Cell[N]) SurelyAt(time int) any {
	if held := c.StampAt(time); !held.Doubtful {
		return held.Value
	}
	return nil
}

// StampAt is the last change before a time.
func (c *Cell[N]) StampAt(time int) Stamp {
	i := sort.Search(len(c.History), func(i int) bool { return c.History[i].Time >= time })
	if i == 0 {
		return Stamp{}
	}
	return c.History[i-1]
}

// Forget erases all that happened since a time.
func (m *Memory[N]) Forget(time int) {
	for _, c := range slices.Backward(m.Log[time:]) {
		c.History = c.History[:len(c.History)-1]
		m.store(c, c.At(time))
	}
	m.Log = m.Log[:time]
}

// Touched lists the cells that were set since a time, in order.
func (m *Memory[N]) Touched(time int) []*Cell[N] {
	var cells []*Cell[N]
	seen := map[*Cell[N]]bool{}
	for _, c := range m.Log[time:] {
		if !seen[c] {
			seen[c], cells = true, append(cells, c)
		}
	}
	return cells
}

// Undo gives every cell the value that it had at a time.
func (m *Memory[N]) Undo(time int) {
	for _, c := range m.Touched(time) {
		if before := c.StampAt(time); before.Value != c.Value || before.Doubtful != c.StampAt(m.Now()).Doubtful {
			m.SetMaybe(c, before.Value, before.Doubtful)
		}
	}
}

// Unrecorded keeps looks at cells from counting as the script's, until the returned function runs.
func (m *Memory[N]) Unrecorded() (end func()) {
	reads := len(m.Reads)
	return func() { m.Reads = m.Reads[:reads] }
}

// LastSet is when the cell got its value.
func (c *Cell[N]) LastSet() int { return c.History[len(c.History)-1].Time }

// EverHeld reports whether any value that the cell has had passes a test.
func (c *Cell[N]) EverHeld(test func(any) bool) bool {
	return slices.ContainsFunc(c.History, func(s Stamp) bool { return test(s.Value) })
}

// Amend replaces the value that a new cell was made with.
func (c *Cell[N]) Amend(v any) { c.Value, c.History[0].Value = v, v }

// Read is one look at a cell.
type Read[N any] struct {
	Cell  *Cell[N]
	Value any
	// Name is set for a variable.
	Name string
}

// ChangedSince reports whether anything that existed at a time has changed.
func (m *Memory[N]) ChangedSince(time int) bool {
	return slices.ContainsFunc(m.Log[time:], func(c *Cell[N]) bool { return c.Born < time })
}
