"""Shapes that loop over rows. They show each cell's repr, since the other columns decide its type."""

from collections.abc import Callable

from draft import DF, Draft, Frame, Step, indented, literal
from families import NUMBER, TEXT
from filters import filter_step
from stages import CHEAP_STEPS, load, next_step, write


def prepared(draft: Draft) -> tuple[str, Frame]:
    """A frame that may have columns of one kind only, other labels, or no rows."""
    name, frame = load(draft)
    steps = [next_step(draft, frame, CHEAP_STEPS)] if draft.chance(0.25) else []
    if draft.chance(0.5):
        frame.keep(draft.some(frame.names(*draft.pick([NUMBER, TEXT, (), ("time", "float")])), 1, 3))
        steps.append(Step(f"{DF}[{literal(frame.names())}].copy()"))
    if draft.chance(0.3):
        steps += [filter_step(draft, frame), Step(f"{DF}{draft.pick(['.copy()', '.reset_index(drop=True)'])}")]
    if draft.chance(0.2):
        labels = [f"{DF}.iloc[::-1].copy()", f"pd.concat([{DF}, {DF}])", f"{DF}.rename(index=str)"]
        steps.append(Step(draft.pick([*labels, f"{DF}.convert_dtypes()"])))
    return write(draft, steps, name), frame


def emit(draft: Draft, name: str, lines: list[str]) -> None:
    """Run lines on the frame in place, or in a function that the tool cannot tell the frame of."""
    lines = [line.replace(DF, name) for line in lines]
    if draft.chance(0.3):
        function = draft.define("report", name, lines)
        lines = [draft.pick([f"{function}({name})", f"list(map({function}, [{name}]))"])]
    draft.body += lines


def cells(draft: Draft, frame: Frame) -> str:
    def cell() -> str:
        name = draft.pick(frame.names())
        forms = {
            draft.column(name, "row"): 10.0,
            f"row[{draft.constant(name, 1, frame.names())}]": 1,
            f"row.get({literal(draft.pick([name, 'absent']))}, 0)": 1,
            f"row[{literal(name)}] is np.nan": 1,
            f"row.get({draft.constant(name, 1, ['absent'])})": 0.5,
            draft.pick(["row.to_dict()", f"row.loc[{literal(name)}]"]): 1,
            "row.name": 1,
            draft.pick(["[*row]", "tuple(row)", f"{literal(name)} in row", '"x" in row.index']): 1,
            draft.pick(["row.size", "len(row)", "row.to_list()", "row.iloc[0]", "str(row)"]): 0.4,
        }
        return draft.weighted(forms)

    return ", ".join(cell() for _ in range(draft.pick([1, 2, 3])))


def store(draft: Draft, frame: Frame, label: str) -> str:
    """A store into the frame that a later turn may or may not see."""
    column = literal(draft.pick(frame.names()))
    first = f"{DF}[{column}].iloc[0]"
    stores = [f"{DF}.at[{DF}.index[-1], {column}] = {first}", f"{DF}[{column}] = {first}"]
    return draft.pick([*stores, f'{DF}.loc[{label}, "seen"] = 1.0'])


def apply_to_rows(draft: Draft) -> None:
    name, frame = prepared(draft)
    read = cells(draft, frame)
    result = draft.pick([f"repr([{read}])", f"[{read}][0]", f"({read},)", f"pd.Series([{read}])", f"[{read}]"])
    function, options = f"lambda row: {result}", draft.maybe(0.15, ', result_type="reduce"')
    if draft.chance(0.5):
        body = [f"print(mark, [{read}])"] * draft.chance(0.4) + [f"return {result}"]
        function = draft.define("of_row", "row, mark=0", body)
        options += draft.maybe(0.3, ", args=(1,)", ", mark=2")
        function = draft.pick(
            [function, function, f"lambda r, *a, **k: {function}(r)", f"functools.partial({function})"]
        )
    axis = draft.pick(["axis=1", 'axis="columns"', "1"])
    emit(
        draft,
        name,
        [f"made = {DF}.apply({function}, {axis}{options})", "print(made, made.dtypes, made.values.tolist())"],
    )


def iterate_rows(draft: Draft) -> None:
    name, frame = prepared(draft)
    read, header = cells(draft, frame), f"for label, row in {DF}.iterrows()"
    if draft.chance(0.2):
        header = f"for n, (label, row) in enumerate({DF}.iterrows())"
    if draft.chance(0.25):
        emit(draft, name, [f"print([(label, {read}) {header}])"])
        return
    body = [store(draft, frame, "label")] * draft.chance(0.3) + [f"print([label, {read}])"]
    after = draft.maybe(0.15, "print(row)", f"print([{read}])", f"print({DF})")
    emit(draft, name, ["row = None"] * draft.chance(0.1) + [f"{header}:", *indented(body), after])


def index_loop(draft: Draft) -> None:
    name, frame = prepared(draft)
    by_label = ["{0}.loc[{1}, {2}]", "{0}.at[{1}, {2}]", "{0}[{2}][{1}]", "{0}[{2}].loc[{1}]", "{0}.loc[{1}][{2}]"]
    by_position = ["{0}[{2}].iloc[{1}]", "{0}.iloc[{1}][{2}]", "{0}.iloc[{1}, 0]", "{0}.iat[{1}, -1]"]
    over, keys, forms = f"{DF}.index", ["i"], by_label
    if draft.chance(0.7):
        over = draft.pick([f"range(1, len({DF}))", f"range(1, {DF}.shape[0])"])
        keys, forms = ["i", "i", "i - 1"], by_position + by_label * draft.chance(0.6)
    read = ", ".join(
        draft.pick(forms).format(DF, draft.pick(keys), literal(draft.pick(frame.names())))
        for _ in range(draft.pick([1, 2, 3]))
    )
    if draft.chance(0.25):
        emit(draft, name, [f"print([({read},) for i in {over}])"])
        return
    before, body = [], [f"print([{read}])"]
    if len(keys) > 1 and draft.chance(0.3):
        body += [f"row = {DF}.iloc[i]", f"print([{cells(draft, frame)}])"]
    if draft.chance(0.25):
        before = [f"other = {DF}"]
        body.append(store(draft, frame, "i").replace(DF, draft.pick([DF, "other"])))
    emit(draft, name, [*before, f"for i in {over}:", *indented(body)])


def spread_cells(draft: Draft) -> None:
    name, frame = prepared(draft)
    columns = [f"{DF}[{literal(column)}]" for column in draft.some(frame.names(), 1, 3)]
    item = draft.pick(["item", "list(item)", 'dict(zip("xyz", item))'])
    items = f"pd.Series([{item} for item in zip({', '.join(columns)})], {DF}.index, object)"
    if frame.names(*TEXT) and draft.chance(0.4):
        texts = f"{DF}[{literal(draft.pick(frame.names(*TEXT)))}]{draft.maybe(0.6, '.dropna()')}"
        items = f"{texts}.str.split({draft.maybe(0.7, literal(','))})"
    function = draft.pick(["pd.Series", "pd.Series", "lambda item: pd.Series(item)"])
    emit(draft, name, [f"made = {items}.apply({function})", "print(made, made.dtypes, made.values.tolist())"])


SHAPES: dict[Callable[[Draft], None], float] = {apply_to_rows: 4, iterate_rows: 4, index_loop: 4, spread_cells: 1.5}
