package rowloops

import (
	"magicpush/frontend/pycode"
	"magicpush/frontend/python"
)

// Judge tells whether code that a rewrite has given light rows can still do with them.
type Judge struct{ finder }

// NewJudge answers for one script. What other files might do with its names is no edit of that code.
func NewJudge(doc *python.Document, facts Facts) *Judge {
	facts.IsKept = func(string) bool { return false }
	main := &file{Document: doc}
	return &Judge{finder{Facts: facts, main: main, files: map[*python.Document]*file{doc: main}}}
}

// OfIterRows says why a call of a variant of iter_rows no longer stands for iterrows, or is "".
func (j *Judge) OfIterRows(call *python.Call, variant *pycode.Helper) string {
	return misfit(j.iterrows(call), variant)
}

// OfApplyRows says the same of apply_rows. It is silent on a function whose code is not here.
func (j *Judge) OfApplyRows(call *python.Call, frame, function python.Expr, variant *pycode.Helper) string {
	if j.importedRoot(function) && j.callees(j.main, function, 0) == nil {
		return ""
	}
	check := &rowCheck{finder: &j.finder}
	for _, keyword := range call.Keywords {
		check.option(keyword, true)
	}
	check.applied(call, frame, function)
	// A store changes no result: that variant only keeps a warning of pandas 2 quiet.
	return misfit(&Loop{Use: uint16(check.use &^ pycode.RowStores), Why: check.why}, variant)
}

var spellings = []struct {
	use  pycode.RowUse
	code string
}{
	{pycode.RowAsDict, "row.to_dict()"}, {pycode.RowAttribute, "row.column"}, {pycode.RowLabel, "row.name"},
	{pycode.RowGet, "row.get, row.loc, row.index or `in row`"}, {pycode.RowItems, "a loop over the row"},
	{pycode.RowKey, "a computed key"}, {pycode.RowArguments, "further arguments"},
}

func misfit(loop *Loop, variant *pycode.Helper) string {
	if loop == nil {
		return ""
	} else if loop.Why != "" {
		return loop.Why
	}
	served := pycode.RowUse(variant.Use)
	if served&pycode.RowKey != 0 {
		served |= pycode.RowLabel // that variant sets the name too
	}
	for _, s := range spellings {
		if pycode.RowUse(loop.Use)&^served&s.use != 0 {
			return "it was not written for " + s.code + ", which the code now uses"
		}
	}
	return ""
}
