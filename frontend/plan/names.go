package plan

import (
	"encoding/json"
	"slices"
	"strings"

	"magicpush/frontend/python"
	"magicpush/pipeline"
)

// label reads a text or int label, which may be empty.
func (v *value) label() pipeline.Name {
	if _, ok := v.scalar.(json.Number); ok {
		return pipeline.Numbered(v.integer())
	}
	text, ok := v.scalar.(string)
	if !ok {
		v.fail("expected a name: text or an integer")
	}
	if !pipeline.Name(text).IsText() {
		v.fail("a name cannot start with a NUL character")
	}
	return pipeline.Name(text)
}

// newName reads the label of a column that a step makes.
func (v *value) newName() pipeline.Name {
	if v.label() == "" {
		v.fail("a column's name cannot be empty")
	}
	return v.label()
}

func (v *value) newNameOr(fallback pipeline.Name) pipeline.Name {
	if v == nil {
		return fallback
	}
	return v.newName()
}

// title reads the name of a Series or of an index level, where null is none.
func (v *value) title() pipeline.Name {
	if v.isNull() {
		return ""
	}
	return v.newName()
}

// column reads a column that a table may have.
func (v *value) column(in *pipeline.Schema) pipeline.Name {
	if v.isNull() {
		if !in.Series {
			v.fail("null names the values of a Series, but the input is a frame")
		}
		return pipeline.Values
	}
	name := v.newName()
	switch {
	case in.Series:
		v.fail("unknown column %s; the input is a Series, whose one column is null", name)
	case !in.MayHave(name):
		v.fail("unknown column %s; the input has %s", name, listed(in.Names()))
	}
	return name
}

// cell reads a column or a level of the index.
func (v *value) cell(in *pipeline.Schema) pipeline.Name {
	if !v.isObject() {
		return v.column(in)
	}
	v.only("level")
	level := v.need("level").count()
	if in.Index != nil && level >= len(in.Index) || level >= MaxLevels {
		v.fail("the input's index has no level %d", level)
	}
	return pipeline.Level(level)
}

// groupKey is cell, where a level may also go by its name.
func (v *value) groupKey(in *pipeline.Schema) pipeline.Name {
	if _, ok := v.scalar.(string); ok {
		if name, _ := in.Resolve(v.newName()); name.IsLevel() {
			return name
		}
	}
	return v.cell(in)
}

// distinct reads a list of names. It is nil only if v is absent.
func (v *value) distinct(read func(*value) pipeline.Name) []pipeline.Name {
	if v == nil {
		return nil
	}
	if len(v.items) > MaxColumns {
		v.fail("a list may have at most %d names", MaxColumns)
	}
	names, seen := []pipeline.Name{}, map[pipeline.Name]bool{}
	for _, item := range v.oneOrMore() {
		name := read(item)
		if seen[name] {
			item.fail("%s is listed twice", name)
		}
		names, seen[name] = append(names, name), true
	}
	return names
}

func (v *value) columns(in *pipeline.Schema) []pipeline.Name {
	return v.distinct(func(item *value) pipeline.Name { return item.column(in) })
}

func (v *value) groupKeys(in *pipeline.Schema) []pipeline.Name {
	return v.some().distinct(func(item *value) pipeline.Name { return item.groupKey(in) })
}

// some refuses an empty array.
func (v *value) some() *value {
	if v != nil && v.isArray() && len(v.items) == 0 {
		v.fail("the list cannot be empty")
	}
	return v
}

func listed(names []pipeline.Name) string {
	const shown = 20
	var texts []string
	for _, name := range names[:min(len(names), shown)] {
		texts = append(texts, name.String())
	}
	switch {
	case len(names) == 0:
		return "no columns"
	case len(names) > shown:
		texts = append(texts, "...")
	}
	return strings.Join(texts, ", ")
}

// identifier reads a word that goes into Python source as it is.
func (v *value) identifier(word string) string {
	if !python.IsIdentifier(word) {
		v.fail("%q is not a Python name", word)
	}
	return word
}

// dotted is identifier for words that are joined by dots.
func (v *value) dotted(words string) string {
	if slices.ContainsFunc(strings.Split(words, "."), func(word string) bool { return !python.IsIdentifier(word) }) {
		v.fail("%q is not a Python name", words)
	}
	return words
}

// libraryName reads a name that starts with its module.
func (v *value) libraryName() string {
	if !strings.Contains(v.dotted(v.text()), ".") {
		v.fail(`a name starts with its module, as in "numpy.int64" or "builtins.str"`)
	}
	return v.text()
}

func nameJSON(name pipeline.Name) any {
	if number, ok := name.Number(); ok {
		return number
	}
	if level, ok := name.Level(); ok {
		return object{{"level", level}}
	}
	if name == pipeline.Values || name == "" {
		return nil
	}
	return string(name)
}

func namesJSON(names []pipeline.Name) []any { return each(names, nameJSON) }
