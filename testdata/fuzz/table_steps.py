"""Steps that combine rows: joins, sorts and reshapes."""

from dataclasses import replace

from draft import DF, Draft, Frame, Step, UnfitError, computed, literal
from families import LOOKUP_KEYS, NUMBER, TEXT, Column, Schema
from filters import bare, filter_step, predicate
from group_steps import summarised
from readers import read
from row_steps import row_udf, scalar_udf, store, text_method
from spelling import spell

SORTABLE = (*NUMBER, *TEXT, "time")


def side_table(draft: Draft, table: str, is_filtered: bool = False) -> tuple[str, Frame]:
    """Load another table ahead of the current steps, and at times work on it."""
    reader, frame = read(draft, table)
    steps = [draft.pick([scalar_udf, row_udf, text_method])(draft, frame)] if draft.chance(0.2) else []
    if is_filtered or draft.chance(0.15):
        steps.append(filter_step(draft, frame))
    name = draft.fresh(table)
    lines, name = spell(draft, steps, name, reader)
    draft.body += lines
    draft.side_tables.append(name)
    return name, frame


def lookup_table(draft: Draft, frame: Frame, is_filtered: bool = False) -> tuple[str, Frame, list[str]]:
    def joinable(keys: list[str], other: Frame) -> bool:
        return all(key in other.names(*(NUMBER if key == "shop" else ("text", "category"))) for key in keys)

    table = draft.pick([table for table, keys in LOOKUP_KEYS.items() if joinable(keys, frame)])
    name, right = side_table(draft, table, is_filtered)
    if not joinable(LOOKUP_KEYS[table], right):
        raise UnfitError
    return name, right, LOOKUP_KEYS[table]


def joined_columns(left: Schema, right: Schema, keys: list[str], suffixes: tuple[str, str]) -> Schema:
    shared = (left.keys() & right.keys()) - set(keys)
    pairs = [(name + suffixes[0] * (name in shared), column) for name, column in left.items()]
    pairs += [(name + suffixes[1] * (name in shared), column) for name, column in right.items() if name not in keys]
    if len(dict(pairs)) < len(pairs):
        raise UnfitError
    # Padding can put nulls into a bool column, which then no longer serves as a mask.
    return {name: replace(c, kind="category") if c.kind == "bool" else c for name, c in pairs}


def merge(draft: Draft, frame: Frame, is_filtered: bool = False, is_inner: bool = False) -> Step:
    name, right, keys = lookup_table(draft, frame, is_filtered)
    others = {} if is_inner else {"left": 6, "right": 1.5, "outer": 1.5, "cross": 0.6}
    how = draft.weighted({"": 6, "inner": 2, **others})
    suffixes = draft.pick([("_x", "_y"), ("_x", "_y"), ("", "_other"), ("_a", "_b")])
    operands, is_swapped = [DF, name], draft.chance(0.15)
    if how == "cross":
        options, keys = "", []
    elif draft.chance(0.06):
        options, keys = "", [key for key in right.columns if key in frame.columns]
    elif draft.chance(0.15):
        renamed = {key: draft.fresh("ref") for key in keys}
        operands[1] += f".rename(columns={literal(renamed)})"
        right.columns = {renamed.get(key, key): column for key, column in right.columns.items()}
        left_on, right_on = [keys, list(renamed.values())][:: -1 if is_swapped else 1]
        options = f", left_on={draft.one_or_list(left_on)}, right_on={draft.one_or_list(right_on)}"
        keys = []
    else:
        options = f", on={draft.one_or_list(keys)}"
    sides = [frame.columns, right.columns]
    if is_swapped:
        operands.reverse()
        sides.reverse()
    frame.columns, frame.index = joined_columns(sides[0], sides[1], keys, suffixes), {}
    options += f", how={literal(how)}" * bool(how)
    options += f", suffixes=({literal(suffixes[0] or draft.pick(['', None]))}, {literal(suffixes[1])})" * (
        suffixes[0] != "_x"
    )
    options += draft.maybe(
        0.05, ", sort=True", ", sort=True", ', validate="m:m"', ', validate="many_to_one"', ", indicator=False"
    )
    if how in ("left", "outer") and "_merge" not in frame.columns and "indicator" not in options and draft.chance(0.2):
        indicator = draft.pick(["_merge", "_merge", draft.fresh("origin")])
        options += f", indicator={True if indicator == '_merge' else literal(indicator)}"
        frame.columns[indicator] = Column("category", ("left_only", "both"), is_key=True, is_computed=True)
    call = draft.pick(["{}.merge({}{})", "{}.merge({}{})", "pd.merge({}, {}{})", "pd.merge(left={}, right={}{})"])
    return Step(call.format(*operands, options))


def merge_with_filtered(draft: Draft, frame: Frame) -> Step:
    return merge(draft, frame, is_filtered=True)


def inner_merge(draft: Draft, frame: Frame) -> Step:
    return merge(draft, frame, is_filtered=draft.chance(0.15), is_inner=True)


def self_merge(draft: Draft, frame: Frame) -> Step:
    keys, suffix = draft.keys(frame), draft.fresh("_twin")
    frame.columns, frame.index = joined_columns(frame.columns, frame.columns, keys, ("", suffix)), {}
    return Step(f'{DF}.merge({DF}, on={draft.one_or_list(keys)}, suffixes=("", "{suffix}"))')


def join(draft: Draft, frame: Frame) -> Step:
    name, right, keys = lookup_table(draft, frame)
    suffix, on = draft.fresh("_joined"), draft.one_or_list(keys)
    frame.columns = joined_columns(frame.columns, right.columns, keys, ("", suffix))
    options = f', rsuffix="{suffix}"' + draft.maybe(0.4, ', how="inner"', ', how="left"')
    if draft.chance(0.7):
        return Step(f"{DF}.join({name}.set_index({on}), on={on}{options})")
    frame.index = {key: frame.columns.pop(key) for key in keys}
    return Step(f"{DF}.set_index({on}).join({name}.set_index({on}){options})")


def join_otherwise(draft: Draft, frame: Frame) -> Step:
    """Joins with labels, with a table that the script builds, and lookups through map."""
    name, right, keys = lookup_table(draft, frame)
    suffix, on, key = draft.fresh("_joined"), draft.one_or_list(keys), literal(keys[0])
    labelled = f"{name}.set_index({on})"
    how = draft.maybe(0.7, *(f', how="{how}"' for how in ("left", "left", "inner", "outer", "right")))
    options = f'{how}, suffixes=("", "{suffix}")'
    match draft.weighted({"labels": 5, "map": 2, "summary": 2, "literal": 1.5}):
        case "map":
            source = draft.pick([column for column in right.names(*NUMBER, *TEXT) if column not in keys])
            table = f"{name}.drop_duplicates({key}).set_index({key})[{literal(source)}]"
            table = draft.pick([table, f"{table}.to_dict()", f"dict(zip({name}[{key}], {name}[{literal(source)}]))"])
            return store(draft, frame, f"{draft.column(keys[0])}.map({table})", right.columns[source])
        case "summary":
            source, made = literal(draft.pick(right.names(*NUMBER))), draft.fresh("made")
            frame.columns[made], frame.index = computed("float"), {}
            summary = f'{name}.groupby({on}, as_index=False).agg({made}=({source}, "max"))'
            return Step(f"{DF}.merge({summary}, on={on}{how})")
        case "literal":
            made, values = draft.fresh("made"), draft.some(frame.columns[keys[0]].values, 2, 3)
            frame.columns[made], frame.index = computed("int"), {}
            table = literal({keys[0]: values, made: list(range(len(values)))})
            return Step(f"{DF}.merge(pd.DataFrame({table}), on={key}{how})")
    frame.columns, frame.index = joined_columns(frame.columns, right.columns, keys, ("", suffix)), {}
    calls = [f".merge({labelled}, left_on={on}, right_index=True{options})"] * 3
    calls += [f".set_index({on}).merge({labelled}, left_index=True, right_index=True{options}).reset_index()"]
    calls += [f".merge({labelled}, on={on}{options})", f'.join({labelled}, {on}{how}, lsuffix="", rsuffix="{suffix}")']
    return Step(DF + draft.pick([*calls, f'.merge({name}, "left", {on}, suffixes=["", "{suffix}"])']))


def semi_join(draft: Draft, frame: Frame) -> Step:
    name, right, (key, *_) = lookup_table(draft, frame)
    chosen = f"{name}.loc[{bare(predicate(draft, right, 1).mask).replace(DF, name)}, {literal(key)}]"
    chosen = draft.pick(["{}", "{}", "{}.unique()", "set({})", "{}.tolist()"]).format(chosen)
    return Step(f"{DF}[{draft.maybe(0.25, '~')}{draft.column(key)}.isin({chosen})]")


def correlated_lookup(draft: Draft, frame: Frame) -> Step:
    name, right, (key, *_) = lookup_table(draft, frame)
    test = predicate(draft, right, 0).mask.replace(DF, name)
    count = f"len({name}[({name}[{literal(key)}] == row[{literal(key)}]) & {test}])"
    values = [f"{DF}.apply(lambda row: {count}, axis=1)", f"[{count} for _, row in {DF}.iterrows()]"]
    return store(draft, frame, draft.pick(values), computed("int", (0, 1, 2)))


def concat(draft: Draft, frame: Frame) -> Step:
    if frame.index or "id" not in frame.columns:
        raise UnfitError
    name, other = side_table(draft, "returns")
    for column_name, column in other.columns.items():
        if frame.columns.setdefault(column_name, column).kind != column.kind:
            frame.columns[column_name] = replace(column, kind="mixed")
    parts = draft.pick([f"{DF}, {name}", f"{DF}, {name}", f"{name}, {DF}", f"{DF}, {name}, {DF}"])
    parts = draft.pick(["[{}]", "[{}]", "[{}]", "({})", "objs=[{}]"]).format(parts)
    options = draft.maybe(0.25, ", axis=0", ", sort=False", ", sort=True", ', join="outer"', ', axis="index"')
    return Step(f"pd.concat({parts}{options}{draft.maybe(0.65, ', ignore_index=True')})")


def drop_duplicates(draft: Draft, frame: Frame) -> Step:
    options = [f"subset={draft.one_or_list(draft.keys(frame))}"] * draft.chance(0.85)
    options += [draft.pick(['keep="last"', "keep=False", "ignore_index=True"])] * draft.chance(0.4)
    return Step(f"{DF}.drop_duplicates({', '.join(options)})", takes_inplace=True)


def sort(draft: Draft, frame: Frame) -> Step:
    if draft.chance(0.08):
        return Step(f"{DF}.sort_index({draft.maybe(0.5, 'ascending=False')})", takes_inplace=True)
    names = draft.some(frame.names(*SORTABLE), 1, 2)
    options = draft.maybe(0.4, ", ascending=False", f", ascending={[draft.chance(0.5) for _ in names]}")
    options += draft.maybe(0.5, ', kind="stable"', ', kind="mergesort"')
    options += draft.maybe(0.15, ', na_position="first"', ", ignore_index=True")
    return Step(f"{DF}.sort_values({draft.maybe(0.2, 'by=')}{draft.one_or_list(names)}{options})", takes_inplace=True)


def top_rows(draft: Draft, frame: Frame) -> Step:
    name, count = draft.pick(frame.names(*NUMBER)), draft.pick([1, 3, 5, 8, 30])
    frame.columns[name] = replace(frame.columns[name], is_key=True, is_computed=True)  # draws the filter to it
    if draft.chance(0.5):
        keep = draft.maybe(0.2, ', keep="last"', ', keep="all"')
        return Step(f"{DF}.{draft.pick(['nlargest', 'nsmallest'])}({count}, {literal(name)}{keep})")
    options = draft.maybe(0.6, ", ascending=False") + draft.maybe(0.75, ', kind="stable"')
    return Step(f"{DF}.sort_values({literal(name)}{options}).{draft.pick(['head', 'head', 'tail'])}({count})")


def by_position(draft: Draft, frame: Frame) -> Step:
    calls = [".head(6)", ".tail(5)", ".iloc[1:]", ".iloc[::2]", ".sample(frac=0.7, random_state=1)", ".T.T", ".copy()"]
    return Step(DF + draft.pick(calls))


def melt(draft: Draft, frame: Frame) -> Step:
    keys = draft.keys(frame)
    sources = draft.some([name for name in frame.names(*NUMBER) if name not in keys], 2, 3)
    variable, value = draft.fresh("measure"), draft.fresh("amount")
    made = {variable: Column("text", tuple(sources), is_key=True, is_computed=True), value: computed("float")}
    frame.columns, frame.index = {key: frame.columns[key] for key in keys} | made, {}
    if draft.chance(0.3):
        stacked = f"{DF}.set_index({literal(keys)})[{literal(sources)}].stack()"
        return Step(f"{stacked}.rename_axis({literal([*keys, variable])}).reset_index(name={literal(value)})")
    if draft.chance(0.3):
        melted = f"{DF}[{literal(keys + sources)}].melt({draft.maybe(0.5, 'id_vars=')}{literal(keys)})"
        return Step(f"{melted}.rename(columns={literal({'variable': variable, 'value': value})})")
    options = f"id_vars={draft.one_or_list(keys)}, value_vars={draft.names(sources, 0.15, sources[1:])}, "
    options += f'var_name="{variable}", value_name="{value}"' + draft.maybe(0.1, ", ignore_index=False")
    return Step(draft.pick([f"{DF}.melt({options})", f"pd.melt({DF}, {options})"]))


def explode(draft: Draft, frame: Frame) -> Step:
    source, name = draft.pick(frame.names("tags") or frame.names("text")), draft.fresh("piece")
    separator = literal(";" if frame.columns[source].kind == "tags" else "t")
    frame.columns[name] = Column("text", ("a", "b", "eas", "h"), is_key=True, is_computed=True)
    call = f".explode({literal(name)}{draft.maybe(0.3, ', ignore_index=True')})"
    if draft.chance(0.25):
        pieces = [f"str.findall({literal('[a-h]')})", f"apply(lambda v: str(v).split({separator}))"]
        pieces += [f"apply(lambda v: [p.strip() for p in str(v).split({separator}) if p])"]
        return Step(DF + call, setup=[f"{DF}[{literal(name)}] = {draft.column(source)}.{draft.pick(pieces)}"])
    if draft.chance(0.5):
        return Step(DF + call, setup=[f"{DF}[{literal(name)}] = {draft.column(source)}.str.split({separator})"])
    return Step(f"{DF}.assign({name}=lambda d: {draft.column(source, 'd')}.str.split({separator})){call}")


def pivot(draft: Draft, frame: Frame) -> Step:
    across = draft.pick([name for name in frame.names("text") if frame.columns[name].is_key])
    down = draft.pick([name for name, column in frame.columns.items() if column.is_key and name != across])
    source = literal(draft.pick([name for name in frame.names(*NUMBER) if name != down]))
    axes, pair = f"index={literal(down)}, columns={literal(across)}, values={source}", literal([down, across])
    how = draft.pick("sum sum mean mean max count nunique median min first last std var".split())
    options = draft.maybe(0.4, ", fill_value=0", ", fill_value=0", ", dropna=False", ", margins=True")
    options += draft.maybe(0.1, ", observed=True", ", sort=False")
    call = draft.pick(
        [
            *[f'{DF}.pivot_table({axes}, aggfunc="{how}"{options})'] * 3,
            f"pd.pivot_table({DF}, {source}, {literal([down])}, {literal(across)}{options})",
            draft.pick(
                [f"{DF}.drop_duplicates({pair}).pivot({axes})", f"pd.pivot({DF}.drop_duplicates({pair}), {axes})"]
            ),
            draft.pick(
                [f"pd.crosstab({draft.column(down)}, {draft.column(across)})", f"{DF}.groupby({pair}).size().unstack()"]
            ),
            f"{DF}.groupby({pair})[{source}].{how}().unstack({draft.maybe(0.4, 'fill_value=0')})",
        ]
    )
    pinned = sorted(set(frame.columns[across].values))[:3] if draft.chance(0.4) else []
    call += f".reindex(columns={literal(pinned)})" * bool(pinned)
    step = summarised(draft, frame, call, [down], {name: computed("float") for name in pinned if name})
    frame.has_data_made_columns = not pinned
    return step


def dummies(draft: Draft, frame: Frame) -> Step:
    name = draft.pick([name for name in frame.names("text", "int") if frame.columns[name].is_key])
    values, setup = sorted(set(frame.columns.pop(name).values)), []
    if draft.chance(0.35):
        setup = [f"{DF}[{literal(name)}] = pd.Categorical({draft.column(name)}, categories={literal(values)})"]
        frame.columns[f"{name}_{values[-1]}"] = computed("int", (0, 1))
    frame.has_data_made_columns = True
    options = draft.maybe(
        0.5, ", dtype=int", ", dtype=int", ", dummy_na=True", ", drop_first=True", ', dtype="float32"'
    )
    return Step(f"pd.get_dummies({DF}, columns={literal([name])}{options})", setup=setup)


def change_index(draft: Draft, frame: Frame) -> Step:
    if frame.index:
        frame.columns, frame.index = frame.index | frame.columns, {}
        return Step(f"{DF}.reset_index()", takes_inplace=True)
    if draft.chance(0.4):
        return Step(f"{DF}.reset_index(drop=True)", takes_inplace=True)
    if draft.chance(0.25):
        frame.columns[name := draft.fresh("position")] = computed("int")
        return Step(f"{DF}.reset_index(names={literal(name)})", takes_inplace=True)
    keys = draft.keys(frame)
    frame.index = {key: frame.columns.pop(key) for key in keys}
    return Step(f"{DF}.set_index({draft.one_or_list(keys)})", takes_inplace=True)
