package smt

import (
	"errors"
	"fmt"
	"math/big"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"magicpush/internal/testenv"
)

// patience is a backstop that a busy machine does not reach.
const patience = time.Minute

func eachZ3(t *testing.T, test func(*testing.T, *Solver)) {
	for name, path := range map[string]string{"newest": testenv.Z3(t), "oldest": testenv.OldestZ3(t)} {
		t.Run(name, func(t *testing.T) {
			solver := &Solver{Path: path}
			defer solver.Close()
			test(t, solver)
			if err := errors.Join(solver.Err(), solver.Failure()); err != nil {
				t.Error(err)
			}
		})
	}
}

var (
	x, y  = Real("x"), Real("y")
	valid = Implies(Less(One, x), Less(Zero, x))
)

func TestVerdicts(t *testing.T) {
	huge := Rat(new(big.Rat).SetInt(new(big.Int).Lsh(big.NewInt(1), 1024)))
	eachZ3(t, func(t *testing.T, solver *Solver) {
		for _, c := range []struct {
			name  string
			claim *Term
			want  Verdict
		}{
			{"true", True, Proved},
			{"false", False, Refuted},
			{"a weaker bound", valid, Proved},
			{"numbers are not ints", Implies(Less(Zero, x), AtMost(One, x)), Refuted},
			{"magnitude", AtMost(Neg(x), Abs(x)), Proved},
			{"sums are exact", Less(huge, Add(huge, Rat(big.NewRat(1, 3)))), Proved},
			{"a function of equal arguments", Implies(Eq(x, y), Eq(Real("f", x), Real("f", y))), Proved},
			{"a function need not be monotone", Implies(Less(x, y), AtMost(Real("f", x), Real("f", y))), Refuted},
			{"one name with two signatures", Eq(Flag("f", x), Flag("f", Flag("x"))), Refuted},
			{"texts are in byte order", And(Less(Text(""), Text("Z")), Less(Text("Z"), Text("a")), Less(Text("a"), Text("ab")), Less(Text("z"), Text("é"))), Proved},
			{"digits are text too", Less(Text("9"), Text("10")), Refuted},
			{"a value is one text at most", Not(And(Eq(x, Text("a")), Eq(x, Text("b")))), Proved},
			{"there are texts in between", Implies(Less(Text("a"), x), AtMost(Text("b"), x)), Refuted},
			{"a text has no order with a number", Less(Zero, Text("1")), Refuted},
		} {
			if got := solver.Prove(c.name, c.claim).Verdict; got != c.want {
				t.Errorf("%s: %v, want %v", c.name, got, c.want)
			}
		}
	})
}

func TestCounterexample(t *testing.T) {
	eachZ3(t, func(t *testing.T, solver *Solver) {
		third := Rat(big.NewRat(-1, 3))
		answer := solver.Prove("", Not(And(Eq(x, third), Eq(y, Add(x, Int(7))), Flag("p"))), x, y, Flag("p"), Less(y, x), third, True)
		if got, want := fmt.Sprint(answer), "{refuted [{false -1/3} {false 20/3} {true <nil>} {false <nil>} {false -1/3} {true <nil>}]}"; got != want {
			t.Errorf("got %s, want %s", got, want)
		}
		if free := solver.Prove("", False, Real("f", Real("free")), Flag("q")); len(free.Values) != 2 || free.Values[0].Number == nil {
			t.Errorf("terms outside the claim: %v", free)
		}
	})
}

// pigeons is valid, and takes a number of steps to prove that grows exponentially.
func pigeons(holes int) *Term {
	in := func(pigeon, hole int) *Term { return Flag(fmt.Sprint(pigeon, " in ", hole)) }
	var rules []*Term
	for pigeon := range holes + 1 {
		var places []*Term
		for hole := range holes {
			places = append(places, in(pigeon, hole))
			for other := range pigeon {
				rules = append(rules, Not(And(in(pigeon, hole), in(other, hole))))
			}
		}
		rules = append(rules, Or(places...))
	}
	return Not(And(rules...))
}

func TestSpentBudgetIsUnknownAndLeaksNothing(t *testing.T) {
	eachZ3(t, func(t *testing.T, solver *Solver) {
		solver.Timeout = patience
		got := fmt.Sprint(solver.Prove("", pigeons(14)).Verdict, solver.Prove("", Flag("p")).Verdict, solver.Prove("", pigeons(3)).Verdict)
		if got != "unknown refuted proved" {
			t.Errorf("got %s", got)
		}
	})
}

func TestClaimsOfOneShapeAreAskedOnce(t *testing.T) {
	eachZ3(t, func(t *testing.T, solver *Solver) {
		var observed []string
		solver.Observe = func(title, script string, verdict Verdict) {
			observed = append(observed, fmt.Sprint(title, " ", verdict, " ", strings.HasSuffix(script, "(check-sat)\n")))
		}
		solver.Prove("x", valid)
		solver.Close()
		solver.Prove("y", Implies(Less(One, y), Less(Zero, y)))
		if got := strings.Join(observed, ", "); solver.child != nil || got != "x proved true, y proved true" {
			t.Errorf("observed %s, with child %v", got, solver.child)
		}
		if solver.Prove("", Less(x, y)).Verdict != Refuted {
			t.Error("no answer after Close")
		}
	})
}

func TestFind(t *testing.T) {
	z3 := testenv.Z3(t)
	t.Setenv("PATH", filepath.Dir(z3))
	for _, c := range []struct{ chosen, want string }{{"", z3}, {testenv.OldestZ3(t), testenv.OldestZ3(t)}, {filepath.Join(t.TempDir(), "z3"), ""}} {
		t.Setenv("MAGICPUSH_Z3", c.chosen)
		if got, err := Find(); got != c.want || (c.want == "") != errors.Is(err, ErrNoZ3) {
			t.Errorf("MAGICPUSH_Z3=%s: got %q, %v", c.chosen, got, err)
		}
	}
}

func TestMissingZ3(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	t.Setenv("MAGICPUSH_Z3", "")
	var solver Solver
	if solver.Err() != nil {
		t.Error("a solver that was never needed is missed")
	}
	if got := solver.Prove("", valid).Verdict; got != Unknown || !errors.Is(solver.Err(), ErrNoZ3) {
		t.Errorf("got %v, %v", got, solver.Err())
	}
}
