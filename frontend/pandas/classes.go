package pandas

import (
	"regexp"
	"slices"
	"strings"

	"magicpush/frontend/python"
	"magicpush/frontend/words"
)

// hooks are the methods that make a class behave in ways that are not followed.
var hooks = words.Of("__getattr__ __getattribute__ __setattr__ __new__ __del__ __init_subclass__ __slots__")

func (in *interpreter) defineClass(s *python.ClassDef) {
	made := &class{defaults: map[string]value{}}
	plain := len(s.Keywords) == 0 && len(s.Bases) <= 1
	var others []value
	for _, base := range s.Bases {
		v := in.eval(base)
		made.parent, _ = v.(*class)
		plain, others = plain && (made.parent != nil || v == value(library("builtins.object"))), append(others, v)
	}
	// Each class has its own attributes of a private name.
	plain = plain && (made.parent == nil || !privateName.MatchString(in.frame.scope.doc.Slice(s.Span)))
	isRecord := len(s.Decorators) == 1 && len(s.Bases) == 0 && in.isDataclass(s.Decorators[0])
	for _, decorator := range s.Decorators {
		if !isRecord {
			plain, others = false, append(others, in.eval(decorator))
		}
	}
	outer := in.frame.scope
	made.scope = in.innerScope(outer, in.bindingsOf(s))
	made.scope.isClass, made.scope.class, in.frame.scope = true, made, made.scope
	in.block(s.Body)
	in.frame.scope = outer
	for _, stmt := range s.Body {
		if field, ok := stmt.(*python.AnnAssign); ok && isRecord && python.IsName(field.Target) {
			name := field.Target.(*python.Name).ID
			_, isComputed := made.member(name).value.(*unknown)
			annotation := outer.doc.Slice(field.Annotation.Range())
			plain = plain && !isComputed && !specialField.MatchString(annotation)
			made.fields, made.defaults[name] = append(made.fields, name), made.member(name).value
		}
	}
	var v value = made
	if !plain || slices.ContainsFunc(made.scope.names(), func(name string) bool { return hooks[name] }) {
		for _, other := range others {
			in.escape(other, "a subclass")
		}
		in.escape(v, "the class "+s.Name)
		v = &unknown{name: s.Name}
	}
	in.bindName(s.Name, v)
}

var (
	specialField = regexp.MustCompile(`ClassVar|InitVar|KW_ONLY`)
	privateName  = regexp.MustCompile(`\b__\w*[^\W_]\b`)
)

func (in *interpreter) isDataclass(decorator python.Expr) bool {
	if applied, ok := decorator.(*python.Call); ok && len(applied.Args) == 0 && len(applied.Keywords) == 1 && applied.Keywords[0].Name == "frozen" {
		decorator = applied.Func
	}
	name, _ := in.libraryName(decorator)
	return name == "dataclasses.dataclass"
}

// own is the class's own place for a name.
func (c *class) own(name string) *cell {
	if c.scope.cells[name] == nil {
		c.scope.cells[name] = &cell{born: c.scope.born}
	}
	return c.scope.cells[name]
}

// member is the place where a look at the class finds a name. It holds nil if there is none.
func (c *class) member(name string) *cell {
	if found := c.own(name); found.value != nil || c.parent == nil {
		return found
	}
	return c.parent.member(name)
}

func (in *interpreter) instantiate(of *class, c *call) value {
	object := &instance{class: of, fields: map[string]*cell{}, born: in.now()}
	record := of
	for record.parent != nil {
		record = record.parent
	}
	initializer := of.member("__init__").value
	if initializer == nil && record.fields != nil {
		args, ok := c.bind(strings.Join(record.fields, " "))
		if !ok {
			c.positional = append(c.positional, argument{value: of})
			return in.callUnknown("a dataclass", c)
		}
		for _, name := range record.fields {
			if arg, given := args[name]; given {
				in.set(object.cell(name), in.assigned("", arg.value))
			} else if fallback := record.defaults[name]; fallback != nil {
				in.set(object.cell(name), in.passed(in.decided(fallback), true))
			}
		}
		initializer, c = of.member("__post_init__").value, &call{}
	}
	if initializer != nil {
		in.invoke(in.bindTo(object, of, initializer), c)
	}
	return object
}

func (i *instance) cell(name string) *cell {
	if i.fields[name] == nil {
		i.fields[name] = &cell{born: i.born}
	}
	return i.fields[name]
}

func (in *interpreter) instanceField(object *instance, name string) value {
	c := object.cell(name)
	switch {
	case object.escaped:
		return in.partOf(&unknown{holds: []value{object}}, name)
	case c.value != nil && (object.class == nil || c.surelyAt(in.now()) != nil || object.class.member(name).value == nil):
		return in.decided(in.get(c))
	case object.class == nil:
		return &unknown{tame: true, name: name}
	case c.value != nil:
		return in.decided(&either{values: []value{c.value, object.class.member(name).value}})
	}
	return in.classMember(object, object.class, object.class, name)
}

// classMember looks a name up from a class on, for an object or, if that is nil, for the class of.
func (in *interpreter) classMember(object *instance, of, from *class, name string) value {
	if shared := from.member(name); shared.surelyAt(in.now()) != nil && !shared.volatile {
		return in.bindTo(object, of, in.get(shared))
	}
	if object != nil {
		in.escape(object, "an attribute that is not known")
	}
	in.escape(of, "an attribute of a class")
	return &unknown{name: name}
}

// parentView is what super() gives.
type parentView struct {
	self   *instance
	parent *class
}

func (p *parentView) held() []value { return []value{p.self} }

func (p *parentView) attribute(in *interpreter, name string) value {
	if p.parent == nil || p.parent.member(name).value == nil && name == "__init__" && p.parent.fields == nil {
		if name == "__init__" {
			return library("builtins.tuple") // that of object does nothing
		}
		return in.callUnknown("super", callWith(p.self))
	}
	return in.classMember(p.self, p.self.class, p.parent, name)
}

// super is that builtin within the running method.
func (in *interpreter) super(c *call) value {
	f := in.frame.function
	if f == nil || len(f.params) == 0 {
		return in.callUnknown("super", c)
	}
	self := in.lookup(f.params[0].Name)
	object, isInstance := self.(*instance)
	if !isInstance || object.escaped || f.scope.class == nil || len(c.values()) > 0 {
		c.positional = append(c.positional, argument{value: self})
		return in.callUnknown("super", c)
	}
	return &parentView{object, f.scope.class.parent}
}

// bindTo is what looking up a class's member gives.
func (in *interpreter) bindTo(object *instance, of *class, member value) value {
	f, isFunction := member.(*function)
	switch {
	case !isFunction:
		if _, wrapped := member.(*unknown); wrapped && object != nil {
			in.escape(object, "a decorated method")
		}
		return in.decided(member)
	case f.decorator == "classmethod":
		return &boundFunction{function: f, args: []argument{{value: of}}}
	case f.decorator == "staticmethod" || object == nil:
		return f
	case f.decorator == "property":
		return in.callFunction(f, &call{positional: []argument{{value: object}}})
	}
	return &boundFunction{function: f, args: []argument{{value: object}}}
}
