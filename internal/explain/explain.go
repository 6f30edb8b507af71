// Package explain says, for every filter and reader of a script, what moved or what blocks it.
//
// What it says of an --allow option it learns by searching again with that option.
package explain

import (
	"fmt"
	"slices"
	"strings"

	"magicpush/internal/console"
	"magicpush/internal/counterexample"
	"magicpush/internal/report"
	"magicpush/internal/session"
	"magicpush/pipeline"
	"magicpush/pipeline/ops"
	"magicpush/search"
	"magicpush/search/rules"
	"magicpush/smt"
)

// Explanation is all that the formats show.
type Explanation struct {
	// Version changes when a field is removed or changes its meaning.
	Version int    `json:"version"`
	Path    string `json:"path"`
	Summary string `json:"summary"`
	// Rounds counts the searches that changed the script. The plans and the items are those of the first.
	Rounds int    `json:"rounds"`
	Before []Step `json:"before"`
	After  []Step `json:"after"`
	Items  []Item `json:"items"`
	Diff   string `json:"diff"`
}

// Item is a filter, a reader or another step that has changed.
type Item struct {
	report.Location
	Subject string   `json:"subject"`
	Excerpt string   `json:"excerpt"`
	Changes []Change `json:"changes"`
	Blocks  []Block  `json:"blocks"`
	// Remedies are what the user could do to let it go further.
	Remedies []Remedy `json:"remedies"`

	node *pipeline.Node
}

// Change is what was done about an item.
type Change struct {
	Code   rules.Kind    `json:"code"`
	Impact report.Impact `json:"impact"`
	Text   string        `json:"text"`
	// Invariant is what the proof of a fold rests on.
	Invariant []string `json:"invariant,omitempty"`
}

// Block is why an item stays, or goes no further.
type Block struct {
	Text string `json:"text"`
	// At is the step that blocks, and SeenBy the one that would see a difference.
	At             *report.Location        `json:"at,omitempty"`
	SeenBy         *report.Location        `json:"seen_by,omitempty"`
	Property       pipeline.Property       `json:"property,omitempty"`
	Counterexample *counterexample.Example `json:"counterexample,omitempty"`
}

// Remedy is a way to lift a block.
type Remedy struct {
	// Allow is the argument of --allow, if that is the way.
	Allow []string `json:"allow,omitempty"`
	Text  string   `json:"text"`
}

// Formats writes an explanation in each format.
var Formats = map[string]func(*Explanation, *console.Console){
	"text": (*Explanation).writeText, "html": (*Explanation).writeHTML, "dot": (*Explanation).writeDOT,
	"json": func(e *Explanation, out *console.Console) { report.WriteJSON(out, e) },
}

// Explain describes a finished rewrite.
func Explain(outcome *session.Outcome, solver *smt.Solver) (*Explanation, error) {
	script, result := outcome.Script, outcome.Rounds[0].Result
	e := &Explanation{Version: 1, Path: script.Path, Summary: outcome.Summary(), Diff: outcome.TextDiff(), Items: []Item{}}
	if outcome.Changed() {
		e.Rounds = len(outcome.Rounds)
	}
	err := script.Shielded(func() error {
		after := result.Plan
		if !outcome.Changed() {
			after = script.Analysis.Plan
		}
		e.Before, e.After = stepsOf(script.Analysis.Plan, nil), stepsOf(after, script.Analysis.Plan)
		whatIf := &whatIf{script: script, solver: solver, results: map[string]*search.Result{"": result}}
		for _, n := range subjects(script.Analysis.Plan, result) {
			item := itemOf(script, result, n)
			allowing, err := whatIf.remedies(n)
			if err != nil {
				return err
			}
			item.Remedies = append(allowing, item.Remedies...)
			e.Items = append(e.Items, item)
		}
		return nil
	})
	return e, err
}

// samePlace is true of the steps that one piece of code gives each time that it runs.
func samePlace(a, b *pipeline.Node) bool { return a.Pos == b.Pos && subjectOf(a) == subjectOf(b) }

func subjectOf(n *pipeline.Node) string {
	switch n.Op.(type) {
	case *ops.Read:
		return "reader"
	case *ops.Compute:
		return "computed column"
	}
	return n.Op.Title()
}

func isFilter(n *pipeline.Node) bool {
	_, ok := n.Op.(*ops.Filter)
	return ok
}

func subjects(plan *pipeline.Plan, result *search.Result) (nodes []*pipeline.Node) {
	for _, n := range plan.Nodes {
		changed := slices.ContainsFunc(result.Decisions, func(d *rules.Decision) bool { return d.Node.ID == n.ID })
		if (changed || n.Pos.File == "" && (isFilter(n) || rules.IsReader(n))) &&
			!slices.ContainsFunc(nodes, func(other *pipeline.Node) bool {
				return samePlace(n, other)
			}) {
			nodes = append(nodes, n)
		}
	}
	slices.SortStableFunc(nodes, func(a, b *pipeline.Node) int { return a.Pos.Compare(b.Pos) })
	return nodes
}

// decisionsAbout has one decision for each kind of change to a place.
func decisionsAbout(result *search.Result, n *pipeline.Node) (decisions []*rules.Decision) {
	about := slices.DeleteFunc(slices.Clone(result.Decisions), func(d *rules.Decision) bool { return !samePlace(d.Node, n) })
	for _, group := range session.Distinct(about) {
		decisions = append(decisions, report.Merge(group))
	}
	return decisions
}

func itemOf(script *session.Script, result *search.Result, n *pipeline.Node) Item {
	item := Item{Subject: subjectOf(n), Changes: []Change{}, Blocks: []Block{}, node: n}
	item.Location, item.Excerpt = report.Locate(script.Doc, n.Pos)
	for _, d := range decisionsAbout(result, n) {
		item.Changes = append(item.Changes, Change{Code: d.Kind, Impact: report.ImpactOf(d), Text: d.Kind.Info().Outcome(d), Invariant: d.Invariant})
	}
	for _, stop := range result.Stops {
		if samePlace(stop.Node, n) && !reachesSource(stop) {
			item.addStop(script, stop)
		}
	}
	if read, ok := n.Op.(*ops.Read); ok && read.Loads.Open {
		item.remedy("its columns are not known; with the data here, or its schema in magicpush.yaml, more may be proved")
	}
	if len(item.Changes) == 0 && len(item.Blocks) == 0 {
		item.Blocks = append(item.Blocks, Block{Text: stillness(script, result.Plan.ByID()[n.ID])})
	}
	return item
}

// reachesSource is true of a filter that has nowhere further to go.
func reachesSource(stop rules.Block) bool {
	if stop.Kind == rules.UnusedColumns || len(stop.At.Inputs) > 0 {
		return false
	}
	barrier, _ := stop.At.Op.Class(stop.At).(pipeline.Barrier)
	return barrier.Why == stop.Why
}

var seen = map[pipeline.Property]string{
	pipeline.Labels: "sees the row labels", pipeline.Order: "sees the order of the rows", pipeline.Dtypes: "sees the dtype",
	pipeline.DataColumns: "sees the columns", pipeline.Raising: "could raise", pipeline.Rounding: "sees the sum",
}

func (item *Item) addStop(script *session.Script, stop rules.Block) {
	locate := func(n *pipeline.Node) *report.Location {
		at, _ := report.Locate(script.Doc, n.Pos)
		return &at
	}
	block := Block{At: locate(stop.At), Property: stop.Property, Text: "keeps its columns: " + stop.Why}
	if stop.Kind != rules.UnusedColumns {
		block.Text = fmt.Sprintf("%s stops %s: %s", maskText(stop.Test), stopPlace(stop), stop.Why)
	}
	switch by := stop.SeenBy; {
	case by == nil || by.Op == nil || by.ID == stop.At.ID:
	case seen[stop.Property] != "":
		block.SeenBy, block.Text = locate(by), fmt.Sprintf("%s, and %s %s", block.Text, rules.Step(by), seen[stop.Property])
	case stop.Property == "":
		block.SeenBy, block.Text = locate(by), block.Text+", by "+rules.Step(by)
	default:
		block.SeenBy, block.Text = locate(by), block.Text+" ("+rules.Step(by)+")"
	}
	if slices.ContainsFunc(item.Blocks, func(other Block) bool { return other.Text == block.Text }) {
		return
	}
	if stop.Refuted {
		block.Counterexample = counterexample.Find(stop.At, stop.Test)
	}
	if stop.Property == pipeline.Purity {
		item.remedy("if it calls a function that magicpush cannot see and that has no effects, list that under pure: in magicpush.yaml")
	}
	item.Blocks = append(item.Blocks, block)
}

func stopPlace(stop rules.Block) string {
	at := stop.At.Source()
	switch {
	case samePlace(at, stop.Node):
		return "here"
	case rules.IsReader(at) || at != stop.At:
		return "below " + rules.Step(at)
	}
	return "at " + rules.Step(at)
}

func (item *Item) remedy(text string) {
	if !slices.ContainsFunc(item.Remedies, func(other Remedy) bool { return other.Text == text }) {
		item.Remedies = append(item.Remedies, Remedy{Text: text})
	}
}

// stillness is the reason for an item that the search did not try to change.
func stillness(script *session.Script, n *pipeline.Node) string {
	switch {
	case script.Ignores(rules.LateFilter, n) && isFilter(n), script.Ignores(rules.UnusedColumns, n) && rules.IsReader(n):
		return "stays, as a `# magicpush: ignore` comment asks"
	case len(n.Inputs) == 0:
		return "keeps its columns"
	}
	above := n.Inputs[0]
	for len(above.Inputs) == 1 && above.Op.Cost() == 0 {
		above = above.Inputs[0]
	}
	read, reads := above.Op.(*ops.Read)
	switch {
	case reads && read.NoFiltering == "" && !above.Frozen && !above.Guarded:
		return "stays: no work lies above it, and " + rules.Step(above) + " cannot make its test exactly as pandas does"
	case reads:
		return "stays: no work lies above it, and " + rules.Step(above) + " cannot take a filter"
	case len(above.Inputs) > 0 && !hasPlace(above, map[*pipeline.Node]bool{}):
		return "stays: above " + rules.Step(above) + ", the table is in code that magicpush cannot edit for it alone"
	}
	return "stays: no costly step above it could be spared"
}

// hasPlace reports whether the source could take a filter anywhere above a step.
func hasPlace(n *pipeline.Node, visited map[*pipeline.Node]bool) bool {
	if visited[n] {
		return false
	}
	visited[n] = true
	_, isSlot := n.Op.(*ops.Slot)
	return isSlot && !n.Frozen || slices.ContainsFunc(n.Inputs, func(input *pipeline.Node) bool { return hasPlace(input, visited) })
}

// Heading is the item's place and what it is.
func (item Item) Heading() string {
	where := pipeline.Position{Cell: item.Cell, Line: item.Line}.Where()
	if read, ok := item.node.Op.(*ops.Read); ok && read.Path != "" {
		return "Reader of " + shortened(session.Relative(read.Path), maxDetail) + " on " + where
	}
	return strings.ToUpper(item.Subject[:1]) + item.Subject[1:] + " on " + where
}
