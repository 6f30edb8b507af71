package regions

import (
	"slices"

	"magicpush/pipeline"
)

// choice is statements that follow each other. The region takes some, and the others run before it.
type choice []pick

type pick struct {
	*pipeline.Statement
	earlier bool
}

func (c choice) with(s *pipeline.Statement) choice { return append(slices.Clip(c), pick{Statement: s}) }

func (c choice) takes(s *pipeline.Statement) bool { return slices.Contains(c, pick{Statement: s}) }

func (c choice) taken() (statements []*pipeline.Statement) {
	for _, p := range c {
		if !p.earlier {
			statements = append(statements, p.Statement)
		}
	}
	return statements
}

// between lists the statements that the region must let pass. Those above its first or below its last stay in place.
func (c choice) between() (statements []*pipeline.Statement) {
	var waiting []*pipeline.Statement
	begun := false
	for _, p := range c {
		if !p.earlier {
			statements, waiting, begun = append(statements, waiting...), nil, true
		} else if begun {
			waiting = append(waiting, p.Statement)
		}
	}
	return statements
}

// without has a statement run before the region, and with it those above it that it cannot pass.
func (c choice) without(s *pipeline.Statement) (choice, bool) {
	c, leaving := slices.Clone(c), []*pipeline.Statement{s}
	for i := slices.IndexFunc(c, func(p pick) bool { return p.Statement == s }); i >= 0; i-- {
		own := c[i].Statement
		blocks := func(later *pipeline.Statement) bool { return later == own || conflict(own, later) }
		if c[i].earlier || !slices.ContainsFunc(leaving, blocks) {
			continue
		}
		if !own.Moves {
			return nil, false
		}
		c[i].earlier, leaving = true, append(leaving, own)
	}
	return c, true
}

// conflict reports whether two statements must keep their order.
func conflict(first, second *pipeline.Statement) bool {
	return first.Binds == second.Binds || slices.Contains(second.Reads, first.Binds) ||
		slices.Contains(first.Reads, second.Binds)
}
