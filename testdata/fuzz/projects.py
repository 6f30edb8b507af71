"""A finished program as people lay it out: in stages, under decorators, with options, or as a package.

The source of a package holds all its files, each after a string that names it. The script comes first.
"""

import ast
import json
import re
from collections.abc import Callable
from dataclasses import dataclass

from draft import Draft, indented, literal
from settings import CONSTANT

PACKAGE = "shop"
FILE_START = re.compile(r"""(?m)^['"]# file (\S+)['"]\n?""")
PASS_ON = "return function(*args, **kwargs)"
WRAPPERS = {
    "announced": ['print("running", function.__name__)', PASS_ON],
    "kept": ["result = function(*args, **kwargs)", "return result"],
    "audited": ["result = function(*args, **kwargs)", "print(result)", "return result"],
    "rechecked": ["result = function(*args, **kwargs)", "print(*args)", "return result"],
    "retried": ["try:", f"    {PASS_ON}", "except ValueError:", '    print("again")', f"    {PASS_ON}"],
    "repeated": ["for _ in range(2):", "    result = function(*args, **kwargs)", "return result"],
}


def bundled(files: dict[str, str]) -> str:
    script, *others = files
    return files[script] + "".join(f'"# file {name}"\n{files[name]}' for name in others)


def unbundled(script: str, source: str) -> dict[str, str]:
    first, *rest = FILE_START.split(source)
    return dict(zip(rest[::2], rest[1::2], strict=True)) | {script: first}


@dataclass
class Stage:
    """Some statements of the body, as a function."""

    name: str
    lines: list[str]
    takes: list[str]
    gives: list[str]

    def definition(self, decorator: str = "") -> str:
        ending = [f"return {', '.join(self.gives)}"] * bool(self.gives)
        head = [*[decorator] * bool(decorator), f"def {self.name}({', '.join(self.takes)}):"]
        return "\n".join([*head, *indented(self.lines + ending), "", ""])

    def call(self, owner: str = "") -> str:
        return f"{', '.join(self.gives)} = " * bool(self.gives) + f"{owner}{self.name}({', '.join(self.takes)})"


def names_in(statements: list[ast.stmt]) -> set[str]:
    return {node.id for statement in statements for node in ast.walk(statement) if isinstance(node, ast.Name)}


def set_by(statements: list[ast.stmt]) -> set[str]:
    names: set[str] = set()
    for statement in statements:
        if isinstance(statement, ast.FunctionDef | ast.ClassDef):
            names.add(statement.name)
            continue
        inner = [node for node in ast.walk(statement) if isinstance(node, ast.comprehension)]
        own = {node for loop in inner for node in ast.walk(loop.target)}
        for node in ast.walk(statement):
            if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store) and node not in own:
                names.add(node.id)
    return names


def in_stages(draft: Draft, body: str) -> list[Stage]:
    statements, lines = ast.parse(body).body, body.split("\n")
    cuts = sorted(draft.rng.sample(range(1, len(statements)), min(len(statements) - 1, draft.pick([1, 2, 2, 3]))))
    stages, line = [], 0
    for number, (start, end) in enumerate(zip([0, *cuts], [*cuts, len(statements)], strict=True), 1):
        own, last = statements[start:end], statements[end - 1].end_lineno or 0
        takes, gives = set_by(statements[:start]) & names_in(own), set_by(own) & names_in(statements[end:])
        stages.append(Stage(f"stage{number}", lines[line:last], sorted(takes), sorted(gives)))
        line = last
    return stages


def with_options(draft: Draft, definitions: str, body: str) -> tuple[str, str]:
    """Take the constants from the environment, or from a text of settings."""
    entries = {}

    def moved(line: re.Match[str]) -> str:
        try:
            name, value = line[1], eval(line[2], {})
        except NameError:  # it needs a library, so no text of settings can hold it
            return line[0]
        if type(value) in (int, float, str) and draft.chance(0.5):
            # The default is not what the run gets.
            text = f'os.environ.get("SHOP_{name}", "7")'
            read = text if isinstance(value, str) else f"{type(value).__name__}({text})"
            return f'os.environ["SHOP_{name}"] = {literal(str(value))}\n{name} = {read}\n'
        if isinstance(value, int | float | str | list):
            entries[name] = value
            return ""
        return line[0]

    definitions = CONSTANT.sub(moved, definitions)
    for name in entries:
        entry = draft.pick(['OPTIONS["job"]["{}"]', 'OPTIONS["job"].get("{}")']).format(name.lower())
        definitions, body = (re.sub(rf"(?<!@)\b{name}\b", entry, text) for text in (definitions, body))
    text = json.dumps({"job": {name.lower(): value for name, value in entries.items()}}, default=str)
    return f"OPTIONS = json.loads({text!r})\n" * bool(entries) + definitions, body


def under_decorators(draft: Draft, definitions: str, stages: list[Stage]) -> tuple[str, str]:
    """The script, and no driver."""
    cached = re.findall(r"(?m)(?<=\n\n)def (\w+)\((?!row|group|frame)\w+\):", definitions) * draft.chance(0.6)
    for name in cached:
        cache = draft.pick(["@functools.cache", "@functools.lru_cache(maxsize=None)"])
        definitions = definitions.replace(f"def {name}(", f"{cache}\ndef {name}(")
    wrapper = draft.weighted(dict.fromkeys(WRAPPERS, 1) | {"announced": 4, "kept": 3})
    inner = [draft.maybe(0.7, "@functools.wraps(function)"), "def wrapper(*args, **kwargs):"]
    inner += [*indented(WRAPPERS[wrapper]), "return wrapper"]
    parts = [definitions, f"def {wrapper}(function):", *indented(inner), ""]
    calls = [stage.call() for stage in stages]
    for stage in stages:
        decorator = draft.maybe(0.8, f"@{wrapper}")
        if not stage.takes and draft.chance(0.4):
            decorator = "@functools.cache"
            calls += [f"print({stage.name}())"] * draft.chance(0.4)
        parts.append(stage.definition(decorator))
    calls += [f"print({name}.cache_info())" for name in cached if draft.chance(0.2)]
    return "\n".join([*parts, *calls]), ""


def for_unseen_caller(draft: Draft, definitions: str, stages: list[Stage]) -> tuple[str, str]:
    """A script that calls none of its stages, and the driver that does."""
    script = "\n".join([definitions, *(stage.definition() for stage in stages)])
    looks = [f"print({', '.join(stages[-1].takes)})"] * draft.chance(0.5)
    return script, "\n".join(["import script", *(stage.call("script.") for stage in stages), *looks, ""])


def as_package(
    draft: Draft, definitions: str, stages: list[Stage], with_imports: Callable[[str], str]
) -> tuple[str, str]:
    """The files of a project, and a driver that runs each of its programs."""
    folder = draft.pick([PACKAGE, f"src/{PACKAGE}"])
    shared = sorted(set_by(ast.parse(definitions).body))
    modules = {"__init__": "", "common": definitions}
    script, calls = [], []
    for stage in stages:
        if stage is stages[-1] and draft.chance(0.4):
            calls += stage.lines
            script += [f"from {PACKAGE}.common import {', '.join(shared)}"] * bool(shared)
            continue
        module = draft.pick(["reading", "steps"])
        taken = f"from {draft.pick([PACKAGE, ''])}.common import {', '.join(shared)}\n\n" * bool(shared)
        modules[module] = modules.get(module, taken) + stage.definition()
        line, owner = draft.pick(imports_of(module, stage.name))
        if line == f"from {PACKAGE} import {stage.name}":
            modules["__init__"] += f"from .{module} import {stage.name}\n"
        script, calls = [*script, line], [*calls, stage.call(owner)]
    if draft.chance(0.5):
        calls = ["def main():", *indented(calls), "", "", "main()"]
    files = {"script.py": "\n".join([*script, "", *calls])} | {f"{folder}/{m}.py": text for m, text in modules.items()}
    driver = ""
    if stages[0].gives and draft.chance(0.4):
        files["other.py"], driver = second_caller(draft, stages[0], modules), "import script\nimport other\n"
    return bundled({name: with_imports(text) for name, text in files.items()}), driver


def imports_of(module: str, function: str) -> list[tuple[str, str]]:
    """The ways to reach a function, each with what comes before its name."""
    return [
        (f"from {PACKAGE}.{module} import {function}", ""),
        (f"from {PACKAGE} import {function}", ""),
        (f"from {PACKAGE} import {module}", f"{module}."),
        (f"import {PACKAGE}.{module}", f"{PACKAGE}.{module}."),
        (f"import {PACKAGE}.{module} as {module}", f"{module}."),
    ]


def second_caller(draft: Draft, stage: Stage, modules: dict[str, str]) -> str:
    """A program that sees more of the first stage, at times through an import that is hard to follow."""
    module = next(name for name, text in modules.items() if f"def {stage.name}(" in text)
    plain = f"from {PACKAGE} import {module}"
    look = [stage.call(f"{module}."), f"print({', '.join(stage.gives)})"]
    forms = [
        [plain, *look],
        ["def report():", *indented([plain, *look]), "report()"],
        ["import importlib", f'{module} = importlib.import_module("{PACKAGE}.{module}")', *look],
        [plain, f'print(getattr({module}, "{stage.name}")())'],
        [plain, f"print(list(map(lambda run: run(), [{module}.{stage.name}])))"],
        ["def parts():", *indented([plain, f"yield {module}.{stage.name}()"]), "print(*parts())"],
        ["sys.path.count(0)", plain, *look],
    ]
    return "\n".join(draft.pick(forms))


def laid_out(draft: Draft, definitions: str, body: str, with_imports: Callable[[str], str]) -> tuple[str, str]:
    """The source of a program in one of these forms, and its driver if it has one."""
    if draft.chance(0.5):
        definitions, body = with_options(draft, definitions, body)
    stages = in_stages(draft, body)
    if draft.focus == "packages" or draft.focus != "decorators" and draft.chance(0.5):
        return as_package(draft, definitions, stages, with_imports)
    source, driver = draft.weighted({under_decorators: 3, for_unseen_caller: 1})(draft, definitions, stages)
    return with_imports(source), driver
