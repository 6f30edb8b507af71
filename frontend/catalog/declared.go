package catalog

import (
	"database/sql"
	"errors"
	"fmt"
	"strings"

	"github.com/parquet-go/parquet-go/format"

	"magicpush/pipeline"
)

// DeclaredColumn is a column as SQL sees it. Type is PostgreSQL's name, or empty where it has none.
type DeclaredColumn struct {
	Name, Type string
	Required   bool
}

var sqlNames = map[pipeline.Kind]string{
	pipeline.Int: "int8", pipeline.Float: "float8", pipeline.Bool: "bool", pipeline.Text: "text",
	pipeline.Category: "text", pipeline.Date: "date", pipeline.Time: "timestamp", pipeline.Duration: "interval",
}

// DeclaredParquet lists the stored columns of a Parquet file, whatever pandas makes of them, and counts its rows.
func DeclaredParquet(path string) (columns []DeclaredColumn, rows int64, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("the file is damaged: %v", cause)
		}
	}()
	stored, err := readParquetFile(path)
	if err != nil {
		return nil, 0, err
	}
	footer, err := readParquetFooter[parquetFooter](path)
	special := map[string]string{}
	for _, element := range footer.Schema {
		switch logical := element.LogicalType.Value.(type) {
		case *format.DecimalType:
			special[element.Name] = fmt.Sprintf("numeric(%d,%d)", logical.Precision, logical.Scale)
		case *format.NullType:
			special[element.Name] = "text"
		}
	}
	for _, column := range stored.columns {
		name := sqlNames[column.Kind]
		switch {
		case column.Kind == pipeline.Unknown && !column.Drifts:
			name = special[column.Name]
		case column.Kind == pipeline.Int && !strings.HasSuffix(column.Dtype, "64") && column.Dtype != "uint32":
			name = "int4"
		}
		columns = append(columns, DeclaredColumn{column.Name, name, column.Required})
	}
	return columns, stored.rows, err
}

// DeclaredSQLite lists the columns of a table or view, by the types that it declares, and guesses its rows.
func DeclaredSQLite(path, table string) (columns []DeclaredColumn, rows int64, err error) {
	address, err := readOnlyAddress(path)
	if err != nil {
		return nil, 0, err
	}
	db, err := sql.Open("sqlite", address)
	if err != nil {
		return nil, 0, err
	}
	defer func() { _ = db.Close() }()
	found, err := db.Query(`SELECT name, upper(type), "notnull" FROM pragma_table_xinfo(?) WHERE hidden <> 1`, table)
	if err != nil {
		return nil, 0, err
	}
	for found.Next() {
		var column DeclaredColumn
		if err := found.Scan(&column.Name, &column.Type, &column.Required); err != nil {
			return nil, 0, errors.Join(err, found.Close())
		}
		column.Type = sqliteTypeName(column.Type)
		columns = append(columns, column)
	}
	if err := errors.Join(found.Err(), found.Close()); err != nil || columns != nil {
		return columns, lastRowID(db, table), err
	}
	return nil, 0, fmt.Errorf("it has no table %s", quotedSQLName(table))
}

func sqliteTypeName(declared string) string {
	switch {
	case declared == "DATE":
		return "date"
	case declared == "DATETIME" || declared == "TIMESTAMP":
		return "timestamp"
	case strings.HasPrefix(declared, "BOOL"):
		return "bool"
	case strings.HasPrefix(declared, "NUMERIC") || strings.HasPrefix(declared, "DECIMAL"):
		return "numeric"
	}
	return sqlNames[affinityColumn(declared).Kind]
}
