package engine_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"magicpush/internal/testenv"
)

// TestProgramsGiveTheScriptsOutput runs a sample. testdata/judge.py can run every case and workload in every form.
func TestProgramsGiveTheScriptsOutput(t *testing.T) {
	const own, shared = "internal/engine/testdata/cases", "testdata/cases/"
	repaired := []string{
		shared + "traps/to_datetime_format_from_first_row.txtar", shared + "traps/groupby_apply_on_emptied_frame.txtar",
		shared + "operators/pivot_table_pinned.txtar", shared + "keys/size_spares_group_udf.txtar",
	}
	readers := []string{
		shared + "readers/csv_title_rows_index_col.txtar", shared + "readers/csv_gz_parse_dates.txtar",
		shared + "readers/sql_index_changes_order.txtar", shared + "flow/notebook_fork_one_unfiltered.txtar",
	}
	for _, sample := range []struct {
		name, python, forms string
		cases               []string
	}{
		{"pandas 2", testenv.Python2(t), "pandas", append([]string{own, shared + "core/row_udf.txtar", shared + "traps/sort_ties_after_udf.txtar"}, repaired...)},
		{"pandas 3", testenv.Python3(t), "pandas", append([]string{own, shared + "operators/melt_variable_and_value.txtar"}, readers...)},
		{"threads", testenv.Python3(t), "threads", append([]string{
			own, "frontend/plan/testdata/routes/spellings.txtar", "tpch/q13", "tpch/q22", "pipelines/visits",
		}, repaired...)},
		{"as written", testenv.Python3(t), "script", append([]string{own}, repaired...)},
		{"stored nulls", testenv.Python3(t), "batch", []string{shared + "review/info_counts_the_bitmap_of_nulls.txtar"}},
		{"cluster", testenv.Python3(t), "distributed,batch", []string{own + "/sources_and_sinks.txtar"}},
	} {
		t.Run(sample.name, func(t *testing.T) {
			t.Parallel()
			args := []string{"-B", filepath.Join("internal", "engine", "testdata", "judge.py"), "--tool", testenv.Binary(t), "--seeds=1", "--no-refusals", "--forms", sample.forms}
			judge := exec.CommandContext(t.Context(), sample.python, append(args, sample.cases...)...)
			judge.Dir, judge.Env = testenv.Root(), append(os.Environ(), "MAGICPUSH_Z3="+testenv.Z3(t))
			if verdicts, err := judge.CombinedOutput(); err != nil {
				t.Fatalf("judge.py: %v\n%s", err, verdicts)
			}
		})
	}
}
