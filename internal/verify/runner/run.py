"""Runs the script that a JSON request names, and reports what it did."""

from __future__ import annotations

import atexit
import contextlib
import gc
import importlib
import os
import random
import sys
import time
import traceback
import warnings
from pathlib import Path
from types import ModuleType
from typing import Any

from . import notebook, repeatable, report, startup  # noqa: F401 (in case sitecustomize did not run)
from .report import CELL_PREFIX, position, request

WARNERS = ("warnings", "_py_warnings")


def record_warning(message: Warning | str, category: type[Warning], *_: Any, **__: Any) -> None:
    text = f"{category.__name__}: {' '.join(str(message).split())}"
    codes = [frame.f_code for frame in report.callers() if report.module_of(frame) not in WARNERS]
    # Compiled code has no frame, so a library's warning can seem to come from the user's.
    is_own = any(report.is_users(code.co_filename) and "warn" in code.co_names for code in codes[:1])
    kept = report.fields["OwnWarnings" if is_own else "Warnings"]
    if text not in kept:
        kept.append(text)


def show_figures() -> None:
    if "matplotlib.pyplot" in sys.modules:
        importlib.import_module(".figures", __package__).show()


def execute(source: bytes, script: str, scope: dict[str, Any]) -> None:
    if not request["Name"].endswith(".ipynb"):
        scope["__file__"] = request["File"]
        exec(compile(source, script, "exec", dont_inherit=True), scope)
        return
    scope.update({"display": notebook.display, notebook.SHELL: notebook.shell})
    for statements, shown in notebook.compile_cells(source):
        exec(statements, scope)
        if shown and (value := eval(shown, scope)) is not None:
            notebook.display(value)
        show_figures()


def record_error(error: BaseException) -> None:
    frames = traceback.extract_tb(error.__traceback__)
    own = [f for f in frames if f.filename == request["Script"] or f.filename.startswith(CELL_PREFIX)]
    where = position(own[-1].filename, own[-1].lineno) if own else ""
    report.fields.update(Error=f"{type(error).__name__}: {error}", ErrorPosition=where)


def main() -> None:
    script, main_module, process = request["Script"], ModuleType("__main__"), os.getpid()

    @atexit.register  # first, so that it runs after the script's threads and exit handlers
    def finish() -> None:
        if os.getpid() == process:
            vars(main_module).clear()
            gc.collect()  # flushes the files that the script left open
            report.append("report.json", report.fields)

    repeatable.seed_names()
    with contextlib.suppress(ImportError):  # now, so that the clock does not count it
        importlib.import_module("pandas")
        importlib.import_module("numpy").random.seed(0)
    random.seed(0)
    sys.modules["__main__"], sys.argv = main_module, request["Args"]
    sys.path.insert(0, os.path.dirname(script))
    warnings.simplefilter("default")
    warnings.simplefilter("ignore", ResourceWarning)
    warnings.showwarning = record_warning

    sampler = importlib.import_module(".profiler", __package__).start() if request["Profile"] else None
    source, start = Path(script).read_bytes(), time.perf_counter()
    try:
        execute(source, script, vars(main_module))
    except BaseException as error:
        if not (isinstance(error, SystemExit) and not error.code):
            record_error(error)
    report.fields.update(Nanoseconds=int((time.perf_counter() - start) * 1e9), PeakBytes=report.peak_bytes())
    if sampler:
        sampler.finish()
    show_figures()
