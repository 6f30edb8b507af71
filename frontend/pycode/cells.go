package pycode

// CellUse is a set of the ways in which a loop looks cells up.
type CellUse uint16

// The members of CellUse.
const (
	CellByLoc       CellUse = 1 << iota // df.loc[i, "c"]
	CellByAt                            // df.at[i, "c"]
	CellByIloc                          // df.iloc[i, 0]
	CellByIat                           // df.iat[i, 0]
	CellOfColumn                        // df["c"][i]
	CellByIndexer                       // with CellOfColumn, df["c"].loc[i] or df["c"].iloc[i]
	CellOfRow                           // with loc or iloc, df.loc[i]["c"] or df.iloc[i]["c"]
	CellByAttribute                     // of a column or a row, df.c[i] or df.iloc[i].c
	cellUses
)

// CellReaders holds, for each CellUse, the helper that allows for just that. It indexes a column's array, as pandas
// does in the end, and so has no cost for each row of a frame whose loop ends early. It holds a shallow copy,
// since under pandas 2 keeping the frame itself alive would make a later store into a slice of it warn.
var CellReaders = Variants(cellUses, cellReader)

func cellReader(use CellUse) Helper {
	has := func(uses CellUse) bool { return use&uses != 0 }
	// indexer writes one of the reader's attributes, whose function takes a row and a column or, for a row, no column.
	indexer := func(wanted CellUse, name, cell, row string) string {
		if row != "" && has(CellOfRow) {
			cell = "\n\tlambda i, *j: " + cell + "(i, *j) if j else row(" + row + "), df." + name + ".__getitem__\n"
		} else {
			cell += ", df." + name + ".__getitem__"
		}
		return When(has(wanted), "\nreader."+name+" = Reader("+cell+")")
	}
	columns := "df.__getitem__"
	if has(CellOfColumn) {
		columns = "column"
	}
	return Helper{
		Name: "cell_reader", Parameters: "df", Builtins: "type str tuple list set map range len getattr Exception",
		Doc: "A cheap stand-in for df in a loop that reads cells. df must not change.",
		Details: "It answers the loop's look-ups of single cells from the arrays of the columns, with the values " +
			"that pandas gives. Any other key, and an unusual table, is left to pandas.",
		Body: `
from functools import cache

if type(df) is not pd.DataFrame:
	return df
df = df.copy(deep=False)
if df.columns.inferred_type != "string" or not df.columns.is_unique:
	return df
if df.index.inferred_type not in ("integer", "string") or not df.index.is_unique:
	return df` + When(has(CellOfRow), `
dtype = df.iloc[0].dtype if len(df) else None  # the cells of a row take it
numbers = len(df) and set(map(str, df.dtypes)) <= {"int64", "float64"}
if not numbers and str(dtype) not in ("object", "str"):
	return df
cast = dtype.type if numbers else lambda cell: cell`) + `
array = cache(lambda name: df[name].array)` + When(has(CellByLoc|CellByAt|CellOfColumn), `
place = df.index.get_loc`) + When(has(CellByIloc|CellByIat|CellByIndexer), `
rows = range(len(df))`) + When(has(CellByIloc|CellByIat), `
names = list(df.columns)`) + `

class Reader:
	def __init__(self, fast, slow):
		self._fast, self._slow = fast, slow

	def __getitem__(self, key):
		try:
			return self._fast(*key) if type(key) is tuple else self._fast(key)
		except Exception:  # pandas knows what else the key may mean
			return self._slow(key)
` + When(has(CellByAttribute), `
	def __getattr__(self, name):
		return self[name] if name in df.columns else getattr(df, name)
`) + When(has(CellByLoc|CellByAt), `
def by_label(i, name):
	return array(name)[place(i)]
`) + When(has(CellByIloc|CellByIat), `
def by_position(i, j):
	return array(names[j])[rows[i]]
`) + When(has(CellOfRow), `
def row(i):
	return Reader(lambda name: cast(array(name)[i]), lambda name: df.iloc[i][name])
`) + When(has(CellOfColumn), `
@cache
def column(name):
	series, values = df[name], array(name)
	`+When(!has(CellByIndexer), `return Reader(lambda i: values[place(i)], series.__getitem__)
`)+When(has(CellByIndexer), `cells = Reader(lambda i: values[place(i)], series.__getitem__)
	cells.loc = Reader(cells._fast, series.loc.__getitem__)
	cells.iloc = Reader(lambda i: values[rows[i]], series.iloc.__getitem__)
	return cells
`)) + `
reader = Reader(` + columns + `, df.__getitem__)` +
			indexer(CellByLoc, "loc", "by_label", "place(i)") + indexer(CellByAt, "at", "by_label", "") +
			indexer(CellByIloc, "iloc", "by_position", "rows[i]") + indexer(CellByIat, "iat", "by_position", "") + `
return reader`,
	}
}

// Spread stands for column.apply(pd.Series). That infers a dtype for each item and then for each column, so the
// constructor is the same only where the first changes no cell.
var Spread = &Helper{
	Name: "spread_items", Parameters: "column",
	Builtins: "type list tuple dict all set map len max str int float bool object",
	Doc:      "column.apply(pd.Series), all at once where that gives the same table.",
	Details: "apply infers a dtype for each item and then for each column. So the constructor is used only for " +
		"lists, tuples or dicts of one shape, whose cells the first step would not change.",
	Body: `
from numpy import nan

plain = type(column) is pd.Series and column.dtype == object
items = column.tolist() if plain else []
names = list(items[0]) if items and type(items[0]) is dict else None
if names and set(map(type, names)) == {str}:  # a dict with other keys gives False
	items = [type(d) is dict and list(d) == names and [*d.values()] for d in items]
if items and all(type(item) in (list, tuple) and item for item in items):
	shapes = {tuple(map(type, item)) for item in items}
	kinds = set().union(*shapes)
	width = max(map(len, shapes))
	# Without a text beside them, apply would cast mixed numbers to one dtype.
	alike = kinds <= {str, int, float, bool} and (str in kinds or len(kinds) == 1)
	if kinds == {str} or (alike and len(shapes) == 1):
		rows = [[*item, *[nan] * (width - len(item))] for item in items]
		table = pd.DataFrame(rows, column.index, names)
		if kinds != {int} or all(table.dtypes == "int64"):  # no int is too large
			return table
return column.apply(pd.Series)`,
}
