package loops

import (
	"strings"

	"magicpush/frontend/pycode"
)

// lookUpUse is a set of the parts that a scan has beside one key.
type lookUpUse uint16

const (
	severalKeys lookUpUse = 1 << iota
	otherTests
	someColumns
	lookUpUses
)

// RowsWhere holds, for each lookUpUse, the helper that stands for table[mask], or with loc for table.loc[mask, loc].
// It scans as the script did unless the keys are sure to hash as they compare: == would parse a text as a date, and
// round a number to float32. Under pandas 2 a mask that keeps every row keeps a RangeIndex, so that is left to the
// mask too.
var RowsWhere = pycode.Variants(lookUpUses, rowsWhere)

func isRowsWhere(helper *pycode.Helper) bool {
	return helper != nil && helper.With(RowsWhere[0]) != nil
}

func rowsWhere(use lookUpUse) pycode.Helper {
	also, loc, when := use&otherTests != 0, use&someColumns != 0, pycode.When
	scan, picked := "table[mask]", "table.iloc[rows]"
	if also || loc {
		scan = "pick(mask)"
	}
	if loc {
		picked = "(table if loc is None else table.loc[:, loc]).iloc[rows]"
	}
	start := when(loc, `
loc = slice(None) if loc is ... else loc`) + when(also || loc, `

def pick(mask):`+when(also, `
	mask = mask if also is None else mask & also`)+`
	return table[mask]`+when(loc, ` if loc is None else table.loc[mask, loc]`)+`
`)
	found := when(also, `
	rows = rows[also[rows]] if also is not None and len(rows) else rows`) + `
	if len(rows) < len(table):
		return ` + picked
	flat := `
is_plain = type(table) is pd.DataFrame and table.columns.is_unique
if not is_plain or table.index.nlevels > 1 or table.columns.nlevels > 1:`
	asArray := when(also, `
also = None if also is None else also.to_numpy(bool, na_value=False)`)
	body := `
[(column, key)] = keys.items()
infer = pd.api.types.infer_dtype` + start + flat + `
	return ` + strings.Replace(scan, "mask", "table[column] == key", 1) + asArray + `
source = (id(table), len(table), column)
if index.get("of") != source:
	# An index pays only once the scans have found some part of the rows.
	index.update(of=source, kind=None, wait=min(len(table) // 40, 1000))

# Use the index, if the key is of its kind. Below 1e15, ints are exact as floats.
kinds = {index["kind"], infer([key])}
if len(kinds) == 1 or (kinds == {"integer", "floating"} and -1e15 < key < 1e15):
	rows = index["rows"].get(key, [])` + found + `

# Otherwise scan, and build the index when its time has come.
cells = table[column]
mask = cells == key
index["wait"] -= 1 + mask.sum()
if index["wait"] < 0 and index["kind"] is None:
	index["kind"] = ""  # try only once
	kind = infer(getattr(cells.dtype, "categories", cells)).removesuffix("64")
	if kind in ("string", "integer", "datetime", "date"):
		hashes_well = cells.dtype.kind != "O" or cells.isin(cells.unique()).all()
	else:
		hashes_well = cells.dtype == "float64"
	if hashes_well:  # equal cells, and only those, fall in one group
		with suppress(UnicodeError):
			groups = table.groupby([cells], sort=False, observed=True)
			index.update(rows=groups.indices, kind=kind)
return ` + scan
	if use&severalKeys != 0 {
		body = `
infer = pd.api.types.infer_dtype
wanted = tuple(keys.values())` + start + when(!also && !loc, "\n") + `
def matches():
	first, *others = (table[column] == key for column, key in keys.items())
	for other in others:
		first = first & other
	return first

def is_alike(kind, key):
	kinds = {kind, infer([key])}
	numbers = kinds == {"integer", "floating"}
	return len(kinds) == 1 or (numbers and -1e15 < key < 1e15)  # exact as a float

def hashes_as_it_compares(cells, kind):
	if kind in ("string", "integer", "datetime", "date"):
		return cells.dtype.kind != "O" or cells.isin(cells.unique()).all()
	return cells.dtype == "float64"
` + flat + `
	return ` + strings.Replace(scan, "mask", "matches()", 1) + asArray + `
source = (id(table), len(table), *keys)
if index.get("of") != source:
	# An index pays only once the scans have found some part of the rows.
	index.update(of=source, kinds=None, wait=min(len(table) // 40, 1000))
if index["kinds"] and all(map(is_alike, index["kinds"], wanted)):
	rows = index["rows"].get(wanted if len(wanted) > 1 else wanted[0], [])` + found + `

# Otherwise scan, and build the index when its time has come.
mask = matches()
index["wait"] -= 1 + mask.sum()
if index["wait"] < 0 and index["kinds"] is None:
	index["kinds"] = []  # try only once
	by = [table[column] for column in keys]
	values = [getattr(cells.dtype, "categories", cells) for cells in by]
	kinds = [infer(cells).removesuffix("64") for cells in values]
	if all(map(hashes_as_it_compares, by, kinds)):
		with suppress(UnicodeError):
			groups = table.groupby(by, sort=False, observed=True)
			index.update(rows=groups.indices, kinds=kinds)
return ` + scan
	}
	return pycode.Helper{
		Name: "rows_where", Parameters: "table, keys, index" + when(also, ", also=None") + when(loc, ", loc=None"),
		Doc: "The rows whose columns equal the keys. index keeps where each key is.",
		Details: "keys maps each column to its value. index is a dict that starts empty, and that the caller passes " +
			"again for each key. The first calls scan, and later ones look the rows up, so those columns must not change.",
		Body:     "from contextlib import suppress\n" + body,
		Builtins: "tuple type bool len getattr all map id slice min UnicodeError",
	}
}

// ConcatInTurn stands for a concat in each turn. pandas picks dtypes pair by pair, so it joins at once only the parts
// that cannot change them. pandas 2 also makes all the nulls alike in a column of objects that holds nothing else.
var ConcatInTurn = &pycode.Helper{
	Name: "concat_in_turn", Parameters: "parts, **options",
	Doc: "One concat after another, but at once for parts that change no dtype.",
	Details: "pandas picks the dtypes of a concat pair by pair, so one concat of all parts could give others. " +
		"Only a run of parts that are laid out alike, and as the result is by then, is joined at once.",
	Body: `
whole = parts[0]
run = []  # the parts that wait to be joined at once
settled = None  # the layout of a part that changes no dtype
for part in parts[1:]:
	layout = None
	if type(part) is pd.DataFrame and not part.empty:
		axes = [(type(axis), axis.dtype, axis.names) for axis in part.axes]
		layout = axes, list(part.dtypes.items())
	if layout and layout == settled:
		run.append(part)
		continue
	if run:
		whole = pd.concat([whole, *run], **options)
	whole = pd.concat([whole, part], **options)
	run, settled = [], None
	if layout and whole.columns.equals(part.columns):
		both = zip((column for _, column in whole.items()), part.dtypes)
		# A column of objects is settled once it holds more than nulls.
		if all(c.count() if c.dtype == "object" else c.dtype == t for c, t in both):
			settled = layout
return pd.concat([whole, *run], **options) if run else whole`,
	Builtins: "type list all zip",
}
