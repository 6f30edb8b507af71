package pandas

import (
	"slices"
	"strings"

	"magicpush/frontend/python"
	"magicpush/frontend/words"
	"magicpush/pipeline"
	"magicpush/pipeline/ops"
)

// everything is all that can be seen of a table, for a step that does not exist yet.
func everything() pipeline.Required { return pipeline.Everything(ops.Ordered) }

// reveal lets code see all of a value, now. That code does not change or keep it.
func (in *interpreter) reveal(v value, by string) { in.expose(v, by, false, map[any]bool{}) }

// escape hands a value to code that may also change it, now or whenever it runs again.
func (in *interpreter) escape(v value, by string) { in.expose(v, by, true, map[any]bool{}) }

func (in *interpreter) expose(v value, by string, changes bool, seen map[any]bool) {
	switch v.(type) {
	case nil, *pipeline.Expr, library, filePath, workingPath, *connection:
		return
	}
	if seen[v] {
		return
	}
	seen[v] = true
	in.tick()
	switch v := v.(type) {
	case *table:
		in.exposeTable(v, by, changes)
		return
	case *function:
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
	case *data:
		if changes {
			in.changeData(v, nil)
		}
	case *row:
		v.setWhole()
		if changes {
			v.mayChange(in)
		}
		return
	case *lazyLabel:
		v.of.label(in)
		return
	case *sequence:
		for _, r := range v.rows {
			r.setWhole()
		}
		v.finish(in)
		if !v.known {
			in.expose(v.next(), by, changes, seen)
		}
	case *header:
		in.readHeader(v)
		return
	case *shape:
		in.readShape(v)
		return
	case *groups:
		in.readGroups(v, by)
		return
	case *instance:
		// Its own methods may run, and they can do anything to it.
		if changes = changes || v.class != nil; v.class != nil {
			in.expose(v.class, by, true, seen)
		}
		v.escaped = v.escaped || changes
	case *parser:
		v.open = v.open || changes
	case *either:
		v.read = true
	}
	for _, part := range in.parts(v) {
		in.expose(part, by, changes, seen)
	}
	switch v := v.(type) {
	case *list:
		if !v.escaped && (changes || v.growing > 0) {
			v.escaped, in.escapes = true, append(in.escapes, v.content.born)
		}
	case *dict:
		if !v.escaped && changes {
			v.escaped, in.escapes = true, append(in.escapes, v.content.born)
		}
	}
}

func (in *interpreter) exposeTable(t *table, by string, changes bool) {
	if t.state.value == nil {
		return
	}
	in.show(t, by)
	if changes {
		in.facts.handedOver = in.facts.handedOver || in.cachedView(t).kind == frameView
		in.change(t, in.opaqueView(in.cachedView(t)), true)
		in.leak(t)
	}
}

// show adds an output that sees all of a table.
func (in *interpreter) show(t *table, by string) {
	in.showView(in.consumeView(t), by)
}

func (in *interpreter) showView(v view, by string) {
	if v.kind == arrayView {
		in.keepIndexType(v.node)
	}
	in.add(&ops.Output{Name: by, Reads: []pipeline.Required{everything()}}, in.materialize(v))
	in.gap(by + " is not part of a plan")
}

// opaqueView is a view of the same sort as v of which nothing is known.
func (in *interpreter) opaqueView(v view) view {
	schema := pipeline.Unmodelled()
	if v.kind == seriesView {
		schema = pipeline.SeriesOf(pipeline.Type{})
	}
	in.gap("this code is not part of a plan")
	lost := viewOf(in.add(&ops.Method{Name: "code that magicpush cannot follow", Result: schema}))
	if v.kind == arrayView || v.kind == otherView {
		lost.kind = otherView
	}
	return lost
}

func (in *interpreter) exposeScope(s *scope, by string, seen map[any]bool) {
	for _, name := range s.names() {
		c := s.cells[name]
		c.exposed = true
		in.expose(c.value, by, true, seen)
	}
}

// exposeMembers allows for code that holds a class or a module, and may set its attributes.
func (in *interpreter) exposeMembers(s *scope, by string, seen map[any]bool) {
	in.exposeScope(s, by, seen)
	for _, c := range s.cells {
		switch c.value.(type) {
		case library, *function, *class, *module:
			c.volatile = c.volatile || by == "builtins.setattr"
		default:
			c.volatile = true
		}
	}
}

// exposeFunction allows for a function being called at any time, with anything.
func (in *interpreter) exposeFunction(f *function) {
	if f.exposed {
		return
	}
	f.exposed = true
	by := "the function " + f.name
	if f.scope.doc == in.doc && !f.topLevel() {
		in.unseen = append(in.unseen, f.node.Range())
	}
	for _, fallback := range f.defaults {
		in.escape(fallback, by)
	}
	python.Walk(f.node, func(n python.Node) bool {
		var names []string
		switch n := n.(type) {
		case *python.Global:
			for _, name := range n.Names {
				f.scope.module().cell(name).volatile = true
			}
		case *python.Nonlocal:
			names = n.Names
		}
		for _, name := range names {
			f.scope.cell(name).volatile = true
		}
		return true
	})
	if in.facts.changedNames == nil {
		in.facts.changedNames = changedNames(in.doc.Module)
	}
	for _, name := range in.bindingsOf(f.node).free {
		c := f.scope.cell(name)
		if reflective[name] && c.value == nil {
			in.exposeAll(f.scope, by)
		}
		if isContainer(c.value) && f.scope.doc == in.doc && in.asData(c.value) != nil && !in.facts.changedNames[name] {
			continue // a constant that no code changes
		}
		c.exposed = true
		in.escape(c.value, by)
	}
}

func isContainer(v value) bool {
	switch v.(type) {
	case *list, *dict:
		return true
	}
	return false
}

// reflective lists the builtins that can reach any variable.
var reflective = words.Of("eval exec globals locals vars breakpoint get_ipython __import__ dir")

// exposeAll allows for code that can read and set every variable in reach.
func (in *interpreter) exposeAll(s *scope, by string) {
	for ; s != nil; s = s.parent {
		s.open = true
		in.exposeScope(s, by, map[any]bool{})
		for _, c := range s.cells {
			switch c.value.(type) {
			case nil, library, *function, *class, *module:
			default:
				in.set(c, &unknown{})
			}
		}
	}
	in.runUnknown(by)
}

// runUnknown records that code runs which may do anything to what has escaped.
func (in *interpreter) runUnknown(what string) {
	in.effects++
	in.epoch++
	in.gap(what + " is not part of a plan")
}

// mayExit records that the script may end here without an error, so that what follows may not run.
func (in *interpreter) mayExit() { in.stretch++ }

// callUnknown hands the arguments to code that nothing is known of.
func (in *interpreter) callUnknown(name string, c *call) value {
	for _, v := range c.values() {
		in.escape(v, name)
	}
	in.exposeNamed(c.values(), name)
	in.runUnknown(name)
	in.mayExit()
	return &unknown{name: name + "()"}
}

// callTame runs library code that reads its arguments and leaves them alone. With retains, its result may refer to them.
func (in *interpreter) callTame(name string, c *call, retains bool) value {
	if c.keyword("out") != nil || c.keyword("inplace") != nil || c.keyword("copy") != nil {
		return in.callUnknown(name, c)
	}
	if strings.HasPrefix(name, "statsmodels.") {
		in.exposeNamed(slices.DeleteFunc(c.values(), func(v value) bool { return !strings.Contains(optionalText(v), "~") }), name)
	}
	result := &unknown{tame: true, name: name + "()"}
	for _, v := range c.values() {
		in.reveal(v, name)
		if _, isScalar := v.(*pipeline.Expr); retains && !isScalar {
			result.holds = append(result.holds, v)
		}
	}
	in.runUnknown(name)
	return result
}

// mutators are the methods that change a container or an array in place.
var mutators = words.Of(`append extend insert pop remove clear sort reverse add discard update setdefault popitem
	fill put resize itemset partition appendleft popleft write writelines difference_update intersection_update
	symmetric_difference_update __setitem__ __delitem__ __setattr__ __iadd__ subtract rotate isetitem setflags`)

// partOf is an attribute or item of an unknown object.
func (in *interpreter) partOf(u *unknown, name string) value {
	in.effects++ // even a look may run code, as in a defaultdict
	in.reveal(u, u.title())
	return &unknown{tame: u.tame, holds: u.holds, name: name}
}

func (u *unknown) title() string {
	if u.name == "" {
		return "code that magicpush cannot follow"
	}
	return u.name
}

func (in *interpreter) callObject(u *unknown, c *call) value {
	if kind, ok := in.Pure[u.name]; ok {
		return in.callDeclared(u.name, kind, c)
	}
	in.noteUnpacked(u.name, c)
	if !u.tame || mutators[u.name] || changingFunctions[u.name] || slices.ContainsFunc(c.values(), isCallable) {
		in.escape(u, u.title())
		return in.callUnknown(u.title(), c)
	}
	c.positional = append(c.positional, argument{value: u})
	return in.callTame(u.title(), c, len(u.holds) > 0 || !plotting[u.name])
}

func isCallable(v value) bool {
	switch v.(type) {
	case *function, *boundFunction:
		return true
	}
	return false
}

// plotting lists the methods of figures and axes that copy what they draw.
var plotting = words.Of(`plot bar barh scatter hist pie boxplot imshow fill_between errorbar axhline axvline text annotate
	set_title set_xlabel set_ylabel set_xticks set_yticks set_xticklabels set_yticklabels legend set set_xlim set_ylim
	info debug warning error critical exception log`)
