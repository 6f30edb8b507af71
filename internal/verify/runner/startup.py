"""Runs as each Python in the sandbox starts, so that the script's workers are treated like the script."""

from __future__ import annotations

import contextlib
import importlib.machinery
import importlib.util
import sys

from . import databases, guard, moves, paths, repeatable
from .report import SHARED, request

repeatable.fix_log_records()
moves.install()
guard.install()
if request["Profile"]:
    importlib.import_module(".profiler", __package__).stand_in()
if paths.TREE:
    with contextlib.suppress(ImportError):  # a Python may be built without SQLite or ctypes
        databases.install()
    with contextlib.suppress(ImportError):
        if sys.platform == "linux":
            importlib.import_module(".semaphores", __package__).install()

# Ours has taken the place of this Python's own.
own = importlib.machinery.PathFinder.find_spec("sitecustomize", [path for path in sys.path if path != str(SHARED)])
if own and own.loader:
    own.loader.exec_module(importlib.util.module_from_spec(own))
