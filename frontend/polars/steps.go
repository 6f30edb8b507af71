package polars

import (
	"slices"
	"strconv"
	"strings"

	"magicpush/pipeline"
	"magicpush/pipeline/ops"
)

// step writes one step over the frames of its inputs.
func (w *writer) step(n *pipeline.Node) *frame {
	if read, ok := n.Op.(*ops.Read); ok {
		return w.scan(n, read)
	}
	unsure := slices.ContainsFunc(n.Schema.Columns, func(c *pipeline.Column) bool { return c.Unsure })
	if len(n.Inputs) == 0 || n.Schema.Open || unsure || !n.Pure() {
		w.refuse("the %s stays in pandas", n.Op.Title())
		return nil
	}
	f := w.frameOf(n.Inputs[0])
	if f == nil {
		return nil
	}
	switch op := n.Op.(type) {
	case *ops.Copy:
		return f
	case *ops.Rename:
		return w.rename(f, n, op)
	case *ops.ResetIndex:
		return w.resetIndex(f, op)
	}
	if f.levels != nil {
		w.refuse("only pandas makes the index of a grouping")
	}
	switch op := n.Op.(type) {
	case *ops.Select, *ops.Drop:
		return f
	case *ops.Compute:
		return w.compute(f, n, op)
	case *ops.Join:
		return w.join(f, n, op)
	case *ops.Aggregate:
		return w.aggregate(f, n, op)
	}
	// The other steps pick rows, which keep their labels.
	if w.need(n).labels && !f.numbered {
		f = f.then(call("with_row_index", w.text(rowColumn)))
		f.numbered = true
	}
	if f = w.pick(f, n); f != nil {
		f.works = true
	}
	return f
}

func (w *writer) pick(f *frame, n *pipeline.Node) *frame {
	switch op := n.Op.(type) {
	case *ops.Filter:
		if !op.Brackets {
			return w.filter(f, n, op.Mask())
		}
	case *ops.Slot:
		if len(op.Repairs) == 0 {
			return w.filter(f, n, op.Filter)
		}
	case *ops.DropNulls:
		tests := pipeline.NullTests("notna", n.In().Names())
		if op.All {
			return w.filter(f, n, pipeline.Or(tests...))
		}
		return w.filter(f, n, pipeline.And(tests...))
	case *ops.Sort:
		// A sort on one key is unstable in pandas.
		if op.Stable || len(op.Keys) > 1 {
			return w.sort(f, n, op.Keys)
		}
	case *ops.Head:
		if count, ok := op.Count.Value.(int64); ok && count >= 0 && len(op.Keys) == 0 && w.isLiteral(op.Count) {
			return f.then(call("head", strconv.FormatInt(count, 10)))
		}
	case *ops.Dedupe:
		return w.dedupe(f, n, op)
	}
	w.refuse("the %s stays in pandas", n.Op.Title())
	return nil
}

func (w *writer) rename(f *frame, n *pipeline.Node, op *ops.Rename) *frame {
	to := map[pipeline.Name]pipeline.Name{}
	for _, name := range n.In().Names() {
		if target, moves := op.To[name]; moves {
			to[name] = target
		}
	}
	names := slices.Concat(f.levels, n.Schema.Names())
	if slices.Sort(names); len(slices.Compact(names)) < len(f.levels)+len(n.Schema.Columns) {
		w.refuse("two columns get one name")
	}
	return w.renamed(f, to)
}

func (w *writer) resetIndex(f *frame, op *ops.ResetIndex) *frame {
	if len(op.Names) > 0 && !slices.Equal(op.Names, f.levels) {
		w.refuse("the labels stay in pandas")
	}
	f = w.unlabelled(f)
	f.levels = nil
	return f
}

// unlabelled is a frame whose labels count its rows.
func (w *writer) unlabelled(f *frame) *frame {
	if f.numbered {
		f = f.then(call("drop", w.text(rowColumn)))
	}
	f = f.clone()
	f.numbered, f.labels = false, ""
	return f
}

func (w *writer) compute(f *frame, n *pipeline.Node, op *ops.Compute) *frame {
	if !hasValues(w.Required[n.ID], op.Name) && !op.Expr.Has(pipeline.Whole, pipeline.Result) {
		return f
	}
	v := w.stored(f, op.Expr)
	f = f.then(call("with_columns", w.named([]pipeline.Name{op.Name}, []value{v})...))
	f.columns[op.Name] = v.column
	return f
}

// filter makes a join of each look-up in another table, and one call of the other tests.
func (w *writer) filter(f *frame, n *pipeline.Node, mask *pipeline.Expr) *frame {
	var others []*pipeline.Expr
	var joins []string
	for _, conjunct := range pipeline.Conjuncts(mask) {
		test, negated := pipeline.Atom(conjunct)
		if !test.Is("isin") || test.Args[0].Form != pipeline.ColumnRef || test.Args[1].Form != pipeline.Members ||
			w.reference(f, test.Args[0]).floats || w.hasFloats(test.Args[1]) {
			others = append(others, conjunct)
			continue
		}
		key := pipeline.Name(test.Args[0].Name)
		set, members := w.set(test.Args[1], w.column(f, key))
		how := map[bool]string{false: "semi", true: "anti"}[negated]
		joins = append(joins, call("join", set, w.on([]pipeline.Name{key},
			[]pipeline.Name{pipeline.Name(test.Args[1].Name)}),
			"how="+w.text(how), option(w.column(f, key).nullable() && members.nullable(), "nulls_equal", "True"),
			option(w.need(n).order, "maintain_order", w.text("left"))))
	}
	if f = f.clone(); others != nil {
		terms, _ := w.terms(f, pipeline.Fn("&", others...))
		tests := make([]string, len(terms))
		for i, term := range terms {
			tests[i] = term.Text
		}
		f = f.then(call("filter", tests...))
	}
	for _, join := range joins {
		f = f.then(join)
	}
	return f
}

// hasFloats reports whether the set that isin is given may hold NaN.
func (w *writer) hasFloats(members *pipeline.Expr) bool {
	f := w.frameOf(w.SetOf(members))
	return f != nil && f.columns[pipeline.Name(members.Name)].floats
}

// ordered is a column by which rows are sorted or grouped. pandas takes NaN for a null.
func (w *writer) ordered(f *frame, name pipeline.Name) value {
	v := w.reference(f, pipeline.Col(name))
	if v.dtype == "float32" {
		w.refuse("the key %s stays in pandas", name)
	}
	return v.withoutNaN()
}

// keyCode writes such a column by its name, if it can.
func (w *writer) keyCode(f *frame, name pipeline.Name) string {
	if v := w.ordered(f, name); v.floats {
		return v.Text
	}
	return w.label(name)
}

// sortedGroups gives the keys of the grouping whose rows a sort gets, if only that sort sees their order.
func (w *writer) sortedGroups(sort *pipeline.Node) []pipeline.Name {
	for n := w.Passage.Source(sort.Inputs[0]); slices.Contains(w.Steps, n) &&
		!w.need(sort).labels; n = w.Passage.Source(n.Inputs[0]) {
		aggregate, groups := n.Op.(*ops.Aggregate)
		_, selects := n.Op.(*ops.Select)
		uses := slices.DeleteFunc(slices.Clone(w.Steps), func(user *pipeline.Node) bool {
			return !slices.ContainsFunc(user.Inputs, func(input *pipeline.Node) bool {
				return w.Passage.Source(input) == n
			})
		})
		if _, leaves := w.Seen[n.ID]; leaves || len(uses) > 1 ||
			!selects && (!groups || aggregate.Unsorted || !aggregate.Flat) {
			break
		} else if groups {
			return aggregate.Keys
		}
	}
	return nil
}

func (w *writer) sort(f *frame, n *pipeline.Node, keys []pipeline.SortKey) *frame {
	var args, descending, nullsLast []string
	// The keys of the groups decide all ties, so one sort does for two.
	groups := w.sortedGroups(n)
	for _, name := range groups {
		if !slices.ContainsFunc(keys, func(key pipeline.SortKey) bool { return key.Column == name }) {
			keys = append(slices.Clip(keys), pipeline.SortKey{Column: name})
		}
	}
	for _, key := range keys {
		if key.NullsFirst && len(keys) > 1 && w.column(f, key.Column).floats && !w.isQuery() {
			w.refuse("pandas 3.1 sorts a null that comes first as an infinity")
		}
		args = append(args, w.keyCode(f, key.Column))
		descending, nullsLast = append(descending, pyBool(key.Descending)), append(nullsLast, pyBool(!key.NullsFirst))
	}
	each := func(name string, flags []string) string {
		if !slices.Contains(flags, "False") {
			return name + "=True"
		}
		return option(slices.Contains(flags, "True"), name, "["+strings.Join(flags, ", ")+"]")
	}
	args = append(args, each("descending", descending), each("nulls_last", nullsLast),
		option(groups == nil, "maintain_order", "True"))
	return f.then(call("sort", args...))
}

func (w *writer) dedupe(f *frame, n *pipeline.Node, op *ops.Dedupe) *frame {
	names := op.Subset
	if names == nil {
		names = n.In().Names()
	}
	var keys []string
	for _, name := range names {
		// For pandas 2, None and NaN may be two values.
		if c := w.column(f, name); c.form == asNone|asNaN && (c.kind == pipeline.Text || c.kind == pipeline.Date) {
			w.complete(c)
		}
		keys = append(keys, w.keyCode(f, name))
	}
	test := map[string]string{"first": "is_first_distinct", "last": "is_last_distinct", "none": "is_unique"}[op.Keep]
	return f.then(call("filter", call("pl.struct", keys...)+"."+test+"()"))
}

func pyBool(value bool) string {
	if value {
		return "True"
	}
	return "False"
}
