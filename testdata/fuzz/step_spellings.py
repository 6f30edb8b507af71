"""Other spellings of steps on whole tables, which come to the same operators."""

from dataclasses import replace

from draft import DF, Draft, Frame, Step, UnfitError, computed, literal
from families import NUMBER, TEXT
from group_steps import grouping, summarised
from row_steps import store


def computed_key(draft: Draft, frame: Frame) -> Step:
    source = draft.pick(frame.names(*NUMBER, *TEXT))
    column, is_text = draft.column(source), frame.columns[source].kind in TEXT
    key = column + draft.pick(["", ".str.lower()", ".str[:1]"] if is_text else ["", " // 2", ".abs()", " > 1", " * 0"])
    keys = [source, *[name for name in draft.keys(frame) if name != source and draft.chance(0.4)]]
    by = f"[{key}, {literal(keys[1])}]" if len(keys) > 1 else key
    keys, name, value = keys[:2], draft.fresh("stat"), literal(draft.pick(frame.names(*NUMBER)))
    function = draft.pick(["max", "min", "sum", "count", "mean", "size"])
    call = draft.pick(
        [f".agg({name}=({value}, {literal(function)}))", f"[{value}].{function}().to_frame({literal(name)})"]
    )
    options = draft.maybe(0.25, ", sort=False", ", dropna=False", ", observed=True")
    return summarised(draft, frame, f"{DF}.groupby({by}{options}){call}", keys, {name: computed("float")})


def library_aggregate(draft: Draft, frame: Frame) -> Step:
    groups, keys, numbers = grouping(draft, frame)
    number, text = draft.pick(numbers), draft.pick([name for name in frame.names(*TEXT) if name not in keys])
    of_numbers = ["list", "len", "max", "sum", "np.max", "np.mean", '"idxmax"', '"quantile"', "pd.Series.nunique"]
    of_numbers += ["lambda s: s.quantile(0.9)", "lambda s: np.percentile(s, 50)", "np.ptp", "lambda s: s.tolist()"]
    of_texts = ["list", "tuple", '"-".join', '"unique"', "min", "lambda s: s.value_counts().idxmax()"]
    source, function = draft.pick([(number, draft.pick(of_numbers)), (text, draft.pick(of_texts))])
    top, other = draft.fresh("stat"), draft.fresh("stat")
    calls = [f'.agg({top}=({literal(number)}, "max"), {other}=({literal(source)}, {function}))'] * 4
    calls += [f"[{literal(text)}].apply({draft.pick(['list', literal('-') + '.join'])}).to_frame({literal(other)})"]
    calls += [f"[{literal(number)}].{draft.pick(['quantile(0.25)', 'std(ddof=0)'])}.to_frame({literal(other)})"]
    call = draft.pick(calls)
    results = {top: computed("float", frame.columns[number].values)} if top in call else {}
    return summarised(draft, frame, groups + call, keys, results | {other: computed("mixed")})


def two_levels(draft: Draft, frame: Frame) -> Step:
    groups, keys, numbers = grouping(draft, frame)
    source, functions = draft.pick(numbers), draft.some(["max", "min", "sum", "count", "mean"], 1, 2)
    results = {f"{source}_{function}": computed("float", frame.columns[source].values) for function in functions}
    call = draft.pick([f".agg({literal({source: functions})})", f"[{literal([source])}].agg({literal(functions)})"])
    step = summarised(draft, frame, groups + call + draft.maybe(0.2, ".round(1)"), keys, results)
    name = draft.fresh("summary")
    joined = f'["_".join(pair).strip("_") for pair in {name}.columns]'
    setup = [f"{name} = {step.expression}", f"{name}.columns = {draft.pick([literal(frame.names()), joined])}"]
    return Step(name, setup=setup)


def joined_cells(draft: Draft, frame: Frame) -> Step:
    """A function of all the cells that a row has, or of a few in a comprehension."""
    names = draft.some(frame.names(*TEXT, *NUMBER), 2, 3)
    cells, a, b = f"{DF}[{literal(names)}]", draft.column(names[0]), draft.column(names[1])
    of_rows = ['"-".join(row.astype(str))', '"-".join(map(str, row.values))', "str(row.iloc[0])", "str(row.name)"]
    values = [f"{cells}.apply(lambda row: {draft.pick([*of_rows, f'str(row[{literal(names[0])}])'])}, axis=1)"] * 2
    values += [f'{cells}.astype(str).{draft.pick(["agg", "apply"])}("-".join, axis=1)']
    values += [f"[str(a) + str(b) for a, b in zip({a}, {b})]", f"[a if a == a else None for a in {a}]"]
    return store(draft, frame, draft.pick(values), computed("mixed"))


def several_assigned(draft: Draft, frame: Frame) -> Step:
    """assign computes its Series before it sets any column, and its functions one after the other."""
    source = draft.pick([name for name in frame.names(*NUMBER) if name.isidentifier()])
    names = [draft.pick([source, draft.fresh("made")]), draft.fresh("made")]
    arguments, lazily = [], draft.chance(0.5)
    for name in names:
        values = [f"{draft.column(source)}.apply(lambda v: len(str(v)) * 0.5)", f"{draft.column(source)} + 1"]
        values += [f"{DF}.apply(lambda r: {draft.pick(['len(r) * 1.0', f'len(str(r[{literal(source)}]))'])}, axis=1)"]
        value = draft.pick(values)
        arguments += [
            f"{name}=lambda d: {value.replace(DF, 'd')}" if lazily != draft.chance(0.1) else f"{name}={value}"
        ]
        frame.columns[name] = computed("float", (0.5, 1, 1.5, 2, 3))
    return Step(f"{DF}.assign({', '.join(arguments)})")


def listed_categories(draft: Draft, frame: Frame) -> Step:
    source = draft.pick(frame.names("text"))
    listed = draft.some(sorted({value for value in frame.columns[source].values if isinstance(value, str)}), 1, 4)
    dtype = f"pd.CategoricalDtype({draft.constant(listed)}{draft.maybe(0.4, ', ordered=True')})"
    return store(draft, frame, f"{draft.column(source)}.astype({dtype})", frame.columns[source], source)


def other_order(draft: Draft, frame: Frame) -> Step:
    if frame.has_data_made_columns:
        raise UnfitError
    names = draft.some(frame.names(), 2, 5)
    calls = [".sort_index(axis=1)", f"[sorted({DF}.columns)]", ".rename_axis(columns=None)", ".iloc[:7]", "[:9]"]
    calls += [f".groupby({literal(draft.keys(frame))}).{draft.pick(['tail(1)', 'nth(1)'])}"]
    if draft.chance(0.7):
        return Step(DF + draft.pick(calls))
    frame.keep(names)
    frame.columns["absent"] = computed("float")
    return Step(f"{DF}.reindex({literal(frame.names())}, axis=1{draft.maybe(0.6, ', fill_value=0')})")


def sorted_counts(draft: Draft, frame: Frame) -> Step:
    """A sort by all keys has no ties, and one by some may have."""
    keys, name = draft.some(frame.names("int", *TEXT), 2, 2), draft.fresh("stat")
    options = draft.maybe(0.4, "sort=False", "ascending=True", "dropna=False", "normalize=True")
    calls = [f"{DF}[{literal(keys)}].value_counts({options})", f"{DF}.value_counts({literal(keys)}, {options})"]
    call = draft.pick([*calls, f"{DF}.groupby({literal(keys)}).size()"]) + f".reset_index(name={literal(name)})"
    call += draft.maybe(0.8, *(f".sort_values({literal(by)})" for by in (keys, keys[:1], [name, *keys])))
    return summarised(draft, frame, call, keys, {name: computed("int")}, flat=True)


def concat_with_other(draft: Draft, frame: Frame) -> Step:
    if frame.index:
        raise UnfitError
    names = draft.some(frame.names(*NUMBER, "text"), 1, 3)
    row = {
        name: draft.pick([v for v in frame.columns[name].values if isinstance(v, str | int)] + [1, "x"])
        for name in names
    }
    others = [f"pd.DataFrame({literal([row])})", f"pd.DataFrame({literal({name: [v] for name, v in row.items()})})"]
    others += [f"pd.Series({literal(row)}).to_frame().T", f"pd.DataFrame({literal([row])}).convert_dtypes()"]
    frame.columns = {name: replace(column, is_computed=False) for name, column in frame.columns.items()}
    return Step(f"pd.concat([{DF}, {draft.pick(others)}]{draft.maybe(0.7, ', ignore_index=True')})")
