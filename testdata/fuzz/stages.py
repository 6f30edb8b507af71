"""The stages that programs share, and the weight of each step in them."""

from collections.abc import Callable, Sequence

import frame_steps as frames
import group_functions
import group_spellings
import group_steps as grouped
import row_steps as rows
import step_spellings as spellings
import table_steps as tables
import uneven_groups as uneven
from draft import DF, Draft, Frame, Step, UnfitError
from filters import filter_step
from outputs import output
from readers import read
from series_steps import through_series
from spelling import spell

StepMaker = Callable[[Draft, Frame], Step]
Weights = dict[StepMaker, float]

COSTLY_STEPS: dict[str, Weights] = {
    "udfs": {
        rows.scalar_udf: 9,
        rows.row_udf: 6,
        rows.library_udf: 4,
        rows.type_testing_udf: 2,
        rows.structured_udf: 1,
        through_series: 3,
    },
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
        tables.semi_join: 2.5,
        tables.self_merge: 0.7,
        tables.correlated_lookup: 0.5,
        tables.concat: 2.5,
    },
    "groups": {
        grouped.aggregate: 8,
        grouped.aggregate_otherwise: 4,
        grouped.window: 6,
        grouped.group_rows: 2,
        grouped.within_groups: 2,
        grouped.count_values: 1,
        grouped.by_period: 0.5,
        uneven.dtype_by_group: 1.5,
        uneven.columns_by_group: 0.5,
    },
    "group-functions": {
        group_functions.builtin_lambda: 3,
        group_functions.filter_lambda: 1,
        group_functions.several_values: 3,
        group_functions.transform_function: 3,
        group_functions.select_afterwards: 1,
    },
    "group-spellings": {
        group_spellings.membership: 1,
        group_spellings.fold_with_other_state: 1,
        group_spellings.collecting_fold: 1,
        group_spellings.fold_of_mixed_results: 2,
        group_spellings.on_groups: 1.5,
    },
    "spellings": {
        spellings.computed_key: 1,
        spellings.library_aggregate: 1,
        spellings.two_levels: 0.5,
        spellings.joined_cells: 1,
        spellings.several_assigned: 1,
        spellings.listed_categories: 0.5,
        spellings.other_order: 0.7,
        spellings.sorted_counts: 0.7,
        spellings.concat_with_other: 0.7,
    },
    "folds": {grouped.fold: 6},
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
RELATIONAL_STEPS: Weights = {
    tables.merge: 10,
    tables.semi_join: 3,
    tables.self_merge: 1,
    tables.sort: 2,
    tables.drop_duplicates: 2,
    grouped.aggregate: 3,
    filter_step: 8,
    rows.arithmetic: 4,
    rows.choice: 2,
    rows.fill_or_replace: 1,
    rows.rename: 1,
    rows.select: 1,
}
ROW_WISE_WORK: Weights = {
    rows.scalar_udf: 9,
    rows.row_udf: 6,
    rows.library_udf: 4,
    rows.text_method: 3,
    frames.column_function: 3,
}


def next_step(draft: Draft, frame: Frame, weights: Weights) -> Step:
    """A step that suits the frame. Attempts that do not fit leave no trace."""
    for _ in range(8):
        trial = frame.copy()
        marks = [(lines, len(lines)) for lines in (draft.body, draft.definitions, draft.side_tables, draft.sensitive)]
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
    position = len(plan) if draft.focus in ("folds", "group-spellings") else draft.rng.randint(0, len(plan))
    plan.insert(position, COSTLY_STEPS.get(draft.focus, ANY_COSTLY_STEP))
    if draft.focus == "regions":
        plan = [RELATIONAL_STEPS] * draft.rng.randint(1, 3) + plan * draft.chance(0.5)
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
