package plan

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/aymanbagabas/go-udiff"

	"magicpush/internal/testenv"
)

// judged runs judge.py, checks every plan that it saved, and returns its verdicts.
func judged(t *testing.T, python string, args ...string) string {
	folder := t.TempDir()
	judge := exec.CommandContext(t.Context(), python, append([]string{"-B", "testdata/judge.py", "--tool", testenv.Binary(t), "--keep", folder}, args...)...)
	verdicts, err := judge.CombinedOutput()
	if t.Logf("%s", verdicts); err != nil {
		t.Errorf("judge.py: %v", err)
	}
	if lines := refused(t, folder); lines != "" {
		t.Errorf("the schema refuses\n%s", lines)
	}
	paths, _ := filepath.Glob(filepath.Join(folder, "*.json"))
	for _, path := range paths {
		data, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		name := filepath.Base(path)
		again := rewritten(t, name, data)
		if byHand := strings.HasPrefix(name, "v1-"); byHand {
			data, again = again, rewritten(t, name, again)
		}
		if !bytes.Equal(data, again) {
			t.Errorf("no round trip:\n%s", udiff.Unified(name, "again", string(data), string(again)))
		}
	}
	return string(verdicts)
}

func TestReleasedPlans(t *testing.T) {
	for _, python := range []string{testenv.Python2(t), testenv.Python3(t)} {
		judged(t, python, "testdata/v1")
	}
}

func TestRoutesAgree(t *testing.T) {
	for _, python := range []string{testenv.Python2(t), testenv.Python30(t), testenv.Python3(t)} {
		if verdicts := judged(t, python, "testdata/routes"); strings.Contains(verdicts, "partial") {
			t.Error("each case must be a whole plan")
		}
	}
}

// wholeCases is how many cases are whole plans. Fewer means that the format has lost ground.
const wholeCases = 249

// TestCases has each pandas judge half of the cases, since a plan is the same for both.
func TestCases(t *testing.T) {
	cases := filepath.Join(testenv.Root(), "testdata", "cases")
	verdicts := "\n" + judged(t, testenv.Python2(t), "--part", "0/2", cases) + judged(t, testenv.Python3(t), "--part", "1/2", cases)
	if whole := strings.Count(verdicts, "\nwhole "); whole < wholeCases {
		t.Errorf("%d cases are whole plans, and %d were", whole, wholeCases)
	}
}
