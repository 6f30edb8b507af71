package catalog

import (
	"errors"
	"fmt"
	"slices"

	flatbuffers "github.com/google/flatbuffers/go"

	"magicpush/pipeline"
)

// flatTable is a table of Arrow's Schema.fbs, File.fbs or Message.fbs. Fields go by their position
// there. A bad offset panics, which Describe reports as a damaged file.
type flatTable struct{ flatbuffers.Table }

func flatRoot(data []byte) flatTable {
	return flatTable{flatbuffers.Table{Bytes: data, Pos: flatbuffers.GetUOffsetT(data)}}
}

func slot(field int) flatbuffers.VOffsetT { return flatbuffers.VOffsetT(4 + 2*field) }

func (t flatTable) offset(field int) flatbuffers.UOffsetT {
	return flatbuffers.UOffsetT(t.Offset(slot(field)))
}

func (t flatTable) has(field int) bool { return t.offset(field) != 0 }

func (t flatTable) text(field int) string {
	if !t.has(field) {
		return ""
	}
	return t.String(t.Pos + t.offset(field))
}

func (t flatTable) at(reference flatbuffers.UOffsetT) flatTable {
	return flatTable{flatbuffers.Table{Bytes: t.Bytes, Pos: t.Indirect(reference)}}
}

func (t flatTable) table(field int) flatTable { return t.at(t.Pos + t.offset(field)) }

func (t flatTable) tables(field int) []flatTable {
	if !t.has(field) {
		return nil
	}
	var tables []flatTable
	start := t.Vector(t.offset(field))
	for i := range t.VectorLen(t.offset(field)) {
		tables = append(tables, t.at(start+flatbuffers.UOffsetT(4*i)))
	}
	return tables
}

func (t flatTable) metadata(field int, key string) string {
	for _, pair := range t.tables(field) {
		if pair.text(0) == key {
			return pair.text(1)
		}
	}
	return ""
}

// Positions in Arrow's Schema and Field tables.
const (
	schemaFields, schemaMetadata = 1, 2

	fieldName, fieldNullable, fieldTypeTag, fieldType = 0, 1, 2, 3
	fieldDictionary, fieldChildren, fieldMetadata     = 4, 5, 6

	messageHeader = 2
)

// Tags of Arrow's Type union.
const (
	arrowInt, arrowFloat, arrowText, arrowBool    = 2, 3, 5, 6
	arrowDate, arrowTimestamp, arrowList          = 8, 10, 12
	arrowFixedList, arrowDuration                 = 16, 18
	arrowLargeText, arrowLargeList, arrowTextView = 20, 21, 24
	arrowBinaryView, arrowLargeListView           = 23, 26
)

var arrowUnits = [...]string{"s", "ms", "us", "ns"}

// storedColumn is a column as Arrow types it, before the pandas metadata has its say.
type storedColumn struct {
	Column
	// extension is set for an Arrow extension type, which any package may convert in its own way.
	extension bool
	// view is set when it is or holds one of Arrow's view types.
	view bool
	// large is set for text with offsets of 64 bits.
	large bool
}

// storedSchema is what a Parquet or Feather file says of itself.
type storedSchema struct {
	columns []storedColumn
	pandas  string
	rows    int64
	// writer names the program that wrote the file.
	writer string
}

// messageContent returns the Schema or RecordBatch of an encapsulated IPC message.
func messageContent(message []byte) (flatTable, error) {
	if len(message) < 12 {
		return flatTable{}, errors.New("the Arrow metadata is cut short")
	}
	// Since Arrow 0.15 a marker precedes the length.
	if flatbuffers.GetInt32(message) == -1 {
		message = message[4:]
	}
	return flatRoot(message[4:]).table(messageHeader), nil
}

func readArrowSchema(schema flatTable) storedSchema {
	stored := storedSchema{pandas: schema.metadata(schemaMetadata, "pandas")}
	for _, field := range schema.tables(schemaFields) {
		column := storedColumn{Column: arrowType(field)}
		column.Name = field.text(fieldName)
		column.Required = !field.GetBoolSlot(slot(fieldNullable), false)
		column.Drifts = len(field.tables(fieldChildren)) > 0 || column.TurnsWithNulls()
		if field.has(fieldDictionary) {
			column.Column = categoryOf(column.Column)
		}
		column.extension, column.view = field.metadata(fieldMetadata, "ARROW:extension:name") != "", holdsView(field, 0)
		column.large = field.GetUint8Slot(slot(fieldTypeTag), 0) == arrowLargeText
		stored.columns = append(stored.columns, column)
	}
	return stored
}

// arrowDtypes is Table.ArrowDtypes. pandas takes "string[pyarrow]" for another dtype, hence "utf8".
func (s storedSchema) arrowDtypes() map[string]string {
	names := map[string]string{"int64": "int64", "float64": "double", "str": "utf8"}
	dtypes := map[string]string{}
	for _, column := range s.columns {
		switch name := names[column.Dtype]; {
		case name == "" || column.extension || column.view:
		case column.large:
			dtypes[column.Name] = "large_string[pyarrow]"
		default:
			dtypes[column.Name] = name + "[pyarrow]"
		}
	}
	if len(dtypes) == 0 {
		return nil // as a recorded schema has it
	}
	return dtypes
}

// maxNesting ends the descent into a damaged schema whose fields contain themselves.
const maxNesting = 8

func holdsView(field flatTable, depth int) bool {
	tag := field.GetUint8Slot(slot(fieldTypeTag), 0)
	return tag >= arrowBinaryView && tag <= arrowLargeListView ||
		depth < maxNesting && slices.ContainsFunc(field.tables(fieldChildren), func(child flatTable) bool { return holdsView(child, depth+1) })
}

// TurnsWithNulls reports whether a stored column may hold a null that its dtype has no room for.
func (c Column) TurnsWithNulls() bool {
	return !c.Required && (c.Kind == pipeline.Int || c.Kind == pipeline.Bool) && pipeline.TypeOfDtype(c.Dtype).Logic != pipeline.NALogic
}

func categoryOf(values Column) Column {
	return Column{Name: values.Name, Kind: pipeline.Category, Dtype: "category", Element: values.Kind, Required: values.Required}
}

func arrowType(field flatTable) Column {
	details := field.table(fieldType)
	switch field.GetUint8Slot(slot(fieldTypeTag), 0) {
	case arrowInt:
		return intColumn(int(details.GetInt32Slot(slot(0), 0)), details.GetBoolSlot(slot(1), false))
	case arrowFloat:
		return floatColumn(16 << details.GetInt16Slot(slot(0), 0))
	case arrowText, arrowLargeText, arrowTextView:
		return textColumn
	case arrowBool:
		return boolColumn
	case arrowDate:
		return Column{Kind: pipeline.Date}
	case arrowTimestamp:
		return timeColumn(arrowUnits[details.GetInt16Slot(slot(0), 0)], details.text(1))
	case arrowDuration:
		return Column{Kind: pipeline.Duration, Dtype: "timedelta64[" + arrowUnits[details.GetInt16Slot(slot(0), 1)] + "]"}
	case arrowList, arrowLargeList, arrowFixedList:
		return Column{Kind: pipeline.List}
	}
	return Column{}
}

var (
	textColumn = Column{Kind: pipeline.Text, Dtype: "str"}
	boolColumn = Column{Kind: pipeline.Bool, Dtype: "bool"}
)

func intColumn(bits int, signed bool) Column {
	if signed {
		return Column{Kind: pipeline.Int, Dtype: fmt.Sprint("int", bits)}
	}
	return Column{Kind: pipeline.Int, Dtype: fmt.Sprint("uint", bits)}
}

func floatColumn(bits int) Column {
	return Column{Kind: pipeline.Float, Dtype: fmt.Sprint("float", bits)}
}

func timeColumn(unit, zone string) Column {
	return Column{Kind: pipeline.Time, Dtype: "datetime64[" + unit + "]", Zone: zone}
}
