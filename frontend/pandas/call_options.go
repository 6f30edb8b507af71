package pandas

import (
	"slices"
	"strings"

	"magicpush/frontend/pandas/tables"
	"magicpush/frontend/python/interp"
	"magicpush/frontend/python/scalar"
	"magicpush/pipeline"
)

// options reads constant arguments, and remembers whether any was not what is modelled.
type options struct {
	interp.Arguments
	ok bool
}

func readOptions(c *interp.Call, signature string) *options {
	args, ok := c.Bind(signature)
	return &options{args, ok}
}

func (o *options) value(name string) interp.Value { return o.Arguments[name].Value }

func (o *options) flag(name string, fallback bool) bool {
	if !o.Given(name) {
		return fallback
	}
	v := interp.AsOption(o.value(name))
	o.ok = o.ok && (scalar.Is(v, true) || scalar.Is(v, false))
	return scalar.Is(v, true)
}

// choice reads a text argument, which must be one of the words. The first is the default.
func (o *options) choice(name, allowed string) string {
	choices := strings.Fields(allowed)
	if !o.Given(name) {
		return choices[0]
	}
	text, _ := interp.ConstantText(interp.AsOption(o.value(name)))
	o.ok = o.ok && slices.Contains(choices, text)
	return text
}

// onColumns reads axis.
func (o *options) onColumns() bool {
	v := interp.AsOption(o.value("axis"))
	columns := scalar.Is(v, int64(1)) || scalar.Is(v, "columns")
	o.ok = o.ok && (columns || !o.Given("axis") || scalar.Is(v, int64(0)) || scalar.Is(v, "index"))
	return columns
}

func (o *options) labels(an *analyzer, name string) []pipeline.Name {
	if !o.Given(name) {
		return nil
	}
	names, ok := an.Labels(o.value(name))
	o.ok = o.ok && ok
	return names
}

func (o *options) label(name string, fallback pipeline.Name) pipeline.Name {
	if !o.Given(name) {
		return fallback
	}
	interp.Pin(o.value(name))
	found, ok := tables.Label(o.value(name))
	o.ok = o.ok && ok
	return found
}

// keys reads names that may be columns or index levels.
func (o *options) keys(an *analyzer, name string, schema *pipeline.Schema) []pipeline.Name {
	names := o.labels(an, name)
	for i, key := range names {
		resolved, ok := schema.Resolve(key)
		names[i], o.ok = resolved, o.ok && ok
	}
	return names
}

func (o *options) suffixes(an *analyzer) [2]string {
	suffixes := [2]string{"_x", "_y"}
	if !o.Given("suffixes") {
		return suffixes
	}
	values, ok := an.Py.KnownItems(o.value("suffixes"))
	if o.ok = o.ok && ok && len(values) == 2 && o.value("suffixes").(*interp.List).Kind != "set"; !o.ok {
		return suffixes
	}
	for i, v := range values {
		text, isText := interp.ConstantText(v)
		suffixes[i], o.ok = text, o.ok && (isText || scalar.Is(v, nil))
	}
	return suffixes
}

// count reads how many rows to keep.
func (o *options) count(an *analyzer) *pipeline.Expr {
	if !o.Given("n") {
		return pipeline.Const(int64(5))
	}
	count := an.Single(o.Arguments["n"])
	o.ok = o.ok && count != nil
	return count
}

func (o *options) fill(an *analyzer) *pipeline.Expr {
	if !o.Given("fill_value") {
		return nil
	}
	fill := an.Single(o.Arguments["fill_value"])
	o.ok = o.ok && fill != nil
	return fill
}
