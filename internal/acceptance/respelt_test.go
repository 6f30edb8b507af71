package acceptance

import (
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"magicpush/internal/session"
	"magicpush/internal/testenv"
	"magicpush/smt"
)

// respeltGroups are those whose scripts are about a gain. The others rest on the very spelling that they have.
var respeltGroups = []string{"columns", "core", "field", "folds", "keys", "later", "operators", "reported"}

// TestRespeltCasesGainTheSame demands of each other spelling of a case the kinds of change that the case gets.
func TestRespeltCasesGainTheSame(t *testing.T) {
	t.Parallel()
	samples := slices.DeleteFunc(caseSamples(t, respeltGroups...), func(s sample) bool {
		return session.IsNotebook(s.path) || strings.Contains(string(read(t, s.path)), "# magicpush:")
	})
	args := []string{"testdata/respell.py"}
	for _, s := range samples {
		args = append(args, s.path)
	}
	var respelt map[string]map[string]string
	if err := json.Unmarshal([]byte(runPython(t, testenv.Python3(t), args...)), &respelt); err != nil {
		t.Fatal(err)
	}
	known := map[string]bool{}
	for _, line := range regexp.MustCompile(`(?m)^\w+/\S+ \w+`).FindAll(read(t, "testdata/respelt_misses.txt"), -1) {
		known[string(line)] = true
	}
	solver := &smt.Solver{Path: testenv.Z3(t), Timeout: hangTimeout}
	defer solver.Close()
	tried := map[string]int{}
	for _, s := range samples {
		want := s.gains(t, respelt[s.path][""], solver)
		delete(respelt[s.path], "")
		if len(want) == 0 {
			continue
		}
		for _, spelling := range slices.Sorted(maps.Keys(respelt[s.path])) {
			source, name := respelt[s.path][spelling], filepath.ToSlash(s.name)+" "+spelling
			got := s.gains(t, source, solver)
			lost := slices.DeleteFunc(slices.Sorted(maps.Keys(want)), func(gain string) bool { return got[gain] })
			if tried[spelling]++; len(lost) > 0 && !known[name] {
				t.Errorf("%s loses %q:\n%s", name, lost, source)
			} else if len(lost) == 0 && known[name] {
				t.Errorf("%s loses nothing: take it off respelt_misses.txt", name)
			}
		}
	}
	t.Log(tried)
}

// gains returns the kinds of change in a rewrite, and the kinds of step that get fewer rows.
func (s sample) gains(t *testing.T, source string, solver *smt.Solver) map[string]bool {
	t.Helper()
	outcome, err := session.Rewrite(s.path, []byte(source), solver, s.options)
	if err != nil || solver.Failure() != nil {
		t.Fatalf("%s: error %v, solver failure %v\n%s", s.name, err, solver.Failure(), source)
	}
	gains := map[string]bool{}
	for _, round := range outcome.Rounds {
		for _, d := range round.Result.Decisions {
			gains[string(d.Kind)] = true
			for _, spared := range d.Spares {
				gains[fmt.Sprintf("fewer rows for %T", spared.Op)] = true
			}
		}
	}
	return gains
}
