package rules

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"magicpush/pipeline"
	"magicpush/pipeline/ops"
	"magicpush/search/demand"
)

// UnusedColumns is a reader that loads columns which reach no output.
const UnusedColumns Kind = "unused-columns"

// unusedColumns has each reader load only the columns that are required of it.
var unusedColumns = Rule{Propose: func(a *Analysis) { pruneReaders(a, a.afterPruning(false)) }, Reports: []*Info{{
	Kind: UnusedColumns, Short: "A reader loads columns that nothing uses",
	Full:    "Some columns of this source reach no output. The reader can leave them out.",
	Summary: [3]string{"pruned the columns of", "reader", ""},
	Finding: func(d *Decision) string {
		if d.Total > 0 {
			return fmt.Sprintf("the script uses %d of the %d columns that this reader loads", d.Total-d.Dropped, d.Total)
		}
		return "this reader could load just the columns that the script uses"
	},
	Outcome: func(d *Decision) string {
		if d.Total > 0 {
			return fmt.Sprintf("now loads %d of %d columns", d.Total-d.Dropped, d.Total)
		}
		return "now loads just the columns that the script uses"
	},
}}}

func pruneReaders(a *Analysis, context *ops.Context) {
	a.walk(context, func(n *pipeline.Node, required pipeline.Required) {
		// A JSON plan may list a reader's columns already. A new list might load more.
		if read, ok := n.Op.(*ops.Read); ok && read.Columns == nil && !a.Skips(UnusedColumns, n) {
			pruneReader(a, n, read, required)
		}
	})
}

// afterPruning is the context in which the columns that nothing reads, but that pruning will leave, count.
func (a *Analysis) afterPruning(movesRows bool) *ops.Context {
	if !a.context.NeedsPruned() {
		return a.context.Pruned(&pipeline.Plan{}, movesRows)
	}
	trial := a.trial()
	pruneReaders(trial, a.context)
	trial.Derive()
	return a.context.Pruned(trial.Plan, movesRows)
}

// minExcepted is the share, one in so many, from which it pays to name the columns that a reader leaves out.
const minExcepted = 10

func pruneReader(a *Analysis, n *pipeline.Node, read *ops.Read, required pipeline.Required) {
	pruned := *read
	// In pandas 3.1, a skipped column is not decoded, and the script may be waiting for that error.
	pruned.CanSkip = read.CanSkip && !n.Guarded
	pruned.AnyOrder = read.Server != nil && read.Server.Plain && required.Order == nil && !mayHeedFirstRows(a.Plan)
	required = required.Clone()
	required.Require(0, n, read.Keeps...)
	if pruned.Unchecked = mayList(a.Options, n, read); read.ChecksLines && !pruned.Unchecked {
		keepChecked(n, read, &required)
	}
	stop := demand.Stop{Node: n, At: n, Why: read.NoPruning}
	skipsGlimpsed := read.Glimpsed && pruned.CanSkip && !read.OneDtype && !pruned.Unchecked && !read.ListsAlready
	if skipsGlimpsed {
		pruned.Except, pruned.MayLack = true, true
		pruned.Columns = slices.DeleteFunc(read.Loads.Names(), func(name pipeline.Name) bool { return required.Of(name).Use != 0 })
	} else if required.Rest.Use == 0 {
		pruned.Columns, pruned.MayLack = demanded(read.Loads, required)
	} else {
		pruned.Except, pruned.MayLack = true, true
		pruned.Columns = slices.DeleteFunc(required.Names(), func(name pipeline.Name) bool {
			return required.Of(name).Use != 0 || !read.Loads.MayHave(name) || read.Loads.Open && !drops(a.Plan, name) || !name.IsText()
		})
	}
	dropped := len(read.Loads.Columns) - len(pruned.Derive(nil).Columns)
	listsUnused := pruned.Except || pruned.Pruning() != ops.Listing
	switch {
	case pruned.Except && (len(pruned.Columns) == 0 || !read.Lenient || dropped == len(read.Loads.Columns) && !read.Loads.Open):
		stop.Why, stop.SeenBy = "all its columns are used", required.Rest.By
	case len(pruned.Columns) == 0 && read.Loads.Open:
		stop.Why = "with its columns unknown, no column is sure to be there, and with none no rows would load"
	case read.Loads.Open && read.Function == "read_parquet" && !slices.ContainsFunc(pruned.Columns, namesNoTime):
		stop.Why = "with its columns unknown, its columns may be named by times, which the file spells otherwise"
	case pruned.Except && read.Loads.Open && !skipsGlimpsed && required.Any().Use&pipeline.UseRequired == 0:
		stop.Why = "with its columns unknown, no column is sure to be left, and with none no rows would load"
	case listsUnused && (!read.Loads.Open || skipsGlimpsed) && dropped > 0 && dropped*minExcepted < len(read.Loads.Columns):
		stop.Why, stop.SeenBy = "nearly all its columns are used", required.Rest.By
	case len(pruned.Columns) == 0 || dropped == 0 && !read.Loads.Open:
		stop.Why = "the script needs every column that it loads"
	case stop.Why != "":
	case len(read.Skipped) > 0 && !slices.ContainsFunc(pruned.Unused(), func(name pipeline.Name) bool { return !slices.Contains(read.Skipped, name) }):
		stop.Why = "it skips its unused columns already"
	case pruned.Pruning() == ops.Dropping && !carriesIntoWork(a.Plan, n, &pruned):
		stop.Why, stop.Property = "usecols would hide a line with too many fields, and no costly step copies the unused columns", pipeline.Errors
	case n.Frozen:
		stop.Why = "the same call also runs for other tables, or in code that magicpush cannot follow"
	case pruned.MayLack && !read.Lenient:
		stop.Why = "the script may use a column that the file is not known to have"
	default:
		decision, disturbs := &Decision{Kind: UnusedColumns, Node: n}, Effects{At: n}
		if !read.Loads.Open || skipsGlimpsed {
			decision.Dropped, decision.Total = dropped, len(read.Loads.Columns)
		}
		for _, name := range pruned.Unused() {
			disturbs.Result.Set(name, pipeline.Seen{Use: pipeline.UseAll})
		}
		if a.Offer(Change{Decisions: []*Decision{decision}, Replace: []Replacement{{n, &pruned}}, Disturbs: disturbs}) {
			return
		}
		stop.Why = "a shorter list of columns cannot be written into this call"
	}
	a.Stop(UnusedColumns, stop)
}

// mayHeedFirstRows reports whether a step may infer a format or a dtype from the rows that come first.
func mayHeedFirstRows(plan *pipeline.Plan) bool {
	return slices.ContainsFunc(plan.Nodes, func(n *pipeline.Node) bool {
		if read, ok := n.Op.(*ops.Read); ok {
			return read.Server != nil && len(read.Keeps) > 0
		}
		return slices.ContainsFunc(n.Op.Exprs(), func(e *pipeline.Expr) bool {
			return e.Has(pipeline.Apply) || e.Any(func(part *pipeline.Expr) bool {
				dtype := part.Is("astype") && len(part.Args) > 1 && strings.HasPrefix(pipeline.DtypeOf(part.Args[1]), "datetime")
				return dtype || strings.HasSuffix(part.Name, "to_datetime")
			})
		})
	})
}

// mayList reports whether a reader that checks its lines may be given a list of columns.
func mayList(o Options, n *pipeline.Node, read *ops.Read) bool {
	if !read.ChecksLines || len(read.Skipped) > 0 {
		return false
	}
	if read.ListsAlready {
		// pandas 3.0.0 to 3.0.5 raise on a column of mixed types whose position is past the length of the list.
		return slices.Contains(o.Allow, pipeline.Errors) || o.LowestPandas.AtLeast(3, 1)
	}
	return slices.Contains(o.Allow, pipeline.Errors) && !read.SkipsBadLines && !n.Guarded
}

// keepChecked adds the columns that a reader must parse in full to raise and to load as it did.
func keepChecked(n *pipeline.Node, read *ops.Read, required *pipeline.Required) {
	present := pipeline.Seen{Use: pipeline.UsePresence, By: n}
	for _, name := range slices.Backward(read.Loads.Names()) {
		if slices.Contains(read.Validated, name) {
			required.Add(name, present)
		}
		if original, repeats := read.Repeats[name]; repeats && required.Of(name).Use != 0 {
			required.Add(original, present)
		}
	}
}

// carriesIntoWork reports whether a costly step copies columns that the pruned reader leaves out.
func carriesIntoWork(plan *pipeline.Plan, reader *pipeline.Node, pruned *ops.Read) bool {
	unused := pruned.Unused()
	carries := map[int]bool{reader.ID: true}
	for _, n := range plan.Nodes {
		if !slices.ContainsFunc(n.Inputs, func(input *pipeline.Node) bool { return carries[input.ID] }) {
			continue
		}
		if ops.CopiesWholeRows(n) {
			return true
		}
		_, barrier := n.Op.Class(n).(pipeline.Barrier)
		_, slot := n.Op.(*ops.Slot)
		if drop, ok := n.Op.(*ops.Drop); ok && (pruned.Except || !pruned.Loads.Open) {
			unused = slices.DeleteFunc(slices.Clone(unused), func(name pipeline.Name) bool { return slices.Contains(drop.Names, name) })
		}
		carries[n.ID] = (slot || !barrier) && (n.Schema.Open && !pruned.Except || slices.ContainsFunc(unused, n.Schema.MayHave))
	}
	return false
}

var timeLike = regexp.MustCompile(`(?i)^\W*(\d|(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec|mon|tue|wed|thu|fri|sat|sun)[a-z]*\W.*\d)`)

func namesNoTime(name pipeline.Name) bool { return !timeLike.MatchString(string(name)) }

// drops reports whether the script itself drops a column of that name.
func drops(plan *pipeline.Plan, name pipeline.Name) bool {
	return slices.ContainsFunc(plan.Nodes, func(n *pipeline.Node) bool {
		drop, ok := n.Op.(*ops.Drop)
		return ok && slices.Contains(drop.Names, name)
	})
}

// demanded lists the columns to load in the file's order, and whether the file may lack some.
func demanded(loads *pipeline.Schema, required pipeline.Required) (names []pipeline.Name, mayLack bool) {
	names = slices.DeleteFunc(loads.Names(), func(name pipeline.Name) bool { return required.Of(name).Use == 0 })
	sure := slices.ContainsFunc(names, func(name pipeline.Name) bool {
		return loads.Has(name) || required.Of(name).Use&pipeline.UseRequired != 0
	})
	for _, name := range required.Names() {
		use := required.Of(name).Use
		if loads.Find(name) == nil && use != 0 && (loads.Open || use != pipeline.UsePresence) && name.IsLabel() {
			names = append(names, name)
			required := loads.Open && use&pipeline.UseRequired != 0
			mayLack, sure = mayLack || !required, sure || required
		}
	}
	switch {
	case sure:
		return names, mayLack
	case len(loads.Columns) > 0 && !loads.Columns[0].Unsure:
		return append(names, loads.Columns[0].Name), mayLack // with no column, no rows would load
	}
	return nil, false
}
