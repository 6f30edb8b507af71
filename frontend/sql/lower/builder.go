package lower

import (
	"slices"

	"magicpush/frontend/sql/rel"
	"magicpush/pipeline"
	"magicpush/pipeline/ops"
)

// builder adds steps to one frame.
type builder struct {
	*lowering
	frame
	// lowered holds the value of each expression so far, and held the column of each that has one.
	lowered map[*rel.Expr]*pipeline.Expr
	held    map[uint64]pipeline.Name
	// calls are those of the user's functions, whose values are columns.
	calls []*rel.Expr
}

func (b *builder) then(op pipeline.Op) { b.node = b.add(op, b.node) }

func (b *builder) typeOf(e *pipeline.Expr) pipeline.Type { return e.TypeIn(b.node.Schema) }

func (b *builder) namesOf(columns []*rel.Column) []pipeline.Name {
	return rel.Map(columns, func(column *rel.Column) pipeline.Name { return b.names[column] })
}

// keep drops all other columns. One always stays, since it holds the number of rows.
func (b *builder) keep(names ...pipeline.Name) {
	if names = pipeline.Union(nil, names...); names == nil {
		names = b.node.Schema.Names()[:1]
	}
	if len(names) < len(b.node.Schema.Columns) {
		b.then(&ops.Select{Names: names})
		b.lowered, b.held, b.calls = nil, nil, nil
	}
}

// exactly leaves just some values, under the given names.
func (b *builder) exactly(names []pipeline.Name, values []*pipeline.Expr) {
	var own []pipeline.Name
	to := map[pipeline.Name]pipeline.Name{}
	for i, value := range values {
		own = append(own, b.apart(string(names[i]), b.stored(string(names[i]), value), own))
		if own[i] != names[i] {
			to[own[i]] = names[i]
		}
	}
	if b.then(&ops.Select{Names: own}); len(to) > 0 {
		b.then(&ops.Rename{To: to})
	}
}

// compute adds a column.
func (b *builder) compute(hint string, value *pipeline.Expr) pipeline.Name {
	op := &ops.Compute{Name: fresh(hint, b.node.Schema.Has), Expr: value}
	if _, follows := b.node.Op.(*ops.Compute); follows && b.node == b.plan.Nodes[len(b.plan.Nodes)-1] &&
		!value.Has(pipeline.Members) {
		op.Follows = b.node
	}
	b.then(op)
	return op.Name
}

// stored returns the column that holds a value, and adds it if there is none.
func (b *builder) stored(hint string, value *pipeline.Expr) pipeline.Name {
	if name, ok := value.Column(); ok {
		return name
	}
	if b.held == nil {
		b.held = map[uint64]pipeline.Name{}
	}
	if b.held[value.Key()] == "" {
		b.held[value.Key()] = b.compute(hint, value)
	}
	return b.held[value.Key()]
}

// apart copies a column that is among some others, for a step that takes each column once.
func (b *builder) apart(hint string, name pipeline.Name, others []pipeline.Name) pipeline.Name {
	if slices.Contains(others, name) {
		return b.compute(hint, pipeline.Col(name))
	}
	return name
}

// column returns the column that holds an expression.
func (b *builder) column(hint string, e *rel.Expr) pipeline.Name {
	defer b.place(e)()
	if e.Op == rel.WindowCall {
		return b.window(hint, e)
	}
	if e.Op == rel.Call {
		return b.call(hint, guarded(e, rel.True))
	}
	return b.stored(hint, spread(b.value(guarded(e, rel.True)), e.Type))
}

// place gives the next steps the place of an expression, until the returned function is called.
func (b *builder) place(e *rel.Expr) func() {
	before := b.at
	e.Has(func(part *rel.Expr) bool {
		if part.At.Line > 0 {
			b.at = part.At
		}
		return part.At.Line > 0
	})
	return func() { b.at = before }
}

// spread makes a column of a single value.
func spread(value *pipeline.Expr, t rel.Type) *pipeline.Expr {
	if !value.Fixed() {
		return value
	}
	return pipeline.Fn("sql.constant", value, pipeline.Const(t.Stored()))
}

// masked is a value in a dtype that has room for nulls.
func (b *builder) masked(value *pipeline.Expr) *pipeline.Expr {
	if t := b.typeOf(value); t.HoldsNull() {
		return value
	}
	return pipeline.Fn("sql.nullable", value)
}

// filter keeps the rows that pass all tests. Those that may fail come after the others, each on what is left.
func (b *builder) filter(tests []*rel.Expr) {
	var masks []*pipeline.Expr
	flush := func() {
		if all := pipeline.And(masks...); !all.Equal(pipeline.True) {
			b.then(ops.NewFilter(pipeline.Conjuncts(all)...))
		}
		masks = nil
	}
	mayFail := func(test *rel.Expr) bool { return test.Has(needsGuard) }
	if at := slices.IndexFunc(tests, func(test *rel.Expr) bool { return !mayFail(test) }); at >= 0 {
		restore := b.place(tests[at])
		for _, test := range tests {
			if !mayFail(test) {
				masks = append(masks, b.mask(test, true))
			}
		}
		flush()
		restore()
	}
	for _, test := range tests {
		if mayFail(test) {
			restore := b.place(test)
			masks = append(masks, b.mask(guarded(test, rel.True), true))
			flush()
			restore()
		}
	}
}
