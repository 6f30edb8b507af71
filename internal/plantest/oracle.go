package plantest

import (
	"bytes"
	_ "embed"
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"testing"

	"magicpush/internal/testenv"
	"magicpush/smt"
)

//go:embed oracle.py
var oracle string

// AskPandas has one process of each pandas version answer all the jobs, and checks each version's
// answers in a parallel subtest. The question names a function of oracle.py.
func AskPandas[Answer any](t *testing.T, question string, jobs any, check func(*testing.T, []Answer)) {
	input, err := json.Marshal(jobs)
	if err != nil {
		t.Fatal(err)
	}
	for version, python := range map[string]string{"pandas2": testenv.Python2(t), "pandas3": testenv.Python3(t)} {
		t.Run(version, func(t *testing.T) {
			t.Parallel()
			command := exec.Command(python, "-c", oracle, question)
			command.Stdin, command.Stderr = bytes.NewReader(input), os.Stderr
			output, err := command.Output()
			var answers []Answer
			if err = errors.Join(err, json.Unmarshal(output, &answers)); err != nil {
				t.Fatal(err)
			}
			check(t, answers)
		})
	}
}

// Solver runs the given Z3 until the test ends, and fails the test if it ever broke down.
func Solver(t testing.TB, path string) *smt.Solver {
	solver := &smt.Solver{Path: path}
	t.Cleanup(func() {
		solver.Close()
		if err := errors.Join(solver.Err(), solver.Failure()); err != nil {
			t.Error(err)
		}
	})
	return solver
}
