package session

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"magicpush/frontend/python"
	"magicpush/search"
	"magicpush/search/rules"
	"magicpush/smt"
)

// Outcome is a finished rewrite.
type Outcome struct {
	// Script is the original.
	Script *Script
	// Rounds starts with the round on Script. Each later one works on the output of the one before.
	Rounds []*Round

	output []byte
	// parameters are the new ones that the file takes or passes.
	parameters []string
	// shared is the module from which it now imports its helpers, or "".
	shared string
}

// Rewrite repeats the search until nothing changes, so that a second rewrite changes nothing.
func Rewrite(path string, data []byte, solver *smt.Solver, options Options) (*Outcome, error) {
	script, err := Load(path, data, options)
	if err != nil {
		return nil, err
	}
	return script.Rewrite(solver)
}

// Rewrite is the function of that name, for a script that is loaded already.
func (s *Script) Rewrite(solver *smt.Solver) (*Outcome, error) {
	outcome, current := &Outcome{Script: s}, s
	err := search.Settle(func() (bool, error) {
		round, err := current.Optimize(solver)
		if err == nil && len(round.Edits) == 0 {
			round, err = current.withRegions(round, s, solver)
		}
		if err != nil {
			return false, err
		}
		if outcome.output, err = current.Doc.Apply(round.Edits); err != nil {
			return false, err
		}
		changed := !bytes.Equal(outcome.output, current.Data)
		if changed || current == s {
			outcome.Rounds = append(outcome.Rounds, round)
		}
		if changed {
			options := s.options
			options.marksProved = !slices.ContainsFunc(current.standings, func(s standing) bool { return s != implied })
			current, err = Load(s.Path, outcome.output, options)
		}
		return changed, err
	})
	switch s.noteDoubts(s.Doubts()); {
	case errors.Is(err, search.ErrUnsettled):
		s.note(fmt.Sprintf("left as it is: the rewrite does not settle in %d rounds", search.MaxRounds))
		return s.leftAlone(), nil
	case err != nil:
		return nil, err
	}
	return outcome, nil
}

func (s *Script) leftAlone() *Outcome {
	return &Outcome{Script: s, Rounds: []*Round{s.unchanged()}, output: s.Data}
}

func (o *Outcome) last() *Round { return o.Rounds[len(o.Rounds)-1] }

// Output is the rewritten file.
func (o *Outcome) Output() []byte { return o.output }

// Code is the rewritten code, in UTF-8 whatever the file's encoding.
func (o *Outcome) Code() string { return o.last().Doc.Text }

// Changed reports whether Output differs from the original.
func (o *Outcome) Changed() bool { return !bytes.Equal(o.Output(), o.Script.Data) }

// HasEffect is Changed, and also holds where a stale call is mended by a wider helper in the module alone.
func (o *Outcome) HasEffect() bool { return o.Changed() || o.shared != "" }

// Summary says in one line what has changed.
func (o *Outcome) Summary() string {
	if !o.HasEffect() {
		return "nothing to change"
	}
	var parts []string
	for _, info := range rules.Kinds() {
		// A later round may take the same change further, so rounds do not add up.
		most := 0
		for _, round := range o.Rounds {
			most = max(most, len(slices.DeleteFunc(Distinct(round.Result.Decisions), func(same []*rules.Decision) bool { return same[0].Kind != info.Kind })))
		}
		if words := info.Summary; most > 0 {
			parts = append(parts, words[0]+" "+rules.Count(most, words[1])+words[2])
		}
	}
	if names := slices.Compact(slices.Sorted(slices.Values(o.parameters))); len(names) > 0 {
		parts = append(parts, "passed "+strings.Join(names, " and ")+" to an earlier step")
	}
	if o.shared != "" {
		parts = append(parts, "put the helpers in "+o.shared)
	}
	if len(parts) == 0 {
		return "rewritten"
	}
	return strings.Join(parts, ", ")
}

// Distinct groups the decisions of one kind about one place, which has a step for each time that it runs.
func Distinct(decisions []*rules.Decision) (groups [][]*rules.Decision) {
	for _, d := range decisions {
		at := slices.IndexFunc(groups, func(group []*rules.Decision) bool { return group[0].Kind == d.Kind && group[0].Node.Pos == d.Node.Pos })
		if at < 0 {
			at, groups = len(groups), append(groups, nil)
		}
		groups[at] = append(groups[at], d)
	}
	return groups
}

// Diff is a unified diff that patch can apply to a script. For a notebook it compares the cells' code.
func (o *Outcome) Diff() string {
	if path := o.Script.Path; !o.Script.Doc.Notebook {
		return udiff.Unified(path, path, string(o.Script.Data), string(o.Output()))
	}
	return o.TextDiff()
}

// TextDiff is Diff in UTF-8, whatever the file's encoding.
func (o *Outcome) TextDiff() string {
	return TextDiff(o.Script.Doc, o.last().Doc, udiff.DefaultContextLines)
}

// TextDiff compares the code of two forms of a file.
func TextDiff(before, after *python.Document, context int) string {
	unified := func(label, old, new string) string {
		diff, _ := udiff.ToUnified(label, label, old, udiff.Lines(old, new), context) // the edits are those of old
		return diff
	}
	if !before.Notebook {
		return unified(before.Name, before.Text, after.Text)
	}
	var diff strings.Builder
	for i, cell := range before.Cells {
		diff.WriteString(unified(fmt.Sprintf("%s:cell %d", before.Name, cell.Number), before.Slice(cell.Span)+"\n", after.Slice(after.Cells[i].Span)+"\n"))
	}
	return diff.String()
}
