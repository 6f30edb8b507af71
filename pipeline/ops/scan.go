package ops

import (
	"math"
	"slices"
	"strings"

	"magicpush/pipeline"
)

// Scan is a table of a SQL query. Its reader gives each column the dtype of its declared type, or fails.
type Scan struct {
	// Format is "parquet", "csv", "sqlite" or "postgresql".
	Format string
	// Location is a path or a glob. For PostgreSQL it names the environment variable that holds the URL.
	Location string
	// Table is the name of a database's table, after its schema if it has one.
	Table []string
	CSV
	Columns []pipeline.Declared
	// Rows is a rough count, or 0.
	Rows int64
}

// CSV is how a text file is laid out.
type CSV struct {
	Delimiter, Null string
	Header          bool
}

// ScanFormats lists the values of Scan.Format.
var ScanFormats = []string{"parquet", "csv", "sqlite", "postgresql"}

// Reader is the step that loads the whole table.
func (s *Scan) Reader() *Read {
	r := &Read{Function: "scan", Path: s.Location, Scan: s, Loads: pipeline.DeclaredSchema(s.Columns)}
	if s.InDatabase() {
		r.Path = strings.Join(s.Table, ".")
	}
	r.Stored = map[pipeline.Name]Stored{}
	for _, column := range r.Loads.Columns {
		r.Stored[column.Name] = Stored{Filterable: true, Compared: column.Type.Kind}
	}
	return r
}

// InDatabase reports whether the rows come through a driver, one by one.
func (s *Scan) InDatabase() bool { return s != nil && s.Table != nil }

// scanTest is Test for a Scan.
func (r *Read) scanTest(test *pipeline.Expr, negated bool) *pipeline.Expr {
	kind := test.Args[0].TypeIn(r.Loads).Kind
	fits := func(value *pipeline.Expr) bool { return isScanValue(kind, value) }
	// Parquet's statistics ignore NaN, so floats take only the tests that it fails.
	exact := kind == pipeline.Int || kind == pipeline.Text
	var ok bool
	switch {
	case test.Is("isna") || test.Is("notna"):
		ok = !negated && kind != pipeline.Float && kind != pipeline.Duration
	case test.Is("isin") && test.Args[1].Form == pipeline.Members:
		set := test.Args[1]
		member := set.Node.Schema.Type(pipeline.Name(set.Name))
		ok = exact && !negated && member.Kind == kind
	case test.Is("isin"):
		set := test.Args[1]
		ok = exact && set.Form == pipeline.Collection && set.Name == "list" &&
			!slices.ContainsFunc(set.Args, func(item *pipeline.Expr) bool { return !fits(item) })
	case test.IsComparison():
		ok = !negated && fits(test.Args[1]) && (exact || !test.Is("!="))
	}
	switch {
	case !ok:
		return pipeline.True
	case negated:
		return pipeline.Not(test)
	}
	return test
}

func isScanValue(kind pipeline.Kind, value *pipeline.Expr) bool {
	switch constant := value.Value.(type) {
	case bool:
		return kind == pipeline.Bool
	case int64:
		return kind == pipeline.Int || kind == pipeline.Float && math.Abs(float64(constant)) < pipeline.ExactLimit
	case float64:
		return kind == pipeline.Float && !math.IsNaN(constant)
	case string:
		return kind == pipeline.Text && !strings.ContainsRune(constant, 0)
	}
	_, isInstant := pipeline.Instant(value)
	return kind == pipeline.Time && isInstant && value.Name == "pandas.Timestamp"
}

// declared reports whether a step's rows come from a source of a SQL query, so that no rows decide its dtypes.
func declared(n *pipeline.Node) bool {
	for len(n.Inputs) > 0 {
		n = n.Inputs[0]
	}
	return n.Is(pipeline.Declares)
}
