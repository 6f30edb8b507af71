"""Runs the script that a JSON request names, and reports what it did."""

from __future__ import annotations

import atexit
import contextlib
import gc
import importlib
import json
import os
import random
import sys
import time
import traceback
import warnings
from pathlib import Path
from types import ModuleType
from typing import Any

from . import arrow, guard, landlock, notebook, redirect
from .overlay import Overlay
from .report import CELL_PREFIX, position, report


def confine(overlay: Overlay) -> None:
    if report.confined:  # before any library starts a thread, which the kernel would not restrict
        landlock.allow_writes_only_in([overlay.root, overlay.scratch, os.devnull, "/dev/shm"])
    with contextlib.suppress(ImportError):  # now, so that the clock does not count it
        importlib.import_module("pandas")
    arrow.install(overlay)
    redirect.install(overlay)
    if report.confined:
        with contextlib.suppress(ImportError):
            importlib.import_module(".database", __package__).install(overlay)
        guard.install(overlay)


def record_warning(message: Warning | str, category: type[Warning], *_: Any, **__: Any) -> None:
    text = f"{category.__name__}: {' '.join(str(message).split())}"
    if text not in report.fields["Warnings"]:
        report.fields["Warnings"].append(text)


def show_figures() -> None:
    if "matplotlib.pyplot" in sys.modules:
        importlib.import_module(".figures", __package__).show()


def execute(source: bytes, script: str, scope: dict[str, Any]) -> None:
    if not script.endswith(".ipynb"):
        scope["__file__"] = os.path.abspath(script)
        exec(compile(source, script, "exec", dont_inherit=True), scope)
        return
    scope.update({"display": notebook.display, notebook.SHELL: notebook.shell})
    for statements, shown in notebook.compile_cells(source):
        exec(statements, scope)
        if shown and (value := eval(shown, scope)) is not None:
            notebook.display(value)
        show_figures()


def describe(error: BaseException) -> str:
    frames = traceback.extract_tb(error.__traceback__)
    own = [f for f in frames if f.filename == report.script or f.filename.startswith(CELL_PREFIX)]
    where = position(own[-1].filename, own[-1].lineno) + ": " if own else ""
    return f"{where}{type(error).__name__}: {error}"


def peak_bytes() -> int:
    if sys.platform == "win32":
        return 0
    import resource

    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)


def main() -> None:
    request = json.loads(Path(sys.argv[1]).read_bytes())
    source, script = Path(request["Source"]).read_bytes(), request["Script"]
    report.script, report.confined = script, not request["Unconfined"]
    report.descriptor = os.open(request["Report"], os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600)
    overlay, main_module = Overlay(request["Overlay"], request["Scratch"]), ModuleType("__main__")
    process = os.getpid()

    @atexit.register  # first, so that it runs after the script's threads and exit handlers
    def finish() -> None:
        if os.getpid() == process:
            vars(main_module).clear()
            gc.collect()  # flushes the files that the script left open
            report.fields["Deleted"] = sorted(overlay.deleted)
            report.send()

    confine(overlay)
    sys.modules["__main__"], sys.argv = main_module, [script, *(request["Args"] or [])]
    sys.path[0] = os.path.dirname(os.path.realpath(script))
    if script.endswith(".ipynb"):
        os.chdir(sys.path[0])  # as Jupyter does
    random.seed(0)
    if "numpy" in sys.modules:
        sys.modules["numpy"].random.seed(0)
    warnings.simplefilter("default")
    warnings.simplefilter("ignore", ResourceWarning)
    warnings.showwarning = record_warning

    start = time.perf_counter()
    try:
        execute(source, script, vars(main_module))
    except BaseException as error:
        if not (isinstance(error, SystemExit) and not error.code):
            report.fields["Error"] = describe(error)
    report.fields.update(Nanoseconds=int((time.perf_counter() - start) * 1e9), PeakBytes=peak_bytes())
    show_figures()
