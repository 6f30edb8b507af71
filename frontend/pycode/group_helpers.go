package pycode

import "strings"

// BuiltinUse is a set of the kinds of built-in that a helper judges.
type BuiltinUse uint16

// The members of BuiltinUse.
const (
	CountingBuiltin BuiltinUse = 1 << iota
	NumericBuiltin
	builtinUses
)

// BuiltinsIfExact holds, for each BuiltinUse, the helper that chooses between a built-in of groups and the lambda
// that it replaces. With no group, an empty one or another dtype, pandas gives the lambda's results their own dtype.
var BuiltinsIfExact = Variants(builtinUses, builtinIfExact)

// BuiltinIfExact is the variant for one built-in.
func BuiltinIfExact(how string) *Helper {
	if how == "count" || how == "nunique" || how == "size" {
		return BuiltinsIfExact[CountingBuiltin]
	}
	return BuiltinsIfExact[NumericBuiltin]
}

func builtinIfExact(use BuiltinUse) Helper {
	const countable = `s.dtype.name in ("int64", "float64", "object", "str")`
	exact := `
if how in ("count", "nunique", "size"):
	exact = ` + countable + `
elif`
	if use == NumericBuiltin {
		exact = "\nif"
	}
	exact += ` s.dtype == "int64":
	exact = s.abs().max() < 2**53  # larger ints are rounded as floats
else:
	fits = s.dtype == ("bool" if how == "sum" else "float64") and how != "cumsum"
	exact = fits and not (1 / s[s == 0] < 0).any()  # -0.0 would tie with 0.0`
	if use == CountingBuiltin {
		exact = `
counts = how in ("count", "nunique", "size")
exact = counts and ` + countable
	}
	return Helper{
		Name: "builtin_if_exact", Parameters: "groups, how", Builtins: "len getattr",
		Doc: "The name of a fast built-in if it gives the same, else the slow method.",
		Details: "groups is one grouped column, and how names a method of Series. " +
			"The result is for agg or transform, in place of a lambda that calls that method.",
		Body: `
s = groups.obj` + exact + `
# With no group, or an empty one, the built-in gives another dtype.
if exact and 0 < len(groups.size()) == groups.ngroup().nunique():
	return how
return ` + When(use != NumericBuiltin, `len if how == "size" else `) + `lambda s: getattr(s, how)()`,
	}
}

// PartUse is a set of the things that a split function asks of each group, and of the forms of its result.
type PartUse uint16

// The members of PartUse. Any other aggregate is left to the method of a Series.
const (
	PartGroup PartUse = 1 << iota
	PartSize
	PartCount
	PartDistinct
	PartReduced // min, max and sum
	PartStep    // sort_values, diff and shift
	PartEnds    // the first and last cells, and the extremes of times
	PartSorted  // the group's rows in another order
	PartsToRecord
	PartsToValue
	partUses
)

// PartUses gives the use of each method that has one.
var PartUses = map[string]PartUse{
	"group": PartGroup, "size": PartSize, "count": PartCount, "nunique": PartDistinct,
	"min": PartReduced, "max": PartReduced, "sum": PartReduced,
	"first": PartEnds, "last": PartEnds,
	"sort_values": PartStep, "diff": PartStep, "shift": PartStep,
}

// ApplyInParts holds, for each PartUse, the helper that runs a function which has been split. It lays the groups end
// to end, so that each is a slice of any column. numpy then gives the very value that the method of a Series gives,
// which the built-in sum and diff of groups do not. Rows of numbers are stacked as apply stacks them, and any other
// results are left to apply itself.
var ApplyInParts = Variants(partUses, applyInParts)

// oneByOne runs a split function group by group where groups may be empty, or a name may mean a level.
const oneByOne = `

def in_one(s, how, *args, **kwargs):  # stands for each within one group
	if how in ("group", "size"):
		return s if how == "group" else len(s)
	if how in ("first", "last"):
		return s.iloc[0 if how == "first" else -1]
	return getattr(s, how)(*args, **kwargs)

def alone(group):
	finish, *parts = f(group, in_one)
	result = finish(*parts)
	return pd.Series(result) if isinstance(result, dict) else result

# Go group by group where one may be empty, or a name may mean a level.
key_dtypes = sizes.index.to_frame().dtypes
if "category" in map(str, key_dtypes) or any(groups.obj.index.names):
	return groups.apply(alone, **options)`

const sortsGroups = `
	if by is not None:  # sort the rows of each group
		keys = s[[by] if isinstance(by, str) else by]
		kinds = {
			pd.api.types.infer_dtype(c) if c.dtype == "O" else c.dtype.name
			for _, c in keys.items()
		}
		usual = ("string", "str", "int64", "float64", "datetime64")
		own = pd.Series(ids[s.index], s.index)
		table = pd.concat([own, keys], axis=1, ignore_index=True)
		exact = all(kind.split("[")[0] in usual for kind in kinds)
		if not exact or keys.shape[1] == 1 and table.duplicated().any():
			parts = (s.iloc[a:b] for a, b in spans(s))  # one key sorts unstably
			return pd.concat(p.sort_values(by, ascending=ascending) for p in parts)
		ways = [True] + [ascending] * keys.shape[1]
		return s.loc[table.sort_values(list(table), ascending=ways).index]`

const endsOfGroups = `
	if how in ("first", "last"):
		cells = s.array
		return [cells[a if how == "first" else b - 1] for a, b in spans(s)]
	if how in ("min", "max") and s.dtype.name.startswith("datetime64"):
		if all(a < b for a, b in spans(s)):
			return getattr(s.groupby(ids[s.index]), how)().tolist()`

func applyInParts(use PartUse) Helper {
	has := func(uses PartUse) bool { return use&uses != 0 }
	records := `
if not all(type(v).__name__ in numbers for row in rows for v in row.values()):
	# Only apply knows the dtypes for other results, so hand it those.
	results = map(pd.Series, rows)
	return groups.apply(lambda _: next(results), **options)
cells = pd.DataFrame(rows).to_numpy().copy()
return pd.DataFrame(cells, sizes.index, list(rows[0]))`
	if has(PartsToValue) {
		records = "\nif isinstance(rows[0], dict):" + strings.ReplaceAll(records, "\n", "\n\t")
	}
	return Helper{
		Name: "apply_in_parts", Parameters: "groups, f, **options",
		Builtins: "len range getattr list set map zip isinstance dict type iter next all any str",
		Doc:      "groups.apply, where f(table, each) gives a function and its arguments.",
		Details: `f runs once, on all groups laid end to end. each(column, "sum") gives it a value for each group, ` +
			"the very one that the method of Series gives. f returns a function and its lists of arguments, " +
			"and that function makes the result of one group.",
		Body: `
sizes = groups.size()
ids = groups.ngroup().to_numpy()
if sizes.empty:
	return groups.apply(f, **options)` + When(has(PartEnds|PartSorted), oneByOne) + `

def spans(s):  # where each group starts and ends in s
	ends = ids[s.index].searchsorted(range(len(sizes) + 1)).tolist()
	return zip(ends, ends[1:])

def each(s, how` + When(has(PartSorted), ", by=None, ascending=True") + `):  # the method how, for each group` + When(has(PartSorted), sortsGroups) +
			When(has(PartEnds), endsOfGroups) + When(has(PartGroup), `
	if how == "group":
		return [group for _, group in groups]`) + When(has(PartSize), `
	if how == "size":
		return [b - a for a, b in spans(s)]`) + When(has(PartCount), `
	if how == "count":
		return pd.Series([b - a for a, b in spans(s.dropna())]).array`) + When(has(PartDistinct), `
	if how == "nunique":
		s = s.dropna()
		codes = s.factorize()[0].tolist()
		return [len(set(codes[a:b])) for a, b in spans(s)]`) + When(has(PartReduced), `
	reduces = how in ("min", "max", "sum")
	if reduces and s.dtype.name in ("bool", "int64", "float64"):
		# As pandas does, give numpy no NaN. A group of NaNs stays a Series.
		kept = s.where(s.notna(), 0) if how == "sum" and s.hasnans else s.dropna()
		cells = kept.to_numpy()
		parts = [
			cells[start:end] if start < end else s.iloc[a:b]
			for (start, end), (a, b) in zip(spans(kept), spans(s))
		]
		return [getattr(part, how)() for part in parts]`) + When(has(PartStep), `
	if how in ("sort_values", "diff", "shift"):
		group_of = ids[s.index]
		dtype = s.dtype.name.split("[")[0]
		if dtype not in ("int64", "float64", "datetime64", "timedelta64"):
			return pd.concat(getattr(s.iloc[a:b], how)() for a, b in spans(s))
		if how != "sort_values":  # the first row of a group has none before it
			return getattr(s, how)().mask(~pd.Index(group_of).duplicated())
		by_value = s.values.argsort()
		return s.iloc[by_value[group_of[by_value].argsort(kind="stable")]]`) + `
	return [getattr(s.iloc[a:b], how)() for a, b in spans(s)]

# Lay the groups end to end. Rows without a group come last, and are cut off.
order = ids.argsort(kind="stable")[: sizes.sum()]
finish, *parts = f(groups.obj.reset_index(drop=True).take(order), each)
rows = list(map(finish, *parts))
numbers = ("int", "int64", "float", "float64")` +
			When(has(PartsToRecord), records) + When(has(PartsToValue), `
if not all(type(value).__name__ in numbers for value in rows):
	# Only apply knows the dtype for other results, so hand it those.
	results = iter(rows)
	return groups.apply(lambda _: next(results), **options)
return pd.Series(rows, sizes.index, name=sizes.name)`),
	}
}

// TransformInParts runs the function of a transform once, on the groups laid end to end. Its aggregates are those of
// each group's own Series, and its steps across rows are methods that groupby computes as a Series does.
var TransformInParts = &Helper{
	Name: "transform_in_parts", Parameters: "groups, f", Builtins: "len getattr callable zip",
	Doc: "groups.transform, where f takes its aggregates and windows from each.",
	Details: `f(s, each) runs once, on all groups laid end to end. each(s, "mean") gives every row the mean of its ` +
		"group, and each(s, function) runs a window within each group. Unusual groups or dtypes are left to transform.",
	Body: `
def in_one(s, how, *args, **kwargs):  # stands for each within one group
	return how(s) if callable(how) else getattr(s, how)(*args, **kwargs)

def each(s, how, *args, **kwargs):  # how, for each group of the whole column
	if callable(how):
		result = how(s.groupby(ids.to_numpy()[order]))
	else:
		parts = (s.iloc[start:end] for start, end in zip([0, *ends], ends))
		values = [in_one(part, how, *args, **kwargs) for part in parts]
		result = pd.Series(values).repeat(sizes)
	dtypes.add(result.dtype.name)
	return result.set_axis(s.index)

ids = groups.ngroup()
dtypes = {groups.obj.dtype.name}  # of the column, and of all that each gives
plain = {"bool", "int64", "float64"}
# Every row must have a group, and every group a row.
if dtypes <= plain and not ids.hasnans and 0 < len(groups.size()) == ids.nunique():
	order = ids.to_numpy().argsort(kind="stable")  # lays the groups end to end
	sizes = ids.value_counts().sort_index().to_numpy()
	ends = sizes.cumsum().tolist()
	whole = f(groups.obj.reset_index(drop=True).take(order), each).sort_index()
	if dtypes <= plain:  # of objects, each group might get another dtype
		whole.index, whole.name = groups.obj.index, groups.obj.name
		return whole
return groups.transform(lambda s: f(s, in_one))
`,
}
