"""Functions of a cell or a row that use Python's library, and the ways to hand one to pandas."""

from draft import Draft, Frame, computed, indented, literal
from families import NUMBER, TEXT, Column

# Expressions of `v`, by the kind of their result.
Expressions = dict[str, tuple[str, ...]]

OF_NUMBER: Expressions = {
    "float": (
        *(f"math.{name}(abs(v) + 1)" for name in "sqrt log log2 log10 log1p atan tanh radians fabs erf".split()),
        *(f"np.{name}(v)" for name in "sqrt log exp sin arctan float64 abs round floor ceil sign".split()),
        *("math.hypot(v, 3)", "math.copysign(1, v)", "np.clip(v, 0, 3)", "np.maximum(v, 1)", "np.mean([v, 1])"),
        *("statistics.mean([v, 1.0])", "min(v, 3, 2.5)", "max([v, 2])", "sum([v, 1])", "sorted([v, 2])[0]", "+v"),
        *("min(v, 99) ** 2", "2.0 ** min(v, 9)", "(0 if v < 1 else v) * 2", "float(np.isnan(v))", "-v if v < 0 else v"),
        *("abs(v) ** 0.5", "divmod(v, 2)[1]", "v % 3", "pow(min(v, 9), 2)", "(v > 1) * 2.5", "v or 0.5", "v and 2.0"),
        *("{1: 0.5, 2: 1.5}.get(v, 0.0)", "(w if (w := v * 2) > 3 else 0.0)", "0.0 if math.isnan(v) else v"),
    ),
    "int": (
        *(f"{name}(v) if math.isfinite(v) else 0" for name in "int round math.floor math.ceil math.trunc".split()),
        *("(v > 1) + (v > 3)", "[0, 5][bool(v > 2)]", "sum(v > edge for edge in (1, 3, 5))", "len(repr(v))"),
    ),
    "bool": (
        *("math.isclose(v, 1)", "np.isnan(v)", "np.isinf(v)", "isinstance(v, float)", "isinstance(v, (int, str))"),
        *(
            "float(v).is_integer()",
            "(v > 1) & (v < 5)",
            "(v < 1) | (v > 3)",
            "not v",
            "v not in {1, 2}",
            "v is not None",
        ),
        *("(v if v > 0 else -v) > 2", "not v < 2", "not v >= 2", "math.isnan(v)"),
        *("any(v > edge for edge in [2, 4])", "v in range(3)", "type(v) is int"),
    ),
    "text": (
        'f"{v:.1f}"',
        'f"{v!r}"',
        '"%.2f" % v',
        '"%s-%s" % (v, 1)',
        '"{:>5}".format(v)',
        'format(v, "g")',
        "json.dumps(float(v))",
    ),
}
OF_TEXT: Expressions = {
    "text": (
        *(f"v.{name}()" for name in "lower upper title capitalize casefold swapcase strip lstrip rstrip".split()),
        *("v.zfill(5)", "v.center(6)", 'v.removeprefix("e")', 'v.replace("a", "o")', "v[:2]", "v[::-1]", "v * 2"),
        *('v.split(";")[0]', 'v.rsplit("-", 1)[-1]', 'v.partition("a")[0]', '"-".join(v.split())', 'v + "!"'),
        *('"".join(c for c in v if c.isalpha())', '"".join(sorted(v))', 're.sub("[aeiou]", "", v)', "re.escape(v)"),
        *('m.group(1) if (m := re.search("([a-z])", v)) else None', 'next(iter(re.findall("[a-z]", v)), "")'),
        *('urllib.parse.urlsplit("//" + v).netloc', 'urllib.parse.parse_qs("k=" + v).get("k", [""])[0]', "v + v"),
        *(
            'm[1] if (m := re.match("(e)?(.)", v)) else ""',
            '"".join(re.compile("[a-n]").findall(v))',
            "min(v.split() or [v], key=len)",
        ),
        *('unicodedata.normalize("NFKD", v)', "hashlib.md5(v.encode()).hexdigest()[:1]", "os.path.basename(v)"),
        *('{"east": "a", "ok": "ok"}.get(v)', '{"east": "a"}.get(v, v)', 're.split("[;t]", v)[0]', "str.upper(v)"),
    ),
    "int": (
        "len(v)",
        'v.find("t")',
        'v.count("a")',
        "len(v.split())",
        "len(set(v))",
        "sum(map(ord, v)) % 5",
        "int(v) if v.isdigit() else 0",
    ),
    "bool": (
        *(f"v.is{word}()" for word in "digit alpha alnum upper lower title ascii".split()),
        *('v in {"east": 1, "ok": 2}', '(v if v < "n" else "n") == "n"', 'bool(set(v) & set("ae"))'),
        *('v.startswith(("a", "e"))', 'v.endswith("h")', '"t" in v', 'v in "eastwest"', 'v < "n"'),
        *('bool(re.match("[a-n]", v))', 're.compile("t$").search(v) is not None', 'set(v).isdisjoint("ae")'),
    ),
}
OF_TIME: Expressions = {
    "int": (
        "v.month",
        "v.day",
        "v.weekday()",
        "v.quarter",
        '(v - pd.Timestamp("2024-02-01")).days',
        "v.toordinal() % 5",
    ),
    "text": ('v.strftime("%m")', "v.day_name()", "v.isoformat()", "str(v.date())"),
    "bool": ("v > datetime.datetime(2024, 2, 1)", "v.date() == datetime.date(2024, 2, 1)"),
    "category": ("v + datetime.timedelta(days=1)", "v.normalize()", "v.date()", "v.replace(day=1)"),
}
FALLBACKS = {"float": "0.0", "int": "0", "bool": "False", "text": '"ok"', "category": "None"}


def statements(draft: Draft, column: Column) -> tuple[list[str], Column]:
    """A function body that computes something from the cell `v`."""
    table = OF_NUMBER if column.kind in NUMBER else OF_TEXT if column.kind in TEXT else OF_TIME
    kind = draft.weighted({kind: len(expressions) for kind, expressions in table.items()})
    value, fallback = draft.pick(table[kind]), draft.pick([FALLBACKS[kind]] * 4 + ["None"] * (kind != "bool"))
    made = computed(kind, [*map(str, column.values), "a", "e"] if kind == "text" else ())
    missing = draft.pick(["pd.isna(v)", "pd.isnull(v)", *["not isinstance(v, str)"] * (column.kind in TEXT)])
    usual = [literal(value) for value in draft.some(column.values, 1, 2)]
    guard = [f"if {missing}:", f"    return {fallback}"]
    bodies = [
        *[[f"return {fallback} if {missing} else ({value})"]] * 6,
        *[[f"return {value}"]] * (4 if column.kind in NUMBER else 1),
        *[[*guard, f"return {value}"]] * 2,
        [*guard, "match v:", f"    case {' | '.join(usual)}:", f"        return {fallback}", f"return {value}"],
        [
            *guard,
            f"for known in ({', '.join(usual)},):",
            "    if v == known:",
            f"        return {fallback}",
            f"return {value}",
        ],
        [*guard, "found = []", f"found.append({value})", "return found[-1]"],
        [*guard, "turns = 0", "while turns < 2:", f"    answer = {value}", "    turns += 1", "return answer"],
        [
            *guard,
            "answer = None",
            "def note():",
            "    nonlocal answer",
            f"    answer = {value}",
            "note()",
            "return answer",
        ],
        [*guard, "found = {}", f"found[str(v)] = {value}", "return list(found.values())[0]"],
        [*guard, "def inner():", f"    return {value}", "return inner()"],
        [*guard, 'assert v is not None, "missing"', f"answer: object = {value}", "return answer"],
        [*guard, 'if str(v) == "Zed":', "    raise ValueError(v)", f"return {value}"],
        ["try:", f"    return {value}", "except Exception:", f"    return {fallback}"],
    ]
    return draft.pick(bodies), made


def handed_over(draft: Draft, parameter: str, body: list[str], method: str) -> str:
    """The arguments that give apply or map a function with this body."""
    forms = {"plain": 6, "lambda": 5, "partial": 1, "closure": 1, "wrapped": 1, "cached": 0.5 * (parameter == "v")}
    form = draft.weighted(forms | {"arguments": 2 * (method == "apply"), "default": 0.7})
    if form == "lambda" and len(body) == 1:
        return f"lambda {parameter}: {body[0].removeprefix('return ')}"
    if form in ("plain", "lambda", "cached"):
        name = draft.define("work", parameter, body, "@functools.lru_cache(maxsize=None)" * (form == "cached"))
        return draft.maybe(0.1 * (method == "apply"), "func=") + name
    body = ["if not enabled:", "    return None", *body]
    enabled = draft.constant(1, 0.3)
    if form == "closure":
        return (
            draft.define("make", "enabled", [f"def work({parameter}):", *indented(body), "return work"])
            + f"({enabled})"
        )
    name = draft.define("work", f"{parameter}, enabled{'=True' * (form == 'default')}", body)
    return {
        "default": name,
        "partial": f"functools.partial({name}, enabled={enabled})",
        "wrapped": f"lambda {parameter}: {name}({parameter}, {enabled})",
        "arguments": draft.pick([f"{name}, args=({enabled},)", f"{name}, enabled={enabled}"]),
    }[form]


def cell_call(draft: Draft, column: Column) -> tuple[str, Column]:
    method = draft.pick(["apply", "apply", "map"])
    if draft.chance(0.12):
        functions = {
            "str": "text",
            "repr": "text",
            "pd.isna": "bool",
            '"<{}>".format': "text",
            '{1: 2, "ok": 3}.get': "int",
        }
        if column.kind in NUMBER:
            functions |= dict.fromkeys(["float", "abs", "math.atan", "np.sqrt", "np.floor"], "float")
        elif column.kind in TEXT:
            functions |= {"len": "int", "str.upper": "text", "str.strip": "text"}
        function = draft.pick(list(functions))
        return f"{method}({function})", computed(functions[function])
    body, made = statements(draft, column)
    return f"{method}({handed_over(draft, 'v', body, method)})", made


def row_call(draft: Draft, frame: Frame) -> tuple[str, Column]:
    name = draft.pick(frame.names(*NUMBER, *TEXT, "time"))
    body, made = statements(draft, frame.columns[name])
    cell, other = literal(name), literal(draft.pick(frame.names()))
    reads = [[f"v = {draft.column(name, 'row')}"]] * 4 + [[f"v = row.get({cell}{draft.maybe(0.5, ', 0')})"]] * 2
    reads += [[f"v, w = row[{cell}], row[{other}]"], [f"v = row.to_dict()[{cell}]"], [f"v = row.loc[{cell}]"]]
    reads += [[f"row[{other}] = row[{other}]", f"v = row[{cell}]"], [f"for name in [{cell}]:", "    v = row[name]"]]
    for test in ("row.name == 2", "row.isna().any()", "len(row) < 5", f"{other} not in row"):
        reads.append([f"if {test}:", f"    return {FALLBACKS[made.kind]}", f"v = row[{cell}]"])
    function = handed_over(draft, "row", draft.pick(reads) + body, "apply")
    return f"apply({function}, axis={draft.pick(['1', '1', literal('columns')])})", made
