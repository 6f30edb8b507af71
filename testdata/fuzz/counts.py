"""Shapes in which the number of rows or columns is logged between steps, or only the first rows are shown."""

import row_steps as rows
import table_steps as tables
from aimed import plain_filter_on
from draft import DF, Draft, Frame, Step, computed, indented, literal
from families import NUMBER, TEXT
from outputs import output
from readers import read
from spelling import spell
from stages import CHEAP_STEPS, ROW_WISE_WORK, Weights, load, next_step, write

COUNTS = (
    *[f'print("rows:", len({DF}))', f'print(f"{{len({DF})}} rows")', f"print({DF}.shape)"] * 3,
    f'print(f"{{{DF}.shape[0]:>4}} by {{{DF}.shape[1]}}, {{{DF}.shape}}")',
    f'print("%d rows of %d" % {DF}.shape)',
    f"print(*{DF}.shape, len({DF}.index), {DF}.shape[-2])",
    f'print(f"{{len({DF})=}} {{{DF}.shape = }}")',
    f"print(not {DF}.empty)",
    f'if {DF}.empty:\n    print("nothing")',
    f'if len({DF}) > 5:\n    print("many:", len({DF}))',
    f"height, width = {DF}.shape\nprint(height * width)",
    f"ids = {DF}[{DF}.columns[0]]\nprint(ids.shape)",
    f"print([len({DF}) for _ in range(2)])",
)


def logged(draft: Draft) -> Step:
    return Step(statements=draft.pick(COUNTS).split("\n"))


def costly_text(draft: Draft, frame: Frame) -> Step:
    source = draft.pick(frame.names(*TEXT, "time"))
    chains = [".str.strip().str.lower().str.replace('a', 'b')", ".str.split('-').str[0]", ".str.split().str[-1]"]
    chains += [".str.extract('([a-o])', expand=False)", ".map(lambda v: str(v) if v == v else None)"]
    chains += [".astype(str).str.split('e').str[0].str.upper()", ".apply(repr).str.upper()"]
    if frame.columns[source].kind == "time":
        chains = [".dt.strftime('%d %B')", ".dt.strftime('%Y-%m').str[2:]"]
    step = rows.store(draft, frame, draft.column(source) + draft.pick(chains), computed("text"), source)
    return Step(statements=step.statements)


WORK: Weights = ROW_WISE_WORK | {costly_text: 14, tables.sort: 4}
COPIES: Weights = {tables.merge: 3, tables.sort: 2, tables.explode: 1}


def stored_filter(draft: Draft, frame: Frame) -> Step:
    return plain_filter_on(draft, frame, [n for n in frame.names(*NUMBER, "text") if not frame.columns[n].is_computed])


def logged_steps(draft: Draft, frame: Frame) -> list[Step]:
    steps = [logged(draft)] * draft.chance(0.4)
    for _ in range(draft.pick([1, 1, 2])):
        steps.append(next_step(draft, frame, WORK))
        if draft.chance(0.4):
            steps.append(next_step(draft, frame, draft.pick([CHEAP_STEPS, {tables.merge: 1}])))
        steps += [logged(draft)] * draft.chance(0.85)
    for _ in range(draft.pick([1, 1, 2])):
        steps += [stored_filter(draft, frame), *[logged(draft)] * draft.chance(0.4)]
    return steps


def logged_counts(draft: Draft) -> None:
    draft.topic = "counts"
    name, frame = load(draft)
    steps = logged_steps(draft, frame)
    if draft.chance(0.2):
        lines, result = spell(draft, steps, "table")
        function = draft.define("stage", "table", [*lines, f"return {result}"])
        if draft.chance(0.4):
            draft.body += output(draft, frame, write(draft, [], "first", f"{function}({name}.copy())"))
        name = write(draft, [], name, f"{function}({name})")
    else:
        name = write(draft, steps, name)
    draft.body += output(draft, frame, name)


def counts_in_loop(draft: Draft) -> None:
    """A count of one turn must not be taken in another."""
    draft.topic = "counts"
    name, frame = load(draft)
    steps = [logged(draft), next_step(draft, frame, ROW_WISE_WORK)]
    draft.rng.shuffle(steps)
    lines, _ = spell(draft, steps, name, keeps_name=True)
    draft.body += [f"for turn in {literal([0, 1][: draft.pick([1, 2, 2])])}:", *indented(lines)]
    draft.body += output(draft, frame, write(draft, [stored_filter(draft, frame)], name))


def spent_columns(draft: Draft) -> None:
    """All columns are looked at, and then a costly step needs few of them."""
    draft.topic = "counts"
    reader, frame = read(draft, "sales", draft.pick(["parquet", "feather", "csv"]))
    name = write(draft, [], "df", reader)
    draft.body.append(draft.pick([f"print({name}.shape)", f"print({name}.isna().to_numpy().sum())"]))
    steps = [next_step(draft, frame, weights) for weights in draft.some([COPIES, COPIES, CHEAP_STEPS], 1, 3)]
    name = write(draft, steps, name)
    shown = draft.names(draft.some(frame.names(), 1, 2), 0.3, draft.some(frame.names(), 1, 2))
    draft.body.append(f"print({name}[{shown}])")


def first_rows(draft: Draft) -> None:
    draft.topic = "limits"
    name, frame = load(draft)
    steps = [next_step(draft, frame, weights) for weights in draft.some([WORK, WORK, CHEAP_STEPS], 1, 3)]
    count = draft.constant(draft.pick([1, 2, 3, 3, 5, 0, -2]), 0.1)
    steps.append(Step(f"{DF}.head({draft.maybe(0.9, count)})"))
    name = write(draft, steps, name)
    draft.body += output(draft, frame, name)


def counted_merge(draft: Draft) -> None:
    """The rows of a merge are counted before they are filtered."""
    draft.topic = "counts"
    name, frame = load(draft)
    steps = [next_step(draft, frame, weights) for weights in draft.some([WORK, WORK, CHEAP_STEPS], 0, 2)]
    for _ in range(draft.pick([1, 1, 1, 2])):
        steps.append(next_step(draft, frame, {tables.merge: 6, tables.self_merge: 1}))
        steps += [next_step(draft, frame, WORK | CHEAP_STEPS)] if draft.chance(0.2) else []
        steps += [logged(draft) for _ in range(draft.pick([1, 1, 2]))]
    name = write(draft, [*steps, stored_filter(draft, frame)], name)
    if draft.chance(0.6):
        draft.body.append(f"print({name}.to_csv(index=False))")
    else:
        draft.body += output(draft, frame, name)
