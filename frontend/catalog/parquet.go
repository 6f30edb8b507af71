package catalog

import (
	"encoding/base64"
	"errors"
	"fmt"
	"os"

	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"magicpush/pipeline"
)

// parquetFooter leaves out the row groups, which are most of a footer, so the decoder skips them.
type parquetFooter struct {
	Schema   []format.SchemaElement `thrift:"2,required"`
	Rows     int64                  `thrift:"3,required"`
	Metadata []struct {
		Key   string `thrift:"1,required"`
		Value string `thrift:"2,optional"`
	} `thrift:"5,optional"`
	Writer string `thrift:"6,optional"`
}

// boundedReader refuses the list lengths and the nesting with which a damaged footer would exhaust
// memory or stack, since neither can be recovered from.
type boundedReader struct {
	thrift.BytesReader
	// pending counts the structs that are announced and not yet closed.
	pending int
}

const maxThriftItems = 1 << 18

var errThriftShape = errors.New("it is too long or too deeply nested")

func (r *boundedReader) ReadField() (thrift.Field, error) {
	field, err := r.BytesReader.ReadField()
	switch field.Type {
	case thrift.STRUCT:
		r.pending++
	case thrift.STOP:
		r.pending--
	}
	if r.pending > maxThriftItems || field.Type == thrift.SET || field.Type == thrift.MAP {
		return field, errThriftShape
	}
	return field, err
}

func (r *boundedReader) ReadList() (thrift.List, error) {
	list, err := r.BytesReader.ReadList()
	if list.Type == thrift.STRUCT {
		r.pending += int(list.Size)
	}
	if list.Size > maxThriftItems || list.Type == thrift.LIST || list.Type == thrift.SET || list.Type == thrift.MAP {
		return list, errThriftShape
	}
	return list, err
}

// Discard must stay visible: without it the decoder skips on a copy of the reader.
func (r *boundedReader) Discard(length int) (int, error) {
	return r.BytesReader.(interface{ Discard(int) (int, error) }).Discard(length)
}

func describeParquet(source Source) (*Table, error) {
	o := optionsOf(source)
	o.only("engine", "auto", "pyarrow")
	o.only("filesystem")
	o.only("to_pandas_kwargs")
	o.only("use_nullable_dtypes", false)
	asArrow := o.only("dtype_backend", "pyarrow") != nil
	if err := o.finish(); err != nil {
		return nil, err
	}
	if info, err := os.Stat(source.Path); err == nil && info.IsDir() {
		return describeParquetFolder(source.Path)
	}
	stored, err := readParquetFile(source.Path)
	if err != nil {
		return nil, err
	}
	table, err := stored.table()
	if err == nil && asArrow {
		table.ArrowDtypes = stored.arrowDtypes()
	}
	return table, err
}

func readParquetFooter[Footer any](path string) (footer Footer, err error) {
	file, err := openData(path)
	if err != nil {
		return footer, err
	}
	defer file.release()
	data, err := file.footer("PAR1", "unencrypted Parquet")
	if err != nil {
		return footer, err
	}
	reader := &boundedReader{BytesReader: new(thrift.CompactProtocol).NewReaderFromBytes(data)}
	if err := thrift.NewDecoder(reader).Decode(&footer); err != nil {
		return footer, fmt.Errorf("the Parquet footer is damaged: %w", err)
	}
	return footer, nil
}

func readParquetFile(path string) (storedSchema, error) {
	footer, err := readParquetFooter[parquetFooter](path)
	if err != nil {
		return storedSchema{}, err
	}
	stored := storedSchema{rows: footer.Rows, writer: footer.Writer}
	if stored.columns, err = parquetColumns(footer.Schema); err != nil {
		return stored, err
	}
	var arrowSchema string
	for _, pair := range footer.Metadata {
		switch pair.Key {
		case "pandas":
			stored.pandas = pair.Value
		case "ARROW:schema":
			arrowSchema = pair.Value
		}
	}
	if arrowSchema != "" {
		err = stored.restoreArrowTypes(arrowSchema)
	}
	return stored, err
}

// parquetColumns picks the root's children from the schema tree, which is stored depth first.
func parquetColumns(elements []format.SchemaElement) ([]storedColumn, error) {
	var columns []storedColumn
	descendants := 0
	for _, element := range elements[min(1, len(elements)):] {
		if descendants > 0 {
			descendants += int(element.NumChildren.V) - 1
			continue
		}
		descendants = int(element.NumChildren.V)
		column := parquetType(element)
		repeated := element.RepetitionType.V == format.Repeated
		if repeated {
			column = Column{Kind: pipeline.List}
		}
		column.Name = element.Name
		column.Required = element.RepetitionType.V == format.Required
		column.Drifts = descendants > 0 || repeated || column.TurnsWithNulls()
		columns = append(columns, storedColumn{Column: column})
	}
	if len(elements) == 0 || descendants != 0 || len(columns) != int(elements[0].NumChildren.V) {
		return nil, errors.New("the Parquet schema is damaged")
	}
	return columns, nil
}

func parquetType(element format.SchemaElement) Column {
	switch logical := element.LogicalType.Value.(type) {
	case nil:
	case *format.StringType:
		return textColumn
	case *format.IntType:
		return intColumn(int(logical.BitWidth), logical.IsSigned)
	case *format.Float16Type:
		return floatColumn(16)
	case *format.DateType:
		return Column{Kind: pipeline.Date}
	case *format.ListType:
		return Column{Kind: pipeline.List}
	case *format.TimestampType:
		unit := map[string]string{"MILLIS": "ms", "MICROS": "us", "NANOS": "ns"}[logical.Unit.String()]
		if logical.IsAdjustedToUTC {
			return timeColumn(unit, "UTC")
		}
		return timeColumn(unit, "")
	default:
		return Column{}
	}
	if element.ConvertedType.Valid {
		return convertedTypes[element.ConvertedType.V]
	}
	if element.Type.Valid {
		return physicalTypes[element.Type.V]
	}
	return Column{}
}

// convertedTypes leaves out timestamps, whose zone depends on the reader's version.
var convertedTypes = map[deprecated.ConvertedType]Column{
	deprecated.UTF8: textColumn, deprecated.Date: {Kind: pipeline.Date}, deprecated.List: {Kind: pipeline.List},
	deprecated.Int8: intColumn(8, true), deprecated.Int16: intColumn(16, true),
	deprecated.Int32: intColumn(32, true), deprecated.Int64: intColumn(64, true),
	deprecated.Uint8: intColumn(8, false), deprecated.Uint16: intColumn(16, false),
	deprecated.Uint32: intColumn(32, false), deprecated.Uint64: intColumn(64, false),
}

var physicalTypes = map[format.Type]Column{
	format.Boolean: boolColumn, format.Int32: intColumn(32, true), format.Int64: intColumn(64, true),
	format.Int96: timeColumn("ns", ""), format.Float: floatColumn(32), format.Double: floatColumn(64),
}

// restoreArrowTypes adds what Parquet cannot say: zones, durations, dictionaries and extension types.
func (s *storedSchema) restoreArrowTypes(encoded string) error {
	message, err := base64.StdEncoding.DecodeString(encoded)
	if err != nil {
		return fmt.Errorf("the Arrow schema is damaged: %w", err)
	}
	schema, err := messageContent(message)
	if err != nil {
		return err
	}
	original := readArrowSchema(schema)
	if len(original.columns) != len(s.columns) {
		return errors.New("the Arrow schema and the Parquet schema list different columns")
	}
	s.pandas = original.pandas
	for i, was := range original.columns {
		column := &s.columns[i]
		column.extension, column.view, column.large = was.extension, was.view, was.large
		switch {
		case was.Kind == pipeline.Time && column.Zone != "" && was.Zone != "":
			column.Zone = was.Zone
		case was.Kind == pipeline.Duration && column.Dtype == "int64":
			column.Kind, column.Dtype, column.Drifts = was.Kind, was.Dtype, false
		case was.Kind == pipeline.Category && column.Kind == pipeline.Text:
			column.Column = categoryOf(column.Column)
		case was.Kind == pipeline.Category && column.Kind == pipeline.Time:
			column.extension = true // the zone is not restored through a dictionary
		}
	}
	return nil
}
