package pycode

// ValueUse is a set of the kinds of column whose repeats a helper finds. It gives any other to the step as it is.
type ValueUse uint16

// The members of ValueUse.
const (
	TextValues   ValueUse = 1 << iota
	NumberValues          // and times
	valueUses
)

// PerDistinct holds, for each ValueUse, the helper that runs a step which works value by value on the first row of
// each distinct value. pandas then sees the same values in the same order of first appearance, so it infers the same
// dtype, columns and date format.
//
// The sample spans the column. Where eight rows share a value, 87% of the sample's values stand in it only once.
// Objects go through a dict, since factorize takes None for NaN and, in pandas 2, ends a text at its first NUL.
var PerDistinct = Variants(valueUses, perDistinct)

func perDistinct(use ValueUse) Helper {
	isOther := map[ValueUse]string{
		TextValues: `
if pd.api.types.infer_dtype(sample) != "string":`,
		NumberValues: `
if s.dtype != "float64" and s.dtype.kind not in "iuM":  # neither numbers nor times`,
		TextValues | NumberValues: `
is_number_or_time = s.dtype == "float64" or s.dtype.kind in "iuM"
if not is_number_or_time and pd.api.types.infer_dtype(sample) != "string":`,
	}[use]
	return Helper{
		Name: "per_distinct", Parameters: "s, step", Builtins: "type len set map str int",
		Doc: "step(s), computed once for each distinct value if most values repeat.",
		Details: "step takes a Series, and must make each result from one value. It is given the first row of each " +
			"value, so pandas infers the same dtype and date format. Where that would not pay, it is given all of s.",
		Body: `
if type(s) is not pd.Series or len(s) < 300:  # too short to gain
	return step(s)
sample = s.iloc[::29]  # a prime, so that few cycles in the data line up with it` + isOther + `
	return step(s)
share_seen_once = (sample.value_counts() == 1).mean()
if share_seen_once > 0.87:  # then fewer than about eight rows share a value
	return step(s)
keys = s` + When(use != TextValues, `
if s.dtype == "float64":  # only their bits tell 0.0 from -0.0
	keys = s.to_numpy().view("int64")`) + When(use != NumberValues, `
if s.dtype.kind == "O" and s.dtype != "str":  # factorize would take None for NaN
	if set(map(type, s.dropna().to_numpy())) != {str}:
		return step(s)
	seen = {}
	keys = pd.Series([seen.setdefault(v, len(seen)) for v in s.tolist()], dtype=int)`) + `
codes, _ = pd.factorize(keys, use_na_sentinel=False)
first_rows = pd.Series(codes).drop_duplicates().index
return step(s.iloc[first_rows]).take(codes).set_axis(s.index)
`,
	}
}

// PerDistinctRow is PerDistinct for a function of rows that reads a few columns. The step is given only those,
// so a function that is edited to read another one fails, and does not give wrong results.
var PerDistinctRow = &Helper{
	Name: "per_distinct_row", Parameters: "df, columns, step",
	Builtins: "type len set map str bool float object",
	Doc:      "step(df), computed once for each combination of the values in columns.",
	Details: "step applies a function to rows, and that must read only these columns. It is given the first row " +
		"of each combination. Where that would not pay, it is given all of df.",
	Body: `
if len(df) < 1000:  # too short to gain
	return step(df)
has_columns = df.columns.is_unique and set(columns) <= set(df)
if not has_columns or df.iloc[0].dtype not in (object, "str"):  # a row casts cells
	return step(df)
codes = 0  # numbers the combinations of the columns so far
for column in columns:
	keys = df[column]
	if keys.dtype.kind not in "iubfMO" or keys.dtype == "category":
		return step(df)
	if keys.dtype == "float64":  # only their bits tell 0.0 from -0.0
		keys = keys.to_numpy().view("int64")
	elif keys.dtype.kind in "fO" and keys.dtype != "str":  # tell None from NaN
		cells = keys.to_numpy(object)
		is_plain = pd.api.types.infer_dtype(keys) in ("string", "boolean")
		if not is_plain or set(map(type, cells)) - {str, bool, float, type(None)}:
			return step(df)
		seen = {}
		keys = pd.Series([seen.setdefault(v, len(seen)) for v in cells])
	own_codes, values = pd.factorize(keys, use_na_sentinel=False)
	codes, combinations = pd.factorize(codes * len(values) + own_codes)
	if len(combinations) > len(df) / 2:  # too few repeats
		return step(df)
first_rows = pd.Series(codes).drop_duplicates().index
results = step(df[columns].iloc[first_rows].astype(object))
return results.take(codes).set_axis(df.index)
`,
}

// PerPeriod is PerDistinct for a step that reads only the date, or also the hour, of times that may all differ.
// It needs no sample: finding the periods costs a small part of making a Timestamp for each row.
var PerPeriod = &Helper{
	Name: "per_period", Parameters: "s, unit, step", Builtins: "type len",
	Doc: "step(s), computed once for each day or hour. step reads nothing finer.",
	Details: `unit is "D" or "h". step takes a Series of times, and must give the same for all those of one day ` +
		"or hour. It is given the first row of each.",
	Body: `
holds_times = type(s) is pd.Series and type(s.array) is pd.arrays.DatetimeArray
if not holds_times or len(s) < 1000:  # a short column gains nothing
	return step(s)
periods = s.dt.tz_localize(None).to_numpy().astype(f"datetime64[{unit}]")
codes, _ = pd.factorize(periods.view("int64"))
first_rows = pd.Series(codes).drop_duplicates().index
return step(s.iloc[first_rows]).take(codes).set_axis(s.index)
`,
}
