package interp

import (
	"slices"
	"strings"

	"magicpush/frontend/python"
	"magicpush/frontend/python/scalar"
)

// Call is the evaluated arguments of one call.
type Call struct {
	// Node is nil where the code must not be edited.
	Node       *python.Call
	Positional []Argument
	Keywords   []Argument
	// Spread holds the * and ** arguments whose parts are not known.
	Spread []Value
}

// Values lists all arguments: the spread ones, then the positional ones, then the keywords.
func (c *Call) Values() []Value {
	values := slices.Clone(c.Spread)
	for _, args := range [][]Argument{c.Positional, c.Keywords} {
		for _, arg := range args {
			values = append(values, arg.Value)
		}
	}
	return values
}

// Keyword is the argument of that name, or nil.
func (c *Call) Keyword(name string) Value {
	for _, arg := range c.Keywords {
		if arg.Name == name {
			return arg.Value
		}
	}
	return nil
}

// Arguments are those of a call, by parameter.
type Arguments map[string]Argument

// Bind matches the arguments to the named parameters, of which those after "*" take keywords only.
// It fails on any other argument, since that one is not modelled.
func (c *Call) Bind(signature string) (Arguments, bool) {
	ordered, _, _ := strings.Cut(signature, "*")
	params := strings.Fields(ordered)
	if len(c.Spread) > 0 || len(c.Positional) > len(params) {
		return nil, false
	}
	args := Arguments{}
	for i, arg := range c.Positional {
		args[params[i]] = arg
	}
	for _, arg := range c.Keywords {
		if !slices.Contains(strings.Fields(signature), arg.Name) {
			return nil, false
		}
		args[arg.Name] = arg
	}
	return args, true
}

// Given reports whether a parameter has an argument other than None.
func (a Arguments) Given(name string) bool {
	arg, ok := a[name]
	if scalar.Is(arg.Value, nil) {
		Pin(arg.Value)
		return false
	}
	return ok
}

// Without is the call less one keyword.
func (c *Call) Without(name string) *Call {
	rest := *c
	rest.Keywords = slices.DeleteFunc(slices.Clone(c.Keywords), func(arg Argument) bool { return arg.Name == name })
	return &rest
}

// CallWith is a call with positional arguments that have no source.
func CallWith(values ...Value) *Call {
	c := &Call{}
	for _, v := range values {
		c.Positional = append(c.Positional, Argument{Value: v})
	}
	return c
}

// FirstArgument splits off the argument that comes first, or has the given name.
func (c *Call) FirstArgument(name string) (Argument, *Call) {
	if len(c.Positional) > 0 {
		rest := *c
		rest.Positional = c.Positional[1:]
		return c.Positional[0], &rest
	}
	if i := slices.IndexFunc(c.Keywords, func(arg Argument) bool { return arg.Name == name }); i >= 0 {
		return c.Keywords[i], c.Without(name)
	}
	return Argument{}, c
}

// Argument is an evaluated expression with its source, which is nil for one that has none of its own.
type Argument struct {
	Name     string
	Value    Value
	Node     python.Expr
	Spelling *Spelling
}

// First is the first of Values, or nil.
func (c *Call) First() Value { return append(c.Values(), nil)[0] }
