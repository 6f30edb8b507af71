"""Whole random programs: a reader, costly steps, a late filter and outputs, in some control flow."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import frame_steps as frames
import group_steps as grouped
import row_steps as rows
import table_steps as tables
from draft import DF, Draft, Frame, Step, UnfitError, computed, indented, literal
from families import FACT_TABLES, Schema
from filters import bare, filter_step, series_test
from outputs import glance, output, series_output
from readers import read
from series_steps import through_series
from spelling import spell
from udfs import series_fold

StepMaker = Callable[[Draft, Frame], Step]
Weights = dict[StepMaker, float]

COSTLY_STEPS: dict[str, Weights] = {
    "udfs": {rows.scalar_udf: 9, rows.row_udf: 6, rows.library_udf: 4, through_series: 2},
    "text": {
        rows.text_method: 3,
        rows.text_to_columns: 0.7,
        rows.dates: 2,
        rows.conversion: 2,
        frames.column_function: 12,
    },
    "joins": {
        tables.merge: 14,
        tables.join: 2,
        tables.join_otherwise: 3,
        tables.semi_join: 1.5,
        tables.self_merge: 0.7,
        tables.correlated_lookup: 0.5,
        tables.concat: 2.5,
    },
    "groups": {
        grouped.aggregate: 6,
        grouped.aggregate_otherwise: 4,
        grouped.window: 6,
        grouped.group_rows: 2,
        grouped.within_groups: 2,
        grouped.count_values: 1,
        grouped.by_period: 0.5,
    },
    "folds": {grouped.fold: 4},
    "sorts": {tables.sort: 4, tables.top_rows: 2, tables.drop_duplicates: 2.5},
    "reshapes": {tables.melt: 2.5, tables.explode: 1.5, tables.pivot: 2, tables.dummies: 1},
}
CHEAP_STEPS: Weights = {
    rows.arithmetic: 6,
    rows.choice: 3,
    rows.fill_or_replace: 3,
    rows.masked_store: 2,
    rows.rename: 2,
    rows.drop: 1.5,
    rows.select: 1.5,
    rows.whole_column: 0.8,
    tables.change_index: 2,
    tables.by_position: 0.5,
    filter_step: 2,
    frames.column_function: 8,
    frames.reads_other_rows: 1.5,
    frames.categorical: 0.7,
    frames.per_column: 2.5,
    frames.columnwise: 1.2,
    frames.evaluate: 1.2,
    frames.change_header: 1.2,
    frames.choose_columns: 1.2,
    frames.store_otherwise: 3,
    frames.relabel: 1.2,
    frames.pick_rows: 2,
}
ANY_COSTLY_STEP = {maker: weight for group in COSTLY_STEPS.values() for maker, weight in group.items()}
ROW_WISE_WORK: Weights = {
    rows.scalar_udf: 9,
    rows.row_udf: 6,
    rows.library_udf: 4,
    rows.text_method: 3,
    frames.column_function: 3,
}
FOCUSES = (*COSTLY_STEPS, "keys", "columns", "readers", "flow")

MODULES = (
    "argparse contextlib copy datetime functools hashlib json math os re shutil sqlite3 statistics sys unicodedata"
)
IMPORTS = {
    **{rf"\b{module}\.": f"import {module}" for module in MODULES.split()},
    r"\bPath\(": "from pathlib import Path",
    r"\bnp\.": "import numpy as np",
    r"\bpd\.": "import pandas as pd",
}


@dataclass(frozen=True)
class Program:
    source: str
    files: tuple[str, ...]


def next_step(draft: Draft, frame: Frame, weights: Weights) -> Step:
    """A step that suits the frame. Attempts that do not fit leave no trace."""
    for _ in range(8):
        trial = frame.copy()
        marks = [(lines, len(lines)) for lines in (draft.body, draft.definitions, draft.side_tables)]
        try:
            step = draft.weighted(weights)(draft, trial)
        except UnfitError:
            for lines, length in marks:
                del lines[length:]
            continue
        if "ignore_index=True" in step.expression:
            trial.index = {}
        vars(frame).update(vars(trial))
        return step
    return tables.by_position(draft, frame)


def work(draft: Draft, frame: Frame) -> list[Step]:
    """One to four steps, at least one of them costly."""
    plan = [draft.pick([CHEAP_STEPS, ANY_COSTLY_STEP]) for _ in range(draft.pick([0, 0, 1, 1, 1, 2, 2, 3]))]
    position = len(plan) if draft.focus == "folds" else draft.rng.randint(0, len(plan))
    plan.insert(position, COSTLY_STEPS.get(draft.focus, ANY_COSTLY_STEP))
    return [next_step(draft, frame, weights) for weights in plan]


def late_filter(draft: Draft, frame: Frame) -> list[Step]:
    return [next_step(draft, frame, {filter_step: 1}) for _ in range(draft.pick([1, 1, 1, 1, 1, 2]))]


def tail(draft: Draft, frame: Frame) -> list[Step]:
    """The late filter, and at times a step after it."""
    steps = late_filter(draft, frame)
    if draft.chance(0.25):
        steps.append(next_step(draft, frame, draft.pick([CHEAP_STEPS, ANY_COSTLY_STEP])))
    return steps


def write(draft: Draft, steps: Sequence[Step], name: str, start: str = "") -> str:
    lines, name = spell(draft, steps, name, start)
    draft.body += lines
    return name


def load(draft: Draft, table: str = "sales") -> tuple[str, Frame]:
    reader, frame = read(draft, table)
    return write(draft, [], draft.fresh("df"), reader), frame


def finish(draft: Draft, frame: Frame, name: str) -> None:
    name = write(draft, tail(draft, frame), name)
    draft.body += output(draft, frame, name)


def consumer(draft: Draft, frame: Frame, name: str) -> list[str]:
    """Filter the frame into a name of its own and show that, leaving `name` bound as it was."""
    frame = frame.copy()
    first, *rest = tail(draft, frame)
    lines = [line.replace(DF, name) for line in first.setup]
    more, picked = spell(draft, rest, draft.fresh("picked"), first.expression.replace(DF, name))
    return lines + more + output(draft, frame, picked)


def run_time_test(draft: Draft) -> str:
    """A condition that the tool cannot know, and that differs between data sets."""
    draft.files.add("shops.csv")
    return 'os.path.getsize("shops.csv") % 2'


def straight(draft: Draft) -> None:
    reader, frame = read(draft, "sales")
    steps = work(draft, frame) + tail(draft, frame)
    name = write(draft, steps, "df", reader)
    draft.body += output(draft, frame, name)


def without_filter(draft: Draft) -> None:
    name, frame = load(draft)
    name = write(draft, work(draft, frame), name)
    draft.body += output(draft, frame, name)


def filter_at_reader(draft: Draft) -> None:
    name, frame = load(draft)
    finish(draft, frame, name)


def watched(draft: Draft) -> None:
    """Something looks at an intermediate frame, before or after the later steps may have changed it."""
    first, frame = load(draft)
    seen = write(draft, work(draft, frame), first) if draft.chance(0.6) else first
    look, is_early = glance(draft, frame, seen), draft.chance(0.5)
    name = seen if is_early else write(draft, [], draft.fresh("alias"), seen + draft.maybe(0.3, ".copy()"))
    draft.body += [look] * is_early
    finish(draft, frame, write(draft, [next_step(draft, frame, ROW_WISE_WORK | CHEAP_STEPS)], name))
    draft.body += [look] * (not is_early)


def fork(draft: Draft) -> None:
    name, frame = load(draft)
    name = write(draft, work(draft, frame), name)
    for _ in range(draft.pick([2, 2, 3])):
        lines = consumer(draft, frame, name)
        draft.body += lines


def helper_function(draft: Draft) -> None:
    reader, frame = read(draft, "sales")
    name = write(draft, [], "df", reader)
    is_called_twice = draft.chance(0.4)
    steps = work(draft, frame) + (late_filter(draft, frame) if draft.chance(0.3) else [])
    lines, result = spell(draft, steps, "frame")
    others = "".join(f", {table}" for table in draft.side_tables)
    helper = draft.define("prepare", "frame" + others, [*lines, f"return {result}"])
    call = draft.pick([f"{helper}({{}}{others})", f"{{}}.pipe({helper}{others})"])
    finish(draft, frame.copy(), write(draft, [], "ready", call.format(name)))
    if is_called_twice:
        if '"sales.' in reader:
            draft.files |= {file.replace("sales.", "returns.") for file in draft.files}
            reader = reader.replace('"sales.', '"returns.')
        again = write(draft, [], "again", call.format(reader))
        draft.body += consumer(draft, frame, again) if draft.chance(0.75) else output(draft, frame, again)


def loop_over_files(draft: Draft) -> None:
    form, reader = draft.pick([("csv", "read_csv")] * 3 + [("parquet", "read_parquet")])
    draft.files |= {f"{table}.{form}" for table in FACT_TABLES}
    frame = Frame(dict(draft.schemas["sales"]))
    lines, part = spell(draft, work(draft, frame), "part", f'pd.{reader}(f"{{source}}.{form}")')
    header = f"for source in {draft.constant(list(FACT_TABLES), 0.3)}:"
    draft.body += ["parts = []", header, *indented([*lines, f"parts.append({part})"])]
    options = "" if frame.index else draft.maybe(0.6, ", ignore_index=True")
    finish(draft, frame, write(draft, [], "df", f"pd.concat(parts{options})"))


def loop_over_values(draft: Draft) -> None:
    name, frame = load(draft)
    name = write(draft, work(draft, frame), name)
    key = draft.keys(frame, 1)[0]
    values = draft.constant(draft.some(frame.columns[key].values, 1, 3), 0.3)
    if draft.chance(0.3):
        draft.body += [f"for value in {values}:", f"    {name} = {name}[{draft.column(key, name)} != value]"]
        draft.body += output(draft, frame, name)
        return
    lines = [f"picked = {name}[{draft.column(key, name)} == value]", "print(picked.to_csv(index=False))"]
    draft.body += [f"for value in {values}:", *indented(lines)]


def branch(draft: Draft) -> None:
    name, frame = load(draft)
    name = write(draft, work(draft, frame), name)
    test = run_time_test(draft) if draft.chance(0.8) else f"len({name}) > 6"
    if draft.chance(0.4):
        arms = [consumer(draft, frame, name) for _ in range(2)]
        draft.body += [f"if {test}:", *indented(arms[0]), "else:", *indented(arms[1])]
        return
    makers: Weights = {filter_step: 3, rows.masked_store: 1, tables.sort: 1, rows.scalar_udf: 1}
    for header in [f"if {test}:", "else:"][: draft.pick([1, 2])]:
        arm = frame.copy()
        lines, _ = spell(draft, [next_step(draft, arm, makers)], name, keeps_name=True)
        draft.body += [header, *indented(lines)]
        frame.keep([column for column in frame.columns if arm.columns.get(column) == frame.columns[column]])
    finish(draft, frame, name)


def guarded(draft: Draft) -> None:
    """Inside try, whether a step raises is an output."""
    name, frame = load(draft)
    steps = work(draft, frame)
    if draft.chance(0.5):
        number = draft.column(draft.pick(frame.names("int", "float")))
        risky = draft.pick([f"{number}.astype(int)", f"{number}.apply(lambda v: 6 / v)", f"{number}.map(math.sqrt)"])
        steps.append(rows.store(draft, frame, risky, computed("float")))
    steps += tail(draft, frame)
    lines, name = spell(draft, steps, name)
    lines += output(draft, frame, name)
    draft.body += ["try:", *indented(lines), "except (ValueError, ZeroDivisionError):", '    print("failed")']


def grouped_series(draft: Draft) -> None:
    """The filter is on a Series of aggregates."""
    name, frame = load(draft)
    if draft.chance(0.4):
        name = write(draft, [next_step(draft, frame, CHEAP_STEPS | ROW_WISE_WORK)], name)
    groups, keys, numbers = grouped.grouping(draft, frame)
    source = draft.pick(numbers)
    call = f"{grouped.aggregate_name(draft)}()"
    if draft.focus == "folds" or draft.chance(0.5):
        call = f"{draft.pick(['agg', 'apply'])}({series_fold(draft, frame.columns[source])})"
    draft.body.append(f"totals = {groups.replace(DF, name)}[{literal(source)}].{call}")
    mask = bare(series_test(draft, "totals", computed("float", (0, 1, 2, 2.5, 3, 5))).mask)
    if len(keys) == 1 and draft.chance(0.15):
        mask = f"totals.index.isin({literal(draft.some(frame.columns[keys[0]].values, 1, 2))})"
    draft.body += [f"totals = totals[{mask}]", series_output(draft, "totals")]


def key_set(draft: Draft) -> None:
    """Costly work, then a join with a table that is filtered before or after it."""
    name, frame = load(draft)
    is_filtered_first = draft.chance(0.65)
    steps = [next_step(draft, frame, ROW_WISE_WORK | {grouped.aggregate: 5, grouped.fold: 2, grouped.window: 2})]
    steps.append(next_step(draft, frame, {tables.merge_with_filtered if is_filtered_first else tables.merge: 1}))
    steps += [] if is_filtered_first else late_filter(draft, frame)
    name = write(draft, steps, name)
    draft.body += output(draft, frame, name)


def rows_per_column(draft: Draft) -> None:
    """One consumer needs every row but only cheap columns; the costly column is read behind a filter."""
    name, frame = load(draft)
    before = dict(frame.columns)
    name = write(draft, [next_step(draft, frame, ROW_WISE_WORK) for _ in range(draft.pick([1, 1, 2]))], name)
    cheap = draft.some([n for n, column in frame.columns.items() if before.get(n) == column], 1, 3)
    uses = [[f'{name}[{literal(cheap)}].to_csv("every_row.csv"{draft.maybe(0.7, ", index=False")})']]
    uses += [[glance(draft, frame, name)]] * draft.chance(0.25) + [consumer(draft, frame, name)]
    draft.rng.shuffle(uses)
    draft.body += [line for use in uses for line in use]


Shapes = dict[Callable[[Draft], None], float]
FLOW_SHAPES: Shapes = {
    fork: 6,
    helper_function: 10,
    loop_over_files: 3,
    loop_over_values: 2,
    branch: 5,
    guarded: 2.5,
    watched: 6,
}
ANY_SHAPE: Shapes = FLOW_SHAPES | {
    straight: 48,
    without_filter: 3,
    filter_at_reader: 2,
    grouped_series: 5,
    key_set: 4,
    rows_per_column: 3,
}
FOCUSED_SHAPES: dict[str, Shapes] = {
    "folds": {straight: 5, grouped_series: 4, helper_function: 1, fork: 1},
    "keys": {key_set: 1},
    "columns": {rows_per_column: 1},
    "readers": {filter_at_reader: 4, straight: 3, without_filter: 2, fork: 1},
    "flow": FLOW_SHAPES,
}


def generate(seed: int, schemas: dict[str, Schema], focus: Sequence[str] = ()) -> Program:
    draft = Draft(seed, schemas, focus)
    while True:
        try:
            draft.weighted(FOCUSED_SHAPES.get(draft.focus, ANY_SHAPE))(draft)
            break
        except UnfitError:
            draft = Draft(draft.rng.getrandbits(64), schemas, focus)
    body = draft.body
    if draft.chance(0.2):
        body = ["def main():", *indented(body), "", "", 'if __name__ == "__main__":', "    main()"]
    text = "\n".join([*draft.definitions, "", *body, ""])
    imports = "\n".join(line for pattern, line in IMPORTS.items() if re.search(pattern, text))
    return Program(re.sub(r"\n{3,}", "\n\n", f"{imports}\n\n{text}"), tuple(sorted(draft.files)))
