package lower

import (
	"maps"
	"slices"

	"magicpush/frontend/sql/rel"
	"magicpush/pipeline"
	"magicpush/pipeline/ops"
)

// keyOf returns the sides of an equality that each read one input of a join, the left one first.
func keyOf(n *rel.Node, test *rel.Expr) []*rel.Expr {
	if test.Op != "==" && test.Op != rel.NotDistinct {
		return nil
	}
	within := func(e *rel.Expr, side int) bool {
		return rel.Reads(e) != nil && len(rel.Outside(rel.Reads(e), n.Inputs[side].Output())) == 0
	}
	for first, e := range test.Args {
		if other := test.Args[1-first]; within(e, 0) && within(other, 1) {
			return []*rel.Expr{e, other}
		}
	}
	return nil
}

func (l *lowering) join(n *rel.Node) frame {
	if len(n.Inputs) == 1 {
		b := l.from(n.Inputs[0])
		if tested := rel.Outside(rel.Reads(n.Exprs...), l.needed[n]); slices.ContainsFunc(b.namesOf(tested), b.called) {
			// The search may replace the tests by earlier ones, and then drops a call whose column no step names.
			kept := b.namesOf(l.needed[n.Inputs[0]])
			if others := slices.DeleteFunc(b.node.Schema.Names(), func(name pipeline.Name) bool {
				return slices.Contains(kept, name)
			}); len(others) > 0 {
				b.then(&ops.Drop{Names: others, Lenient: true})
			}
		} else {
			b = l.narrowed(n.Inputs[0])
		}
		b.filter(n.Exprs)
		return b.frame
	}
	sides := rel.Map(n.Inputs, l.narrowed)
	op := &ops.Join{Pairing: pipeline.Pairing{How: "cross", Suffixes: [2]string{"_x", "_y"}}}
	var rest []*rel.Expr
	var known [2][]*pipeline.Expr
	for _, test := range n.Exprs {
		key := keyOf(n, test)
		if key == nil {
			rest = append(rest, test)
			continue
		}
		op.How = "inner"
		for i, side := range sides {
			name := side.apart("key", side.column("key", key[i]), op.Keys[i])
			if op.Keys[i] = append(op.Keys[i], name); test.Op == "==" {
				known[i] = append(known[i], side.known(pipeline.Col(name)))
			}
		}
	}
	left, right := sides[pipeline.Left], sides[pipeline.Right]
	// merge would match null keys. It is enough that one side has none.
	if mask := pipeline.And(known[pipeline.Right]...); !mask.Equal(pipeline.True) &&
		!pipeline.And(known[pipeline.Left]...).Equal(pipeline.True) {
		right.then(ops.NewFilter(pipeline.Conjuncts(mask)...))
	}
	passed := rel.Among(n.Inputs[pipeline.Right].Output(), append(rel.Reads(rest...), l.needed[n]...))
	if n.Operator == rel.LeftJoin {
		op.How = "left"
		for _, column := range passed {
			right.names[column] = right.stored(column.Name, right.masked(pipeline.Col(right.names[column])))
		}
	}
	if _, reads := right.node.Op.(*ops.Read); !reads ||
		slices.ContainsFunc(right.node.Schema.Names(), left.node.Schema.Has) {
		right.keep(append(right.namesOf(passed), op.Keys[pipeline.Right]...)...)
	}
	to := right.avoid(left.node.Schema)
	for i, key := range op.Keys[pipeline.Right] {
		op.Keys[pipeline.Right][i] = to[key]
	}
	names := maps.Clone(left.names)
	for _, column := range passed {
		names[column] = to[right.names[column]]
	}
	b := &builder{lowering: l, frame: frame{l.add(op, left.node, right.node), names}}
	b.filter(rest)
	return b.frame
}

// called reports whether one of the last steps computes a column by a user's function.
func (b *builder) called(name pipeline.Name) bool {
	for n := b.node; len(n.Inputs) == 1; n = n.Inputs[0] {
		if op, ok := n.Op.(*ops.Compute); ok && op.Name == name {
			return op.Expr.OfCells()
		}
	}
	return false
}

// avoid renames the columns that another table has too, and returns the name that each column has now.
func (b *builder) avoid(other *pipeline.Schema) map[pipeline.Name]pipeline.Name {
	now, changed := map[pipeline.Name]pipeline.Name{}, map[pipeline.Name]pipeline.Name{}
	taken := b.node.Schema.Names()
	for _, name := range b.node.Schema.Names() {
		if now[name] = name; other.Has(name) {
			now[name] = fresh(string(name), func(name pipeline.Name) bool {
				return other.Has(name) || slices.Contains(taken, name)
			})
			changed[name], taken = now[name], append(taken, now[name])
		}
	}
	if len(changed) > 0 {
		b.then(&ops.Rename{To: changed})
	}
	return now
}
