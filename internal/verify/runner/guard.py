"""Refuses the effects that the overlay cannot hold, before they happen.

This protects against a script's ordinary work. It is no sandbox for hostile code.
"""

from __future__ import annotations

import contextlib
import importlib
import os
import sys
from collections.abc import Callable
from types import ModuleType
from typing import Any

from .overlay import STREAMS, Overlay
from .redirect import WRITE_FLAGS, is_native, native
from .report import callers, is_users, module_of, report

NETWORK = {
    "socket.connect", "socket.sendto", "socket.sendmsg", "socket.getaddrinfo", "socket.gethostbyname",
    "socket.gethostbyaddr", "socket.getnameinfo", "syslog.syslog",
}  # fmt: skip
PROCESSES = {
    "subprocess.Popen", "os.system", "os.exec", "os.spawn", "os.posix_spawn", "os.fork", "os.forkpty",
    "os.startfile", "os.kill", "os.killpg", "_winapi.CreateProcess", "webbrowser.open",
}  # fmt: skip
# These start a program only to ask about the machine.
INQUIRERS = {
    "platform", "ctypes.util", "uuid", "matplotlib.font_manager", "numpy.testing._private.utils",
    "joblib.externals.loky.backend.context",
}  # fmt: skip

# For each event: how many of its first arguments are paths that change, and whether links are followed.
FILE_CHANGES = {
    "os.chflags": (1, True), "os.chmod": (1, True), "os.chown": (1, True), "os.utime": (1, True),
    "os.truncate": (1, True), "os.setxattr": (1, True), "os.removexattr": (1, True), "os.link": (2, True),
    "os.mkdir": (1, False), "os.remove": (1, False), "os.rmdir": (1, False), "os.rename": (2, False),
    "_winapi.CopyFile2": (2, True),
}  # fmt: skip

# Packages whose compiled code leaves files and sockets to Python, or is redirected by this package.
KNOWN_NATIVE = {
    "numpy", "pandas", "pyarrow", "scipy", "sklearn", "statsmodels", "numexpr", "bottleneck", "matplotlib", "PIL",
    "kiwisolver", "contourpy", "fontTools", "markupsafe", "yaml", "regex", "orjson", "ujson", "simplejson",
    "msgpack", "pydantic_core", "sqlalchemy", "greenlet", "charset_normalizer", "chardet", "python_calamine",
    "cramjam", "fastparquet", "zstandard", "lz4", "brotli", "_brotli", "psutil", "tomli", "wrapt", "lxml",
}  # fmt: skip
NATIVE_EXCEPTIONS = ("_dbm", "_gdbm", "_tkinter", "pyarrow._flight", "scipy.io._fast_matrix_market._fmm_core")


def fence(module: ModuleType, covers: Callable[[str], bool]) -> None:
    """Keep some of a module's names from the user's code, and leave them to libraries."""

    class Fenced(ModuleType):
        def __getattribute__(self, name: str) -> Any:
            if covers(name) and is_users(sys._getframe(1)):
                report.refuse(f"uses {module.__name__}.{name}, which can write files from native code")
            return super().__getattribute__(name)

    module.__class__ = Fenced


def is_open_for_writing(descriptor: int) -> bool:
    try:
        os.write(descriptor, b"")
    except OSError:
        return False
    return True


def refuse_process() -> None:
    for frame in callers():
        if module_of(frame) in INQUIRERS:
            return
        if is_users(frame):
            break
    report.refuse("starts or signals another process")


def check_native_module(name: str, file: str) -> None:
    is_standard = os.path.basename(os.path.dirname(file)) in ("lib-dynload", "DLLs")
    is_known = is_standard or name.partition(".")[0] in KNOWN_NATIVE or name.endswith("__mypyc")
    if name in NATIVE_EXCEPTIONS or not is_known:
        report.refuse(f"loads {name}, native code whose effects are unknown")


def install(overlay: Overlay) -> None:
    def check_change(path: Any, follow: bool) -> None:
        if isinstance(path, int):
            harmless = is_open_for_writing(path)  # then it was checked when it was opened
        else:
            with native():
                harmless = os.fspath(path) in STREAMS or overlay.holds(path, follow)
        if not harmless:
            report.refuse(f"changes {path} in a way that cannot be redirected")

    def audit(event: str, args: tuple[Any, ...]) -> None:
        if event == "open":
            if args[2] & WRITE_FLAGS and not isinstance(args[0], int):
                check_change(args[0], follow=True)
        elif event in FILE_CHANGES:
            count, follow = FILE_CHANGES[event]
            for path in args[:count]:
                check_change(path, follow)
        elif event == "os.symlink" and not is_native():
            report.refuse("makes a symbolic link")
        elif event == "sqlite3.connect" and not is_native():
            report.refuse("opens a database in a way that cannot be made read-only")
        elif event in NETWORK or (event == "socket.bind" and any(map(is_users, list(callers())[:2]))):
            report.refuse("uses the network")
        elif event in PROCESSES:
            refuse_process()
        elif event == "import" and args[1]:  # only an extension module comes with its file
            check_native_module(args[0], args[1])
        elif event == "ctypes.dlopen":
            caller = next(frame for frame in callers() if module_of(frame) != "ctypes")
            if is_users(caller):
                report.refuse("calls native code through ctypes")

    with contextlib.suppress(ImportError):
        fence(importlib.import_module("lxml.etree"), lambda name: not name.startswith("_"))
    with contextlib.suppress(ImportError):  # multiprocessing starts workers here, with no audit event
        spawner: Any = importlib.import_module("_posixsubprocess")
        fork_exec = spawner.fork_exec

        def checked_fork_exec(*args: Any) -> Any:
            refuse_process()
            return fork_exec(*args)

        spawner.fork_exec = checked_fork_exec
    sys.addaudithook(audit)
