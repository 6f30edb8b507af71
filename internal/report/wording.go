package report

import (
	"fmt"
	"slices"
	"strings"

	"magicpush/internal/session"
	"magicpush/pipeline"
	"magicpush/search"
)

// Rule describes a code.
type Rule struct{ Name, Short, Full string }

// Rules has an entry for each of session.Codes.
var Rules = map[search.Kind]Rule{
	search.LateFilter: {"LateFilter", "A filter runs after work that it could spare",
		"The steps above this filter work on rows that it then drops. It can run before them, with the same output."},
	search.ReaderFilter: {"ReaderFilter", "A reader loads rows that a filter drops",
		"The reader can apply this filter itself, so that the other rows are never loaded."},
	search.UnusedColumns: {"UnusedColumns", "A reader loads columns that nothing uses",
		"Some columns of this source reach no output. The reader can leave them out."},
	search.DeadColumn: {"DeadColumn", "A column is computed and never read",
		"Nothing reads this column, and computing it has no other effect."},
	search.KeySet: {"KeySet", "Rows are worked on that a merge then drops",
		"The other side of this merge is filtered. Rows whose key it lacks can be dropped before the work on them."},
	search.UnreadRows: {"UnreadRows", "A function runs on rows whose result is never read",
		"This column is read in some rows only. Its function can be applied to just those."},
}

// ImpactOf is high for a change that spares a user's function, a merge, a grouping or a reshape,
// filters in a reader, or drops at least half of a reader's columns.
func ImpactOf(d *search.Decision) Impact {
	if d.Kind == search.ReaderFilter || d.Total > 0 && 2*d.Dropped >= d.Total || slices.ContainsFunc(d.Spares, heavy) ||
		slices.ContainsFunc(d.Places, IsReader) {
		return High
	}
	return Low
}

func heavy(n *pipeline.Node) bool {
	switch op := n.Op.(type) {
	case *pipeline.Sort, *pipeline.TopK:
		return false
	case pipeline.Evaluator:
		return len(n.Funcs()) > 0 || pipeline.ListOf(op.Exprs()...).Has(pipeline.Window)
	}
	return n.Op.Cost() >= pipeline.CostReshape
}

// IsReader reports whether a step loads a table.
func IsReader(n *pipeline.Node) bool {
	_, reads := n.Op.(*pipeline.Read)
	return reads
}

// finding says what is wasted.
func finding(d *search.Decision) string {
	switch d.Kind {
	case search.ReaderFilter:
		return "this filter could run inside " + Steps(d.Places)
	case search.UnusedColumns:
		if d.Total > 0 {
			return fmt.Sprintf("the script uses %d of the %d columns that this reader loads", d.Total-d.Dropped, d.Total)
		}
		return "this reader could load just the columns that the script uses"
	case search.DeadColumn:
		if compute, ok := d.Node.Op.(*pipeline.Compute); ok {
			return "nothing reads the column " + compute.Name.String()
		}
		return "this " + d.Node.Op.Title() + " carries columns that nothing reads"
	case search.KeySet:
		return "the rows that find no match here could be dropped " + Where(d)
	case search.UnreadRows:
		return "this " + d.Node.Op.Title() + " also runs on rows in which its result is never read"
	}
	return "this filter could run " + Where(d)
}

// Where completes "the rows are dropped ...".
func Where(d *search.Decision) string {
	if readers := slices.DeleteFunc(slices.Clone(d.Places), func(n *pipeline.Node) bool { return !IsReader(n) }); len(readers) > 0 {
		return "inside " + Steps(readers)
	}
	if len(d.Spares) == 0 {
		return "earlier"
	}
	return "before " + Steps(d.Spares)
}

// Step names a step in a sentence: "the merge on line 7".
func Step(n *pipeline.Node) string {
	title := strings.TrimPrefix(n.Op.Title(), "@") // the mark of an attribute
	if article, _, _ := strings.Cut(title, " "); !slices.Contains([]string{"a", "an", "the"}, article) {
		title = "the " + title
	}
	return title + " on " + n.Pos.Where()
}

const stepsNamed = 3

// Steps names a few steps in the order of the file, and counts many by their sort.
func Steps(nodes []*pipeline.Node) string {
	nodes = slices.SortedStableFunc(slices.Values(nodes), func(a, b *pipeline.Node) int { return session.ComparePositions(a.Pos, b.Pos) })
	nodes = slices.CompactFunc(nodes, func(a, b *pipeline.Node) bool { return a.Pos == b.Pos && a.Op.Title() == b.Op.Title() })
	var parts, sorts []string
	counts := map[string]int{}
	for _, n := range nodes {
		if name := Step(n); !slices.Contains(parts, name) {
			parts = append(parts, name)
		}
		sort := sortOf(n)
		if counts[sort]++; counts[sort] == 1 {
			sorts = append(sorts, sort)
		}
	}
	if len(parts) > stepsNamed || len(parts) < len(nodes) {
		parts = nil
		for _, sort := range sorts {
			parts = append(parts, session.Count(counts[sort], sort))
		}
	}
	if last := len(parts) - 1; last > 0 {
		return strings.Join(parts[:last], ", ") + " and " + parts[last]
	}
	return strings.Join(parts, "")
}

func sortOf(n *pipeline.Node) string {
	switch n.Op.(type) {
	case *pipeline.Join:
		return "merge"
	case *pipeline.Read:
		return "reader"
	case *pipeline.Aggregate, *pipeline.GroupApply, *pipeline.GroupFilter, *pipeline.ValueCounts, *pipeline.Dedupe:
		return "grouping"
	case *pipeline.Melt, *pipeline.Stack, *pipeline.Unstack, *pipeline.Explode, *pipeline.Pivot, *pipeline.Dummies:
		return "reshape"
	case *pipeline.Sort, *pipeline.TopK:
		return "sort"
	case *pipeline.Compute:
		if len(n.Funcs()) > 0 {
			return "applied function"
		}
		return "computed column"
	}
	return "other step"
}
