package polars

import "magicpush/frontend/pycode"

// Helpers lists those that the code of a script may call.
var Helpers = []*pycode.Helper{scanParquet, fromPandas, toPandas, floatsForGaps, valuesOf, checked, instant}

var scanParquet = &pycode.Helper{
	Name: "scan_parquet", Parameters: "path, types, where=True, labels=False, whole=False",
	Doc:      "Scan some columns as pandas would load them. Raise on other types.",
	Builtins: "str list map range any ValueError",
	Body: `
import os

import polars as pl
import pyarrow.parquet as pq

folder = pq.ParquetDataset(path) if os.path.isdir(path) else None
files = folder.files if folder else [path]
footers = [pq.read_metadata(file) for file in files]
schema = folder.schema if folder else footers[0].schema.to_arrow_schema()
kinds = {name: kind.split(" or ") for name, kind in types.items() if kind}
names, header = list(kinds), schema.names
for name in names:
	stored = str(schema.field(name).type)
	if stored.replace("large_", "").replace("_view", "") != kinds[name][0]:
		raise ValueError(f"{name} holds {stored}")
if notes := schema.pandas_metadata:
	empty = schema.empty_table()
	loaded, bare = empty.to_pandas(), empty.replace_schema_metadata().to_pandas()
	header, counted = list(loaded.columns), {"name": None, "start": 0, "step": 1}
	if (
		not loaded.dtypes[names].equals(bare.dtypes[names])
		or loaded.columns.names != [None]
		or schema.metadata.get(b"PANDAS_ATTRS")
		or (labels and any(i != i | counted for i in notes["index_columns"]))
	):
		raise ValueError("pandas has stored other dtypes, labels or attributes")
if whole and header != list(types):
	raise ValueError("the file has other columns")

frame = pl.scan_parquet(files, glob=False, hive_partitioning=False)
frame = frame.filter(where).select(names)
watched = {
	name
	for name, kind in kinds.items()
	if (folder or schema.field(name).nullable)
	and kind not in (["float"], ["double"])
	and "NA" not in kind
	and ("null" not in kind or "int" in kind[0])
}
gaps = {
	chunk.path_in_schema
	for footer in (footers if watched else [])
	for group in map(footer.row_group, range(footer.num_row_groups))
	for chunk in map(group.column, range(group.num_columns))
	if chunk.path_in_schema in watched
	and not (chunk.is_stats_set and chunk.statistics.null_count == 0)
}
for nulls in frame.select(gaps).null_count().collect() if gaps else []:
	if nulls.item() and "null" not in kinds[nulls.name]:
		raise ValueError(f"{nulls.name} has nulls")
	if nulls.item():
		frame = frame.cast({nulls.name: pl.Float64})  # as pandas does with ints
return frame
`,
}

var fromPandas = &pycode.Helper{
	Name: "from_pandas", Parameters: "frame, types, whole=False",
	Doc:      "Hand some columns to Polars. Raise if they are not as expected.",
	Builtins: "str list ValueError",
	Body: `
import polars as pl

kinds = {name: kind.split(" or ") for name, kind in types.items() if kind}
text = pd.Index([""]).dtype
for name, allowed in kinds.items():
	column = frame[name]
	if "str" in allowed:
		fits = column.dtype == text and pd.api.types.infer_dtype(column) == "string"
	else:
		fits = str(column.dtype) in allowed
	may_be_null = "null" in allowed or column.dtype.kind == "f"
	if not fits or (not may_be_null and column.hasnans):
		raise ValueError(f"{name} has another dtype, or nulls")
if frame.attrs or frame.columns.names != [None] or frame.columns.dtype != text:
	raise ValueError("the frame has attributes, or other labels")
if whole and list(frame.columns) != list(types):
	raise ValueError("the frame has other columns")
return pl.from_pandas(frame[list(kinds)]).lazy()
`,
}

var toPandas = &pycode.Helper{
	Name: "to_pandas", Parameters: "frame, labels=None, nans=()",
	Doc:      "Collect a frame, with the labels and the nulls that pandas would have.",
	Builtins: "float ValueError",
	Body: `
import polars as pl

table = frame.collect()
result = table.drop("_row", strict=False).to_pandas(date_as_object=True)
text = result.columns.dtype
for column in table:
	if column.dtype == pl.String and result[column.name].dtype != text:
		raise ValueError("this pyarrow gives text another dtype than pandas does")
	if column.name in nans and column.has_nulls():
		result.loc[result[column.name].isna(), column.name] = float("nan")
if "_row" in table.columns:
	rows = table["_row"].cast(pl.Int64).to_numpy(writable=True)
	result.index = rows if labels is None else labels.take(rows)
elif labels is not None:
	result.index = labels.copy()
return result
`,
}

var toDeclared = &pycode.Helper{
	Name: "to_declared", Parameters: "frame, masked=()",
	Doc:      "Collect a frame, in the dtypes that the columns of a query have.",
	Builtins: "float",
	Body: `
import polars as pl

text, columns = pd.StringDtype("pyarrow", na_value=float("nan")), {}
for column in frame.collect():
	dtype = pd.Int64Dtype() if column.name in masked else text
	if column.name in masked or column.dtype == pl.String:
		columns[column.name] = dtype.__from_arrow__(column.to_arrow())
	else:
		columns[column.name] = column.to_numpy(writable=True)
return pd.DataFrame(columns, copy=False)
`,
}

var floatsForGaps = &pycode.Helper{
	Name: "floats_for_gaps", Parameters: "frame",
	Doc: "Make floats of the ints that a join has left with gaps, as pandas does.",
	Body: `
import polars as pl

table = frame.collect()
gaps = [c for c in table if c.dtype.is_integer() and c.has_nulls()]
return table.cast({column.name: pl.Float64 for column in gaps}).lazy()
`,
}

var valuesOf = &pycode.Helper{
	Name: "values_of", Parameters: "frame, column",
	Doc:  "Collect a column, so that a scan can skip the rows that it does not list.",
	Body: `return frame.select(column).collect().to_series().implode()`,
}

var checked = &pycode.Helper{
	Name: "checked", Parameters: "value, *types",
	Doc:      "Pass on a value that Polars takes as pandas does, and raise on any other.",
	Builtins: "type str abs ValueError",
	Body: `
if type(value).__name__ in ("int64", "float64"):
	value = value.item()
if type(value) not in types or type(value) is not str and not abs(value) < 2**53:
	raise ValueError(f"unexpected value {value!r}")
return value
`,
}

var instant = &pycode.Helper{
	Name: "instant", Parameters: "value",
	Doc:      "Give a time in whole seconds, for which Polars rounds no column.",
	Builtins: "isinstance str ValueError",
	Body: `
import datetime

import polars as pl

is_time = isinstance(value, (str, datetime.datetime))
time = pd.Timestamp(value) if is_time else pd.NaT
if time.tzinfo or time.microsecond != 0 or time.nanosecond != 0:
	raise ValueError(f"unexpected time {value!r}")
return pl.lit(time.as_unit("ns").value).cast(pl.Datetime("ns"))
`,
}
