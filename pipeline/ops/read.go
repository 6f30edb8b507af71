package ops

import (
	"slices"

	"magicpush/pipeline"
)

// Stored is what a file's schema says of a column, beyond its type.
type Stored struct {
	// Drifts is set when a null among the loaded rows changes the dtype.
	Drifts bool
	// Filterable is set when the reader compares the column's values as pandas does.
	Filterable bool
	// Narrow is set for ints of under 64 bits, to which the reader would cast a list.
	Narrow bool
	// Compared is the kind that the reader sees, which for a category is that of its values.
	Compared pipeline.Kind
	// Witnessed is set when the rows that a Server adds keep the dtype, and Coerced when a time may load as NaT.
	Witnessed, Coerced bool
}

// Read loads a table.
type Read struct {
	// Function is the pandas reader, such as "read_csv".
	Function string
	// Args are the script's own arguments, or nil where it computes some in ways that a plan cannot hold.
	Args []pipeline.Parameter
	// Path names the source in messages.
	Path string
	// Loads is what the script's own call gives.
	Loads  *pipeline.Schema
	Stored map[pipeline.Name]Stored
	// NoPruning and NoFiltering say why the reader cannot take columns or rows. Empty means that it can.
	NoPruning, NoFiltering string
	// Bounded is set when the script passes its filters only while their bounds are small.
	Bounded bool
	// Lenient is set when the reader can be given names that the file may not have.
	Lenient bool
	// StoredLabels is set when the row labels come from the file, and not from counting rows.
	StoredLabels bool
	// Applies is a mask that the script's own arguments already apply, or nil.
	Applies *pipeline.Expr
	// Keeps are the columns that the call's other arguments name, so that they must be loaded.
	Keeps []pipeline.Name
	// IndexColumns are the stored columns that become the labels, and that a list of columns must name too.
	IndexColumns []pipeline.Name
	// ChecksLines is set for a CSV reader, which rejects a line with too many fields unless it is given a list of
	// columns. With ListsAlready it has one, and with SkipsBadLines a list would let such lines back in.
	ChecksLines, ListsAlready, SkipsBadLines bool
	// CanSkip is set when the reader takes SkipDtype, and OneDtype when it is given one dtype for all columns.
	CanSkip, OneDtype bool
	// Glimpsed is set when Loads is open, but lists the columns that the files have today.
	Glimpsed bool
	// Skipped are the columns that have SkipDtype already, and Validated those whose dtype rejects a misplaced field.
	Skipped, Validated []pipeline.Name
	// Repeats gives, for a column such as "a.1", the one whose dtype it may take.
	Repeats map[pipeline.Name]pipeline.Name
	// Server is set for PostgreSQL.
	Server *Server
	// Scan is set for a table of a SQL query, whose reader is not one of pandas'.
	Scan *Scan
	// Described is the front end's note of what the source holds, or nil.
	Described any
	// Knows is as in Slot.
	Knows func(value *pipeline.Expr) bool

	// Columns are the columns to load or, with Except, to leave out.
	Columns []pipeline.Name
	Except  bool
	// MayLack is set when the file may lack some of Columns.
	MayLack bool
	// Unchecked is set when the list is given to a reader which ChecksLines.
	Unchecked bool
	// AnyOrder is set when a Server may give the rows in another order.
	AnyOrder bool
	// Filter is the rows to load, or nil for all.
	Filter *pipeline.Expr
}

func (r *Read) Title() string { return r.Function }

func (r *Read) Traits(*pipeline.Node) pipeline.Traits {
	return tame | pipeline.Remote.When(r.Server != nil || r.Scan.InDatabase()) | pipeline.Declares.When(r.Scan != nil)
}

func (r *Read) Exprs() []*pipeline.Expr { return append(valuesOf(r.Args), present(r.Filter)...) }

func (*Read) Cost() int { return pipeline.CostText }

// SQL reports whether the source is a database.
func (r *Read) SQL() bool {
	return r.Function == "read_sql" || r.Function == "read_sql_query" || r.Server != nil
}

func (r *Read) Derive([]*pipeline.Schema) *pipeline.Schema {
	out := r.Loads.Clone()
	if r.Columns != nil {
		out.Columns = slices.DeleteFunc(slices.Clone(out.Columns), func(c *pipeline.Column) bool { return slices.Contains(r.Columns, c.Name) == r.Except })
	}

	return out
}

func (*Read) Requires(*pipeline.Node, pipeline.Required) []pipeline.Required { return nil }

func (*Read) Class(*pipeline.Node) pipeline.Class { return pipeline.Barrier{Why: "it is the source"} }

// Hazards lists what the rows that a filter in the reader skips could decide.
func (r *Read) Hazards(n *pipeline.Node, out pipeline.Required) []pipeline.Hazard {
	var hazards []pipeline.Hazard
	if !r.StoredLabels {
		hazards = renumbers(out, "a filter in the reader")
	}
	hazards = append(hazards, LevelHazards(n, out)...)
	for _, column := range r.Loads.Columns {
		var disturbs pipeline.Use
		var repair *pipeline.Repair
		if stored := r.Stored[column.Name]; stored.Drifts && !r.SQL() && column.Name.IsText() && (stored.Compared == pipeline.Int || stored.Compared == pipeline.Bool) {
			repair = pipeline.Witness(pipeline.Fn("isna", pipeline.Col(column.Name)))
		}
		switch t := column.Type; {
		case r.Stored[column.Name].Witnessed:
		case r.Server != nil:
			disturbs = pipeline.UseAll
		case r.Stored[column.Name].Drifts && t.Kind.Numeric() && !r.SQL():
			disturbs = pipeline.UseDigits | pipeline.UseDtype
		case r.Stored[column.Name].Drifts:
			disturbs = pipeline.UseRepresentation
		case r.SQL() && t.NotNull:
			disturbs = pipeline.UseKind | pipeline.UseDtype // no rows give objects
		case r.SQL():
			disturbs = pipeline.UseForm | pipeline.UseKind | pipeline.UseDtype // and so do nulls alone
		case t.Kind == pipeline.Category:
			disturbs = pipeline.UseCategories
		}
		hazards = append(hazards, pipeline.DtypeHazard(out.Of(column.Name), disturbs, "the rows that are loaded decide the dtype of "+column.Name.String(), repair)...)
	}
	for i := range r.Loads.Index {
		if r.Stored[pipeline.Level(i)].Drifts {
			hazards = append(hazards, pipeline.DtypeHazard(out.Labels, pipeline.UseRepresentation, "the rows that are loaded decide the dtype of the index", nil)...)
		}
	}
	return hazards
}

// ReadsNullable reports whether a step loads columns of nullable dtypes.
func ReadsNullable(n *pipeline.Node) bool {
	read, ok := n.Op.(*Read)
	return ok && slices.ContainsFunc(read.Args, func(arg pipeline.Parameter) bool { return arg.Name == "dtype_backend" })
}
