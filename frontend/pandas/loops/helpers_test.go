package loops

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"magicpush/frontend/pycode"
	"magicpush/internal/testenv"
)

// MAGICPUSH_TEST_TABLES asks for more random tables.
func TestHelpersGiveWhatTheyStandFor(t *testing.T) {
	lines := []string{"import pandas as pd"}
	for _, helper := range []*pycode.Helper{RowsWhere, ConcatInTurn} {
		lines = append(lines, helper.Lines(helper.Name, true)...)
	}
	for _, line := range lines {
		if len(strings.ReplaceAll(line, "\t", "    ")) > maxWidth {
			t.Errorf("too long: %s", line)
		}
	}
	path := filepath.Join(t.TempDir(), "helpers.py")
	if err := os.WriteFile(path, []byte(strings.Join(lines, "\n")), 0o644); err != nil {
		t.Fatal(err)
	}
	tables := cmp.Or(os.Getenv("MAGICPUSH_TEST_TABLES"), "60")
	for _, python := range []string{testenv.Python2(t), testenv.Python3(t)} {
		out, err := exec.CommandContext(t.Context(), python, "-B", "testdata/compare_helpers.py", path, tables,
			"1").CombinedOutput()
		if t.Logf("%s", out); err != nil {
			t.Error(err)
		}
	}
}
