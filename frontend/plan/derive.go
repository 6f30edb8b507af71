package plan

import (
	"slices"
	"strconv"
	"strings"

	"magicpush/frontend/pandas"
	"magicpush/frontend/pycode"
	"magicpush/pipeline"
	"magicpush/pipeline/ops"
)

// question asks the pandas front end what a piece of code means, by writing it as a function of t.
// A plan then gets the same facts as a script, from the same tables.
type question struct {
	pycode.Printer
	imports []string
}

func newQuestion() *question {
	q := &question{}
	q.Library = func(dotted string) string {
		module, rest, _ := strings.Cut(dotted, ".")
		if module == "builtins" {
			return rest
		}
		q.imports = append(q.imports, "import "+module)
		return dotted
	}
	return q
}

// ask returns nil if the code cannot be written or followed.
func (q *question) ask(body, over string, input *pipeline.Schema, given ...pipeline.Name) *pipeline.Func {
	if q.Err != nil {
		return nil
	}
	slices.Sort(q.imports)
	f, _, err := pandas.Function(&pipeline.Plan{}, functionUse{Source: "lambda t: " + body, Support: slices.Compact(q.imports), Over: over, Input: input, Given: given})
	if err != nil {
		return nil
	}
	return f
}

// askOf is ask for code that takes a whole table.
func (q *question) askOf(body string, table *pipeline.Schema) *pipeline.Func {
	if table.Series {
		return q.ask(body, "series", table, pipeline.Values)
	}
	return q.ask(body, "frame", table)
}

// scalarSorts is what a call of single values gives. It must have no effects, since the search may repeat or drop it.
func scalarSorts(v *value, e *pipeline.Expr) pipeline.PyTypes {
	q, leaves := newQuestion(), &pipeline.Schema{Columns: []*pipeline.Column{{Name: "text", Type: pipeline.TypeOf(pipeline.Text)}}}
	q.Spell = func(part *pipeline.Expr) (pycode.Code, bool) {
		if part.Form != pipeline.Result && part.Form != pipeline.Variable && part.Form != pipeline.Members {
			return pycode.Code{}, false
		}
		name, t := strconv.Itoa(len(leaves.Columns)), pipeline.ScalarType(part)
		leaves.Columns = append(leaves.Columns, &pipeline.Column{Name: pipeline.Name(name), Type: t})
		return pycode.Code{Text: `t["` + name + `"]`, Binds: pycode.Atom}, true
	}
	f := q.ask(q.Print(e).Text, "rows", leaves)
	if f == nil || !f.Pure || f.Result == nil {
		v.fail("this call is not known to give one value and to have no effects; make it in a function")
	}
	return f.Result.PyTypes
}

// reducedSorts is what a built-in aggregate gives for a column.
func reducedSorts(function string, t pipeline.Type) pipeline.PyTypes {
	if f := newQuestion().askOf("t."+function+"()", pipeline.SeriesOf(t)); f != nil && f.Result != nil {
		return f.Result.PyTypes
	}
	return pipeline.PyOther
}

// onlyStep returns the step of a function that just makes one call on its table, or nil.
// Steps that only make the call's arguments, or take its result out of the function, do not count.
func onlyStep(f *pipeline.Func) *pipeline.Node {
	var only *pipeline.Node
	for _, n := range f.Body {
		switch {
		case n.Source() != n, len(n.Inputs) == 0, takesResult(n, only):
		case only != nil || n.Inputs[0].Source() != f.Param:
			return nil
		default:
			only = n
		}
	}
	return only
}

// takesResult reports whether n only hands on the result of a call that says itself what it reads.
func takesResult(n, call *pipeline.Node) bool {
	if _, shows := n.Op.(*ops.Output); !shows || len(n.Inputs) != 1 || n.Inputs[0].Source() != call {
		return false
	}
	method, ok := call.Op.(*ops.Method)
	return ok && !method.Passes
}

// printed is what print shows of a table.
func printed(table *pipeline.Schema) pipeline.Required {
	if f := newQuestion().askOf("print(t)", table); f != nil && onlyStep(f) != nil {
		if output, ok := onlyStep(f).Op.(*ops.Output); ok {
			return output.Reads[0]
		}
	}
	return pipeline.Everything(ops.Ordered)
}

// askCall asks about a method of the step's first input, or a library function of no table. It may return nil.
func (s *step) askCall(name string, parameters []pipeline.Parameter) *pipeline.Func {
	q := newQuestion()
	// Any other frame is taken for one of which nothing is known.
	q.Spell = func(part *pipeline.Expr) (pycode.Code, bool) {
		if part.Form != pipeline.Result || len(s.inputs) > 0 && part.Node == s.inputs[0] || !isTable(part.Node) || part.Node.Schema.Series {
			return pycode.Code{}, false
		}
		return pycode.Code{Text: q.Name("pandas.DataFrame") + "()", Binds: pycode.Atom}, true
	}
	var args []string
	for _, parameter := range parameters {
		args = append(args, strings.TrimPrefix(parameter.Name+"="+q.Print(parameter.Value).Text, "="))
	}
	arguments := "(" + strings.Join(args, ", ") + ")"
	switch attribute, isAttribute := strings.CutPrefix(name, "@"); {
	case isLibraryFunction(name) && len(s.inputs) == 0:
		return q.askOf(q.Name(name)+arguments, pipeline.Unmodelled())
	case isLibraryFunction(name) || !isTable(s.inputs[0]):
		return nil
	case isAttribute:
		return q.askOf("t."+attribute, s.in())
	case strings.HasSuffix("."+name, ".__getitem__") && len(args) == 1:
		if !s.in().Series { // a Series may stand for an Index, and has no column to spare
			args[0] = q.subscript(parameters[0].Value)
		}
		return q.askOf(strings.TrimSuffix("t."+name, ".__getitem__")+"["+args[0]+"]", s.in())
	case (name == "__str__" || name == "__repr__") && len(args) == 0:
		return q.askOf(strings.Trim(name, "_")+"(t)", s.in())
	}
	return q.askOf("t."+name+arguments, s.in())
}

// subscript writes a key as it stands between brackets, since the front end does not follow calls of slice.
func (q *question) subscript(key *pipeline.Expr) string {
	keys := []*pipeline.Expr{key}
	if key.Form == pipeline.Collection && key.Name == "tuple" && len(key.Args) > 1 {
		keys = key.Args
	}
	var written []string
	for _, key := range keys {
		text := q.Print(key).Text
		if key.Form == pipeline.Scalar && key.Name == "builtins.slice" && len(key.Args) == 3 {
			text = q.Print(key.Args[0]).Text + ":" + q.Print(key.Args[1]).Text + ":" + q.Print(key.Args[2]).Text
		}
		written = append(written, text)
	}
	return strings.Join(written, ", ")
}

// isTable reports whether an input is known to be a frame or a Series: only those are followed by a slot.
func isTable(input *pipeline.Node) bool {
	_, ok := input.Op.(*ops.Slot)
	return ok
}
