"""Whole random programs: the weight of each shape, and the files that hold it."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import aimed
import shapes
import structures
from draft import Draft, UnfitError, indented
from families import Schema
from layouts import MODULE, gather_settings, in_cells, restyled, split_off_module
from notebooks import to_notebook
from stages import COSTLY_STEPS

FOCUSES = (*COSTLY_STEPS, *"keys columns readers flow structures edits figures notebooks modules".split())

LIBRARIES = """argparse contextlib copy dataclasses datetime functools glob hashlib json math os re shutil
    sqlite3 statistics sys unicodedata urllib.parse warnings""".split()
IMPORTS = {
    **{rf"\b{library}\.": f"import {library}" for library in LIBRARIES},
    r"\bPath\(": "from pathlib import Path",
    r"\bplt\.": "import matplotlib.pyplot as plt",
    r"\bnp\.": "import numpy as np",
    r"\bpd\.": "import pandas as pd",
}


@dataclass(frozen=True)
class Program:
    source: str
    files: tuple[str, ...]
    module: str = ""  # the source of the neighbour that it imports
    is_notebook: bool = False

    @property
    def script(self) -> str:
        return "script.ipynb" if self.is_notebook else "script.py"

    @property
    def text(self) -> str:
        return to_notebook(self.source) if self.is_notebook else self.source

    def texts(self) -> dict[str, str]:
        """Its files by name. The script is last, as it may lack the line end that a case needs between two."""
        return ({f"{MODULE}.py": self.module} if self.module else {}) | {self.script: self.text}


Shapes = dict[Callable[[Draft], None], float]
STRUCTURES: Shapes = {
    structures.in_class: 5,
    structures.in_container: 3.5,
    structures.while_loop: 2,
    structures.with_block: 3,
    structures.rare_control_flow: 4,
    structures.rare_function: 3,
    structures.shared_state: 2,
}
AIMED_SHAPES: Shapes = {
    aimed.guessed_date_format: 3,
    aimed.lifted_column: 5,
    aimed.sub_pipeline: 5,
    aimed.narrowed_melt: 3,
    aimed.reader_filter: 9,
}
FLOW_SHAPES: Shapes = {
    shapes.fork: 6,
    shapes.helper_function: 10,
    shapes.loop_over_files: 3,
    shapes.loop_over_values: 2,
    shapes.branch: 5,
    shapes.guarded: 2.5,
    shapes.watched: 6,
}
ANY_SHAPE: Shapes = (
    FLOW_SHAPES
    | STRUCTURES
    | AIMED_SHAPES
    | {
        shapes.straight: 64,
        shapes.without_filter: 3,
        shapes.filter_at_reader: 2,
        shapes.grouped_series: 7,
        shapes.key_set: 5,
        shapes.rows_per_column: 3,
    }
)
FOCUSED_SHAPES: dict[str, Shapes] = {
    "folds": {shapes.straight: 5, shapes.grouped_series: 4, shapes.helper_function: 1, shapes.fork: 1},
    "keys": {shapes.key_set: 1},
    "columns": {shapes.rows_per_column: 1},
    "readers": {
        shapes.filter_at_reader: 4,
        shapes.straight: 3,
        shapes.without_filter: 2,
        shapes.fork: 1,
        aimed.reader_filter: 4,
    },
    "flow": FLOW_SHAPES,
    "structures": STRUCTURES,
    "edits": AIMED_SHAPES,
}


def with_imports(text: str) -> str:
    imports = "\n".join(line for pattern, line in IMPORTS.items() if re.search(pattern, text))
    return re.sub(r"\n{3,}", "\n\n", f"{imports}\n\n{text}\n").lstrip()


def generate(seed: int, schemas: dict[str, Schema], focus: Sequence[str] = ()) -> Program:
    draft = Draft(seed, schemas, focus)
    while True:
        try:
            draft.weighted(FOCUSED_SHAPES.get(draft.focus, ANY_SHAPE))(draft)
            break
        except UnfitError:
            draft = Draft(draft.rng.getrandbits(64), schemas, focus)
    is_notebook = draft.focus == "notebooks" or draft.chance(0.1)
    body = draft.body
    if not is_notebook and draft.chance(0.2):
        body = ["def main():", *indented(body), "", "", 'if __name__ == "__main__":', "    main()"]
    definitions, text = gather_settings(draft, "\n".join(draft.definitions), "\n".join(body))
    module = ""
    if draft.focus == "modules" or draft.chance(0.12):
        module, definitions, text = split_off_module(draft, definitions, text)
    source = with_imports(f"{definitions}\n\n{text}")
    source = in_cells(draft, source) if is_notebook else restyled(draft, source)
    return Program(source, tuple(sorted(draft.files)), module and with_imports(module), is_notebook)
