"""Random predicates, and the ways in which scripts spell a filter."""

from dataclasses import dataclass
from typing import Any

from columns import FUNCTIONS_BY_KIND, derived
from draft import DF, Draft, Frame, Step, literal
from families import DAYS, NUMBER, TEXT, Column

COMPARISONS = (">", ">", ">=", ">=", "<", "<=", "==", "!=")
TESTABLE = (*NUMBER, *TEXT, "bool", "time", "calendar", "category")


@dataclass
class Predicate:
    mask: str
    query: str = ""  # empty if DataFrame.query cannot say it


def comparand(draft: Draft, column: Column) -> Any:
    if column.kind in NUMBER and draft.chance(0.1):
        return draft.pick([1000, -1000, 0, 0.5, 2.5, 2**53, 2.0**53, -0.0])
    if column.kind == "text" and draft.chance(0.04):
        return draft.pick(["nowhere", "", "nan"])
    return draft.pick(column.values)


def text_test(draft: Draft, series: str, column: Column) -> str:
    piece = literal(str(draft.pick(column.values)).strip()[:1])
    on_null = draft.pick([", na=False"] * 8 + [", na=True", ""])
    return draft.pick(
        [
            f"{series}.str.contains({piece}{on_null})",
            f"{series}.str.contains({piece}, case=False{on_null})",
            f"{series}.str.startswith({piece}{on_null})",
            f"{series}.str.endswith({piece}{on_null})",
            f"({series}.str.len() > {draft.pick([1, 2, 4])})",
            f"({series}.str.lower() == {literal(str(draft.pick(column.values)).lower())})",
        ]
    )


def series_test(draft: Draft, series: str, column: Column, word: str = "") -> Predicate:
    """A test of one Series, which a query string calls `word`. Masks come bracketed where & needs it."""

    def both(mask: str, query: str) -> Predicate:
        return Predicate(mask, query if word else "")

    def quoted(source: str) -> str:
        return f"@{source}" if source[0].isupper() and source[-1].isdigit() else source

    if column.kind == "bool":
        tests = [(series, word), (series, word), (f"~{series}", f"not {word}")]
        return both(*draft.pick([*tests, (f"({series} == True)", f"{word} == True")]))
    if column.kind == "calendar" or column.kind == "time" and draft.chance(0.3):
        day = draft.pick(DAYS)
        numbers = ", ".join(str(int(part)) for part in day.split("-"))
        moments = [f'pd.Timestamp("{day}")', f"pd.Timestamp({numbers})", f"datetime.datetime({numbers})"]
        moment = f"datetime.date({numbers})" if column.kind == "calendar" else draft.pick(moments)
        return Predicate(f"({series} {draft.pick(COMPARISONS)} {moment})")
    form = draft.weighted({"compare": 10, "isin": 3, "null": 1.5, "between": 1.5, "method": 2.5})
    if form == "null":
        method = draft.pick(["notna", "notna", "notnull", "isna", "isnull"])
        return both(f"{series}.{method}()", f"{word}.{method}()")
    if form == "isin" and column.kind != "time":
        values = draft.some(column.values, 0 if draft.chance(0.03) else 1, 3) + [None] * draft.chance(0.04)
        chosen = draft.constant(values, 0.3, [draft.some(column.values, least, 4) for least in (0, 1, 1)])
        if draft.chance(0.25):
            return both(f"~{series}.isin({chosen})", f"{word} not in {quoted(chosen)}")
        return both(f"{series}.isin({chosen})", f"{word} in {quoted(chosen)}")
    if form == "between" and column.kind in (*NUMBER, "time"):
        low, high = (literal(value) for value in sorted(draft.rng.choices(column.values, k=2)))
        ends = draft.maybe(0.2, ', inclusive="neither"', ', inclusive="left"')
        return both(f"{series}.between({low}, {high}{ends})", f"{low} <= {word} <= {high}")
    if form == "method" and column.kind in TEXT:
        return Predicate(text_test(draft, series, column))
    if form == "method" and column.kind == "time":
        return Predicate(f"({series}.dt.{draft.pick(['year == 2024', 'month <= 2', 'dayofweek < 4'])})")
    if form == "method" and column.kind in NUMBER:
        tests_of_numbers = ["{0}.abs() > 1", "{0} % 2 == 0", "{0} * 2 + 1 > 4", "{0}.fillna(0) < 3", "{0}.round() >= 2"]
        tests_of_numbers += ["{0} > {0}.mean()", "{0} == {0}.max()", "{0}.apply(lambda v: v > 1)"]
        return Predicate(f"({draft.pick(tests_of_numbers).format(series)})")
    is_ordered = column.kind in (*NUMBER, "time") or (column.kind in TEXT and draft.chance(0.08))
    operator = draft.pick(COMPARISONS if is_ordered else ["==", "==", "!="])
    value = draft.constant(comparand(draft, column), others=column.values)
    query = f"{word} {operator} {quoted(value)}"
    if draft.chance(0.06):
        method = {">": "gt", ">=": "ge", "<": "lt", "<=": "le", "==": "eq", "!=": "ne"}[operator]
        return both(f"{series}.{method}({value})", query)
    return both(f"({series} {operator} {value})", query)


def column_test(draft: Draft, frame: Frame) -> Predicate:
    if frame.index and (not frame.names(*TESTABLE) or draft.chance(0.3)):
        name = draft.pick(list(frame.index))
        level = f"{DF}.index" + f".get_level_values({literal(name)})" * (len(frame.index) > 1)
        values = literal(draft.some(frame.index[name].values, 1, 3))
        return Predicate(f"{level}.isin({values})", f"`{name}` in {values}")
    testable = {name: frame.columns[name] for name in frame.names(*TESTABLE)}
    name = draft.weighted({n: 1 + 1.5 * c.is_key + 1.5 * c.is_computed for n, c in testable.items()})
    word = name if name.isidentifier() else f"`{name}`"
    if testable[name].kind in NUMBER and draft.chance(0.08):
        other, operator = draft.pick(frame.names(*NUMBER)), draft.pick(COMPARISONS)
        return Predicate(f"({draft.column(name)} {operator} {draft.column(other)})", f"{word} {operator} `{other}`")
    if testable[name].kind in FUNCTIONS_BY_KIND and draft.chance(0.12):
        series, column = derived(draft, draft.column(name), testable[name])
        if column.kind in TESTABLE:
            mask = series_test(draft, series, column).mask
            return Predicate(f"({mask})" if series.startswith("(") else mask)
    if draft.chance(0.04):
        values = literal(draft.some(testable[name].values, 1, 2))
        return Predicate(
            f"{draft.column(name)}.isin({values})", draft.pick([f"{word} == {values}", f"{word}.isin({values})"])
        )
    return series_test(draft, draft.column(name), testable[name], word)


def predicate(draft: Draft, frame: Frame, depth: int = 2) -> Predicate:
    form = draft.weighted({"test": 12, "&": 4, "|": 1.5, "~": 0.8}) if depth else "test"
    if form == "test":
        return column_test(draft, frame)
    left = predicate(draft, frame, depth - 1)
    if form == "~":
        return Predicate(f"~({bare(left.mask)})", left.query and f"not ({left.query})")
    right = predicate(draft, frame, depth - 1)
    word = draft.pick([form, "and" if form == "&" else "or"])
    query = left.query and right.query and f"({left.query}) {word} ({right.query})"
    return Predicate(f"({left.mask} {form} {right.mask})", query)


def bare(mask: str) -> str:
    """The mask without the brackets that only an enclosing operator needs."""
    return mask[1:-1] if mask.startswith("(") else mask


def filter_step(draft: Draft, frame: Frame) -> Step:
    test = predicate(draft, frame)
    mask = bare(test.mask)
    spelling = draft.weighted({"mask": 10, "query": 4, "dropna": 1.2, "loc": 2.5, "callable": 1.5, "named": 1.5})
    copy = draft.maybe(0.12, ".copy()")
    if spelling == "query" and test.query:
        text = test.query.replace('"', "'") if "'" not in test.query else test.query
        if "@" not in text and draft.chance(0.15):
            others = [f"not ({text})"]
            return Step(f"{DF}.query({draft.constant(text, 1, others, 'query-text')})", takes_inplace=True)
        return Step(f"{DF}.query({literal(text)})", takes_inplace=True)
    if spelling == "dropna" and frame.columns:
        options = f"subset={literal(draft.some(frame.names(), 1, 2))}" + draft.maybe(0.15, ', how="all"', ", thresh=1")
        return Step(f"{DF}.dropna({draft.maybe(0.85, options)})", takes_inplace=True)
    if spelling == "callable":
        return Step(f"{DF}{draft.maybe(0.7, '.loc')}[lambda d: {mask.replace(DF, 'd')}]")
    if spelling == "named":
        name = draft.fresh("wanted")
        return Step(f"{DF}{draft.maybe(0.3, '.loc')}[{name}]{copy}", setup=[f"{name} = {mask}"])
    if spelling == "loc":
        if len(frame.columns) > 3 and draft.chance(0.3):
            frame.keep(draft.some(frame.names(), 3, 5))
            return Step(f"{DF}.loc[{mask}, {literal(frame.names())}]")
        return Step(f"{DF}.loc[{mask}]{copy}")
    return Step(f"{DF}[{mask}]{copy}")
