"""Points pyarrow at the overlay. It opens files in C++, where Python's functions play no part."""

from __future__ import annotations

import contextlib
import functools
import importlib
import itertools
import os
import shutil
import sys
import tempfile
from typing import Any
from urllib.parse import urlparse
from urllib.request import url2pathname

from .guard import fence
from .overlay import Overlay
from .redirect import Function, native
from .report import report

READ, WRITE, BY_MODE = "read", "write", "by mode"

# For each function or class: its use of a path, and the position and keyword of that path.
PATH_ARGUMENTS = {
    "pyarrow": {
        "OSFile": (BY_MODE, 0, "path"),
        "memory_map": (BY_MODE, 0, "path"),
        "create_memory_map": (WRITE, 0, "path"),
        "input_stream": (READ, 0, "source"),
        "output_stream": (WRITE, 0, "source"),
        "CompressedInputStream": (READ, 0, "stream"),
        "CompressedOutputStream": (WRITE, 0, "stream"),
    },
    "pyarrow.ipc": {
        "RecordBatchFileReader": (READ, 0, "source"),
        "RecordBatchStreamReader": (READ, 0, "source"),
        "RecordBatchFileWriter": (WRITE, 0, "sink"),
        "RecordBatchStreamWriter": (WRITE, 0, "sink"),
    },
    "pyarrow.parquet": {
        "ParquetFile": (READ, 0, "source"),
        "ParquetDataset": (READ, 0, "path_or_paths"),
        "read_schema": (READ, 0, "where"),
        "read_metadata": (READ, 0, "where"),
        "ParquetWriter": (WRITE, 0, "where"),
        "write_metadata": (WRITE, 1, "where"),
    },
    "pyarrow.feather": {
        "read_table": (READ, 0, "source"),
        "write_feather": (WRITE, 1, "dest"),
    },
    "pyarrow.csv": {
        "read_csv": (READ, 0, "input_file"),
        "open_csv": (READ, 0, "input_file"),
        "write_csv": (WRITE, 1, "output_file"),
        "CSVWriter": (WRITE, 0, "sink"),
    },
    "pyarrow.json": {"read_json": (READ, 0, "input_file")},
    "pyarrow.orc": {"ORCFile": (READ, 0, "source"), "ORCWriter": (WRITE, 0, "where")},
    "pyarrow.dataset": {"dataset": (READ, 0, "source")},
}
# What stays native in pyarrow.fs and pyarrow.lib.
UNREDIRECTED = ("FileSystem", "copy_files", "OSFile", "memory_map", "output_stream", "OutputStream", "Writer")


def local(path: Any) -> str | None:
    """The local path that pyarrow would open, or None for a URL."""
    text = os.fsdecode(path)
    if text.startswith("file:"):
        return url2pathname(urlparse(text).path)
    if "://" in text:
        report.refuse("uses the network")
        return None
    return os.path.expanduser(text)


def redirected(overlay: Overlay, real: Function, use: str, index: int, keyword: str) -> Function:
    def translate(path: Any, mode: str) -> Any:
        if isinstance(path, list):
            return [translate(part, mode) for part in path]
        if not isinstance(path, (str, os.PathLike)) or not (name := local(path)):
            return path
        with native():
            if set(mode) & set("wa+"):
                return overlay.writable(name, keep_content="w" not in mode)
            return overlay.readable_tree(name)

    @functools.wraps(real, updated=())
    def call(*args: Any, **options: Any) -> Any:
        mode = {READ: "r", WRITE: "w"}.get(use) or options.get("mode", args[1] if len(args) > 1 else "r")
        if index < len(args):
            args = (*args[:index], translate(args[index], mode), *args[index + 1 :])
        elif keyword in options:
            options[keyword] = translate(options[keyword], mode)
        return real(*args, **options)

    return call


class NativeClass:
    """Stands for a class whose constructor cannot be replaced."""

    def __init__(self, real: type, construct: Function) -> None:
        self.real, self.construct = real, construct

    def __call__(self, *args: Any, **options: Any) -> Any:
        return self.construct(*args, **options)

    def __instancecheck__(self, value: object) -> bool:
        return isinstance(value, self.real)


def staged(overlay: Overlay, write_dataset: Function) -> Function:
    """write_dataset chooses its own file names, so it writes aside and the files are then moved."""

    @functools.wraps(write_dataset)
    def call(data: Any, base_dir: Any, **options: Any) -> None:
        if not (base := local(base_dir)):
            return write_dataset(data, base_dir, **options)
        behaviour = options.get("existing_data_behavior", "error")
        if behaviour == "error" and os.path.isdir(base) and os.listdir(base):
            raise sys.modules["pyarrow"].ArrowInvalid(f"Could not write to {base} as the directory is not empty")
        stage = tempfile.mkdtemp(dir=overlay.scratch)
        write_dataset(data, stage, **options)
        for folder, _, files in os.walk(stage):
            target = os.path.join(base, os.path.relpath(folder, stage))
            if files and behaviour == "delete_matching":
                shutil.rmtree(target, ignore_errors=True)
            os.makedirs(target, exist_ok=True)
            for file in files:
                os.replace(os.path.join(folder, file), os.path.join(target, file))
        return None

    return call


def install(overlay: Overlay) -> None:
    for module_name, arguments in PATH_ARGUMENTS.items():
        with contextlib.suppress(ImportError):
            importlib.import_module(module_name)
        module = sys.modules.get(module_name)
        for name, (use, index, keyword) in arguments.items():
            real: Any = getattr(module, name, None)
            if real is None:
                continue
            if not isinstance(real, type):
                setattr(module, name, redirected(overlay, real, use, index, keyword))
            elif hasattr(real.__init__, "__code__"):  # type: ignore[misc]
                real.__init__ = redirected(overlay, real.__init__, use, index + 1, keyword)  # type: ignore[misc]
            else:
                setattr(module, name, NativeClass(real, redirected(overlay, real, use, index, keyword)))

    modules: dict[str, Any] = sys.modules
    if "pyarrow.dataset" in modules:
        modules["pyarrow.dataset"].write_dataset = staged(overlay, modules["pyarrow.dataset"].write_dataset)
    if "pyarrow.parquet.core" in modules:  # both runs must give a partition's files the same names
        serial = itertools.count()
        modules["pyarrow.parquet.core"].guid = lambda: f"{next(serial):032x}"
    if "pandas.io.parquet" in modules:  # pandas asks pyarrow about a URL before any function above sees it
        is_url = modules["pandas.io.parquet"].is_fsspec_url
        modules["pandas.io.parquet"].is_fsspec_url = lambda path: is_url(path) and (local(path) or True)
    for name in "pyarrow.fs", "pyarrow.lib":
        if name in modules:
            fence(modules[name], lambda attribute: attribute.endswith(UNREDIRECTED))
