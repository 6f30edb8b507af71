package pycode

// CellUse is a set of the ways in which a loop looks cells up.
type CellUse uint16

// The members of CellUse.
const (
	CellByLabel     CellUse = 1 << iota // df.loc[i, "c"], df.at[i, "c"]
	CellByPosition                      // df.iloc[i, 0], df.iat[i, 0]
	CellOfColumn                        // df["c"][i], df["c"].iloc[i]
	CellOfRow                           // with one of the first two, df.loc[i]["c"] or df.iloc[i]["c"]
	CellByAttribute                     // with one of the last two, df.c[i] or df.iloc[i].c
	cellUses
)

// CellReaders holds, for each CellUse, the helper that allows for just that. It indexes a column's array, as pandas
// does in the end, and so has no cost for each row of a frame whose loop ends early. It holds a shallow copy,
// since under pandas 2 keeping the frame itself alive would make a later store into a slice of it warn.
var CellReaders = variants(cellUses, cellReader)

func cellReader(use CellUse) Helper {
	ofRow, byPosition := use&CellOfRow != 0, use&(CellByPosition|CellOfColumn) != 0
	return Helper{
		Name: "cell_reader", Parameters: "df", Builtins: "type str tuple list set map range len getattr Exception",
		Doc: "Stands for df where a loop reads single cells, and is far cheaper. df must not change.",
		Body: `
from functools import cache

if type(df) is not pd.DataFrame:
	return df
df = df.copy(deep=False)
usual = df.columns.inferred_type == "string" and df.index.inferred_type in ("integer", "string")
if not (usual and df.columns.is_unique and df.index.is_unique):
	return df` + when(ofRow, `
dtype = df.iloc[0].dtype if len(df) else None  # that of a row, which its cells then take
numbers = len(df) and set(map(str, df.dtypes)) <= {"int64", "float64"}
if not numbers and str(dtype) not in ("object", "str"):
	return df`) + `

class Reader:
	def __init__(self, fast, slow):
		self._fast, self._slow = fast, slow

	def __getitem__(self, key):
		try:
			return self._fast(*key) if type(key) is tuple else self._fast(key)
		except Exception:  # pandas knows what else the key may mean
			return self._slow(key)
` + when(use&CellByAttribute != 0, `
	def __getattr__(self, name):
		return self[name] if name in df.columns else getattr(df, name)
`) + `
array = cache(lambda name: df[name].array)` + when(use&(CellByLabel|CellOfColumn) != 0, `
place = df.index.get_loc`) + when(byPosition, `
rows = range(len(df))`) + when(use&CellByPosition != 0, `
names = list(df.columns)`) + when(ofRow, `
cast = dtype.type if numbers else lambda cell: cell

def row(i):
	return Reader(lambda name: cast(array(name)[i]), lambda name: df.iloc[i][name])
`) + when(use&CellOfColumn != 0, when(!ofRow, "\n")+`
@cache
def column(name):
	series, values = df[name], array(name)
	cells = Reader(lambda i: values[place(i)], series.__getitem__)
	cells.loc = Reader(cells._fast, series.loc.__getitem__)
	cells.iloc = Reader(lambda i: values[rows[i]], series.iloc.__getitem__)
	return cells

reader = Reader(column, df.__getitem__)`) + when(use&CellOfColumn == 0, `
reader = Reader(df.__getitem__, df.__getitem__)`) + when(use&CellByLabel != 0, `
reader.at = Reader(lambda i, name: array(name)[place(i)], df.at.__getitem__)`+when(!ofRow, `
reader.loc = Reader(reader.at._fast, df.loc.__getitem__)`)+when(ofRow, `
reader.loc = Reader(
	lambda i, *name: reader.at._fast(i, *name) if name else row(place(i)), df.loc.__getitem__
)`)) + when(use&CellByPosition != 0, `
reader.iat = Reader(lambda i, j: array(names[j])[rows[i]], df.iat.__getitem__)`+when(!ofRow, `
reader.iloc = Reader(reader.iat._fast, df.iloc.__getitem__)`)+when(ofRow, `
reader.iloc = Reader(
	lambda i, *j: reader.iat._fast(i, *j) if j else row(rows[i]), df.iloc.__getitem__
)`)) + `
return reader`,
	}
}

// Spread stands for column.apply(pd.Series). That infers a dtype for each item and then for each column, so the
// constructor is the same only where the first changes no cell.
var Spread = &Helper{
	Name: "spread_items", Parameters: "column",
	Builtins: "type list tuple dict all set map len max str int float bool object",
	Doc:      "column.apply(pd.Series), all at once where that gives the same table.",
	Body: `
from numpy import nan

items = column.tolist() if type(column) is pd.Series and column.dtype == object else []
names = list(items[0]) if items and type(items[0]) is dict else None
if names and set(map(type, names)) == {str}:
	items = [type(item) is dict and list(item) == names and [*item.values()] for item in items]
if items and all(type(item) in (list, tuple) and item for item in items):
	shapes = {tuple(map(type, item)) for item in items}
	kinds, width = set().union(*shapes), max(map(len, shapes))
	plain = kinds <= {str, int, float, bool} and (str in kinds or len(kinds) == 1)
	if kinds == {str} or plain and len(shapes) == 1:
		rows = [[*item, *[nan] * (width - len(item))] for item in items]
		table = pd.DataFrame(rows, column.index, names)
		if kinds != {int} or all(table.dtypes == "int64"):
			return table
return column.apply(pd.Series)`,
}
