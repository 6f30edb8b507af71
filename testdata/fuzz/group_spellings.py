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
    value = draft.pick([f"int({draft.pick(tests)})", f"int({draft.pick(tests)})", f"len({overlap})"])
    call = f"{groups}[{literal([source])}].apply(lambda g: {value}).rename({literal(name)}).to_frame()"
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
