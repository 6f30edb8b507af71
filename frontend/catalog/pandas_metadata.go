package catalog

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"magicpush/pipeline"
)

// pandasMetadata is the note that pandas leaves in a Parquet or Feather file to restore its frame.
type pandasMetadata struct {
	// IndexColumns holds field names, or one object that describes a range.
	IndexColumns []any         `json:"index_columns"`
	LabelLevels  []pandasField `json:"column_indexes"`
	Columns      []pandasField `json:"columns"`
}

type pandasField struct {
	Name       any    `json:"name"`
	FieldName  string `json:"field_name"`
	PandasType string `json:"pandas_type"`
	NumpyType  string `json:"numpy_type"`
	Metadata   struct {
		Timezone string `json:"timezone"`
	} `json:"metadata"`
}

// table is the frame that pyarrow makes of the stored columns.
func (s storedSchema) table() (*Table, error) {
	var metadata pandasMetadata
	if s.pandas != "" {
		if err := json.Unmarshal([]byte(s.pandas), &metadata); err != nil {
			return nil, fmt.Errorf("the pandas metadata is damaged: %w", err)
		}
	}
	numberedLabels, err := metadata.numberedLabels()
	if err != nil {
		return nil, err
	}
	notes := make(map[string]pandasField, len(metadata.Columns))
	for _, note := range metadata.Columns {
		if note.FieldName == "" {
			note.FieldName, _ = note.Name.(string)
		}
		notes[note.FieldName] = note
	}
	table := &Table{Rows: max(s.rows, 0)}
	if slices.ContainsFunc(s.columns, func(c storedColumn) bool { return c.view }) {
		table.Unfilterable = "pyarrow cannot filter a table with a column of string_view or another view type"
	} else if strings.HasPrefix(s.writer, "fastparquet") {
		table.Unfilterable = "fastparquet wrote the file, and its filters= only skips row groups"
	}
	for _, stored := range s.columns {
		if slices.Contains(metadata.IndexColumns, any(stored.Name)) {
			continue
		}
		note, noted := notes[stored.Name]
		column := note.restore(stored)
		if noted && label(note.Name).Name != stored.Name {
			return nil, fmt.Errorf("the pandas metadata gives column %q another label", stored.Name)
		}
		_, notNumber := strconv.ParseInt(column.Name, 10, 64)
		if _, number := note.Name.(float64); numberedLabels && notNumber != nil || number && !numberedLabels {
			return nil, fmt.Errorf("the pandas metadata disagrees on whether label %q is a number", column.Name)
		}
		column.Numbered = numberedLabels
		table.Columns = append(table.Columns, column)
	}
	for _, level := range metadata.IndexColumns {
		if span, ok := level.(map[string]any); ok {
			table.RangeName = label(span["name"]).Name
		} else if at := slices.IndexFunc(s.columns, func(c storedColumn) bool { return level == c.Name }); at >= 0 {
			table.Index = append(table.Index, notes[s.columns[at].Name].restoreLevel(s.columns[at]))
		}
	}
	if err := repeatedName(table.Columns); err != nil {
		return nil, err
	}
	return table, nil
}

func (m pandasMetadata) numberedLabels() (bool, error) {
	if len(m.LabelLevels) == 0 {
		return false, nil
	}
	if len(m.LabelLevels) > 1 {
		return false, errors.New("the column labels have several levels")
	}
	switch level := m.LabelLevels[0]; level.PandasType {
	case "unicode", "string", "str", "mixed", "mixed-integer", "empty", "object":
		return false, nil
	case "int64", "int32":
		return true, nil
	default:
		return false, fmt.Errorf("the column labels are of type %s", level.PandasType)
	}
}

func label(name any) Column {
	if number, ok := name.(float64); ok {
		return numbered(int64(number))
	}
	text, _ := name.(string)
	return Column{Name: text}
}

var maskedKinds = map[string]pipeline.Kind{
	"Int8": pipeline.Int, "Int16": pipeline.Int, "Int32": pipeline.Int, "Int64": pipeline.Int,
	"UInt8": pipeline.Int, "UInt16": pipeline.Int, "UInt32": pipeline.Int, "UInt64": pipeline.Int,
	"Float32": pipeline.Float, "Float64": pipeline.Float, "boolean": pipeline.Bool, "string": pipeline.Text,
}

// restore applies the dtype that the column had when it was written.
func (f pandasField) restore(stored storedColumn) Column {
	column := stored.Column
	opaque := Column{Name: column.Name, Required: column.Required, Drifts: column.Drifts, Partition: column.Partition}
	written := f.NumpyType
	switch {
	case stored.extension:
		return opaque
	case column.Kind == pipeline.Category && (written == "string" || written == "category"):
	case maskedKinds[written] != pipeline.Unknown:
		if maskedKinds[written] != column.Kind {
			return opaque
		}
		column.Dtype, column.Drifts = written, false
	case strings.HasSuffix(written, "[pyarrow]"):
		if column.Kind == pipeline.Category || column.Kind == pipeline.List || column.Kind == pipeline.Unknown {
			return opaque
		}
		column.Dtype, column.Drifts = written, false
		if written == "string[pyarrow]" { // pandas reads this spelling as its own string dtype
			column.Dtype = "string"
		}
	case !isPlainDtype(written):
		return opaque
	case f.PandasType == "datetimetz" && column.Kind == pipeline.Time:
		if zone := f.Metadata.Timezone; zone != "" && zone != column.Zone {
			column.Dtype, column.Zone = "datetime64[ns]", zone
		}
	}
	return column
}

// restoreLevel is restore for the index, to which pyarrow gives no extension dtypes.
func (f pandasField) restoreLevel(stored storedColumn) Column {
	column := f.restore(stored)
	if !isPlainDtype(f.NumpyType) {
		column = Column{Required: stored.Required, Drifts: stored.Drifts, Partition: stored.Partition}
	}
	name := label(f.Name)
	column.Name, column.Numbered = name.Name, name.Numbered
	if column.Name == stored.Name && strings.HasPrefix(column.Name, "__index_level_") {
		column.Name = ""
		// pandas' own row numbers have no nulls.
		column.Drifts = column.Drifts && f.NumpyType != column.Dtype
	}
	if column.Name != stored.Name {
		column.Field = stored.Name
	}
	return column
}

func isPlainDtype(dtype string) bool {
	family, _, _ := strings.Cut(dtype, "[")
	plain := []string{"", "object", "str", "bool", "int", "uint", "float", "datetime", "timedelta"}
	return slices.Contains(plain, strings.TrimRight(family, "0123456789")) && !strings.HasSuffix(dtype, "[pyarrow]")
}
