package interp

import (
	"regexp"
	"slices"
	"strings"

	"magicpush/frontend/python"
	"magicpush/frontend/words"
)

// hooks are the methods that make a class behave in ways that are not followed.
var hooks = words.Of("__getattr__ __getattribute__ __setattr__ __new__ __del__ __init_subclass__ __slots__")

// plainBases leave the fields and methods of a subclass as they are written.
var plainBases = words.Of("builtins.object abc.ABC typing.NamedTuple")

func (in *Interpreter) defineClass(s *python.ClassDef) {
	made := &class{defaults: map[string]Value{}}
	plain := len(s.Keywords) == 0 && len(s.Bases) <= 1
	var others []Value
	var library Library
	for _, base := range s.Bases {
		v := in.Eval(base)
		made.parent, _ = v.(*class)
		library, _ = v.(Library)
		plain, others = plain && (made.parent != nil || plainBases[string(library)]), append(others, v)
	}
	// Each class has its own attributes of a private name.
	plain = plain && (made.parent == nil || !privateName.MatchString(in.frame.scope.Doc.Slice(s.Span)))
	isRecord := len(s.Decorators) == 1 && len(s.Bases) == 0 && in.isDataclass(s.Decorators[0])
	for _, decorator := range s.Decorators {
		if !isRecord {
			plain, others = false, append(others, in.Eval(decorator))
		}
	}
	isRecord = isRecord || library == "typing.NamedTuple"
	outer := in.frame.scope
	made.scope = in.innerScope(outer, in.symbols.Of(s))
	made.scope.isClass, made.scope.class, in.frame.scope = true, made, made.scope
	in.block(s.Body)
	in.frame.scope = outer
	for _, stmt := range s.Body {
		if field, ok := stmt.(*python.AnnAssign); ok && isRecord && python.IsName(field.Target) {
			name := field.Target.(*python.Name).ID
			_, isComputed := made.member(name).Value.(*Unknown)
			annotation := outer.Doc.Slice(field.Annotation.Range())
			plain = plain && !isComputed && !specialField.MatchString(annotation)
			made.fields, made.defaults[name] = append(made.fields, name), made.member(name).Value
		}
	}
	var v Value = made
	if !plain || slices.ContainsFunc(made.scope.names(), func(name string) bool { return hooks[name] }) {
		unknown := &Unknown{Name: s.Name}
		if len(s.Keywords) == 0 {
			unknown.fixed = in.enumMembers(made, others)
		}
		for _, other := range others {
			in.Escape(other, "a subclass")
		}
		in.Escape(v, "the class "+s.Name)
		v = unknown
	}
	in.BindName(s.Name, v)
}

var (
	specialField = regexp.MustCompile(`ClassVar|InitVar|KW_ONLY`)
	privateName  = regexp.MustCompile(`\b__\w*[^\W_]\b`)
)

func (in *Interpreter) isDataclass(decorator python.Expr) bool {
	if applied, ok := decorator.(*python.Call); ok && len(applied.Args) == 0 && len(applied.Keywords) == 1 && applied.Keywords[0].Name == "frozen" {
		decorator = applied.Func
	}
	name, _ := in.LibraryName(decorator)
	return name == "dataclasses.dataclass"
}

// own is the class's own place for a name.
func (c *class) own(name string) *Cell {
	if c.scope.cells[name] == nil {
		c.scope.cells[name] = &Cell{Born: c.scope.born}
	}
	return c.scope.cells[name]
}

// member is the place where a look at the class finds a name. It holds nil if there is none.
func (c *class) member(name string) *Cell {
	if found := c.own(name); found.Value != nil || c.parent == nil {
		return found
	}
	return c.parent.member(name)
}

func (in *Interpreter) instantiate(of *class, c *Call) Value {
	object := &Instance{class: of, Fields: map[string]*Cell{}, Born: in.Now()}
	record := of
	for record.parent != nil {
		record = record.parent
	}
	initializer := of.member("__init__").Value
	if initializer == nil && record.fields != nil {
		args, ok := c.Bind(strings.Join(record.fields, " "))
		if !ok {
			c.Positional = append(c.Positional, Argument{Value: of})
			return in.CallUnknown("a dataclass", c)
		}
		for _, name := range record.fields {
			if arg, given := args[name]; given {
				in.Set(object.Cell(name), in.assigned("", arg.Value))
			} else if fallback := record.defaults[name]; fallback != nil {
				in.Set(object.Cell(name), in.passed(in.Resolve(fallback), true))
			}
		}
		initializer, c = of.member("__post_init__").Value, &Call{}
	}
	if initializer != nil {
		in.Invoke(in.bindTo(object, of, initializer), c)
	}
	return object
}

// Namespace is an object of no class with some fields.
func (in *Interpreter) Namespace(fields []Argument) *Instance {
	object := &Instance{Fields: map[string]*Cell{}, Born: in.Now()}
	for _, field := range fields {
		in.Set(object.Cell(field.Name), in.assigned("", field.Value))
	}
	return object
}

// Cell is the place of a field.
func (i *Instance) Cell(name string) *Cell {
	if i.Fields[name] == nil {
		i.Fields[name] = &Cell{Born: i.Born}
	}
	return i.Fields[name]
}

func (in *Interpreter) instanceField(object *Instance, name string) Value {
	c := object.Cell(name)
	switch {
	case object.Escaped:
		return in.partOf(&Unknown{Holds: []Value{object}}, name)
	case c.Value != nil && (object.class == nil || c.SurelyAt(in.Now()) != nil || object.class.member(name).Value == nil):
		return in.Resolve(in.Get(c))
	case object.class == nil && strings.HasPrefix(name, "__"): // such as __dict__, through which it can be changed
		in.Escape(object, "an attribute that is not known")
		return &Unknown{Name: name}
	case object.class == nil:
		return &Unknown{Tame: true, Name: name}
	case c.Value != nil:
		return in.Resolve(&Either{Values: []Value{c.Value, object.class.member(name).Value}})
	}
	return in.classMember(object, object.class, object.class, name)
}

// classMember looks a name up from a class on, for an object or, if that is nil, for the class of.
func (in *Interpreter) classMember(object *Instance, of, from *class, name string) Value {
	if shared := from.member(name); shared.SurelyAt(in.Now()) != nil && !shared.Volatile {
		return in.bindTo(object, of, in.Get(shared))
	}
	if object != nil {
		in.Escape(object, "an attribute that is not known")
	}
	in.Escape(of, "an attribute of a class")
	return &Unknown{Name: name}
}

// parentView is what super() gives.
type parentView struct {
	self   *Instance
	parent *class
}

func (p *parentView) attribute(in *Interpreter, name string) Value {
	if p.parent == nil || p.parent.member(name).Value == nil && name == "__init__" && p.parent.fields == nil {
		if name == "__init__" {
			return Library("builtins.tuple") // that of object does nothing
		}
		return in.CallUnknown("super", CallWith(p.self))
	}
	return in.classMember(p.self, p.self.class, p.parent, name)
}

// super is that builtin within the running method.
func (in *Interpreter) super(c *Call) Value {
	f := in.frame.function
	if f == nil || len(f.params) == 0 {
		return in.CallUnknown("super", c)
	}
	self := in.Lookup(f.params[0].Name)
	object, isInstance := self.(*Instance)
	if !isInstance || object.Escaped || f.Scope.class == nil || len(c.Values()) > 0 {
		c.Positional = append(c.Positional, Argument{Value: self})
		return in.CallUnknown("super", c)
	}
	return &parentView{object, f.Scope.class.parent}
}

// bindTo is what looking up a class's member gives.
func (in *Interpreter) bindTo(object *Instance, of *class, member Value) Value {
	f, isFunction := member.(*Function)
	switch {
	case !isFunction:
		if _, wrapped := member.(*Unknown); wrapped && object != nil {
			in.Escape(object, "a decorated method")
		}
		return in.Resolve(member)
	case f.decorator == "classmethod":
		return &BoundFunction{Function: f, Args: []Argument{{Value: of}}}
	case f.decorator == "staticmethod" || object == nil:
		return f
	case f.decorator == "property":
		return in.callFunction(f, &Call{Positional: []Argument{{Value: object}}})
	}
	return &BoundFunction{Function: f, Args: []Argument{{Value: object}}}
}
