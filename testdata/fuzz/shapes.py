"""The shapes of a data flow: a reader, costly steps, a late filter and outputs, in simple control flow."""

import group_steps as grouped
import row_steps as rows
import table_steps as tables
from draft import DF, Draft, Frame, Step, UnfitError, computed, indented, literal
from families import FACT_TABLES
from filters import bare, filter_step, series_test
from outputs import glance, output, series_output
from readers import read
from spelling import spell
from stages import (
    CHEAP_STEPS,
    ROW_WISE_WORK,
    Weights,
    consumer,
    finish,
    late_filter,
    load,
    next_step,
    run_time_test,
    tail,
    work,
    write,
)
from udfs import series_fold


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
    usual = frame.columns[key].values
    values = draft.constant(draft.some(usual, 1, 3), 0.3, [draft.some(usual, 1, 3)])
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


def keys_through_groups(draft: Draft) -> None:
    """A filtered table meets the result of a grouping, whose rows are at times sorted by its key."""
    name, frame = load(draft)
    reader, other = read(draft, "returns")
    key = draft.pick([n for n in frame.names("int", "text") if n in other.columns and n != "id"])
    value = draft.pick([n for n in frame.names("float", "int") if n != key])
    wanted = write(draft, [filter_step(draft, other)], "wanted", reader)
    by, column = literal(key), literal(value)
    if draft.chance(0.7):
        order = draft.pick([f'[{by}, "id"]', f'{by}, kind="stable"', f'[{by}, "id"], ascending=False'])
        draft.body.append(f"{name} = {name}.sort_values({order})")
    if draft.chance(0.5):
        draft.body.append(f"{name}[{column}] = {name}[{column}]{draft.maybe(0.7, '.fillna(0.7)')} / 7")
    if draft.chance(0.5):
        function = draft.pick(["lambda s: s - s.mean()", '"mean"', '"sum"', "lambda s: s.rolling(2).mean()"])
        draft.body.append(f"{name}[{column}] = {name}.groupby({by})[{column}].transform({function})")
    total = draft.pick(['"sum"', '"mean"', '"max"'])
    groups = f"{name}.groupby({by}).agg(total=({column}, {total}), spread=({column}, lambda s: float(s.std())))"
    draft.body.append(f"totals = {groups}.reset_index()")
    draft.body.append(f"print(totals.merge({wanted}, on={by}).to_csv(index=False))")


def listed_keys(draft: Draft) -> None:
    """Costly work on one table, whose keys only isin reads, on a filtered other table."""
    name, frame = load(draft)
    other, keys = load(draft, "returns")
    key = draft.pick([n for n in frame.names("int", "text", "float") if n in keys.columns])
    early = draft.chance(0.7)
    name = write(draft, late_filter(draft, frame) * early, name)
    other = write(draft, [next_step(draft, keys, ROW_WISE_WORK)], other)
    other = write(draft, late_filter(draft, keys), other)
    if key not in frame.columns or key not in keys.columns:
        raise UnfitError
    listed = draft.column(key, other) + draft.maybe(0.3, ".unique()", ".dropna()", ".drop_duplicates()", ".head(2)")
    test = f"{draft.maybe(0.3, '~')}{draft.column(key)}.isin({listed})"
    name = write(draft, [Step(f"{DF}[{test}]")], name)
    draft.body += output(draft, frame, name) + [f"print(len({other}))"] * draft.chance(0.1)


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
