package pycode

import "magicpush/pipeline"

// ReadTablePart stands in for read_sql_table, which takes no filter.
var ReadTablePart = &Helper{
	Name: "read_table_part", Parameters: "table_name, con, schema=None, *, query, **options",
	Doc: "Read part of a table, with the dtypes that read_sql_table gives.",
	Body: `
quote = chr(34)
names = [name.replace(quote, quote * 2) for name in (schema, table_name) if name]
table = ".".join(quote + name + quote for name in names)
part = pd.read_sql_query(query.replace("{table}", table, 1), con, **options)
if part.isna().all().any():  # only its declaration gives such a column a dtype
	return pd.read_sql_table(table_name, con, schema).filter(list(part))
return part`,
	Builtins: "chr list",
}

// Each of these makes a parameter of a value. None turns its test off, so that pandas decides it alone.
var (
	sqlText = &Helper{
		Name: "sql_text", Parameters: "value",
		Doc:      "Return text that SQL compares as pandas does, or None for all rows.",
		Body:     `return value if type(value) is str and value.isprintable() else None`,
		Builtins: "type str",
	}
	sqlNumber = &Helper{
		Name: "sql_number", Parameters: "value",
		Doc: "Return a number that SQL compares as pandas does, or None for all rows.",
		Body: `
value = value.tolist() if hasattr(value, "tolist") else value
return float(value) if type(value) in (int, float) and abs(value) < 2**53 else None`,
		Builtins: "hasattr float type int abs",
	}
	sqlTime = &Helper{
		Name: "sql_time", Parameters: "value",
		Doc: "Return a time that SQL compares as pandas does, or None for all rows.",
		Body: `
if not (hasattr(value, "timestamp") or type(value) is str and value[:4].isdigit()):
	return None
try:
	time = pd.Timestamp(value)
except (TypeError, ValueError):
	return None
if not 1700 < time.year < 2200 or time.nanosecond:
	return None
return str(time if time.tz is None else time.tz_convert(None))`,
		Builtins: "hasattr type str TypeError ValueError",
	}
	sqlDate = &Helper{
		Name: "sql_date", Parameters: "value",
		Doc: "Return a date that SQL compares as pandas does, or None for all rows.",
		Body: `
is_date = type(value).__name__ == "date"
return str(value) if is_date and 1 < value.year < 9999 else None`,
		Builtins: "str type",
	}
	sqlList = &Helper{
		Name: "sql_list", Parameters: "values, convert",
		Doc: "Return the distinct values for the database, or None to load all rows.",
		Body: `
if isinstance(values, (pd.Series, pd.Index)):
	values = values.unique()
values = values.tolist() if hasattr(values, "tolist") else values
if type(values) not in (list, tuple, set, frozenset) or len(values) > 100_000:
	return None
distinct = {convert(value) for value in values if pd.isna(value) is not True}
return None if None in distinct else sorted(distinct)`,
		Builtins: "isinstance hasattr type list tuple set frozenset len sorted",
	}
	sqlKeys = &Helper{
		Name: "sql_keys", Parameters: "column, convert",
		Doc: "Return the distinct keys in batches of JSON, or None to load all rows.",
		Body: `
import json

keys = [convert(key) for key in column.dropna().unique().tolist()]
if None in keys:
	return None
return [json.dumps(keys[i : i + 10_000]) for i in range(0, len(keys), 10_000)]`,
		Builtins: "range len",
	}
)

// SQLValues lists the helpers that make parameters.
var SQLValues = []*Helper{sqlText, sqlNumber, sqlTime, sqlDate, sqlList, sqlKeys}

var conversions = map[pipeline.Kind]struct {
	helper   *Helper
	typeName string
}{
	pipeline.Int: {sqlNumber, "float8"}, pipeline.Float: {sqlNumber, "float8"}, pipeline.Text: {sqlText, "text"},
	pipeline.Time: {sqlTime, "timestamp"}, pipeline.Date: {sqlDate, "date"},
}
