package pycode_test

import (
	"os/exec"
	"slices"
	"strings"
	"testing"

	"magicpush/frontend/pycode"
	"magicpush/internal/testenv"
)

func TestDistinctHelpersGiveWhatTheirStepsDo(t *testing.T) {
	source := slices.Concat(pycode.PerDistinct.Lines("per_distinct", false), pycode.PerDistinctRow.Lines("per_distinct_row", false))
	for name, python := range map[string]func(testing.TB) string{"2.3": testenv.Python2, "3.0": testenv.Python30, "newest": testenv.Python3} {
		t.Run(name, func(t *testing.T) {
			run := exec.CommandContext(t.Context(), python(t), "-B", "testdata/distinct_helpers.py")
			run.Stdin = strings.NewReader(strings.Join(source, "\n"))
			if out, err := run.CombinedOutput(); err != nil {
				t.Errorf("%v\n%s", err, out)
			}
		})
	}
}
