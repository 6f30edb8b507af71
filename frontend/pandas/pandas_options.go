package pandas

import (
	"regexp"
	"slices"

	"magicpush/frontend/python/scalar"
	"magicpush/pipeline"
)

// computingOptions are those of pandas 2.3 and 3 that change results, or which library gives them.
var computingOptions = []string{
	"mode.use_inf_as_na", "mode.string_storage", "mode.data_manager", "io.parquet.engine",
	"future.infer_string", "future.no_silent_downcasting", "future.distinguish_nan_and_na", "future.python_scalars",
}

// checkOptions refuses a script that sets one of those, by set_option or option_context.
func (in *interpreter) checkOptions(c *call) {
	pairs := c.values()
	if mapping, ok := append(pairs, nil)[0].(*dict); ok && !in.entries(mapping).open {
		pairs = nil
		for i, key := range in.entries(mapping).keys {
			pairs = append(pairs, key, in.entries(mapping).values[i])
		}
	}
	for pair := range slices.Chunk(pairs, 2) {
		// pandas takes a pattern for the one option that it matches.
		text, known := constantText(pair[0])
		pattern, err := regexp.Compile("(?i)" + text)
		if !known || err != nil || len(c.spread) > 0 || slices.ContainsFunc(computingOptions, pattern.MatchString) || futureOption.MatchString(text) {
			in.refuse("the script changes how pandas computes")
		}
		setting := pair[len(pair)-1]
		if pattern.MatchString("mode.chained_assignment") && !scalar.Is(setting, nil) && !scalar.Is(setting, "warn") {
			in.refuse("the script may turn warnings into errors")
		}
	}
}

var futureOption = regexp.MustCompile(`(?i)^future\b`)

// setOption is an assignment to an attribute of pandas.options.
func (in *interpreter) setOption(option string, v value) {
	c := callWith(pipeline.Const(option), v)
	in.checkOptions(c)
	in.setting("pandas.set_option", c)
}
