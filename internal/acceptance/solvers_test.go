package acceptance

import (
	"encoding/json"
	"path/filepath"
	"strings"
	"testing"

	"github.com/aymanbagabas/go-udiff"

	"magicpush/internal/testenv"
	"magicpush/smt"
)

// testSolversAgree has the oldest and the newest Z3 rewrite every case and workload, and cvc5 re-check their proofs.
func testSolversAgree(t *testing.T, samples []sample) {
	// The first claim is false, which shows that cvc5 can disagree.
	claims, titles := []string{"(set-logic QF_UFLRA)(declare-const x Real)(assert (> x 0))(check-sat)"}, []string{"control"}
	seen := map[string]bool{}
	var current sample
	observe := func(title, script string, verdict smt.Verdict) {
		if verdict == smt.Proved && !seen[script] {
			seen[script], claims, titles = true, append(claims, script), append(titles, current.name+": "+title)
		}
	}
	newest := &smt.Solver{Path: testenv.Z3(t), Timeout: hangTimeout, Observe: observe}
	defer newest.Close()
	oldest := &smt.Solver{Path: testenv.OldestZ3(t), Timeout: hangTimeout, Observe: observe}
	defer oldest.Close()
	for _, current = range samples {
		source := string(read(t, current.path))
		if diff := udiff.Unified("newest", "oldest", current.rewritten(t, source, newest), current.rewritten(t, source, oldest)); diff != "" {
			t.Errorf("%s depends on the version of Z3:\n%s", current.name, diff)
		}
	}
	list, err := json.Marshal(claims)
	if err != nil {
		t.Fatal(err)
	}
	folder := folderWith(t, map[string]string{"claims.json": string(list)})
	answers := strings.Split(strings.TrimSpace(runPython(t, testenv.Python3(t), "testdata/second_opinion.py", filepath.Join(folder, "claims.json"))), "\n")
	if len(answers) != len(claims) || answers[0] != "sat" || len(seen) < len(samples) {
		t.Fatalf("%d scripts gave %d claims and %d answers, of which the first is %q", len(samples), len(claims), len(answers), answers[0])
	}
	for i := 1; i < len(claims); i++ {
		if answers[i] != "unsat" {
			t.Errorf("%s: Z3 proves it, and cvc5 answers %q:\n%s", titles[i], answers[i], claims[i])
		}
	}
	t.Logf("cvc5 re-checked %d distinct proofs from %d scripts", len(seen), len(samples))
}
