"""Shapes around files that glob finds, chunks, pickles, merge_asof and tests of stored times."""

from aimed import at_times, show
from counts import WORK, logged, stored_filter
from draft import DF, Draft, Frame, Step, computed, indented, literal
from families import DAYS, FACT_TABLES, NUMBER
from outputs import output
from readers import csv_options, read
from row_steps import store
from spelling import spell
from stages import load, next_step, write

# Both fact tables, and then also a table of another shape.
PATTERNS = (*["[rs][ae][lt]*s.csv"] * 3, "[rst][ae][lrt]*s.csv")
ZONES = ("UTC", "Pacific/Auckland", "America/Lima")


def after_concat(draft: Draft, frame: Frame, parts: str) -> None:
    options = "" if frame.index else draft.maybe(0.6, ", ignore_index=True")
    name = write(draft, [], "df", f"pd.concat({parts}{options})")
    show(draft, frame, name, [next_step(draft, frame, WORK), stored_filter(draft, frame)])


def found_files(draft: Draft) -> None:
    draft.topic = "glob"
    frame = Frame(dict(draft.schemas["sales"]))
    if draft.chance(0.3):
        draft.files.add("sales.parts.parquet")
        pattern, call = "sales.parts.parquet/*.parquet", "pd.read_parquet(path)"
    else:
        draft.files |= {f"{table}.csv" for table in (*FACT_TABLES, "targets")}
        pattern, call = draft.pick(PATTERNS), f"pd.read_csv(path{csv_options(draft, frame, 'sales')})"
    paths = draft.pick(["sorted(glob.glob({}))", 'sorted(Path(".").glob({}))']).format(draft.constant(pattern))
    if draft.chance(0.5):
        after_concat(draft, frame, draft.pick(["[{}]", "[{}]", "({})"]).format(f"{call} for path in {paths}"))
        return
    lines, part = spell(draft, at_times(draft, frame), "part", call)
    draft.body += ["parts = []", f"for path in {paths}:", *indented([*lines, f"parts.append({part})"])]
    after_concat(draft, frame, "parts")


def chunks(draft: Draft) -> None:
    draft.topic = "chunks"
    draft.files.add("sales.csv")
    frame = Frame(dict(draft.schemas["sales"]))
    reader = f'pd.read_csv("sales.csv", chunksize={draft.pick([2, 4, 9])}{csv_options(draft, frame, "sales")})'
    steps = [logged(draft)] * draft.chance(0.3) + [next_step(draft, frame, WORK)]
    lines, part = spell(draft, steps + [stored_filter(draft, frame)] * draft.chance(0.6), "chunk")
    loop = [draft.pick(["for chunk in {}:", "for number, chunk in enumerate({}, 1):"]), *indented(lines)]
    loop.append(f"    parts.append({part})")
    draft.body.append("parts = []")
    if draft.chance(0.6):
        draft.body += [loop[0].format(reader), *loop[1:]]
    else:
        loop = [*["print(next(reader))"] * draft.chance(0.2), loop[0].format("reader"), *loop[1:]]
        draft.body += draft.pick([[f"reader = {reader}", *loop], [f"with {reader} as reader:", *indented(loop)]])
    if draft.chance(0.4):
        after_concat(draft, frame, "parts")
    else:
        draft.body += output(draft, frame, write(draft, [], "df", "pd.concat(parts)"))


def pickled(draft: Draft) -> None:
    draft.topic = "pickles"
    draft.files.add("sales.pickle")
    frame = Frame(dict(draft.schemas["sales"]))
    in_block = 'with open("sales.pickle", "rb") as file:\n    df = pickle.load(file)'
    draft.body += draft.pick([in_block, 'df = pd.read_pickle("sales.pickle")']).split("\n")
    keys, value = draft.keys(frame), draft.pick(["qty", "price"])
    step = Step(f"{DF}.groupby({literal(keys)}, as_index=False)[{literal(value)}].max()")
    if draft.chance(0.5):
        step = next_step(draft, frame, WORK)
    else:
        frame.keep([*keys, value])
    steps = [step, stored_filter(draft, frame)]
    if (texts := frame.names("text")) and draft.chance(0.4):  # nothing says that a pickle's column holds text
        source = draft.column(draft.pick(texts))
        made = source + ".str." + draft.pick(["upper()", "len()", 'contains("a")', 'startswith("n", na=False)'])
        steps.insert(1, store(draft, frame, made, computed("other")))
    show(draft, frame, "df", steps)


def as_of(draft: Draft) -> None:
    draft.topic = "as-of"
    name, frame = load(draft)
    reader, other = read(draft, "returns", draft.pick(["csv", "parquet"]))
    right = write(draft, [], "right", reader)
    in_order = f'{DF}.dropna(subset=["id"]).sort_values("id", kind="stable")'
    draft.body += [f"{table} = {in_order.replace(DF, table)}" for table in (name, right)]
    kept = draft.some([n for n in other.names(*NUMBER, "text") if n not in ("id", "region")], 1, 2)
    renamed = {column: f"near_{i}" if draft.chance(0.8) else column for i, column in enumerate(kept)}
    draft.body.append(f"{right} = {right}[{literal(['id', 'region', *kept])}].rename(columns={literal(renamed)})")
    steps = [next_step(draft, frame, WORK)] * draft.chance(0.7)
    options = draft.maybe(0.4, ', direction="nearest"', ", tolerance=2", ", allow_exact_matches=False")
    steps.append(Step(f'pd.merge_asof({DF}, {right}, on="id", by="region", suffixes=("", "_r"){options})'))
    frame.columns |= {new + "_r" * (new in frame.columns): other.columns[old] for old, new in renamed.items()}
    frame.index = {}
    show(draft, frame, name, [*steps, stored_filter(draft, frame)])


def stored_times(draft: Draft) -> None:
    draft.topic = "times"
    form = draft.pick(["nullable.parquet", "utc.parquet", "local.parquet"])
    reader, frame = read(draft, "sales", form)
    name, day = write(draft, [], "df", reader), f'{DF}["day"]'
    operator, text = draft.pick(["==", "==", "<", "<=", ">", ">="]), draft.constant(draft.pick(DAYS), others=DAYS)
    years = [2023, 2024, 2025]
    tests = [f"{day}.dt.year {operator} {draft.constant(draft.pick(years), 0.3, years)}"]
    tests.append(f"{day}.dt.year.isin({draft.some(years, 1, 2)})")
    steps = []
    if form != "nullable.parquet":
        tests += [f"{day} {operator} {text}", f"{day} {operator} pd.Timestamp({text}, tz={draft.pick(ZONES)!r})"] * 2
        if draft.chance(0.5):
            steps.append(Step(statements=[f"{day} = {day}.dt.tz_convert({draft.constant(draft.pick(ZONES))})"]))
    name = write(draft, [*steps, Step(f"{DF}[{draft.pick(tests)}]")], name)
    draft.body.append(f"print({name}[{literal(['day', *draft.some(frame.names(), 1, 2)])}].to_csv(index=False))")
