package stdlib

import (
	"magicpush/frontend/python/interp"
	"magicpush/frontend/words"
	"magicpush/pipeline"
)

// ini is a configparser.ConfigParser, or one of its sections. It takes no option but a text, whoever sets it.
type ini struct{ isSection bool }

func (*ini) Parts() []interp.Value { return nil }

// textOnly are the arguments of ConfigParser under which each option stays a text.
var textOnly = words.Of("delimiters comment_prefixes inline_comment_prefixes strict empty_lines_in_values default_section")

// newIni is configparser.ConfigParser(), or nil.
func newIni(in *interp.Interpreter, c *interp.Call) interp.Value {
	if len(c.Positional)+len(c.Spread) > 0 {
		return nil
	}
	for _, arg := range c.Keywords {
		e, _ := arg.Value.(*pipeline.Expr)
		if isOff := arg.Name == "interpolation" && e != nil && e.PyTypes == pipeline.PyNone; !isOff && !textOnly[arg.Name] {
			return nil
		}
	}
	in.CallTame("configparser", c, false)
	return &ini{}
}

// Item is a section of the parser, or an option of a section.
func (i *ini) Item(in *interp.Interpreter, key interp.Value) interp.Value {
	if !isSingle(key) || in.Callback() != nil {
		return nil
	}
	in.RunUnknown("configparser")
	if i.isSection {
		return in.Fresh(pipeline.PyText)
	}
	return &ini{isSection: true}
}

var getters = map[string]pipeline.PyTypes{
	"get": pipeline.PyText, "getint": pipeline.PyInt, "getfloat": pipeline.PyFloat, "getboolean": pipeline.PyOther,
}

// call calls a method, or returns nil.
func (i *ini) call(in *interp.Interpreter, method string, c *interp.Call) interp.Value {
	if method == "read" || method == "read_file" || method == "read_string" {
		in.CallTame("configparser", c, false)
		return in.NewData("", 0)
	}
	parameters := "section option fallback"
	if i.isSection {
		parameters = "option fallback"
	}
	args, ok := c.Bind(parameters)
	fallback := args["fallback"].Value
	if getters[method] == 0 || !ok || !isSingle(fallback) || !in.PlainArguments(c) || in.Callback() != nil {
		return nil
	}
	in.RunUnknown("configparser")
	// For an option that is not there, the parser raises and a section gives None.
	return in.Fresh(optionTypes(getters[method], fallback, !i.isSection))
}
