package pycode_test

import (
	"os/exec"
	"strings"
	"testing"

	"magicpush/frontend/pycode"
	"magicpush/internal/testenv"
)

func TestDistinctHelpersGiveWhatTheirStepsDo(t *testing.T) {
	var source []string
	for _, helper := range []*pycode.Helper{pycode.PerDistinct[pycode.TextValues|pycode.NumberValues],
		pycode.PerDistinctRow, pycode.PerPeriod} {
		source = append(source, helper.Lines(helper.Name, false)...)
	}
	pythons := map[string]func(testing.TB) string{"2.3": testenv.Python2, "3.0": testenv.Python30, "3": testenv.Python3}
	for name, python := range pythons {
		t.Run(name, func(t *testing.T) {
			run := exec.CommandContext(t.Context(), python(t), "-B", "testdata/distinct_helpers.py")
			run.Stdin = strings.NewReader(strings.Join(source, "\n"))
			if out, err := run.CombinedOutput(); err != nil {
				t.Errorf("%v\n%s", err, out)
			}
		})
	}
}
