"""Turns a notebook into code that runs without IPython."""

from __future__ import annotations

import ast
import hashlib
import json
import re
import subprocess
from types import CodeType
from typing import Any

from . import report
from .report import CELL_PREFIX, position

MAGIC = re.compile(r"(?P<indent>\s*)(?P<target>[\w, ]+=\s*)?(?P<sigil>!|%%?)(?P<rest>.*)")
HELP = re.compile(r"(\s*)(\?\??[\w.]+|[\w.]+\?\??)\s*$")
NO_EFFECT = re.compile(r"(matplotlib|config|autoreload|(re)?load_ext\s+autoreload|precision|pwd|whos?)\b")
SHELL = "__shell__"
RICH_FORMS = [f"_repr_{form}_" for form in ("mimebundle", "html", "markdown", "latex", "json", "svg", "png", "jpeg")]


def display(*values: Any, **_: Any) -> None:
    for value in values:
        print(repr(value))
        # Jupyter prefers these, and they often hold data that the text lacks.
        forms = [getattr(value, name)() for name in RICH_FORMS if hasattr(type(value), name)]
        if forms:
            report.fields["Displays"].append(hashlib.sha256(repr(forms).encode()).hexdigest())


def shell(command: str) -> None:
    print(subprocess.run(command, shell=True, check=False, stdout=subprocess.PIPE, text=True).stdout, end="")


def python_for(line: str, where: str) -> str | None:
    """Python that does what an IPython line does, or None if it is no such line."""
    if asks_help := HELP.match(line):
        return asks_help[1] + "pass"
    if not (magic := MAGIC.match(line)):
        return None
    indent, target, sigil, rest = magic.groups("")
    word, _, argument = rest.partition(" ")
    if sigil == "%%" and word == "capture" and all(flag.startswith("--no-") for flag in argument.split()):
        return "pass"  # what it hides is compared too
    if sigil != "!" and word == "time":
        return indent + target + (argument.strip() or "pass")
    if sigil == "%" and not target and NO_EFFECT.match(rest):
        return indent + "pass"
    if sigil == "!" and not target:
        return f"{indent}{SHELL}({rest!r})"
    report.stop(f"uses the magic {sigil}{word}, which needs IPython", where)


def parse(text: str, file: str) -> ast.Module:
    """Let the parser find the magics: a line that starts with % may also be in a string or an expression."""
    lines = text.split("\n")
    while True:
        try:
            return ast.parse("\n".join(lines), file)
        except SyntaxError as error:
            number = min(error.lineno or 1, len(lines))
            python = python_for(lines[number - 1], position(file, number))
            if python is None:
                raise
            lines[number - 1] = python


def compile_cells(source: bytes) -> list[tuple[CodeType, CodeType | None]]:
    """For each code cell: its statements, and the last expression if the cell displays it."""
    cells = []
    for number, cell in enumerate(json.loads(source)["cells"], start=1):
        if cell["cell_type"] != "code":
            continue
        text, file = "".join(cell["source"]), f"{CELL_PREFIX}{number}>"
        tree, shown = parse(text, file), None
        if tree.body and isinstance(last := tree.body[-1], ast.Expr) and not re.search(r";\s*(#.*)?$", text.rstrip()):
            tree.body.pop()
            shown = compile(ast.Expression(last.value), file, "eval", dont_inherit=True)
        cells.append((compile(tree, file, "exec", dont_inherit=True), shown))
    return cells
