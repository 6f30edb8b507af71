"""Shapes aimed at steps that run once for each distinct value, and at functions that become column expressions."""

import row_steps as rows
from aimed import filter_on, show
from draft import DF, Draft, Frame, Step, computed, literal
from families import NUMBER, TEXT
from stages import ROW_WISE_WORK, Weights, load, next_step

# The helpers leave tables of under 1,000 rows alone.
COPIES = 300

TEXT_FUNCTIONS = (
    "lambda v: repr(v)",
    "lambda v: str(v).upper()[:3]",
    "lambda v: len(str(v)) if v == v else None",
    "lambda v: 'none' if v is None else f'<{v}>'",
    "lambda v: re.sub('[aeiou]', '', str(v))",
    "lambda v: str(v).split('a')",
    "lambda v: v.title(), na_action='ignore'",
)
NUMBER_FUNCTIONS = (
    "lambda v: f'{v:+.1f}'",
    "lambda v: round(v * 1.1, 2)",
    "lambda v: v ** 2",
    "lambda v: v * 0.3 if v > 2 else 0",
    "lambda v: math.copysign(1, v)",
)
TEXT_LINKS = (
    ".str.strip()",
    ".str.title()",
    ".str.replace('[ab]+', '_', regex=True)",
    ".str.split('a').str[0]",
    ".str.rsplit('e', n=1).str[-1]",
    ".str[1:]",
    ".str.extract('([a-m]+)', expand=False)",
    ".str.zfill(6)",
)
TEXT_ENDS = ("", "", "", ".str.len()", ".str.contains('a')", ".str.findall('[a-e]')", ".str.partition('a')[2]")
DATE_ENDS = (
    "",
    ".astype(str)",
    ".dt.to_period('M').astype(str)",
    ".dt.is_month_end",
    ".dt.strftime('%b %Y')",
    ".dt.strftime('%d %I%p')",
    ".dt.strftime('%d %H:%M')",
    ".apply(lambda t: str(t)[:15])",
    ".apply(lambda t: t.weekday() >= 5)",
    ".map(lambda t: t.day if t.hour < 12 else t.year)",
    ".apply(lambda t: t.day + t.minute)",
)


def text_function(draft: Draft, frame: Frame) -> Step:
    source, function = draft.pick(frame.names(*TEXT)), draft.pick(TEXT_FUNCTIONS)
    method = "map" if "na_action" in function else draft.pick(["apply", "map"])
    return rows.store(draft, frame, f"{draft.column(source)}.{method}({function})", computed("other"))


def number_function(draft: Draft, frame: Frame) -> Step:
    column = draft.column(draft.pick(frame.names(*NUMBER)))
    column = draft.pick([column, column, f"({column} * 0.0 * ({column} - 2))"])  # zeros of both signs
    return rows.store(draft, frame, f"{column}.apply({draft.pick(NUMBER_FUNCTIONS)})", computed("other"))


def spread_series(draft: Draft, frame: Frame) -> Step:
    column = draft.column(draft.pick(frame.names(*TEXT, "int")))
    first, second = draft.fresh("made"), draft.fresh("made")
    cells = draft.pick(["{'a': v, 'b': len(str(v))}", "[str(v), 0.5]", "[len(str(v)), None if v == v else 1.5]"])
    frame.columns |= {first: computed("other"), second: computed("other")}
    return Step(statements=[f"{DF}[{literal([first, second])}] = {column}.apply(lambda v: pd.Series({cells}))"])


def text_chain(draft: Draft, frame: Frame) -> Step:
    links = "".join(draft.pick(TEXT_LINKS) for _ in range(draft.pick([1, 2, 3]))) + draft.pick(TEXT_ENDS)
    return rows.store(draft, frame, draft.column(draft.pick(frame.names(*TEXT))) + links, computed("other"))


def date_step(draft: Draft, frame: Frame) -> Step:
    options = draft.maybe(0.8, ", errors='coerce'")
    parsed = f"pd.to_datetime({draft.column(draft.pick(frame.names('date')))}{options})"
    if draft.chance(0.5):
        parsed = f"({parsed} + pd.to_timedelta(np.arange(len({DF})) * 17, unit='min'))"
    return rows.store(draft, frame, parsed + draft.pick(DATE_ENDS), computed("other"))


def row_of_texts(draft: Draft, frame: Frame) -> Step:
    cells = " + ".join(f"repr(r[{literal(name)}])" for name in draft.some(frame.names(*TEXT), 1, 3))
    return rows.store(draft, frame, f"{DF}.apply(lambda r: {cells}, axis=1)", computed("text"))


def row_of_anything(draft: Draft, frame: Frame) -> Step:
    """The cells are looked up, so they repeat. Their types depend on the frame's other columns."""
    keys, suffix = draft.keys(frame, 1), draft.fresh("_first")
    names = draft.some([name for name in frame.columns if name not in keys], 1, 3)
    firsts = f"{DF}[{literal(keys + names)}].drop_duplicates({literal(keys)})"
    merged = f'{DF} = {DF}.merge({firsts}, on={literal(keys)}, suffixes=("", "{suffix}"))'
    frame.columns, frame.index = frame.columns | {name + suffix: frame.columns[name] for name in names}, {}
    cells = " + ".join(f"re.sub('a', '', repr(r[{literal(name + suffix)}]))" for name in names)
    made = draft.fresh("made")
    frame.columns[made] = computed("text")
    return Step(statements=[merged, f"{DF}[{literal(made)}] = {DF}.apply(lambda r: {cells}, axis=1)"])


def changed_lists(draft: Draft, frame: Frame) -> Step:
    name = literal(draft.fresh("made"))
    made = f"{DF}[{name}] = {draft.column(draft.pick(frame.names(*TEXT)))}.apply(lambda v: str(v).split('a'))"
    changes = [f"{DF}[{name}].iloc[0].append('z')", f"{DF}[{name}].head(2).apply(lambda items: items.append('z'))"]
    return Step(statements=[made, draft.pick(changes), f"print({DF}[{name}].str.len().sum())"])


def formula(draft: Draft, cells: list[str], depth: int) -> str:
    if depth == 0:
        return draft.pick(cells)
    operands = [formula(draft, cells, depth - 1), draft.constant(draft.pick([2.5, 0.1, -1.0, 0.0, 3, 1e308]))]
    if draft.chance(0.3):
        operands[1] = formula(draft, cells, draft.pick([0, depth - 1]))
    draft.rng.shuffle(operands)
    return f"{draft.maybe(0.15, '-', 'abs')}({operands[0]} {draft.pick('+-**/')} {operands[1]})"


def choice(draft: Draft, cells: list[str]) -> str:
    def test() -> str:
        left = formula(draft, cells, draft.pick([0, 0, 1]))
        return f"{left} {draft.pick(['<', '<=', '>', '>=', '==', '!='])} {draft.pick([*cells, '0', '2', '2.5'])}"

    joined = [f"{test()} and {test()}", f"{test()} or not {test()}", f"1 < {cells[0]} <= 4"]
    condition = draft.pick([test(), test(), *joined])
    floats = [formula(draft, cells, 1), formula(draft, cells, draft.pick([0, 1])), "0.0", "-1.5"]
    arms = draft.pick([floats, floats, floats, ["'low'", "'high'"], ["0", "1"], ["0", floats[0]]])
    first, second = draft.some(arms, 2, 2)
    return draft.pick([f"{first} if {condition} else {second}"] * 4 + [condition])


def float_function(draft: Draft, frame: Frame) -> Step:
    names = draft.some(frame.names("float") * 3 + frame.names("int"), 1, 2)
    cells = [f"r[{literal(name)}]" for name in names] if draft.chance(0.35) else ["v"]
    body = choice(draft, cells) if draft.chance(0.5) else formula(draft, cells, draft.pick([1, 2]))
    if cells != ["v"]:
        return rows.store(draft, frame, f"{DF}.apply(lambda r: {body}, axis=1)", computed("other"))
    function = f"lambda v: {body}"
    if draft.chance(0.3):
        first = draft.pick(["v = v * 2.0", "v += 1.0", "w = v"])
        function = draft.define("scaled", "v", [first, f"return {body}"])
    return rows.store(draft, frame, f"{draft.column(names[0])}.apply({function})", computed("other"))


def finish(draft: Draft, frame: Frame, name: str, steps: list[Step]) -> None:
    if draft.chance(0.4):
        steps.append(filter_on(draft, frame, draft.keys(frame)))
    show(draft, frame, name, steps)


def repeated_values(draft: Draft) -> None:
    name, frame = load(draft)
    steps = [Step(f"pd.concat([{DF}] * {COPIES}{draft.maybe(0.7, ', ignore_index=True')})")]
    makers: Weights = {text_function: 8, number_function: 6, text_chain: 10, date_step: 5, spread_series: 3}
    makers |= {row_of_texts: 4, row_of_anything: 6, changed_lists: 2}
    for _ in range(draft.pick([1, 2, 3])):
        steps.append(next_step(draft, frame, draft.pick([makers, makers, ROW_WISE_WORK])))
    finish(draft, frame, name, steps)


def column_arithmetic(draft: Draft) -> None:
    name, frame = load(draft)
    finish(draft, frame, name, [next_step(draft, frame, {float_function: 1}) for _ in range(draft.pick([1, 2]))])
