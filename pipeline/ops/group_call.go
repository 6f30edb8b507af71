package ops

import (
	"magicpush/pipeline"
)

// GroupCall describes a call on groups whose source might be spelt in a faster way. It is the Origin of a Touch of
// the grouped table, so it is there whether or not the call itself is modelled. Only source text has such spellings.
type GroupCall struct {
	// Method is "agg", "apply", "transform" or "filter", or the aggregate from whose result a column is taken.
	Method    string
	Functions []GroupFunction
	// ListsUnobserved is set when a group may have no row.
	ListsUnobserved bool
	// Result is the step of a modelled agg or apply, whose outputs go with Functions.
	Result *pipeline.Node
	// Selected is the type of the one column that is taken from the aggregates of all, or nil.
	Selected *pipeline.Type
}

// GroupFunction is a function that is given each group.
type GroupFunction struct {
	Name string
	// Label tells it from the other functions of its call in a message. It is "" for the only one.
	Label string
	// Func is nil if it is not modelled.
	Func *pipeline.Func
	// Fast is set for a built-in, or a function that is not the script's own.
	Fast bool
	// Builtin is the method of groups that it spells out on a column of type Input, or "".
	Builtin string
	Input   pipeline.Type
	// Splits is set when some of its work can be done for all groups at once.
	Splits bool
	// Stays completes "it cannot be rewritten, since ..." if neither holds.
	Stays string
}

// GroupCallOf finds the call that a step stands for, or nil.
func GroupCallOf(n *pipeline.Node) *GroupCall {
	if n == nil {
		return nil
	}
	if site, ok := n.Origin.(interface{ Described() *GroupCall }); ok {
		return site.Described()
	}
	return nil
}

// Spelling is how a function of groups is written.
type Spelling uint8

// The spellings.
const (
	AsWritten Spelling = iota
	// AsBuiltin names the built-in, and AsGuardedBuiltin does so where the running script finds it exact.
	AsBuiltin
	AsGuardedBuiltin
	// InParts aggregates all groups at once, and leaves the function the work on single values.
	InParts
)

// Respelled takes the place of the Touch of a GroupCall whose source changes. The call gives what it gave.
type Respelled struct {
	Touch
	// Spellings go with the call's Functions.
	Spellings []Spelling
}

// MayListUnobserved reports whether a grouping of a table may have a group without rows.
func MayListUnobserved(g *pipeline.Grouping, in *pipeline.Schema) bool { return listsUnobserved(g, in) }
