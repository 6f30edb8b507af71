"""Functions of groups that have a faster spelling, and those that only seem to."""

from draft import DF, Draft, Frame, Step, computed, literal
from families import NUMBER, TEXT
from group_steps import grouping, summarised
from row_steps import store

COUNTS = ["lambda s: s.count()", "lambda s: s.nunique()", "lambda s: len(s)", "lambda s: s.size", "len"]
COUNTS += ["lambda s: s.notna().sum()", "pd.Series.nunique", "lambda s: s.shape[0]"]
EXTREMES = ["lambda s: s.max()", "lambda s: s.min()"]
OF_NUMBERS = [*EXTREMES * 3, "lambda s: s.sum()", "lambda s: s.sum()", "lambda s: s.median()", "lambda s: s.mean()"]
WINDOWS = [f"lambda s: s.{name}()" for name in "cumsum cummax cummin rank shift diff ffill bfill".split()]


def column_and_lambda(draft: Draft, frame: Frame, keys: list[str]) -> tuple[str, str]:
    if draft.chance(0.65):
        numbers = [name for name in frame.names(*NUMBER) if name not in keys]
        return draft.pick(numbers), draft.pick(draft.pick([OF_NUMBERS, OF_NUMBERS, COUNTS]))
    others = [name for name in frame.names(*TEXT, "time", "bool") if name not in keys]
    return draft.pick(others), draft.pick(draft.pick([COUNTS, COUNTS, EXTREMES]))


def builtin_lambda(draft: Draft, frame: Frame) -> Step:
    form = draft.pick(["named", "named", "dict", "agg", "apply", "transform", "transform"])
    flat = form in ("named", "dict") and draft.chance(0.3)
    groups, keys, numbers = grouping(draft, frame, ", as_index=False" * flat)
    (source, function), name = column_and_lambda(draft, frame, keys), draft.fresh("stat")
    results = {name: computed("float")}
    if form == "transform":
        if source in numbers and draft.chance(0.35):
            function = draft.pick(WINDOWS)
        return store(draft, frame, f"{groups}[{literal(source)}].transform({function})", computed("float"))
    if form == "dict":
        call, results = f".agg({{{literal(source)}: {function}}})", {source: computed("float")}
    elif form == "named":
        (other, second), extra = column_and_lambda(draft, frame, keys), draft.fresh("stat")
        second = draft.pick([second, second, '"count"', "lambda s: s.iloc[0]"])
        call = f".agg({name}=({literal(source)}, {function}), {extra}=({literal(other)}, {second}))"
        results[extra] = computed("float")
    else:
        call = f"[{literal(source)}].{form}({function}).to_frame({literal(name)})"
    return summarised(draft, frame, groups + call, keys, results, flat)


def filter_lambda(draft: Draft, frame: Frame) -> Step:
    groups, keys, numbers = grouping(draft, frame)
    number, other = draft.column(draft.pick(numbers), "g"), draft.column(draft.pick(list(frame.columns)), "g")
    values = ["len(g)", "len(g)", "g.shape[0]", f"{other}.count()", f"{other}.nunique()"]
    value = draft.pick([*values, *(f"{number}.{how}()" for how in ("max", "min", "sum", "median"))])
    sides = [value, draft.constant(draft.pick([0, 1, 1, 2, 3]))][:: draft.pick([1, 1, -1])]
    return Step(f"{groups}.filter(lambda g: {sides[0]} {draft.pick(['>', '>=', '<', '==', '!='])} {sides[1]})")


def series_of(draft: Draft, numbers: list[str]) -> str:
    a, b = (draft.column(draft.pick(numbers), "g") for _ in range(2))
    bound, label = draft.constant(draft.pick([0, 1, 2.5])), literal(draft.pick(numbers))
    plain = [a, a, a, f"({a} > {bound})", f"({a} * {b})", f"({a} - {b}).abs()", f"{a}.isna()", f"{a}.dropna()"]
    masked = [f"g.loc[{a} > {bound}, {label}]", f"g[{a} <= {bound}][{label}]", f"{a}[{b} > {bound}]"]
    across = [f"{a}.sort_values().diff()", f"{a}.diff()", f"({a} - {a}.shift())", f"({a} != {a}.shift())"]
    return draft.pick(plain + masked + across)


def value_of(draft: Draft, series: list[str], others: list[str]) -> str:
    def aggregate() -> str:
        how = draft.pick("sum sum sum max max min count nunique mean median std".split())
        return draft.pick([f"{draft.pick(series)}.{how}()"] * 6 + ["len(g)", f"len({draft.pick(series)})"])

    a, b = aggregate(), aggregate()
    other = draft.column(draft.pick(others), "g")
    numeric = [a, a, a, f"float({a} + 1)", f"round({a}, 2)", f"{a} - {b}", f"{a} / len(g)", f"{other}.nunique()"]
    mixed = [f"{a} > {b}", f"{a} if len(g) > 1 else 0", f"{a} if {b} > 1 else None", f"repr({a})", f"{other}.iloc[0]"]
    ends = [f"{draft.pick(series)}.iloc[{draft.pick([0, -1])}]", f"{other}.iloc[-1]", f"str({other}.min())"]
    numeric, mixed = numeric + ends[:1], mixed + ends
    return draft.pick(numeric if draft.chance(0.75) else [*mixed, f"{other}.max()", f"{other}.index[0]"])


def several_values(draft: Draft, frame: Frame) -> Step:
    groups, keys, numbers = grouping(draft, frame)
    others = [name for name in frame.columns if name not in keys]
    options = draft.maybe(0.5, ", include_groups=False")
    if not options and draft.chance(0.6):
        groups += f"[{literal(others)}]"
    series, lines, is_named = [series_of(draft, numbers) for _ in range(3)], [], draft.chance(0.6)
    if is_named:
        lines = [f"first = {series[0]}", "# The second may be a single value.", f"second = {series[1]}.count()"]
        series[0] = "first"
        if draft.chance(0.4):
            by = draft.one_or_list(draft.some(others, 1, 2))
            lines.insert(0, f"g = g.sort_values({by}{draft.maybe(0.3, ', ascending=False')})")
    results = {draft.fresh("stat"): computed("float") for _ in range(draft.pick([1, 2, 3]))}
    is_record = len(results) > 1 or draft.chance(0.4)

    def result() -> str:
        if not is_record:
            return value_of(draft, series, others)
        return f"pd.Series({{{', '.join(f'{literal(name)}: {value_of(draft, series, others)}' for name in results)}}})"

    if is_named and draft.chance(0.3):
        lines += ["if second < 2:", f"    return {result()}"]
    function = draft.define("summary", "g", [*lines, f"return {result()}"]) if is_named else f"lambda g: {result()}"
    ending = "" if is_record else f".to_frame({literal(next(iter(results)))})"
    return summarised(draft, frame, f"{groups}.apply({function}{options}){ending}", keys, results)


def transformed(draft: Draft, depth: int) -> str:
    """A Series with the rows of s. Some steps have no exact form for all groups at once."""
    if depth == 0:
        return "s"
    s, n = transformed(draft, depth - 1), draft.constant(draft.pick([1, 2, 3]))
    how = draft.pick("mean() std() std(ddof=0) sum() max() min() count() median() nunique() quantile(0.25)".split())
    value = f"{transformed(draft, draft.pick([0, depth - 1]))}.{how}"
    window = draft.pick([f"rolling({n})", f"rolling({n}, min_periods=1)", "expanding()", f"ewm(span={n})"])
    forms = [f"({s} {draft.pick(['-', '/', '*', '>', '=='])} {value})"] * 4 + [f"{s}.fillna({value})", f"{s}.abs()"]
    forms += [f"{s}.{window}.{draft.pick(['mean', 'mean', 'sum', 'max', 'count', 'median', 'std'])}()"] * 3
    fill = draft.maybe(0.5, ", fill_value=0", ", fill_value=True", ", fill_value=0.5")
    forms += [f"{s}.shift({n}{fill})", f"(s - {s}.shift(-1))", f"{s}.ffill()", f"{s}.bfill(limit=1)"]
    return draft.pick([*forms, f"{s}.round(1)", f"{s}.isna()", f"{s}.cumsum()", f"(s * 0 + {value})"])


def transform_function(draft: Draft, frame: Frame) -> Step:
    groups, _, numbers = grouping(draft, frame)
    body = transformed(draft, draft.pick([1, 1, 2, 3]))
    function = f"lambda s: {draft.pick([body] * 5 + [f'{body}.max() - s.min()'])}"
    if draft.chance(0.3):
        function = draft.define("scaled", "s", [f"first = {body}", "return first - first.mean()"])
    source = literal(draft.pick(numbers * 3 + frame.names("bool")))
    return store(draft, frame, f"{groups}[{source}].transform({function})", computed("float"))


def select_afterwards(draft: Draft, frame: Frame) -> Step:
    groups, keys, numbers = grouping(draft, frame)
    calls = ["count()", "nunique()", "first()", "last()", 'agg("count")', "agg(lambda s: s.isna().sum() / len(s))"]
    source, name = draft.pick([name for name in frame.columns if name not in keys]), draft.fresh("stat")
    if draft.chance(0.5):
        calls = [f"{how}()" for how in "max min sum mean median std var".split()]
        source, groups = draft.pick(numbers), f"{DF}[{literal(keys + numbers)}]{groups.removeprefix(DF)}"
    call = f"{groups}.{draft.pick(calls)}[{literal(source)}].to_frame({literal(name)})"
    return summarised(draft, frame, call, keys, {name: computed("float")})
