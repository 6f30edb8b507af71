package frameworks

import (
	"slices"
	"strings"

	"magicpush/frontend/python"
	"magicpush/frontend/python/interp"
	"magicpush/frontend/python/scalar"
	"magicpush/frontend/python/stdlib"
	"magicpush/frontend/words"
	"magicpush/pipeline"
)

// declare records an option or an argument of click.
func (m *Model) declare(in *interp.Interpreter, f *interp.Function, positional bool, c *interp.Call) {
	if m.options[f] == nil {
		m.options[f] = map[string]func() interp.Value{}
	}
	name := clickName(c)
	plain := m.options[f][name] == nil && len(c.Spread) == 0 &&
		!slices.ContainsFunc(c.Keywords, func(arg interp.Argument) bool {
			return !words.In(arg.Name, "default type required help show_default envvar show_envvar metavar prompt is_flag multiple")
		})
	converts, fallback := clickType(c), c.Keyword("default")
	required := scalar.Is(c.Keyword("required"), true) || positional && c.Keyword("required") == nil
	m.options[f][name] = func() interp.Value {
		switch {
		case !plain || converts == 0:
			return nil
		case scalar.Is(c.Keyword("multiple"), true):
			return stdlib.OptionList(in)
		case c.Keyword("multiple") != nil:
			return nil
		}
		return stdlib.Option(in, converts, fallback, required)
	}
}

// clickName is the parameter that an option sets: a bare name, or else the first of those with the most dashes.
func clickName(c *interp.Call) (name string) {
	most := -1
	for _, arg := range c.Positional {
		flag, _, _ := strings.Cut(interp.OptionalText(arg.Value), "/")
		bare := strings.TrimLeft(flag, "-")
		dashes := len(flag) - len(bare)
		if dashes == 0 {
			dashes = len(flag) + 2
		}
		if dashes > most {
			name, most = strings.ToLower(strings.ReplaceAll(bare, "-", "_")), dashes
		}
	}
	return name
}

// clickType is what click makes of an option, or 0 if that may be no single value.
func clickType(c *interp.Call) pipeline.PyTypes {
	isSwitch := slices.ContainsFunc(c.Positional, func(arg interp.Argument) bool {
		return strings.Contains(interp.OptionalText(arg.Value), "/")
	})
	if isSwitch || c.Keyword("is_flag") != nil {
		return pipeline.PyOther
	}
	switch kind := c.Keyword("type").(type) {
	case interp.Library:
		return stdlib.Converters[string(kind)]
	case *interp.Unknown:
		if words.In(kind.Name, "click.Path() click.Choice() click.DateTime() click.IntRange() click.FloatRange()") {
			return pipeline.PyOther
		}
	case nil:
		switch fallback := c.Keyword("default").(type) {
		case nil:
			return pipeline.PyText
		case *pipeline.Expr:
			return fallback.PyTypes
		}
	}
	return 0
}

// Argument is what a caller outside the script passes for a parameter that takes no frame, or nil.
// fallback is the parameter's default, or nil.
func (m *Model) Argument(in *interp.Interpreter, f *interp.Function, param *python.Param,
	fallback interp.Value) interp.Value {
	if option := m.options[f][param.Name]; option != nil && m.commands[f] == "click" {
		return option()
	}
	if param.Kind == python.VarPositional || param.Kind == python.VarKeyword {
		return nil
	}
	annotation, _ := in.LibraryName(unannotated(in, param.Annotation))
	converts := stdlib.Converters[annotation]
	if m.commands[f] == "typer" && converts != 0 {
		if u, ok := fallback.(*interp.Unknown); ok && words.In(u.Name, "typer.Option() typer.Argument()") {
			return typerOption(in, converts, param.Default)
		}
		return stdlib.Option(in, converts, fallback, fallback == nil)
	}
	// Python enforces neither an annotation nor the type of a default, but either says that the value is single.
	_, hasUsual := in.Usual(fallback)
	if constant := scalar.AsConstant(fallback); converts != 0 || param.Annotation == nil &&
		(hasUsual || constant != nil && !constant.IsNull()) {
		return stdlib.Option(in, pipeline.PyOther, fallback, false)
	}
	return nil
}

// unannotated is the type in Annotated[type, typer.Option(...)], unless the option converts its value itself.
func unannotated(in *interp.Interpreter, code python.Expr) python.Expr {
	item, ok := code.(*python.Subscript)
	if !ok {
		return code
	}
	name, _ := in.LibraryName(item.Value)
	parts, ok := item.Index.(*python.Tuple)
	if !ok || !words.In(name, "typing.Annotated typing_extensions.Annotated") || len(parts.Elts) != 2 {
		return code
	}
	option, ok := parts.Elts[1].(*python.Call)
	if !ok || convertsItself(option) || hasOption(option, "default_factory") {
		return code
	}
	return parts.Elts[0]
}

func convertsItself(option *python.Call) bool {
	return slices.ContainsFunc([]string{"callback", "parser", "click_type", ""}, func(name string) bool {
		return hasOption(option, name)
	})
}

// typerOption is a parameter whose default is typer.Option(...).
func typerOption(in *interp.Interpreter, converts pipeline.PyTypes, code python.Expr) interp.Value {
	call, ok := code.(*python.Call)
	if !ok || convertsItself(call) {
		return nil
	}
	if len(call.Args) > 0 {
		if _, isLiteral := call.Args[0].(*python.Constant); isLiteral {
			return stdlib.Option(in, converts, in.Eval(call.Args[0]), false)
		}
	}
	return in.Fresh(pipeline.PyOther)
}
