package config

import (
	"encoding/base64"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"gopkg.in/yaml.v3"

	"magicpush/frontend/catalog"
	"magicpush/pipeline"
)

func entryNode(configPath string, entry Entry) *yaml.Node {
	source, table := entry.Source, entry.Table
	path := storedPath(configPath, source.Path)
	if entry.Fixed != "" && resolvedPath(configPath, entry.Fixed) == source.Path {
		path = entry.Fixed
	}
	node := &yaml.Node{Kind: yaml.MappingNode}
	put(node, "path", textNode(path))
	putSet(node, "format", string(source.Format))
	putSet(node, "query", source.Query)
	if options := source.DecidingOptions(); len(options) > 0 {
		put(node, "options", valueNode(options))
	}
	if table == nil {
		put(node, "unreadable", textNode(entry.Unreadable))
		return node
	}
	putSet(node, "rows", table.Rows)
	putSet(node, "strict", table.Strict)
	putSet(node, "plain", table.Plain)
	putSet(node, "irregular", table.Irregular)
	putSet(node, "unfilterable", table.Unfilterable)
	putSet(node, "range_name", table.RangeName)
	if len(table.Index) > 0 {
		put(node, "index", columnsNode(table.Index, source.Format))
	}
	put(node, "columns", columnsNode(table.Columns, source.Format))
	if table.ArrowDtypes != nil {
		dtypes := &yaml.Node{Kind: yaml.MappingNode}
		for _, name := range slices.Sorted(maps.Keys(table.ArrowDtypes)) {
			put(dtypes, name, textNode(table.ArrowDtypes[name]))
		}
		put(node, "arrow_dtypes", dtypes)
	}
	return node
}

func put(mapping *yaml.Node, key string, value *yaml.Node) {
	mapping.Content = append(mapping.Content, textNode(key), value)
}

// putSet leaves out a zero value.
func putSet[T string | bool | int64](mapping *yaml.Node, key string, value T) {
	var zero T
	if value != zero {
		put(mapping, key, valueNode(value))
	}
}

// columnsNode is a mapping from names, or a list where a name repeats.
func columnsNode(columns []catalog.Column, format catalog.Format) *yaml.Node {
	byName, list := &yaml.Node{Kind: yaml.MappingNode}, &yaml.Node{Kind: yaml.SequenceNode}
	names := map[string]bool{}
	for _, column := range columns {
		names[column.Name] = true
		details := detailsNode(column, format)
		named := &yaml.Node{Kind: yaml.MappingNode, Style: yaml.FlowStyle}
		put(named, "name", textNode(column.Name))
		named.Content = append(named.Content, details.Content...)
		list.Content = append(list.Content, named)
		if len(details.Content) == 2 {
			details = valueOf(details, "kind")
		}
		put(byName, column.Name, details)
	}
	if len(names) < len(columns) {
		return list
	}
	return byName
}

func detailsNode(column catalog.Column, format catalog.Format) *yaml.Node {
	node := &yaml.Node{Kind: yaml.MappingNode, Style: yaml.FlowStyle}
	putSet(node, "kind", column.Kind.String())
	putSet(node, "dtype", column.Dtype)
	putSet(node, "sql_type", column.Type)
	putSet(node, "field", column.Field)
	putSet(node, "zone", column.Zone)
	if column.Element != pipeline.Unknown {
		putSet(node, "element", column.Element.String())
	}
	putSet(node, "fine_times", column.FineTimes)
	putSet(node, "numbered", column.Numbered)
	putSet(node, "required", column.Required)
	putSet(node, "partition", column.Partition)
	if column.Drifts != driftsByDefault(column, format) {
		put(node, "drifts", valueNode(column.Drifts))
	}
	return node
}

// textNode quotes what any YAML reader would take for something else, and escapes what an editor might change.
func textNode(text string) *yaml.Node {
	if !utf8.ValidString(text) {
		return scalarNode("!!binary", base64.StdEncoding.EncodeToString([]byte(text)))
	}
	node := scalarNode("!!str", text)
	oldBool := slices.Contains([]string{"y", "n", "yes", "no", "on", "off"}, strings.ToLower(text)) && len(text) > 1
	if oldBool || text == "<<" || strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsPrint(r) }) {
		node.Style = yaml.DoubleQuotedStyle
	}
	return node
}

func scalarNode(tag, value string) *yaml.Node {
	return &yaml.Node{Kind: yaml.ScalarNode, Tag: tag, Value: value}
}

// valueNode writes an option so that 1, 1.0 and "1" stay apart.
func valueNode(value any) *yaml.Node {
	switch value := value.(type) {
	case nil:
		return scalarNode("!!null", "null")
	case bool:
		return scalarNode("!!bool", strconv.FormatBool(value))
	case int64:
		return scalarNode("!!int", strconv.FormatInt(value, 10))
	case float64:
		return scalarNode("!!float", floatText(value))
	case string:
		return textNode(value)
	case []any:
		list := &yaml.Node{Kind: yaml.SequenceNode, Style: yaml.FlowStyle}
		for _, item := range value {
			list.Content = append(list.Content, valueNode(item))
		}
		return list
	case map[string]any:
		mapping := &yaml.Node{Kind: yaml.MappingNode, Style: yaml.FlowStyle}
		for _, key := range slices.Sorted(maps.Keys(value)) {
			put(mapping, key, valueNode(value[key]))
		}
		return mapping
	}
	return scalarNode(unknownTag, "value")
}

func floatText(number float64) string {
	text := strconv.FormatFloat(number, 'g', -1, 64)
	if math.IsNaN(number) || math.IsInf(number, 0) {
		return strings.NewReplacer("NaN", ".nan", "Inf", ".inf").Replace(text)
	}
	if !strings.ContainsAny(text, ".e") {
		text += ".0"
	}
	return text
}
