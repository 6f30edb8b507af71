"""Calls on a whole frame that keep its rows apart: per-column methods, headers, stores and labels."""

from dataclasses import replace

from columns import FUNCTIONS_BY_KIND, across_rows, derived
from draft import DF, METHOD_NAMES, Draft, Frame, Step, UnfitError, computed, literal
from families import NUMBER, TEXT
from filters import bare, predicate
from row_steps import store

COLUMNWISE = "ffill bfill convert_dtypes infer_objects shift".split()
COLUMNWISE_ON_NUMBERS = "abs cummax cummin cumprod cumsum diff pct_change".split()


def column_function(draft: Draft, frame: Frame) -> Step:
    source = draft.pick(frame.names(*FUNCTIONS_BY_KIND))
    value, column = derived(draft, draft.column(source), frame.columns[source])
    return store(draft, frame, value, column, source)


def reads_other_rows(draft: Draft, frame: Frame) -> Step:
    if draft.chance(0.25):
        options = [draft.one_or_list(draft.keys(frame))] * draft.chance(0.85)
        options += [draft.pick(['keep="last"', "keep=False"])] * draft.chance(0.4)
        mask = f"{DF}.duplicated({', '.join(options)})"
        return Step(f"{DF}[~{mask}]") if draft.chance(0.5) else store(draft, frame, mask, computed("bool"))
    return store(draft, frame, across_rows(draft, draft.column(draft.pick(frame.names(*NUMBER)))), computed("float"))


def categorical(draft: Draft, frame: Frame) -> Step:
    source = draft.pick(frame.names("text", "int"))
    column = frame.columns[source]
    listed = literal(sorted(set(draft.some(column.values, 1, 5))))
    options = draft.maybe(0.6, f", {listed}", f", categories={listed}") + draft.maybe(0.3, ", ordered=True")
    value = f"pd.Categorical({draft.column(source)}{options})"
    return store(draft, frame, value, replace(column, kind="category"), source)


def numbers_only(draft: Draft, frame: Frame) -> str:
    frame.keep(draft.some(frame.names(*NUMBER), 2, 5))
    return f"{DF}[{literal(frame.names())}]"


def per_column(draft: Draft, frame: Frame) -> Step:
    """fillna, replace, round or astype, with one value for all columns or a dict of them."""
    names = draft.some(frame.names(*NUMBER), 1, 2)
    if draft.chance(0.4):
        calls = ["fillna(0)", "fillna(value=0.5)", "astype(float)", 'astype("Float64")', "clip(0, 5)", "mul(2)"]
        return Step(f"{numbers_only(draft, frame)}.{draft.pick(calls)}")
    if draft.chance(0.4):
        digits = draft.pick(
            ["", "1", "decimals=0", literal(dict.fromkeys([*names, *["absent"] * draft.chance(0.2)], 1))]
        )
        dtypes = literal({name: draft.pick(["float64", "float32"]) for name in names})
        return Step(f"{DF}.{draft.pick([f'round({digits})', f'round({digits})', f'astype({dtypes})'])}")
    calls = ["replace(1, 2.5)", "replace(0, np.nan)", "replace([np.inf, -np.inf], np.nan)", "replace({1: 2, 2: 3})"]
    calls += ['replace("late", "ok")', 'replace("^e", "w", regex=True)', f"replace({{{literal(names[0])}: 1}}, 2)"]
    calls += [f"fillna({literal(dict.fromkeys([*names, *['absent'] * draft.chance(0.3)], 0))})"] * 2
    calls += [f"fillna({{{literal(names[0])}: {draft.column(names[-1])}.mean()}})", "fillna(0)"]
    return Step(f"{DF}.{draft.pick(calls)}", takes_inplace=True)


def columnwise(draft: Draft, frame: Frame) -> Step:
    """These need every row, but not every column."""
    match draft.weighted({"any": 4, "numbers": 4, "nulls": 1, "operator": 1.5}):
        case "any":
            return Step(f"{DF}.{draft.pick([*(f'{name}()' for name in COLUMNWISE), 'shift(-1)', 'ffill(limit=1)'])}")
        case "numbers":
            calls = [*(f"{name}()" for name in COLUMNWISE_ON_NUMBERS), "diff(2)", "cumsum(axis=1)", "rank()"]
            return Step(f"{numbers_only(draft, frame)}.{draft.pick([*calls, 'rolling(2).sum()', 'expanding().max()'])}")
        case "operator":
            return Step(draft.pick(["({} * 2)", "(1 - {})", "(-{})", "np.abs({})"]).format(numbers_only(draft, frame)))
    frame.columns = dict.fromkeys(frame.columns, computed("bool"))
    return Step(draft.pick([*(f"{DF}.{name}()" for name in ("isna", "isnull", "notna", "notnull")), f"pd.isna({DF})"]))


def evaluate(draft: Draft, frame: Frame) -> Step:
    a, b = (name if name.isidentifier() else f"`{name}`" for name in draft.some(frame.names(*NUMBER), 2, 2))
    limit = "@" + draft.constant(draft.pick([2, 0.5]), 1)
    text = draft.pick([f"{a} * 2", f"{a} + {b}", f"{a} / {b} - 1", f"-{a} * {limit}", f"{a} ** 2", f"{a}.abs()"])
    if draft.chance(0.25):
        frame.columns[name := draft.fresh("made")] = computed("float")
        return Step(f'{DF}.eval("{name} = {text}")', takes_inplace=True)
    engine = draft.maybe(0.2, ', engine="python"')
    if draft.chance(0.25):
        return Step(draft.pick([f'{DF}[{DF}.eval("{text} > 1")]', f'{DF}.query("{text} > 1"{engine})']))
    return store(draft, frame, f'{DF}.eval("{text}"{engine})', computed("float"))


def change_header(draft: Draft, frame: Frame) -> Step:
    if frame.has_data_made_columns:
        raise UnfitError
    suffix = draft.fresh("_v")
    call = draft.pick(["upper()", "title()", "strip()", 'replace(" ", "_")', "lower()"])
    old = frame.names()
    new = [eval(f"name.{call}", {"name": name}) for name in old]
    steps = [
        Step(statements=[f"{DF}.columns = {DF}.columns.str.{call}"]),
        Step(statements=[f"{DF}.columns = [name.{call} for name in {DF}.columns{draft.maybe(0.3, '.tolist()')}]"]),
        Step(f"{DF}.rename(columns=lambda name: name.{call})", takes_inplace=True),
        Step(f"{DF}.rename(lambda name: name.{call}, axis={draft.pick(['1', literal('columns')])})"),
    ]
    if call.endswith("()"):
        steps.append(Step(f"{DF}.rename(columns=str.{call[:-2]})"))
    if draft.chance(0.3):
        new = [name + suffix for name in old]
        steps = [
            Step(f'{DF}.add_suffix("{suffix}")'),
            Step(f"{DF}.rename({literal(dict(zip(old, new, strict=True)))}, axis=1)"),
            Step(statements=[f"{DF} = {DF}[{literal(old)}]", f"{DF}.columns = {literal(new)}"]),
        ]
    if len(set(new)) < len(new):
        raise UnfitError
    frame.columns = dict(zip(new, frame.columns.values(), strict=True))
    return draft.pick(steps)


def choose_columns(draft: Draft, frame: Frame) -> Step:
    kept = draft.some(frame.names(), 4, 6)
    others = [name for name in frame.columns if name not in kept]
    listed = literal(kept)
    if others and draft.chance(0.3):
        names, extra = draft.fresh("names"), literal(others[0])
        setups = [
            [f"{names} = {literal(kept[:-1])}", f"{names}.append({literal(kept[-1])})"],
            [f"{names} = {literal([*kept, others[0]])}", draft.pick([f"{names}.remove({extra})", f"{names}.pop()"])],
            [f"{names} = list()", f"for name in {listed}:", f"    {names} += [name]"],
            [f"{names} = {listed}", f"{names}.{draft.pick(['sort', 'reverse'])}()"],
            [f"{names} = {DF}.columns.tolist()", f"{names}.remove({extra})"],
            [f"{names} = list(dict.fromkeys({listed}))"],
        ]
        frame.keep(kept)
        return Step(f"{DF}[{names}]", setup=draft.pick(setups))
    if draft.chance(0.15):
        frame.keep(frame.names(*NUMBER))
        return Step(f'{DF}.select_dtypes("number")')
    frame.keep(kept)
    calls = [f".reindex(columns={listed})", f".reindex(columns={literal([*kept, 'absent'])})", f".filter({listed})"]
    calls += [f"[[name for name in {DF}.columns if name in {listed}]]", f"[{DF}.columns.intersection({listed})]"]
    calls += [f"[{literal(kept[:2])} + {literal(kept[2:])}]", f'[{literal(",".join(kept))}.split(",")]']
    calls += [
        f"[sorted({listed})]",
        f'.drop(labels={literal(others)}, axis="columns")',
        f".loc[:, {listed}].copy(deep=True)",
    ]
    calls += [f"[[name for name in {listed} if name in {DF}]]", f".filter(regex={literal('|'.join(kept))})"]
    return Step(DF + draft.pick(calls))


def store_otherwise(draft: Draft, frame: Frame) -> Step:
    """The ways to set a column other than a plain assignment."""
    first, second = draft.some(frame.names(*NUMBER), 2, 2)
    a, b, made = draft.column(first), draft.column(second), draft.fresh("made")
    old, new, pair = literal(first), literal(made), literal([first, second])
    mask = bare(predicate(draft, frame, 0).mask)
    changes = [
        [f"{DF}[{old}] = {DF}.pop({old})"],
        [f"{DF}[{pair}] = {DF}[{pair}].{draft.pick(['fillna(0)', 'round(1)', 'astype(float)', 'abs()'])}"],
        [f"{DF}[{pair}] = {DF}[{literal([second, first])}]"],
        [f"{DF}.loc[{mask}, {pair}] = 0"],
        [f"{DF}.loc[:, {old}] = {a} * 2"],
        [f"{DF}.loc[{mask}, {old}] {draft.pick(['+=', '*='])} 2"],
        [f"{DF}.loc[lambda d: {mask.replace(DF, 'd')}, {old}] = 1"],
        [f"{DF}.{draft.pick(['at', 'loc'])}[{DF}.index[0], {old}] = 3"],
        [f"for name in {pair}:", f"    {DF}[name] = {DF}[name] * 2"],
        [f"{made} = {a}", f"{made} += 1", f"print({made}.sum())"],
        [f"{made} = {a}", f"{made}.fillna(0, inplace=True)", f"print({made}.tolist())"],
        [f"{made} = {DF}[{pair}]", f"{made}[{new}] = 1", f"print(len({made}))"],
        [f"{DF}[{old}] = {a} + {DF}.head(4)[{literal(second)}]"],
        *[[f"{DF}.{first} = {draft.pick([a, b])} + 1"]] * 2 * (first.isidentifier() and first not in METHOD_NAMES),
    ]
    additions = [
        [f"{DF}.insert({draft.pick('012')}, {new}, {a} * 2)"],
        [f"{DF}.insert(loc=0, column={new}, value=1)"],
        [f"{DF}[{literal([made, made + 'b'])}] = {draft.pick(['0', f'{DF}[{pair}].round()'])}"],
        [f"{DF}.loc[{mask}, {new}] = {b}"],
        [f"{DF}.loc[:, {new}] = {a} + {b}"],
        [f"{made} = {a} * 2", f"{DF}[{new}] = {made} + {b}"],
        [f"{DF} = {DF}.assign({made}={a} + 1, {made}b=lambda d: d.{made}.apply(lambda v: v * 1.5))"],
        [f"{DF} = {DF}.assign(**{{{new}: {a} - {b}}})"],
        [f"{DF}[{new}] = [x + y for x, y in zip({a}, {b})]"],
        [f"{DF} = pd.concat([{DF}, ({a} * 2).rename({new})], axis=1)"],
        [f"{DF}[{new}] = 0.0", f"for label, row in {DF}.iterrows():", f"    {DF}.at[label, {new}] = row[{old}] / 2"],
    ]
    if draft.chance(0.06):
        frame.columns[made] = frame.columns.pop(first)
        return Step(statements=[f"{DF}[{new}] = {DF}.pop({old}) * 2"])
    if draft.chance(0.5):
        return Step(statements=draft.pick(changes))
    frame.columns[made] = computed("float")
    return Step(statements=draft.pick(additions))


def relabel(draft: Draft, frame: Frame) -> Step:
    if not frame.index and "index" not in frame.columns and draft.chance(0.25):
        return Step(f"{DF}.reset_index()", takes_inplace=True)
    if len(frame.index) > 1:
        first, *_ = frame.index
        frame.columns = {first: frame.index.pop(first)} | frame.columns
        return Step(f"{DF}.reset_index(level={draft.pick(['0', literal(first)])})")
    name, key = draft.fresh("label"), draft.pick(frame.names("int", *TEXT))
    match draft.weighted({"keep": 2, "name": 3, "assign": 1, "copy": 1, "append": 0.5}):
        case "keep":
            frame.index = {name: frame.columns[key]}
            return Step(f"{DF}.set_index({literal(key)}, drop=False).rename_axis({literal(name)})")
        case "name":
            frame.columns[name], frame.index = next(iter(frame.index.values()), computed("int")), {}
            if draft.chance(0.3):
                return Step(f"{DF}.reset_index()", setup=[f"{DF}.index.name = {literal(name)}"])
            return Step(f"{DF}.rename_axis({draft.one_or_list([name])}).reset_index()")
        case "assign":
            frame.index = {}
            labels = draft.pick([f"range(1, len({DF}) + 1)", f"{draft.column(key)}.values"])
            return Step(statements=[f"{DF}.index = {labels}"])
        case "copy":
            return store(draft, frame, f"{DF}.index", next(iter(frame.index.values()), computed("int")))
    frame.index = {}
    return Step(f"{DF}.set_index({literal(key)}, append=True, drop=False).droplevel(1)")


def pick_rows(draft: Draft, frame: Frame) -> Step:
    mask, name = bare(predicate(draft, frame, 0).mask), draft.pick(frame.names(*NUMBER))
    number = draft.column(name)
    calls = [".head()", ".head(n=4)", ".head(-2)", ".tail()", "[:7]", "[2:]", ".iloc[:6, :]", ".iloc[::-1]", ".loc[:]"]
    calls += [".sample(n=6, replace=True, random_state=0)", f".drop({DF}.index[:1])", f".drop({DF}[{mask}].index)"]
    calls += [f".drop(index={DF}.index[{mask}])", f".loc[{DF}.index[{mask}]]", f".loc[{mask}, :]", ".iloc[[0]]"]
    calls += [f".loc[{number}.nlargest(4).index]", f"[({mask}).values]", f".where({number} > 1)", ".copy(deep=False)"]
    calls += [f".dropna(subset={literal(name)}, ignore_index=True)", '.dropna(how="all")', ".dropna(axis=0, thresh=5)"]
    calls += [f".sort_values({literal(name)}, key=abs)", f'.sort_values({literal(name)}, axis=0, kind="heapsort")']
    calls += [
        f".nlargest(n=4, columns={literal(draft.some(frame.names(*NUMBER), 1, 2))})",
        f"[{DF}.notna().all(axis=1)]",
    ]
    calls += ['.sort_index(kind="stable", na_position="first", ignore_index=True)', f".reindex({DF}.index[::-1])"]
    return Step(DF + draft.pick(calls))
