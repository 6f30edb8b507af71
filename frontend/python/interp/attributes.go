package interp

import (
	"slices"
	"strings"

	"magicpush/frontend/python"
	"magicpush/frontend/python/scalar"
	"magicpush/frontend/words"
	"magicpush/pipeline"
)

// attribute is v.name. site is the code of v.
func (in *Interpreter) attribute(v Value, name string, site python.Expr) Value {
	if result := in.host.Attribute(v, name, site); result != nil {
		return result
	}
	switch v := v.(type) {
	case Library:
		return in.libraryAttribute(v, name)
	case *module:
		if c := v.scope.Cell(name); c.Value != nil && !c.Volatile {
			return in.Resolve(in.Get(c))
		}
		in.Escape(v, "an attribute of a module")
		return &Unknown{Name: name}
	case *Instance:
		return in.instanceField(v, name)
	case *class:
		return in.classMember(nil, v, v, name)
	case *parentView:
		return v.attribute(in, name)
	case WorkingPath:
		return v.attribute(name)
	case *Unknown:
		if known := v.fixed[name]; known != nil {
			return known
		}
		return in.partOf(v, name)
	case *pipeline.Expr:
		if pyTypes, ok := scalar.AttributeTypes[name]; ok {
			if !v.PyTypes.Within(pipeline.PyTime | pipeline.PyDate | pipeline.PyDuration | pipeline.PyNone) {
				pyTypes |= pipeline.PyNaN
			}
			return in.Compute("@"+name, pyTypes, v)
		}
	case *Data:
		if v.Kind == "url" && urlParts[name] {
			return in.Fresh(pipeline.PyText)
		}
		if pyTypes, ok := scalar.AttributeTypes[name]; ok {
			return in.Fresh(pyTypes | pipeline.PyNaN)
		}
	case *Function, *BoundFunction, *Method:
		if words.In(name, "__name__ __qualname__ __module__") {
			return in.Fresh(pipeline.PyText)
		}
		in.Escape(v, "an attribute of a function")
		return &Unknown{Name: name}
	}
	return &Method{Receiver: v, Name: name, Site: site}
}

// isDescriptor reports whether a member of a class may run code when it is set on an instance.
func isDescriptor(member Value) bool {
	switch member := member.(type) {
	case *Function:
		return member.decorator == "property"
	case *Unknown, *Instance:
		return true
	}
	return false
}

func (in *Interpreter) setAttribute(target Value, name string, arg Argument) {
	if in.host.SetAttribute(target, name, arg) {
		return
	}
	switch target := target.(type) {
	case *class:
		if c := target.own(name); !c.Exposed && !slices.ContainsFunc(target.scope.names(), func(name string) bool { return target.own(name).Exposed }) {
			in.Set(c, in.assigned("", arg.Value))
			return
		}
	case *Instance:
		if target.class != nil && (isDescriptor(target.class.member(name).Value) || strings.Contains(name[1:], "__") && name[1] != '_') {
			break
		}
		if target.Escaped {
			in.Escape(arg.Value, "an object that other code holds")
		}
		in.Set(target.Cell(name), in.assigned("", arg.Value))
		return
	case *module:
		in.Set(target.scope.Cell(name), arg.Value)
		if target.scope.Cell(name).Exposed {
			in.Escape(arg.Value, "a module")
		}
		return
	case *Connection:
		in.NoteWritten(target) // a row_factory sees whole rows
	case Library:
		if root, _, _ := strings.Cut(string(target), "."); root == "builtins" {
			in.Refuse("the script changes builtins itself")
		}
	}
	in.CallUnknown("an assignment to ."+name, &Call{Positional: []Argument{{Value: target}, arg}})
}

// Mapping is an Object that answers a subscript, or returns nil.
type Mapping interface {
	Item(in *Interpreter, key Value) Value
}

// Subscript is container[index]. site is nil where the code must not be edited.
func (in *Interpreter) Subscript(container Value, index Argument, site *python.Subscript) Value {
	if result := in.host.Item(container, index, site); result != nil {
		return result
	}
	switch v := container.(type) {
	case *maybeTuple:
		return in.listItem(v.present(in), index.Value)
	case *List:
		return in.listItem(v, index.Value)
	case *Dict:
		return in.DictItem(v, index.Value, nil)
	case *Data:
		if field := v.Field(index.Value); field != nil {
			return field
		}
		in.Consume(index.Value)
		if _, slices := index.Value.(*SliceValue); slices && v.Kind == "list" {
			return &Data{Kind: v.Kind, Item: v.Item, Inner: v.Inner, Born: v.Born}
		}
		return in.ItemOf(v)
	case *pipeline.Expr:
		return in.scalarItem(v, index.Value)
	case Library:
		if v == "sys.argv" || v == "os.environ" {
			if _, slices := index.Value.(*SliceValue); slices {
				return in.NewData("list", pipeline.PyText)
			}
			return in.Fresh(pipeline.PyText)
		}
		in.Reveal(index.Value, string(v))
		in.effects++
		return &Unknown{Tame: true, Name: string(v), Holds: []Value{index.Value}}
	case Mapping:
		if item := v.Item(in, index.Value); item != nil {
			return item
		}
	case *Unknown:
		in.Reveal(index.Value, "a subscript of "+v.Title())
		return in.partOf(v, "")
	}
	return in.CallUnknown("a subscript", &Call{Positional: []Argument{{Value: container}, index}})
}

func (in *Interpreter) setItem(container Value, index, arg Argument, site *python.Subscript) {
	switch target := container.(type) {
	case Object:
		if in.host.SetItem(target, index, arg, site) {
			return
		}
	case *Dict:
		if target.Escaped {
			in.Escape(arg.Value, "a dict that other code holds")
		}
		in.Set(target.Content, in.WithEntry(in.Entries(target), index.Value, arg.Value))
		return
	case *List:
		content := in.Items(target)
		if i, ok := scalar.Int(index.Value); ok && !content.Open && i >= 0 && i < len(content.Values) {
			values := slices.Clone(content.Values)
			values[i] = arg.Value
			in.Set(target.Content, &Items{Values: values})
			return
		}
	case *Data:
		in.Consume(index.Value)
		in.ChangeData(target, arg.Value)
		return
	}
	in.CallUnknown("an assignment to an item", &Call{Positional: []Argument{{Value: container}, index, arg}})
}

var urlParts = words.Of("scheme netloc path params query fragment")
