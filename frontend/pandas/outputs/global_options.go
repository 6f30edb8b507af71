package outputs

import (
	"regexp"
	"slices"
	"strings"

	"magicpush/frontend/python/interp"
	"magicpush/frontend/python/scalar"
	"magicpush/frontend/words"
	"magicpush/pipeline"
	"magicpush/pipeline/ops"
)

// harmlessActions are what Python and numpy can do with a warning and go on.
var harmlessActions = words.Of("ignore default always module once warn")

// CallSetter is a call that only changes how the program shows things.
func (m Model) CallSetter(name string, c *interp.Call) interp.Value {

	if strings.HasPrefix(name, "warnings.") {
		m.Py.MayExit() // a test that warns must not move above what silences it
	}
	e := m.Py.Application(pipeline.Scalar, name, pipeline.PyNone, nil, c)
	if e == nil {
		return m.Py.CallTame(name, c, false)
	}
	m.Py.NoteEffect()
	m.Add(&ops.Output{Name: "call", Args: []pipeline.Parameter{{Value: e}}, Callable: true})
	return scalar.None
}

// computingOptions are those of pandas 2.3 and 3 that change results, or which library gives them.
var computingOptions = []string{
	"mode.use_inf_as_na", "mode.string_storage", "mode.data_manager", "io.parquet.engine",
	"future.infer_string", "future.no_silent_downcasting", "future.distinguish_nan_and_na", "future.python_scalars",
}

// CheckOptions refuses a script that sets one of those, by set_option or option_context.
func (m Model) CheckOptions(c *interp.Call) {
	pairs := c.Values()
	if mapping, ok := append(pairs, nil)[0].(*interp.Dict); ok && !m.Py.Entries(mapping).Open {
		pairs = nil
		for i, key := range m.Py.Entries(mapping).Keys {
			pairs = append(pairs, key, m.Py.Entries(mapping).Values[i])
		}
	}
	for pair := range slices.Chunk(pairs, 2) {
		// pandas takes a pattern for the one option that it matches.
		text, known := interp.ConstantText(pair[0])
		pattern, err := regexp.Compile("(?i)" + text)
		if !known || err != nil || len(c.Spread) > 0 || slices.ContainsFunc(computingOptions, pattern.MatchString) || futureOption.MatchString(text) {
			m.Py.Refuse("the script changes how pandas computes")
		}
		setting := pair[len(pair)-1]
		if pattern.MatchString("mode.chained_assignment") && !scalar.Is(setting, nil) && !scalar.Is(setting, "warn") {
			m.Py.Refuse("the script may turn warnings into errors")
		}
	}
}

var futureOption = regexp.MustCompile(`(?i)^future\b`)

// SetOption is an assignment to an attribute of pandas.options.
func (m Model) SetOption(option string, v interp.Value) {
	c := interp.CallWith(pipeline.Const(option), v)
	m.CheckOptions(c)
	m.CallSetter("pandas.set_option", c)
}

// FilterWarnings refuses a script for which a warning is more than a message. It returns nil for a call that sets no filter.
func (m Model) FilterWarnings(name string, c *interp.Call) interp.Value {
	switch name {
	case "warnings.filterwarnings", "warnings.simplefilter":
		if action, _ := c.FirstArgument("action"); !harmlessActions[interp.OptionalText(action.Value)] {
			m.Py.Refuse("the script may turn warnings into errors")
		}
		return m.CallSetter(name, c)
	case "warnings.catch_warnings", "numpy.errstate", "numpy.seterr":
		if c.Keyword("record") != nil || len(c.Positional)+len(c.Spread) > 0 || slices.ContainsFunc(c.Keywords, func(arg interp.Argument) bool { return !harmlessActions[interp.OptionalText(arg.Value)] }) {
			m.Py.Refuse("the script may record warnings, or turn them into errors")
		}
		m.Py.MayExit() // a test that warns must not move above what silences it
	}
	return nil
}
