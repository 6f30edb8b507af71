package interp

import (
	"slices"
	"strings"

	"magicpush/frontend/words"
	"magicpush/pipeline"
)

// enumBases gives the types of the values that each base of an Enum leaves as they are written.
var enumBases = words.Table(map[pipeline.PyTypes]string{
	pipeline.PyText | pipeline.PyInt | pipeline.PyFloat: "enum.Enum",
	pipeline.PyText: "enum.StrEnum builtins.str",
	pipeline.PyInt:  "enum.IntEnum builtins.int",
})

// enumMembers gives the members of a class that is a plain Enum, or nil. Of each, only its value is known.
// made has the class's body, and bases holds its decorators too.
func (in *Interpreter) enumMembers(made *class, bases []Value) map[string]Value {
	kept, isEnum := ^pipeline.PyTypes(0), false
	for _, base := range bases {
		if name, _ := base.(Library); name != "enum.unique" {
			kept, isEnum = kept&enumBases[string(name)], isEnum || strings.HasPrefix(string(name), "enum.")
		}
	}
	names := made.scope.names()
	mayChangeValues := func(name string) bool {
		return name == "value" || strings.HasPrefix(name, "_") && !words.In(name, "__str__ __repr__ __doc__ _missing_")
	}
	if !isEnum || slices.ContainsFunc(names, func(name string) bool { return made.own(name).Value != nil && mayChangeValues(name) }) {
		return nil
	}
	in.Gap("an Enum is not part of a plan")
	members := map[string]Value{}
	for _, name := range names {
		if e, ok := made.own(name).SurelyAt(in.Now()).(*pipeline.Expr); ok && name[0] != '_' && e.PyTypes != 0 && e.PyTypes.Within(kept) {
			members[name] = &Unknown{Name: name, fixed: map[string]Value{"value": in.Fresh(e.PyTypes)}}
		}
	}
	return members
}
