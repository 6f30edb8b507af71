package explain

import (
	"fmt"
	"slices"
	"strings"

	"magicpush/internal/report"
	"magicpush/internal/session"
	"magicpush/pipeline"
	"magicpush/search"
	"magicpush/search/rules"
	"magicpush/smt"
)

// whatIf searches the script again with more allowances, once for each set of them.
type whatIf struct {
	script  *session.Script
	solver  *smt.Solver
	results map[string]*search.Result
	err     error
}

// gain is what allowances add to the changes about one place.
type gain struct {
	spares, readers []*pipeline.Node
	pruned          *rules.Decision
}

// size orders the gains of one place.
func (g gain) size() int {
	if g.pruned != nil {
		return 1 + g.pruned.Dropped
	}
	return len(g.spares) + len(g.readers)
}

func (w *whatIf) gain(allowances []string, n *pipeline.Node) (g gain) {
	key := strings.Join(allowances, ",")
	if w.results[key] == nil && w.err == nil {
		w.results[key], w.err = w.search(allowances)
	}
	if w.err != nil {
		return g
	}
	now := decisionsAbout(w.results[""], n)
	var served []*pipeline.Node
	for _, d := range now {
		served = slices.Concat(served, d.Spares, d.Places)
	}
	unserved := func(nodes []*pipeline.Node) []*pipeline.Node {
		return slices.DeleteFunc(slices.Clone(nodes), func(step *pipeline.Node) bool {
			return slices.ContainsFunc(served, func(other *pipeline.Node) bool { return samePlace(step, other) })
		})
	}
	for _, d := range decisionsAbout(w.results[key], n) {
		switch d.Kind {
		case rules.UnusedColumns:
			if len(now) == 0 || d.Dropped > now[0].Dropped {
				g.pruned = d
			}
		case rules.ReaderFilter:
			g.readers = unserved(d.Places)
		case rules.LateFilter:
			g.spares = unserved(d.Spares)
		}
	}
	return g
}

func (w *whatIf) search(allowances []string) (*search.Result, error) {
	script, err := w.script.Allowing(allowances...)
	if err != nil {
		return nil, err
	}
	round, err := script.Optimize(w.solver)
	if err != nil {
		return nil, err
	}
	return round.Result, nil
}

// remedies lists each allowance that helps by itself, and then the least set that helps most.
func (w *whatIf) remedies(n *pipeline.Node) ([]Remedy, error) {
	remedies := []Remedy{}
	all := slices.DeleteFunc(slices.Clone(session.Allowances), func(a string) bool { return slices.Contains(w.script.Allow, a) })
	most := w.gain(all, n).size()
	if most == 0 {
		return remedies, w.err
	}
	least, best := all, 0
	for _, allowance := range all {
		if g := w.gain([]string{allowance}, n); g.size() > 0 {
			remedies, best = append(remedies, g.remedy([]string{allowance})), max(best, g.size())
		}
	}
	if best < most {
		for _, allowance := range all {
			if fewer := slices.DeleteFunc(slices.Clone(least), func(a string) bool { return a == allowance }); w.gain(fewer, n).size() >= most {
				least = fewer
			}
		}
		remedies = append(remedies, w.gain(least, n).remedy(least))
	}
	return remedies, w.err
}

func (g gain) remedy(allowances []string) Remedy {
	var effect string
	switch {
	case g.pruned != nil && g.pruned.Total > 0:
		effect = fmt.Sprintf("load %d of %d columns", g.pruned.Total-g.pruned.Dropped, g.pruned.Total)
	case g.pruned != nil:
		effect = "load just the columns that the script uses"
	case len(g.readers) > 0:
		effect = "move this into " + rules.Steps(g.readers)
	default:
		effect = "move this above " + rules.Steps(g.spares)
	}
	return Remedy{Allow: allowances, Text: fmt.Sprintf("`--allow %s` would %s", strings.Join(allowances, ","), effect)}
}

// decisionsAbout has one decision for each kind of change to a place.
func decisionsAbout(result *search.Result, n *pipeline.Node) (decisions []*rules.Decision) {
	about := slices.DeleteFunc(slices.Clone(result.Decisions), func(d *rules.Decision) bool {
		return !samePlace(d.Node, n)
	})
	for _, group := range session.Distinct(about) {
		decisions = append(decisions, report.Merge(group))
	}
	return decisions
}
