// Package regions chooses the parts of a plan that another engine should run. It knows no engine and no source text.
//
// A region stands for some statements of one passage. It is a function from the tables that they read to those
// that later code uses, and must give all that is required of these. Other statements between them run before it.
package regions

import (
	"cmp"
	"slices"

	"magicpush/pipeline"
)

// Request is an engine, and the statements that it may take.
type Request struct {
	Engine   pipeline.Engine
	Passages []*pipeline.Passage
	// Size gives the rows of a source, or 0. Unlike an edit, an engine has a fixed price that few rows do not repay.
	Size func(source *pipeline.Node) float64
	// All takes the largest regions, whether or not they pay.
	All bool
}

// Search is a request, and what the analysis knows of its plan.
type Search struct {
	Request
	Plan     *pipeline.Plan
	Estimate pipeline.Estimate
	Required func(*pipeline.Node) pipeline.Required
	// Rounds is set when the last digits of sums may change.
	Rounds bool
	// Stays reports whether a step must be left to pandas.
	Stays func(*pipeline.Node) bool
	// Offer is given each region that is chosen, and Stop each reason against one.
	Offer func(*pipeline.Region) bool
	Stop  func(pipeline.Refusal)
}

// TooSmall is the reason against a region that is exact, but does not pay.
const TooSmall = "with the data that is here, no region would repay its conversions; --all-regions makes them anyway"

// maxStatements bounds a region, since each of its beginnings is tried.
const maxStatements = 80

// Find offers the regions of each passage, from the first to the last.
func Find(s Search) {
	var users map[int][]*pipeline.Node
	for _, passage := range s.Passages {
		if users == nil {
			users = usersIn(s.Plan, passage.Source)
		}
		f := &finder{Search: s, passage: passage, users: users}
		if _, f.runsPandas = s.Engine.(pipeline.PandasEngine); f.runsPandas {
			widen(passage.Statements)
		}
		for start := 0; start < len(passage.Statements); {
			start = f.offerFrom(start)
		}
	}
}

// widen lets statements do what a pipeline.PandasEngine allows.
func widen(statements []*pipeline.Statement) {
	for _, s := range statements {
		s.Result, s.Moves = cmp.Or(s.Result, s.Series), s.Moves || s.Logs
		widen(s.Heads)
	}
}

// usersIn lists, by ID, the steps that take each step as an input.
func usersIn(plan *pipeline.Plan, source func(*pipeline.Node) *pipeline.Node) map[int][]*pipeline.Node {
	users, nodes := map[int][]*pipeline.Node{}, plan.ByID()
	for id, consumers := range plan.Consumers() {
		for _, consumer := range consumers {
			if nodes[id] != nil && source(consumer) == consumer {
				users[source(nodes[id]).ID] = append(users[source(nodes[id]).ID], consumer)
			}
		}
	}
	return users
}

// finder searches one passage.
type finder struct {
	Search
	passage    *pipeline.Passage
	users      map[int][]*pipeline.Node
	runsPandas bool
	// best is the choice with the greatest gain so far.
	best   choice
	region *pipeline.Region
	gain   float64
}

// offerFrom offers the best region that starts at a statement, and returns where to look next.
func (f *finder) offerFrom(start int) (next int) {
	f.region, f.gain = nil, 0
	var grown choice
	for _, statement := range f.passage.Statements[start:min(start+maxStatements, len(f.passage.Statements))] {
		longer, ok := f.consider(grown.with(statement))
		if !ok || !longer.takes(statement) {
			for _, head := range statement.Heads {
				f.consider(grown.with(head))
			}
		}
		if !ok || len(longer.taken()) == 0 {
			break
		}
		grown = longer
	}
	if f.region == nil {
		return start + max(len(grown), 1)
	}
	end := start + len(f.best)
	// A table that only passes through, or whose few steps cost less than its conversion, is better left out.
	for _, statement := range slices.Backward(f.best.taken()) {
		if smaller, ok := f.best.without(statement); ok && !f.All {
			f.consider(smaller)
		}
	}
	f.Offer(f.region)
	return end
}

// consider leaves to pandas what the engine cannot take of a choice, and weighs the rest. It fails if a statement
// can neither be taken nor run earlier.
func (f *finder) consider(c choice) (choice, bool) {
	for {
		taken := c.taken()
		if len(taken) == 0 {
			return c, true
		}
		culprit := slices.IndexFunc(taken, f.staysInPandas)
		if culprit < 0 {
			region, boundary := f.cut(c)
			refusal := f.passage.Refuses(region)
			if refusal == nil {
				refusal = boundary
			}
			if refusal == nil {
				f.weigh(c, region)
				return c, true
			}
			f.Stop(*refusal)
			holds := func(s *pipeline.Statement) bool { return slices.Contains(s.Steps, refusal.At) }
			if culprit = slices.IndexFunc(taken, holds); culprit < 0 {
				return c, true
			}
		}
		var ok bool
		if c, ok = c.without(taken[culprit]); !ok {
			return nil, false
		}
	}
}

// staysInPandas covers what no engine can take. Where the script catches errors, it must get pandas' own.
func (f *finder) staysInPandas(s *pipeline.Statement) bool {
	return !s.Plain || slices.ContainsFunc(s.Steps, func(n *pipeline.Node) bool {
		return n.Guarded && !f.runsPandas || n.Repeated || n.Is(pipeline.OrderVaries) || f.Stays(n)
	})
}

func (f *finder) weigh(c choice, r *pipeline.Region) {
	if !slices.ContainsFunc(r.Steps, isWork) {
		return
	}
	gain := float64(len(r.Steps))
	if !f.All {
		gain = f.Engine.Saves(r, f.Estimate)
	}
	if gain <= 0 {
		f.Stop(pipeline.Refusal{Why: TooSmall})
	} else if gain > f.gain {
		f.best, f.region, f.gain = c, r, gain
	}
}

// isWork rules out a region that would only load or rearrange columns.
func isWork(n *pipeline.Node) bool {
	if source, reads := n.Op.(pipeline.FilteringSource); reads {
		return source.Filtered() || pipeline.ListOf(n.Op.Exprs()...).Has(pipeline.ColumnRef)
	}
	return n.Is(pipeline.Filters) || n.Is(pipeline.HoldsFilter) || n.Op.Cost() >= pipeline.CostText
}
