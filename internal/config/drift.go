package config

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"magicpush/frontend/catalog"
	"magicpush/pipeline"
)

// Drift lists, a line each, where the data differs from the declared schemas. The row count is no drift.
// An entry that gives only a path is held to its names and kinds; one with a format to all that it records.
func (c *Config) Drift(found []Entry) []string {
	var lines []string
	for i, entry := range found {
		if position(found, entry.Source) < i {
			continue
		}
		var differences []string
		switch declared, _ := c.serving(entry.Source); {
		case entry.Table == nil: // the data has nothing to compare
		case declared.Table == nil:
			differences = []string{"no schema is recorded"}
		default:
			differences = tableDrift(declared, entry.Table)
		}
		for _, difference := range differences {
			lines = append(lines, c.callName(entry.Source)+": "+difference)
		}
	}
	return lines
}

func (c *Config) callName(source catalog.Source) string {
	name := storedPath(c.Path, source.Path)
	if options := source.DecidingOptions(); len(options) > 0 {
		name += " " + oneLine(valueNode(options))
	}
	if source.Query != "" {
		name += " (" + strings.Join(strings.Fields(source.Query), " ") + ")"
	}
	return name
}

func oneLine(node *yaml.Node) string {
	text, _ := yaml.Marshal(node) // the nodes built here always print
	return strings.TrimSpace(string(text))
}

func tableDrift(declared Entry, data *catalog.Table) []string {
	was, format := declared.Table, declared.Source.Format
	lines := slices.Concat(columnDrift("column", was.Columns, data.Columns, format), columnDrift("index level", was.Index, data.Index, format))
	if was.RangeName != data.RangeName {
		lines = append(lines, fmt.Sprintf("the index was named %q and is now named %q", was.RangeName, data.RangeName))
	}
	if was.Irregular == "" && data.Irregular != "" {
		lines = append(lines, "it is now irregular: "+data.Irregular)
	} else if was.Irregular != "" && data.Irregular == "" && format != "" {
		lines = append(lines, "it is no longer irregular")
	}
	if was.Unfilterable == "" && data.Unfilterable != "" {
		lines = append(lines, "it is now unfilterable: "+data.Unfilterable)
	} else if was.Unfilterable != "" && data.Unfilterable == "" && format != "" {
		lines = append(lines, "it is no longer unfilterable")
	}
	if was.Strict != data.Strict && (format != "" || was.Strict) {
		lines = append(lines, fmt.Sprintf("strict was %t and is now %t", was.Strict, data.Strict))
	}
	if !maps.Equal(was.ArrowDtypes, data.ArrowDtypes) && (format != "" || was.ArrowDtypes != nil) {
		lines = append(lines, "its Arrow dtypes are not the recorded ones")
	}
	if was.Plain != data.Plain {
		lines = append(lines, fmt.Sprintf("plain was %t and is now %t", was.Plain, data.Plain))
	}
	return lines
}

func columnDrift(noun string, declared, data []catalog.Column, format catalog.Format) []string {
	var lines []string
	matched := make([]bool, len(data))
	var order []int
	for _, was := range declared {
		at := 0
		for at < len(data) && (matched[at] || data[at].Name != was.Name || data[at].Numbered != was.Numbered) {
			at++
		}
		if at == len(data) {
			lines = append(lines, fmt.Sprintf("%s %s is gone", noun, label(was)))
			continue
		}
		matched[at], order = true, append(order, at)
		if before, after := change(was, data[at], format); before != after {
			lines = append(lines, fmt.Sprintf("%s %s was %s and is now %s", noun, label(was), before, after))
		}
	}
	for at, column := range data {
		if !matched[at] {
			lines = append(lines, fmt.Sprintf("%s %s is new", noun, label(column)))
		}
	}
	if !slices.IsSorted(order) {
		lines = append(lines, fmt.Sprintf("the %ss are in another order", noun))
	}
	return lines
}

// change describes both columns, in the same words if they agree.
func change(was, now catalog.Column, format catalog.Format) (before, after string) {
	byHand := format == ""
	if format == catalog.Parquet || format == catalog.Feather {
		was.Drifts, now.Drifts = was.Drifts || was.TurnsWithNulls(), now.Drifts || now.TurnsWithNulls() // only required rules out a null
	}
	switch {
	case byHand && compatible(was.Kind, now.Kind):
		return "", ""
	case was.Kind != now.Kind:
		return was.Kind.String(), now.Kind.String()
	case was != now:
		return oneLine(detailsNode(was, format)), oneLine(detailsNode(now, format))
	}
	return "", ""
}

// compatible lets a person know more, or less, than a sample shows.
func compatible(a, b pipeline.Kind) bool {
	return a == b || a == pipeline.Unknown || b == pipeline.Unknown ||
		a.Numeric() && b.Numeric() && (a == pipeline.Number || b == pipeline.Number)
}

func label(column catalog.Column) string {
	if column.Numbered {
		return column.Name
	}
	return fmt.Sprintf("%q", column.Name)
}
