"""Points Python's own file functions at the overlay. shutil, pathlib, pandas and numpy build on these."""

from __future__ import annotations

import builtins
import contextlib
import importlib
import io
import os
import shutil
import sys
import threading
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from .overlay import Overlay
from .report import report

WRITE_FLAGS = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC | os.O_APPEND
Function = Callable[..., Any]
thread = threading.local()


def is_native() -> bool:
    return getattr(thread, "native", False)


@contextlib.contextmanager
def native(on: bool = True) -> Iterator[None]:
    """Let this thread see the real file system."""
    before, thread.native = is_native(), on
    try:
        yield
    finally:
        thread.native = before


class Redirected:
    """Stands for a built-in function. A plain function would bind as a method when a class holds it."""

    def __init__(self, real: Function, replacement: Function) -> None:
        self.real, self.replacement = real, replacement

    def __getattr__(self, name: str) -> Any:
        return getattr(self.real, name)

    def __call__(self, *args: Any, **options: Any) -> Any:
        if is_native():
            return self.real(*args, **options)
        for option in "dir_fd", "src_dir_fd", "dst_dir_fd":
            if options.get(option) is not None:
                report.refuse("names a file relative to an open folder")
                return self.real(*args, **options)
            options.pop(option, None)
        with native():
            return self.replacement(*args, **options)


class Entry:
    """An os.DirEntry that sees the overlay."""

    def __init__(self, folder: Any, name: str) -> None:
        self.name, self.path = name, os.path.join(folder, name)

    def __fspath__(self) -> str:
        return self.path

    def is_dir(self, *, follow_symlinks: bool = True) -> bool:
        return os.path.isdir(self.path) and (follow_symlinks or not self.is_symlink())

    def is_file(self, *, follow_symlinks: bool = True) -> bool:
        return os.path.isfile(self.path) and (follow_symlinks or not self.is_symlink())

    def is_symlink(self) -> bool:
        return os.path.islink(self.path)

    def is_junction(self) -> bool:
        return False

    def stat(self, *, follow_symlinks: bool = True) -> os.stat_result:
        return os.stat(self.path, follow_symlinks=follow_symlinks)


class Listing(contextlib.AbstractContextManager):
    def __init__(self, entries: list[Entry]) -> None:
        self.entries = iter(entries)

    def __iter__(self) -> Listing:
        return self

    def __next__(self) -> Entry:
        return next(self.entries)

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.entries = iter(())


def replacements(overlay: Overlay) -> dict[Function, Function]:
    def open_file(file: Any, mode: str = "r", *args: Any, **options: Any) -> Any:
        if opener := options.get("opener"):  # it chooses the path, and its own os.open is redirected
            path, options["opener"] = os.devnull, native(on=False)(lambda _, flags: opener(os.fspath(file), flags))
        elif set(mode) & set("wax+"):
            path = overlay.writable(file, keep_content=not set(mode) & set("wx"))
        else:
            path = overlay.readable(file)
        opened: Any = builtins.open(path, mode, *args, **options)  # noqa: SIM115
        if path is not file:
            binary = getattr(opened, "buffer", opened)
            getattr(binary, "raw", binary).name = os.fspath(file)
        return opened

    def open_descriptor(path: Any, flags: int, mode: int = 0o777) -> int:
        keep = not flags & (os.O_TRUNC | os.O_EXCL)
        return os.open(overlay.writable(path, keep) if flags & WRITE_FLAGS else overlay.readable(path), flags, mode)

    def truncate(path: Any, length: int) -> None:
        os.truncate(overlay.writable(path, keep_content=length > 0), length)

    def scandir(path: Any = os.curdir) -> Any:
        if path is None or isinstance(path, int) or not overlay.touched:
            return os.scandir(path)
        return Listing([Entry(path, name) for name in overlay.listdir(path)])

    def stat(path: Any, *, follow_symlinks: bool = True) -> os.stat_result:
        found = overlay.readable(path, follow_symlinks)
        is_stand_in = found is not path and overlay.holds(found, follow=False)
        return os.stat(found, follow_symlinks=follow_symlinks or is_stand_in)

    def reader(real: Function) -> Function:
        return lambda path, *args, **options: real(overlay.readable(path), *args, **options)

    def metadata_writer(real: Function) -> Function:
        def change(path: Any, *args: Any, **options: Any) -> None:
            if own := path if isinstance(path, int) else overlay.own(path):
                real(own, *args, **options)

        return change

    def refused(real: Function) -> Function:
        def call(*args: Any, **options: Any) -> Any:
            report.refuse(f"calls os.{real.__name__}")
            return real(*args, **options)

        return call

    table: dict[Function, Function] = {
        io.open: open_file,
        os.open: open_descriptor,
        os.truncate: truncate,
        os.scandir: scandir,
        os.stat: stat,
        os.lstat: lambda path: stat(path, follow_symlinks=False),
        os.listdir: overlay.listdir,
        os.getcwd: overlay.getcwd,
        os.mkdir: overlay.mkdir,
        os.rmdir: overlay.rmdir,
        os.remove: overlay.unlink,
        os.unlink: overlay.unlink,
        os.rename: overlay.rename,
        os.replace: overlay.rename,
    }
    for wrap, names in [
        (reader, ["access", "chdir", "listxattr", "getxattr"]),
        (metadata_writer, ["chmod", "chown", "utime", "chflags", "setxattr", "removexattr"]),
        (refused, ["mkfifo", "mknod"]),
    ]:
        table.update({real: wrap(real) for name in names if (real := getattr(os, name, None))})
    if os.name == "nt":  # there, these do not call os.stat
        table.update({real: reader(real) for real in (os.path.exists, os.path.isdir, os.path.isfile)})
    return table


def install(overlay: Overlay) -> None:
    """Replace each function under every name that a loaded module, or a class of pathlib or glob, has for it."""
    stand_ins = {id(real): Redirected(real, new) for real, new in replacements(overlay).items()}
    holders: list[Any] = [m for name, m in sys.modules.items() if m and name not in ("posix", "nt", "_io")]
    for module in sys.modules[Path.__module__], importlib.import_module("glob"):
        holders += [value for value in vars(module).values() if isinstance(value, type)]
    for holder in holders:
        for name, value in list(getattr(holder, "__dict__", {}).items()):
            if stand_in := stand_ins.get(id(value.__func__ if type(value) is staticmethod else value)):
                setattr(holder, name, stand_in)
    # shutil chooses at import whether rmtree works through folder descriptors, which have no path to redirect.
    importlib.reload(shutil)
