"""Whole random programs: the weight of each shape, and the files that hold it."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import aimed
import by_value
import counts
import projects
import row_loops
import settings
import shapes
import sources
import structures
import table_loops
from draft import Draft, UnfitError
from families import Schema
from labels import spelt_out
from layouts import MODULE, in_cells, restyled, split_off_module, with_loader
from notebooks import to_notebook
from stages import COSTLY_STEPS

FOCUSES = (
    *COSTLY_STEPS,
    "rows",
    *"keys columns readers flow structures edits figures notebooks modules".split(),
    *"settings types uneven order labels options".split(),
    *"counts sources".split(),
    *"repeats arithmetic".split(),
    "table-loops",
    *"decorators packages regions".split(),
)
DRIVER = "driver.py"
LATER_CHANGES = ("constant", "setting", "argument", "column-list", "query-text")

LIBRARIES = """argparse contextlib copy dataclasses datetime functools glob hashlib json math os pickle re shutil
    sqlite3 statistics sys types unicodedata urllib.parse warnings""".split()
IMPORTS = {
    **{rf"\b{library}\.": f"import {library}" for library in LIBRARIES},
    r"\bPath\(": "from pathlib import Path",
    r"\bplt\.": "import matplotlib.pyplot as plt",
    r"\bnp\.": "import numpy as np",
    r"\bpd\.": "import pandas as pd",
}


def release(version: str) -> tuple[int, ...]:
    return tuple(int(number) for number in re.findall(r"\d+", version)[:2])


@dataclass(frozen=True)
class Program:
    source: str
    files: tuple[str, ...]
    module: str = ""  # the source of the neighbour that it imports
    is_notebook: bool = False
    lowest_pandas: str = ""  # as its magicpush.yaml says
    topic: str = ""
    sensitive: tuple[str, ...] = ()
    # What happens after the rewrite, and which of LATER_CHANGES that is.
    change: str = ""
    new_values: tuple[tuple[str, str], ...] = ()  # the name of a constant, and the source that it gets
    driver: str = ""

    def unchanged(self) -> "Program":
        return replace(self, change="", new_values=(), driver="")

    def runs_under(self, version: str) -> bool:
        if aimed.INF_AS_NA.split('"')[1] in self.source:
            return release(version) < (3, 0)
        return release(version) >= release(self.lowest_pandas)

    @property
    def script(self) -> str:
        return "script.ipynb" if self.is_notebook else "script.py"

    @property
    def text(self) -> str:
        return to_notebook(self.source) if self.is_notebook else self.source

    @property
    def is_project(self) -> bool:
        return bool(projects.FILE_START.search(self.source))

    def texts(self, text: str | None = None) -> dict[str, str]:
        """The files that the tool sees. The script is last, as it may lack the line end that a case needs."""
        config = self.lowest_pandas and f'pandas: ">={self.lowest_pandas}"\n'
        beside = {"magicpush.yaml": config, f"{MODULE}.py": self.module}
        own = projects.unbundled(self.script, self.text if text is None else text)
        return {name: content for name, content in beside.items() if content} | own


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
COUNT_SHAPES: Shapes = {
    counts.logged_counts: 9,
    counts.counted_merge: 5,
    counts.counts_in_loop: 1,
    counts.first_rows: 3,
    counts.spent_columns: 4,
}
SOURCE_SHAPES: Shapes = {
    sources.found_files: 3,
    sources.chunks: 3,
    sources.pickled: 1,
    sources.as_of: 2,
    sources.stored_times: 2,
}
TABLE_LOOPS: Shapes = {
    table_loops.filter_per_key: 5,
    table_loops.look_up_per_row: 4,
    table_loops.concat_in_loop: 4,
    table_loops.workbook_reopened: 1,
}
ANY_SHAPE: Shapes = (
    FLOW_SHAPES
    | TABLE_LOOPS
    | STRUCTURES
    | row_loops.SHAPES
    | AIMED_SHAPES
    | COUNT_SHAPES
    | SOURCE_SHAPES
    | {
        shapes.straight: 64,
        shapes.without_filter: 3,
        shapes.filter_at_reader: 2,
        shapes.grouped_series: 7,
        shapes.key_set: 5,
        shapes.keys_through_groups: 3,
        shapes.listed_keys: 2,
        shapes.rows_per_column: 3,
        aimed.tested_type: 9,
        aimed.row_of_numbers: 2,
        aimed.uneven_groups: 8,
        aimed.inner_merge: 7,
        aimed.other_labels: 2.5,
        aimed.changed_option: 3,
        by_value.repeated_values: 5,
        by_value.column_arithmetic: 6,
    }
)
FOCUSED_SHAPES: dict[str, Shapes] = {
    "folds": {shapes.straight: 5, shapes.grouped_series: 4, shapes.helper_function: 1, shapes.fork: 1},
    "keys": {shapes.key_set: 2, shapes.listed_keys: 1, shapes.keys_through_groups: 2},
    "columns": {shapes.rows_per_column: 1},
    "readers": {
        shapes.filter_at_reader: 4,
        shapes.straight: 3,
        shapes.without_filter: 2,
        shapes.fork: 1,
        aimed.reader_filter: 4,
    },
    "flow": FLOW_SHAPES,
    "rows": row_loops.SHAPES,
    "structures": STRUCTURES,
    "edits": AIMED_SHAPES,
    "counts": COUNT_SHAPES,
    "sources": SOURCE_SHAPES,
    "table-loops": TABLE_LOOPS,
    "settings": {shapes.straight: 3, aimed.reader_filter: 3, aimed.tested_type: 1, shapes.grouped_series: 1},
    "types": {aimed.tested_type: 4, aimed.row_of_numbers: 1},
    "uneven": {aimed.uneven_groups: 1},
    "order": {aimed.inner_merge: 1},
    "labels": {aimed.other_labels: 1},
    "options": {aimed.changed_option: 1},
    "repeats": {by_value.repeated_values: 1},
    "arithmetic": {by_value.column_arithmetic: 1},
}


def with_imports(text: str) -> str:
    imports = "\n".join(line for pattern, line in IMPORTS.items() if re.search(pattern, text))
    return re.sub(r"\n{3,}", "\n\n", f"{imports}\n\n{text}\n").lstrip()


def new_values(draft: Draft, names: Sequence[str]) -> tuple[str, dict[str, str]]:
    """A role, and new values for some of the constants that have it."""
    known = {name: draft.replacements[name] for name in names if name in draft.replacements}
    if not known:
        return "", {}
    first = draft.weighted({name: 3 if other.role == "value" else 1 for name, other in known.items()})
    role = known[first].role
    return role, {n: r.source for n, r in known.items() if n == first or r.role == role and draft.chance(0.6)}


def with_settings(draft: Draft, is_notebook: bool) -> tuple[str, str, Program]:
    """The definitions and the body with the constants in their place, and a program that has only its later change."""
    definitions, body = "\n".join(draft.definitions), "\n".join(draft.body)
    if draft.settings == "parameters" and not is_notebook and (values := settings.local_constants(definitions, body)):
        role, others = new_values(draft, list(values))
        body, driver = settings.with_parameters(draft, values, others, body)
        change = "argument" if role == "value" else role
        later = Program("", (), change=change, driver=with_imports(spelt_out(driver)) if change else "")
        return settings.without(values, definitions), body, later
    role, others = new_values(draft, [name for name, _ in settings.CONSTANT.findall(definitions)])
    if is_in_object := draft.settings in settings.IN_OBJECT:
        definitions, body = settings.gather_settings(draft, definitions, body)
    elif draft.chance(0.4):
        definitions, body = settings.sink_constants(definitions, body)
    if not is_notebook and draft.chance(0.2):
        body = settings.in_main(body)
    change = role if role != "value" else "setting" if is_in_object else "constant"
    pairs = tuple((name.lower() if is_in_object else name, spelt_out(source)) for name, source in others.items())
    return definitions, body, Program("", (), change=change, new_values=pairs)


def generate(seed: int, schemas: dict[str, Schema], focus: Sequence[str] = ()) -> Program:
    draft = Draft(seed, schemas, focus)
    while True:
        try:
            draft.weighted(FOCUSED_SHAPES.get(draft.focus, ANY_SHAPE))(draft)
            break
        except UnfitError:
            draft = Draft(draft.rng.getrandbits(64), schemas, focus)
    is_notebook = draft.focus == "notebooks" or draft.chance(0.1)
    if draft.chance(0.4 if draft.settings else 0.04):
        with_loader(draft)
    if not is_notebook and (draft.focus in ("decorators", "packages") or not draft.focus and draft.chance(0.12)):
        parts = (spelt_out("\n".join(lines)) for lines in (draft.definitions, draft.body))
        source, driver = projects.laid_out(draft, next(parts), next(parts), with_imports)
        files, sensitive = tuple(sorted(draft.files)), tuple(draft.sensitive)
        change = "argument" if driver else ""
        return Program(source, files, topic=draft.topic, sensitive=sensitive, change=change, driver=driver)
    definitions, text, later = with_settings(draft, is_notebook)
    definitions, text = spelt_out(definitions), spelt_out(text)
    module = ""
    if draft.focus == "modules" or draft.chance(0.12):
        module, definitions, text = split_off_module(draft, definitions, text)
    source = with_imports(f"{definitions}\n\n{text}")
    source = in_cells(draft, source) if is_notebook else restyled(draft, source)
    program = replace(
        later,
        source=source,
        files=tuple(sorted(draft.files)),
        module=module and with_imports(module),
        is_notebook=is_notebook,
        topic=draft.topic,
        sensitive=tuple(draft.sensitive),
    )
    if program.runs_under("3.1") and draft.chance(0.15):
        return replace(program, lowest_pandas=draft.pick(["3.0", "3.1"]))
    return program
