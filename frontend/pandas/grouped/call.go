package grouped

import (
	"cmp"
	"slices"
	"strings"

	"magicpush/frontend/python"
	"magicpush/frontend/python/interp"
	"magicpush/pipeline"
	"magicpush/pipeline/ops"
)

// Methods lists all that the helpers are asked to call on a Series.
const Methods = `count nunique min max median sum mean std var sem prod any all sort_values
	quantile cumsum cummin cummax rank shift diff ffill bfill`

// Call is a call of a method of groups, as the script is making it.
type Call struct {
	Py   *interp.Interpreter
	Code *python.Call
	// Grouping is the whole of groupby if Modelled is set. Labelled is cleared by group_keys=False.
	pipeline.Grouping
	Modelled, Labelled bool
	Schema             *pipeline.Schema
	// Selected is nil for all columns. With Single set, its one column is a Series.
	Selected []pipeline.Name
	Single   bool
	// NamesKeys and NamesColumn are set when a variable gives those, and so may come to give others.
	NamesKeys, NamesColumn bool
	Given                  []Given
	// IsAttribute reports whether frames have an attribute that hides a column of that name.
	IsAttribute func(name string) bool
}

// Given is a function, or the name of a built-in, that a call is given for a column.
type Given struct {
	Function interp.Value
	Input    pipeline.Name
	// Func is nil if it has not been followed.
	Func *pipeline.Func
}

// label quotes a lambda or names a function, with its column.
func (g Given) label() string {
	const maxCode = 60
	label := interp.NameOf(g.Function)
	if function, ok := g.Function.(*interp.Function); ok {
		if lambda, ok := function.Node.(*python.Lambda); ok {
			code := []rune(strings.Join(strings.Fields(function.Scope.Doc.Slice(lambda.Range())), " "))
			if len(code) > maxCode {
				code = append(code[:maxCode-1], '…')
			}
			label = "`" + string(code) + "`"
		}
	}
	if g.Input != "" && g.Input.IsLabel() {
		label += " on " + g.Input.String()
	}
	return label
}

// Description is what a call's functions are. Arguments go with Functions.
type Description struct {
	Functions []ops.GroupFunction
	Arguments []Argument
	Test      *Test
	Split     *Split
	Transform *Transform
}

// Describe reads the functions of a call of agg, apply, transform or filter. It finds none if all are built-ins.
func (c *Call) Describe(method string) (d Description) {
	args := Arguments(c.Code, c.Single)
	if method != "agg" {
		args = nil
		onlyOptions := !slices.ContainsFunc(c.Code.Keywords, func(k *python.Keyword) bool {
			return k.Name != "include_groups" || c.Single || method != "apply"
		})
		if len(c.Code.Args) == 1 && onlyOptions {
			args = []Argument{{Function: c.Code.Args[0]}}
		}
	}
	if len(args) != len(c.Given) || method == "agg" && len(args) == 1 && python.IsDisplay(args[0].Function) ||
		method == "agg" && len(c.Code.Args) == 1 && slices.ContainsFunc(c.Given, mayBeList) {
		args = make([]Argument, len(c.Given))
	}
	for i, given := range c.Given {
		f := ops.GroupFunction{Name: interp.NameOf(given.Function), Func: given.Func}
		if c.Single {
			given.Input = c.Selected[0]
		}
		if column := args[i].Column; !c.NamesColumn && (column == nil || IsLiteral(column)) {
			f.Input = c.Schema.Type(given.Input)
		}
		if len(c.Given) > 1 {
			f.Label = given.label()
		}
		c.describe(&d, &f, method, given, args[i].Function)
		// Those that a helper makes are respelled already.
		_, isOwn := given.Function.(*interp.Function)
		if f.Fast = !isOwn && f.Builtin == ""; !f.Fast || method == "agg" {
			d.Functions, d.Arguments = append(d.Functions, f), append(d.Arguments, args[i])
		}
	}
	if !slices.ContainsFunc(d.Functions, func(f ops.GroupFunction) bool { return !f.Fast }) {
		return Description{}
	}
	return d
}

// mayBeList reports whether several functions may be given for a column. The name of each function of that call then
// labels its result, also for the other columns.
func mayBeList(given Given) bool {
	switch function := given.Function.(type) {
	case *interp.Function, interp.Library:
		return false
	case *pipeline.Expr:
		return function.PyTypes != pipeline.PyText
	}
	return true
}

func (c *Call) describe(d *Description, f *ops.GroupFunction, method string, given Given, code python.Expr) {
	function, _ := given.Function.(*interp.Function)
	group := c.group(function)
	f.Stays = "no built-in of groupby is known to give exactly the same"
	simple := c.Modelled && !c.KeepsNulls && !c.Flat
	switch {
	case code == nil:
		return
	case method == "filter" && c.Selected == nil && simple:
		if d.Test = group.Test(code); d.Test != nil && c.masksRows(d.Test) {
			f.Builtin, f.Input = d.Test.Builtin, d.Test.Input
		}
	case method == "agg":
		// With as_index=False, size names its column itself.
		if f.Builtin = group.Builtin(code, false); f.Builtin == "size" && c.Flat && c.Single && len(c.Code.Args) > 0 {
			f.Builtin = ""
		}
	case c.Single && simple && (method == "transform" || method == "apply" && c.Labelled):
		f.Builtin = group.Builtin(code, method == "transform")
	}
	if function == nil {
		return
	}
	_, isLambda := function.Node.(*python.Lambda)
	editable := function.Scope.Doc == c.Py.File() && !function.Decorated &&
		isLambda == (function.Node == python.Node(code)) && (isLambda || isNamed(code, function.Name))
	switch {
	case method == "transform" && c.Single && editable:
		d.Transform = group.Transform(function.Node)
		f.Splits = d.Transform != nil
	case method != "apply" || f.Builtin != "":
	case !c.Modelled:
		f.Stays = "magicpush does not model these keys or options of groupby"
	case given.Func == nil || !given.Func.Pure:
		f.Stays = f.Name + " may have effects, or cannot be followed"
	case !simple || !c.Labelled || c.MayListUnobserved() && slices.ContainsFunc(c.Keys, c.isCategory):
		f.Stays = "these options of groupby decide which groups there are, or how the result is labelled"
	case !editable:
		f.Stays = f.Name + " is defined where it cannot be edited for this call"
	default:
		var why string
		d.Split, why = group.Split(function.Node, given.Func.Result != nil)
		if f.Splits, f.Stays = d.Split != nil, why; f.Splits {
			d.Split.Wide = d.Split.Wide || c.MayListUnobserved()
		}
	}
}

func (c *Call) isCategory(key pipeline.Name) bool {
	return c.Schema.Type(key).Kind == pipeline.Category
}

// MayListUnobserved reports whether a group may have no row.
func (c *Call) MayListUnobserved() bool {
	grouping := c.Grouping
	if c.NamesKeys {
		grouping.Keys = slices.Concat(c.Keys, c.Schema.Names())
	}
	return !c.Modelled || ops.MayListUnobserved(&grouping, c.Schema)
}

// IsLiteral reports whether code is a constant or a list of constants.
func IsLiteral(code python.Expr) bool {
	if list, ok := code.(*python.List); ok {
		return !slices.ContainsFunc(list.Elts, func(item python.Expr) bool { return !IsLiteral(item) })
	}
	_, ok := code.(*python.Constant)
	return ok
}

// masksRows completes the test of a filter, and reports whether transform gives each row its group's exact value.
func (c *Call) masksRows(test *Test) bool {
	if test.Column == nil {
		test.Input = c.Schema.Type(c.Keys[0])
	}
	plainKeys := !slices.ContainsFunc(c.Keys, func(key pipeline.Name) bool {
		return key.IsLevel() || c.Schema.Type(key).MayBeCategory()
	})
	// A row without a group makes floats of ints.
	exact := pipeline.Aggregates[test.Builtin].Counts || test.Input.Kind == pipeline.Float ||
		len(c.Grouped(c.Schema)) == 0 && !c.NamesKeys
	return plainKeys && exact && !c.MayListUnobserved()
}

// OfEveryColumn names the aggregate that the call takes of each column by itself, "agg" for a lambda, or "".
func (c *Call) OfEveryColumn(method string) string {
	args := c.Code.Args
	switch {
	case c.Selected != nil || c.Flat || !c.Modelled || len(c.Code.Keywords) > 0:
	case method != "agg" && len(args) == 0 && pipeline.OfGroups.Takes(method):
		return method
	case method != "agg" || len(args) != 1:
	case c.group(nil).OnlyReads(args[0]) && !c.MayListUnobserved():
		return method
	default:
		if text, ok := args[0].(*python.Constant); ok && pipeline.OfGroups.Takes(text.Text) {
			return text.Text
		}
	}
	return ""
}

// group describes what a function is given. It is nil for code that stands in the call.
func (c *Call) group(function *interp.Function) *Group {
	here := c.Py.Here()
	g := &Group{Doc: c.Py.File(), Selected: c.Selected != nil}
	g.Len, g.NewSeries = cmp.Or(here.Library("builtins.len"), " "), here.Library("pandas.Series")
	if c.Single {
		if g.Series = new(c.Schema.Type(c.Selected[0])); c.NamesColumn {
			g.Series = &pipeline.Type{}
		}
	}
	outer := func(name string) *pipeline.Expr {
		if function == nil {
			return nil
		}
		value, _ := function.Scope.Cell(name).Value.(*pipeline.Expr)
		return value
	}
	g.IsScalar = func(name string) bool {
		const single = pipeline.PyNumeric | pipeline.PyText | pipeline.PyBool | pipeline.PyTime | pipeline.PyDuration
		return outer(name) != nil && outer(name).PyTypes.Within(single)
	}
	g.IsNumber = func(name string) bool {
		return outer(name) != nil && outer(name).PyTypes.Within(pipeline.PyNumeric) && !outer(name).Overridable
	}
	g.Column = func(code python.Expr) (pipeline.Type, bool) {
		var name string
		switch code := code.(type) {
		case *python.Attribute:
			if !c.IsAttribute(code.Attr) && code.Attr != "name" {
				name = code.Attr
			}
		case *python.Subscript:
			if text, ok := code.Index.(*python.Constant); ok && text.Kind == python.TextConstant {
				name = text.Text
			}
		}
		return c.Schema.Type(pipeline.Name(name)), name != "" && !c.Single && c.Schema.MayHave(pipeline.Name(name))
	}
	return g
}
