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
	exact = exact and not (1 / s[s == 0] < 0).any()  # -0.0 and 0.0 tie
if exact and 0 < len(groups.size()) == groups.ngroup().nunique():
	return how
return len if how == "size" else lambda s: getattr(s, how)()
`,
}

// ApplyInParts runs a function that has been split. It lays the groups end to end, so that each is a slice of any
// column. numpy then gives the very value that the method of a Series gives, which the built-in sum and diff of groups
// do not. Rows of numbers are stacked as apply stacks them, and any other results are left to apply itself.
var ApplyInParts = &Helper{
	Name: "apply_in_parts", Parameters: "groups, f, **options",
	Builtins: "len range getattr list set map zip isinstance dict type iter next",
	Doc:      "groups.apply, where f(table, each) gives a function and its arguments for all groups.",
	Body: `
sizes, ids = groups.size(), groups.ngroup().to_numpy()
if sizes.empty:
	return groups.apply(f, **options)

def each(s, how):
	if how == "group":
		return [group for _, group in groups]
	plain = how != "size" and s.dtype.name in ("bool", "int64", "float64")
	if how in ("count", "nunique") or plain and how in ("min", "max"):
		s = s.dropna()
	own = ids[s.index]
	ends = own.searchsorted(range(len(sizes) + 1)).tolist()
	spans = list(zip(ends, ends[1:]))
	if how in ("size", "count"):
		counts = [end - start for start, end in spans]
		return counts if how == "size" else pd.Series(counts).array
	if how == "nunique":
		codes = s.factorize()[0].tolist()
		return [len(set(codes[start:end])) for start, end in spans]
	if how in ("sort_values", "diff", "shift"):
		if s.dtype.name.split("[")[0] not in ("int64", "float64", "datetime64", "timedelta64"):
			return pd.concat(getattr(s.iloc[start:end], how)() for start, end in spans)
		if how != "sort_values":
			return getattr(s, how)().mask(~pd.Index(own).duplicated())
		order = s.values.argsort()
		return s.iloc[order[own[order].argsort(kind="stable")]]
	if not plain or how not in ("min", "max", "sum"):
		return [getattr(s.iloc[start:end], how)() for start, end in spans]
	values = s.where(s.notna(), 0).to_numpy() if s.hasnans else s.to_numpy()
	parts = [values[start:end] for start, end in spans]
	return [getattr(part if len(part) else s.iloc[:0], how)() for part in parts]

order = ids.argsort(kind="stable")[: sizes.sum()]  # rows without a group come last
finish, *parts = f(groups.obj.reset_index(drop=True).take(order), each)
rows = list(map(finish, *parts))
are_dicts = isinstance(rows[0], dict)
cells = [cell for row in rows for cell in row.values()] if are_dicts else rows
if not {type(cell).__name__ for cell in cells} <= {"int", "int64", "float", "float64"}:
	results = map(pd.Series, rows) if are_dicts else iter(rows)
	return groups.apply(lambda _: next(results), **options)
if are_dicts:
	return pd.DataFrame(pd.DataFrame(rows).to_numpy().copy(), sizes.index, list(rows[0]))
return pd.Series(rows, sizes.index, name=sizes.name)
`,
}
