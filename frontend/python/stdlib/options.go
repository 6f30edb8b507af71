package stdlib

import (
	"magicpush/frontend/python/interp"
	"magicpush/frontend/words"
	"magicpush/pipeline"
)

// This file has the values that only the running script knows: options, the environment and files of settings.

// Converters gives the single value that each type makes of a text.
var Converters = words.Table(map[pipeline.PyTypes]string{
	pipeline.PyInt:   "builtins.int click.INT",
	pipeline.PyFloat: "builtins.float click.FLOAT",
	pipeline.PyText:  "builtins.str click.STRING",
	pipeline.PyOther: `builtins.bool pathlib.Path pandas.Timestamp datetime.date.fromisoformat
		datetime.datetime.fromisoformat`,
})

// Option is a single value that is converted from a text, or else is a default, which may be nil.
// The default never stands for it. It only says which file a reader is likely to get.
func Option(in *interp.Interpreter, converted pipeline.PyTypes, fallback interp.Value, required bool) *pipeline.Expr {
	e := in.Fresh(optionTypes(converted, fallback, required))
	if text, ok := in.Usual(fallback); ok {
		in.NoteUsual(e, text)
	}
	return e
}

func optionTypes(converted pipeline.PyTypes, fallback interp.Value, required bool) pipeline.PyTypes {
	e, isScalar := fallback.(*pipeline.Expr)
	switch {
	case converted&pipeline.PyNone != 0:
	case fallback == nil && required, isScalar && e.PyTypes == converted:
		return converted
	case isScalar && converted == pipeline.PyFloat && e.PyTypes == pipeline.PyInt:
		return pipeline.PyFloat | pipeline.PyInt
	}
	return pipeline.PyOther
}

// OptionList is a list of single values that the user chooses.
func OptionList(in *interp.Interpreter) *interp.Data {
	values := in.NewData("list", pipeline.PyOther)
	values.Expr = in.Fresh(pipeline.PyList)
	return values
}

// settingsLoaders read a file or a text into plain data.
var settingsLoaders = words.Of("json.load json.loads yaml.safe_load tomllib.load tomllib.loads tomli.load toml.load")

// runTimeValue calls a function that gives such a value, or returns nil.
func runTimeValue(in *interp.Interpreter, name string, c *interp.Call) interp.Value {
	switch {
	case in.Callback() != nil:
	case (name == "os.getenv" || name == "os.environ.get") && in.PlainArguments(c):
		if args, ok := c.Bind("key default"); ok && isSingle(args["default"].Value) {
			in.RunUnknown(name)
			return Option(in, pipeline.PyText, args["default"].Value, false)
		}
	case settingsLoaders[name] && len(c.Positional) == 1 && len(c.Values()) == 1:
		in.CallTame(name, c, false)
		settings := in.NewData("", 0)
		settings.Expr, settings.Fields = in.Fresh(pipeline.PyOther), map[uint64]*interp.Data{}
		return settings
	}
	return nil
}
