package search

import (
	"regexp"
	"slices"

	"magicpush/pipeline"
)

// dropDeadColumns removes the pure computed columns, and the columns of a melt, that nothing reads.
func (o *optimizer) dropDeadColumns() {
	before := len(o.Decisions)
	defer func() {
		for _, n := range o.Plan.Nodes {
			if len(o.Decisions) > before {
				n.Derive()
			}
		}
	}()
	o.demandColumns(func(n *pipeline.Node, required pipeline.Required) {
		if n.Frozen || n.Guarded || o.skips(DeadColumn, n) {
			return
		}
		switch op := n.Op.(type) {
		case *pipeline.Compute:
			// A masked store may also change a view of the column, and a Series from elsewhere may add rows.
			if !op.Dead && op.Lifted == nil && !op.Last && required.Of(op.Name).Use == 0 && op.Expr.Pure() && !op.Expr.Is("store") &&
				!usesTables(n) && !o.Plan.MayComeToSelect(op.Name) {
				dead := *op
				dead.Dead, dead.Fixes = true, nil
				n.Op = &dead
				o.decision(DeadColumn, n).Spares = costly(n, op)
			}
		case *pipeline.Melt:
			ids := slices.DeleteFunc(slices.Clone(op.IDs), func(name pipeline.Name) bool { return required.Of(name).Use == 0 })
			if op.Values != nil && len(ids) < len(op.IDs) {
				narrowed := *op
				narrowed.IDs = ids
				n.Op = &narrowed
				o.decision(DeadColumn, n)
			}
		}
	})
}

func costly(n *pipeline.Node, op pipeline.Op) []*pipeline.Node {
	if op.Cost() == 0 {
		return nil
	}
	before := *n
	before.Op = op
	return []*pipeline.Node{&before}
}

// usesTables reports whether a step's functions read other tables, which would be left with no reader.
func usesTables(n *pipeline.Node) bool {
	return slices.ContainsFunc(n.Funcs(), func(f *pipeline.Func) bool { return f.Param == nil && len(f.Body) > 0 })
}

// pruneReaders has each reader load only the columns that are demanded of it.
func (o *optimizer) pruneReaders(leftovers map[int][]pipeline.Name) {
	p := o.newPass()
	p.kept, p.visit = leftovers, func(n *pipeline.Node, required pipeline.Required) {
		// A JSON plan may list a reader's columns already. A new list might load more.
		if read, ok := n.Op.(*pipeline.Read); ok && read.Columns == nil && !o.skips(UnusedColumns, n) {
			o.pruneReader(n, read, required)
		}
	}
	p.walk(o.Plan.Nodes)
	// A drop must not raise on a column that is no longer there.
	narrowed := make([]bool, o.Plan.Size)
	for _, n := range o.Plan.Nodes {
		narrowed[n.ID] = slices.ContainsFunc(n.Inputs, func(input *pipeline.Node) bool { return narrowed[input.ID] })
		switch op := n.Op.(type) {
		case *pipeline.Read:
			narrowed[n.ID] = op.Columns != nil
		case *pipeline.Compute:
			narrowed[n.ID] = narrowed[n.ID] || op.Dead
		case *pipeline.Melt:
			narrowed[n.ID] = true
		case *pipeline.Drop:
			if narrowed[n.ID] && !op.Lenient && !n.Frozen && !n.Guarded && slices.ContainsFunc(op.Names, func(name pipeline.Name) bool { return !n.In().Has(name) }) {
				n.Op = &pipeline.Drop{Names: op.Names, Lenient: true}
			}
		}
		if narrowed[n.ID] {
			n.Derive()
		}
	}
}

// minExcepted is the share, one in so many, from which it pays to name the columns that a reader leaves out.
const minExcepted = 10

func (o *optimizer) pruneReader(n *pipeline.Node, read *pipeline.Read, required pipeline.Required) {
	pruned := *read
	// In pandas 3.1, a skipped column is not decoded, and the script may be waiting for that error.
	pruned.CanSkip = read.CanSkip && !n.Guarded
	required = required.Clone()
	required.Require(0, n, read.Keeps...)
	if pruned.Unchecked = o.mayList(n, read); read.ChecksLines && !pruned.Unchecked {
		keepChecked(n, read, &required)
	}
	stop := Stop{Kind: UnusedColumns, Node: n, At: n, Why: read.NoPruning}
	if required.Rest.Use == 0 {
		pruned.Columns, pruned.MayLack = demanded(read.Loads, required)
	} else {
		pruned.Except, pruned.MayLack = true, true
		pruned.Columns = slices.DeleteFunc(required.Names(), func(name pipeline.Name) bool {
			return required.Of(name).Use != 0 || !read.Loads.MayHave(name) || read.Loads.Open && !o.drops(name) || !name.IsText()
		})
	}
	dropped := len(read.Loads.Columns) - len(pruned.Derive(nil).Columns)
	listsUnused := pruned.Except || pruned.Pruning() != pipeline.Listing
	switch {
	case pruned.Except && (len(pruned.Columns) == 0 || !read.Lenient || dropped == len(read.Loads.Columns) && !read.Loads.Open):
		stop.Why, stop.SeenBy = "all its columns are used", required.Rest.By
	case len(pruned.Columns) == 0 && read.Loads.Open:
		stop.Why = "without the data, no column is sure to be there, and with none no rows would load"
	case read.Loads.Open && read.Function == "read_parquet" && !slices.ContainsFunc(pruned.Columns, namesNoTime):
		stop.Why = "without the data, its columns may be named by times, which the file spells otherwise"
	case pruned.Except && read.Loads.Open && required.Any().Use&pipeline.UseRequired == 0:
		stop.Why = "without the data, no column is sure to be left, and with none no rows would load"
	case listsUnused && !read.Loads.Open && dropped > 0 && dropped*minExcepted < len(read.Loads.Columns):
		stop.Why, stop.SeenBy = "nearly all its columns are used", required.Rest.By
	case len(pruned.Columns) == 0 || dropped == 0 && !read.Loads.Open:
		stop.Why = "the script needs every column that it loads"
	case stop.Why != "":
	case len(read.Skipped) > 0 && !slices.ContainsFunc(pruned.Unused(), func(name pipeline.Name) bool { return !slices.Contains(read.Skipped, name) }):
		stop.Why = "it skips its unused columns already"
	case pruned.Pruning() == pipeline.Dropping && !o.carriesIntoWork(n, &pruned):
		stop.Why, stop.Property = "usecols would hide a line with too many fields, and no costly step copies the unused columns", pipeline.Errors
	case n.Frozen:
		stop.Why = "the same call also runs for other tables, or in code that magicpush cannot follow"
	case pruned.MayLack && !read.Lenient:
		stop.Why = "the script may use a column that the file is not known to have"
	default:
		n.Op = &pruned
		if d := o.decision(UnusedColumns, n); !read.Loads.Open {
			d.Dropped, d.Total = dropped, len(read.Loads.Columns)
		}
		return
	}
	o.Stops = append(o.Stops, stop)
}

// mayList reports whether a reader that checks its lines may be given a list of columns.
func (o *optimizer) mayList(n *pipeline.Node, read *pipeline.Read) bool {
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
func keepChecked(n *pipeline.Node, read *pipeline.Read, required *pipeline.Required) {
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
func (o *optimizer) carriesIntoWork(reader *pipeline.Node, pruned *pipeline.Read) bool {
	unused := pruned.Unused()
	carries := map[int]bool{reader.ID: true}
	for _, n := range o.Plan.Nodes {
		if !slices.ContainsFunc(n.Inputs, func(input *pipeline.Node) bool { return carries[input.ID] }) {
			continue
		}
		if n.CopiesWholeRows() {
			return true
		}
		_, barrier := n.Op.Class(n).(pipeline.Barrier)
		_, slot := n.Op.(*pipeline.Slot)
		if drop, ok := n.Op.(*pipeline.Drop); ok && (pruned.Except || !pruned.Loads.Open) {
			unused = slices.DeleteFunc(slices.Clone(unused), func(name pipeline.Name) bool { return slices.Contains(drop.Names, name) })
		}
		carries[n.ID] = (slot || !barrier) && (n.Schema.Open && !pruned.Except || slices.ContainsFunc(unused, n.Schema.MayHave))
	}
	return false
}

var timeLike = regexp.MustCompile(`(?i)^\W*(\d|(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec|mon|tue|wed|thu|fri|sat|sun)[a-z]*\W.*\d)`)

func namesNoTime(name pipeline.Name) bool { return !timeLike.MatchString(string(name)) }

// drops reports whether the script itself drops a column of that name.
func (o *optimizer) drops(name pipeline.Name) bool {
	return slices.ContainsFunc(o.Plan.Nodes, func(n *pipeline.Node) bool {
		drop, ok := n.Op.(*pipeline.Drop)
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
