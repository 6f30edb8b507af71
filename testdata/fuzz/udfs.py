"""Random Python functions: of a cell, of a row, and loops that fold a group."""

from draft import Draft, Frame, computed, indented, literal
from families import NUMBER, TEXT, Column
from filters import COMPARISONS, comparand

Cells = dict[str, Column]  # source text of each value that a function can read
LABELS = ("low", "mid", "high")
NAN = 'float("nan")'


def condition(draft: Draft, cells: Cells, may_combine: bool = True) -> str:
    if may_combine and draft.chance(0.2):
        left, right = condition(draft, cells, False), condition(draft, cells, False)
        return draft.pick([f"{left} and {right}", f"{left} or {right}", f"not ({left})"])
    cell = draft.pick(list(cells))
    column = cells[cell]
    value = draft.constant(comparand(draft, column), 0.1, column.values)
    if draft.chance(0.12):
        return draft.pick([f"pd.isna({cell})", f"pd.notna({cell})", f"{cell} != {cell}", f"{cell} is None", cell])
    if column.kind in NUMBER:
        if draft.chance(0.2):
            return draft.pick([f"0 < {cell} <= {value}", f"abs({cell}) > 2", f"{cell} % 2 == 0", f"{cell} in (1, 2)"])
        return f"{cell} {draft.pick(COMPARISONS)} {value}"
    return draft.pick(
        [
            f"{cell} == {value}",
            f"{cell} != {value}",
            f"{cell} in {literal(draft.some(column.values, 1, 2))}",
            f'"a" in str({cell}).lower()',
            f"len(str({cell})) > 3",
            f"isinstance({cell}, str) and {cell}.startswith({value})",
        ]
    )


def result(draft: Draft, cells: Cells, kind: str) -> str:
    cell = draft.pick(list(cells))
    numbers = [name for name, column in cells.items() if column.kind in NUMBER]
    if kind == "bool":
        return draft.pick(["True", "False", f"bool({condition(draft, cells, False)})"])
    if kind == "text":
        if draft.chance(0.7):
            return literal(draft.pick(LABELS))
        return draft.pick([f"str({cell})", f"str({cell}).strip().upper()", f"f'<{{{cell}}}>'", "None"])
    if kind == "int" or not numbers:
        return draft.pick(["0", "1", "2", "5", f"len(str({cell}))"] + ["None", "2.5"] * (kind == "float"))
    a, b = draft.pick(numbers), draft.pick(numbers)
    if draft.chance(0.6):
        return draft.pick([f"float({a})", f"{a} * 1.1", f"{a} / 2", f"{a} * 0.5 + {b}", "0.0", "2.5", NAN])
    mixed = [a, f"-{a}", f"{a} + {b}", f"{a} * {b}", f"{a} // 2", f"abs({a})", f"max({a}, 1)", f"round({a}, 2)"]
    return draft.pick([*mixed, f"math.sqrt(abs({a}))", f"(1 / {a} if {a} else 0)", "0", "None"])


def impurity(draft: Draft, cell: str) -> list[str]:
    """Lines that make a function depend on, or reveal, the rows that it was given."""
    if draft.chance(0.4):
        return [f"print({cell})"]
    seen = draft.fresh("SEEN")
    draft.definitions.append(f"{seen} = []")
    return [f"{seen}.append({cell})", f"if len({seen}) % 3 == 0:", "    return None"]


def function_of(draft: Draft, parameter: str, cells: Cells) -> tuple[str, Column]:
    kind = draft.weighted({"text": 5, "float": 3, "int": 2, "bool": 1})
    column = computed(kind, LABELS if kind == "text" else ())
    first, second, third = (result(draft, cells, kind) for _ in range(3))
    if kind == "text" and draft.chance(0.5):
        first, second, third = map(literal, draft.some(LABELS, 3, 3))
    test = condition(draft, cells)
    match draft.weighted({"lambda": 4, "early": 4, "local": 2, "nested": 1, "calls": 1, "catches": 0.4}):
        case "lambda":
            return f"lambda {parameter}: {first}{draft.maybe(0.8, f' if {test} else {second}')}", column
        case "early":
            body = [f"if {test}:", f"    return {first}", f"{draft.pick(['if', 'elif'])} {condition(draft, cells)}:"]
            body += [f"    return {second}", *[f"return {third}"] * draft.chance(0.93)]
        case "local":
            body = [f"answer = {first}", f"if {test}:", f"    answer = {second}", "return answer"]
        case "nested":
            inner = [f"if {condition(draft, cells)}:", f"    return {first}", f"return {second}"]
            body = [f"if {test}:", *indented(inner), "else:", f"    return {third}"]
        case "calls":
            helper = draft.define("holds", parameter, [f"return {test}"])
            body = [f"return {first} if {helper}({parameter}) else {second}"]
        case _:
            body = ["try:", f"    int({draft.pick(list(cells))})", f"    return {first}"]
            body += ["except (ValueError, TypeError, OverflowError):", f"    return {second}"]
    if draft.chance(0.04):
        body = impurity(draft, next(iter(cells))) + body
    return draft.define("judge", parameter, body), column


def scalar_function(draft: Draft, column: Column) -> tuple[str, Column]:
    return function_of(draft, "v", {"v": column})


def row_function(draft: Draft, frame: Frame) -> tuple[str, Column]:
    names = draft.some(frame.names(*NUMBER, *TEXT), 1, 3)
    return function_of(draft, "row", {draft.column(name, "row"): frame.columns[name] for name in names})


def fold_loop(draft: Draft, header: str, cells: Cells) -> list[str]:
    """A function body that folds the number `v`, and any other cells, into one number."""
    test = condition(draft, cells)
    beats = draft.pick([">", ">", ">=", "<", "<="])
    worst = draft.pick(['float("-inf")', "-math.inf", "0.0", "-1.0"] if ">" in beats else ["math.inf", "100.0"])
    zero = draft.pick(["0.0", "0.0", "0", "1.0"])
    optional_answer = draft.pick([f"{NAN} if best is None else float(best)", "best", "best or 0.0"])
    folds = [
        ("n = 0", [f"if {test}:", "    n += 1"], "n"),
        ("n = 0", [f"n += 1 if {test} else 0"], "n"),
        (f"total = {zero}", [f"if {test}:", "    total += v"], "total"),
        (f"total = {zero}", [f"if not ({test}):", "    continue", "total = total - v"], "total"),
        (f"best = {worst}", [f"if v {beats} best:", "    best = v"], draft.pick(["float(best)", "best"])),
        (f"best = {worst}", [f"best = {'max' if '>' in beats else 'min'}(best, float(v))"], "best"),
        (f"best = {worst}", [f"if ({test}) and v {beats} best:", "    best = float(v)"], "best"),
        ("best = None", [f"if best is None or v {beats} best:", "    best = v"], optional_answer),
        ("best = None", [f"if best is None and ({test}):", "    best = v"], optional_answer),
        (f"last = {zero}", [f"if {test}:", "    last = float(v)"], "last"),
        (f"missing = {NAN}", [f"if {test}:", "    return float(v)"], "missing"),
        (
            "best = None",
            [f"if best is None or v {beats} best[0]:", "    best = (v, v * 2)"],
            "float(best[1]) if best else 0.0",
        ),
        (
            "span = None",
            [f"if {test}:", "    span = (v, v) if span is None else (min(span[0], v), max(span[1], v))"],
            "0.0 if span is None else float(span[1] - span[0])",
        ),
        ("kept = []", [f"if {test}:", "    kept.append(v)"], "len(kept)"),
        ("n = 0", [f"if {test}:", "    break", "n += 1"], "n"),
        ("run = top = 0", [f"run = run + 1 if {test} else 0", "top = max(top, run)"], "top"),
        (
            f"first = second = {worst}",
            [f"if v {beats} first:", "    first, second = v, first", f"elif v {beats} second:", "    second = v"],
            "float(second)",
        ),
        (
            "low, high = math.inf, -math.inf",
            ["if v < low:", "    low = v", "if v > high:", "    high = v"],
            draft.pick(["float(high - low)", "float(high)", "float(low)"]),
        ),
        (
            "state = (0, 0.0)",
            [f"if {test}:", "    state = (state[0] + 1, state[1] + v)"],
            draft.pick(["state[0]", "state[1]", "state[1] / state[0] if state[0] else 0.0"]),
        ),
        (
            "began = ended = False",
            [f"if {test}:", "    began = True", f"elif {condition(draft, cells)}:", "    ended = True"],
            "1 if began and not ended else 0",
        ),
    ]
    start, step, answer = draft.pick(folds)
    return [start, header, *indented(step), f"return {answer}"]


def series_fold(draft: Draft, column: Column) -> str:
    """A function from a group's Series of numbers to one number."""
    if draft.chance(0.72):
        return draft.define("fold", "values", fold_loop(draft, "for v in values:", {"v": column}))
    test, bound = condition(draft, {"v": column}), literal(comparand(draft, column))
    answers = [
        f"sum(1 for v in values if {test})",
        f"sum(v for v in values if {test})",
        f"len([v for v in values if {test}])",
        f"int(any({test} for v in values))",
        f"int(all({test} for v in values))",
        f"max((float(v) for v in values if {test}), default=0.0)",
        f"functools.reduce(lambda total, v: total + v if {test} else total, values, 0.0)",
        "functools.reduce(lambda top, v: float(v) if v > top else top, values, 0.0)",
        f"(values > {bound}).sum()",
        f"values[values < {bound}].sum()",
        "float(values.max() - values.min())",
        f"float({draft.pick(['sum', 'max', 'min', 'any', 'all'])}(values))",
        f"int({draft.pick(['any', 'all'])}(values > {bound}))",
        "functools.reduce(lambda low, v: min(low, v), values)",
        "min(v * 2.0 for v in values)",
    ]
    answer = draft.pick(answers)
    return f"lambda values: {answer}" if draft.chance(0.5) else draft.define("fold", "values", [f"return {answer}"])


def frame_fold(draft: Draft, frame: Frame, number: str, other: str) -> str:
    """A function from a group's frame of two columns to one number."""
    cells = {"v": frame.columns[number], "w": frame.columns[other]}
    header, unpack = draft.pick(
        [
            (f"for v, w in zip(group[{literal(number)}], group[{literal(other)}]):", ""),
            ("for _, row in group.iterrows():", f"v, w = row[{literal(number)}], row[{literal(other)}]"),
            ("for row in group.itertuples():", f"v, w = row.{number}, row.{other}"),
        ][: 3 if (number + other).isidentifier() else 2]
    )
    body = fold_loop(draft, header, cells)
    if unpack:
        body.insert(2, f"    {unpack}")
    return draft.define("fold", "group", body)


def record_fold(draft: Draft, number: str, other: str, fields: list[str]) -> str:
    """A function from a group's frame to a Series: its best number, and a label from the same row."""
    loop = f"for w, v in zip(group[{literal(other)}], group[{literal(number)}]):"
    step = [f"if v {draft.pick(['>', '>='])} record:", "    holder, record = str(w), float(v)"]
    answer = f"return pd.Series({{{literal(fields[0])}: holder, {literal(fields[1])}: record}})"
    return draft.define("fold", "group", ['holder, record = "nobody", -1.0', loop, *indented(step), answer])
