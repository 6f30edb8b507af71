package loops

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"magicpush/internal/testenv"
)

// MAGICPUSH_TEST_TABLES asks for more random tables.
func TestHelpersGiveWhatTheyStandFor(t *testing.T) {
	lines := []string{"import pandas as pd"}
	for use, helper := range RowsWhere {
		lines = append(lines, helper.Lines(helper.Name+"_"+strconv.Itoa(use), true)...)
	}
	lines = append(lines, ConcatInTurn.Lines(ConcatInTurn.Name, true)...)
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
