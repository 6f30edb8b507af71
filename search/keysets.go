package search

import (
	"slices"

	"magicpush/pipeline"
	"magicpush/smt"
	"magicpush/symexec"
)

// The cost model of a key set. Testing membership costs about as much as the merge's own lookup,
// so it pays only if few keys are left, and more so the more work it spares.
const (
	maxKeyShare        = 0.25
	maxKeyShareForUDFs = 0.6
)

// passKeys demands of one side of a join only the rows whose key the other side has. The join's result
// is then the same, so nothing that sees it matters. Until it is placed, the set is that of the join's input.
func (x *crossing) passKeys(j *pipeline.Pairing, other *demand) {
	side := x.input
	source := x.n.Inputs[1-side]
	if j.Preserves(side) || x.skips(KeySet, x.n) || !x.prospects[x.from().ID].gain || other.allRows() && !x.prospects[source.ID].filtered {
		return
	}
	for i, key := range j.Keys[side] {
		own, member := x.from().Schema.Type(key), source.Schema.Type(j.Keys[1-side][i])
		if key.IsLevel() || !own.Plain || !member.Plain || own.Logic != pipeline.NaNLogic || member.Logic != pipeline.NaNLogic {
			continue
		}
		g := pipeline.Fn("isin", pipeline.Col(key), pipeline.MembersOf(source, j.Keys[1-side][i]))
		spelt := func(t pipeline.Type) bool { return t.NeverNone || t.Kind.Numeric() || t.Kind == pipeline.Time }
		keep := symexec.KeyExceptions{Nulls: !own.NotNull && !member.NotNull && (!spelt(own) || !spelt(member)), Large: symexec.MayRound(own, member)}
		if keep.Nulls {
			g = pipeline.Or(g, pipeline.Fn("isna", pipeline.Col(key)))
		}
		if keep.Large {
			g = pipeline.Or(g, pipeline.Fn(">=", pipeline.Fn("abs", pipeline.Col(key)), pipeline.Const(int64(pipeline.ExactLimit))))
		}
		if x.in.find(g) < 0 && x.prover.ThroughKeys(x.n, j, side, i, keep) == smt.Proved {
			x.in.add(conjunct{mask: g, origins: []*pipeline.Node{x.n}})
		}
	}
}

// proposed reports whether a set was proposed by passKeys, and not written by the user.
func proposed(set *pipeline.Expr) bool { return set.Form == pipeline.Members && set.Origin == nil }

// keyColumn is a column of one node.
type keyColumn struct {
	node *pipeline.Node
	name pipeline.Name
}

// above lists the columns that a column is copied from, each of which has all its values.
func (k keyColumn) above() []keyColumn {
	var source *pipeline.Expr
	switch class := k.node.Op.Class(k.node).(type) {
	case pipeline.RowLocal:
		if len(class.Cases) == 1 {
			source = class.Cases[0].Cell(k.name)
		}
	case pipeline.PerGroup:
		source = class.Cell(k.name)
	case *pipeline.Pairing:
		var columns []keyColumn
		for side, input := range k.node.Inputs {
			cell := sideCell(k.node, class, side, class.How == "inner")(k.name)
			if cell == nil || class.Preserves(1-side) {
				continue
			}
			own := sideCell(k.node, class, side, false)(k.name) != nil
			if t := input.Schema.Type(pipeline.Name(cell.Name)); own || pipeline.SameDtype(t, k.node.Schema.Type(k.name)) && (t.NotNull || t.NeverNone) {
				columns = append(columns, keyColumn{input, pipeline.Name(cell.Name)})
			}
		}
		return columns
	case pipeline.Barrier:
		if _, ok := k.node.Op.(*pipeline.Slot); ok {
			source = pipeline.Col(k.name)
		}
	}
	if source == nil || source.Form != pipeline.ColumnRef {
		return nil
	}
	return []keyColumn{{k.node.Inputs[0], pipeline.Name(source.Name)}}
}

const maxLineage = 200

// lineage lists a column and all that it is copied from, the nearest first.
func (k keyColumn) lineage() []keyColumn {
	columns := []keyColumn{k}
	for i := 0; i < len(columns) && i < maxLineage; i++ {
		columns = union(columns, columns[i].above()...)
	}
	return columns
}

// resolveKeys replaces the proposed set in a test by the smallest one that the script can name at a place,
// or returns nil if none is worth testing.
func (pl *placer) resolveKeys(at *pipeline.Node, c conjunct, test *pipeline.Expr, knows func(*pipeline.Expr) bool) *pipeline.Expr {
	set := test.Args[1]
	key, bare := test.Args[0].Column()
	if !bare || knows == nil {
		return nil
	}
	sources := keyColumn{pl.nodes[set.Node.ID], pipeline.Name(set.Name)}.lineage()
	if pl.testsAlready(keyColumn{at, key}, testsKeys) {
		return nil
	}
	limit := maxKeyShare
	if c.spares >= pipeline.CostUDF && slices.ContainsFunc(c.spared, func(n *pipeline.Node) bool { return len(n.Funcs()) > 0 }) {
		limit = maxKeyShareForUDFs
	}
	var best *pipeline.Expr
	for _, source := range sources {
		share := pl.share[source.node.ID]
		members := pipeline.MembersOf(source.node, source.name)

		if share > 0 && share <= limit && source.name.IsText() && !pl.descends(at, source.node) && !pl.echoes(source, keyColumn{at, key}) && knows(members) {
			best, limit = members, share*0.99
		}
	}
	if best == nil {
		return nil
	}
	return test.WithArgs(test.Args[0], best)
}

// selectivity guesses the share of rows that pass a mask. A key set keeps as many as its own table has kept.
func (pl *placer) selectivity(mask *pipeline.Expr) float64 {
	return pipeline.SelectivityWith(mask, func(set *pipeline.Expr) float64 {
		if share := pl.share[set.Node.ID]; share > 0 {
			return share
		}
		return 1
	})
}

// echoes reports whether a table was itself narrowed by the keys of the one at a place.
func (pl *placer) echoes(source, at keyColumn) bool {
	own := at.lineage()
	return pl.testsAlready(source, func(_ pipeline.Name, mask *pipeline.Expr) bool {
		return mask.Any(func(set *pipeline.Expr) bool {
			return set.Form == pipeline.Members && slices.ContainsFunc(own, func(column keyColumn) bool { return column.node.ID == set.Node.ID })
		})
	})
}

// testsKeys reports whether a mask looks a column up in another table.
func testsKeys(name pipeline.Name, mask *pipeline.Expr) bool {
	return mask.Any(func(part *pipeline.Expr) bool {
		return part.Is("isin") && part.Args[0].Equal(pipeline.Col(name)) && part.Args[1].Form == pipeline.Members
	})
}

// descends reports whether n is source, or a filtered form of it, whose keys are all in the set.
func (pl *placer) descends(n, source *pipeline.Node) bool {
	for n != source && len(n.Inputs) == 1 {
		n = n.Inputs[0]
	}
	return n == source
}

// testsAlready reports whether a filter on the way to a column has a test that matches.
func (pl *placer) testsAlready(k keyColumn, matches func(pipeline.Name, *pipeline.Expr) bool) bool {
	return slices.ContainsFunc(k.lineage(), func(column keyColumn) bool {
		var masks []*pipeline.Expr
		n := column.node
		if _, ok := n.Op.(*pipeline.Choice); ok {
			return slices.ContainsFunc(n.Inputs, func(arm *pipeline.Node) bool {
				return pl.testsAlready(keyColumn{arm, column.name}, matches) && len(n.Inputs) == 2
			})
		}
		switch op := n.Op.(type) {
		case *pipeline.Filter:
			masks = op.Exprs()
		case *pipeline.Slot:
			masks = append(masks, op.Filter)
		case *pipeline.Read:
			masks = append(masks, op.Filter, op.Applies)
		}
		return slices.ContainsFunc(masks, func(mask *pipeline.Expr) bool { return mask != nil && matches(column.name, mask) })
	})
}

// aggregateCell gives the cheap aggregates of a grouping as columns of its input, so that a filter on them
// can spare a costly function the groups that fail.
func aggregateCell(n *pipeline.Node, class pipeline.PerGroup) func(pipeline.Name) *pipeline.Expr {
	return func(name pipeline.Name) *pipeline.Expr {
		i := slices.IndexFunc(class.Outputs, func(output pipeline.Aggregation) bool { return output.Name == name })
		if i < 0 {
			return class.Cell(name)
		}
		function, input := class.Outputs[i].Function, class.Outputs[i].Input
		if f := class.Outputs[i].Func; f != nil {
			value := class.Outputs[i].Value
			if value.Form != pipeline.Result || len(value.Node.Inputs) == 0 || value.Node.Inputs[0] != f.Param {
				return nil
			}
			if reduce, ok := value.Node.Op.(*pipeline.Reduce); !ok || reduce.Function != "len" {
				return nil
			}
			function, input = "size", ""
		}
		if input == "" {
			input = class.Keys[0]
		}
		if !slices.Contains([]string{"size", "count", "nunique", "sum", "mean", "min", "max", "median"}, function) || input.IsLevel() ||
			slices.ContainsFunc(class.Keys, pipeline.Name.IsLevel) || !n.In().Type(input).Kind.Numeric() && function != "size" && function != "count" && function != "nunique" {
			return nil
		}
		if aggregate, ok := n.Op.(*pipeline.Aggregate); !ok || !aggregate.GroupsAsByDefault(n.In()) {
			return nil
		}
		return pipeline.New(pipeline.Expr{Form: pipeline.Window, Name: "transform." + function, Args: []*pipeline.Expr{pipeline.Col(input)}, Keys: class.Keys})
	}
}
