package polars

import (
	"maps"
	"slices"

	"magicpush/pipeline"
	"magicpush/pipeline/ops"
)

func (w *writer) on(left, right []pipeline.Name) string {
	if slices.Equal(left, right) {
		return "on=" + w.keys(left)
	}
	return "left_on=" + w.keys(left) + ", right_on=" + w.keys(right)
}

// match reports whether Polars finds the keys of two columns equal where pandas does, or else raises.
func match(a, b column) bool {
	ints := func(c column) bool { return c.kind != pipeline.Float }
	floats := func(c column) bool { return c.kind != pipeline.Int }
	if a.kind.Numeric() && b.kind.Numeric() {
		return a.comparable() && b.comparable() && (ints(a) && ints(b) || floats(a) && floats(b))
	}
	return a.kind == b.kind && (a.dtype == b.dtype || a.dtype == "" || b.dtype == "")
}

// join writes an inner or a left merge. The others order their rows in ways of their own.
func (w *writer) join(left *frame, n *pipeline.Node, op *ops.Join) *frame {
	right := w.frameOf(n.Inputs[pipeline.Right])
	if right == nil || right.levels != nil || op.How != "inner" && op.How != "left" || op.Sort || op.KeepsLabels ||
		op.Validate != "" || op.Indicator != "" || n.In().Series || n.Inputs[pipeline.Right].Schema.Series {
		w.refuse("this %s stays in pandas", op.Title())
		return nil
	}
	wanted, sides, nulls := w.wanted(n), [2]*frame{left, right}, false
	for i, key := range op.Keys[pipeline.Left] {
		a, b := w.column(left, key), w.column(right, op.Keys[pipeline.Right][i])
		// Of two widths, pandas gives a shared key the one or the other, by which side is empty.
		if !match(a, b) || op.Shared(key) && a.kind.Numeric() && (!a.wide() || !b.wide()) && a.dtype != b.dtype &&
			slices.Contains(wanted, key) {
			w.refuse("pandas converts the key %s", key)
		}
		if op.Shared(key) && a.masked != b.masked {
			w.refuse("pandas converts the key %s", key)
		}
		nulls = nulls || maskOf(a).padded && maskOf(b).padded
	}
	var keys [2][]pipeline.Name
	for side := range sides {
		sides[side], keys[side] = w.side(sides[side], n, op, side)
	}
	// Polars drops the right keys unless told, and then needs names for them that the left side lacks.
	keeps := slices.ContainsFunc(keys[pipeline.Right], func(key pipeline.Name) bool {
		return !op.Shared(key) && slices.Contains(wanted, key)
	})
	copies := map[pipeline.Name]pipeline.Name{}
	for i, key := range keys[pipeline.Right] {
		if keeps && op.Shared(key) {
			copies[key], keys[pipeline.Right][i] = copyOf(key), copyOf(key)
		}
	}
	right = w.renamed(sides[pipeline.Right], copies)
	f := sides[pipeline.Left].then(call("join", right.code(), w.on(keys[pipeline.Left], keys[pipeline.Right]),
		option(op.How != "inner", "how", w.text(op.How)), option(nulls, "nulls_equal", "True"),
		option(keeps, "coalesce", "False"), option(w.need(n).order, "maintain_order", w.text("left_right"))))
	f.works = true
	widens := w.asked[request{step: n.ID}]
	for _, name := range slices.Sorted(maps.Keys(right.columns)) {
		c := right.columns[name]
		if !keeps && slices.Contains(keys[pipeline.Right], name) {
			continue
		}
		if op.How == "left" {
			if c.kind == pipeline.Bool && slices.Contains(wanted, name) {
				w.refuse("pandas pads the bools of %s to objects", name)
			}
			if !c.nullable() {
				c.form = 0
			}
			c.padded, c.form = true, c.form|asNaN
			if !c.masked && (c.kind == pipeline.Int || c.kind == pipeline.Number) {
				if c.kind = pipeline.Number; !widens {
					c.unwidened = append(slices.Clip(c.unwidened), request{step: n.ID})
				}
			}
		}
		f.columns[name] = c
	}
	if widens && w.isQuery() {
		w.refuse("pandas pads ints to floats")
	} else if widens {
		f = w.narrowed(f, n).then(call("pipe", w.scope.Helper(floatsForGaps)))
		f.works = false
	}
	return f
}

// side gives one side of a join the names that its columns have in the result, and returns its keys by those.
func (w *writer) side(f *frame, n *pipeline.Node, op *ops.Join, side int) (*frame, []pipeline.Name) {
	own, other := n.Inputs[side], n.Inputs[1-side]
	f = w.unlabelled(f)
	final := func(name pipeline.Name) pipeline.Name {
		if other.Schema.Has(name) && !op.Shared(name) {
			return name + pipeline.Name(op.Suffixes[side])
		}
		return name
	}
	var kept, keys, floats []pipeline.Name
	var cleaned []value
	to := map[pipeline.Name]pipeline.Name{}
	for _, name := range own.Schema.Names() {
		isKey := slices.Contains(op.Keys[side], name)
		if isKey || hasValues(w.Required[n.ID], final(name)) {
			kept, to[name] = append(kept, name), final(name)
		}
		if isKey && w.column(f, name).floats {
			floats, cleaned = append(floats, name), append(cleaned, w.ordered(f, name))
		}
	}
	for name := range f.columns {
		_, theirs := w.frameOf(other).columns[name]
		if !slices.Contains(kept, name) && (theirs || n.Schema.Has(name) && !own.Schema.Has(name)) {
			f = w.selected(f, kept)
			break
		}
	}
	if floats != nil {
		f = f.then(call("with_columns", w.named(floats, cleaned)...))
	}
	for _, key := range op.Keys[side] {
		keys = append(keys, final(key))
	}
	return w.renamed(f, to), keys
}
