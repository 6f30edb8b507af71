package pandas

import (
	"slices"
	"strings"

	"magicpush/frontend/python/scalar"
	"magicpush/frontend/words"
	"magicpush/pipeline"
)

// asData describes a value that holds only plain values, or returns nil.
func (in *interpreter) asData(v value) *data { return in.describe(v, 0) }

func (in *interpreter) describe(v value, depth int) *data {
	d := &data{born: in.now()}
	switch v := v.(type) {
	case *data:
		return v
	case *list:
		if d.kind, v.readEarly = "list", v.readEarly || v.growing > 0; v.escaped && v.kind != "tuple" {
			return nil
		}
	case *dict:
		if d.kind = "dict"; v.escaped {
			return nil
		}
	default:
		return nil
	}
	mixed := false
	for _, part := range in.parts(v) {
		if e, ok := part.(*pipeline.Expr); ok {
			d.item |= e.PyTypes.Union(e.PyTypes)
			continue
		}
		if _, isPath := part.(filePath); isPath {
			d.item |= pipeline.PyOther
			continue
		}
		if depth > MaxCallDepth {
			return nil
		}
		inner := in.describe(part, depth+1)
		if inner == nil {
			return nil
		}
		mixed = mixed || d.inner != nil && (d.inner.kind != inner.kind || d.inner.item != inner.item || inner.inner != nil)
		d.inner, d.born = inner, min(d.born, inner.born, in.lend(part))
	}
	if mixed || d.inner != nil && d.item != 0 {
		d.inner, d.item = &data{}, 0
	}
	if d.item&pipeline.PyNumber != 0 && len(in.parts(v)) > 1 {
		d.item |= pipeline.PyInt | pipeline.PyFloat
	}
	return d
}

// itemOf is an arbitrary item of a plain container.
func (in *interpreter) itemOf(d *data) value {
	switch {
	case d.kind == "match":
		return in.fresh(pipeline.PyText | pipeline.PyNone)
	case d.inner != nil:
		return &data{kind: d.inner.kind, item: d.inner.item, inner: d.inner.inner, born: d.born, whole: d}
	case d.item != 0:
		return in.fresh(d.item)
	}
	return &data{born: d.born, whole: d}
}

// lend records that plain data may come to refer to v, and returns when v was made if it can change.
// What a tuple holds is lent when the tuple is described.
func (in *interpreter) lend(v value) (born int) {
	if !isContainer(v) || isTuple(v) {
		return in.now()
	}
	if !slices.Contains(in.lent, v) {
		in.steps += len(in.lent) / MaxUnrolled
		in.lent = append(in.lent, v)
	}
	if l, ok := v.(*list); ok {
		return l.content.born
	}
	return v.(*dict).content.born
}

// copyBorn is when a shallow copy of plain data counts as made. It shares the containers that it holds.
func (in *interpreter) copyBorn(d *data) int {
	if d.item != 0 {
		return in.now()
	}
	return d.born
}

// changeData records that a plain container changes, and perhaps takes in a value.
func (in *interpreter) changeData(d *data, added value) {
	single, isScalar := added.(*pipeline.Expr)
	if !isScalar && in.asData(added) == nil {
		in.escape(added, "a container")
	}
	if d.whole != nil || d.item == 0 {
		lent := in.lent
		in.lent = nil
		for _, v := range lent {
			in.escape(v, "a change of a container")
		}
	}
	born := in.lend(added)
	for part := d; part != nil; part = part.whole {
		part.born = min(part.born, born)
	}
	if in.udf == nil || d.born < in.udf.born {
		in.runUnknown("a change of a container")
	}
	for part := d; part != nil; part = part.whole {
		part.changedAt = in.now() + 1
	}
	if isScalar && d.item != 0 && d.whole == nil {
		d.item, d.expr = d.item.Union(single.PyTypes), nil
		return
	}
	for ; d != nil; d = d.whole {
		d.item, d.inner, d.expr = 0, nil, nil
	}
}

// consume records that a value is read by code that is pure, and returns whether it holds plain values only.
func (in *interpreter) consume(v value) bool {
	switch v := v.(type) {
	case *pipeline.Expr, filePath, workingPath, *data, library, *maybeTuple:
		return true
	case *row:
		v.setWhole()
		return true
	case *sliceValue:
		return !slices.ContainsFunc(in.parts(v), func(part value) bool { return !in.consume(part) })
	case *list, *dict:
		if in.asData(v) != nil {
			return true
		}
	}
	in.reveal(v, "a function that reads it")
	if _, isTable := v.(*table); !isTable {
		in.effects++
	}
	in.gap("this use of a table is not part of a plan")
	return false
}

func (in *interpreter) append(l *list, v value) {
	if l.escaped || l.readEarly {
		in.escape(v, "a list that other code holds")
	}
	content := in.items(l)
	values := content.values
	if content != l.appended {
		values = slices.Clip(values)
	}
	values = append(values, v)
	if l.kind == "set" {
		values = distinctValues(values)
	}
	if len(values) > scalar.MaxLength {
		in.refuse("a list has more than %d items", scalar.MaxLength)
	}
	_, isConstant := v.(*pipeline.Expr)
	l.appended = &items{values: values, open: content.open || l.kind == "set" && (!isConstant || v.(*pipeline.Expr).Form != pipeline.Constant)}
	in.set(l.content, l.appended)
}

func (in *interpreter) extend(l *list, v value) {
	if other, ok := v.(*list); ok && other.growing == 0 {
		content, more := in.items(l), in.items(other)
		if l.escaped || l.readEarly {
			in.escape(v, "a list that other code holds")
		}
		values, open := slices.Concat(content.values, more.values), content.open || more.open || other.kind == "set" && l.kind != "set"
		if len(values) > scalar.MaxLength {
			values, open = unitedItems([]value{&items{values: values[:MaxUnrolled]}}).(*items).values, true
			in.escape(v, "a very long list")
			in.escape(l, "a very long list")
		}
		if l.kind == "set" {
			values = distinctValues(values)
		}
		in.set(l.content, &items{values: values, open: open})
		return
	}
	in.loop(in.iterate(v), func(item value) bool { in.append(l, item); return true }, func() bool { return true })
}

// listFrom is list(v) and its like.
func (in *interpreter) listFrom(kind string, v value) *list {
	l := in.newList(kind)
	in.extend(l, v)
	return l
}

func (in *interpreter) listItem(l *list, index value) value {
	if l.growing > 0 && in.asData(l) == nil {
		in.escape(l, "a loop")
	}
	content := in.items(l)
	if i, ok := scalar.Int(index); ok && !content.open && i >= -len(content.values) && i < len(content.values) {
		return in.decided(content.values[(i+len(content.values))%len(content.values)])
	}
	in.consume(index)
	part, isSlice := index.(*sliceValue)
	switch {
	case !isSlice && l.growing > 0:
		return &data{born: l.content.born}
	case !isSlice:
		return in.anyOf(content.values)
	}
	if from, to, ok := part.bounds(len(content.values)); ok && !content.open {
		return in.newList(l.kind, content.values[from:to]...)
	}
	return in.openList(l.kind, content.values...)
}

// bounds resolves a slice with constant ends and no step.
func (s *sliceValue) bounds(length int) (from, to int, ok bool) {
	end := func(v value, fallback int) (int, bool) {
		n, ok := scalar.Int(v)
		if scalar.Is(v, nil) {
			return fallback, true
		}
		if n < 0 {
			n += length
		}
		return min(max(n, 0), length), ok
	}
	from, fromOK := end(s.lower, 0)
	to, toOK := end(s.upper, length)
	return from, max(from, to), fromOK && toOK && scalar.Is(s.step, nil)
}

func (s *sliceValue) whole() bool {
	return scalar.Is(s.lower, nil) && scalar.Is(s.upper, nil) && scalar.Is(s.step, nil)
}

func (in *interpreter) listMethod(l *list, name string, c *call) value {
	if len(c.keywords)+len(c.spread) > 0 && name != "sort" {
		return nil
	}
	content, args := in.items(l), c.values()
	h, ofHeader := append(args, nil)[0].(*header)
	switch {
	case ofHeader && len(args) == 1 && (name == "issubset" || name == "difference" || name == "isdisjoint") && in.asksFor(h, l):
		return in.newData("", 0)
	case (name == "append" || name == "add") && len(args) == 1:
		in.append(l, args[0])
	case (name == "extend" || name == "update") && len(args) == 1:
		in.extend(l, args[0])
	case name == "copy":
		return in.listFrom(l.kind, l)
	case name == "remove" && len(args) == 1 && in.literalList(l) && in.literalList(in.newList("tuple", args[0])):
		if i := slices.IndexFunc(content.values, func(v value) bool { return equalToday(v, args[0]) }); i >= 0 {
			in.set(l.content, &items{values: slices.Delete(slices.Clone(content.values), i, i+1)})
			break
		}
		return nil
	case in.asData(l) == nil || slices.ContainsFunc(args, func(v value) bool { return !in.consumeKey(v, l) }):
		return nil
	case name == "index" || name == "count":
		return in.fresh(pipeline.PyInt)
	case mutators[name]:
		in.set(l.content, &items{values: slices.Concat(content.values, slices.DeleteFunc(args, isCallable)), open: true})
		if name == "pop" {
			return in.anyOf(content.values)
		}
	default:
		return in.newData("", 0)
	}
	return scalar.None
}

// consumeKey is consume for an argument that may also be a function to call on the items of a container.
func (in *interpreter) consumeKey(v, container value) bool {
	if !isCallable(v) {
		return in.consume(v)
	}
	over := in.iterate(container)
	in.repeat(func() bool {
		in.consume(in.invoke(v, &call{positional: []argument{{value: over.any(in)}}}))
		return true
	})
	over.finish(in)
	return true
}

func (in *interpreter) literalList(l *list) bool {
	e := in.toExpr(l)
	return e != nil && e.Literal()
}

// listsDistinct reports whether a set has one item for each that it lists. 1, 1.0 and True are one.
func (in *interpreter) listsDistinct(l *list) bool {
	d := in.asData(l)
	return in.literalList(l) && d != nil && (d.item == pipeline.PyText || d.item == pipeline.PyInt) && len(in.items(l).values) <= MaxUnrolled
}

func (in *interpreter) withEntry(content *entries, key, v value) *entries {
	changed := &entries{keys: slices.Clip(content.keys), values: slices.Clip(content.values), open: content.open}
	constant, ok := key.(*pipeline.Expr)
	if !ok || constant.Form != pipeline.Constant || len(content.keys) > scalar.MaxLength/16 {
		in.consume(key)
		constant, changed.open = in.fresh(pipeline.PyOther), true
	}
	if i := content.find(constant); i >= 0 && !changed.open {
		changed.values = slices.Clone(changed.values)
		changed.values[i] = v
		return changed
	}
	// 1, 1.0 and True are one key.
	changed.open = changed.open || constant.PyTypes != pipeline.PyText && slices.ContainsFunc(content.keys, func(other *pipeline.Expr) bool {
		equal := pipeline.CompareConstants("==", other.Today(), constant.Today())
		return equal == nil || equal.Equal(pipeline.True)
	})
	changed.keys, changed.values = append(changed.keys, constant), append(changed.values, v)
	return changed
}

// maxChosen is the largest dict whose lookup is written out as branches.
const maxChosen = 64

// dictItem is d[key] or, with a fallback, d.get(key, fallback).
func (in *interpreter) dictItem(d *dict, key, fallback value) value {
	content := in.entries(d)
	in.consume(key)
	single, isScalar := key.(*pipeline.Expr)
	if isScalar && !content.open && single.Form == pipeline.Constant {
		if i := content.find(single); i >= 0 {
			return in.decided(content.values[i])
		}
		if fallback != nil && single.PyTypes == pipeline.PyText {
			return fallback
		}
	}
	values, keys := in.settingsIn(d, content.values), in.keysOf(d)
	if fallback != nil {
		values = append(slices.Clip(values), fallback)
	}
	if !isScalar || in.udf == nil || content.open || len(values) == 0 || len(values) > maxChosen || !all[*pipeline.Expr](values) || slices.ContainsFunc(content.keys, (*pipeline.Expr).IsNull) {
		return in.anyOf(values)
	}
	if fallback == nil {
		in.mayRaise()
	}
	result := values[len(values)-1].(*pipeline.Expr)
	for i := len(values) - 2; i >= 0; i-- {
		result = pipeline.If(pipeline.Py("==", pipeline.PyBool, single, keys[i].(*pipeline.Expr)), values[i].(*pipeline.Expr), result)
	}
	return result
}

func (in *interpreter) keysOf(d *dict) []value { return in.settingsIn(d, asValues(in.entries(d).keys)) }

func (in *interpreter) dictMethod(d *dict, name string, c *call) value {
	content, args := in.entries(d), c.values()
	sequenceOf := func(values []value) value {
		view := in.listOf("list", &items{values: values, open: content.open})
		view.shows = d
		return view
	}
	keys := in.keysOf(d)
	if content.open {
		keys = slices.Repeat([]value{in.fresh(pipeline.PyOther)}, len(keys))
	}
	switch {
	case len(c.keywords)+len(c.spread) > 0:
	case name == "get" && len(args) > 0:
		return in.dictItem(d, args[0], append(args, scalar.None)[1])
	case name == "keys":
		return sequenceOf(keys)
	case name == "values":
		return sequenceOf(in.settingsIn(d, content.values))
	case name == "items":
		pairs := make([]value, len(keys))
		for i, key := range keys {
			pairs[i] = in.newList("tuple", key, in.settingsIn(d, content.values[i:i+1])[0])
		}
		return sequenceOf(pairs)
	case name == "copy":
		return in.newDict(content)
	case name == "update" && len(args) == 1 && !d.escaped:
		if other, ok := args[0].(*dict); ok && !in.entries(other).open {
			for i, key := range in.entries(other).keys {
				content = in.withEntry(content, key, in.entries(other).values[i])
			}
			in.set(d.content, content)
			return scalar.None
		}
	case name == "setdefault" && len(args) == 2 && !d.escaped:
		changed := in.withEntry(&entries{keys: content.keys, values: content.values, open: true}, args[0], args[1])
		in.set(d.content, changed)
		return in.anyOf(changed.values)
	}
	return nil
}

// constantLibraries hold no settings that a script would change.
var constantLibraries = words.Of("builtins numpy pandas math datetime re string decimal csv statistics json html operator")

// toExpr writes a value as an expression that is the same for every row, or returns nil.
func (in *interpreter) toExpr(v value) *pipeline.Expr { return in.expression(v, 0) }

func (in *interpreter) expression(v value, depth int) *pipeline.Expr {
	var kind string
	var parts []value
	switch v := v.(type) {
	case *pipeline.Expr:
		return v
	case filePath:
		return pipeline.Const(string(v))
	case library:
		if root, _, _ := strings.Cut(string(v), "."); !constantLibraries[root] && v != "sys.stdout" && v != "sys.stderr" {
			return nil // other code may change it
		}
		return pipeline.New(pipeline.Expr{Form: pipeline.Symbol, Name: string(v), PyTypes: pipeline.PyOther})
	case *data:
		return v.expr
	case *list:
		if kind, parts = v.kind, in.items(v).values; in.items(v).open {
			return nil
		}
	case *dict:
		content := in.entries(v)
		for i, key := range content.keys {
			parts = append(parts, key, content.values[i])
		}
		if kind = "dict"; content.open {
			return nil
		}
	}
	if kind == "" || depth > MaxCallDepth {
		return nil
	}
	args := make([]*pipeline.Expr, len(parts))
	for i, part := range in.settingsIn(v, parts) {
		in.lend(part) // map puts it into cells
		if args[i] = in.expression(part, depth+1); args[i] == nil {
			return nil
		}
	}
	pyTypes := pipeline.PyOther
	if kind == "list" {
		pyTypes = pipeline.PyList
	}
	return pipeline.New(pipeline.Expr{Form: pipeline.Collection, Name: kind, Args: args, PyTypes: pyTypes})
}

// spelt is toExpr that also notes how the script wrote the value.
func (in *interpreter) spelt(arg argument) *pipeline.Expr {
	reads := len(in.reads)
	e := in.toExpr(arg.value)
	l, _ := arg.value.(*list)
	if e == nil || arg.written == nil && l == nil || e.Origin != nil && e.Form != pipeline.Collection && e == arg.value {
		return e
	}
	var spelling written
	if arg.written != nil {
		spelling = *arg.written
	}
	spelling.list = l
	spelling.reads = slices.Concat(spelling.reads, in.reads[reads:])
	return e.WithOrigin(&spelling)
}
