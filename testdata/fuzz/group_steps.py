"""Steps on groups: aggregates, folds, windows and sub-pipelines."""

from dataclasses import replace

from columns import AGGREGATES, ROLLING, WINDOW_AGGREGATES, WINDOWS
from draft import DF, Draft, Frame, Step, computed, literal
from families import DAYS, NUMBER, TEXT, Column, Schema
from row_steps import store
from udfs import frame_fold, record_fold, series_fold


def grouping(draft: Draft, frame: Frame, extra: str = "") -> tuple[str, list[str], list[str]]:
    """A groupby call, its keys, and the number columns that are left to aggregate."""
    keys = draft.keys(frame)
    options = draft.maybe(0.2, ", sort=False", ", dropna=False", ", observed=True")
    options = options or draft.maybe(0.08, ", observed=False", ", group_keys=True", ", sort=False, dropna=False")
    numbers = [name for name in frame.names(*NUMBER) if name not in keys]
    return f"{DF}.groupby({draft.maybe(0.1, 'by=')}{draft.one_or_list(keys)}{extra}{options})", keys, numbers


def summarised(draft: Draft, frame: Frame, call: str, keys: list[str], results: Schema, flat: bool = False) -> Step:
    frame.index = {key: replace(frame.columns[key], is_computed=False) for key in keys}
    frame.columns, frame.has_data_made_columns = results, False
    if flat or draft.chance(0.7):
        frame.columns, frame.index = frame.index | results, {}
        call += "" if flat else ".reset_index()"
    return Step(call)


def aggregate_name(draft: Draft) -> str:
    if draft.chance(0.2):
        return draft.pick([name for name in AGGREGATES if name != "size"])
    extremes = {"max": 5.0, "min": 4.0, "first": 1.0, "last": 1.0}
    return draft.weighted(extremes | {"sum": 3, "mean": 2, "count": 1, "nunique": 1, "median": 0.5, "std": 0.5})


def aggregate(draft: Draft, frame: Frame) -> Step:
    flat = draft.chance(0.3)
    groups, keys, numbers = grouping(draft, frame, ", as_index=False" * flat)
    sources = draft.some(numbers, 1, draft.pick([1, 1, 3]))
    results = {name: computed("float", frame.columns[name].values) for name in sources}
    form = draft.pick(["named", "named", "dict", "method"])
    if form == "dict":
        call = f".agg({literal({name: aggregate_name(draft) for name in sources})})"
    elif form == "method":
        call = f"[{literal(sources)}].{aggregate_name(draft)}()"
    else:
        parts = [(name, aggregate_name(draft), column) for name, column in results.items()]
        flags = [name for name in frame.names("bool") if name not in keys]
        if flags and draft.chance(0.6):
            parts[0] = (draft.pick(flags), draft.pick(["any", "all"]), computed("bool"))
        parts += [(sources[0], "size", computed("int"))] * draft.chance(0.15)
        named = {draft.fresh("stat"): part for part in parts}
        results = {name: part[2] for name, part in named.items()}
        call = f".agg({', '.join(f'{n}=({literal(p[0])}, {literal(p[1])})' for n, p in named.items())})"
    return summarised(draft, frame, groups + call, keys, results, flat)


def aggregate_otherwise(draft: Draft, frame: Frame) -> Step:
    """The rarer spellings of an aggregate, and those of text and times."""
    groups, keys, numbers = grouping(draft, frame)
    source, name, how = draft.pick(numbers), draft.fresh("stat"), aggregate_name(draft)
    one, results = draft.column(source, groups), {name: computed("float")}
    to_frame = f".to_frame({literal(name)})"
    match draft.weighted(
        {
            "series": 5,
            "named": 3,
            "list": 1.5,
            "rest": 3,
            "text": 3,
            "keys": 2,
            "flat": 1,
            "held": 1.5,
            "functions": 0.5,
        }
    ):
        case "series":
            calls = [f"{how}()", f"agg({literal(how)})", f"aggregate({literal(how)})", "size()", "quantile(0.5)"]
            calls += ["sum(min_count=1)", "std(ddof=0)", "skew()", "agg(len)", "agg(max)", "apply(list).str.len()"]
            call = f"{one}.{draft.pick(calls)}{to_frame}"
        case "named":
            named = f"pd.NamedAgg(column={literal(source)}, aggfunc={literal(how)})"
            spread = f"**{{{literal(name)}: ({literal(source)}, {literal(how)})}}"
            call = draft.pick(
                [f"{one}.agg({name}={literal(how)})", f"{groups}.agg({name}={named})", f"{groups}.agg({spread})"]
            )
        case "list":
            hows = draft.some(["min", "max", "sum", "count", "mean"], 1, 3)
            results = dict.fromkeys(hows, computed("float"))
            call = f"{one}.agg({literal(hows)})"
            if draft.chance(0.3):
                call = f"{groups}.agg({literal({source: hows})}).droplevel(0, axis=1)"
        case "rest":
            results = dict.fromkeys(numbers, computed("float"))
            calls = ["first()", "last()", "count()", "nunique()", 'agg("first")', "max(numeric_only=True)"]
            call = f"{groups}.{draft.pick([*calls, 'sum(numeric_only=True)', 'mean(numeric_only=True)'])}"
            if draft.chance(0.4):
                call = f"{DF}[{literal(keys + numbers)}]{groups.removeprefix(DF)}.{how}()"
        case "held":
            # The groups are made before their table changes, and may or may not see that.
            held = draft.fresh("groups")
            setup = [
                f"{held} = {groups}",
                *[f"{DF}[{literal(source)}] = {draft.column(source)} * 2"] * draft.chance(0.6),
            ]
            step = summarised(draft, frame, f"{held}[{literal(source)}].{how}(){to_frame}", keys, results)
            return replace(step, setup=setup)
        case "functions":
            function = draft.define("spread", "values", ["return float(values.max() - values.min())"])
            results = dict.fromkeys(["max", function], computed("float"))
            call = f'{one}.agg(["max", {function}])'
        case "text":
            source = draft.pick([name for name in frame.names(*TEXT, "time") if name not in keys])
            results = {name: replace(frame.columns[source], is_computed=True)}
            function = draft.pick(['"first"', '"last"', '"first"', '"last"', '"max"', '"min"', '"count"', '"nunique"'])
            if function in ('"count"', '"nunique"'):
                results = {name: computed("int")}
            elif draft.chance(0.2):
                function, results = 'lambda s: ",".join(sorted(map(str, s)))', {name: computed("text")}
            call = f"{groups}.agg({name}=({literal(source)}, {function}))"
        case "keys":
            key, keys = literal(keys[0]), keys[:1]
            by = [f".groupby({DF}[{key}])", f".groupby(pd.Grouper(key={key}))", f".set_index({key}).groupby(level=0)"]
            call = f"{DF}{draft.pick([*by, f'.set_index({key}).groupby({key})'])}[{literal(source)}].{how}(){to_frame}"
        case _:
            groups = f"{DF}.groupby({literal(keys)}, as_index=False)"
            if draft.chance(0.5):
                return summarised(draft, frame, f"{groups}.size()", keys, {"size": computed("int")}, flat=True)
            call, results = f"{groups}[{literal(source)}].{how}()", {source: computed("float")}
            return summarised(draft, frame, call, keys, results, flat=True)
    return summarised(draft, frame, call, keys, results)


def by_period(draft: Draft, frame: Frame) -> Step:
    """Periods without rows exist too, so these groups are not independent."""
    day, source = draft.pick(frame.names("time", "date")), draft.pick(frame.names(*NUMBER))
    key, number, how = literal(day), literal(source), draft.pick(["sum", "max", "count"])
    setup = [f'{DF}[{key}] = pd.to_datetime({DF}[{key}], format="ISO8601", errors="coerce")']
    frame.columns[day] = Column("time", DAYS)
    calls = [
        f'.resample("MS", on={key})[{number}].{how}()',
        f'.set_index({key})[[{number}]].resample("QS").{how}()[{number}]',
    ]
    calls += [f'.groupby(pd.Grouper(key={key}, freq="MS"))[{number}].{how}()']
    calls += [f'.groupby({key})[[{number}]].{how}().asfreq("30D")[{number}]']
    step = summarised(draft, frame, f"{DF}{draft.pick(calls)}.to_frame()", [day], {source: computed("float")})
    return replace(step, setup=setup)


def within_groups(draft: Draft, frame: Frame) -> Step:
    """The rarer ways to get rows out of groups."""
    groups, keys, numbers = grouping(draft, frame)
    source = draft.pick(numbers)
    number, name = literal(source), draft.fresh("made")
    match draft.weighted({"rows": 3, "series": 2, "rest": 2, "reduce": 2}):
        case "rows":
            calls = [f"{DF}.loc[{groups}[{number}].{draft.pick(['idxmax', 'idxmin'])}().dropna()]", f"{groups}.head()"]
            calls += [f"pd.concat([part.head(2) for _, part in {groups}])", f"{groups}.sample(1, random_state=0)"]
            calls += [f"{groups}.filter(lambda g: (g[{number}] > 1).any())", f"{groups}.head(n=-1)"]
            return Step(draft.pick([*calls, f'{DF}.sort_values({number}, kind="stable"){groups[1:]}.head(1)']))
        case "series":
            body = draft.pick(["s.nlargest(2)", "s[s > 1]", "s.cumsum()", "s.head(1) * 2", "s.sort_values()"])
            call = f"{groups}[{number}].apply(lambda s: {body}).droplevel(-1).to_frame({literal(name)})"
            return summarised(draft, frame, call, keys, {name: computed("float")})
        case "rest":
            body = draft.pick([f"g.nlargest(2, {number})", f"g[g[{number}] > 1]", "g.head(1)", "g.drop_duplicates()"])
            kept = {name: column for name, column in frame.columns.items() if name not in keys}
            call = f"{groups}.apply(lambda g: {body}, include_groups=False).droplevel(-1)"
            return summarised(draft, frame, call, keys, kept)
    other = literal(draft.pick(numbers))
    value = draft.pick([f"(g[{number}] * g[{other}]).sum()", f"g[{number}].max() - g[{other}].min()", "len(g)"])
    value = draft.pick([value, value, f"g[{number}].iloc[0]", f"len(str(g.name)) + g[{number}].count()"])
    options = draft.maybe(0.6, ", include_groups=False")
    record = f"pd.Series({{{literal(name)}: {value}}})"
    calls = [f"apply(lambda g: {value}{options}).to_frame({literal(name)})", f"apply(lambda g: {record}{options})"]
    calls += [f"apply(lambda g: {record} if len(g) > 1 else pd.Series({{{literal(name)}: 0.0}}){options})"]
    return summarised(draft, frame, f"{groups}.{draft.pick(calls)}", keys, {name: computed("float")})


def fold(draft: Draft, frame: Frame) -> Step:
    groups, keys, numbers = grouping(draft, frame)
    source, name = draft.pick(numbers), draft.fresh("folded")
    results = {name: computed("float", (0, 1, 1, 2, 2.5, 3, 5))}
    form = draft.weighted({"named": 4, "series": 2, "frame": 2, "record": 1})
    if form == "named":
        call = f"{name}=({literal(source)}, {series_fold(draft, frame.columns[source])})"
        if draft.chance(0.35):
            other, second = draft.pick(numbers), draft.fresh("stat")
            how = series_fold(draft, frame.columns[other]) if draft.chance(0.4) else draft.pick(['"size"', '"max"'])
            call += f", {second}=({literal(other)}, {how})"
            results[second] = computed("float")
        return summarised(draft, frame, f"{groups}.agg({call})", keys, results)
    if form == "series":
        call = f"[{literal(source)}].{draft.pick(['agg', 'apply'])}({series_fold(draft, frame.columns[source])})"
        return summarised(draft, frame, f"{groups}{call}.to_frame({literal(name)})", keys, results)
    other = draft.pick([n for n in frame.names(*NUMBER, "text") if n not in (source, *keys)])
    groups += f"[{literal([source, other])}]"
    if form == "frame":
        call = f"{groups}.apply({frame_fold(draft, frame, source, other)}).rename({literal(name)}).to_frame()"
        return summarised(draft, frame, call, keys, results)
    results = {draft.fresh("holder"): computed("text", list(map(str, frame.columns[other].values))), **results}
    return summarised(
        draft, frame, f"{groups}.apply({record_fold(draft, source, other, list(results))})", keys, results
    )


def count_values(draft: Draft, frame: Frame) -> Step:
    keys, name = draft.keys(frame), draft.fresh("times")
    calls = [f"{DF}.groupby({literal(keys)}).size()", f"{DF}.value_counts({literal(keys)})"]
    if len(keys) == 1:
        options = draft.maybe(0.3, "dropna=False", "normalize=True", "sort=False")
        calls += [f"{draft.column(keys[0])}.value_counts({options}){draft.maybe(0.5, '.sort_index()')}"] * 3
    return summarised(draft, frame, f"{draft.pick(calls)}.to_frame({literal(name)})", keys, {name: computed("int")})


def window(draft: Draft, frame: Frame) -> Step:
    groups, keys, numbers = grouping(draft, frame)
    calls = [f"transform({literal(aggregate_name(draft))})"] * 5 + ["cumsum()", "cummax()", "shift(1)", "diff()"]
    calls += ['rank(method="first")', 'rank(method="dense", ascending=False)', "cumcount()", "ngroup()", "ffill()"]
    calls += ["transform(lambda s: s - s.mean())", "transform(lambda s: s.rolling(2, min_periods=1).sum())"]
    if draft.chance(0.4):
        calls = [*WINDOWS, *(f"transform({literal(name)})" for name in ("size", "cumsum", "rank", "shift", "bfill"))]
        calls += ["transform(lambda s: s.max())", "transform(len)", "cumcount(ascending=False)", "transform(np.sum)"]
        calls += [f"transform({series_fold(draft, computed('float'))})"] * 3 if draft.chance(0.3) else []
    elif draft.chance(0.25):
        levels = literal(list(range(len(keys)))) if len(keys) > 1 else "0"
        ending = draft.pick([f"droplevel({levels})", f"reset_index(level={levels}, drop=True)"])
        calls = [f"{draft.pick([*ROLLING, 'expanding()'])}.{draft.pick(WINDOW_AGGREGATES)}().{ending}"]
    elif draft.chance(0.15):
        source = draft.pick([name for name in frame.names("text", "bool", "time") if name not in keys])
        call = draft.pick(["shift()", "ffill()", "bfill()", 'transform("first")', 'transform("last")'])
        return store(
            draft, frame, f"{groups}[{literal(source)}].{call}", replace(frame.columns[source], kind="category")
        )
    elif draft.chance(0.08):
        return store(draft, frame, f"{groups}.cumcount()", computed("int"))
    return store(draft, frame, f"{draft.column(draft.pick(numbers), groups)}.{draft.pick(calls)}", computed("float"))


def group_rows(draft: Draft, frame: Frame) -> Step:
    groups, keys, numbers = grouping(draft, frame)
    number = literal(draft.pick(numbers))
    form = draft.weighted({"filter": 3, "head": 3, "apply": 3, "rolling": 1})
    if form == "filter":
        test = draft.pick(["len(g) >= 2", "len(g) < 4", f"g[{number}].max() > 2", f"g[{number}].sum() > 3"])
        if draft.chance(0.1):
            test = f"print(len(g)) or {test}"
        return Step(f"{groups}.filter(lambda g: {test})")
    if form == "head":
        return Step(f"{groups}.{draft.pick(['head(1)', 'head(2)', 'tail(1)', 'nth(0)'])}")
    name = draft.fresh("made")
    if form == "rolling":
        call = f"{groups}[{number}].rolling(2).sum().droplevel(-1).to_frame({literal(name)})"
        return summarised(draft, frame, call, keys, {name: computed("float")})
    kept = {n: frame.columns[n] for n in frame.columns if n not in keys and (n in numbers or draft.chance(0.3))}
    groups += f"[{literal(list(kept))}]"
    bodies = [f'g.sort_values({number}, kind="stable").head(2)', f"g[g[{number}] > 1]", f"g.nlargest(1, {number})"]
    body = draft.pick([*bodies, f"g.assign({name}=g[{number}].cumsum())"])
    function = draft.define("within", "g", [f"return {body}"]) if draft.chance(0.5) else f"lambda g: {body}"
    return summarised(draft, frame, f"{groups}.apply({function}).droplevel(-1)", keys, kept)
