"""Every modelled function of one column, with each of its arguments."""

from collections.abc import Callable
from dataclasses import replace

from draft import Draft, UnfitError, computed, literal
from families import DAYS, NUMBER, TEXT, Column

# The source of a Series, and what it holds.
Derived = tuple[str, Column]

AGGREGATES = "all any count first last max mean median min nunique prod sem size skew std sum var".split()
WINDOWS = (
    *"cumsum() cumprod() cummin() cummax() rank() shift() diff() pct_change() ffill() bfill()".split(),
    *"shift(-1) shift(periods=2) diff(2) diff(-1) ffill(limit=1) rank(pct=True) cumsum(skipna=False)".split(),
    "shift(1, fill_value=0)",
    "pct_change(fill_method=None)",
    'rank(method="min", na_option="bottom")',
)
WINDOW_AGGREGATES = "sum mean median min max std var count".split()
ROLLING = ("rolling(2)", "rolling(3, min_periods=1)", "rolling(window=2)", "rolling(3, center=True)")

# Python's own str has these under the same spelling.
TEXT_METHODS = (
    *"lower() upper() title() capitalize() casefold() swapcase() strip() lstrip() rstrip() zfill(5)".split(),
    *'strip("ae") lstrip("20") rstrip("th") removeprefix("e") removesuffix("th") ljust(6) rjust(6) center(7)'.split(),
    'ljust(6, ".")',
    'center(8, "*")',
    'replace("t", "")',
    'replace("a", "o", 1)',
)
# These map to Python that gives about the same, from which filters take their constants.
OTHER_TEXT_METHODS = {
    'strip(to_strip="a ")': 'strip("a ")',
    'replace("T", "x", case=False)': 'replace("t", "x")',
    'replace(pat="a", repl="o", n=1, regex=False)': 'replace("a", "o", 1)',
    'replace("[A]", "o", flags=re.IGNORECASE, regex=True)': 'replace("a", "o")',
    'replace(r"(t)", r"\\1\\1", regex=True)': 'replace("t", "tt")',
    'replace("a", lambda m: m.group().upper(), regex=True)': 'replace("a", "A")',
    'rjust(width=6, fillchar="0")': 'rjust(6, "0")',
    "pad(6)": "rjust(6)",
    'pad(6, side="right", fillchar="_")': 'ljust(6, "_")',
    'normalize("NFKD")': "format()",
    "slice(1)": "format()[1:]",
    "slice(start=0, stop=4, step=2)": "format()[0:4:2]",
    "slice(stop=-1).str[::-1]": "format()[-2::-1]",
    "get(0)": "format()[:1]",
    "get(4)": "format()[4:5]",
    "lower().str[-1]": "lower()[-1:]",
    "split().str[0]": "strip()",
    'split(";").str[-1]': 'split(";")[-1]',
    'split(pat=";", n=1, regex=False).str.get(1)': 'partition(";")[2]',
    'split("-", expand=False).str[0]': 'split("-")[0]',
    'split(";").str[:1].str[0]': 'split(";")[0]',
    'rsplit(";", n=1).str[0]': 'rsplit(";", 1)[0]',
    'findall("[a-z]").str[0]': "format()[:1]",
    'findall("[A-Z]", flags=re.I).str.join("")': "format()",
    'extract(r"(?P<head>\\w)", expand=False)': "format()[:1]",
    'extract(r"(\\w)(?:\\w)(\\w)?")[1]': "format()[2:3]",
    'extract(r"(?P<head>\\w)(?P<rest>[(a-z]*)")["rest"]': "format()[1:]",
    'partition("a")[0]': 'partition("a")[0]',
    "repeat(2)": "format() * 2",
}
TEXT_COUNTS = (
    "len()",
    'count("[at]")',
    'count("A", flags=re.I)',
    'find("t")',
    'rfind(sub="a")',
    'split(";").str.len()',
)
TEXT_TESTS = (
    *(f"is{word}()" for word in "digit numeric alpha alnum upper lower space title".split()),
    *(f'{method}("[a-o1]")' for method in ("contains", "match")),
    'startswith(("a", "e"))',
    'endswith(pat="h", na=False)',
    'contains("a|1", regex=False, na=False)',
    'contains("A", flags=re.IGNORECASE, na=True)',
    'contains("(a)", na=False)',
    'match("[A-O]", case=False, na=False)',
    'match("[A-O]", flags=re.I, na=False)',
    'fullmatch(r"\\w{4}")',
    'fullmatch("[A-Z]+", case=False, na=False)',
)

NUMPY_FUNCTIONS = "abs ceil cos degrees exp floor log log10 log1p log2 radians round sign sin sqrt tan".split()
OPERATOR_METHODS = "add sub subtract mul multiply div divide truediv floordiv mod pow".split()
NUMBER_DTYPES = ("float", '"float"', "np.float64", "np.float32", '"Float32"', 'dtype="float64"', '"double[pyarrow]"')
INT_DTYPES = ("int", '"int64"', '"int32"', "np.int8", '"Int64"', '"Int16"', '"uint8"', "np.int64")

TIME_PARTS = {
    "year": (2023, 2024, 2025),
    "month": (1, 2, 3, 12),
    "quarter": (1, 4),
    **dict.fromkeys(["day", "days_in_month", "dayofyear", "day_of_year"], (1, 5, 29, 31)),
    **dict.fromkeys(["hour", "minute", "second", "microsecond"], (0, 13, 30)),
    **dict.fromkeys(["dayofweek", "weekday", "day_of_week", "isocalendar().week"], (1, 3, 4, 6)),
}
DATE_OPTIONS = (
    *("", "", ", dayfirst=True", ", yearfirst=True", ", format=None"),
    *(', format="%Y-%m-%d"', ', format="%Y-%d-%m"', ', format="ISO8601"', ', format="mixed", dayfirst=True'),
)


def flag(values: tuple[bool, ...] = (True, False)) -> Column:
    """Bools that may hold nulls, and so are compared rather than used as a mask."""
    return computed("category", values)


def of_text(draft: Draft, a: str, column: Column) -> Derived:
    match draft.weighted({"same": 4, "other": 6, "count": 2, "test": 3, "convert": 2}):
        case "count":
            return f"{a}.str.{draft.pick(TEXT_COUNTS)}", computed("int", (-1, 0, 1, 2, 4))
        case "test":
            return f"{a}.str.{draft.pick(TEXT_TESTS)}", flag()
        case "convert":
            return converted_text(draft, a, column)
        case "same":
            call = python = draft.pick(TEXT_METHODS)
        case _:
            call, python = draft.pick(list(OTHER_TEXT_METHODS.items()))
    values = tuple(eval(f"text.{python}", {"text": str(value)}) for value in column.values)
    return f"{a}.str.{call}", Column("text", values, column.is_key)


def converted_text(draft: Draft, a: str, column: Column) -> Derived:
    old, new = literal(draft.pick(column.values)), literal(draft.pick(column.values))
    listed = literal(sorted(set(map(str, draft.some(column.values, 1, 4)))))
    text, category = replace(column, kind="text"), replace(column, kind="category")
    dtype = draft.pick(["str", "object", '"string[pyarrow]"', '"string"', '"object"'])
    return draft.pick(
        [
            (f"{a}.astype({dtype})", text),
            (f"pd.Series(pd.Categorical({a}), index={a}.index)", category),
            (f'{a}.astype("category").cat.{draft.pick(["as_ordered()", "remove_unused_categories()"])}', category),
            (f"{a}.astype(pd.CategoricalDtype({listed}))", category),
            (f'{a}.replace("[ae]", "o", regex=True)', text),
            (f"{a}.replace({{{old}: {draft.pick([new, 'None', 'np.nan', '1'])}}})", replace(column, kind="category")),
            (f"{a}.replace(to_replace={listed}, value={new})", text),
            (f"{a}.map({{{old}: {draft.pick([new, '1.5', 'True', 'None'])}}})", category),
            (f"{a}.map({{{old}: {new}}}).fillna({a})", text),
            (f"{a}.fillna(value={draft.pick([new, new, '0'])})", category),
            (f"{a}.{draft.pick(['where', 'mask'])}({a} == {old}{draft.maybe(0.7, f', {new}', ', None')})", text),
            (f"{a}.replace({old}, pd.NA)", category),
            (f"{a}.replace([{old}, 'x'], [{new}, 'y'])", text),
            (f'("<" + {a})', computed("text", [f"<{value}" for value in column.values])),
            (
                f'pd.to_numeric({a}, errors="coerce"{draft.maybe(0.2, ", downcast=" + literal("float"))})',
                computed("float"),
            ),
        ]
    )


def bins(draft: Draft, a: str) -> Derived:
    options = draft.maybe(0.3, ", right=False", ", include_lowest=True")
    edges = draft.pick(["[-5, 2, 9]", "bins=[0, 2.5, 5]", "[-np.inf, 1, np.inf]"])
    if draft.chance(0.5):
        return f"pd.cut({a}, {edges}, labels=False{options})", computed("int", (0, 1))
    if draft.chance(0.3):
        return f"pd.cut({a}, {edges}{options}).astype(str)", computed("text", ("(2, 9]", "(-5, 2]", "nan"))
    return f'pd.cut({a}, {edges}, labels=["no", "yes"]{options})', Column("category", ("no", "yes"), is_key=True)


def of_number(draft: Draft, a: str, column: Column) -> Derived:
    k, old = draft.constant(draft.pick([1, 2, 3, 0.5, 2.5, 0])), literal(draft.pick(column.values))
    number = computed("float")
    match draft.weighted({"numpy": 5, "operator": 4, "bound": 4, "cast": 3, "values": 3, "bins": 1.5, "test": 1}):
        case "numpy":
            return f"np.{draft.pick(NUMPY_FUNCTIONS)}({a})", number
        case "operator":
            symbol = draft.pick(["+", "-", "*", "/", "//", "%", "**"])
            values = [f"{a}.{draft.pick(OPERATOR_METHODS)}({draft.maybe(0.2, 'other=')}{k})"] * 4
            values += [f"({k} {symbol} {a})", f"({a} {symbol} {k})"] * 2 + [
                f"({a} * np.pi)",
                f"(({a} > 1) * {k})",
                f"({a} * ({a} > 1))",
            ]
            return draft.pick([*values, f"(+{a})", f"abs({a})", f"{a}.add({k}, fill_value=0)"]), number
        case "bound":
            calls = [f"clip(upper={k})", f"clip(lower={k})", f"clip(0, {k})", f"clip(None, {k})", "round(decimals=1)"]
            values = [f"{a}.{call}" for call in [*calls, "round(-1)", "copy()"]]
            return draft.pick([*values, f"np.round({a}, 1)", f"round({a}, 1)", f"np.clip({a}, 0, {k})"]), number
        case "cast":
            whole = f"{a}.fillna(0).clip(0, 99).round().astype({draft.pick(INT_DTYPES)})"
            casts = [(whole, computed("int")), (f"{a}.astype({draft.pick(NUMBER_DTYPES)})", column)] * 3
            casts += [(f"{a}.fillna(0).astype(bool)", computed("bool")), (f"{a}.convert_dtypes()", column)]
            casts += [(f"{a}.astype({dtype})", replace(column, kind="category")) for dtype in ('"category"', "object")]
            return draft.pick([*casts, (f'pd.to_timedelta({a}.clip(-9, 9), unit="h")', computed("duration"))])
        case "values":
            new = draft.pick(["0", "7", "0.5", "np.nan", "None"])
            calls = [
                f"replace({{{old}: {new}}})",
                f"replace([np.inf, -np.inf, {old}], {new})",
                f"map({{{old}: {new}}})",
            ]
            calls += [f"fillna({k})", f"fillna({a} * 2)", f"where({a} > 1, {new})", f"where(cond={a} > 1, other=-{a})"]
            return f"{a}.{draft.pick([*calls, f'mask({a} < {k}, {a} / 2)', f'mask({a}.isna(), other={k})'])}", number
        case "bins":
            return bins(draft, a)
    tests = [f"np.isnan({a})", f"pd.isna({a})", f"pd.notnull({a})", f"np.isfinite({a})", f"({k} < {a})"]
    tests += [f'{a}.between(left=1, right={k}, inclusive="{draft.pick(["both", "right"])}")', f"{a}.isin(range(3))"]
    return draft.pick([*tests, f"{a}.isin(({old}, np.nan))", f"{a}.isin({{{old}, 2}})"]), flag()


def of_date(draft: Draft, a: str, column: Column) -> Derived:
    errors = draft.pick([', errors="coerce"'] * 9 + [', errors="raise"'])
    if draft.chance(0.04):
        return f'{a}.astype("datetime64[ns]")', Column("time", DAYS)
    if draft.chance(0.1):
        return of_time(draft, f"pd.to_datetime({a}{errors}, utc=True).dt.tz_localize(None)", column)
    if draft.chance(0.1):
        return f"pd.to_datetime({a}{errors}, utc=True).dt.floor('D')", computed("category", DAYS)
    parsed = f"pd.to_datetime({a}{draft.pick(DATE_OPTIONS)}{errors})"
    return of_time(draft, parsed, column) if draft.chance(0.7) else (parsed, Column("time", DAYS))


def of_time(draft: Draft, a: str, _column: Column) -> Derived:
    day, time = literal(draft.pick(DAYS)), Column("time", DAYS)
    if draft.chance(0.35):
        part = draft.pick(list(TIME_PARTS))
        return f"{a}.dt.{part}", Column("int", TIME_PARTS[part], is_key=True)
    if draft.chance(0.25):
        return of_duration(draft, draft.pick([f"({a} - pd.Timestamp({day}))", f"({a} - {a}.dt.normalize())"]), time)
    shift = draft.pick(["datetime.timedelta(hours=5)", 'pd.Timedelta("1D")', "pd.DateOffset(months=1)"])
    moment = draft.pick([f"pd.Timestamp({day})", f"pd.to_datetime({day})", "datetime.datetime(2024, 2, 1)"])
    return draft.pick(
        [
            *[(f"{a}.dt.{method}({unit})", time) for method in ("floor", "ceil") for unit in ('"D"', 'freq="h"')],
            (f"({a} - {shift})", time),
            (f"{a}.fillna({moment})", time),
            *[(f"({a} {operator} {moment})", flag()) for operator in (">=", "<", "==")],
            (f"({a}.dt.date >= datetime.date(2024, 2, 1))", flag()),
            (f"{a}.dt.is_month_end", flag()),
            (f"{a}.dt.date", computed("category", DAYS)),
            (f"{a}.dt.date.astype(str)", computed("text", DAYS)),
            (f"{a}.dt.month_name()", Column("text", ("January", "February", "March"), is_key=True)),
            (f'{a}.dt.strftime(date_format="%d")', Column("text", ("01", "05", "29"), is_key=True)),
            (f'{a}.dt.to_period("M")', Column("category", ("2024-01", "2024-02"), is_key=True)),
            (f'{a}.dt.to_period(freq="Q").astype(str)', Column("text", ("2024Q1", "2023Q4"), is_key=True)),
            (f"pd.to_datetime({a})", time),
            (f"({a} - pd.Timestamp({day}))", computed("duration")),
        ]
    )


def of_duration(draft: Draft, a: str, _column: Column) -> Derived:
    if draft.chance(0.2):
        return f"({a} > pd.Timedelta(hours=2))", flag()
    calls = [".dt.days", ".dt.days", ".dt.seconds", ".dt.total_seconds()", '.div(pd.Timedelta("1h"))']
    return a + draft.pick(calls), computed("float", (-27, 0, 1, 28, 3600))


def of_bool(draft: Draft, a: str, column: Column) -> Derived:
    casts = [(f"({a} == True).astype({dtype})", computed("int", (0, 1))) for dtype in ("int", '"Int64"')]
    words = (f'{a}.map({{True: "yes", False: "no"}})', Column("text", ("yes", "no"), is_key=True))
    calls = [".fillna(False)", ".astype(bool)", '.astype("boolean")', ".eq(False)"]
    return draft.pick([*casts, words, (f"({a} * 2)", computed("int")), *[(a + call, column) for call in calls]])


FUNCTIONS_BY_KIND: dict[str, Callable[[Draft, str, Column], Derived]] = {
    **dict.fromkeys(NUMBER, of_number),
    **dict.fromkeys(TEXT, of_text),
    "date": of_date,
    "time": of_time,
    "duration": of_duration,
    "bool": of_bool,
}


def derived(draft: Draft, series: str, column: Column) -> Derived:
    """One function of the Series, or at times one of another."""
    if column.kind not in FUNCTIONS_BY_KIND:
        raise UnfitError
    series, column = FUNCTIONS_BY_KIND[column.kind](draft, series, column)
    if column.kind in FUNCTIONS_BY_KIND and draft.chance(0.2):
        return derived(draft, series, column)
    return series, column


def across_rows(draft: Draft, a: str) -> str:
    """A function of a Series of numbers that reads other rows."""
    reduction = draft.pick("sum prod mean median min max std var sem skew count nunique".split())
    span = draft.pick([*ROLLING, "expanding()", "expanding(min_periods=2)"])
    values = [f"{a}.{draft.pick(WINDOWS)}"] * 5 + [f"{a}.{span}.{draft.pick(WINDOW_AGGREGATES)}()"] * 3
    values += [f"{a} - {a}.{reduction}()"] * 3 + [f"{a} - np.{draft.pick(['sum', 'mean', 'min', 'max'])}({a})"]
    values += [f"{a}.ewm({draft.pick(['span=2', 'alpha=0.5, adjust=False'])}).mean()", f"{a}.interpolate()"]
    values += [f"{a}.clip(upper={a}.quantile(0.5))", f"{a}.duplicated() * 1", f"{a} - {a}.iloc[0]", f"{a} / len({a})"]
    values += [f"{a}.map({a}.value_counts())", f"pd.factorize({a})[0]", f"{a}.to_numpy()", f"{a}.values[::-1]"]
    return draft.pick([*values, f"{a}.rolling(2).apply(lambda w: w.iloc[0])", f"{a}.tolist()", f"{a}.dropna() * 2"])
