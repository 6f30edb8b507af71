package demand

import (
	"slices"

	"magicpush/pipeline"
)

// Most steps leave most tests alone. Whether such a test may pass depends only on the test, the types
// of its columns and the sort of step, so one proof serves every later step of that sort.

// passage is a sort of step, as far as a test on columns that it only copies can tell.
type passage struct {
	mask uint64
	// how is that of a join, or says whether the step drops rows.
	how   string
	input int
	types [maxUntouched]pipeline.Type
}

const maxUntouched = 2

// untouched returns the passage of a conjunct through the step, if the step copies its columns from this input as they are.
func (x *crossing) untouched(c Conjunct, class pipeline.Class) (passage, bool) {
	key := passage{mask: c.Mask.Key(), input: x.input}
	if len(c.columns) == 0 || len(c.columns) > maxUntouched || c.KeyOnly {
		return key, false
	}
	switch class := class.(type) {
	case *pipeline.Pairing:
		key.how = class.How
	case pipeline.RowLocal:
		if class.Drops {
			key.how = "drops"
		}
	}
	for i, name := range c.columns {
		t, ok := x.copied[name]
		if !ok {
			if x.copied == nil {
				x.copied = map[pipeline.Name]*pipeline.Type{}
			}
			if t = new(x.n.Schema.Type(name)); x.n.CopiesFrom(class, name) != x.input || *t != x.from().Schema.Type(name) || !x.from().Schema.Has(name) {
				t = nil
			}
			x.copied[name] = t
		}
		if t == nil {
			return key, false
		}
		key.types[i] = *t
	}
	return key, true
}

// passesAgain moves a conjunct on a proof that was made for an earlier step.
func (x *crossing) passesAgain(c Conjunct, class pipeline.Class, cost int) bool {
	key, ok := x.untouched(c, class)
	if ok && x.proved[key] {
		x.in.addPart(c.above(x.n, cost))
	}
	return ok && x.proved[key]
}

// remember notes that a conjunct was proved to pass as it is.
func (x *crossing) remember(c Conjunct, class pipeline.Class, g *pipeline.Expr) {
	if key, ok := x.untouched(c, class); ok && g.Equal(c.Mask) && !g.Has(pipeline.Window) {
		x.proved[key] = true
	}
}

// comesFromOtherSide reports whether a conjunct tests only what a join copies from its other input.
func (x *crossing) comesFromOtherSide(c Conjunct, j *pipeline.Pairing) bool {
	if x.foreign == nil {
		x.foreign = map[pipeline.Name]bool{}
	}
	return len(c.columns) > 0 && !slices.ContainsFunc(c.columns, func(name pipeline.Name) bool {
		other, ok := x.foreign[name]
		if !ok {
			other = x.n.CopiesFrom(j, name) == 1-x.input
			x.foreign[name] = other
		}
		return !other
	})
}
