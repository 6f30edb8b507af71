package plan

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"magicpush/internal/testenv"
	"magicpush/search"
	"magicpush/smt"
)

// TestMain lets the examples find Z3 as a user's program would.
func TestMain(m *testing.M) {
	if os.Getenv("MAGICPUSH_Z3") == "" {
		if err := os.Setenv("MAGICPUSH_Z3", testenv.InEnv("pandas3/bin/z3")); err != nil {
			panic(err)
		}
	}
	m.Run()
}

// releasedPlans returns the plans in testdata/v1 by the name of their case.
func releasedPlans(t testing.TB) map[string][]byte {
	t.Helper()
	paths, _ := filepath.Glob("testdata/v1/*.txtar")
	plans := map[string][]byte{}
	for _, path := range paths {
		archive, err := txtar.ParseFile(path)
		if err != nil {
			t.Fatal(err)
		}
		for _, file := range archive.Files {
			if file.Name == "plan.json" {
				plans[filepath.Base(path)] = file.Data
			}
		}
	}
	if len(plans) == 0 {
		t.Fatal("no plans in testdata/v1")
	}
	return plans
}

func newSolver(t testing.TB) *smt.Solver {
	solver := &smt.Solver{Path: testenv.Z3(t)}
	t.Cleanup(solver.Close)
	return solver
}

func optimized(t *testing.T, plan string) string {
	t.Helper()
	out, err := Optimize("plan.json", []byte(plan), newSolver(t), search.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return string(out)
}

// rewritten decodes a plan and encodes it again.
func rewritten(t testing.TB, name string, data []byte) []byte {
	t.Helper()
	p, decisions, err := decode(name, data)
	if err != nil {
		t.Fatalf("%v\n%s", err, data)
	}
	out, err := encode(p, decisions, nil)
	if err != nil {
		t.Fatal(err)
	}
	return out
}
