package symexec

import (
	"fmt"
	"slices"
	"testing"

	"magicpush/internal/plantest"
	"magicpush/internal/testenv"
	"magicpush/pipeline"
	"magicpush/smt"
)

func newProver(t *testing.T) *Prover { return &Prover{Solver: plantest.Solver(t, testenv.Z3(t))} }

// domain is the rows that the small tables of one input are made of, and the masks to try on it.
type domain struct {
	Columns string
	Rows    []string
	gs      string
}

// pair is a filter after an operator, and one before it on one side.
type pair struct {
	F, G string
	Side int
}

// trial is one operator, as a plan's step and as pandas code over the tables t and u.
type trial struct {
	class    string
	Operator string
	Inputs   []domain
	// Size is the most rows in a table.
	Size  int
	Pairs []pair
	build func(t, u *plantest.Table) *plantest.Table
	fs    string
	// prove is nil for the proof that the step's own class names.
	prove func(p *Prover, n *pipeline.Node, pair pair) smt.Verdict
	// deceptive holds on every input of up to small rows, and must be refused all the same.
	deceptive pair
	small     int
}

func (c *trial) step() *pipeline.Node {
	plan := &pipeline.Plan{}
	first := plantest.CSV(plan, c.Inputs[0].Columns)
	return c.build(first, plantest.CSV(plan, c.Inputs[len(c.Inputs)-1].Columns)).Step
}

func byRule(p *Prover, n *pipeline.Node, pair pair) smt.Verdict {
	f, g := plantest.Expr(n.Schema, pair.F), plantest.Expr(n.Inputs[pair.Side].Schema, pair.G)
	switch class := n.Op.Class(n).(type) {
	case pipeline.RowLocal:
		return p.ThroughRows(n, slices.DeleteFunc(class.Cases, func(c pipeline.Case) bool { return c.Input != pair.Side }), f, g)
	case *pipeline.Pairing:
		return p.ThroughJoin(n, class, pair.Side, f, g)
	case pipeline.PerGroup:
		if class.Top != nil {
			return p.ThroughTop(n, class, f, g)
		}
		return p.ThroughGroups(n, class, f, g)
	}
	return smt.Unknown
}

// byInduction does not ask Needed first, as the search does, so the induction alone must be sound.
func byInduction(p *Prover, n *pipeline.Node, pair pair) smt.Verdict {
	m := NewMachine(n, n.Op.Class(n).(pipeline.PerGroup), func(pipeline.Name) bool { return true })
	_, verdict := p.ThroughFold(m, plantest.Expr(n.Schema, pair.F), plantest.Expr(n.In(), pair.G))
	return verdict
}

func TestAcceptedPairsHoldOnAllSmallTables(t *testing.T) {
	p, all := newProver(t), trials()
	accepted := make([][]bool, len(all))
	for i, c := range all {
		for side, input := range c.Inputs {
			for _, g := range list(input.gs) {
				for _, f := range list(c.fs) {
					c.Pairs = append(c.Pairs, pair{f, g, side})
				}
			}
		}
		if c.small > 0 {
			c.Pairs = append(c.Pairs, c.deceptive)
		}
		if c.prove == nil {
			c.prove = byRule
		}
		n := c.step()
		for _, pair := range c.Pairs {
			accepted[i] = append(accepted[i], c.prove(p, n, pair) == smt.Proved)
		}
	}
	plantest.AskPandas(t, "supersets", all, func(t *testing.T, smallestCounterexamples [][]int) {
		for i, c := range all {
			t.Run(fmt.Sprint(c.class, " ", i), func(t *testing.T) { c.judge(t, accepted[i], smallestCounterexamples[i]) })
		}
	})
}

func (c *trial) judge(t *testing.T, accepted []bool, counterexampleRows []int) {
	var proved, wrong, missed int
	for i, pair := range c.Pairs {
		switch rows := counterexampleRows[i]; {
		case accepted[i] && rows > 0:
			t.Errorf("%s: %+v was proved, and fails on %d rows", c.Operator, pair, rows)
		case accepted[i]:
			proved++
		case rows > 0:
			wrong++
		default:
			missed++
		}
	}
	t.Logf("%d proved, %d rightly refused, %d refused with no small counterexample", proved, wrong, missed)
	if proved == 0 || wrong == 0 || missed > proved {
		t.Errorf("%s: the prover is too weak, or the pairs are too easy", c.Operator)
	}
	if last := len(c.Pairs) - 1; c.small > 0 && (accepted[last] || counterexampleRows[last] <= c.small) {
		t.Errorf("%s: %+v should hold on %d rows and no more, and be refused; accepted: %v, first fails on %d rows",
			c.Operator, c.deceptive, c.small, accepted[last], counterexampleRows[last])
	}
}
