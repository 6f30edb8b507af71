"""Where a program keeps its constants: on their own, in an object of settings, or as parameters."""

import ast
import re

from draft import Draft, indented, literal

CONSTANT = re.compile(r"(?m)^((?:LIMIT|CHOSEN)\d+) = (.*)\n?")
IN_OBJECT = ("argparse", "dict", "class", "dataclass", "object")


def command_line(draft: Draft, values: dict[str, str]) -> list[str]:
    lines, given = ["parser = argparse.ArgumentParser()"], []
    for name, source in values.items():
        value = eval(source)
        options = f", type={type(value).__name__}" if type(value) in (int, float) else ""
        options += ', nargs="*"' * isinstance(value, list)
        if type(value) in (int, float) and draft.chance(0.3):  # a tool that trusts the default goes wrong
            given.append(f"--{name}={value}")
            source = literal(value + 2)
        lines.append(f'parser.add_argument("--{name}"{options}, default={source})')
    return [*lines, f"settings = parser.parse_args({literal(given) if given else ''})"]


def mentions(text: str, name: str) -> bool:
    return bool(re.search(rf"\b{name}\b", text))


def before_first_use(lines: list[str], name: str, body: str) -> str:
    """The body with the lines as late as they can stand, and so often below the reader."""
    old, start = body.split("\n"), 0
    for statement in ast.parse(body).body:
        if mentions("\n".join(old[start : statement.end_lineno]), name):
            break
        start = statement.end_lineno or 0
    return "\n".join([*old[:start], *lines, *old[start:]])


def local_constants(definitions: str, body: str) -> dict[str, str]:
    """Those that the body alone uses."""
    others = CONSTANT.sub("", definitions)
    return {n: value for n, value in CONSTANT.findall(definitions) if mentions(body, n) and not mentions(others, n)}


def without(names: dict[str, str], definitions: str) -> str:
    return CONSTANT.sub(lambda line: "" if line[1] in names else line[0], definitions)


def sink_constants(definitions: str, body: str) -> tuple[str, str]:
    values = local_constants(definitions, body)
    for name, value in values.items():
        body = before_first_use([f"{name} = {value}"], name, body)
    return without(values, definitions), body


def guarded(call: str) -> list[str]:
    return ["", "", 'if __name__ == "__main__":', f"    {call}"]


def in_main(body: str) -> str:
    return "\n".join(["def main():", *indented(body.split("\n")), *guarded("main()")])


def keywords(values: dict[str, str]) -> str:
    return ", ".join(f"{name.lower()}={value}" for name, value in values.items())


def with_parameters(draft: Draft, values: dict[str, str], others: dict[str, str], body: str) -> tuple[str, str]:
    """The body as a function of its constants, and a call from outside that passes the other values.

    The function returns nothing and reads its own files, so the promise covers any caller.
    """

    def using(owner: str) -> list[str]:
        return indented(re.sub(rf"\b({'|'.join(values)})\b", lambda name: owner + name[0].lower(), body).split("\n"))

    match draft.weighted({"defaults": 4, "arguments": 2, "config": 2, "class": 2 * (not mentions(body, "self"))}):
        case "defaults":
            lines = [f"def main({keywords(values)}):", *using(""), *guarded("main()")]
            call = f"main({keywords(others)})"
        case "arguments":
            own_call = f"main({draft.pick([', '.join(values.values()), keywords(values)])})"
            lines = [f"def main({', '.join(values).lower()}):", *using(""), *guarded(own_call)]
            call = f"main({keywords(values | others)})"
        case "config":
            made = "dataclasses.field(default_factory=lambda: {})"  # a list or a dict cannot be a default
            defaults = {n: made.format(v) if isinstance(eval(v), list | dict) else v for n, v in values.items()}
            fields = [f"{name.lower()}: object = {default}" for name, default in defaults.items()]
            lines = ["@dataclasses.dataclass(frozen=True)", "class Config:", *indented(fields), ""]
            parameter, own_call = draft.pick([("config=Config()", "main()"), ("config", "main(Config())")])
            lines += [f"def main({parameter}):", *using("config."), *guarded(own_call)]
            call = f"main(script.Config({keywords(others)}))"
        case _:
            stores = [f"self.{name.lower()} = {name.lower()}" for name in values]
            methods = [f"def __init__(self, {keywords(values)}):", *indented(stores), "", "def run(self):"]
            lines = ["class Report:", *indented(methods + using("self.")), *guarded("Report().run()")]
            call = f"Report({keywords(others)}).run()"
    return "\n".join(lines), f"import script\n\nscript.{call}"


def gather_settings(draft: Draft, definitions: str, body: str) -> tuple[str, str]:
    """Move the constants into one object."""
    values = {name.lower(): source for name, source in CONSTANT.findall(definitions)}
    if not values:
        return definitions, body
    use = "settings.{}"
    match draft.settings:
        case "argparse":
            lines = command_line(draft, values)
        case "dict":
            # Single quotes, since the name may be inside a query string.
            lines, use = [f"settings = dict({keywords(values)})"], "settings['{}']"
            if draft.chance(0.7):
                lines = ["settings = {", *(f'    "{name}": {value},' for name, value in values.items()), "}"]
        case "class":
            lines = ["class Settings:", *indented([f"{name} = {value}" for name, value in values.items()])]
            lines += ["", f"settings = Settings{draft.maybe(0.5, '()')}"]
        case "object":
            lines = [f"settings = types.SimpleNamespace({keywords(values)})"]
        case _:
            lines = ["@dataclasses.dataclass", "class Settings:", *indented([f"{name}: object" for name in values])]
            lines += ["", f"settings = Settings({keywords(values)})"]

    def redirected(text: str) -> str:
        return re.sub(r"\b(LIMIT|CHOSEN)\d+\b", lambda name: use.format(name[0].lower()), text)

    definitions, body = redirected(CONSTANT.sub("", definitions)), redirected(body)
    if not mentions(definitions, "settings") and draft.chance(0.4):
        return definitions, before_first_use(lines, "settings", body)
    return "\n".join([*lines, definitions]), body
