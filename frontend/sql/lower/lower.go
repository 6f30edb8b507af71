// Package lower writes relations as a plan whose pandas operators have SQL's meaning.
//
// Every column keeps the dtype of its SQL type: an int or a bool that may be null has a mask. A test becomes the mask
// of the rows where it is true. Null keys are dropped before a merge, which would match them. Only the columns that
// a result needs are computed, and the search does the rest.
package lower

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"magicpush/frontend/sql/rel"
	"magicpush/pipeline"
	"magicpush/pipeline/ops"
)

// frame is a step of the plan, and the names under which it has the columns of a relation.
type frame struct {
	node  *pipeline.Node
	names map[*rel.Column]pipeline.Name
}

type lowering struct {
	plan   *pipeline.Plan
	needed map[*rel.Node][]*rel.Column
	frames map[*rel.Node]frame
	// at is the place that new steps get.
	at pipeline.Position
}

// Plan computes all results, and then writes them, so that a failure leaves no file half done.
// The relations must come from packages subquery and joins.
func Plan(results []rel.Result) *pipeline.Plan {
	l := &lowering{plan: &pipeline.Plan{}, needed: map[*rel.Node][]*rel.Column{}, frames: map[*rel.Node]frame{}}
	var roots []*rel.Node
	for _, result := range results {
		roots, l.needed[result.Query] = append(roots, result.Query), result.Query.Output()
	}
	var live []*rel.Node
	for _, n := range slices.Backward(rel.Sorted(roots...)) {
		if _, used := l.needed[n]; used {
			l.need(n)
			live = append(live, n)
		}
	}
	for _, n := range slices.Backward(live) {
		l.at = n.At
		l.frames[n] = l.relation(n)
	}
	for _, result := range results {
		l.at = result.At
		l.sink(result)
	}
	return l.plan
}

// made lists the positions of the columns that a node makes, and that are needed.
func (l *lowering) made(n *rel.Node) (positions []int) {
	for i, column := range n.Columns {
		if slices.Contains(l.needed[n], column) {
			positions = append(positions, i)
		}
	}
	return positions
}

func pick[T any](items []T, positions []int) []T {
	return rel.Map(positions, func(i int) T { return items[i] })
}

// need passes what is needed of a node on to those that it uses.
func (l *lowering) need(n *rel.Node) {
	exprs := n.Exprs
	if n.Operator == rel.Project || n.Operator == rel.Extend || n.Operator == rel.Aggregate {
		exprs = pick(exprs, l.made(n))
	}
	for _, set := range (&rel.Node{Exprs: exprs}).Uses() {
		l.needed[set] = set.Output()
	}
	for _, input := range n.Inputs {
		wanted := slices.Concat(l.needed[n], n.Keys, rel.Reads(exprs...))
		switch n.Operator {
		case rel.Union:
			wanted = pick(input.Output(), l.made(n))
		case rel.Pipe:
			wanted = input.Output()
		}
		l.needed[input] = pipeline.Union(l.needed[input], rel.Among(input.Output(), wanted)...)
	}
}

// add appends a step, with a slot before each input.
func (l *lowering) add(op pipeline.Op, inputs ...*pipeline.Node) *pipeline.Node {
	step := func(op pipeline.Op, inputs ...*pipeline.Node) *pipeline.Node {
		n := l.plan.Add(op, inputs...)
		n.Pos = l.at
		return n
	}
	switch op.(type) {
	case *ops.Sink, *ops.Reduce:
		return step(op, inputs...)
	}
	return step(op, rel.Map(inputs, func(input *pipeline.Node) *pipeline.Node {
		return step(&ops.Slot{Knows: l.knows()}, input)
	})...)
}

// knows says which values a filter may use at the present end of the plan.
func (l *lowering) knows() func(*pipeline.Expr) bool {
	size := l.plan.Size
	return func(e *pipeline.Expr) bool {
		return !e.Any(func(part *pipeline.Expr) bool {
			return part.Form == pipeline.Members && part.Node.ID >= size || part.Form == pipeline.Result ||
				part.Form == pipeline.Variable || part.Form == pipeline.Python
		})
	}
}

// from starts the steps that follow a relation.
func (l *lowering) from(input *rel.Node) *builder {
	f := l.frames[input]
	return &builder{lowering: l, frame: frame{f.node, maps.Clone(f.names)}}
}

// narrowed is from for steps that copy rows. A reader is left to the search, which prunes it.
func (l *lowering) narrowed(input *rel.Node) *builder {
	b := l.from(input)
	if _, reads := b.node.Op.(*ops.Read); !reads {
		b.keep(b.namesOf(l.needed[input])...)
	}
	return b
}

func (l *lowering) relation(n *rel.Node) frame {
	switch n.Operator {
	case rel.Scan:
		read := n.Table.Scan.Reader()
		read.Knows = l.knows()
		return l.source(n, l.add(read))
	case rel.Values:
		return l.values(n)
	case rel.Project, rel.Extend:
		b := l.from(n.Inputs[0])
		for _, i := range l.made(n) {
			b.names[n.Columns[i]] = b.column(n.Columns[i].Name, n.Exprs[i])
		}
		return b.frame
	case rel.Join, rel.LeftJoin:
		return l.join(n)
	case rel.Aggregate:
		return l.aggregate(n)
	case rel.Union:
		return l.union(n)
	case rel.Sort:
		return l.sort(n)
	case rel.Expand:
		return l.expand(n)
	}
	return l.pipe(n)
}

// source is the frame of a step that has just the columns that a relation makes.
func (l *lowering) source(n *rel.Node, step *pipeline.Node) frame {
	f := frame{step, map[*rel.Column]pipeline.Name{}}
	for i, column := range n.Columns {
		f.names[column] = step.Schema.Columns[i].Name
	}
	return f
}

// fresh returns a name like hint that is not taken.
func fresh(hint string, taken func(pipeline.Name) bool) pipeline.Name {
	name := pipeline.Name(cmp.Or(hint, "value"))
	for i := 2; taken(name); i++ {
		name = pipeline.Name(fmt.Sprint(hint, "_", i))
	}
	return name
}

func distinctNames(columns []*rel.Column) (names []pipeline.Name) {
	for _, column := range columns {
		names = append(names, fresh(column.Name, func(name pipeline.Name) bool { return slices.Contains(names, name) }))
	}
	return names
}

func declared(columns []*rel.Column) (all []pipeline.Declared) {
	for i, name := range distinctNames(columns) {
		all = append(all, pipeline.Declared{Name: name, Type: columns[i].Type.Stored()})
	}
	return all
}

func (l *lowering) values(n *rel.Node) frame {
	if n.IsUnit() {
		rows := &ops.Rows{Columns: []pipeline.Declared{{Name: "one", Type: "bigint", Required: true}}}
		rows.Values = [][]*pipeline.Expr{{pipeline.Const(int64(1))}}
		return l.source(n, l.add(rows))
	}
	rows := &ops.Rows{Columns: declared(n.Columns),
		Values: slices.Collect(slices.Chunk(rel.Map(n.Exprs, constant), len(n.Columns)))}
	for i := range rows.Columns {
		rows.Columns[i].Required = !slices.ContainsFunc(rows.Values, func(row []*pipeline.Expr) bool {
			return row[i].IsNull()
		})
	}
	return l.source(n, l.add(rows))
}

func (l *lowering) union(n *rel.Node) frame {
	positions := l.made(n)
	columns, names := pick(n.Columns, positions), distinctNames(pick(n.Columns, positions))
	sides := rel.Map(n.Inputs, l.from)
	values := make([][]*pipeline.Expr, len(sides))
	for i, side := range sides {
		values[i] = pipeline.Cols(side.namesOf(pick(n.Inputs[i].Output(), positions)))
		if positions == nil {
			names, values[i] = []pipeline.Name{"one"}, []*pipeline.Expr{spread(pipeline.True, rel.True.Type)}
		}
	}
	for c := range names {
		masked := false
		for i, side := range sides {
			masked = masked || side.typeOf(values[i][c]).Logic != pipeline.NaNLogic
		}
		for i, side := range sides {
			if masked {
				values[i][c] = side.masked(values[i][c])
			}
		}
	}
	for i, side := range sides {
		side.exactly(names, values[i])
	}
	stacked := l.add(&ops.Concat{}, rel.Map(sides, func(side *builder) *pipeline.Node { return side.node })...)
	f := frame{l.add(&ops.ResetIndex{}, stacked), map[*rel.Column]pipeline.Name{}}
	for i, column := range columns {
		f.names[column] = names[i]
	}
	return f
}

func (l *lowering) sort(n *rel.Node) frame {
	b := l.narrowed(n.Inputs[0])
	// pandas puts the nulls of all keys at one end. A key that wants them at the other is sorted by its nulls first.
	var keys []pipeline.SortKey
	var nullsFirst *bool
	for _, key := range b.sortKeys(n.Exprs, n.Order) {
		switch {
		case b.node.Schema.Type(key.Column).NotNull:
		case nullsFirst == nil:
			nullsFirst = &key.NullsFirst
		case *nullsFirst != key.NullsFirst:
			missing := b.stored("missing", pipeline.Fn("isna", pipeline.Col(key.Column)))
			keys = append(keys, pipeline.SortKey{Column: missing, Descending: key.NullsFirst})
		}
		keys = append(keys, key)
	}
	for i := range keys {
		keys[i].NullsFirst = nullsFirst != nil && *nullsFirst
	}
	if keys != nil {
		b.then(&ops.Sort{Keys: keys, Stable: true, AnyTies: true})
	}
	if n.Count != rel.Unlimited {
		b.then(&ops.Head{Count: pipeline.Const(n.Count)})
	}
	return b.frame
}

// sortKeys leaves out a key that comes again.
func (b *builder) sortKeys(exprs []*rel.Expr, order []rel.Direction) (keys []pipeline.SortKey) {
	for i, e := range exprs {
		name := b.column("key", e)
		if !slices.ContainsFunc(keys, func(key pipeline.SortKey) bool { return key.Column == name }) {
			keys = append(keys, pipeline.SortKey{Column: name, Descending: order[i].Descending,
				NullsFirst: order[i].NullsFirst})
		}
	}
	return keys
}

func (l *lowering) expand(n *rel.Node) frame {
	b := l.from(n.Inputs[0])
	rows := b.column("rows", n.Exprs[0])
	b.keep(append(b.namesOf(rel.Outside(l.needed[n], n.Columns)), rows)...)
	b.then(&ops.Explode{Column: rows})
	if n.Count == 0 {
		b.then(ops.NewFilter(pipeline.Fn("notna", pipeline.Col(rows))))
	}
	b.then(&ops.ResetIndex{})
	titles := rel.Map(n.Columns, func(c *rel.Column) *pipeline.Expr { return pipeline.Const(c.Name) })
	for _, i := range l.made(n) {
		place, column := pipeline.ListOf(slices.Insert(slices.Clone(titles), 0, pipeline.Const(int64(i)))...),
			n.Columns[i]
		b.names[column] = b.stored(column.Name, pipeline.Fn("sql.field", pipeline.Col(rows), place,
			pipeline.Const(column.Type.Stored())))
	}
	return b.frame
}

func (l *lowering) sink(result rel.Result) {
	sink, f := result.Sink, l.frames[result.Query]
	for _, column := range result.Query.Output() {
		scale := column.Type.Written()
		if sink.Format == "parquet" && column.Type.Kind == rel.Numeric {
			scale = max(column.Type.Scale, 0) // a stored column has one scale
		}
		sink.Columns = append(sink.Columns, ops.SinkColumn{
			Column: f.names[column], Title: column.Name, Type: column.Type.Stored(), Scale: scale,
		})
	}
	// As in PostgreSQL, the order of a view shows through the steps that keep it.
	for n := result.Query; len(n.Inputs) == 1 && n.Operator != rel.Aggregate; n = n.Inputs[0] {
		sink.Ordered = sink.Ordered || n.Operator == rel.Sort && len(n.Exprs) > 0 || n.Operator == rel.Pipe ||
			n.Operator == rel.Expand
	}
	l.add(&sink, f.node)
}
