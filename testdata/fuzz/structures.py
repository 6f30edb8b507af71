"""Shapes that put the data flow into Python's other constructs: classes, containers, loops, with-blocks."""

import contextlib
from collections.abc import Iterator

import row_steps as rows
import table_steps as tables
from draft import DF, Draft, Frame, UnfitError, indented, literal
from families import FACT_TABLES, NUMBER
from filters import filter_step
from outputs import glance, output
from readers import read
from spelling import spell
from stages import ROW_WISE_WORK, Weights, consumer, finish, late_filter, load, next_step, run_time_test, work, write


@contextlib.contextmanager
def block(draft: Draft, *header: str) -> Iterator[None]:
    """Indent under the header whatever is written meanwhile, side tables included."""
    start = len(draft.body)
    yield
    draft.body[start:] = [*header, *indented(draft.body[start:])]


def add(draft: Draft, *lines: str) -> None:
    draft.body += lines


def work_on(draft: Draft, frame: Frame, place: str) -> None:
    """Costly steps that leave their result where the frame was."""
    add(draft, *spell(draft, work(draft, frame), place, keeps_name=True)[0])


def repeatable_step(draft: Draft, frame: Frame, place: str) -> None:
    """A step that may run any number of times, none included."""
    arm = frame.copy()
    makers: Weights = {filter_step: 3, rows.masked_store: 1, tables.sort: 1, rows.scalar_udf: 2, rows.arithmetic: 2}
    add(draft, *spell(draft, [next_step(draft, arm, makers)], place, keeps_name=True)[0])
    frame.keep([name for name, column in frame.columns.items() if arm.columns.get(name) == column])


def in_class(draft: Draft) -> None:
    reader, frame = read(draft, "sales")
    form = draft.weighted({"loads": 4, "given": 3, "dataclass": 2, "subclass": 2, "factory": 1, "static": 1.5})
    name = draft.fresh("Job")
    with block(draft, *["@dataclasses.dataclass"] * (form == "dataclass"), f"class {name}:"):
        add(draft, *["data: pd.DataFrame", 'title: str = "report"', ""] * (form == "dataclass"))
        if form != "dataclass":
            with block(draft, f"def __init__(self{', data' * (form != 'loads')}):"):
                add(draft, f"self.data = {reader if form == 'loads' else 'data' + draft.maybe(0.3, '.copy()')}")
        if form == "factory":
            add(draft, "", "@classmethod", "def of(cls, data):", "    return cls(data)")
        if form == "static":
            with block(draft, "", "@staticmethod", "def transform(frame):"):
                add(draft, f"return {write(draft, work(draft, frame), 'frame')}")
        with block(draft, "", "def prepare(self):"):
            if form == "static":
                add(draft, "self.data = self.transform(self.data)")
            else:
                work_on(draft, frame, "self.data")
            add(draft, "return self")
        add(draft, "", "@property", "def result(self):", "    return self.data")
        shown = frame.copy()
        with block(draft, "", "def report(self):"):
            add(draft, *consumer(draft, frame, draft.pick(["self.data", "self.data", "self.result"])))
    if form == "subclass":
        parent, name = name, draft.fresh("Job")
        with block(draft, "", f"class {name}({parent}):"), block(draft, "def prepare(self):"):
            add(draft, "super().prepare()", *spell(draft, [rows.arithmetic(draft, shown)], "self.data", "", True)[0])
            add(draft, "return self")
    add(draft, "", f"job = {name}{'.of' * (form == 'factory')}({'' if form == 'loads' else reader})")
    add(draft, *draft.pick([["job.prepare()", "job.report()"], ["job.prepare().report()"]]))
    if draft.chance(0.3):
        place = draft.pick(["job.data", "job.result"])
        add(draft, *(consumer(draft, shown, place) if draft.chance(0.6) else [glance(draft, shown, place)]))


def in_container(draft: Draft) -> None:
    if draft.chance(0.45):
        several_in_container(draft)
        return
    reader, frame = read(draft, "sales")
    # Single quotes, since the place may be inside an f-string.
    lines, place = draft.pick(
        [
            ([f'frames = {{"sales": {reader}}}'], "frames['sales']"),
            (["frames = {}", f'frames["sales"] = {reader}'], "frames['sales']"),
            (["frames = dict()", f"frames.update(sales={reader})"], "frames['sales']"),
            (["frames = {}", f'frames.setdefault("sales", []).append({reader})'], "frames['sales'][0]"),
            ([f"frames = [None, {reader}]"], draft.pick(["frames[1]", "frames[-1]"])),
            (
                [
                    "frames = []",
                    draft.pick(
                        ["frames.append({})", "frames += [{}]", "frames.extend([{}])", "frames.insert(0, {})"]
                    ).format(reader),
                ],
                "frames[0]",
            ),
        ]
    )
    add(draft, *lines)
    if is_aliased := draft.chance(0.2):
        add(draft, f"first = {place}")
    original = frame.copy()
    work_on(draft, frame, place)
    takings = [f"df = {place}"]
    if place == "frames['sales']":
        takings += [
            'df = frames.get("sales")',
            'df = frames.pop("sales")',
            "(df,) = frames.values()",
            'df = {**frames}["sales"]',
        ]
    elif "sales" not in place:
        takings += ["df = frames.pop()", "*_, df = frames", "df = frames[-1:][0]", "df = copy.copy(frames)[-1]"]
    if draft.chance(0.5):
        add(draft, *consumer(draft, frame, place))
    else:
        add(draft, draft.pick(takings))
        finish(draft, frame, "df")
    if is_aliased:
        original.keep([name for name, column in original.columns.items() if frame.columns.get(name) == column])
        add(draft, glance(draft, original, "first"))


def several_in_container(draft: Draft) -> None:
    draft.files |= {f"{table}.csv" for table in FACT_TABLES}
    frame, sources = Frame(dict(draft.schemas["sales"])), draft.constant(list(FACT_TABLES))
    reader = 'pd.read_csv(f"{source}.csv")'
    if is_dict := draft.chance(0.5):
        add(draft, f"frames = {{source: {reader} for source in {sources}}}")
        loops = [("for source in frames:", "frames[source]"), ("for source in list(frames.keys()):", "frames[source]")]
        loops += [("for source, part in frames.items():", "part")]
    else:
        add(draft, f"frames = [{reader} for source in {sources}]")
        loops = [
            ("for source in range(len(frames)):", "frames[source]"),
            ("for source, part in enumerate(frames):", "part"),
        ]
    header, place = draft.pick(loops)
    with block(draft, header):
        work_on(draft, frame, place)
        add(draft, *["frames[source] = part"] * (place == "part"))
    parts = draft.pick(["frames.values()", "list(frames.values())"]) if is_dict else "frames"
    if draft.chance(0.35):
        with block(draft, f"for each in {parts}:"):
            add(draft, f"print({write(draft, late_filter(draft, frame), 'each')}.to_csv(index=False))")
        return
    options = "" if frame.index else draft.maybe(0.6, ", ignore_index=True")
    joined = [f"pd.concat({parts}{options})"] * 3 + [
        f"functools.reduce(lambda a, b: pd.concat([a, b]{options}), {parts})"
    ]
    add(draft, f"df = {draft.pick([*joined, f'pd.concat([*{parts}]{options})'])}")
    finish(draft, frame, "df")


def while_loop(draft: Draft) -> None:
    name, frame = load(draft)
    name = write(draft, work(draft, frame), name)
    add(draft, "turn = 0")
    if draft.chance(0.35):
        number = draft.column(draft.pick(frame.names(*NUMBER)), name)
        with block(draft, "while turn < 3:"):
            add(draft, f"picked = {name}[{number} > turn]", "print(picked.to_csv(index=False))", "turn += 2")
        return
    test = draft.pick(["turn < 2", f"turn < {run_time_test(draft)}", f"len({name}) > 5 and turn < 3", "True"])
    with block(draft, f"while {test}:"):
        add(draft, "turn += 1", *["if turn == 1:", "    continue"] * draft.chance(0.2))
        repeatable_step(draft, frame, name)
        add(draft, *["if turn >= 2:", "    break"] * (test == "True" or draft.chance(0.2)))
    if draft.chance(0.15):
        add(draft, "else:", f"    {glance(draft, frame, name)}")
    finish(draft, frame, name)


def with_block(draft: Draft) -> None:
    if draft.chance(0.3):
        draft.files.add("sales.csv")
        name, frame = "df", Frame(dict(draft.schemas["sales"]))
        add(draft, f'with open("sales.csv", {draft.pick(["encoding=" + literal("utf-8"), literal("rb")])}) as source:')
        add(draft, "    df = pd.read_csv(source)")
    elif draft.chance(0.2):
        draft.files.add("sales.db")
        name, frame = "df", Frame({n: c for n, c in draft.schemas["sales"].items() if c.kind != "bool"})
        manager = draft.pick(['sqlite3.connect("sales.db")', 'contextlib.closing(sqlite3.connect("sales.db"))'])
        add(draft, f"with {manager} as connection:", '    df = pd.read_sql("SELECT * FROM sales", connection)')
    else:
        name, frame = load(draft)
    managers = ['pd.option_context("display.max_rows", 4, "display.precision", 2)', 'np.errstate(all="ignore")']
    managers += ["contextlib.suppress(ValueError, TypeError)", "contextlib.nullcontext()", "warnings.catch_warnings()"]
    manager = draft.pick([*managers, 'open("log.txt", "w") as log'])
    with block(draft, f"with {manager}:"):
        add(draft, *['warnings.simplefilter("ignore")'] * ("warnings" in manager))
        name = write(draft, work(draft, frame), name)
        if "log" in manager:
            add(draft, draft.pick(['log.write("ready")', f"print(len({name}), file=log)"]))
        if is_inside := "suppress" in manager or draft.chance(0.5):
            finish(draft, frame, name)
    if not is_inside:
        finish(draft, frame, name)


def rare_control_flow(draft: Draft) -> None:
    name, frame = load(draft)
    test = run_time_test(draft)
    form = draft.pick(["match", "finally", "exit", "choice", "optional", "grows", "options", "raise"])
    if form == "finally":
        with block(draft, "try:"):
            work_on(draft, frame, name)
        handlers = [
            ["except FileNotFoundError:", "    sys.exit(1)"],
            ["except Exception as error:", "    raise RuntimeError from error"],
        ]
        handlers += [
            ["except KeyError:", "    raise", "else:", '    print("ready")'],
            ["finally:", '    print("done")'],
        ]
        add(draft, *draft.pick(handlers))
    else:
        name = write(draft, work(draft, frame), name)
    match form:
        case "match":
            with block(draft, f"match {test}:"):
                for pattern in ("0", draft.pick(["_", "1 | 2", "other if other > 0"])):
                    with block(draft, f"case {pattern}:"):
                        repeatable_step(draft, frame, name)
        case "exit":
            stop = draft.pick([test, f"{name}.empty", f"len({name}) < 4"])
            add(
                draft,
                f"if {stop}:",
                '    print("nothing to do")',
                f"    {draft.pick(['sys.exit()', 'raise SystemExit(0)'])}",
            )
        case "choice":
            add(draft, f"{name} = {name}.head(5) if {test} else {name}")
        case "optional":
            add(draft, "found = None", f"if {test}:", f"    found = {name}")
            with block(draft, "if found is not None:"):
                add(draft, *consumer(draft, frame, "found"))
            return
        case "grows":
            start, grown = draft.pick(
                [
                    ("pd.DataFrame()", "pd.concat([whole, {0}])"),
                    ("None", "{0} if whole is None else pd.concat([whole, {0}])"),
                ]
            )
            turns = draft.pick(["2", f"1 + {test}"])
            add(draft, f"whole = {start}", f"for _ in range({turns}):", f"    whole = {grown.format(name)}")
            name = "whole"
        case "options":
            add(draft, draft.pick(['pd.set_option("display.max_columns", 3)', "pd.options.display.max_rows = 4"]))
        case "raise":
            wanted = literal(draft.pick(frame.names()))
            add(draft, f"if {wanted} not in {name}.columns:", f"    raise KeyError({wanted})")
    finish(draft, frame, name)
    add(draft, *[f"del {name}"] * draft.chance(0.2))


def shared_state(draft: Draft) -> None:
    """A frame or a limit that is reached through something other than its plain name."""
    name, frame = load(draft)
    number = draft.pick(frame.names(*NUMBER))
    form = draft.pick(["global", "attribute", "results", "reflection", "rebound"])
    if form == "global":
        draft.definitions.append("current = None")
        with block(draft, "def stage(frame):"):
            add(draft, "global current", "current = frame")
            work_on(draft, frame, "current")
        add(draft, f"stage({name})", "ready = current")
        finish(draft, frame, "ready")
        return
    kept = frame.columns[number]
    name = write(draft, [next_step(draft, frame, ROW_WISE_WORK)], name)
    if frame.columns.get(number) != kept:
        raise UnfitError
    test = f"{name}[{draft.column(number, name)} > {{}}]"
    match form:
        case "attribute":
            add(
                draft,
                "class Rule:",
                "    limit = 1",
                "    def tighten(self):",
                "        self.limit += 2",
                "rule = Rule()",
            )
            add(draft, draft.pick(["rule.tighten()", "Rule.limit = 2", "rule.limit = 0", 'setattr(rule, "limit", 2)']))
            add(draft, f"ready = {test.format('rule.limit')}")
        case "results":
            add(draft, "results = {}", f"for limit in range(1 + {run_time_test(draft)}):")
            add(draft, f"    results[limit] = {test.format('limit')}", "ready = results[0]")
        case "reflection":
            add(
                draft,
                f"ready = {test.format(1)}",
                f"print(len({draft.pick(['locals()[{}]', 'eval({})']).format(literal(name))}))",
            )
        case _:
            add(draft, "limit = 0", f"choose = lambda: {test.format('limit')}", "limit = 2", "ready = choose()")
    add(draft, *output(draft, frame, "ready"))


def rare_function(draft: Draft) -> None:
    name, frame = load(draft)
    form = draft.pick(
        ["mutates", "pair", "early", "spread", "decorated", "generator", "recursive", "annotated", "closure"]
    )
    parameters = {
        "spread": "*frames, **options",
        "annotated": "frame: pd.DataFrame, *, verbose: bool = False",
        "closure": "",
    }
    parameters |= {"recursive": "frame, depth=1", "early": "frame, limit=None"}
    if form == "decorated":
        wrapper = [
            "@functools.wraps(function)",
            "def wrapper(*args, **kwargs):",
            "    return function(*args, **kwargs)",
        ]
        add(draft, "@" + draft.define("traced", "function", [*wrapper, "return wrapper"]))
    with block(draft, f"def stage({parameters.get(form, 'frame')}):"):
        openings = {
            "spread": ["frame = frames[0]"],
            "closure": [f"frame = {name}"],
            "recursive": ["if depth:", "    return stage(frame, depth - 1)"],
            "early": ["if limit is not None:", "    return frame.head(limit)"],
            "annotated": ['"""Prepare the table."""', "if verbose:", "    print(frame)"],
        }
        add(draft, *openings.get(form, []))
        if form == "mutates":
            step = next_step(draft, frame, ROW_WISE_WORK)
            add(draft, *(line.replace(DF, "frame") for line in step.statements or ["pass"]))
        else:
            result = write(draft, work(draft, frame), "frame")
            extra = draft.pick(['"done"', f"len({result})", "frame"])
            add(
                draft,
                {"pair": f"return {result}, {extra}", "generator": f"yield {result}"}.get(form, f"return {result}"),
            )
    calls = {
        "mutates": [f"stage({name})", f"ready = {name}"],
        "pair": [f"ready, extra = stage({name})", *["print(extra)"] * draft.chance(0.4)],
        "spread": [f'ready = stage(*[{name}], **{{"mode": 1}})'],
        "generator": [f"ready = next(stage({name}))"],
        "closure": ["ready = stage()"],
    }
    usual = [[f"ready = stage({name})"], [f"ready = stage(frame={name})"], [f"ready = {name}.pipe(lambda d: stage(d))"]]
    usual += [[f"ready = {name}", "for step in [stage]:", "    ready = step(ready)"]]
    add(draft, "", *calls.get(form, draft.pick(usual)))
    finish(draft, frame, "ready")
