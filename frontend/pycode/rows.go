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

// ApplyRows and IterRows hold, for each RowUse, the helper that allows for just that. Both take their cells from
// df.values, as pandas does: so each has the type that the other columns give it, and a store into the frame shows
// in later rows exactly where it did.
var ApplyRows, IterRows = variants(rowUses, applyRows), variants(RowLabel, iterRows)

func variants[Use ~uint16](count Use, write func(Use) Helper) (helpers []*Helper) {
	for use := range count {
		helpers = append(helpers, new(write(use)))
	}
	return helpers
}

func when(holds bool, code string) string {
	if holds {
		return code
	}
	return ""
}

// rowClass defines Row. series is the code of the Series that pandas would have made.
func rowClass(use RowUse, series string) string {
	return `
places = {column: i for i, column in enumerate(df.columns)}

class Row:
	def __getitem__(self, column):` + when(use&RowKey != 0, `
		if not isinstance(column, str):
			return `+series+`[column]`) + `
		return self._cells[places[column]]
` + when(use&RowAttribute != 0, `
	def __getattr__(self, name):
		return self[name] if name in places else getattr(pd.Series(), name)
`) + when(use&RowGet != 0, `
	index = df.columns
	loc = at = property(lambda self: self)

	def __contains__(self, column):
		return column in places

	def get(self, column, default=None):`+when(use&RowKey != 0, `
		if not isinstance(column, str):
			return `+series+`.get(column, default)`)+`
		return self[column] if column in places else default
`) + when(use&RowItems != 0, `
	def __iter__(self):
		return iter(self._cells.tolist())
`) + when(use&RowAsDict != 0, `
	def to_dict(self):
		cells = self._cells.tolist()
		if set(map(type, cells)) <= {str, int, float, bool, pd.Timestamp}:
			return dict(zip(places, cells))
		return `+series+`.to_dict()
`)
}

const rowBuiltins = "type enumerate isinstance str getattr iter zip property set map int float bool dict"

func applyRows(use RowUse) Helper {
	call, loop := "f(row)", "row._cells in df.values"
	var setup string
	if use&RowArguments != 0 {
		call, setup = "f(row, *args, **options)", `
args, _ = options.pop("args", ()), options.pop("result_type", None)`
	}
	if use&(RowLabel|RowKey) != 0 {
		loop = "row.name, row._cells in zip(labels, df.values)"
		setup += `
labels = [df.index[i] for i in range(len(df))] if first.dtype == "str" else df.index`
	}
	run := "\nresults = [" + call + " for " + loop + "]"
	if use&RowArguments != 0 && use&(RowLabel|RowKey) != 0 {
		run = "\nresults = [\n\t" + call + " for " + loop + "\n]"
	}
	if use&RowStores != 0 {
		run = `
from contextlib import nullcontext

# As in apply, pandas 2 does not warn of a store into a slice.
quiet = pd.option_context("mode.chained_assignment", None)
with quiet if pd.__version__ < "3" else nullcontext():` + strings.ReplaceAll(run, "\n", "\n\t")
	}
	return Helper{
		Name: "apply_rows", Parameters: "df, f, /, **options", Builtins: rowBuiltins + " range len",
		Doc: "df.apply(f, axis=1) for an f that only reads cells, without the cost of a Series.",
		Body: `
usual = type(df) is pd.DataFrame and df.columns.inferred_type == "string" and not df.attrs
first = df.iloc[0] if usual and df.size and df.columns.is_unique else None
if first is None or str(first.dtype) not in ("object", "str", "int64", "float32", "float64"):
	return df.apply(f, axis=1, **options)` +
			rowClass(use, "pd.Series(self._cells, first.index, first.dtype, self.name)") + `
row = Row()` + setup + run + `
if isinstance(results[0], pd.Series):
	return pd.DataFrame(dict(enumerate(results))).T.set_axis(df.index).infer_objects()
return pd.Series(results, index=df.index)`,
	}
}

func iterRows(use RowUse) Helper {
	return Helper{
		Name: "iter_rows", Parameters: "df", Builtins: rowBuiltins + " all",
		Doc: "df.iterrows() for a loop that only reads cells, without the cost of a Series.",
		Body: `
usual = type(df) is pd.DataFrame and df.columns.inferred_type == "string"
if not usual or not df.columns.is_unique:
	yield from df.iterrows()
	return
df = df.copy(deep=False)` + rowClass(use, "pd.Series(self._cells, df.columns, name=self.name)") + `
numbers = df.select_dtypes(["number", "bool"], exclude="timedelta").notna().to_numpy()
for label, cells, has_number in zip(df.index, df.values, numbers.any(axis=1)):
	if has_number or all(type(cell) is str for cell in cells):
		row = Row()
		row.name, row._cells = label, cells
	else:  # pandas may convert the dates and nulls of such a row
		row = pd.Series(cells, df.columns, name=label)
	yield label, row`,
	}
}
