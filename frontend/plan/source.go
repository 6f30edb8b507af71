package plan

import (
	"slices"
	"strconv"

	"magicpush/frontend/catalog"
	"magicpush/pipeline"
)

// tableKeys describe a source, in the words of magicpush.yaml.
const tableKeys = "columns index range_name rows irregular unfilterable strict"

// readTable returns nil for a source whose columns are not given. typed is false for a format with no schema.
func readTable(v *value, typed bool) *catalog.Table {
	if v.get("columns") == nil {
		v.without(`without "columns"`, "index", "range_name", "rows", "unfilterable", "strict")
		return nil
	}
	return &catalog.Table{
		Columns: readColumns(v.get("columns"), typed), Index: readColumns(v.get("index"), typed),
		RangeName: v.get("range_name").textOr(""), Rows: int64(v.get("rows").count()),
		Irregular: v.get("irregular").textOr(""), Unfilterable: v.get("unfilterable").textOr(""), Strict: v.get("strict").flag(),
	}
}

func readColumns(v *value, typed bool) (columns []catalog.Column) {
	if v == nil {
		return nil
	}
	if !v.isArray() && !v.isObject() || len(v.items) > MaxColumns {
		v.fail(`expected at most %d columns, as in ["id", "city"] or {"id": "number", "city": "text"}`, MaxColumns)
	}
	for _, item := range v.items {
		var column catalog.Column
		name := pipeline.Name(item.key)
		switch {
		case v.isObject() && item.isObject():
			column = readDetails(item)
		case v.isObject():
			column.Kind = item.kind()
		case item.isObject():
			column, name = readDetails(item, "name"), item.need("name").label()
		default:
			name = item.label()
		}
		if _, column.Numbered = name.Number(); column.Numbered && v.isArray() {
			column.Name = name.String()
		} else if column.Name = string(name); !name.IsText() {
			item.fail("a name cannot start with a NUL character")
		}
		if column.Drifts = driftsByDefault(column, typed); item.isObject() {
			column.Drifts = item.get("drifts").flagOr(column.Drifts)
		}
		columns = append(columns, column)
	}
	return columns
}

func readDetails(v *value, more ...string) catalog.Column {
	v.only(append(more, "kind", "dtype", "zone", "element", "required", "drifts", "partition", "field", "fine_times")...)
	return catalog.Column{
		Kind: v.get("kind").kind(), Dtype: v.get("dtype").textOr(""), Zone: v.get("zone").textOr(""), Element: v.get("element").kind(),
		Required: v.get("required").flag(), Partition: v.get("partition").flag(), Field: v.get("field").textOr(""), FineTimes: v.get("fine_times").flag(),
	}
}

func (v *value) kind() pipeline.Kind {
	kind, _ := pipeline.ParseKind(v.choice("unknown", "number", "int", "float", "bool", "text", "time", "date", "duration", "category", "list"))
	return kind
}

// driftsByDefault makes the short form safe: "int" does not promise that no value is null.
func driftsByDefault(column catalog.Column, typed bool) bool {
	return typed && !column.Required &&
		slices.Contains([]pipeline.Kind{pipeline.Unknown, pipeline.Number, pipeline.Int, pipeline.Bool, pipeline.List}, column.Kind)
}

func labelOf(column catalog.Column) pipeline.Name {
	if number, err := strconv.Atoi(column.Name); err == nil && column.Numbered {
		return pipeline.Numbered(number)
	}
	return pipeline.Name(column.Name)
}

// tableJSON lists the columns, since their order counts and many JSON libraries lose that of an object.
func tableJSON(table *catalog.Table, typed bool) object {
	if table == nil {
		return nil
	}
	write := func(column catalog.Column) any {
		var name any = column.Name
		if column.Numbered {
			name = nameJSON(labelOf(column))
		}
		return object{{"name", name}, {"kind", column.Kind.String()}}.
			text("dtype", column.Dtype).text("zone", column.Zone).unless(column.Element == pipeline.Unknown, "element", column.Element.String()).
			flag("required", column.Required).unless(column.Drifts == driftsByDefault(column, typed), "drifts", column.Drifts).
			flag("partition", column.Partition).text("field", column.Field).flag("fine_times", column.FineTimes)
	}
	return object{{"columns", each(table.Columns, write)}}.list("index", each(table.Index, write)).
		text("range_name", table.RangeName).count("rows", int(table.Rows)).text("irregular", table.Irregular).
		text("unfilterable", table.Unfilterable).flag("strict", table.Strict)
}

// outsideSchema is the schema of a table that a plan is given. Its columns are plain only as far as they say.
func outsideSchema(v *value) *pipeline.Schema {
	schema := &pipeline.Schema{Open: v.get("columns") == nil}
	for _, column := range readColumns(v.get("columns"), true) {
		t := pipeline.TypeOfDtype(column.Dtype)
		if t.Kind == pipeline.Unknown {
			t = pipeline.Type{Kind: column.Kind, Zone: column.Zone}
		}
		t.Element, t.NotNull = column.Element, t.NotNull || column.Required
		schema.Columns = append(schema.Columns, &pipeline.Column{Name: labelOf(column), Type: t})
	}
	return schema
}

// outsideJSON is the inverse of outsideSchema. It leaves out what that cannot say.
func outsideJSON(schema *pipeline.Schema) object {
	if schema.Series {
		return object{{"series", true}}
	}
	var columns []catalog.Column
	for _, known := range schema.Columns {
		column := catalog.Column{Name: string(known.Name), Kind: known.Type.Kind, Dtype: known.Type.Dtype, Zone: known.Type.Zone, Element: known.Type.Element}
		if _, column.Numbered = known.Name.Number(); column.Numbered {
			column.Name = known.Name.String()
		}
		if known.Type.Guessed {
			column.Kind, column.Dtype = pipeline.Unknown, ""
		}
		column.Drifts = driftsByDefault(column, true)
		columns = append(columns, column)
	}
	if schema.Open || slices.ContainsFunc(schema.Columns, func(column *pipeline.Column) bool { return column.Unsure }) {
		return nil
	}
	return tableJSON(&catalog.Table{Columns: columns}, true)
}
