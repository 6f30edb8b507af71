package pycode

// BuiltinIfExact chooses between a built-in of groups and the lambda that it replaces. With no group, an empty one,
// or another dtype, pandas gives the lambda's results a dtype of its own.
var BuiltinIfExact = &Helper{
	Name: "builtin_if_exact", Parameters: "groups, how", Builtins: "len getattr",
	Doc: "The name of a built-in if it gives just what the Series' method would, else that method.",
	Body: `
s = groups.obj
if how in ("count", "nunique", "size"):
	exact = s.dtype.name in ("int64", "float64", "object", "str")
elif s.dtype == "int64":
	exact = s.abs().max() < 2**53
else:
	exact = s.dtype == ("bool" if how == "sum" else "float64") and how != "cumsum"
if exact and 0 < len(groups.size()) == groups.ngroup().nunique():
	return how
return len if how == "size" else lambda s: getattr(s, how)()
`,
}

// ApplyInParts runs a function that has been split. Its each gives, for every group, the very value that the method
// of a Series gives: numpy adds up a group as Series.sum has it do, which the built-in sum of groups does not.
// Rows of numbers are stacked as apply stacks them, and any other results are left to apply itself.
var ApplyInParts = &Helper{
	Name: "apply_in_parts", Parameters: "groups, f, **options",
	Builtins: "len range getattr list map isinstance dict type iter next",
	Doc:      "groups.apply, where f(table, each) gives a function and its arguments for all groups.",
	Body: `
keys, ids = groups.size().index, groups.ngroup().to_numpy()
if keys.empty:
	return groups.apply(f, **options)

def each(s, how):
	if how == "group":
		return [group for _, group in groups]
	by = s.groupby(ids[s.index])
	if how in ("size", "count", "nunique"):
		counts = by.agg(how).reindex(range(len(keys)), fill_value=0).astype("int64")
		return counts.array if how == "count" else counts.tolist()
	plain = s.dtype == "float64" or s.dtype.name.startswith(("datetime64", "timedelta64"))
	plain = plain or s.dtype == "int64" and s.abs().max() < 2**53
	if how == "sort_values":
		return s.sort_values() if plain else pd.concat(part.sort_values() for _, part in by)
	if how in ("diff", "shift"):
		return by.transform(how if plain else lambda part: getattr(part, how)())
	if how in ("min", "max") and plain and by.ngroups == len(keys):
		return by.agg(how).array
	places = [by.indices.get(i, []) for i in range(len(keys))]
	if how == "sum" and s.dtype.name in ("bool", "int64", "float64"):
		values = s.fillna(0).to_numpy()  # the built-in would add floats in another order
		return [values[at].sum() for at in places]
	return [getattr(s.iloc[at], how)() for at in places]

finish, *parts = f(groups.obj.reset_index(drop=True)[ids >= 0], each)
rows = list(map(finish, *parts))
if isinstance(rows[0], dict):
	types = {type(value).__name__ for row in rows for value in row.values()}
	if types <= {"int", "int64", "float", "float64"}:
		return pd.DataFrame(pd.DataFrame(rows).to_numpy().copy(), keys, list(rows[0]))
	rows = map(pd.Series, rows)
results = iter(rows)
return groups.apply(lambda _: next(results), **options)
`,
}
