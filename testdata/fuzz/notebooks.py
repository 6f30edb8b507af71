"""Notebooks as Python source, so that they shrink like scripts. A string statement stands for what Python lacks."""

import ast
import json
import re
from typing import Any

CELL_END = "# %%"
SILENT_CELL_END = "# %%;"
MARKDOWN = "# %% markdown"
MAGICS = ("!ls", "%matplotlib inline", "%load_ext autoreload", "%config InlineBackend.figure_format = 'svg'")


def to_notebook(source: str) -> str:
    cells: list[dict[str, Any]] = []
    lines: list[str] = []
    marks = (CELL_END, SILENT_CELL_END, MARKDOWN, *MAGICS)
    for line in [*source.splitlines(), repr(CELL_END)]:
        mark = next((mark for mark in marks if line == repr(mark)), None)
        if mark is None or mark in MAGICS:
            lines.append(mark or line)
            continue
        if code := "\n".join(lines).strip("\n"):
            code += ";" * (mark == SILENT_CELL_END and ends_in_expression(code))
            cell: dict[str, Any] = {"cell_type": "code", "execution_count": None, "metadata": {}, "outputs": []}
            cells.append(cell | {"source": code.splitlines(keepends=True)})
        if mark == MARKDOWN:
            cells.append({"cell_type": "markdown", "metadata": {}, "source": ["## Next step"]})
        lines = []
    return json.dumps({"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 4}, indent=1) + "\n"


def without_magics(code: str) -> str:
    return re.sub(r"(?m)^[%!].*", "", code)


def ends_in_expression(code: str) -> bool:
    body = ast.parse(without_magics(code)).body
    return bool(body) and isinstance(body[-1], ast.Expr) and not code.endswith(MAGICS)


def code_cells(notebook: str) -> list[str]:
    cells = json.loads(notebook)["cells"]
    return [without_magics("".join(cell["source"])) for cell in cells if cell["cell_type"] == "code"]
