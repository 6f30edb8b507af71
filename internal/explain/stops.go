package explain

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"magicpush/frontend/catalog"
	calls "magicpush/frontend/pandas/reader"
	"magicpush/frontend/python"
	"magicpush/internal/counterexample"
	"magicpush/internal/report"
	"magicpush/internal/session"
	"magicpush/pipeline"
	"magicpush/pipeline/ops"
	"magicpush/search/cost"
	"magicpush/search/demand"
	"magicpush/search/rules"
)

// reachesSource is true of a filter that has nowhere further to go.
func reachesSource(stop rules.Block) bool {
	if stop.Kind == rules.UnusedColumns || len(stop.At.Inputs) > 0 {
		return false
	}
	barrier, _ := stop.At.Op.Class(stop.At).(pipeline.Barrier)
	return barrier.Why == stop.Why
}

var seen = map[pipeline.Property]string{
	pipeline.Labels: "sees the row labels", pipeline.Order: "sees the order of the rows",
	pipeline.Dtypes:      "sees the dtype",
	pipeline.DataColumns: "sees the columns", pipeline.Raising: "could raise", pipeline.Rounding: "sees the sum",
}

// blockOf has the reason for a stop as its text, without what is stopped.
func (x *explainer) blockOf(r *round, stop rules.Block) Block {
	locate := func(n *pipeline.Node) *report.Location {
		at, _ := report.Locate(x.Doc, n.Pos)
		return &at
	}
	block := Block{Text: stop.Why, At: locate(stop.At), Property: stop.Property, test: stop.Test}
	if stop.Refuted {
		block.Counterexample = counterexample.Find(stop.At, stop.Test)
	}
	if catcher := r.script.Analysis.Catchers[stop.At.ID]; stop.Why == demand.Caught && catcher != "" {
		block.Text = r.relocatedText(catcher) + " may catch its errors, so a dropped row could decide what runs next"
	} else if stop.Why == demand.Unproved && block.Counterexample != nil {
		block.Text = "it is not a test of the group's key, and the rows that fail it still count for their group"
	}
	switch by, unread := stop.SeenBy, r.unreadResult(stop.SeenBy); {
	case unread != nil && stop.Kind == rules.UnusedColumns && stop.Property == "":
		block.SeenBy, block.Text = locate(unread), whyAnOutput(unread)
	case unread != nil && stop.Property != pipeline.Raising && by.ID != stop.At.ID:
		block.SeenBy, block.Text = locate(unread), block.Text+"; "+whyAnOutput(unread)
	case by == nil || by.Op == nil || by.ID == stop.At.ID:
	case seen[stop.Property] != "":
		block.SeenBy, block.Text = locate(by), fmt.Sprintf("%s, and %s %s", block.Text, x.observer(by),
			seen[stop.Property])
	case stop.Property == "":
		block.SeenBy, block.Text = locate(by), block.Text+", by "+x.observer(by)
	default:
		block.SeenBy, block.Text = locate(by), block.Text+" ("+x.observer(by)+")"
	}
	return block
}

func (x *explainer) addStop(r *round, item *Item, stop rules.Block) {
	if stop.Kind == rules.UnusedColumns && item.has(rules.UnusedColumns) {
		return // another rule has got past it
	}
	block := x.blockOf(r, stop)
	switch stop.Kind {
	case rules.UnusedColumns:
		block.Text = "keeps its columns: " + block.Text
	case rules.EngineRegion:
		block.Text = "stays in pandas: " + block.Text
	default:
		test := maskText(stop.Test)
		if test == unwritten {
			test = "a part of its test"
		}
		block.Text = fmt.Sprintf("%s stops %s: %s", test, stopPlace(stop), block.Text)
	}
	if slices.ContainsFunc(item.Blocks, func(other Block) bool { return other.Text == block.Text }) {
		return
	}
	if stop.Property == pipeline.Purity {
		item.remedy("if it calls a function that magicpush cannot see and that has no effects, list " +
			"that under pure: in magicpush.yaml")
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

// stillness is the reason for an item that the search did not try to change.
func (x *explainer) stillness(n *pipeline.Node) string {
	n = x.rounds[0].Plan.ByID()[n.ID]
	switch {
	case x.IsDerived(n):
		return "stays: an earlier rewrite has derived it from the code below"
	case x.Selection.Omits(rules.LateFilter) && isFilter(n), x.Selection.Omits(rules.UnusedColumns) && rules.IsReader(n):
		return "stays, as `select` or `ignore` asks"
	case x.Ignores(rules.LateFilter, n) && isFilter(n), x.Ignores(rules.UnusedColumns, n) && rules.IsReader(n):
		return "stays, as a `# magicpush: ignore` comment asks"
	case uncertainMask(n) != nil:
		return whyUncertain(uncertainMask(n))
	case len(n.Inputs) == 0 && !rules.IsReader(n) && !calls.IsKnown(functionOf(n)):
		return "loads everything: magicpush has no way to make " + functionOf(n) + " load less"
	case len(n.Inputs) == 0 && !rules.IsReader(n):
		return "loads everything: magicpush does not edit " + functionOf(n) + " with these arguments"
	case len(n.Inputs) == 0:
		return "keeps its columns"
	}
	above := n.Inputs[0]
	for len(above.Inputs) == 1 && above.Op.Cost() == 0 && !isUnmodelled(above) {
		above = above.Inputs[0]
	}
	read, reads := above.Op.(*ops.Read)
	switch {
	case reads && read.NoFiltering == "" && !above.Frozen && !above.Guarded:
		return "stays: no work lies above it, and " + rules.Step(above) + " cannot make its test exactly as pandas does"
	case cost.Loads(above):
		return "stays: no work lies above it, and " + rules.Step(above) + " cannot take a filter"
	case isUnmodelled(above):
		return "stays: its table comes from " + rules.Step(above) + ", above which magicpush cannot follow single rows"
	case len(above.Inputs) > 0 && !hasPlace(above, map[*pipeline.Node]bool{}):
		return "stays: above " + rules.Step(above) + ", the table is in code that magicpush cannot edit for it alone"
	}
	return "stays: no costly step above it could be spared"
}

func functionOf(n *pipeline.Node) string { return strings.TrimPrefix(n.Op.Title(), "pandas.") }

// hasPlace reports whether the source could take a filter anywhere above a step.
func hasPlace(n *pipeline.Node, visited map[*pipeline.Node]bool) bool {
	if visited[n] {
		return false
	}
	visited[n] = true
	_, isSlot := n.Op.(*ops.Slot)
	return isSlot && !n.Frozen || slices.ContainsFunc(n.Inputs, func(input *pipeline.Node) bool {
		return hasPlace(input, visited)
	})
}

func isUnmodelled(n *pipeline.Node) bool {
	_, is := n.Op.(*ops.Method)
	return is
}

func hasPath(read *ops.Read) bool { return read.Path != "" && read.Path != "the data" }

// describeData says why the columns of a reader are not known. It asks for the data only if that is missing.
func (x *explainer) describeData(item *Item) {
	read, ok := item.node.Op.(*ops.Read)
	if !ok || !read.Loads.Open || read.Glimpsed || read.Described != nil || strings.HasPrefix(read.Function,
		"read_sql") {
		return // the reason of a query names `schema --connect` already
	}
	switch {
	case !hasPath(read):
		item.remedy("only the running script knows its path; with a constant path, or a default, more may be proved")
	case x.RowsOf(item.node) == 0 && !slices.ContainsFunc(x.Sources, func(s session.Source) bool {
		return s.Spelling == read.Path && !errors.Is(s.Err, catalog.ErrMissing)
	}):
		item.remedy("its columns are not known; with the data here, or its schema in " +
			"magicpush.yaml, more may be proved")
	default:
		item.why("its file is here but gives no columns, since magicpush cannot read it or the script may replace it")
	}
}

// pointToModule is for a step that stands at a call, because its code is in another of the project's files.
func (x *explainer) pointToModule(item *Item) {
	if item.node.Frozen && item.node.Pos.File == "" && item.addedIn == 0 && x.callsModule(item.node.Pos) {
		item.InModule = true
		item.remedy("its code is in another file: `magicpush explain --with-callers` on that file " +
			"says what can change there")
	}
}

// callsModule reports whether the innermost call at a position is of something that a module of the project defines.
func (x *explainer) callsModule(at pipeline.Position) (found bool) {
	offset := x.Doc.Offset(python.Position(at))
	python.Walk(x.Doc.Module, func(n python.Node) bool {
		if call, ok := n.(*python.Call); ok && call.Func.Range().Start <= offset && offset < call.Func.Range().End {
			found = x.IsFromModule(rootName(call.Func))
		}
		return n.Range().Start <= offset && offset < n.Range().End
	})
	return found
}
