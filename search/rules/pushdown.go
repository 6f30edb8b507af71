package rules

// The findings of pushdown.
const (
	LateFilter   Kind = "late-filter"
	ReaderFilter Kind = "reader-filter"
	KeySet       Kind = "key-set"
)

// pushdown moves tests, and the keys of a filtered table, as far up as they spare work.
var pushdown = Rule{Propose: pushDown, Reports: []*Info{{
	Kind: LateFilter, Short: "A filter runs after work that it could spare",
	Full:    "The steps above this filter work on rows that it then drops. It can run before them, with the same output.",
	Summary: [3]string{"moved", "filter", " earlier"},
	Finding: func(d *Decision) string { return "this filter could run " + Where(d) },
	Outcome: movedFilter,
}, {
	Kind: ReaderFilter, Short: "A reader loads rows that a filter drops",
	Full:    "The reader can apply this filter itself, so that the other rows are never loaded.",
	Summary: [3]string{"pushed", "filter", " into a reader"},
	Finding: func(d *Decision) string { return "this filter could run inside " + Steps(d.Places) },
	Outcome: movedFilter,
}, {
	Kind: KeySet, Short: "Rows are worked on that a merge then drops",
	Full:    "The other side of this merge is filtered. Rows whose key it lacks can be dropped before the work on them.",
	Summary: [3]string{"narrowed", "merge", " to the keys that match"},
	Finding: func(d *Decision) string { return "the rows that find no match here could be dropped " + Where(d) },
	Outcome: func(d *Decision) string { return "the rows that find no match are now dropped " + Where(d) },
}}}

func movedFilter(d *Decision) string {
	if d.Exact {
		return "now runs " + Where(d) + ", and has nothing left to do here"
	}
	return "now also runs, in whole or in part, " + Where(d)
}
