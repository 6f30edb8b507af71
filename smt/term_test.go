package smt

import (
	"math/big"
	"slices"
	"strings"
	"testing"
)

func TestTermsFoldWhatIsEvident(t *testing.T) {
	p, x := Flag("p"), Real("x")
	for name, c := range map[string][2]*Term{
		"double negation":   {Not(Not(p)), p},
		"empty and":         {And(), True},
		"empty or":          {Or(), False},
		"neutral and":       {And(True, p), p},
		"decisive and":      {And(p, False), False},
		"decisive or":       {Or(p, True), True},
		"false premise":     {Implies(False, p), True},
		"known condition":   {Ite(False, One, x), x},
		"equal arms":        {Ite(p, x, Real("x")), x},
		"bool as a number":  {Eq(Ite(p, One, Zero), One), p},
		"a choice of texts": {Eq(Ite(p, Text("a"), Ite(Flag("q"), Text("b"), Text("c"))), Text("a")), p},
		"equal numbers":     {Eq(Int(2), Rat(big.NewRat(4, 2))), True},
		"different texts":   {Eq(Text("a"), Text("b")), False},
		"ordered numbers":   {AtMost(Int(3), Int(2)), False},
		"negative constant": {Abs(Int(-3)), Int(3)},
	} {
		if !Same(c[0], c[1]) {
			t.Errorf("%s: got %+v, want %+v", name, c[0], c[1])
		}
	}
	if Same(Text("x"), x) || Same(Flag("x"), x) || Same(Real("f", x), Real("f", One)) {
		t.Error("different terms pass for the same")
	}
}

func TestSymbolsListsEachUnknownOnce(t *testing.T) {
	x := Real("x")
	var names []string
	And(Less(x, Real("f", x, Text("t"))), Flag("p")).Symbols(map[*Term]bool{}, func(name string) { names = append(names, name) })
	if !slices.Equal(names, []string{"x", "p"}) {
		t.Errorf("got %q", names)
	}
}

func TestNoUserTextReachesTheSolver(t *testing.T) {
	const text = "price\") |;\n"
	commands, _ := refutation(Less(Real(text, Text(text)), Text("other")), nil)
	if strings.Contains(commands, "price") || strings.Contains(commands, "other") {
		t.Errorf("the query holds a name or a text:\n%s", commands)
	}
}

func TestSharedTermsArePrintedOnce(t *testing.T) {
	sum := Real("x")
	for range 60 {
		sum = Add(sum, sum)
	}
	if commands, _ := refutation(Less(sum, Zero), nil); len(commands) > 5000 {
		t.Errorf("the query has %d bytes", len(commands))
	}
}

func TestParseValues(t *testing.T) {
	values, ok := parseValues("((d1 true) (x0 (- (/ 1.0 3.0))) (w2 (- 2.0)) (w3 false))", 4)
	if !ok || !values[0].Bool || values[1].Number.RatString() != "-1/3" || values[2].Number.RatString() != "-2" || values[3].Bool {
		t.Errorf("got %v, %v", values, ok)
	}
	for _, reply := range []string{
		"", "()", "((x0))", "((x0 1.0)", "((x0 1.0) (x1 2.0))", "((x0 (/ 1.0 0.0)))", "((x0 (- true)))",
		"((x0 (root-obj 1.0 2.0)))", "((x0 maybe))", "((x0 1.0)) more", `(error "no model")`,
	} {
		if values, ok := parseValues(reply, 1); ok {
			t.Errorf("%q was read as %v", reply, values)
		}
	}
}
