package search

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"testing"

	"magicpush/internal/plantest"
	"magicpush/internal/testenv"
	"magicpush/pipeline"
	"magicpush/pipeline/ops"
)

// generator makes random plans in which every table has the columns k, s, x and y.
type generator struct {
	*rand.Rand
	plan *pipeline.Plan
}

func (g generator) of(choices ...string) string { return choices[g.IntN(len(choices))] }

func (g generator) mask() string {
	test := func() string {
		return g.of("(x > 1)", "(x <= 5)", "(y == 2)", "~(y > 3)", "(k == 'a')", "(s != 'b')", "k.isin(['a', 'b'])", "x.notna()", "s.str.contains('a', na=False)", "(x > y)")
	}
	return g.of(test(), test(), test()+" & "+test(), test()+" | "+test())
}

func (g generator) read() *table {
	if g.IntN(3) == 0 {
		return plantest.Parquet(g.plan, "k:str s:str x:float64 y:int64")
	}
	return plantest.CSV(g.plan, columns)
}

func (g generator) step(t *table) *table {
	byX, keys := pipeline.SortKey{Column: "x", Descending: g.IntN(2) == 0}, plantest.Names("k")
	switch g.IntN(14) {
	case 0, 1, 2:
		return t.Filter(g.mask())
	case 3:
		return t.Compute("x", g.of("x * 2", "x.fillna(0)", "np.where(y > 2, x, 0.5)", "y.apply(lambda v: 1.0 if v > 2 else 7.0)", "rows(lambda s, x: float(x) if s == 'a' else 0.0)"))
	case 4:
		return t.Compute("s", g.of("s.str.lower()", "k.map({'a': 'b', 'b': 'c'})", "x.apply(lambda v: 'a' if v > 3 else 'b')", "x.apply(lambda v: str(v))"))
	case 5:
		return t.Then(&ops.Sort{Keys: []pipeline.SortKey{byX}, Stable: g.IntN(4) > 0})
	case 6:
		return t.Then(&ops.Head{Count: pipeline.Const(int64(2)), Keys: keys[:g.IntN(2)]})
	case 7:
		return t.Then(&ops.Dedupe{Subset: keys, Keep: "first"})
	case 8:
		return t.Agg("k s", "x="+g.of("max", "min", "sum")+"(x) y=max(y)")
	case 9, 10:
		right := g.step(g.read()).Then(&ops.Select{Names: plantest.Names("k y")})
		return t.Then(&ops.Drop{Names: plantest.Names("y")}).Merge(right, g.of("inner", "inner", "left", "right", "outer"), "k")
	case 11:
		return t.Then(&ops.Concat{}, g.step(g.read()))
	case 12:
		t.Filter(g.mask()).Write()
		return t
	}
	return t.Then(&ops.Compute{Name: "y", Expr: pipeline.New(pipeline.Expr{
		Form: pipeline.Window, Name: g.of("cumsum", "transform.max"), Keys: keys, Args: pipeline.Cols(plantest.Names("x")),
	})})
}

func randomPlan(seed uint64, steps int) *pipeline.Plan {
	g := generator{rand.New(rand.NewPCG(seed, 4)), &pipeline.Plan{}}
	t := g.read()
	for range steps {
		t = g.step(t)
	}
	t.Filter(g.mask()).Write()
	return g.plan
}

// reread is the plan that a front end makes of the rewritten script, if that has plain filters only.
func reread(rewritten, original *pipeline.Plan) (*pipeline.Plan, bool) {
	plan, nodes := &pipeline.Plan{}, map[int]*pipeline.Node{}
	written := func(masks []*pipeline.Expr) pipeline.Op {
		return ops.NewFilter(pipeline.ListOf(masks...).Rewrite(func(part *pipeline.Expr) *pipeline.Expr {
			if part.Form == pipeline.Members {
				return pipeline.MembersOf(nodes[part.Node.ID], pipeline.Name(part.Name)).WithOrigin("the script")
			}
			return part
		}).Args...)
	}
	for _, n := range rewritten.Nodes {
		var inputs []*pipeline.Node
		for _, input := range n.Inputs {
			inputs = append(inputs, nodes[input.ID])
		}
		op := n.Op
		switch edited := op.(type) {
		case *ops.Slot:
			if len(edited.Repairs) > 0 {
				return nil, false
			}
			size := plan.Size
			op = &ops.Slot{Knows: func(value *pipeline.Expr) bool { return value.Node == nil || value.Node.ID < size }}
			if edited.Filter != nil {
				inputs[0] = plan.Add(written(pipeline.Conjuncts(edited.Filter)), plan.Add(op, inputs[0]))
			}
		case *ops.Filter:
			if op = written(edited.Exprs()); edited.Exprs() == nil {
				op = &ops.Copy{}
			}
		case *ops.Read:
			read := *edited
			read.Loads, read.Columns, read.Filter = n.Schema, nil, nil
			if edited.Filter != nil {
				read.Applies = pipeline.And(edited.Filter, cmp.Or(edited.Applies, pipeline.True))
			}
			op = &read
		case *ops.Compute:
			if n.ID >= original.Size || edited.Expr != original.ByID()[n.ID].Op.Exprs()[0] && !edited.Last {
				return nil, false
			}
		case *ops.Identity:
			op = &ops.Slot{}
		}
		nodes[n.ID] = plan.Add(op, inputs...)
	}
	return plan, true
}

func TestRandomPlansSettle(t *testing.T) {
	solver, moved := plantest.Solver(t, testenv.Z3(t)), 0
	optimize := func(plan *pipeline.Plan, options Options) *pipeline.Plan {
		result, err := Optimize(plan, solver, options)
		if err != nil {
			t.Fatal(err)
		}
		return result.Plan
	}
	for seed := range uint64(700) {
		plan := randomPlan(seed, 1+int(seed%6))
		rewritten := optimize(plan, Options{})
		if got, want := changes(optimize(plan, Options{Explain: true}), plan), changes(rewritten, plan); got != want {
			t.Errorf("seed %d: asking for reasons gives\n%s\nin place of\n%s", seed, got, want)
		}
		// Dropping a redundant test may free a column or another test, so a round or two may follow.
		history := ""
		for round := 0; changes(rewritten, plan) != ""; round++ {
			if history += changes(rewritten, plan) + "\n"; round == 3 {
				t.Errorf("seed %d does not settle:\n%s", seed, history)
				break
			}
			again, ok := reread(rewritten, plan)
			if !ok {
				break
			}
			if plan, rewritten = again, optimize(again, Options{}); round == 0 {
				moved++
			}
		}
	}
	if t.Logf("%d plans were rewritten and searched again", moved); moved < 100 {
		t.Error("too few")
	}
}

func BenchmarkLongPlans(b *testing.B) {
	for _, steps := range []int{60, 600} {
		b.Run(fmt.Sprint(steps, " steps"), func(b *testing.B) {
			for b.Loop() {
				solver := plantest.Solver(b, testenv.Z3(b))
				if _, err := Optimize(randomPlan(1, steps), solver, Options{}); err != nil {
					b.Fatal(err)
				}
				solver.Close()
			}
		})
	}
}
