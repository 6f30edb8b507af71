package interp

import (
	"slices"

	"magicpush/frontend/python/scalar"
	"magicpush/pipeline"
)

// AsData describes a value that holds only plain values, or returns nil.
func (in *Interpreter) AsData(v Value) *Data { return in.describe(v, 0) }

func (in *Interpreter) describe(v Value, depth int) *Data {
	d := &Data{Born: in.Now()}
	switch v := v.(type) {
	case *Data:
		return v
	case *List:
		if d.Kind, v.readEarly = "list", v.readEarly || v.Growing > 0; v.Escaped && v.Kind != "tuple" {
			return nil
		}
	case *Dict:
		if d.Kind = "dict"; v.Escaped {
			return nil
		}
	default:
		return nil
	}
	mixed := false
	for _, part := range in.Parts(v) {
		if e, ok := part.(*pipeline.Expr); ok {
			d.Item |= e.PyTypes.Union(e.PyTypes)
			continue
		}
		if _, isPath := part.(FilePath); isPath {
			d.Item |= pipeline.PyOther
			continue
		}
		if depth > MaxCallDepth {
			return nil
		}
		inner := in.describe(part, depth+1)
		if inner == nil {
			return nil
		}
		mixed = mixed || d.Inner != nil && (d.Inner.Kind != inner.Kind || d.Inner.Item != inner.Item || inner.Inner != nil)
		d.Inner, d.Born = inner, min(d.Born, inner.Born, in.Lend(part))
	}
	if mixed || d.Inner != nil && d.Item != 0 {
		d.Inner, d.Item = &Data{}, 0
	}
	if d.Item&pipeline.PyNumber != 0 && len(in.Parts(v)) > 1 {
		d.Item |= pipeline.PyInt | pipeline.PyFloat
	}
	return d
}

// ItemOf is an arbitrary item of a plain container.
func (in *Interpreter) ItemOf(d *Data) Value {
	switch {
	case d.Kind == "match":
		return in.Fresh(pipeline.PyText | pipeline.PyNone)
	case d.Inner != nil:
		return &Data{Kind: d.Inner.Kind, Item: d.Inner.Item, Inner: d.Inner.Inner, Born: d.Born, Whole: d}
	case d.Item != 0:
		return in.listed(in.Fresh(d.Item), d)
	}
	return &Data{Born: d.Born, Whole: d}
}

// Lend records that plain data may come to refer to v, and returns when v was made if it can change.
// What a tuple holds is lent when the tuple is described.
func (in *Interpreter) Lend(v Value) (born int) {
	if !IsContainer(v) || IsTuple(v) {
		return in.Now()
	}
	if !slices.Contains(in.lent, v) {
		in.steps += len(in.lent) / MaxUnrolled
		in.lent = append(in.lent, v)
	}
	if l, ok := v.(*List); ok {
		return l.Content.Born
	}
	return v.(*Dict).Content.Born
}

// CopyBorn is when a shallow copy of plain data counts as made. It shares the containers that it holds.
func (in *Interpreter) CopyBorn(d *Data) int {
	if d.Item != 0 {
		return in.Now()
	}
	return d.Born
}

// ChangeData records that a plain container changes, and perhaps takes in a value.
func (in *Interpreter) ChangeData(d *Data, added Value) {
	single, isScalar := added.(*pipeline.Expr)
	if !isScalar && in.AsData(added) == nil {
		in.Escape(added, "a container")
	}
	if d.Whole != nil || d.Item == 0 {
		lent := in.lent
		in.lent = nil
		for _, v := range lent {
			in.Escape(v, "a change of a container")
		}
	}
	born := in.Lend(added)
	for part := d; part != nil; part = part.Whole {
		part.Born = min(part.Born, born)
	}
	if in.callback == nil || d.Born < in.callback.Born {
		in.RunUnknown("a change of a container")
	}
	for part := d; part != nil; part = part.Whole {
		part.ChangedAt = in.Now() + 1
		part.changeFields(part.ChangedAt)
	}
	if isScalar && d.Item != 0 && d.Whole == nil {
		d.Item, d.Expr = d.Item.Union(single.PyTypes), nil
		return
	}
	for ; d != nil; d = d.Whole {
		d.Item, d.Each, d.Inner, d.Expr = 0, 0, nil, nil
	}
}

// Consume records that a value is read by code that is pure, and returns whether it holds plain values only.
func (in *Interpreter) Consume(v Value) bool {
	switch v := v.(type) {
	case *pipeline.Expr, FilePath, WorkingPath, *Data, Library, *maybeTuple:
		return true
	case Row:
		v.ReadAll()
		return true
	case *SliceValue:
		return !slices.ContainsFunc(in.Parts(v), func(part Value) bool { return !in.Consume(part) })
	case *List, *Dict:
		if in.AsData(v) != nil {
			return true
		}
	}
	in.Reveal(v, "a function that reads it")
	if !IsTable(v) {
		in.effects++
	}
	in.Gap("this use of a table is not part of a plan")
	return false
}

// Append is l.append(v), or add for a set.
func (in *Interpreter) Append(l *List, v Value) {
	if l.Escaped || l.readEarly {
		in.Escape(v, "a list that other code holds")
	}
	content := in.Items(l)
	values := content.Values
	if content != l.appended {
		values = slices.Clip(values)
	}
	values = append(values, v)
	if l.Kind == "set" {
		values = DistinctValues(values)
	}
	if len(values) > scalar.MaxLength {
		in.Refuse("a list has more than %d items", scalar.MaxLength)
	}
	_, isConstant := v.(*pipeline.Expr)
	l.appended = &Items{Values: values, Grown: true, Open: content.Open || l.Kind == "set" && (!isConstant || v.(*pipeline.Expr).Form != pipeline.Constant)}
	in.Set(l.Content, l.appended)
}

// Extend is l.extend(v), or update for a set.
func (in *Interpreter) Extend(l *List, v Value) {
	if other, ok := v.(*List); ok && other.Growing == 0 {
		content, more := in.Items(l), in.Items(other)
		if l.Escaped || l.readEarly {
			in.Escape(v, "a list that other code holds")
		}
		values, open := slices.Concat(content.Values, more.Values), content.Open || more.Open || other.Kind == "set" && l.Kind != "set"
		if len(values) > scalar.MaxLength {
			values, open = unitedItems([]Value{&Items{Values: values[:MaxUnrolled]}}).(*Items).Values, true
			in.Escape(v, "a very long list")
			in.Escape(l, "a very long list")
		}
		if l.Kind == "set" {
			values = DistinctValues(values)
		}
		in.Set(l.Content, &Items{Values: values, Open: open})
		return
	}
	in.Loop(in.Iterate(v), func(item Value) bool { in.Append(l, item); return true }, func() bool { return true })
}

// ListFrom is list(v) and its like.
func (in *Interpreter) ListFrom(kind string, v Value) *List {
	l := in.NewList(kind)
	in.Extend(l, v)
	return l
}

func (in *Interpreter) listItem(l *List, index Value) Value {
	if l.Growing > 0 && in.AsData(l) == nil {
		in.Escape(l, "a loop")
	}
	content := in.Items(l)
	if i, ok := scalar.Int(index); ok && !content.Open && i >= -len(content.Values) && i < len(content.Values) {
		return in.Resolve(content.Values[(i+len(content.Values))%len(content.Values)])
	}
	in.Consume(index)
	part, isSlice := index.(*SliceValue)
	switch {
	case !isSlice && l.Growing > 0:
		return &Data{Born: l.Content.Born}
	case !isSlice:
		return in.AnyOf(content.Values)
	}
	if from, to, ok := part.bounds(len(content.Values)); ok && !content.Open {
		return in.NewList(l.Kind, content.Values[from:to]...)
	}
	return in.OpenList(l.Kind, content.Values...)
}

// bounds resolves a slice with constant ends and no step.
func (s *SliceValue) bounds(length int) (from, to int, ok bool) {
	end := func(v Value, fallback int) (int, bool) {
		n, ok := scalar.Int(v)
		if scalar.Is(v, nil) {
			return fallback, true
		}
		if n < 0 {
			n += length
		}
		return min(max(n, 0), length), ok
	}
	from, fromOK := end(s.Lower, 0)
	to, toOK := end(s.Upper, length)
	return from, max(from, to), fromOK && toOK && scalar.Is(s.Step, nil)
}

// Whole reports whether the slice is [:].
func (s *SliceValue) Whole() bool {
	return scalar.Is(s.Lower, nil) && scalar.Is(s.Upper, nil) && scalar.Is(s.Step, nil)
}

// ConsumeKey is Consume for an argument that may also be a function to call on the items of a container.
func (in *Interpreter) ConsumeKey(v, container Value) bool {
	if !IsCallable(v) {
		return in.Consume(v)
	}
	over := in.Iterate(container)
	in.repeat(func() bool {
		in.Consume(in.Invoke(v, &Call{Positional: []Argument{{Value: in.AnyItem(over)}}}))
		return true
	})
	over.Finish()
	return true
}

// LiteralList reports whether a list holds constants only.
func (in *Interpreter) LiteralList(l *List) bool {
	e := in.ToExpr(l)
	return e != nil && e.Literal()
}

// ListsDistinct reports whether a set has one item for each that it lists. 1, 1.0 and True are one.
func (in *Interpreter) ListsDistinct(l *List) bool {
	d := in.AsData(l)
	return in.LiteralList(l) && d != nil && (d.Item == pipeline.PyText || d.Item == pipeline.PyInt) && len(in.Items(l).Values) <= MaxUnrolled
}

// WithEntry is the content of a dict after d[key] = v.
func (in *Interpreter) WithEntry(content *Entries, key, v Value) *Entries {
	changed := &Entries{Keys: slices.Clip(content.Keys), Values: slices.Clip(content.Values), Open: content.Open, Grown: true}
	constant, ok := key.(*pipeline.Expr)
	if !ok || constant.Form != pipeline.Constant || len(content.Keys) > scalar.MaxLength/16 {
		in.Consume(key)
		constant, changed.Open = in.Fresh(pipeline.PyOther), true
	}
	if i := content.find(constant); i >= 0 && !changed.Open {
		changed.Values = slices.Clone(changed.Values)
		changed.Values[i] = v
		return changed
	}
	// 1, 1.0 and True are one key.
	changed.Open = changed.Open || constant.PyTypes != pipeline.PyText && slices.ContainsFunc(content.Keys, func(other *pipeline.Expr) bool {
		equal := pipeline.CompareConstants("==", other.Today(), constant.Today())
		return equal == nil || equal.Equal(pipeline.True)
	})
	changed.Keys, changed.Values = append(changed.Keys, constant), append(changed.Values, v)
	return changed
}

// maxChosen is the largest dict whose lookup is written out as branches.
const maxChosen = 64

// DictItem is d[key] or, with a fallback, d.get(key, fallback).
func (in *Interpreter) DictItem(d *Dict, key, fallback Value) Value {
	content := in.Entries(d)
	in.Consume(key)
	single, isScalar := key.(*pipeline.Expr)
	if isScalar && !content.Open && single.Form == pipeline.Constant {
		if i := content.find(single); i >= 0 {
			return in.Resolve(content.Values[i])
		}
		if fallback != nil && single.PyTypes == pipeline.PyText && (in.callback == nil || !in.mayGrow(d)) {
			return fallback
		}
	}
	if in.callback != nil && len(content.Keys) == 0 && in.mayGrow(d) {
		in.mayRaise()
		return in.Unmodelled(pipeline.PyOther)
	}
	values, keys := in.ValuesOf(d), in.KeysOf(d)
	if fallback != nil {
		values = append(slices.Clip(values), fallback)
	}
	fewScalars := len(values) > 0 && len(values) <= maxChosen && All[*pipeline.Expr](values)
	plainKeys := !content.Open && !slices.ContainsFunc(content.Keys, (*pipeline.Expr).IsNull)
	if !isScalar || in.callback == nil || !fewScalars || !plainKeys {
		return in.AnyOf(values)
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

// updateEntry is the store of d[key] op= x in a fold, where the read has shown that the key is there. It reports
// whether the dict keeps its shape.
func (in *Interpreter) updateEntry(d *Dict, key, v Value) bool {
	content := in.Entries(d)
	if in.callback == nil || in.callback.Fold == nil || content.Open || scalar.AsConstant(key) != nil ||
		!All[*pipeline.Expr](append([]Value{key, v}, content.Values...)) ||
		slices.ContainsFunc(content.Keys, (*pipeline.Expr).IsNull) {
		return false
	}
	values := slices.Clone(content.Values)
	for i, known := range content.Keys {
		found := pipeline.Py("==", pipeline.PyBool, key.(*pipeline.Expr), known)
		values[i] = pipeline.If(found, v.(*pipeline.Expr), values[i].(*pipeline.Expr))
	}
	in.Set(d.Content, &Entries{Keys: content.Keys, Values: values})
	return true
}

// KeysOf lists the keys that a dict is known to have.
func (in *Interpreter) KeysOf(d *Dict) []Value { return in.SettingsIn(d, AsValues(in.Entries(d).Keys)) }

// ValuesOf gives the values of a dict. Those of a named one are settings.
func (in *Interpreter) ValuesOf(d *Dict) []Value { return in.SettingsIn(d, in.Entries(d).Values) }

// ToExpr writes a value as an expression that is the same for every row, or returns nil.
func (in *Interpreter) ToExpr(v Value) *pipeline.Expr { return in.expression(v, 0) }

func (in *Interpreter) expression(v Value, depth int) *pipeline.Expr {
	var kind string
	var parts []Value
	var named bool
	switch v := v.(type) {
	case *pipeline.Expr:
		return v
	case FilePath:
		return pipeline.Const(string(v))
	case Library:
		if !in.libraryIs(string(v), Constant) && v != "sys.stdout" && v != "sys.stderr" {
			return nil // other code may change it
		}
		return pipeline.New(pipeline.Expr{Form: pipeline.Symbol, Name: string(v), PyTypes: pipeline.PyOther})
	case *Data:
		return v.Expr
	case *List:
		if kind, parts, named = v.Kind, in.Items(v).Values, v.Named; in.Items(v).Open {
			return nil
		}
	case *Dict:
		content := in.Entries(v)
		for i, key := range content.Keys {
			parts = append(parts, key, content.Values[i])
		}
		if kind, named = "dict", v.Named; content.Open {
			return nil
		}
	}
	if kind == "" || depth > MaxCallDepth {
		return nil
	}
	args := make([]*pipeline.Expr, len(parts))
	for i, part := range in.SettingsIn(v, parts) {
		in.Lend(part) // map puts it into cells
		if args[i] = in.expression(part, depth+1); args[i] == nil {
			return nil
		}
	}
	e := pipeline.Expr{Form: pipeline.Collection, Name: kind, Args: args, PyTypes: pipeline.PyOther}
	if kind == "list" {
		e.PyTypes = pipeline.PyList
	}
	if named {
		e.ID = in.SettingID(0, v)
	}
	return pipeline.New(e)
}

// Spelt is ToExpr that also notes how the script wrote the value.
func (in *Interpreter) Spelt(arg Argument) *pipeline.Expr {
	reads := len(in.Reads)
	e := in.ToExpr(arg.Value)
	l, _ := arg.Value.(*List)
	if e == nil || arg.Spelling == nil && l == nil {
		return e
	}
	if speltAlready := e.Origin != nil && e.Form != pipeline.Collection && e == arg.Value; speltAlready {
		return e
	}
	var spelling Spelling
	if arg.Spelling != nil {
		spelling = *arg.Spelling
	}
	spelling.List = l
	spelling.Reads = slices.Concat(spelling.Reads, in.Reads[reads:])
	return e.WithOrigin(&spelling)
}

// Application is a call as an expression, or nil if an argument cannot be one.
func (in *Interpreter) Application(form pipeline.Form, name string, pyTypes pipeline.PyTypes, receiver Value, c *Call) *pipeline.Expr {
	e := pipeline.Expr{Form: form, Name: name, PyTypes: pyTypes}
	if receiver != nil {
		e.Args = append(e.Args, in.ToExpr(receiver))
	}
	for _, arg := range slices.Concat(c.Positional, c.Keywords) {
		e.Args = append(e.Args, in.Spelt(arg))
	}
	for _, arg := range c.Keywords {
		e.Keywords = append(e.Keywords, arg.Name)
	}
	if slices.Contains(e.Args, nil) || len(c.Spread) > 0 {
		return nil
	}
	return pipeline.New(e)
}
