package interp

import (
	"slices"
	"strings"

	"magicpush/frontend/python"
	"magicpush/frontend/python/symtable"
	"magicpush/frontend/words"
	"magicpush/pipeline"
)

// Reveal lets code see all of a value, now. That code does not change or keep it.
func (in *Interpreter) Reveal(v Value, by string) { in.expose(v, by, false, map[any]bool{}) }

// Escape hands a value to code that may also change it, now or whenever it runs again.
func (in *Interpreter) Escape(v Value, by string) { in.expose(v, by, true, map[any]bool{}) }

func (in *Interpreter) expose(v Value, by string, changes bool, seen map[any]bool) {
	switch v.(type) {
	case nil, *pipeline.Expr, Library, FilePath, WorkingPath, *Connection:
		return
	}
	if seen[v] {
		return
	}
	seen[v] = true
	in.Tick()
	switch v := v.(type) {
	case Object:
		if in.host.Expose(v, by, changes) {
			return
		}
	case *Function:
		in.exposeFunction(v)
		return
	case *class:
		for ; v != nil; v = v.parent {
			in.exposeMembers(v.scope, by, seen)
		}
		return
	case *module:
		v.scope.open = true
		in.exposeMembers(v.scope, by, seen)
		return
	case *Data:
		if changes {
			in.ChangeData(v, nil)
		}
	case *Lazy:
		v.Force()
		return
	case *Sequence:
		for _, r := range v.Rows {
			r.ReadAll()
		}
		v.Finish()
		if !v.Known {
			in.expose(v.Next(), by, changes, seen)
		}
	case *Instance:
		// Its own methods may run, and they can do anything to it.
		if changes = changes || v.class != nil; v.class != nil {
			in.expose(v.class, by, true, seen)
		}
		v.Escaped = v.Escaped || changes
	case *Either:
		v.read = true
	}
	for _, part := range in.Parts(v) {
		in.expose(part, by, changes, seen)
	}
	switch v := v.(type) {
	case *List:
		if !v.Escaped && (changes || v.Growing > 0) {
			v.Escaped, in.escapes = true, append(in.escapes, v.Content.Born)
		}
	case *Dict:
		if !v.Escaped && changes {
			v.Escaped, in.escapes = true, append(in.escapes, v.Content.Born)
		}
	}
}

func (in *Interpreter) exposeScope(s *Scope, by string, seen map[any]bool) {
	for _, name := range s.names() {
		c := s.cells[name]
		c.Exposed = true
		in.expose(c.Value, by, true, seen)
	}
}

// exposeMembers allows for code that holds a class or a module, and may set its attributes.
func (in *Interpreter) exposeMembers(s *Scope, by string, seen map[any]bool) {
	in.exposeScope(s, by, seen)
	for _, c := range s.cells {
		switch c.Value.(type) {
		case Library, *Function, *class, *module:
			c.Volatile = c.Volatile || by == "builtins.setattr"
		default:
			c.Volatile = true
		}
	}
}

// exposeFunction allows for a function being called at any time, with anything.
func (in *Interpreter) exposeFunction(f *Function) {
	f.exposed = true
	in.reachFunction(f)
}

// reachFunction allows for a function being called at any time.
func (in *Interpreter) reachFunction(f *Function) {
	if f.reached {
		return
	}
	f.reached = true
	by := "the function " + f.Name
	if in.Escape(f.Wraps, by); f.Wrapper != nil {
		f.Wrapper.Expose()
	}
	if f.Scope.Doc == in.doc && !f.topLevel() {
		in.unseen = append(in.unseen, f.Node.Range())
	}
	for _, fallback := range f.defaults {
		in.Escape(fallback, by)
	}
	python.Walk(f.Node, func(n python.Node) bool {
		var names []string
		switch n := n.(type) {
		case *python.Global:
			for _, name := range n.Names {
				f.Scope.Module().Cell(name).Volatile = true
			}
		case *python.Nonlocal:
			names = n.Names
		}
		for _, name := range names {
			f.Scope.Cell(name).Volatile = true
		}
		return true
	})

	for _, name := range in.symbols.Of(f.Node).Free {
		c := f.Scope.Cell(name)
		if reflective[name] && c.Value == nil {
			in.exposeAll(f.Scope, by)
		}
		if IsContainer(c.Value) && f.Scope.Doc == in.doc && in.AsData(c.Value) != nil &&
			!in.changedNames(in.doc)[name] {
			continue // a constant that no code changes
		}
		if g, ok := c.Value.(*Function); ok && in.followsCalls(f, g, name) {
			in.reachFunction(g)
			continue
		}
		c.Exposed = true
		in.Escape(c.Value, by)
	}
}

// followsCalls reports whether what f does with g, which it knows by name, is seen when f runs for others.
func (in *Interpreter) followsCalls(f, g *Function, name string) bool {
	_, isDef := f.Node.(*python.FunctionDef)
	return isDef && !f.opaque && f.topLevel() && g.topLevel() && !g.Decorated && g.Name == name &&
		g.Scope == f.Scope && symtable.BindingsOf(f.Scope.Doc.Module, name) == 1
}

// IsContainer reports whether v is a list, tuple, set or dict whose content is followed.
func IsContainer(v Value) bool {
	switch v.(type) {
	case *List, *Dict:
		return true
	}
	return false
}

// reflective lists the builtins that can reach any variable.
var reflective = words.Of("eval exec globals locals vars breakpoint get_ipython __import__ dir")

// ExposeVariables is exposeAll for the running code.
func (in *Interpreter) ExposeVariables(by string) { in.exposeAll(in.frame.scope, by) }

// exposeAll allows for code that can read and set every variable in reach.
func (in *Interpreter) exposeAll(s *Scope, by string) {
	for ; s != nil; s = s.parent {
		s.open = true
		in.exposeScope(s, by, map[any]bool{})
		for _, c := range s.cells {
			switch c.Value.(type) {
			case nil, Library, *Function, *class, *module:
			default:
				in.Set(c, &Unknown{})
			}
		}
	}
	in.RunUnknown(by)
}

// RunUnknown records that code runs which may do anything to what has escaped.
func (in *Interpreter) RunUnknown(what string) {
	in.NoteUnknownCode()
	in.Gap(what + " is not part of a plan")
}

// MayExit records that the script may end here without an error, so that what follows may not run.
func (in *Interpreter) MayExit() { in.stretch++ }

// CallUnknown hands the arguments to code that nothing is known of.
func (in *Interpreter) CallUnknown(name string, c *Call) Value {
	for _, v := range c.Values() {
		in.Escape(v, name)
		if connection, ok := v.(*Connection); ok && connection.Server != nil {
			in.NoteWritten(v) // the code may make a table, or set the search path
		}
	}
	in.ExposeNamed(c.Values(), name)
	in.RunUnknown(name)
	in.MayExit()
	return &Unknown{Name: name + "()"}
}

// CallTame runs library code that reads its arguments and leaves them alone. With retains, its result may refer to them.
func (in *Interpreter) CallTame(name string, c *Call, retains bool) Value {
	if c.Keyword("out") != nil || c.Keyword("inplace") != nil || c.Keyword("copy") != nil {
		return in.CallUnknown(name, c)
	}
	if strings.HasPrefix(name, "statsmodels.") {
		in.ExposeNamed(slices.DeleteFunc(c.Values(), func(v Value) bool { return !strings.Contains(OptionalText(v), "~") }), name)
	}
	result := &Unknown{Tame: true, Name: name + "()"}
	for _, v := range c.Values() {
		in.Reveal(v, name)
		if _, isScalar := v.(*pipeline.Expr); retains && !isScalar {
			result.Holds = append(result.Holds, v)
		}
	}
	in.RunUnknown(name)
	return result
}

// Mutators are the methods that change a container or an array in place.
var Mutators = words.Of(`append extend insert pop remove clear sort reverse add discard update setdefault popitem
	fill put resize itemset partition appendleft popleft write writelines difference_update intersection_update
	symmetric_difference_update __setitem__ __delitem__ __setattr__ __iadd__ subtract rotate isetitem setflags`)

// partOf is an attribute or item of an unknown object.
func (in *Interpreter) partOf(u *Unknown, name string) Value {
	in.effects++ // even a look may run code, as in a defaultdict
	in.Reveal(u, u.Title())
	return &Unknown{Tame: u.Tame, Holds: u.Holds, Name: name, Of: u.Name}
}

// Title names the object in a sentence.
func (u *Unknown) Title() string {
	if u.Name == "" {
		return "code that magicpush cannot follow"
	}
	return u.Name
}

func (in *Interpreter) callObject(u *Unknown, c *Call) Value {
	if kind, ok := in.options.Pure[u.Name]; ok {
		return in.callDeclared(u.Name, kind, c)
	}
	in.noteUnpacked(u.Name, c)
	if !u.Tame || Mutators[u.Name] || changingFunctions[u.Name] || slices.ContainsFunc(c.Values(), IsCallable) {
		in.Escape(u, u.Title())
		return in.CallUnknown(u.Title(), c)
	}
	c.Positional = append(c.Positional, Argument{Value: u})
	return in.CallTame(u.Title(), c, len(u.Holds) > 0 || !plotting[u.Name])
}

// IsCallable reports whether v is one of the user's functions, or a partial call.
func IsCallable(v Value) bool {
	switch v.(type) {
	case *Function, *BoundFunction:
		return true
	}
	return false
}

// plotting lists the methods of figures and axes that copy what they draw.
var plotting = words.Of(`plot bar barh scatter hist pie boxplot imshow fill_between errorbar axhline axvline text annotate
	set_title set_xlabel set_ylabel set_xticks set_yticks set_xticklabels set_yticklabels legend set set_xlim set_ylim
	info debug warning error critical exception log`)
