package reader

import (
	"slices"
	"strconv"
	"strings"

	"magicpush/frontend/catalog"
	"magicpush/pipeline"
	"magicpush/pipeline/ops"
)

func nameOfColumn(column catalog.Column) pipeline.Name {
	if number, err := strconv.Atoi(column.Name); err == nil && column.Numbered {
		return pipeline.Numbered(number)
	}
	return pipeline.Name(column.Name)
}

// sampled is the type of a column of a text file, whose kind a later row can overturn.
func sampled(kind pipeline.Kind) pipeline.Type {
	t := pipeline.Type{Kind: kind, Logic: pipeline.NaNLogic, Plain: true, NeverNone: true, Guessed: true}
	switch {
	case kind == pipeline.Text:
		t.Dtype = "str"
	case kind.Numeric():
		t.Kind = pipeline.Number
	}
	return t
}

func typeOfColumn(column catalog.Column, format catalog.Format) pipeline.Type {
	if column.Dtype == "" && (format == catalog.CSV || format == catalog.Excel) {
		t := sampled(column.Kind)
		t.Plain = format == catalog.CSV || column.Kind != pipeline.Unknown
		t.FineTimes, t.MayBeObjects = column.FineTimes, column.Kind == pipeline.Unknown
		t.MayMix = format == catalog.Excel && t.Kind != pipeline.Text
		return t
	}
	t := pipeline.TypeOfDtype(column.Dtype)
	if t.Kind == pipeline.Unknown {
		t = pipeline.TypeOf(column.Kind)
		t.Dtype, t.NotNull, t.MayBeObjects = "", false, column.Kind == pipeline.Unknown
	}
	t.Zone, t.Element, t.FineTimes = column.Zone, column.Element, column.FineTimes
	t.Guessed = format.IsSQL() && t.Kind.Numeric() // no rows, or nulls alone, give objects
	t.MayMix = t.Guessed && format == catalog.SQLite
	if format == catalog.PostgreSQL && (t.Kind == pipeline.Time || t.Kind == pipeline.Bool) {
		t.Guessed, t.MayBeObjects = true, true
	}
	switch {
	case column.Required && t.Kind != pipeline.Float:
		t.NotNull = true
	case column.Drifts && t.Kind == pipeline.Bool:
		t.Dtype, t.NotNull = "", false
	case column.Drifts || t.NotNull && format.IsSQL():
		t = t.Padded()
	}
	return t
}

// DeclaredSchema is the frame that magicpush.yaml declares for a parameter.
func DeclaredSchema(declared *catalog.Table) *pipeline.Schema {
	l := &loader{Call: &Call{}, read: &ops.Read{}, described: declared}
	l.start()
	l.schema.UniqueLabels = false
	if len(declared.Index) == 0 {
		l.schema.Index = []*pipeline.Column{{}}
	}
	return l.schema
}

func storedAs(column catalog.Column, t pipeline.Type) ops.Stored {
	stored := ops.Stored{Drifts: column.Drifts, Compared: column.Kind}
	if column.Kind == pipeline.Category {
		stored.Compared = column.Element
	}
	dtype := strings.ToLower(column.Dtype)
	stored.Narrow = stored.Compared == pipeline.Int && !strings.HasPrefix(dtype, "int64") && column.Kind != pipeline.Category
	stored.Filterable = !column.Numbered && (t.Plain || t.Kind == pipeline.Category) && !strings.HasPrefix(dtype, "uint") &&
		slices.Contains([]pipeline.Kind{pipeline.Int, pipeline.Float, pipeline.Bool, pipeline.Text, pipeline.Time, pipeline.Date}, stored.Compared)
	return stored
}
