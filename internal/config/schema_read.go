package config

import (
	"gopkg.in/yaml.v3"

	"magicpush/frontend/catalog"
	"magicpush/pipeline"
)

const (
	// unknownTag marks an option whose value is only known when the script runs.
	unknownTag = "!unknown"
	// maxOptionDepth stops an alias that holds itself.
	maxOptionDepth = 8
)

func (p *parser) schemas(list *yaml.Node) []Entry {
	var entries []Entry
	for _, item := range p.items(list) {
		entry := p.entry(resolved(item))
		if position(entries, entry.Source) >= 0 {
			p.fail(item, "an earlier entry describes the same call")
		}
		entries = append(entries, entry)
	}
	return entries
}

func (p *parser) entry(node *yaml.Node) Entry {
	var source catalog.Source
	if format := valueOf(node, "format"); format != nil {
		if source.Format = catalog.Format(p.text(format)); !source.Format.Known() {
			p.fail(format, "unknown format %q; choose from csv, excel, feather, parquet, pickle, postgresql, sqlite", source.Format)
		}
	}
	var entry Entry
	known := handlers{
		"path":    p.textInto(&source.Path),
		"format":  func(*yaml.Node) {},
		"query":   p.textInto(&source.Query),
		"options": func(options *yaml.Node) { source.Options = p.options(options, 0) },
	}
	if valueOf(node, "unreadable") != nil {
		known["unreadable"] = p.textInto(&entry.Unreadable)
		p.fields(node, known)
	} else {
		entry.Table = p.table(node, source.Format, known)
	}
	if source.Path == "" {
		p.fail(node, "the entry needs a path")
	}
	if source.Format == "" && (source.Query != "" || len(source.Options) > 0) {
		p.fail(node, "an entry with options or a query needs a format")
	}
	source.Path = resolvedPath(p.path, source.Path)
	entry.Source = source
	return entry
}

func (p *parser) parameters(functions *yaml.Node, into map[parameter]*catalog.Table) {
	p.pairs(functions, func(function, frames *yaml.Node) {
		p.pairs(frames, func(name, frame *yaml.Node) {
			into[parameter{function.Value, name.Value}] = p.table(resolved(frame), "", handlers{})
		})
	})
}

// table reads the keys that describe a table, beside the caller's own.
func (p *parser) table(node *yaml.Node, format catalog.Format, known handlers) *catalog.Table {
	table := &catalog.Table{}
	known["columns"] = func(columns *yaml.Node) { table.Columns = p.columns(columns, format) }
	known["index"] = func(levels *yaml.Node) { table.Index = p.columns(levels, format) }
	known["range_name"] = p.textInto(&table.RangeName)
	known["rows"] = func(rows *yaml.Node) { table.Rows = p.count(rows) }
	known["irregular"] = p.textInto(&table.Irregular)
	known["unfilterable"] = p.textInto(&table.Unfilterable)
	known["arrow_dtypes"] = func(dtypes *yaml.Node) {
		table.ArrowDtypes = map[string]string{}
		p.pairs(dtypes, func(name, dtype *yaml.Node) { table.ArrowDtypes[name.Value] = p.text(dtype) })
	}
	known["plain"] = p.flagInto(&table.Plain)
	known["strict"] = p.flagInto(&table.Strict)
	p.fields(node, known)
	if columns := valueOf(node, "columns"); columns == nil || columns.ShortTag() == "!!null" {
		p.fail(node, `expected "columns", such as columns: {price: number}`)
	}
	return table
}

// columns reads a mapping from names, or a list of columns that each give their name.
func (p *parser) columns(node *yaml.Node, format catalog.Format) []catalog.Column {
	var columns []catalog.Column
	if resolved(node).Kind != yaml.SequenceNode {
		p.pairs(node, func(name, details *yaml.Node) {
			column := p.column(resolved(details), format, handlers{})
			column.Name = name.Value
			columns = append(columns, column)
		})
		return columns
	}
	for _, item := range p.items(node) {
		if valueOf(resolved(item), "name") == nil {
			p.fail(item, `expected "name: kind" without a dash, or {name: price, kind: number}`)
		}
		var name string
		column := p.column(resolved(item), format, handlers{"name": p.textInto(&name)})
		column.Name = name
		columns = append(columns, column)
	}
	return columns
}

func (p *parser) column(node *yaml.Node, format catalog.Format, known handlers) catalog.Column {
	var column catalog.Column
	if node.Kind == yaml.MappingNode {
		known["kind"] = func(kind *yaml.Node) { column.Kind = p.kind(kind) }
		known["element"] = func(kind *yaml.Node) { column.Element = p.kind(kind) }
		known["dtype"] = p.textInto(&column.Dtype)
		known["sql_type"] = p.textInto(&column.Type)
		known["field"] = p.textInto(&column.Field)
		known["zone"] = p.textInto(&column.Zone)
		known["fine_times"] = p.flagInto(&column.FineTimes)
		known["numbered"] = p.flagInto(&column.Numbered)
		known["required"] = p.flagInto(&column.Required)
		known["drifts"] = p.flagInto(&column.Drifts)
		known["partition"] = p.flagInto(&column.Partition)
		p.fields(node, known)
	} else {
		column.Kind = p.kind(node)
	}
	if valueOf(node, "drifts") == nil {
		column.Drifts = driftsByDefault(column, format)
	}
	return column
}

// driftsByDefault makes the short form safe: "id: int" does not promise that no id is null.
func driftsByDefault(column catalog.Column, format catalog.Format) bool {
	switch column.Kind {
	case pipeline.Unknown, pipeline.Number, pipeline.Int, pipeline.Bool, pipeline.List:
		return !column.Required && format != catalog.CSV && format != catalog.Excel
	}
	return false
}

func (p *parser) options(node *yaml.Node, depth int) map[string]any {
	options := map[string]any{}
	p.pairs(node, func(name, value *yaml.Node) { options[name.Value] = p.option(resolved(value), depth+1) })
	return options
}

func (p *parser) option(node *yaml.Node, depth int) any {
	if depth > maxOptionDepth {
		p.fail(node, "the value is nested too deeply")
	}
	if p.err != nil {
		return nil
	}
	switch node.ShortTag() {
	case unknownTag:
		return catalog.Unknown{}
	case "!!map":
		return p.options(node, depth)
	case "!!seq":
		items := make([]any, len(node.Content))
		for i, item := range node.Content {
			items[i] = p.option(resolved(item), depth+1)
		}
		return items
	case "!!null":
		return nil
	case "!!bool":
		return scalar[bool](p, node)
	case "!!int":
		return scalar[int64](p, node)
	case "!!float":
		return scalar[float64](p, node)
	}
	return p.text(node)
}

func scalar[T any](p *parser, node *yaml.Node) (value T) {
	if node.Decode(&value) != nil {
		p.fail(node, "%q is out of range", node.Value)
	}
	return value
}
