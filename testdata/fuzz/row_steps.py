"""Steps that treat each row alone. Like all steps, each updates the frame that it is given."""

from dataclasses import replace

from draft import DF, Draft, Frame, Step, computed, literal
from families import DAYS, NUMBER, TEXT, Column
from filters import bare, predicate
from python_calls import cell_call, row_call
from type_tests import tolerant_function
from udfs import row_function, scalar_function


def store(draft: Draft, frame: Frame, value: str, column: Column, source: str = "") -> Step:
    """Put the value in a new column, or at times over the column that it came from."""
    name = source if source and draft.chance(0.35) else draft.fresh("made")
    frame.columns[name] = replace(column, is_computed=True)
    statement = f"{DF}[{literal(name)}] = {value}"
    if not name.isidentifier():
        return Step(statements=[statement])
    argument = f"lambda d: {value.replace(DF, 'd')}" if draft.chance(0.6) else value
    return Step(f"{DF}.assign({name}={argument})", [statement])


def arithmetic(draft: Draft, frame: Frame) -> Step:
    source = draft.pick(frame.names(*NUMBER))
    a, b = draft.column(source), draft.column(draft.pick(frame.names(*NUMBER)))
    k = draft.constant(draft.pick([1, 2, 3, 0.5, 1.1, -1]))
    if draft.chance(0.07):
        return Step(statements=[f"{DF}[{literal(source)}] {draft.pick(['+=', '*=', '-='])} {k}"])
    operator = draft.pick(["+", "-", "*", "*", "/", "//", "%"])
    values = [f"{a} {operator} {b}", f"{a} {operator} {k}", f"{a} * (1 - {b}) + {k}"] * 4
    values += [f"-{a}", f"{a}.abs()", f"{a}.round({draft.pick('012')})", f"{a}.clip({k})", f"{a} ** 2"]
    values += [f"np.log({a})", f"np.sqrt({a}.abs())", f"np.maximum({a}, {b})", f"np.floor({a})", f"{a}.div({b})"]
    cells = f"{DF}[{literal(draft.some(frame.names(*NUMBER), 1, 3))}]"
    values += [f"{cells}.{name}(axis=1)" for name in ("sum", "max", "mean", "count")] + [k, f"np.hypot({a}, {b})"]
    return store(draft, frame, draft.pick(values), computed("float"), source)


def whole_column(draft: Draft, frame: Frame) -> Step:
    """Looks like arithmetic, but reads other rows."""
    a = draft.column(draft.pick(frame.names(*NUMBER)))
    values = [f"{a} / {a}.sum()", f"{a} - {a}.mean()", f"{a}.cumsum()", f"{a}.rank()", f"{a}.shift()", f"{a}.diff()"]
    values += [f"{a}.rolling(2).sum()", f"{a}.ffill()", f"{a}.fillna({a}.median())", f"range(len({DF}))"]
    return store(draft, frame, draft.pick(values), computed("float"))


def choice(draft: Draft, frame: Frame) -> Step:
    source = draft.pick(frame.names(*NUMBER))
    a, test = draft.column(source), bare(predicate(draft, frame, 1).mask)
    other = draft.pick(frame.names(*NUMBER, "text"))
    filler = draft.pick(frame.columns[other].values)
    labels = Column("text", ("yes", "no"), is_key=True)
    value, column = draft.pick(
        [
            (f'np.where({test}, "yes", "no")', labels),
            (f'np.where({test}, "yes", "no")', labels),
            (f"np.where({test}, {a}, {draft.pick(['0', '0.5', 'np.nan'])})", computed("float")),
            (f'np.select([{a} > 3, {a} < 1], ["yes", "no"], default="maybe")', labels),
            (f"{a}.{draft.pick(['where', 'mask'])}({test}{draft.maybe(0.6, ', 0', ', 0.5')})", computed("float")),
            (f'np.where({test}, "yes", {draft.pick(["None", "np.nan"])})', labels),
            (f"np.where({test}, {draft.column(other)}, {draft.pick([literal(filler), 'None'])})", frame.columns[other]),
            (f"np.select(condlist=[{test}, {a} < 1], choicelist=[{a}, 0], default=-{a})", computed("float")),
            (test, computed("bool")),
            (f'pd.cut({a}, {draft.pick(["[-5, 2, 9]", "2"])}, labels=["no", "yes"])', replace(labels, kind="category")),
        ]
    )
    return store(draft, frame, value, column)


def text_method(draft: Draft, frame: Frame) -> Step:
    source = draft.pick(frame.names(*TEXT))
    a, column = draft.column(source), frame.columns[source]
    texts = [str(value) for value in column.values]
    methods = {
        ".str.lower()": [text.lower() for text in texts],
        ".str.upper()": [text.upper() for text in texts],
        ".str.strip().str.lower()": [text.strip().lower() for text in texts],
        ".str.title()": [text.title() for text in texts],
        ".str[:2]": [text[:2] for text in texts],
        ".str.slice(0, 1)": [text[:1] for text in texts],
        ".str.zfill(4)": [text.zfill(4) for text in texts],
        '.str.replace("a", "o")': [text.replace("a", "o") for text in texts],
        '.str.replace(r"\\s+", "", regex=True)': [text.replace(" ", "") for text in texts],
        '.str.split(";").str[0]': [text.split(";")[0] for text in texts],
        '.str.split("a").str[1]': ["st", "te", ""],
        '.str.extract(r"([a-z])", expand=False)': ["a", "e", "o", "n"],
        ' + "!"': [text + "!" for text in texts],
    }
    if draft.chance(0.12):
        return store(draft, frame, f"{a}.str.{draft.pick(['len()', 'count(' + literal('a') + ')'])}", computed("int"))
    method = draft.pick(list(methods))
    return store(draft, frame, a + method, Column("text", tuple(methods[method]), column.is_key), source)


def text_to_columns(draft: Draft, frame: Frame) -> Step:
    a = draft.column(draft.pick(frame.names("tags", "date")))
    names = [draft.fresh("part"), draft.fresh("part")]
    frame.columns |= dict.fromkeys(names, computed("text", ("a", "b", "2024")))
    value = draft.pick(['extract(r"(\\w+)\\W?(\\w+)?")', 'split(r"[;-]", n=1, expand=True, regex=True)'])
    return Step(statements=[f"{DF}[{literal(names)}] = {a}.str.{value}"])


def dates(draft: Draft, frame: Frame) -> Step:
    source = draft.pick(frame.names("time") or frame.names("date"))
    value = draft.column(source)
    if frame.columns[source].kind == "date":
        options = draft.pick([', format="%Y-%m-%d"', ', format="ISO8601"', ', format="mixed"', "", ""])
        value = f"pd.to_datetime({value}{options}{draft.maybe(0.85, ', errors=' + literal('coerce'))})"
        if draft.chance(0.6):
            return store(draft, frame, value, Column("time", DAYS), source)
    part, column = draft.pick(
        [
            (".dt.year", Column("int", (2023, 2024, 2025), is_key=True)),
            (".dt.month", Column("int", (1, 2, 3, 12), is_key=True)),
            (".dt.dayofweek", computed("int")),
            (".dt.day_name()", Column("text", ("Thursday", "Sunday", "Friday"), is_key=True)),
            ('.dt.strftime("%Y-%m")', Column("text", ("2024-01", "2024-02"), is_key=True)),
            (".dt.normalize()", Column("time", DAYS)),
            (" + pd.Timedelta(days=3)", Column("time", DAYS)),
            (".astype(str)", Column("text", DAYS)),
        ]
    )
    return store(draft, frame, value + part, column)


def conversion(draft: Draft, frame: Frame) -> Step:
    source = draft.pick(frame.names(*NUMBER, "text", "digits", "bool"))
    a, column = draft.column(source), frame.columns[source]
    as_text = replace(column, kind="text", values=tuple(map(str, column.values)))
    if column.kind == "digits":
        return store(draft, frame, f'pd.to_numeric({a}, errors="coerce")', computed("float"), source)
    if column.kind == "text":
        dtype, column = draft.pick([("category", replace(column, kind="category")), ("string", column)])
        if dtype == "category" and draft.chance(0.3):
            return store(draft, frame, f'{a}.astype("category").cat.codes', computed("int"))
    elif column.kind == "bool":
        dtype, column = "float", computed("float", (0, 1))
    elif draft.chance(0.3):
        value = draft.pick([f"{a}.fillna(0).clip(-99, 99).astype(int)", f"pd.to_numeric({a})"])
        return store(draft, frame, value, column, source)
    else:
        dtype, column = draft.pick([("float64", column), ("float32", column), ("Float64", column), ("str", as_text)])
    if draft.chance(0.3):
        frame.columns[source] = column
        return Step(f"{DF}.astype({literal({source: dtype})})")
    return store(draft, frame, f"{a}.astype({literal(dtype)})", column, source)


def fill_or_replace(draft: Draft, frame: Frame) -> Step:
    source = draft.pick(frame.names(*NUMBER, "text"))
    a, column = draft.column(source), frame.columns[source]
    old, new = draft.pick(column.values), draft.pick(column.values)
    match draft.weighted({"fill column": 4, "fill frame": 3, "replace": 2, "replace frame": 1, "map": 2}):
        case "fill column":
            return store(draft, frame, f"{a}.fillna({literal(new)})", column, source)
        case "fill frame":
            return Step(f"{DF}.fillna({literal({source: new})})", takes_inplace=True)
        case "replace":
            return store(draft, frame, f"{a}.replace({literal(old)}, {draft.pick([literal(new), 'np.nan'])})", column)
        case "replace frame":
            return Step(f"{DF}.replace({literal({source: {old: new}})})", takes_inplace=True)
    codes = {value: code for code, value in enumerate(draft.some(column.values, 1, 5))}
    others = [{value: code for code, value in enumerate(draft.some(column.values, 1, 5))}]
    built = f"pd.Series({literal(codes)})"
    lookups = [built, f"{built}.to_dict()", f"dict(zip({built}.index, {built}))", f"dict(zip({a}, {DF}.index))"]
    lookup = draft.pick(lookups) if draft.chance(0.4) else draft.constant(codes, 0.4, others)
    return store(draft, frame, f"{a}.map({lookup})", computed("int"))


def masked_store(draft: Draft, frame: Frame) -> Step:
    mask, name = bare(predicate(draft, frame, 1).mask), draft.pick(frame.names(*NUMBER, "text"))
    column = frame.columns[name]
    value = literal(draft.pick(column.values))
    if column.kind in NUMBER and draft.chance(0.3):
        value = draft.pick([f"{DF}.loc[{mask}, {literal(name)}] * 2", "np.nan"])
    if draft.chance(0.3):
        frame.columns[name := draft.fresh("made")] = column
    return Step(statements=[f"{DF}.loc[{mask}, {literal(name)}] = {value}"])


def scalar_udf(draft: Draft, frame: Frame) -> Step:
    source = draft.pick(frame.names(*NUMBER, *TEXT))
    function, column = scalar_function(draft, frame.columns[source])
    call = draft.pick(["apply({})"] * 6 + ["map({})"] * 3 + ['map({}, na_action="ignore")']).format(function)
    return store(draft, frame, f"{draft.column(source)}.{call}", column, source if draft.chance(0.3) else "")


def row_udf(draft: Draft, frame: Frame) -> Step:
    function, column = row_function(draft, frame)
    options = draft.maybe(0.1, ', result_type="reduce"')
    return store(draft, frame, f"{DF}.apply({function}, axis=1{options})", column)


def type_testing_udf(draft: Draft, frame: Frame) -> Step:
    source = draft.pick([name for name in frame.names(*NUMBER, *TEXT) if name != "id"])
    draft.sensitive.append(source)
    if draft.chance(0.25):
        function, column = tolerant_function(draft, "row", draft.column(source, "row"), frame.columns[source])
        return store(draft, frame, f"{DF}.apply({function}, axis=1)", column)
    function, column = tolerant_function(draft, "v", "v", frame.columns[source])
    return store(draft, frame, f"{draft.column(source)}.{draft.pick(['apply', 'map'])}({function})", column)


def library_udf(draft: Draft, frame: Frame) -> Step:
    if draft.chance(0.35):
        call, column = row_call(draft, frame)
        return store(draft, frame, f"{DF}.{call}", column)
    source = draft.pick(frame.names(*NUMBER, *TEXT, "time"))
    call, column = cell_call(draft, frame.columns[source])
    return store(draft, frame, f"{draft.column(source)}.{call}", column)


def structured_udf(draft: Draft, frame: Frame) -> Step:
    """Functions that take a list from a cell, or give several values."""
    text, number = draft.pick(frame.names(*TEXT)), draft.pick(frame.names(*NUMBER))
    if draft.chance(0.5):
        pieces = draft.pick(['.fillna("").str.split(";")', '.apply(lambda v: str(v).split(";"))'])
        function = draft.pick(["len", "lambda p: len(p[0])", 'lambda p: p.count("a")', "lambda p: len(p.pop())"])
        return store(draft, frame, f"{draft.column(text)}{pieces}.apply({function})", computed("int"))
    names, cell = [draft.fresh("part"), draft.fresh("part")], f"row[{literal(number)}]"
    values = [f"{draft.column(number)}.apply(lambda v: pd.Series([v * 2, v / 2]))"]
    values += [f'{DF}.apply(lambda row: pd.Series({{"a": {cell} * 2, "b": 1.5}}), axis=1)']
    values += [f'{DF}.apply(lambda row: ({cell}, {cell} + 1), axis=1, result_type="expand")']
    frame.columns |= dict.fromkeys(names, computed("float"))
    return Step(statements=[f"{DF}[{literal(names)}] = {draft.pick(values)}"])


def rename(draft: Draft, frame: Frame) -> Step:
    old = draft.some(frame.names(), 1, 2)
    is_swap = len(old) == 2 and draft.chance(0.3)
    names = dict(zip(old, old[::-1] if is_swap else [draft.fresh("named") for _ in old], strict=True))
    frame.columns = {names.get(name, name): column for name, column in frame.columns.items()}
    if draft.chance(0.1):
        return Step(statements=[f"{DF}.columns = [{literal(names)}.get(c, c) for c in {DF}.columns]"])
    return Step(f"{DF}.rename(columns={literal(names)})", takes_inplace=True)


def drop(draft: Draft, frame: Frame) -> Step:
    names = draft.some(draft.some(frame.names(), 4, 4), 1, 2)
    frame.keep([name for name in frame.columns if name not in names])
    if draft.chance(0.2):
        return Step(statements=[f"del {DF}[{literal(name)}]" for name in names])
    arguments = draft.pick(["columns={}", "columns={}", "{}, axis=1", 'columns={}, errors="ignore"'])
    return Step(f"{DF}.drop({arguments.format(draft.names(names, 0.15, names[1:]))})", takes_inplace=True)


def select(draft: Draft, frame: Frame) -> Step:
    before = frame.names()
    frame.keep(draft.some(before, 4, 7))
    spelling = draft.pick(["[{}]", "[{}]", "[{}].copy()", ".loc[:, {}]", ".filter(items={})"])
    return Step(DF + spelling.format(draft.names(frame.names(), 0.3, before)))
