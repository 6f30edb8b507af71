package loops

import "magicpush/frontend/pycode"

// RowsWhere stands for table[mask], or with loc for table.loc[mask, loc]. It scans as the script did unless the keys
// are sure to hash as they compare: == would parse a text as a date, and round a number to float32. Under pandas 2 a
// mask that keeps every row keeps a RangeIndex, so that is left to the mask too.
var RowsWhere = &pycode.Helper{
	Name: "rows_where", Parameters: "table, keys, index, also=None, loc=None",
	Doc: "The rows whose columns equal the keys. The dict index keeps the places of each value.",
	Body: `
infer, wanted, mask = pd.api.types.infer_dtype, tuple(keys.values()), None
loc = slice(None) if loc is ... else loc
flat = type(table) is pd.DataFrame and table.index.nlevels == table.columns.nlevels == 1
if flat:
	also = None if also is None else also.to_numpy(bool, na_value=False)
	if index.get("of") != (of := (id(table), len(table), *keys)):
		index.update(of=of, wait=min(len(table) // 40, 1000), kinds=[])
	met = [({kind, infer([key])}, key) for kind, key in zip(index["kinds"], wanted)]
	numbers = {"integer", "floating"}
	if met and all(len(m) == 1 or m == numbers and -1e15 < key < 1e15 for m, key in met):
		rows = index["at"].get(wanted if len(wanted) > 1 else wanted[0], [])
		rows = rows[also[rows]] if also is not None and len(rows) else rows
		if len(rows) < len(table):
			return (table if loc is None else table.loc[:, loc]).iloc[rows]
for c, key in keys.items():
	mask = table[c] == key if mask is None else mask & (table[c] == key)
if flat and index["wait"] >= 0 and table.columns.is_unique:
	index["wait"] -= 1 + int(mask.sum())  # an index of rare values costs as much as many scans
	if index["wait"] < 0:
		by = [table[c] for c in keys]
		kinds = [infer(getattr(c.dtype, "categories", c)).removesuffix("64") for c in by]
		# Only these kinds hash as they compare, and pandas may mix up texts that hold a NUL.
		exact = ("string", "integer", "datetime", "date")
		plain = all(kind in exact or c.dtype == "float64" for c, kind in zip(by, kinds))
		if plain and all(c.isin(c.unique()).all() for c in by if c.dtype.kind == "O"):
			try:
				groups = table.groupby(by, sort=False, observed=True)
				index.update(at=groups.indices, kinds=kinds)
			except UnicodeError:
				pass  # a lone surrogate
mask = mask if also is None else mask & also
return table[mask] if loc is None else table.loc[mask, loc]`,
	Builtins: "tuple type bool len getattr all zip id slice min int",
}

// ConcatInTurn stands for a concat in each turn. pandas picks dtypes pair by pair, so it joins at once only the parts
// that cannot change them. pandas 2 also makes all the nulls alike in a column of objects that holds nothing else.
var ConcatInTurn = &pycode.Helper{
	Name: "concat_in_turn", Parameters: "parts, **options",
	Doc: "What one concat after another gives. Parts that change no dtype are joined at once.",
	Body: `
whole, run, settled = parts[0], [], None
for part in parts[1:]:
	layout = type(part) is pd.DataFrame and not part.empty and (
		[(type(axis), axis.dtype, axis.names) for axis in part.axes], list(part.dtypes.items())
	)
	if layout and layout == settled:
		run.append(part)
		continue
	whole = pd.concat([whole, *run], **options) if run else whole
	whole, run, settled = pd.concat([whole, part], **options), [], None
	if layout and whole.columns.equals(part.columns):
		pairs = zip((column for _, column in whole.items()), part.dtypes)
		if all(c.count() if c.dtype == "object" else c.dtype == new for c, new in pairs):
			settled = layout
return pd.concat([whole, *run], **options) if run else whole`,
	Builtins: "type list all zip",
}
