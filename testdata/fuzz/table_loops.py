"""Shapes that scan, copy or open a table again and again. Some change it in between, which must stop the rewrite."""

from aimed import at_times
from draft import DF, Draft, Frame, indented, literal
from families import FACT_TABLES, LOOKUP_KEYS, NUMBER
from filters import predicate
from outputs import output
from stages import finish, load, write


def key_source(draft: Draft, frame: Frame, name: str, key: str) -> str:
    column, usual = draft.column(key, name), list(frame.columns[key].values)
    odd = [*usual, *usual, None, 1.0, True, "1", 2**70]
    return draft.pick(
        [
            f"{column}.unique()",
            f"{column}.tolist()",
            f"sorted({column}.dropna().unique())",
            f"{column}.value_counts().index",
            draft.constant(draft.some(odd, 5, 7), 0.3, [usual]),
        ]
    )


def selection(draft: Draft, frame: Frame, name: str, keys: dict[str, str]) -> str:
    """The rows of a table with some keys, in any spelling."""
    tests = [
        draft.pick([f"{draft.column(key, name)} == {value}"] * 3 + [f"{value} == {draft.column(key, name)}"])
        for key, value in keys.items()
    ]
    if draft.chance(0.35):
        tests.insert(draft.rng.randint(0, len(tests)), predicate(draft, frame, 1).mask.replace(DF, name))
    mask = tests[0] if len(tests) == 1 else " & ".join(f"({test})" for test in tests)
    columns = draft.pick([literal(draft.pick(frame.names())), literal(draft.some(frame.names(), 1, 3)), ":"])
    return draft.pick([f"{name}[{mask}]", f"{name}[{mask}]", f"{name}.loc[{mask}]", f"{name}.loc[{mask}, {columns}]"])


def meddling(draft: Draft, frame: Frame, name: str, key: str) -> tuple[list[str], list[str]]:
    """What stands before a loop, and in it. Most of it changes the rows that a key finds."""
    if draft.chance(0.6):
        return [], []
    column, value = literal(key), literal(draft.pick(frame.columns[key].values))
    rotated = f"np.roll({name}[{column}].to_numpy(), 1)"
    alias = draft.fresh("alias")
    if draft.chance(0.15):
        rotate = draft.define("rotate", "table", [f"table[{column}] = np.roll(table[{column}].to_numpy(), 1)"])
        return draft.pick([([], [f"{rotate}({name})"]), ([f"{alias} = [{rotate}]"], [f"{alias}[0]({name})"])])
    return draft.pick(
        [
            ([], [f"{name}[{column}] = {rotated}"]),
            ([], [f"{name}.loc[{name}.index[:2], {column}] = {value}"]),
            ([], [f"{name}.sort_index(ascending={name}.index.is_monotonic_decreasing, inplace=True)"]),
            ([], [f"{name} = {name}.iloc[::-1]"]),
            ([f"{alias} = {name}"], [f"{alias}[{column}] = {rotated}"]),
            ([f'{alias} = {{"it": {name}}}'], [f'{alias}["it"][{column}] = {rotated}']),
            ([f"{alias} = {name}[{column}]"], [f"{alias}[:] = {rotated}"]),
            ([f"{alias} = {name}.copy()"], [f"{alias}[{column}] = {rotated}"]),
            ([f'{name}["turns"] = 0'], [f'{name}["turns"] = {name}["turns"] + 1']),
            ([f'{name}["turns"] = 0'], [f'{name}.loc[{name}.index[:1], "turns"] += 1']),
            ([f"{alias} = {{}}"], [f"{alias}[len({alias})] = 1"]),
        ]
    )


def prepared(draft: Draft, table: str = "sales") -> tuple[str, Frame]:
    name, frame = load(draft, table)
    name = write(draft, at_times(draft, frame), name)
    if draft.chance(0.2):  # nothing is known of what comes back
        draft.body.append(f"{name} = functools.reduce(lambda _, table: table, [None, {name}])")
    return name, frame


def filter_per_key(draft: Draft) -> None:
    name, frame = prepared(draft)
    keys = [draft.pick(frame.names())] if draft.chance(0.3) else draft.keys(frame)
    variables = {key: f"key{i}" for i, key in enumerate(keys)}
    clauses = [f"for {variable} in {key_source(draft, frame, name, key)}" for key, variable in variables.items()]
    rows = selection(draft, frame, name, variables)
    if draft.chance(0.2):
        draft.body.append(f"print([{rows}.to_csv() {' '.join(clauses)}])")
        return
    setup, change = meddling(draft, frame, name, keys[0])
    shown = draft.pick(["print(part.to_csv())", "print(part.index, part.dtypes)", "print(len(part))"])
    lines = [f"part = {rows}", shown, *change]
    for clause in reversed(clauses):
        lines = [f"{clause}:", *indented(lines)]
    draft.body += setup + lines
    if draft.chance(0.3):
        finish(draft, frame, name)


def look_up_per_row(draft: Draft) -> None:
    table = draft.pick(list(LOOKUP_KEYS))
    (side, side_frame), (name, frame) = prepared(draft, table), load(draft)
    keys = draft.some([key for key in LOOKUP_KEYS[table] if key in frame.columns and key in side_frame.columns], 1, 2)
    setup, change = meddling(draft, side_frame, side, keys[0])
    cells = {key: f"row[{literal(key)}]" for key in keys}
    draft.body += setup
    form = draft.pick(["loop", "lambda", "function", "argument"])
    if form == "loop":
        body = [f"print({selection(draft, side_frame, side, cells)}.to_csv())", *change]
        draft.body += [f"for _, row in {name}.iterrows():", *indented(body)]
        return
    if form == "lambda":
        applied = f"lambda row: {selection(draft, side_frame, side, cells)}.to_csv()"
    elif form == "argument":
        body = [f"return {selection(draft, side_frame, 'table', cells)}.to_csv()"]
        applied = f"{draft.define('look_up', 'row, table', body)}, args=({side},)"
    else:
        applied = draft.fresh("look_up")
        draft.body += [f"def {applied}(row):", f"    return {selection(draft, side_frame, side, cells)}.to_csv()"]
    call = f"{name}.apply({applied}, axis=1)"
    draft.body += [f'{name}["found"] = {call}', *change, *[f"print({call}.tolist())"] * bool(change)]
    draft.body += [f'print({name}["found"].tolist())'] * draft.chance(0.5)
    finish(draft, frame, name)


def concat_in_loop(draft: Draft) -> None:
    draft.files |= {f"{table}.csv" for table in FACT_TABLES}
    frame = Frame(dict(draft.schemas["sales"]))
    number = literal(draft.pick(frame.names(*NUMBER)))
    headed = f"pd.DataFrame(columns={literal(frame.names())})"
    start = draft.pick(["pd.DataFrame()", "pd.DataFrame()", headed, 'pd.read_csv("sales.csv")'])
    sources = literal([draft.pick(FACT_TABLES) for _ in range(draft.rng.randint(5, 7))])
    header = f"for turn, source in {draft.pick(['enumerate(', 'zip(range(9), '])}{sources}):"
    made = draft.pick(['pd.read_csv(f"{source}.csv")'] * 3 + ['pd.read_csv(f"{source}.csv", nrows=turn)', "kept"])
    before = draft.pick(
        [
            [],
            ['part["turn"] = turn'],
            [f"part[{number}] = [1, 2.5, 2.5, 'x', True, None, 3][turn]"],
            [f"part = part[{predicate(draft, frame, 1).mask.replace(DF, 'part')}]"],
            ["if turn == 2:", "    continue"],
            ["if turn == 4:", "    break"],
        ]
    )
    after = draft.pick([[]] * 6 + [["print(len(whole))"], [f"part[{number}] = -1"], [f"kept[{number}] = turn"]])
    options = draft.maybe(0.7, ", ignore_index=True", ", ignore_index=True", ", sort=True", ', join="inner"')
    pair = draft.pick(["whole, part"] * 9 + ["part, whole"])
    body = [f"part = {made}", *before, f"whole = pd.concat([{pair}]{options})", *after]
    draft.body += ['kept = pd.read_csv("sales.csv")', f"whole = {start}", header, *indented(body)]
    if draft.chance(0.5):
        draft.body.append("print(whole.to_csv(), whole.dtypes, whole.index)")
    else:
        finish(draft, frame, "whole")


def workbook_reopened(draft: Draft) -> None:
    draft.files.add("sales.xlsx")
    frame = Frame(dict(draft.schemas["sales"]))
    path, between = draft.constant("sales.xlsx", 0.5), ["print(len(first))"]
    if draft.chance(0.4):
        draft.body.append(f'shutil.copy({path}, "book.xlsx")')
        path = literal("book.xlsx")
        between.append(f"first.head(2).to_excel({path}, index=False)")
    draft.body += [f"first = pd.read_excel({path})", draft.pick(between)]
    if draft.chance(0.4):
        source = draft.pick(['[0, "Sheet1"]', f"pd.ExcelFile({path}).sheet_names"])
        draft.body += [f"for sheet in {source}:", f"    print(pd.read_excel({path}, sheet).to_csv())"]
    draft.body += [f'second = pd.read_excel({path}, sheet_name="Sheet1")', *output(draft, frame, "first")]
    finish(draft, frame, "second")
