package demand

import (
	"math/bits"
	"slices"

	"magicpush/pipeline"
	"magicpush/smt"
	"magicpush/symexec"
)

// The budget of the search through one grouping.
const (
	maxAtoms      = 12
	maxTerms      = 4
	maxChecks     = 40
	maxInductions = 6
)

// throughFolds looks for the most selective mask that leaves the result of every passing group as it is.
func (x *crossing) throughFolds(class pipeline.PerGroup, conjuncts []Conjunct) bool {
	machine := x.machine(class)
	return machine != nil && x.searchFolds(machine, conjuncts) || x.throughCompleteFolds(class, conjuncts)
}

func (x *crossing) machine(class pipeline.PerGroup) *symexec.Machine {
	return symexec.NewMachine(x.n, class, func(name pipeline.Name) bool {
		return x.out.Required.Of(name).Use&pipeline.UseValue != 0
	})
}

func (x *crossing) searchFolds(machine *symexec.Machine, conjuncts []Conjunct) bool {
	together := conjuncts[0]
	var masks []*pipeline.Expr
	for _, c := range conjuncts {
		together, masks = together.merged(c), append(masks, c.Mask)
	}
	f := pipeline.And(masks...)
	if x.unsortedGroups() {
		x.Stop(conjuncts, Stop{At: x.n, Property: pipeline.Order, Why: "with sort=False, the first row of each group decides its place", SeenBy: x.out.Required.Order})
		return true
	}
	atoms := foldAtoms(machine, f, x.from().Schema)
	var needed [][]bool
	checks, inductions := 0, 0
	for _, candidate := range combinations(len(atoms)) {
		if slices.ContainsFunc(needed, func(passed []bool) bool { return !candidate.keeps(passed) }) {
			continue
		}
		g := candidate.mask(atoms)
		if checks++; checks > maxChecks || inductions >= maxInductions {
			break
		}
		if passed, found := x.Prover.Needed(machine, f, g, atoms); found {
			needed = append(needed, passed)
			continue
		}
		if x.Prover.Implies(x.from(), pipeline.True, g) != smt.Refuted {
			continue
		}
		inductions++
		invariant, verdict := x.Prover.ThroughFold(machine, f, g)
		if verdict != smt.Proved {
			continue
		}
		if x.out.rejectsNewRows != nil {
			x.Stop(conjuncts, Stop{At: x.n, Property: pipeline.Raising, Why: "groups that lose rows get other results, on which later code could raise", SeenBy: x.out.rejectsNewRows})
			return true
		}
		together.Derived, together.KeyOnly = true, false
		if len(x.n.Funcs()) > 0 {
			together.Invariant = invariant
		}
		if together = together.with(g, true); len(x.n.Funcs()) > 0 {
			together = relyingOnGuesses(together, x.from().Schema)
		}
		x.accept(together, x.n.Op.Cost())
		return true
	}
	return false
}

// foldAtoms proposes tests of a row: the filter's tests, made on each column that a loop reads,
// then the conditions under which a step changes anything, and their negations.
func foldAtoms(machine *symexec.Machine, f *pipeline.Expr, schema *pipeline.Schema) []*pipeline.Expr {
	var atoms []*pipeline.Expr
	add := func(mask *pipeline.Expr) {
		mask = pipeline.MapLiterals(pipeline.Simplify(mask), func(literal *pipeline.Expr) *pipeline.Expr {
			if !Writable(literal) {
				return pipeline.True
			}
			return Exposed(literal, schema)
		})
		// Few rows are missing, and a fold skips those faster than a filter would.
		mask = pipeline.Weaken(mask, func(literal *pipeline.Expr) bool { return !literal.Is("notna") })
		if !mask.Fixed() && !slices.ContainsFunc(atoms, mask.Equal) && len(atoms) < maxAtoms {
			atoms = append(atoms, mask)
		}
	}
	// A bound on an output most likely concerns the cells that its own variable reads.
	var likely, conditions []*pipeline.Expr
	for _, step := range machine.Steps() {
		v := newVectorizer(step.Cells, schema, exact)
		for i, e := range step.Exprs {
			changes := pipeline.And(step.Mask, v.changes(e, i))
			add(changes)
			own := pipeline.Weaken(f, func(literal *pipeline.Expr) bool {
				return slices.ContainsFunc(literal.Columns(), func(name pipeline.Name) bool { return slices.Contains(step.Feeds[i], name) })
			})
			for j, cell := range step.Cells {
				if e.PyTypes.Within(pipeline.PyBool) || !e.Any(func(part *pipeline.Expr) bool { return part.Form == pipeline.Argument && part.ID == j }) {
					continue
				}
				for _, bound := range bounds(own, cell, schema) {
					likely = append(likely, pipeline.And(changes, bound), bound)
				}
				for _, bound := range bounds(f, cell, schema) {
					conditions = append(conditions, pipeline.And(changes, bound), bound)
				}
			}
		}
		for _, cell := range step.Cells {
			if cell.TypeIn(schema).Kind == pipeline.Bool {
				conditions = append(conditions, pipeline.And(step.Mask, cell), pipeline.And(step.Mask, pipeline.Not(cell)))
			}
		}
	}
	for _, condition := range slices.Concat(likely, conditions) {
		add(condition)
	}
	return atoms
}

// changes is a mask that holds on the rows for which a step may give the i-th variable another value.
func (v *vectorizer) changes(step *pipeline.Expr, i int) *pipeline.Expr {
	done := map[*pipeline.Expr]*pipeline.Expr{}
	own := func(e *pipeline.Expr) bool { return e.Form == pipeline.State && e.ID == i }
	var visit func(*pipeline.Expr) *pipeline.Expr
	visit = func(e *pipeline.Expr) *pipeline.Expr {
		mask, ok := done[e]
		switch {
		case ok:
			return mask
		case own(e):
			mask = pipeline.False
		case e.IsPy("if") && own(e.Args[1]) && (own(e.Args[0]) || e.Args[0].IsPy("truth") && own(e.Args[0].Args[0])):
			mask = v.when(e.Args[2], true) // flag or test
		case e.IsPy("if") && own(e.Args[2]) && (own(e.Args[0]) || e.Args[0].IsPy("truth") && own(e.Args[0].Args[0])):
			mask = v.when(e.Args[1], false) // flag and test
		case e.IsPy("if") && own(e.Args[0]) && e.Args[0].PyTypes == pipeline.PyBool && e.Args[1].Equal(pipeline.True):
			mask = v.when(e.Args[2], true)
		case e.IsPy("if") && own(e.Args[0]) && e.Args[0].PyTypes == pipeline.PyBool && e.Args[2].Equal(pipeline.False):
			mask = v.when(e.Args[1], false)
		case e.IsPy("if"):
			mask = branch(v.when(e.Args[0], true), v.when(e.Args[0], false), visit(e.Args[1]), visit(e.Args[2]))
		case (e.IsPy("+") || e.IsPy("-")) && own(e.Args[0]):
			mask = v.paths(e.Args[1], func(added *pipeline.Expr) *pipeline.Expr {
				number, isNumber := added.Number()
				return pipeline.Const(!added.Equal(pipeline.False) && (!isNumber || number != 0))
			})
		default:
			mask = pipeline.True
		}
		done[e] = mask
		return mask
	}
	return visit(step)
}

// bounds makes the filter's comparisons on a cell in place of an aggregate.
func bounds(f, cell *pipeline.Expr, schema *pipeline.Schema) []*pipeline.Expr {
	var tests []*pipeline.Expr
	kind := cell.TypeIn(schema).Kind
	for _, literal := range pipeline.Literals(f) {
		test, negated := pipeline.Atom(literal)
		test = test.Oriented()
		if !test.IsComparison() || test.Args[0].Form != pipeline.ColumnRef || !test.Args[1].Fixed() {
			continue
		}
		limit := test.Args[1]
		// The script never compares this cell with the limit, so only its kind says that doing so cannot raise.
		ordered := kind.Numeric() && limit.PyTypes.Within(pipeline.PyNumeric) || kind != pipeline.Unknown && safeAnywhere(pipeline.Fn("<", cell, limit), schema)
		if !ordered || test.Name == "!=" {
			continue
		}
		operators := []string{test.Name}
		if test.Name == "==" {
			operators = []string{">=", "<="}
		}
		for _, operator := range operators {
			bound := pipeline.Fn(operator, cell, limit)
			if negated {
				bound = pipeline.Not(bound)
			}
			tests = append(tests, bound)
		}
	}
	return tests
}

// combination is a conjunction or a disjunction of the atoms whose bits are set.
type combination struct {
	atoms uint
	all   bool
}

// combinations lists conjunctions from most atoms to fewest, then disjunctions from fewest to most.
func combinations(count int) []combination {
	var list []combination
	add := func(size int, all bool) {
		for set := uint(1); set < 1<<count; set++ {
			if bits.OnesCount(set) == size {
				list = append(list, combination{set, all})
			}
		}
	}
	add(2, true)
	for size := 1; size <= maxTerms; size++ {
		add(size, false)
	}
	return list
}

// keeps reports whether a row that passes the given atoms passes the combination.
func (c combination) keeps(passed []bool) bool {
	for i, passes := range passed {
		if c.atoms&(1<<i) != 0 && passes != c.all {
			return passes
		}
	}
	return c.all
}

func (c combination) mask(atoms []*pipeline.Expr) *pipeline.Expr {
	var chosen []*pipeline.Expr
	for i, atom := range atoms {
		if c.atoms&(1<<i) != 0 {
			chosen = append(chosen, atom)
		}
	}
	if c.all {
		return pipeline.And(chosen...)
	}
	return pipeline.Or(chosen...)
}
