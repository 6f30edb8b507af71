package explain

import (
	"cmp"
	"slices"
	"strings"

	"magicpush/internal/report"
	"magicpush/internal/session"
	"magicpush/pipeline"
	"magicpush/search"
	"magicpush/search/rules"
)

// Query describes what the search has done with the plan of a file of SQL.
func Query(path string, text []byte, original *pipeline.Plan, result *search.Result) *Explanation {
	e := &Explanation{Version: 1, Path: path, Rounds: 1, Items: []Item{}}
	e.Plans = Plans{stepsOf(original, nil), stepsOf(result.Plan, original)}
	lines, groups := strings.Split(string(text), "\n"), session.Distinct(result.Decisions)
	e.Summary = rules.Count(len(groups), "change")
	itemOf := func(n *pipeline.Node) *Item {
		if i := slices.IndexFunc(e.Items, func(item Item) bool { return item.node.ID == n.ID }); i >= 0 {
			return &e.Items[i]
		}
		e.Items = append(e.Items, Item{
			Location: report.Location{Path: path, Line: n.Pos.Line, FileLine: n.Pos.Line, Column: n.Pos.Col},
			Subject:  subjectOf(n), Excerpt: strings.TrimSpace(lines[max(min(n.Pos.Line, len(lines)), 1)-1]),
			Changes: []Change{}, Blocks: []Block{}, Remedies: []Remedy{}, node: n,
		})
		return &e.Items[len(e.Items)-1]
	}
	for _, group := range groups {
		d := report.Merge(group)
		item, change := itemOf(d.Node), Change{Code: d.Kind, Text: d.Kind.Info().Outcome(d), Round: 1}
		change.Invariant = d.Invariant
		item.Changes = append(item.Changes, change)
	}
	for _, stop := range result.Stops {
		if stop.Test == nil || !isFilter(stop.Node) || reachesSource(stop) {
			continue
		}
		item, text := itemOf(stop.Node), maskText(stop.Test)+" stops "+stopPlace(stop)+": "+stop.Why
		if !slices.ContainsFunc(item.Blocks, func(other Block) bool { return other.Text == text }) {
			item.Blocks = append(item.Blocks, Block{Text: text, Property: stop.Property})
		}
	}
	slices.SortStableFunc(e.Items, func(a, b Item) int { return cmp.Or(a.Line-b.Line, a.Column-b.Column) })
	return e
}
