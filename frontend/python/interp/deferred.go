package interp

import (
	"magicpush/frontend/python"
	"magicpush/frontend/python/symtable"
	"magicpush/pipeline"
)

// This file has the syntax whose work Python puts off until some other code asks for it.

// template is a t-string. It formats nothing, and hands its values as they are to whatever reads it.
func (in *Interpreter) template(e *python.TemplateStr) Value {
	in.frozen++ // it also hands over the text of its fields
	defer func() { in.frozen-- }()
	c := &Call{}
	for _, part := range e.Values {
		if field, ok := part.(*python.FormattedValue); ok {
			v := in.Eval(field.Value)
			defer in.KeepAlive(v)()
			c.Positional = append(c.Positional, Argument{Value: v})
			if field.Spec != nil {
				in.formatted(field.Spec)
			}
		}
	}
	return in.CallUnknown("a t-string", c)
}

// annotation runs the parts of one that may use a table. By its version and by where the annotation
// stands, Python does so now, never, or whenever some code looks at it.
func (in *Interpreter) annotation(e python.Expr) {
	if e == nil {
		return
	}
	python.Walk(e, func(n python.Node) bool {
		_, runs := n.(*python.Call)
		if name, ok := n.(*python.Name); ok {
			runs = IsTable(in.frame.scope.Cell(name.ID).Value)
		}
		if runs {
			now := func() bool { in.revealSource(n.(python.Expr)); return true }
			in.branches(in.Fresh(pipeline.PyBool), now, func() bool { return true })
			in.exposeFunction(&Function{Node: n, Name: "of an annotation", Scope: in.frame.scope})
		}
		return !runs
	})
}

// importing runs an import statement. A lazy one runs its module at the first use of a name, so if
// that module is the user's, neither its values nor the time of its effects are known. No use of an
// unknown value or of a library's is moved or dropped, so the first stays the first.
func (in *Interpreter) importing(lazy bool, names []*python.Alias, run func()) {
	if listed := in.frame.scope.cells["__lazy_modules__"]; listed != nil && listed.Value != nil {
		lazy = true
	}
	run()
	for _, alias := range names {
		if name := symtable.ImportedName(alias); lazy && name != "*" && !All[Library]([]Value{in.frame.scope.Cell(name).Value}) {
			in.loseModules()
			in.BindName(name, &Unknown{Name: name})
		}
	}
}
