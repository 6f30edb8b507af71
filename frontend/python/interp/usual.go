package interp

import "magicpush/pipeline"

// NoteUsual records the text that a value has unless the user overrides it. That finds data, and proves nothing.
func (in *Interpreter) NoteUsual(e *pipeline.Expr, text string) *pipeline.Expr {
	in.Files().NoteUsual(e, text)
	return e
}

// Usual is the text or the path that a value is when no default is overridden.
func (in *Interpreter) Usual(v Value) (string, bool) {
	if e, isScalar := v.(*pipeline.Expr); isScalar && e != nil {
		return in.Files().Usual(e)
	}
	return FileName(v)
}

// Field is the entry of a file of settings under a key, with or without a default, or nil if it is no such thing.
// Each entry is one object, so that a change of it is seen under every name.
func (d *Data) Field(args ...Value) *Data {
	if d.Fields == nil || d.Expr == nil || len(args) == 0 || !All[*pipeline.Expr](args) {
		return nil
	}
	parts := []*pipeline.Expr{d.Expr}
	for _, arg := range args {
		parts = append(parts, arg.(*pipeline.Expr))
	}
	e := pipeline.Py("entry", pipeline.PyOther, parts...)
	if !e.Fixed() {
		return nil
	}
	if d.Fields[e.Key()] == nil {
		d.Fields[e.Key()] = &Data{Born: d.Born, Whole: d, Expr: e, Fields: map[uint64]*Data{}}
	}
	return d.Fields[e.Key()]
}

// changeFields allows for a change of any entry.
func (d *Data) changeFields(time int) {
	for _, field := range d.Fields {
		field.Expr, field.ChangedAt = nil, time
		field.changeFields(time)
	}
}
