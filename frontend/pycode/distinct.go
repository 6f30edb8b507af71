package pycode

import "cmp"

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
	const isText, isNumber = `pd.api.types.infer_dtype(sample) == "string"`,
		`s.dtype == "float64" or s.dtype.kind in "iuM"`
	plain := map[ValueUse]string{TextValues: isText, NumberValues: isNumber}[use]
	return Helper{
		Name: "per_distinct", Parameters: "s, step", Builtins: "type len set map str int",
		Doc: "step(s), computed once for each distinct value if most values repeat.",
		Body: `
if type(s) is not pd.Series or len(s) < 300:
	return step(s)
sample, keys = s.iloc[::29], s
plain = ` + cmp.Or(plain, isNumber+"\nplain = plain or "+isText) + `
if not plain or (sample.value_counts() == 1).mean() > 0.87:  # too few repeats
	return step(s)` + When(use != TextValues, `
if s.dtype == "float64":  # keep 0.0 and -0.0 apart
	keys = s.to_numpy().view("int64")`) + When(use != NumberValues, `
if s.dtype.kind == "O" and s.dtype != "str":  # keep None and NaN apart
	if set(map(type, s.dropna().to_numpy())) != {str}:
		return step(s)
	seen = {}
	keys = pd.Series([seen.setdefault(v, len(seen)) for v in s.tolist()], dtype=int)`) + `
codes = pd.factorize(keys, use_na_sentinel=False)[0]
firsts = s.iloc[pd.Series(codes).drop_duplicates().index]
return step(firsts).take(codes).set_axis(s.index)
`,
	}
}

// PerDistinctRow is PerDistinct for a function of rows that reads a few columns. The step is given only those,
// so a function that is edited to read another one fails, and does not give wrong results.
var PerDistinctRow = &Helper{
	Name: "per_distinct_row", Parameters: "df, columns, step",
	Builtins: "type len set map str bool float object",
	Doc:      "step(df), computed once for each combination of the values in columns.",
	Body: `
plain = len(df) >= 1000 and df.columns.is_unique and set(columns) <= set(df)
if not plain or df.iloc[0].dtype not in (object, "str"):
	return step(df)
codes = 0
for c in columns:
	keys = df[c]
	if keys.dtype.kind not in "iubfMO" or keys.dtype == "category":
		return step(df)
	if keys.dtype == "float64":  # keep 0.0 and -0.0 apart
		keys = keys.to_numpy().view("int64")
	elif keys.dtype.kind in "fO" and keys.dtype != "str":  # keep None and NaN apart
		cells, seen = keys.to_numpy(object), {}
		plain = pd.api.types.infer_dtype(keys) in ("string", "boolean")
		if not plain or set(map(type, cells)) - {str, bool, float, type(None)}:
			return step(df)
		keys = pd.Series([seen.setdefault(v, len(seen)) for v in cells])
	own, values = pd.factorize(keys, use_na_sentinel=False)
	codes, distinct = pd.factorize(codes * len(values) + own)
	if len(distinct) > len(df) / 2:
		return step(df)
firsts = df[columns].iloc[pd.Series(codes).drop_duplicates().index]
return step(firsts.astype(object)).take(codes).set_axis(df.index)
`,
}

// PerPeriod is PerDistinct for a step that reads only the date, or also the hour, of times that may all differ.
// It needs no sample: finding the periods costs a small part of making a Timestamp for each row.
var PerPeriod = &Helper{
	Name: "per_period", Parameters: "s, unit, step", Builtins: "type len",
	Doc: "step(s), computed once for each day or hour. step reads nothing finer.",
	Body: `
times = type(s) is pd.Series and type(s.array) is pd.arrays.DatetimeArray
if not times or len(s) < 1000:
	return step(s)
periods = s.dt.tz_localize(None).to_numpy().astype(f"datetime64[{unit}]")
codes = pd.factorize(periods.view("int64"))[0]
firsts = s.iloc[pd.Series(codes).drop_duplicates().index]
return step(firsts).take(codes).set_axis(s.index)
`,
}
