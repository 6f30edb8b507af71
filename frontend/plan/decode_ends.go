package plan

import (
	"slices"
	"strings"

	"magicpush/pipeline"
	"magicpush/pipeline/ops"
)

func init() {
	operators["reduce"] = operator{keys: "input aggregate value", build: (*step).reduce, gives: givesValue}
	operators["guess_format"] = operator{keys: "input value dayfirst", build: (*step).guessFormat, gives: givesValue}
	operators["method"] = operator{keys: "input name args options gives", build: (*step).method}
	operators["function"] = operator{keys: "name args options gives", build: (*step).libraryFunction}
	operators["opaque"] = operator{keys: "inputs why series", build: (*step).opaque}
	operators["touch"] = operator{keys: "input columns values header", build: (*step).touch, gives: givesNothing}
	operators["print"] = operator{keys: "args options", build: (*step).print, gives: givesNothing}
	operators["display"] = operator{keys: "args", build: (*step).print, gives: givesNothing}
	operators["write"] = operator{keys: "input path writer args options", build: (*step).write, gives: givesNothing}
	operators["evaluate"] = operator{keys: "value", gives: givesNothing, build: func(s *step) pipeline.Op {
		args := []pipeline.Parameter{{Value: s.argument(s.need("value"))}}
		if strings.HasPrefix(args[0].Value.Name, "warnings.") || args[0].Value.Name == "numpy.seterr" {
			s.stretch++
		}
		return &ops.Output{Name: "call", Args: args, Callable: true, Reads: s.seeAll()}
	}}
}

// argument reads what an output or a method is given. The tables in it become inputs.
func (s *step) argument(v *value) *pipeline.Expr { return scope{step: s, free: true}.whole(v) }

func (s *step) seeAll() []pipeline.Required {
	return slices.Repeat([]pipeline.Required{pipeline.Everything(ops.Ordered)}, len(s.inputs))
}

var reductions = append([]string{"len", "size"}, pipeline.OfSeries.Names()...)

func (s *step) reduce() pipeline.Op {
	op := &ops.Reduce{Function: s.need("aggregate").choice(reductions...)}
	switch {
	case op.Function == "len":
		s.without("to len", "value")
		s.pyTypes = pipeline.PyInt
		return op
	case s.get("value") == nil && s.in().Series:
		op.Expr = pipeline.Col(pipeline.Values)
	default:
		op.Expr = s.varying(s.need("value"))
	}
	s.pyTypes = reducedSorts(op.Function, op.Expr.TypeIn(s.in()))
	return op
}

// guessFormat is the Function of the Reduce that gives the format which its to_datetime call would guess.
const guessFormat = "guess_format"

func (s *step) guessFormat() pipeline.Op {
	call := pipeline.Fn("pandas.to_datetime", s.varying(s.need("value")))
	if dayFirst := s.fixed(s.get("dayfirst")); dayFirst != nil {
		call = call.WithKeyword("dayfirst", dayFirst)
	}
	s.pyTypes = pipeline.PyText
	return &ops.Reduce{Function: guessFormat, Expr: call}
}

// mutators change the table that they are called on.
var mutators = strings.Fields(`insert pop update isetitem fill put sort resize __setitem__ __delitem__ __setattr__ __delattr__ __init__ __setstate__
	__iadd__ __isub__ __imul__ __itruediv__ __ifloordiv__ __imod__ __ipow__ __iand__ __ior__ __ixor__`)

func refuseMutation(name *value) {
	if slices.Contains(mutators, name.text()[strings.LastIndexByte(name.text(), '.')+1:]) {
		name.fail("a step cannot change a table in place")
	}
}

func (s *step) method() pipeline.Op {
	name := s.need("name")
	if attribute, ok := strings.CutPrefix(name.text(), "@"); ok {
		name.dotted(attribute)
		s.without("to an attribute", "args", "options")
	} else if isLibraryFunction(name.dotted(name.text())) {
		name.fail("this is no method; use the operator function")
	}
	refuseMutation(name)
	return s.call(name.text())
}

func isLibraryFunction(name string) bool {
	return strings.HasPrefix(name, "pandas.") || strings.HasPrefix(name, "numpy.")
}

func (s *step) libraryFunction() pipeline.Op {
	name := s.need("name")
	if !isLibraryFunction(name.libraryName()) {
		name.fail("expected a function of pandas or numpy")
	}
	return s.call(name.text())
}

// call builds a Method. Unless the front end knows the call, it sees all and gives what the plan says.
func (s *step) call(name string) pipeline.Op {
	op := &ops.Method{Name: name, Args: s.parameters(nil, s.argument), Callable: true, Result: pipeline.Unmodelled()}
	op.Reads = s.seeAll()
	switch s.get("gives").choice("object", "frame", "series", "value") {
	case "object":
		s.gives = givesObject
	case "series":
		op.Result = pipeline.SeriesOf(pipeline.Type{})
	case "value":
		s.gives = givesValue
	}
	s.keepIndexType(name)
	f := s.askCall(name, op.Args)
	switch {
	case f == nil:
		return op
	case f.Table != nil:
		s.gives, op.Result = givesTable, f.Table.Schema
	case f.Result != nil && f.Result.Form == pipeline.Result:
		s.gives, s.pyTypes = givesValue, f.Result.PyTypes
	}
	only := onlyStep(f)
	if only == nil {
		return op
	}
	switch known := only.Op.(type) {
	case *ops.Output: // a plot
		op.Reads[0] = known.Reads[0]
	case *ops.Method:
		if op.Reads[0], op.Passes = known.Reads[0], known.Passes; op.Passes {
			s.gives, op.Result, op.Given = givesTable, only.Schema.Clone(), s.in()
			op.Result.SeriesName = s.in().SeriesName
		}
	}
	return op
}

// keepIndexType keeps filters from being split above a call that shows whether the labels are
// a RangeIndex, which in pandas 3 the first filter decides.
func (s *step) keepIndexType(call string) {
	if !slices.Contains([]string{"info", "memory_usage", "to_pickle", "@index", "@axes"}, call) {
		return
	}
	for n := s.inputs[0]; len(n.Inputs) > 0; n = n.Inputs[0] {
		switch n.Op.(type) {
		case *ops.Slot:
			n.Frozen = true
		case *ops.ResetIndex, *ops.SetIndex, *ops.Aggregate, *ops.ValueCounts, *ops.Pivot, *ops.Melt:
			return
		}
	}
}

func (s *step) touch() pipeline.Op {
	op := &ops.Touch{Present: s.get("columns").distinct((*value).newName), Header: s.get("header").flag()}
	for _, v := range s.get("values").list() {
		op.Values = append(op.Values, s.cells(v))
	}
	return op
}

// opaque is a step of a script that a plan cannot hold.
func (s *step) opaque() pipeline.Op {
	for _, reference := range s.get("inputs").list() {
		s.take(s.named(reference))
	}
	return &ops.Method{Name: s.get("why").textOr("an opaque step"), Reads: s.seeAll(), Result: s.declaredSchema()}
}

func (s *step) print() pipeline.Op {
	op := &ops.Output{Name: s.get("op").text(), Callable: true}
	var first []*pipeline.Expr
	if s.get("args") == nil {
		if s.previous == nil {
			s.fail(`"args" is missing, and no table comes before this step`)
		}
		s.take(s.previous.run(s.value))
		first = append(first, pipeline.New(pipeline.Expr{Form: pipeline.Result, Node: s.inputs[0]}))
	}
	op.Args = s.parameters(first, s.argument)
	op.Reads = s.seeAll()
	// Only a table that is printed as it is can be let change its labels or order.
	op.Whole = !slices.ContainsFunc(op.Args, func(arg pipeline.Parameter) bool {
		return arg.Value.Form != pipeline.Result && arg.Value.Has(pipeline.Result)
	})
	for i, input := range s.inputs {
		if isTable(input) && op.Whole {
			op.Reads[i] = printed(input.Schema)
		}
	}
	return op
}

func isWriter(method string) bool { return strings.HasPrefix(method, "to_") || method == "info" }

func (s *step) write() pipeline.Op {
	var first []*pipeline.Expr
	var file *pipeline.Expr
	if v := s.get("path"); v != nil {
		file = s.argument(v)
		first = append(first, file)
	}
	op := &ops.Output{Name: s.functionFor("to_", "writer", file), Args: s.parameters(first, s.argument), Callable: true}
	if writer := s.get("writer"); writer != nil && !isWriter(op.Name) {
		writer.fail("expected a method such as to_csv, or info")
	}
	op.Reads = s.seeAll()
	s.keepIndexType(op.Name)
	if f := s.askCall(op.Name, op.Args); f != nil && onlyStep(f) != nil {
		if output, ok := onlyStep(f).Op.(*ops.Output); ok {
			op.Reads[0], op.Whole = output.Reads[0], output.Whole
		}
	}
	return op
}
