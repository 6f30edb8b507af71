"""Group functions whose dtype or columns depend on the group, so that a dropped group shows in the others."""

from draft import Draft, Frame, Step, computed, literal
from group_steps import grouping, summarised
from row_steps import store


def group_test(draft: Draft, s: str) -> str:
    """A test of a group's Series that some groups pass."""
    tests = [f"{s}.max() > {draft.pick([2, 4, 7])}", f"len({s}) > {draft.pick([1, 2, 3])}", f"{s}.min() < 1"]
    return draft.pick([*tests, f"{s}.nunique() == 1", f"{s}.std() > 2", f"({s} == 0).any()", f"{s}.sum() > 8"])


def with_arms(draft: Draft, parameter: str, test: str, arms: list[str]) -> str:
    first, second = draft.some(arms, 2, 2)
    match draft.pick(["lambda", "early", "local"]):
        case "lambda":
            return f"lambda {parameter}: {first} if {test} else {second}"
        case "early":
            body = [f"if {test}:", f"    return {first}", f"return {second}"]
        case _:
            body = [f"answer = {second}", f"if {test}:", f"    answer = {first}", "return answer"]
    return draft.define("uneven", parameter, body)


def at_times_float(draft: Draft, s: str) -> str:
    """Ints stay ints unless a value is hit."""
    calls = [f"clip(upper={s}.quantile(0.9))", "clip(upper=4.5)", "clip(lower=0.5)", f"clip(upper={s}.mean() + 2)"]
    calls += [f"mask({s} > 4)", f"mask({s} < 1, 0.5)", f"where({s} > 0)", f"where({s} < 5, {s}.median())"]
    return f"{s}.{draft.pick([*calls, 'replace(0, np.nan)', 'replace(8, 7.5)'])}"


def reducing(draft: Draft, parameter: str, s: str) -> str:
    if draft.chance(0.5):
        value = f"{at_times_float(draft, s)}.{draft.pick(['sum', 'sum', 'max', 'min'])}()"
        return (
            f"lambda {parameter}: {value}" if draft.chance(0.6) else draft.define("cut", parameter, [f"return {value}"])
        )
    whole = draft.pick([f"{s}.sum()", f"{s}.max()", "0", f"len({s})", f"{s}.iloc[0]"])
    broken = draft.pick([f"{s}.mean()", f"{s}.sum() / 2", "0.5", "np.nan", "None"])
    return with_arms(draft, parameter, group_test(draft, s), [whole, broken])


def dtype_by_group(draft: Draft, frame: Frame) -> Step:
    groups, keys, numbers = grouping(draft, frame)
    source = literal(draft.pick([name for name in numbers if frame.columns[name].kind == "int"]))
    name = draft.fresh("made")
    match draft.weighted({"transform": 4, "spread": 1, "named": 3, "series": 2, "frame": 1.5}):
        case "transform":
            whole = draft.pick(["s", "s - s.min()", "s.cumsum()", "s * 0"])
            broken = draft.pick(["s / 2", "s - s.mean()", "(s - s.mean()) / s.std()", "s.astype(float)", "s.shift()"])
            function = f"lambda s: {at_times_float(draft, 's')}"
            if draft.chance(0.65):
                function = with_arms(draft, "s", group_test(draft, "s"), [whole, broken])
            return store(draft, frame, f"{groups}[{source}].transform({function})", computed("float"))
        case "spread":
            return store(draft, frame, f"{groups}[{source}].transform({reducing(draft, 's', 's')})", computed("float"))
        case "named":
            call = f".agg({name}=({source}, {reducing(draft, 's', 's')}))"
        case "series":
            call = f"[{source}].{draft.pick(['agg', 'apply'])}({reducing(draft, 's', 's')}).to_frame({literal(name)})"
        case _:
            call = f"[[{source}]].apply({reducing(draft, 'g', f'g[{source}]')}).to_frame({literal(name)})"
    return summarised(draft, frame, groups + call, keys, {name: computed("float")})


def columns_by_group(draft: Draft, frame: Frame) -> Step:
    groups, keys, numbers = grouping(draft, frame)
    kept = {name: frame.columns[name] for name in draft.some(numbers, 1, 3)}
    source, name = literal(next(iter(kept))), draft.fresh("extra")
    test, value = group_test(draft, f"g[{source}]"), draft.pick(['"high"', "1", f"g[{source}] * 2"])
    changes = [[f"g[{literal(name)}] = {value}"]] * 3 + [[f"g.insert(0, {literal(name)}, {value})"]]
    changes += [[f"g[{source}] = g[{source}] / 2"], [f"g.loc[g[{source}] > 2, {literal(name)}] = 1"]]
    if draft.chance(0.35):
        other = draft.pick([f"g.assign({name}={value})", f"g.rename(columns={{{source}: {literal(name)}}})"])
        function = with_arms(draft, "g", test, ["g", other])
    else:
        body = ["g = g.copy()", f"if {test}:", *(f"    {line}" for line in draft.pick(changes)), "return g"]
        function = draft.define("mark", "g", body)
    call = f"{groups}[{literal(list(kept))}].apply({function})"
    if draft.chance(0.5):
        step = summarised(draft, frame, f"{call}.reset_index()", keys, kept, flat=True)
    else:
        step = summarised(draft, frame, f"{call}.droplevel(-1)", keys, kept)
    frame.has_data_made_columns = True
    return step
