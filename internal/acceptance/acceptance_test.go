// Package acceptance has real pandas judge the built tool on every case in testdata/cases.
package acceptance

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"magicpush/internal/testenv"
)

func TestCases(t *testing.T) {
	tool, z3 := testenv.Binary(t), testenv.Z3(t)
	testdata := filepath.Join(testenv.Root(), "testdata")
	for name, python := range map[string]string{"pandas2": testenv.Python2(t), "pandas3": testenv.Python3(t)} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			oracle := exec.CommandContext(t.Context(), python, "-B", "oracle.py", "--tool", tool, "cases")
			oracle.Dir, oracle.Env = testdata, append(os.Environ(), "MAGICPUSH_Z3="+z3)
			verdicts, err := oracle.CombinedOutput()
			if err != nil {
				t.Fatalf("oracle.py: %v\n%s", err, verdicts)
			}
			t.Logf("%s", verdicts)
		})
	}
}
