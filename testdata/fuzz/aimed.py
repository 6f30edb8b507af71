"""Shapes aimed at edits whose conditions a free mix of steps seldom meets."""

from dataclasses import replace

import frame_steps as frames
import group_steps as grouped
import row_steps as rows
import table_steps as tables
import uneven_groups as uneven
from columns import of_time
from draft import DF, Draft, Frame, Step, computed, indented, literal
from families import DAYS, NUMBER, TEXT, Column
from filters import bare, filter_step, predicate, series_test
from labels import is_placeholder
from outputs import output, series_output
from readers import read
from spelling import spell
from stages import CHEAP_STEPS, ROW_WISE_WORK, Weights, late_filter, load, next_step, write

# Options that change what a step computes or how it warns. Only pandas 2 has the first.
INF_AS_NA = '"mode.use_inf_as_na", True'
OPTIONS = (
    *[INF_AS_NA] * 5,
    '"mode.copy_on_write", True',
    '"mode.chained_assignment", None',
    '"mode.chained_assignment", "raise"',
    '"mode.string_storage", "python"',
    '"future.no_silent_downcasting", True',
    '"future.infer_string", True',
    '"future.infer_string", False',
)


def filter_on(draft: Draft, frame: Frame, names: list[str]) -> Step:
    return filter_step(draft, Frame({name: frame.columns[name] for name in names[:3]}))


def plain_filter_on(draft: Draft, frame: Frame, names: list[str]) -> Step:
    """Mostly one test that keeps some rows and drops some, which a free predicate on a small table seldom does."""
    name = draft.pick(names)
    if draft.chance(0.25):
        return filter_on(draft, frame, [name])
    values = frame.columns[name].values
    operator = draft.pick(["==", "==", "!="])
    if frame.columns[name].kind in NUMBER and len(values) > 3:
        operator, values = draft.pick([">", ">=", "<", "<="]), values[1:-1]
    return Step(f"{DF}[{draft.column(name)} {operator} {draft.constant(draft.pick(values), others=values)}]")


def at_times(draft: Draft, frame: Frame) -> list[Step]:
    return [next_step(draft, frame, CHEAP_STEPS | ROW_WISE_WORK)] if draft.chance(0.3) else []


def show(draft: Draft, frame: Frame, name: str, steps: list[Step]) -> None:
    name = write(draft, steps, name)
    draft.body += output(draft, frame, name)


def guessed_date_format(draft: Draft) -> None:
    name, frame = load(draft)
    steps, source = at_times(draft, frame), draft.pick(frame.names("date"))
    for _ in range(draft.pick([1, 1, 1, 2])):
        options = draft.maybe(0.8, ', errors="coerce"') + draft.maybe(0.25, ", dayfirst=True", ", utc=True")
        parsed = f"pd.to_datetime({draft.column(source)}{options})", Column("time", DAYS)
        value, column = of_time(draft, *parsed) if draft.chance(0.6) else parsed
        steps.append(Step(statements=rows.store(draft, frame, value, column).statements))
    steps += at_times(draft, frame)
    show(draft, frame, name, [*steps, filter_on(draft, frame, draft.keys(frame))])


def lifted_column(draft: Draft) -> None:
    """Costly columns one after the other, and a filter on a later one."""
    name, frame = load(draft)
    inputs, steps = frame.copy(), []
    costly: Weights = {rows.text_method: 5, rows.scalar_udf: 2, rows.row_udf: 2, frames.column_function: 1}
    for makers in [costly] * draft.pick([1, 1, 2]) + [costly | {rows.arithmetic: 6}]:
        made = inputs.copy()
        steps.append(Step(statements=next_step(draft, made, makers).statements or ["pass"]))
        frame.columns |= {n: column for n, column in made.columns.items() if inputs.columns.get(n) != column}
    last = [n for n, column in made.columns.items() if column.is_computed] or draft.keys(frame)
    show(draft, frame, name, [*steps, filter_on(draft, frame, last + draft.keys(frame) * draft.chance(0.3))])


def sub_pipeline(draft: Draft) -> None:
    name, frame = load(draft)
    steps = at_times(draft, frame)
    groups, keys, numbers = grouped.grouping(draft, frame)
    source = draft.pick(numbers)
    number, inner = literal(source), Frame({n: frame.columns[n] for n in frame.names(*NUMBER, "text") if n not in keys})
    groups += f"[{literal(inner.names())}]"
    body = []
    for _ in range(draft.pick([1, 1, 2])):
        ordered = f"{DF}.sort_values({number}, kind='stable'{draft.maybe(0.5, ', ascending=False')})"
        steps_of_body = [
            f"{ordered}.head(2)",
            ordered,
            f"{DF}.nlargest(2, {number})",
            f"{DF}.drop_duplicates({number})",
        ]
        makers: Weights = {
            rows.arithmetic: 2,
            rows.scalar_udf: 2,
            rows.row_udf: 1,
            rows.whole_column: 1,
            filter_step: 2,
        }
        step = Step(draft.pick(steps_of_body)) if draft.chance(0.5) else next_step(draft, inner, makers)
        body += [*step.setup, *([f"{DF} = {step.expression}"] if step.expression else step.statements)]
        if source not in inner.columns:
            break
    function = draft.define("within", "g", [line.replace(DF, "g") for line in [*body, "return g"]])
    if draft.chance(0.5):
        inner.columns = {key: frame.columns[key] for key in keys} | inner.columns
        steps.append(Step(f"{groups}.apply({function}).reset_index()"))
    else:
        steps.append(Step(f"{groups}.apply({function}){draft.maybe(0.5, '.reset_index(drop=True)')}"))
    tested = draft.pick([[source], inner.names(), inner.names()[::-1]]) if source in inner.columns else inner.names()
    show(draft, inner, name, [*steps, filter_on(draft, inner, tested)])


def narrowed_melt(draft: Draft) -> None:
    """A melt or stack of columns of one dtype, filtered on the names and the values."""
    name, frame = load(draft)
    keys = draft.keys(frame)
    sources = draft.some([n for n in frame.names(*NUMBER) if n not in keys], 2, 4)
    steps = [Step(f"{DF}.astype({literal(dict.fromkeys(sources, 'float64'))})")] * draft.chance(0.8)
    if draft.chance(0.3):
        name = write(draft, steps, name)
        draft.body.append(f"totals = {name}.set_index({literal(keys)})[{literal(sources)}].stack()")
        mask = bare(series_test(draft, "totals", computed("float")).mask)
        draft.body += [f"totals = totals[{mask}]", series_output(draft, "totals")]
        return
    steps.append(
        Step(f"{DF}.melt(id_vars={draft.one_or_list(keys)}, value_vars={draft.names(sources, 0.15, sources[1:])})")
    )
    made = {"variable": Column("text", tuple(sources), is_key=True), "value": computed("float")}
    frame = Frame({key: frame.columns[key] for key in keys} | made)
    steps += [filter_on(draft, frame, names) for names in [["variable"], ["value", *keys]][: draft.pick([1, 2])]]
    show(draft, frame, name, steps)


def reader_filter(draft: Draft) -> None:
    """A filter right after a reader that can take one, and an output that does not see the labels."""
    forms = {"parquet": 2, "typed.parquet": 4, "zoned.parquet": 1.5, "nullable.parquet": 2, "hive.parquet": 2, "db": 3}
    reader, frame = read(draft, "sales", draft.weighted(forms | {"parts.parquet": 1, "chunked.parquet": 4}))
    tested = Frame({n: frame.columns[n] for n in frame.names("time", "calendar")}) if draft.chance(0.3) else frame
    mask = bare(predicate(draft, tested if tested.columns else frame).mask)
    name = write(draft, [Step(f"{DF}[{mask}]"), *at_times(draft, frame)], "df", reader)
    draft.body.append(f'{name}[{literal(draft.some(frame.names(), 1, 3))}].to_csv("out.csv", index=False)')


def tested_type(draft: Draft) -> None:
    """A filter on the result of a function that copes with any type, as a moved test must then."""
    name, frame = load(draft)
    before = dict(frame.columns)
    steps = [rows.type_testing_udf(draft, frame), *at_times(draft, frame)]
    made = [n for n, column in frame.columns.items() if before.get(n) != column]
    show(draft, frame, name, [*steps, plain_filter_on(draft, frame, made[:1])])


def row_of_numbers(draft: Draft) -> None:
    """A row's ints stay ints only beside text, so a text column that is never read still matters."""
    name, frame = load(draft)
    draft.sensitive += frame.names(*TEXT)
    cells = ", ".join(draft.column(draft.pick(frame.names(kind)), "row") for kind in NUMBER)
    if draft.chance(0.5):
        draft.body += [f"for _, row in {name}.iterrows():", f"    print({cells})"]
    else:
        draft.body.append(f'print({name}.apply(lambda row: "{{}} {{}}".format({cells}), axis=1).tolist())')


def uneven_groups(draft: Draft) -> None:
    """A filter that drops whole groups, among them those that decide a dtype or add a column."""
    name, frame = load(draft)
    makes_columns = draft.chance(0.35)
    draft.topic = "group-columns" if makes_columns else "group-dtype"
    key = draft.keys(frame, 1)[0]
    frame.columns = {n: replace(column, is_key=n == key) for n, column in frame.columns.items()}
    steps = [(uneven.columns_by_group if makes_columns else uneven.dtype_by_group)(draft, frame)]
    steps += [tables.change_index(draft, frame)] if frame.index and key not in frame.columns else []
    show(draft, frame, name, [*steps, plain_filter_on(draft, frame, [n for n in frame.columns if n == key])])


def inner_merge(draft: Draft) -> None:
    """A filter on either side changes the lengths on which pandas' order of the result hangs."""
    name, frame = load(draft)
    steps = [*at_times(draft, frame), next_step(draft, frame, {tables.inner_merge: 1})]
    tested = [n for n in frame.names(*NUMBER, "text") if n not in ("shop", "region")]
    show(draft, frame, name, [*steps, plain_filter_on(draft, frame, tested)])


def other_labels(draft: Draft) -> None:
    """An output that names columns whose labels are not text."""
    draft.topic = "labels"
    reader, frame = read(draft, "sales", "labelled.xlsx")
    steps = at_times(draft, frame) + (late_filter(draft, frame) if draft.chance(0.5) else [])
    name = write(draft, steps, "df", reader)
    label, key = draft.pick([n for n in frame.columns if is_placeholder(n)]), draft.keys(frame, 1)[0]
    uses = [f"{name}.groupby({literal(key)})[{literal(label)}].sum()", f"{name}[{literal(label)}].tolist()"]
    draft.body.append(f"print({draft.pick([*uses, f'{name}[{literal([key, label])}]'])})")


def changed_option(draft: Draft) -> None:
    """An option holds for the costly step or for the filter, but not for both."""
    draft.topic = "options"
    name, frame = load(draft)
    option, ratio = draft.pick(OPTIONS), draft.fresh("ratio")
    a, b = (draft.column(draft.pick(frame.names(*NUMBER)), name) for _ in range(2))
    draft.body.append(f"{name}[{literal(ratio)}] = {a} / ({b} // 3)")  # often infinite
    frame.columns[ratio] = computed("float")
    costly = [next_step(draft, frame, ROW_WISE_WORK)]
    test = Step(f"{DF}[{draft.column(ratio)}.{draft.pick(['notna', 'isna'])}()]")
    tests = [test] if option == INF_AS_NA and draft.chance(0.7) else late_filter(draft, frame)
    inside, manager = draft.pick([costly, tests, tests]), f"pd.option_context({option})"
    for steps in costly, tests:
        lines, _ = spell(draft, steps, name, keeps_name=True)
        if steps is inside and draft.chance(0.2):
            helper = ["@" + manager, f"def under_option({name}):", *indented([*lines, f"return {name}"])]
            lines = [*helper, f"{name} = under_option({name})"]
        elif steps is inside:
            lines = [f"with {manager}:", *indented(lines)]
        draft.body += lines
    draft.body += output(draft, frame, name)
