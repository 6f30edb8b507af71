package reader

import (
	"cmp"
	"slices"
	"strings"

	"magicpush/frontend/catalog"
	"magicpush/frontend/python/scalar"
	"magicpush/frontend/words"
	"magicpush/pipeline"
	"magicpush/pipeline/ops"
)

// loader works out the table that a reader's arguments make of a source.
type loader struct {
	*Call
	read      *ops.Read
	described *catalog.Table
	schema    *pipeline.Schema
}

// keepsAll rules out edits of the call.
func (l *loader) keepsAll(why string) {
	l.keepsColumns(why)
	if l.read.NoFiltering == "" {
		l.read.NoFiltering = why
	}
}

func (l *loader) keepsColumns(why string) {
	if l.read.NoPruning == "" {
		l.read.NoPruning = why
	}
}

// giveUp is for an argument that changes the columns in a way that is not known.
func (l *loader) giveUp(parameter string) {
	l.schema, l.read.Stored = pipeline.Unmodelled(), nil
	l.keepsAll("magicpush cannot follow its " + parameter + " argument")
}

func (l *loader) start() {
	text := l.Format == catalog.CSV || l.Format == catalog.Excel
	l.schema = &pipeline.Schema{Index: pipeline.Positions()}
	if l.described == nil {
		l.schema.Open = true
		if l.Format == catalog.CSV {
			l.schema.Rest, l.schema.Columns = sampled(pipeline.Unknown), slices.Clone(l.glimpsed)
			l.read.Glimpsed = l.glimpsed != nil
		} else if !text && !l.Format.IsSQL() {
			l.schema.Index = nil
		}
		return
	}
	l.schema.UniqueLabels = true
	l.read.Stored = map[pipeline.Name]ops.Stored{}
	l.read.NoFiltering = l.described.Unfilterable
	for _, column := range l.described.Columns {
		if l.Format == catalog.Parquet || l.Format == catalog.Feather {
			column.Drifts = column.Drifts || column.TurnsWithNulls() // pandas' metadata may be that of a first chunk
		}
		name, t := nameOfColumn(column), typeOfColumn(column, l.Format)
		l.schema.Columns = append(l.schema.Columns, &pipeline.Column{Name: name, Type: t})
		// Only pandas' metadata makes ints nullable, and another writer of the file leaves that out.
		column.Drifts = column.Drifts || l.Format == catalog.Parquet && column.Kind == pipeline.Int && !column.Required
		l.read.Stored[name] = storedAs(column, t)
	}
	if l.described.RangeName != "" {
		l.schema.Index[0].Name = pipeline.Name(l.described.RangeName)
		l.read.NoFiltering = "a filter in the reader loses the name of the index"
	}
	if len(l.described.Index) == 0 || text && (l.Args["index_col"] != nil || l.Given("usecols")) {
		return
	}
	l.schema.Index, l.schema.UniqueLabels, l.read.StoredLabels = nil, false, true
	for _, level := range l.described.Index {
		l.schema.Index = append(l.schema.Index, &pipeline.Column{Name: nameOfColumn(level), Type: typeOfColumn(level, l.Format)})
		if l.read.Stored[pipeline.Level(len(l.schema.Index)-1)] = (ops.Stored{Drifts: level.Drifts}); level.Kind == pipeline.Category {
			l.read.NoFiltering = "the rows that are loaded decide the dtype of the index"
		}
		if l.Format == catalog.Feather {
			l.read.IndexColumns = append(l.read.IndexColumns, pipeline.Name(cmp.Or(level.Field, level.Name)))
		}
	}
	if text {
		l.keepsAll("its rows have more fields than its header has names")
	}
}

func (l *loader) load() {
	l.start()
	followed := true
	for _, step := range []struct {
		parameter string
		apply     func(*pipeline.Expr) bool
	}{
		{"names", l.names}, {"dtype_backend", l.backend}, {"filters", l.filters}, {l.Columns, l.selection}, {"dtype", l.dtypes},
		{"converters", l.converters}, {"parse_dates", l.dates}, {"index_col", l.index},
	} {
		if l.Given(step.parameter) && !step.apply(l.Args[step.parameter]) {
			l.giveUp(step.parameter)
			followed = false
			break
		}
	}
	if l.Format == catalog.PostgreSQL && followed {
		l.server()
	}
	if missing := l.Args["na_values"]; missing != nil && missing.Name == "dict" {
		for pair := range slices.Chunk(missing.Args, 2) {
			if pair[0].PyTypes != pipeline.PyText {
				l.keepsColumns("its na_values argument counts columns")
			}
		}
	}
	if l.described == nil && l.Format == catalog.Feather && !l.Given(l.Columns) {
		l.keepsColumns("with its columns unknown, it is not known whether columns= would drop a stored index")
	}
	if l.described == nil && l.Args["header"] != nil && l.Args["header"].IsNull() {
		l.keepsColumns("with its columns unknown, it is not known how many columns there are")
	}
	if l.Format == catalog.Parquet || l.Format == catalog.Feather {
		for name := range l.Args {
			if !slices.Contains(l.Ordered, name) && !words.In(name, "filters dtype_backend storage_options use_threads") {
				l.giveUp(name)
			}
		}
	}
	l.csvChecks()
	l.read.Loads = l.schema
}

// namesIn reads a name or a list of names.
func namesIn(e *pipeline.Expr) ([]pipeline.Name, bool) {
	items := []*pipeline.Expr{e}
	if e.Form == pipeline.Collection && e.Name != "dict" {
		items = e.Args
	}
	var names []pipeline.Name
	for _, item := range items {
		name, ok := Label(item)
		if !ok || slices.Contains(names, name) {
			return nil, false
		}
		names = append(names, name)
	}
	return names, true
}

// byName turns the ints of a list, which count columns, into names.
func (l *loader) byName(names []pipeline.Name) ([]pipeline.Name, bool) {
	named := slices.Clone(names)
	for i, name := range names {
		if position, counts := name.Number(); counts {
			if l.schema.Open || l.described == nil || position < 0 || position >= len(l.schema.Columns) {
				return nil, false
			}
			named[i] = l.schema.Columns[position].Name
		}
	}
	return named, true
}

func (l *loader) names(e *pipeline.Expr) bool {
	if l.described == nil {
		l.keepsColumns("with its columns unknown, it is not known whether names covers every field")
	}
	return true
}

// retype changes the type of every column.
func (l *loader) retype(change func(pipeline.Name, pipeline.Type) pipeline.Type) {
	for i, column := range l.schema.Columns {
		t := change(column.Name, column.Type)
		t.FineTimes = column.Type.FineTimes
		l.schema.Columns[i] = &pipeline.Column{Name: column.Name, Type: t, Unsure: column.Unsure}
	}
	l.schema.Rest = change("", l.schema.Rest)
}

// setType gives one column a type, if the source has it.
func (l *loader) setType(name pipeline.Name, t pipeline.Type) {
	if l.schema.Has(name) {
		t.FineTimes = l.schema.Type(name).FineTimes
		l.schema = l.schema.With(name, t)
	} else if l.schema.Open {
		l.schema = l.schema.Without(name)
		l.schema.Columns = append(l.schema.Columns, &pipeline.Column{Name: name, Type: t, Unsure: true})
	}
	if stored, ok := l.read.Stored[name]; ok {
		stored.Filterable = false
		l.read.Stored[name] = stored
	}
}

func (l *loader) backend(e *pipeline.Expr) bool {
	l.retype(func(name pipeline.Name, t pipeline.Type) pipeline.Type {
		if stored, ok := l.read.Stored[name]; ok && !l.Format.IsSQL() {
			stored.Drifts = stored.Drifts && t.Kind == pipeline.List
			if l.read.Stored[name] = stored; stored.Compared == pipeline.Int && t.Kind == pipeline.Number {
				t.Kind = pipeline.Int
			}
		}
		t.Dtype, t.NeverNone, t.Logic = "", false, pipeline.NALogic
		hasMaskedDtype := t.Kind.Numeric() || t.Kind == pipeline.Text || t.Kind == pipeline.Bool
		if !scalar.Is(e, "pyarrow") && !hasMaskedDtype || t.Kind == pipeline.Category || t.Guessed {
			t.Logic = pipeline.EitherLogic
		} else if t.Kind == pipeline.Date && l.Format == catalog.Parquet {
			t.Dtype = "date32[day][pyarrow]" // Parquet has no other dates
		} else if scalar.Is(e, "pyarrow") && l.described != nil && t.Kind != pipeline.Unknown && name.IsText() {
			t.Dtype = l.described.ArrowDtypes[string(name)]
		}
		return t
	})
	for i := range l.schema.Index {
		if l.read.StoredLabels {
			l.schema.Index[i] = &pipeline.Column{Name: l.schema.Index[i].Name}
		}
	}
	return e.Form == pipeline.Constant
}

func (l *loader) selection(e *pipeline.Expr) bool {
	if l.Keeps != nil {
		l.keepsColumns("it selects its columns with a function already")
		for _, name := range l.schema.Names() {
			kept, known := l.Keeps(name)
			if !known {
				return false
			}
			if !kept {
				l.schema = l.schema.Without(name)
			}
		}
		return true
	}
	names, listed := namesIn(e)
	names, ok := l.byName(names)
	if !listed || !ok || e.Form != pipeline.Collection || len(names) == 0 {
		return false
	}
	selected := (&ops.Select{Names: names}).Derive([]*pipeline.Schema{l.schema})
	inFileOrder := (l.Format == catalog.CSV || l.Format == catalog.Excel) && !scalar.Is(l.Args["engine"], "pyarrow")
	switch {
	case l.described == nil && !inFileOrder:
		// A name may be that of a stored index.
		l.keepsColumns("it selects its columns already")
		return true
	case l.described == nil:
	case inFileOrder:
		selected.Columns = slices.DeleteFunc(slices.Clone(l.schema.Columns), func(c *pipeline.Column) bool { return !slices.Contains(names, c.Name) })
	default:
		selected.Columns = slices.DeleteFunc(selected.Columns, func(c *pipeline.Column) bool { return !l.schema.Has(c.Name) })
		if slices.ContainsFunc(l.read.IndexColumns, func(name pipeline.Name) bool { return !slices.Contains(names, name) }) {
			return false
		}
	}
	l.schema = selected
	return true
}

func (l *loader) dtypes(e *pipeline.Expr) bool {
	typeOf := func(dtype *pipeline.Expr) pipeline.Type {
		t := pipeline.TypeOfDtype(pipeline.DtypeOf(dtype))
		if isObjectDtype(dtype) {
			t = pipeline.Type{Kind: pipeline.Text, Logic: pipeline.NaNLogic, Plain: true}
			if l.Format != catalog.CSV {
				t = pipeline.Type{MayBeObjects: true}
			}
		}
		t.NeverNone = l.Format == catalog.CSV && t.Logic == pipeline.NaNLogic
		if t.Kind == pipeline.Category {
			t.Element = pipeline.Unknown
		}
		if l.Format.IsSQL() {
			l.read.NoFiltering = "it converts its columns"
		}
		return t
	}
	if e.Form != pipeline.Collection {
		l.retype(func(pipeline.Name, pipeline.Type) pipeline.Type { return typeOf(e) })
		if e.Form == pipeline.Variable && l.Format.IsSQL() {
			l.keepsAll("its dtype argument may name any column")
		}
		return true
	}
	for pair := range slices.Chunk(e.Args, 2) {
		name, ok := Label(pair[0])
		if !ok || len(pair) < 2 || !name.IsText() && !l.schema.Has(name) {
			return false
		}
		if !name.IsText() {
			l.keepsColumns("its dtype argument counts columns")
		}
		if l.setType(name, typeOf(pair[1])); l.Format.IsSQL() {
			l.read.Keeps = append(l.read.Keeps, name)
		}
	}
	return true
}

func (l *loader) converters(e *pipeline.Expr) bool {
	if e.Form != pipeline.Collection || e.Name != "dict" {
		return false
	}
	for pair := range slices.Chunk(e.Args, 2) {
		name, ok := Label(pair[0])
		if !ok || !name.IsText() {
			return false
		}
		l.setType(name, pipeline.Type{MayBeObjects: true})
		l.read.Keeps = append(l.read.Keeps, name) // the function may have effects
	}
	return true
}

var parsedTime = pipeline.Type{Kind: pipeline.Time, Zone: "?", Logic: pipeline.NaNLogic, Plain: true, Guessed: true}

func (l *loader) dates(e *pipeline.Expr) bool {
	if e.Equal(pipeline.True) {
		return true
	}
	listed, ok := namesIn(e)
	names, found := l.byName(listed)
	if !ok || !found || e.Form != pipeline.Collection {
		return false
	}
	if slices.ContainsFunc(listed, func(name pipeline.Name) bool { return !name.IsText() }) {
		l.keepsColumns("its parse_dates argument counts columns")
	}
	l.read.NoFiltering = "the format of its dates is guessed from the first row"
	for _, name := range names {
		t := parsedTime
		if l.Given("dtype_backend") || l.Given("dtype") && l.Args["dtype"].Form != pipeline.Collection {
			t = pipeline.Type{}
		}
		l.setType(name, t)
	}
	l.read.Keeps = append(l.read.Keeps, names...)
	return true
}

func (l *loader) index(e *pipeline.Expr) bool {
	listed, ok := namesIn(e)
	if !ok {
		return false
	}
	l.schema.Index, l.schema.UniqueLabels, l.read.StoredLabels = nil, false, true
	names, found := l.byName(listed)
	if !found {
		// Whichever columns they are, those that the script goes on to name are others.
		l.schema.Open, l.schema.Rest = true, pipeline.Type{}
		for _, column := range l.schema.Columns {
			column.Unsure = true
		}
		l.keepsAll("with its columns unknown, it is not known which columns index_col counts")
		return true
	}
	for i, name := range names {
		if position, counts := listed[i].Number(); counts && position != i {
			l.keepsColumns("its index_col argument counts columns")
		}
		level := &pipeline.Column{Name: name, Type: l.schema.Type(name)}
		if strings.HasPrefix(string(name), "Unnamed: ") {
			level.Name = ""
		}
		if l.Given("parse_dates") && l.Args["parse_dates"].Equal(pipeline.True) {
			level.Type = pipeline.Type{}
		}
		if l.read.Stored[name].Drifts || l.read.SQL() {
			l.read.NoFiltering = "the rows that are loaded decide the dtype of the index"
		}
		l.schema.Index = append(l.schema.Index, level)
	}
	l.schema, l.read.IndexColumns = l.schema.Without(names...), names
	l.read.Keeps = slices.DeleteFunc(l.read.Keeps, func(name pipeline.Name) bool { return slices.Contains(names, name) })
	return true
}
