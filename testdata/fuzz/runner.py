"""The long-lived process that runs scripts under one pandas: a JSON request and reply a line.

It sees what oracle.py sees, but runs scripts in its own process, since a fork costs more than a run.
"""

import ast
import builtins
import contextlib
import functools
import gc
import importlib
import io
import json
import os
import re
import shutil
import signal
import sys
import warnings
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from types import FrameType
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from notebooks import code_cells
from projects import PACKAGE

ADDRESS = re.compile(r"\b0x[0-9a-f]{9,}")
SECONDS_PER_RUN = 20
REQUESTS_PER_COLLECTION = 20
REQUESTS_PER_FULL_COLLECTION = 1000


class OutOfTime(BaseException):
    """Not an Exception, so that a script's own handler cannot swallow it."""


@dataclass
class Outcome:
    error: str = ""
    is_malformed: bool = False  # the error is a reader's, about the lines of its file
    printed: str = ""
    files: dict[str, bytes] = field(default_factory=dict)
    warnings: set[str] = field(default_factory=set)


@contextlib.contextmanager
def documented_merge_order() -> Iterator[None]:
    """Remove the accident that a rewrite may cure, but not cause: an inner merge that leaves left order."""
    merge = sys.modules["pandas.core.reshape.merge"]
    real = merge.get_join_indexers

    def in_left_order(left_keys: Any, right_keys: Any, sort: bool = False, how: str = "inner", **options: Any) -> Any:
        left, right = real(left_keys, right_keys, sort=sort, how=how, **options)
        if how != "inner" or sort or left is None:
            return left, right
        right = np.arange(len(left)) if right is None else right
        order = np.lexsort((right, left))
        return left[order], right[order]

    vars(merge)["get_join_indexers"] = in_left_order
    try:
        yield
    finally:
        vars(merge)["get_join_indexers"] = real


def execute(script: str, text: str, scope: dict[str, Any]) -> None:
    """Run a script, or a notebook's cells with each last expression displayed."""
    if not script.endswith(".ipynb"):
        exec(compile(text, script, "exec"), scope)
        return
    scope["display"] = print
    for cell in code_cells(text):
        body = ast.parse(cell).body
        displays = body and isinstance(body[-1], ast.Expr) and not cell.rstrip().endswith(";")
        shown = [body.pop()] if displays else []
        exec(compile(ast.Module(body, []), script, "exec"), scope)
        exec(compile(ast.Interactive(shown), script, "single"), scope)


def forget_run(text: str) -> None:
    """Undo what a script can leave in this process."""
    vars(builtins).pop("_", None)
    for name in os.listdir():
        if name.endswith(".py") and (module := sys.modules.pop(name.removesuffix(".py"), None)):
            vars(module).clear()
    for name in [name for name in sys.modules if name.split(".")[0] == PACKAGE]:
        vars(sys.modules.pop(name)).clear()
    for folder in [folder for folder in sys.path_importer_cache if folder.startswith(os.getcwd())]:
        del sys.path_importer_cache[folder]
    if pyplot := sys.modules.get("matplotlib.pyplot"):
        pyplot.close("all")
    if "set_option" in text or "pd.options" in text:
        pd.reset_option("^display")


def run(script: str, texts: dict[str, str]) -> Outcome:
    """Run one of the texts in the current folder, and take away the files that it writes there."""
    beside = texts.keys() - {script}
    for name in beside:
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(texts[name].encode())
    inputs = set(os.listdir())
    outcome, printed = Outcome(), io.StringIO()
    scope = {"__name__": "__main__", "__file__": os.path.abspath(script)}
    sys.argv, sys.path[:2] = [script], [os.getcwd(), os.path.abspath("src")]
    with (
        warnings.catch_warnings(record=True) as caught,
        contextlib.redirect_stdout(printed),
        contextlib.redirect_stderr(printed),
    ):
        warnings.simplefilter("always")
        warnings.simplefilter("ignore", ResourceWarning)
        signal.alarm(SECONDS_PER_RUN)
        try:
            execute(script, texts[script], scope)
        except (Exception, OutOfTime, SystemExit) as error:
            if not isinstance(error, SystemExit) or error.code:
                outcome.error = " ".join(f"{type(error).__name__}: {error}".split())[:160]
                outcome.is_malformed = isinstance(error, pd.errors.ParserError)
        signal.alarm(0)
        scope.clear()
    outcome.printed = ADDRESS.sub("0x", printed.getvalue())
    outcome.warnings = {f"{w.category.__name__}: {' '.join(str(w.message).split())[:40]}" for w in caught}
    forget_run("".join(texts.values()))
    for name in beside:
        os.remove(name)
    for folder in {name.split("/")[0] for name in beside if "/" in name}:
        shutil.rmtree(folder)
    for name in set(os.listdir()) - inputs:
        outcome.files[name] = Path(name).read_bytes()
        os.remove(name)
    return outcome


def readable(name: str, content: bytes | None) -> str:
    if content is None:
        return "(no file)"
    if not name.endswith(".parquet"):
        return ADDRESS.sub("0x", content.decode(errors="backslashreplace"))
    # Equal tables can differ in their Parquet encoding, which no user sees.
    table = pd.read_parquet(io.BytesIO(content))
    types = [(str(t), list(getattr(t, "categories", []))) for t in [table.index.dtype, *table.dtypes]]
    return f"{types}\n{table.to_csv()}"


def first_change(before: str, after: str) -> str:
    for old, new in zip([*before.split("\n"), "(end)"], [*after.split("\n"), "(end)"], strict=False):
        if old != new:
            start = max(0, len(os.path.commonprefix([old, new])) - 40)
            return f"{old[start : start + 80]!r} became {new[start : start + 80]!r}"
    return "its length"


def difference(original: Outcome, other: Outcome) -> tuple[str, str] | None:
    """The kind of the first difference, and its detail."""
    if other.error:
        kind, _, detail = other.error.partition(":")
        return f"raises {kind}", detail.strip()
    if other.printed != original.printed:
        return "prints something else", first_change(original.printed, other.printed)
    for name in sorted(original.files.keys() | other.files.keys()):
        if original.files.get(name) != other.files.get(name):
            before, after = (readable(name, outcome.files.get(name)) for outcome in (original, other))
            if before != after:
                return "writes another file", f"{name}: {first_change(before, after)}"
    if new := other.warnings - original.warnings:
        return "warns anew", ", ".join(sorted(new))
    return None


def compare(script: str, texts: dict[str, str], rewritten: dict[str, str] | None) -> dict[str, Any]:
    """The original's error, if that leaves nothing to judge; else the difference, if any."""
    original = run(script, texts)
    if rewritten is None or original.error and not original.is_malformed:
        return {"error": original.error}
    other = run(script, rewritten)
    if original.is_malformed:
        return {"error": "", "difference": None if other.error else ("hides a reader's error", original.error)}
    if not (found := difference(original, other)):
        return {"error": ""}
    # pandas can read uninitialised memory; a script that differs from itself convicts no rewrite.
    if difference(original, run(script, texts)):
        return {"error": "Unrepeatable: the original differs from itself"}
    with documented_merge_order():
        cured = run(script, texts)
        if not difference(cured, other):
            return {"error": ""}
        if not difference(cured, run(script, rewritten)):
            found = "meets the merge order accident", found[1]
    return {"error": "", "difference": found}


@functools.cache
def watch_polars() -> list[int]:
    """A list that grows with each table that Polars hands to pandas. Without Polars, regions run in pandas."""
    tables: list[int] = []
    with contextlib.suppress(ImportError):
        frame: Any = importlib.import_module("polars").DataFrame
        convert = frame.to_pandas

        def counted(table: Any, **options: Any) -> Any:
            tables.append(len(table))
            return convert(table, **options)

        frame.to_pandas = counted
    return tables


def answer(request: dict[str, Any]) -> dict[str, Any]:
    os.chdir(request["folder"])
    if "setup" in request:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            exec(request["setup"], {})
        return {}
    tables = watch_polars() if any("_on_polars" in text for text in request.get("rewrite", {}).values()) else []
    tables.clear()
    return compare(request["script"], request["original"], request.get("rewrite")) | {"on_engine": bool(tables)}


def on_alarm(_signal: int, _frame: FrameType | None) -> None:
    raise OutOfTime(f"no end in {SECONDS_PER_RUN} s")


def main() -> None:
    sys.dont_write_bytecode = True
    sys.path.insert(1, "src")  # each run sets the first two
    pa.set_cpu_count(1)
    pa.set_io_thread_count(1)
    signal.signal(signal.SIGALRM, on_alarm)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # SettingWithCopyWarning depends on whether a parent frame is alive, so never collect during a run.
    gc.disable()
    gc.freeze()
    print(json.dumps({"version": pd.__version__}), flush=True)
    for count, line in enumerate(sys.stdin, 1):
        print(json.dumps(answer(json.loads(line))), flush=True)
        if count % REQUESTS_PER_COLLECTION == 0:
            gc.collect(0 if count % REQUESTS_PER_FULL_COLLECTION else 2)


if __name__ == "__main__":
    main()
