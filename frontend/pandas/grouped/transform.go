package grouped

import (
	"slices"

	"magicpush/frontend/python"
	"magicpush/frontend/words"
	"magicpush/pipeline"
)

// Transform is the function of a transform that can run once for all groups, if its aggregates and its steps across
// rows go through each. All else that it does treats each row by itself.
type Transform struct {
	// Function is a FunctionDef or a Lambda.
	Function python.Node
	Param    *python.Param
	// Calls are listed from the innermost on.
	Calls []GroupedCall
	// Each and Part are free names for the new parameter and for that of a step.
	Each, Part string
}

// GroupedCall is an aggregate of the Series Of or, with Steps set, a chain of calls that reads its other rows.
type GroupedCall struct {
	Whole *python.Call
	Of    python.Expr
	Steps bool
}

// varies says by what a value of such a function varies. A greater one stands for both operands.
type varies uint8

const (
	unknown varies = iota
	never
	byGroup
	byRow
)

type transformer struct {
	*Group
	Transform
	variables map[string]varies
	locals    words.Set
}

// Transform reads a function of one Series, or returns nil.
func (g *Group) Transform(function python.Node) *Transform {
	params, body := partsOf(function)
	if parameter(params) == "" {
		return nil
	}
	t := &transformer{Group: g, variables: map[string]varies{params[0].Name: byRow}, locals: words.Set{}}
	t.Function, t.Param = function, params[0]
	for _, stmt := range body {
		if assign, ok := stmt.(*python.Assign); ok {
			name, ok := assign.Targets[0].(*python.Name)
			if !ok || len(assign.Targets) > 1 {
				return nil
			}
			t.locals[name.ID] = true
		}
	}
	for i, stmt := range body {
		switch stmt := stmt.(type) {
		case *python.Assign:
			value := t.read(stmt.Value)
			if t.variables[stmt.Targets[0].(*python.Name).ID] = value; value == unknown {
				return nil
			}
		case *python.Return:
			if i < len(body)-1 || stmt.Value == nil || t.read(stmt.Value) < byGroup || t.Calls == nil {
				return nil
			}
			names := &splitter{taken: namesIn(function, t.Param)}
			t.Each, t.Part = names.freeName("each"), names.freeName("part")
			return &t.Transform
		default:
			if !IsDocstring(stmt) {
				return nil
			}
		}
	}
	return nil
}

func (t *transformer) read(code python.Expr) varies {
	both := func(left, right python.Expr) varies {
		a, b := t.read(left), t.read(right)
		if min(a, b) == unknown {
			return unknown
		}
		return max(a, b)
	}
	switch code := code.(type) {
	case *python.Name:
		if t.variables[code.ID] == unknown && !t.locals[code.ID] && t.IsNumber(code.ID) {
			return never
		}
		return t.variables[code.ID]
	case *python.Constant:
		if code.Kind == python.FloatConstant || code.Kind == python.BoolConstant ||
			code.Kind == python.IntConstant && code.Int.IsInt64() {
			return never
		}
	case *python.UnaryOp:
		if words.In(code.Op, "- ~") {
			return t.read(code.Operand)
		}
	case *python.BinOp:
		if words.In(code.Op, "+ - * / & |") {
			return both(code.Left, code.Right)
		}
	case *python.Compare:
		if len(code.Ops) == 1 && (mirrored[code.Ops[0]] != "" || code.Ops[0] == "!=") {
			return both(code.Left, code.Comparators[0])
		}
	case *python.Call:
		return t.called(code)
	}
	return unknown
}

// The keywords that the steps across rows take.
var (
	stepOptions   = map[string]string{"shift": "periods fill_value", "ffill": "limit", "bfill": "limit"}
	windowOptions = map[string]string{
		"rolling": "window min_periods", "expanding": "min_periods", "ewm": "span alpha com adjust min_periods",
	}
)

func (t *transformer) called(code *python.Call) varies {
	receiver, name, _ := method(code)
	bare := len(code.Args)+len(code.Keywords) == 0
	if of, kind, window := method(receiver); windowOptions[kind] != "" {
		exact := name == "mean" || kind != "ewm" && words.In(name, "sum min max count median")
		if !bare || !exact || !t.takes(window, windowOptions[kind]) || receiver.Outer() != receiver.Range() ||
			t.read(of) != byRow {
			return unknown
		}
		t.Calls = append(t.Calls, GroupedCall{code, of, true})
		return byRow
	}
	if receiver == nil || code.Func.Outer() != code.Func.Range() || t.read(receiver) != byRow {
		return unknown
	}
	switch {
	case (aggregates[name] || name == "quantile") && t.takes(code, "ddof q"):
		t.Calls = append(t.Calls, GroupedCall{code, receiver, false})
		return byGroup
	case stepOptions[name] != "" && t.takes(code, stepOptions[name]) && (name == "shift" || len(code.Args) == 0):
		misfits := func(k *python.Keyword) bool { return k.Name == "fill_value" && !t.holds(receiver, k.Value) }
		if slices.ContainsFunc(code.Keywords, misfits) {
			return unknown
		}
		t.Calls = append(t.Calls, GroupedCall{code, receiver, true})
	case bare && words.In(name, "abs isna isnull notna notnull"), name == "round" && t.takes(code, "decimals"):
	case name != "fillna" || len(code.Args) != 1 || len(code.Keywords) > 0:
		return unknown
	default:
		if fill := t.read(code.Args[0]); fill != never && fill != byGroup {
			return unknown
		}
	}
	return byRow
}

// holds reports whether a Series is the group's own, and a value is of its kind. With any other fill_value, the shift
// of all groups warns, or gives another dtype than that of one.
func (t *transformer) holds(series, value python.Expr) bool {
	name, _ := series.(*python.Name)
	literal, _ := value.(*python.Constant)
	if name == nil || name.ID != t.Param.Name || t.locals[name.ID] || literal == nil || t.Series == nil {
		return false
	}
	return literal.Kind == python.BoolConstant && t.Series.Kind == pipeline.Bool ||
		literal.Kind == python.IntConstant && t.Series.Kind.Numeric()
}

// takes reports whether a call is given only constant numbers: at most one by position, and some of the options.
func (t *transformer) takes(call *python.Call, options string) bool {
	changes := func(arg python.Expr) bool { return t.read(arg) != never }
	return len(call.Args) <= 1 && !slices.ContainsFunc(call.Args, changes) &&
		!slices.ContainsFunc(call.Keywords, func(k *python.Keyword) bool {
			return k.Name == "" || !words.In(k.Name, options) || changes(k.Value)
		})
}
