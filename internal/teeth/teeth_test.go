// Package teeth shows that the acceptance cases would notice the loss of each safety condition.
//
// The switches exist only in a mutant binary, which is built from patched copies of the source.
package teeth

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"magicpush/internal/testenv"
)

// trial names a case that is right with a condition and wrong without it.
type trial struct {
	Condition, Case string
	// Bait is switched off in both runs. It makes the search propose what only the condition then stops.
	Bait []string
}

var underPandas2 = []trial{
	{Condition: "copy of a new filter", Case: "teeth/new_filter_beside_a_live_parent"},
}

var underPandas3 = []trial{
	{Condition: "labels", Case: "traps/merge_labels_printed"},
	{Condition: "reader labels", Case: "readers/parquet_range_index_labels"},
	{Condition: "order", Case: "traps/sort_ties_after_udf"},
	{Condition: "order of groups", Case: "traps/unsorted_groups_follow_first_row"},
	{Condition: "dtypes", Case: "traps/to_numeric_int_or_float"},
	{Condition: "reader dtypes", Case: "readers/parquet_nulls_in_dropped_rows"},
	{Condition: "columns", Case: "traps/get_dummies_columns_from_dropped_rows"},
	{Condition: "empty", Case: "traps/row_apply_on_emptied_frame"},
	{Condition: "rounding", Case: "review/sums_of_sorted_rows_round_otherwise"},
	{Condition: "purity", Case: "traps/udf_keeps_state_in_default"},
	{Condition: "raising", Case: "traps/predicate_raises_on_unmatched_rows"},
	{Condition: "raising on new rows", Case: "teeth/padded_row_meets_a_udf"},
	{Condition: "raising outside a branch", Case: "teeth/test_in_a_branch_that_does_not_run"},
	{Condition: "caught errors", Case: "teeth/error_caught_around_the_whole_job"},
	{Condition: "other consumers", Case: "traps/shape_printed_between_steps"},
	{Condition: "exactness", Case: "operators/group_min_range"},
	{Condition: "copy of a removed filter", Case: "teeth/removed_filter_was_a_copy"},

	{Condition: "row-local proof", Case: "traps/concat_casts_before_text_test"},
	{Condition: "newly padded row", Case: "traps/not_equal_after_left_merge"},
	{Condition: "unmatched row", Case: "teeth/unmatched_row_has_no_right_key"},
	{Condition: "key set proof", Case: "teeth/key_set_misses_a_rounded_key", Bait: []string{"large keys are spared"}},
	{Condition: "whole groups", Case: "teeth/running_sum_needs_its_whole_group", Bait: []string{"only keys are proposed"}},
	{Condition: "fold induction", Case: "teeth/fold_differs_only_in_long_groups"},
	{Condition: "top-k prefix", Case: "reported/filter_after_sorted_head"},
}

func TestEachConditionIsCaught(t *testing.T) {
	mutant := buildMutant(t)
	for python, trials := range map[string][]trial{testenv.Python2(t): underPandas2, testenv.Python3(t): underPandas3} {
		list, err := json.Marshal(trials)
		if err != nil {
			t.Fatal(err)
		}
		bite := exec.CommandContext(t.Context(), python, "-B", "testdata/bite.py", mutant, string(list))
		bite.Env = append(os.Environ(), "MAGICPUSH_Z3="+testenv.Z3(t), "PYTHONPATH="+filepath.Join(testenv.Root(), "testdata"))
		verdicts, err := bite.CombinedOutput()
		t.Logf("\n%s", verdicts)
		if err != nil {
			t.Errorf("bite.py: %v", err)
		}
	}
}
