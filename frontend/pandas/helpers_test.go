package pandas

import (
	"strings"
	"testing"

	"magicpush/frontend/python"
	"magicpush/frontend/python/layout"
)

// A line that must be broken makes a helper longer than it looks here.
func TestEveryVariantOfAHelperIsLaidOutAlready(t *testing.T) {
	empty, _ := python.Parse("empty.py", nil)
	failed := map[string]bool{}
	for helper := range helperCalls {
		code := strings.ReplaceAll(strings.Join(helper.Lines("_"+helper.Name, true), "\n")+"\n", "\t", "    ")
		doc, err := python.Parse("helper.py", []byte(code))
		if err != nil {
			t.Fatalf("%v:\n%s", err, code)
		}
		for _, edit := range layout.Tidy(empty, doc, layout.Default) {
			if edit.Span.Start < edit.Span.End && strings.Count(edit.Text, "\n") > strings.Count(doc.Slice(edit.Span), "\n") && !failed[edit.Text] {
				failed[edit.Text] = true
				t.Errorf("%s has %q where ruff has %q", helper.Name, doc.Slice(edit.Span), edit.Text)
			}
		}
		if docstring := `    """` + helper.Doc + `"""`; len(docstring) > layout.Default.Width && !failed[docstring] {
			failed[docstring] = true
			t.Errorf("the docstring of %s is too long", helper.Name)
		}
	}
}
