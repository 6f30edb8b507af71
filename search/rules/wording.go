package rules

import (
	"fmt"
	"slices"
	"strings"

	"magicpush/pipeline"
	"magicpush/pipeline/ops"
)

// IsReader reports whether a step loads a table.
func IsReader(n *pipeline.Node) bool {
	_, reads := n.Op.(*ops.Read)
	return reads
}

// Where completes "the rows are dropped ...".
func Where(d *Decision) string {
	if readers := slices.DeleteFunc(slices.Clone(d.Places), func(n *pipeline.Node) bool { return !IsReader(n) }); len(readers) > 0 {
		return "inside " + Steps(readers)
	}
	if len(d.Spares) == 0 {
		return "earlier"
	}
	return "before " + Steps(d.Spares)
}

// Title says what a step is. A Series stands where it is used, which may be below the call that makes it.
func Title(n *pipeline.Node) string {
	if _, isSeries := n.Op.(*ops.ToSeries); isSeries && len(n.Funcs()) > 0 {
		return "Series made by " + n.Funcs()[0].Name
	}
	return n.Op.Title()
}

// Step names a step in a sentence: "the merge on line 7".
func Step(n *pipeline.Node) string {
	title := strings.TrimPrefix(Title(n), "@") // the mark of an attribute
	if article, _, _ := strings.Cut(title, " "); !slices.Contains([]string{"a", "an", "the"}, article) {
		title = "the " + title
	}
	return title + " on " + n.Pos.Where()
}

const stepsNamed = 3

// Steps names a few steps in the order of the file, and counts many by their sort.
func Steps(nodes []*pipeline.Node) string {
	nodes = slices.SortedStableFunc(slices.Values(nodes), func(a, b *pipeline.Node) int { return a.Pos.Compare(b.Pos) })
	// Code that runs several times gives a step each time, and one call may give steps of several sorts.
	seen := map[string]bool{}
	nodes = slices.DeleteFunc(nodes, func(n *pipeline.Node) bool {
		key := fmt.Sprint(n.Pos.File, n.Pos, n.Op.Title())
		defer func() { seen[key] = true }()
		return seen[key]
	})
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
			parts = append(parts, Count(counts[sort], sort))
		}
	}
	if last := len(parts) - 1; last > 0 {
		return strings.Join(parts[:last], ", ") + " and " + parts[last]
	}
	return strings.Join(parts, "")
}

func sortOf(n *pipeline.Node) string {
	switch n.Op.(type) {
	case *ops.Join:
		return "merge"
	case *ops.Read:
		return "reader"
	case *ops.Aggregate, *ops.GroupApply, *ops.GroupFilter, *ops.ValueCounts, *ops.Dedupe:
		return "grouping"
	case *ops.Melt, *ops.Stack, *ops.Unstack, *ops.Explode, *ops.Pivot, *ops.Dummies:
		return "reshape"
	case *ops.Sort, *ops.TopK:
		return "sort"
	case *ops.Compute:
		if len(n.Funcs()) > 0 {
			return "applied function"
		}
		return "computed column"
	}
	return "other step"
}

// Count writes "1 file" or "2 files".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
