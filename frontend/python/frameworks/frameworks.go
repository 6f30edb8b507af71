// Package frameworks knows the libraries that call a script's functions, wrap them or hand them values.
//
// Each decorator has one line in the table below. Any other is unknown code: it may call its function at any time,
// keep the result and swallow its errors.
package frameworks

import (
	"slices"
	"strings"

	"magicpush/frontend/python"
	"magicpush/frontend/python/interp"
	"magicpush/frontend/words"
)

// role is what a decorator does with its function.
type role uint8

const (
	// renames copies another function's name and documentation onto it.
	renames role = iota + 1
	// remembers gives the same object again for equal arguments.
	remembers
	// stores keeps a copy of the result from one run of the script to the next.
	stores
	// runs calls it at once, and hands back its result.
	runs
	// schedules calls it later, and keeps its result. A failure is not hidden.
	schedules
	// declares says what one of its parameters is.
	declares
	// parses is schedules, with arguments that come from the command line.
	parses
)

type decorator struct {
	role role
	// harmless lists the options under which calls are still followed. With any other, the role is schedules.
	harmless string
}

// decorators is keyed by a library's top-level package and the decorator's last name, which also covers the
// methods of its objects, as in @app.command().
var decorators = map[string]decorator{
	"functools.wraps":     {role: renames},
	"functools.cache":     {role: remembers},
	"functools.lru_cache": {remembers, "maxsize typed"},

	"streamlit.cache_data":     {stores, "ttl max_entries show_spinner show_time"},
	"streamlit.cache_resource": {role: schedules},
	"streamlit.fragment":       {role: schedules},

	"prefect.task": {runs, "name description tags version log_prints retries retry_delay_seconds"},
	"prefect.flow": {runs, "name description version log_prints"},

	"airflow.task":       {role: schedules},
	"airflow.task_group": {role: schedules},
	"airflow.dag":        {role: schedules},

	"dagster.asset":       {role: schedules},
	"dagster.multi_asset": {role: schedules},
	"dagster.asset_check": {role: schedules},
	"dagster.op":          {role: schedules},
	"dagster.job":         {role: schedules},

	"click.option":       {role: declares},
	"click.argument":     {role: declares},
	"click.command":      {role: parses},
	"click.group":        {role: parses},
	"click.pass_context": {role: schedules},
	"typer.command":      {role: parses},
	"typer.callback":     {role: parses},

	"pytest.fixture":     {role: schedules},
	"pytest.parametrize": {role: schedules},
}

// Model is what one reading of a script knows of its decorated functions.
type Model struct {
	// opaque holds the definitions whose calls must not be followed. It lasts from one reading to the next.
	opaque  map[python.Node]bool
	doubted bool
	// options holds what a command line gives each parameter of a function.
	options map[*interp.Function]map[string]func() interp.Value
	// catching holds the functions that an unknown decorator wraps, and commands the library that parses for each.
	catching map[*interp.Function]bool
	commands map[*interp.Function]string
	// reruns is set once the script is known to run again and again in one process.
	reruns bool
}

// New is the model for a first reading.
func New() *Model { return (&Model{opaque: map[python.Node]bool{}}).fresh() }

func (m *Model) fresh() *Model {
	return &Model{
		opaque: m.opaque, options: map[*interp.Function]map[string]func() interp.Value{},
		catching: map[*interp.Function]bool{}, commands: map[*interp.Function]string{}, reruns: m.reruns,
	}
}

// Again returns the model for another reading if this one has followed a call that it should not have, or nil.
func (m *Model) Again() *Model {
	if !m.doubted {
		return nil
	}
	return m.fresh()
}

func (m *Model) doubt(f *interp.Function) { m.opaque[f.Node], m.doubted = true, true }

// MayCatch reports whether a decorator of f may swallow its errors.
func (m *Model) MayCatch(f *interp.Function) bool { return m.catching[f] }

// Decorate applies a decorator to v, which is f or what the decorators below have made of it.
func (m *Model) Decorate(in *interp.Interpreter, f *interp.Function, v interp.Value, code python.Expr) interp.Value {
	name, applied := decoratorName(in, code)
	known := decorators[name]
	root, _, _ := strings.Cut(name, ".")
	if wrapped, ok := v.(*interp.Function); ok {
		switch known.role {
		case renames:
			if applied != nil && len(applied.Args) == 1 && len(applied.Keywords) == 0 {
				wrapped.Wraps = in.Eval(applied.Args[0])
				return wrapped
			}
		case remembers, stores, runs:
			if wrapped.Wrapper == nil && !m.opaque[f.Node] && wrapped == f && hasOnly(applied, known.harmless) {
				evaluate(in, applied)
				f.Wrapper = &wrapper{model: m, function: f, name: name, role: known.role,
					retries: hasOption(applied, "retries")}
				f.Sealed = known.role == stores
				return f
			}
		case declares:
			if applied != nil {
				m.declare(in, f, name == "click.argument", evaluate(in, applied))
				return wrapped
			}
		}
	}
	m.catching[f] = m.catching[f] || known.role == 0 && root != "functools"
	if known.role == parses && v == interp.Value(f) {
		m.commands[f] = root
	}
	result := in.Invoke(in.Eval(code), interp.CallWith(v))
	if u, ok := result.(*interp.Unknown); ok {
		return &interp.Unknown{Name: f.Name, Holds: u.Holds, Of: name, Decorated: f}
	}
	return result
}

// decoratorName gives a decorator's key in the table, and the call that gives it options, if any.
func decoratorName(in *interp.Interpreter, code python.Expr) (name string, applied *python.Call) {
	if applied, _ = code.(*python.Call); applied != nil {
		code = applied.Func
	}
	dotted, isLibrary := in.LibraryName(code)
	if method, ok := code.(*python.Attribute); ok && !isLibrary && python.IsName(method.Value) {
		if object, ok := in.Variable(method.Value.(*python.Name).ID).(*interp.Unknown); ok {
			if object.Name == "typer.Typer()" {
				dotted, isLibrary = "typer."+method.Attr, true
			} else if object.Of == "click.group" {
				dotted, isLibrary = "click."+method.Attr, true
			}
		}
	}
	if !isLibrary {
		return "", applied
	}
	root, _, _ := strings.Cut(dotted, ".")
	_, last := interp.SplitDotted(dotted)
	return root + "." + last, applied
}

// hasOnly reports whether a decorator is given no options but the listed ones. The first may come by position.
func hasOnly(applied *python.Call, options string) bool {
	if applied == nil {
		return true
	}
	if len(applied.Args) > 0 {
		if _, isLiteral := applied.Args[0].(*python.Constant); !isLiteral || len(applied.Args) > 1 {
			return false
		}
	}
	return !slices.ContainsFunc(applied.Keywords, func(k *python.Keyword) bool {
		return k.Name == "" || !words.In(k.Name, options)
	})
}

func hasOption(applied *python.Call, name string) bool {
	return applied != nil && slices.ContainsFunc(applied.Keywords, func(k *python.Keyword) bool {
		return k.Name == name
	})
}

// evaluate runs the options of a decorator, which keeps them.
func evaluate(in *interp.Interpreter, applied *python.Call) *interp.Call {
	c := &interp.Call{}
	if applied == nil {
		return c
	}
	for _, code := range applied.Args {
		if arg := in.Argument(code); python.IsStarred(code) {
			c.Spread = append(c.Spread, arg.Value)
		} else {
			c.Positional = append(c.Positional, arg)
		}
	}
	for _, keyword := range applied.Keywords {
		arg := in.Argument(keyword.Value)
		if arg.Name = keyword.Name; arg.Name == "" {
			c.Spread = append(c.Spread, arg.Value)
		} else {
			c.Keywords = append(c.Keywords, arg)
		}
	}
	for _, v := range c.Values() {
		in.Escape(v, "a decorator")
	}
	return c
}
