package pycode

import (
	"strings"
)

// RowUse is a set of the things that code does with a row, beside row["c"].
type RowUse uint16

// The members of RowUse.
const (
	RowKey       RowUse = 1 << iota // row[key], where key may be no text
	RowAttribute                    // row.c
	RowGet                          // row.get("c"), row.loc["c"], "c" in row, or row.index
	RowItems                        // iter(row)
	RowAsDict                       // with RowKey, row.to_dict()
	RowLabel                        // row.name
	RowArguments                    // the function takes more than the row
	RowStores                       // the function may store into a frame
	rowUses
)

// ApplyRows and IterRows hold, for each RowUse, the helper that allows for just that. Both give the cells of
// df.values, as pandas does: so each has the type that the other columns give it, and a store into the frame shows
// in later rows exactly where it did. Where that is a copy in objects, they make only the columns that are read.
var ApplyRows, IterRows = Variants(rowUses, applyRows), Variants(RowLabel, iterRows)

// byColumn reports whether rows are read cell by cell, so that most columns may never be.
func (use RowUse) byColumn() bool { return use&(RowItems|RowAsDict) == 0 }

// rowClass defines Row. series is the code of the Series that pandas would have made, and objects the condition
// under which df.values holds objects.
func rowClass(use RowUse, series, objects string) string {
	cell, columns := "self._cells[places[column]]", ""
	if use.byColumn() {
		cell, columns = "columns[column][self._at]", `
# df.values would make an object of every cell, if the dtypes are mixed.
dtypes = set(map(str, df.dtypes))
mixed = len(dtypes) > 1 and `+objects+`
values = df.copy() if mixed else df.values

class Columns(dict):  # takes a column out when it is first read
	def __missing__(self, column):
		if mixed:
			self[column] = values[column].array.astype(object).tolist()
		else:
			self[column] = values[:, places[column]]
		return self[column]

columns = Columns()`
	}
	return `
places = {column: i for i, column in enumerate(df.columns)}` + columns + `

class Row:` + When(use.byColumn() && use&RowKey != 0, `
	@property
	def _cells(self):
		return values.iloc[[self._at]].values[0] if mixed else values[self._at]
`) + `
	def __getitem__(self, column):` + When(use&RowKey != 0, `
		if not isinstance(column, str):
			return `+series+`[column]`) + `
		return ` + cell + `
` + When(use&RowAttribute != 0, `
	def __getattr__(self, name):
		return self[name] if name in places else getattr(pd.Series(), name)
`) + When(use&RowGet != 0, `
	index = df.columns
	loc = at = property(lambda self: self)

	def __contains__(self, column):
		return column in places

	def get(self, column, default=None):`+When(use&RowKey != 0, `
		if not isinstance(column, str):
			series = `+series+`
			return series.get(column, default)`)+`
		return self[column] if column in places else default
`) + When(use&RowItems != 0, `
	def __iter__(self):
		return iter(self._cells.tolist())
`) + When(use&RowAsDict != 0, `
	def to_dict(self):
		cells = self._cells.tolist()
		if set(map(type, cells)) <= {str, int, float, bool, pd.Timestamp}:
			return dict(zip(places, cells))
		return `+series+`.to_dict()
`)
}

const rowBuiltins = "type enumerate isinstance str getattr iter zip property set map int float bool dict len object"

func applyRows(use RowUse) Helper {
	call, field, item, source := "f(row)", "_cells", "cells", "df.values"
	if use.byColumn() {
		field, item, source = "_at", "position", "range(len(df))"
	}
	var setup string
	if use&RowArguments != 0 {
		call, setup = "f(row, *args, **options)", `
args = options.pop("args", ())
options.pop("result_type", None)`
	}
	run := "\nfor " + item + " in " + source + ":"
	if use&(RowLabel|RowKey) != 0 {
		run = "\nfor label, " + item + " in zip(labels, " + source + "):\n\trow.name = label"
		setup += `
labels = df.index if dtype != "str" else [df.index[i] for i in range(len(df))]`
	}
	run += "\n\trow." + field + " = " + item + "\n\tresults.append(" + call + ")"
	if use&RowStores != 0 {
		run = `
from contextlib import nullcontext

# As in apply, pandas 2 does not warn of a store into a slice.
quiet = pd.option_context("mode.chained_assignment", None)
with quiet if pd.__version__ < "3" else nullcontext():` + strings.ReplaceAll(run, "\n", "\n\t")
	}
	return Helper{
		Name: "apply_rows", Parameters: "df, f, /, **options", Builtins: rowBuiltins + " range",
		Doc: "df.apply(f, axis=1) without a Series for each row. f only reads cells.",
		Details: "f is given a light stand-in for each row, whose cells have the types that apply would give them. " +
			"It must not store that row, or call a method of Series on it. An unusual table is left to apply.",
		Body: `
is_usual = type(df) is pd.DataFrame and df.size > 0 and not df.attrs
if not is_usual or df.columns.inferred_type != "string" or not df.columns.is_unique:
	return df.apply(f, axis=1, **options)
dtype = df.iloc[0].dtype  # every cell of a row is cast to it
if str(dtype) not in ("object", "str", "int64", "float32", "float64"):
	return df.apply(f, axis=1, **options)` +
			rowClass(use, "pd.Series(self._cells, df.columns, dtype, self.name)", `dtype == "object"`) + `
row = Row()  # one object serves every row` + setup + `
results = []` + run + `
if isinstance(results[0], pd.Series):  # as in apply, each becomes a row
	table = pd.DataFrame(dict(enumerate(results))).T
	return table.set_axis(df.index).infer_objects()
return pd.Series(results, index=df.index)`,
	}
}

func iterRows(use RowUse) Helper {
	loop := "label, cells, has_number in zip(df.index, df.values, has_numbers)"
	cells, fill := "cells", "_cells = cells"
	if use.byColumn() {
		loop = "position, (label, has_number) in enumerate(zip(df.index, has_numbers))"
		cells, fill = "values[position]", "_at = position"
	}
	const objects = `has_numbers.all() and df.iloc[:0].values.dtype == "O"`
	return Helper{
		Name: "iter_rows", Parameters: "df", Builtins: rowBuiltins + " all",
		Doc: "df.iterrows() without a Series for each row. The loop only reads cells.",
		Details: "It yields each label with a light stand-in for its row, whose cells have the types that iterrows " +
			"would give them. The loop must not call a method of Series on it. An unusual table is left to iterrows.",
		Body: `
is_usual = type(df) is pd.DataFrame and df.columns.inferred_type == "string"
if not is_usual or not df.columns.is_unique:
	yield from df.iterrows()
	return
df = df.copy(deep=False)
# pandas converts no cell of a row that holds a number.
numbers = df.select_dtypes(["number", "bool"], exclude="timedelta")
has_numbers = numbers.notna().to_numpy().any(axis=1)` +
			rowClass(use, "pd.Series(self._cells, df.columns, name=self.name)", objects) + `
for ` + loop + `:
	if has_number or all(type(cell) is str for cell in ` + cells + `):
		row = Row()
		row.name = label
		row.` + fill + `
	else:  # pandas may convert the dates and nulls of such a row
		row = pd.Series(` + cells + `, df.columns, name=label)
	yield label, row`,
	}
}
