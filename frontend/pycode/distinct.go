package pycode

// PerDistinct runs a step that works value by value on the first row of each distinct value. pandas then sees the same
// values in the same order of first appearance, so it infers the same dtype, columns and date format.
//
// The sample spans the column. The values that it holds once and twice give Chao's estimate of those that it missed.
// Objects go through a dict, since factorize takes None for NaN and, in pandas 2, ends a text at its first NUL.
var PerDistinct = &Helper{
	Name: "per_distinct", Parameters: "s, step", Builtins: "type len set map str float range int",
	Doc: "step(s), computed once for each distinct value if most values repeat.",
	Body: `
import numpy as np

if type(s) is not pd.Series or len(s) < 300:
	return step(s)
sample, kind = s.iloc[::29], pd.api.types.infer_dtype
if not (s.dtype == "float64" or s.dtype.kind in "iuM" or kind(sample) == "string"):
	return step(s)
counts = np.bincount(pd.factorize(sample, use_na_sentinel=False)[0])
missed = (counts == 1).sum() ** 2 / (2 * (counts == 2).sum() + 1)
if len(counts) + missed > len(s) / 8:
	return step(s)
keys = s
if s.dtype == "float64":  # keep 0.0 and -0.0 apart
	keys = s.to_numpy().view("int64")
elif s.dtype.kind == "O" and s.dtype != "str":  # keep None and NaN apart
	cells, seen = s.to_numpy(), {}
	if not set(map(type, cells)) <= {str, float, type(None), type(pd.NA)}:
		return step(s)
	keys = np.fromiter(map(seen.setdefault, cells, range(len(s))), int)
	if 0.0 in seen:
		return step(s)
codes = pd.factorize(keys, use_na_sentinel=False)[0]
firsts = s.iloc[pd.Series(codes).drop_duplicates().index]
return step(firsts).take(codes).set_axis(s.index)
`,
}

// PerDistinctRow is PerDistinct for a function of rows that reads some columns of text. The step is given only those,
// so a function that is edited to read another one fails, and does not give wrong results.
var PerDistinctRow = &Helper{
	Name: "per_distinct_row", Parameters: "df, columns, step",
	Builtins: "type len set map str bool float object zip any",
	Doc:      "step(df), computed once for each distinct combination of the texts in columns.",
	Body: `
if len(df) < 1000 or df.iloc[0].dtype not in (object, "str") or not df.columns.is_unique:
	return step(df)
part, seen = df[columns], {}
kinds = {pd.api.types.infer_dtype(part[c]) for c in columns}
if not kinds <= {"string", "boolean"} or part.iloc[::7].duplicated(keep=False).mean() < 0.5:
	return step(df)
cells = [part[c].to_numpy(object) for c in columns]
if any(set(map(type, column)) - {str, bool, float, type(None)} for column in cells):
	return step(df)
codes = [seen.setdefault(key, len(seen)) for key in zip(*cells)]
firsts = part.iloc[pd.Series(codes).drop_duplicates().index].astype(object)
return step(firsts).take(codes).set_axis(df.index)
`,
}

// PerPeriod is PerDistinct for a step that reads only the date, or also the hour, of times that may all differ.
// It needs no sample: finding the periods costs a small part of making a Timestamp for each row.
var PerPeriod = &Helper{
	Name: "per_period", Parameters: "s, unit, step", Builtins: "type len",
	Doc: "step(s), computed once for each day (D) or hour (h). The step must read nothing finer.",
	Body: `
if type(s) is not pd.Series or len(s) < 1000 or type(s.array) is not pd.arrays.DatetimeArray:
	return step(s)
periods = s.dt.tz_localize(None).to_numpy().astype(f"datetime64[{unit}]")
codes = pd.factorize(periods.view("int64"))[0]
firsts = s.iloc[pd.Series(codes).drop_duplicates().index]
return step(firsts).take(codes).set_axis(s.index)
`,
}
