"""Other spellings of aggregates, folds and filters on groups, which a later filter can pass."""

from dataclasses import replace

from draft import DF, Draft, Frame, Step, computed, literal
from families import TEXT
from group_steps import grouping, summarised


def column_and_values(draft: Draft, frame: Frame, names: list[str]) -> tuple[str, list[object]]:
    name = draft.pick(names)
    return name, draft.some([value for value in frame.columns[name].values if isinstance(value, str | int)], 1, 2)


def membership(draft: Draft, frame: Frame) -> Step:
    groups, keys, numbers = grouping(draft, frame)
    source, values = column_and_values(draft, frame, [n for n in frame.names(*TEXT) + numbers if n not in keys])
    column, name, item = draft.column(source, "g"), draft.fresh("stat"), draft.constant(values[0])
    listed = draft.pick([f"{column}.values", f"{column}.tolist()", f"set({column})", f"{column}.unique()", column])
    overlap = f"set({listed}) & set({draft.constant(values)})"
    tests = [f"{item} in {listed}", f"{item} not in {listed}", f"np.any({column} == {item})", f"bool({overlap})"]
    fixed = "{" + literal(values)[1:-1] + "}"
    tests += [f"{fixed}.isdisjoint({listed})", f"not set({listed}).isdisjoint({draft.constant(values)})"]
    tests += [f"{fixed} <= set({listed})", f"{fixed}.issubset({listed})", f"1 if set({listed}) & {fixed} else 0"]
    tests += [
        f"set({listed}) <= {fixed}",
        f"np.isin({column}, {literal(values)}).any()",
        f"list({listed}).count({item})",
    ]
    tests += [f"np.count_nonzero({column}.values == {item})", f"all(w in {listed} for w in {literal(values)})"]
    value = draft.pick([f"int({draft.pick(tests)})", f"int({draft.pick(tests)})", f"len({overlap})"])
    function = f"lambda g: {value}"
    if draft.chance(0.25):
        body = [f"seen = {draft.pick(['set', 'list'])}({column})", *[f"seen = [{item}]"] * draft.chance(0.1)]
        body += [f"return int({item} in seen {draft.pick(['and', 'or'])} {literal(values[-1])} not in seen)"]
        function = draft.define("holds", "g", body)
    call = f"{groups}[{literal([source])}].apply({function}).rename({literal(name)}).to_frame()"
    return summarised(draft, frame, call, keys, {name: computed("int", (0, 1, 1, 2))})


def fold_with_other_state(draft: Draft, frame: Frame) -> Step:
    groups, keys, numbers = grouping(draft, frame)
    source, name, bound = draft.pick(numbers), draft.fresh("folded"), draft.pick([0, 1, 2.5])
    start, count, top = draft.pick([('{"n": 0, "top": 0.0}', '["n"]', '["top"]'), ("[0, 0.0]", "[0]", "[1]")])
    counting = [f"seen = {start}", "for v in values:", f"    if v > {bound}:", f"        seen{count} += 1"]
    counting += [f"    if v > seen{top}:", f"        seen{top} = float(v)"] * draft.chance(0.5)
    flag = draft.pick([("False", f"seen or v > {bound}"), ("True", f"seen and v > {bound}")])
    bodies = [
        [*counting, f"return seen{draft.pick([count, count, top])}"],
        [f"seen = {flag[0]}", "for v in values:", f"    seen = {flag[1]}", "return int(seen)"],
        ["best = None", "for v in values:", "    if best is None or v < best:", "        best = v", "return best"],
    ]
    call = f"{groups}.agg({name}=({literal(source)}, {draft.define('fold', 'values', draft.pick(bodies))}))"
    return summarised(draft, frame, call, keys, {name: computed("float", (0, 1, 1, 2, 2.5, 3))})


def collecting_fold(draft: Draft, frame: Frame) -> Step:
    """A list, set or dict that grows, and at times shrinks."""
    groups, keys, numbers = grouping(draft, frame)
    source, name, bound = draft.pick(numbers), draft.fresh("folded"), draft.pick([0, 1, 2.5, 4])
    start, add = draft.pick(
        [("[]", "hits.append(v)")] * 2 + [("set()", "hits.add(v)"), ("{}", "hits[v] = hits.get(v, 0) + 1")]
    )
    listed = draft.pick(["values", "values", "values.tolist()", "values.to_numpy()", "list(values)"])
    body = [f"hits = {start}", f"for v in {listed}:", f"    if v > {bound}:", f"        {add}"]
    body += draft.pick(
        [[]] * 5 + [["    elif hits:", "        hits.clear()"], ["    elif len(hits) == 1:", "        break"]]
    )
    if draft.chance(0.2):
        body = [f"hits = [v for v in {listed} if v > {bound}]"]
    results = [
        "len(hits)",
        "len(hits)",
        "sum(hits)",
        "max(hits) if hits else 0",
        "min(hits, default=0.0)",
        "int(5 in hits)",
    ]
    body += [f"return {draft.pick([*results, 'len(sorted(hits))', 'int(not hits)'])}"]
    call = f"{groups}.agg({name}=({literal(source)}, {draft.define('fold', 'values', body)}))"
    return summarised(draft, frame, call, keys, {name: computed("float", (0, 1, 1, 2, 2, 3, 5))})


def fold_of_mixed_results(draft: Draft, frame: Frame) -> Step:
    """Some groups give a cell, and the others None or a constant. That decides the dtype for all."""
    groups, keys, numbers = grouping(draft, frame)
    source, name, bound = draft.pick(numbers), draft.fresh("folded"), draft.pick([0, 1, 2.5, 4])
    start, sign = draft.pick(["None", "None", "0", "0.0", "3", 'float("inf")', 'float("-inf")']), draft.pick("<>")
    by_rows = draft.chance(0.5)
    column = draft.column(source, "g") if by_rows else "g"
    loop, v = f"for v in {column}:", "v"
    if by_rows and draft.chance(0.5):
        loop, v = draft.pick(["for _, r in g.iterrows():", 'for r in g.to_dict("records"):']), f"r[{literal(source)}]"
    elif draft.chance(0.15):
        loop = f"for v in {column}.{draft.pick(['dropna()', 'sort_values(kind=' + literal('stable') + ')'])}:"
    extreme = f"best is None or {v} {sign} best" if start == "None" else f"{v} {sign} best"
    picked = f"hits = {column}[{column} > {bound}]"
    bodies = [
        [
            f"best = {start}",
            loop,
            f"    if {v} > {bound}:",
            f"        best = {v}",
            *["        break"] * draft.chance(0.3),
        ],
        [f"best = {start}", loop, f"    if {extreme}:", f"        best = {v}"],
        [
            f"best = {start}",
            loop,
            f"    if pd.isna({v}):",
            "        continue",
            f"    if {extreme}:",
            f"        best = {v}",
        ],
        [f"best = {start}", loop, f"    if {v} > {bound}:", f"        best = (best or 0) + {v}"],
        [
            f"best = {start}",
            loop,
            f"    if {v} > {bound}:",
            f"        best = {v}",
            f"    elif {v} < 0:",
            "        best = None",
        ],
        [f"best = next((v for v in {column} if v > {bound}), {start})"],
        [picked, f"best = hits.{draft.pick(['iloc[0]', 'iloc[-1]', 'max()', 'median()'])} if len(hits) else {start}"],
    ]
    function = draft.define("fold", "g", [*draft.pick(bodies), "return best"])
    call = f".agg({name}=({literal(source)}, {function}))"
    if by_rows:
        call = f"[{literal([source])}].apply({function}).rename({literal(name)}).to_frame()"
    return summarised(draft, frame, groups + call, keys, {name: computed("float", frame.columns[source].values)})


def on_groups(draft: Draft, frame: Frame) -> Step:
    groups, keys, numbers = grouping(draft, frame)
    source, name = draft.pick([n for n in frame.names(*TEXT) + numbers if n not in keys]), draft.fresh("stat")
    match draft.pick(["get_group", "mode", "value_counts", "flat"]):
        case "get_group":
            key, values = column_and_values(draft, frame, keys)
            return Step(f"{DF}.groupby({literal(key)}).get_group({draft.constant(values[0])})")
        case "mode":
            call = f".agg({name}=({literal(source)}, lambda s: s.mode(){draft.pick(['.iloc[0]', '[0]'])}))"
            results = {name: replace(frame.columns[source], is_computed=True)}
            return summarised(draft, frame, groups + call, keys, results)
        case "value_counts":
            calls = [f"{groups}[{literal(source)}].value_counts()"]
            calls += [f"{DF}.value_counts({literal([*keys, source])})"]
            call = f"{draft.pick(calls)}{draft.maybe(0.6, '.sort_index()')}.to_frame({literal(name)})"
            return summarised(draft, frame, call, [*keys, source], {name: computed("int")})
    call = f".apply(lambda g: g[{literal(source)}].count(), include_groups=False)"
    call += f".set_axis({literal([*keys, name])}, axis=1)"
    groups = f"{DF}.groupby({literal(keys)}, as_index=False)"
    return summarised(draft, frame, groups + call, keys, {name: computed("int")}, flat=True)
