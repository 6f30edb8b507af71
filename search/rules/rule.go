// Package rules holds the rewrites. Each proposes changes to the plan, which the driver in package search judges.
package rules

import (
	"cmp"
	"slices"

	"magicpush/pipeline"
	"magicpush/search/demand"
)

// Rule is one rewrite.
type Rule struct {
	// Propose looks for changes, and hands each to a.Offer.
	Propose func(a *Analysis)
	// Reports describes the findings that its changes carry.
	Reports []*Info
}

// Kind is the code of a finding, by which reports and ignore comments name it.
type Kind string

// Info is all that check, explain and SARIF say of one kind of finding.
type Info struct {
	Kind Kind
	// Short is a title, and Full a sentence or two of help.
	Short, Full string
	// Summary has the words before a count of such changes, its noun, and the words after it.
	Summary [3]string
	// Finding says what is wasted, and Outcome what the rewrite has done about it.
	Finding, Outcome func(*Decision) string
}

func always(text string) func(*Decision) string { return func(*Decision) string { return text } }

// Kinds describes every kind of finding, by code.
func Kinds() (kinds []*Info) {
	for _, rule := range All {
		kinds = pipeline.Union(kinds, rule.Reports...)
	}
	return append(kinds, staleFilter, staleHelper, regionInfo)
}

// Info describes a kind of finding, or is nil if there is no such code.
func (k Kind) Info() *Info {
	kinds := Kinds()
	if i := slices.IndexFunc(kinds, func(info *Info) bool { return info.Kind == k }); i >= 0 {
		return kinds[i]
	}
	return nil
}

// Decision is a finding, and what was done about it.
type Decision struct {
	// Functions are the labels of those that change, where the step has several.
	Functions []string
	Kind      Kind
	// Rows is the mask of a column that is computed in part, and Engine names the one that takes a region.
	Rows   *pipeline.Expr
	Engine string
	// Node is the step that the change is about: the late filter, the reader, the computed column or the merge.
	Node *pipeline.Node
	// Places are the slots and readers of the rewritten plan that got a filter.
	Places []*pipeline.Node
	// Spares are the costly steps that now get fewer rows.
	Spares []*pipeline.Node
	// Exact is set when the late filter has nothing left to do.
	Exact bool
	// Invariant is what the proof of a fold rests on, in the function's own names.
	Invariant []string
	// Dropped of Total columns are no longer loaded. Both are 0 when the file's columns are unknown.
	Dropped, Total int
	// Users names the code that needs the rows of a stale filter, if other files have a part in that.
	Users string
	// Misfit says what the helper of a stale call does not allow for.
	Misfit string
}

// Block is a Stop, and the kind of change that it prevents.
type Block struct {
	Kind Kind
	demand.Stop
}

// Advice is a slow step that stays, since no rewrite of it is exact.
type Advice struct {
	Kind Kind
	Node *pipeline.Node
	// Why completes "it cannot be rewritten, since ...".
	Why string
	// Function is the label of the one that is meant, where the step has several.
	Function string
}

// Message is the finding with its reason.
func (a Advice) Message() string {
	finding := a.Kind.Info().Finding(&Decision{Kind: a.Kind, Node: a.Node})
	return finding + "; " + cmp.Or(a.Function, "it") + " cannot be rewritten, since " + a.Why
}
