"""Stops a script, at its line, before an effect that the sandbox cannot hold or that could not be compared."""

from __future__ import annotations

import contextlib
import os
import sys
import threading
from typing import Any

from . import paths
from .report import callers, is_users, module_of, refuse, request, stop

NETWORK = {
    "socket.connect", "socket.sendto", "socket.sendmsg", "socket.getaddrinfo", "socket.gethostbyname",
    "socket.gethostbyaddr", "socket.getnameinfo", "syslog.syslog",
}  # fmt: skip
PROGRAMS = {
    "subprocess.Popen", "os.system", "os.exec", "os.spawn", "os.posix_spawn", "os.startfile", "_winapi.CreateProcess",
    "webbrowser.open",
}  # fmt: skip
# The parts of pools that start workers, which get this guard too, and talk to them. None of these runs a task.
POOLS = (
    "multiprocessing.util", "multiprocessing.popen_", "multiprocessing.forkserver", "multiprocessing.connection",
    "multiprocessing.resource_", "joblib.externals.loky.backend",
)  # fmt: skip
# These start a program only to ask about the machine.
INQUIRERS = ("platform", "ctypes.util", "uuid", "matplotlib.font_manager", "numpy.testing")

# For each event: whether links are followed, and the positions of each path that changes and of its folder descriptor.
FILE_CHANGES: dict[str, tuple[bool, dict[int, int | None]]] = {
    "os.chflags": (True, {0: None}), "os.chmod": (True, {0: 2}), "os.chown": (True, {0: 3}),
    "os.utime": (True, {0: 3}), "os.truncate": (True, {0: None}), "os.setxattr": (True, {0: None}),
    "os.removexattr": (True, {0: None}), "os.link": (True, {0: 2, 1: 3}), "os.symlink": (False, {1: 2}),
    "os.mkdir": (False, {0: 2}), "os.remove": (False, {0: 1}), "os.rmdir": (False, {0: 1}),
    "os.rename": (False, {0: 2, 1: 3}), "_winapi.CopyFile2": (True, {1: None}),
}  # fmt: skip
WRITE_FLAGS = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC | os.O_APPEND

# Where the kernel does not report connections, only compiled code that makes none may run.
OFFLINE_NATIVE = {
    "numpy", "pandas", "pyarrow", "scipy", "sklearn", "statsmodels", "numexpr", "bottleneck", "matplotlib", "PIL",
    "kiwisolver", "contourpy", "fontTools", "markupsafe", "yaml", "regex", "orjson", "ujson", "simplejson",
    "msgpack", "pydantic_core", "sqlalchemy", "greenlet", "charset_normalizer", "chardet", "python_calamine",
    "cramjam", "fastparquet", "zstandard", "lz4", "brotli", "_brotli", "psutil", "tomli", "wrapt", "lxml", "rpds",
}  # fmt: skip
ONLINE_ARROW = ("pyarrow._s3fs", "pyarrow._gcsfs", "pyarrow._azurefs", "pyarrow._hdfs", "pyarrow._flight")

thread = threading.local()


def comes_from(packages: tuple[str, ...]) -> bool:
    """Whether one of these is at work, with none of the user's code between it and us."""
    for frame in callers():
        if is_users(frame.f_code.co_filename):
            break
        if (module_of(frame) + ".").startswith(tuple(package + "." for package in packages)):
            return True
    return False


def is_called_by_pool() -> bool:
    modules = (module for frame in callers() if (module := module_of(frame)) != "subprocess")
    return next(modules, "").startswith(POOLS)


def check_program() -> None:
    if is_called_by_pool() or comes_from(INQUIRERS):
        return
    if not request["HoldsPrograms"]:
        stop("starts another program, from which this system cannot protect your files")
    refuse("starts another program", compared=not paths.TREE and request["WatchesNetwork"])


def check_native(event: str, args: tuple[Any, ...]) -> None:
    if event == "import" and args[1]:  # only an extension module comes with its file
        name = args[0]
        is_standard = os.path.basename(os.path.dirname(args[1])) in ("lib-dynload", "DLLs")
        is_offline = is_standard or name.partition(".")[0] in OFFLINE_NATIVE or name.endswith("__mypyc")
        if name in ONLINE_ARROW or not is_offline:
            refuse(f"loads {name}, native code that may use the network")
    elif event == "ctypes.dlopen":
        caller = next(frame for frame in callers() if module_of(frame) != "ctypes")
        if is_users(caller.f_code.co_filename):
            refuse("calls native code through ctypes, which may use the network")


def check(event: str, args: tuple[Any, ...]) -> None:
    if event == "open":
        paths.check_open(args[0], bool(args[2] & WRITE_FLAGS))
    elif event in FILE_CHANGES:
        follow, places = FILE_CHANGES[event]
        for place, folder in places.items():
            path = paths.resolve(args[place], folder and args[folder], follow)
            if not (event == "os.mkdir" and os.path.isdir(path)):
                paths.check_write(path)
    elif event in ("os.listdir", "os.scandir", "sqlite3.connect"):
        if "importlib" not in module_of(next(callers())):  # it lists each folder that may hold a module
            paths.check_read(paths.resolve(args[0] or os.curdir))
    elif event in NETWORK:
        is_to_worker = event == "socket.connect" and isinstance(args[1], str) and is_called_by_pool()
        is_connected = event == "socket.sendmsg" and args[1] is None  # and so checked already
        if not is_to_worker and not is_connected:
            refuse("uses the network")
    elif event in PROGRAMS:
        check_program()
    elif event in ("os.kill", "os.killpg"):
        if args[1] and args[0] != os.getpid() and not comes_from(("multiprocessing", "joblib")):
            refuse("signals another process")
    elif not request["WatchesNetwork"]:
        check_native(event, args)


def check_protection() -> None:
    """Make sure that the kernel denies us the real files. Opening one without writing leaves it as it is."""
    with contextlib.suppress(OSError):
        os.close(os.open(request["RealScript"], os.O_WRONLY))
        stop("lies where this system cannot protect your files")


def install() -> None:
    if paths.TREE:
        check_protection()
    events = {"open", "os.listdir", "os.scandir", "sqlite3.connect", "os.kill", "os.killpg", "import", "ctypes.dlopen"}
    events.update(FILE_CHANGES, NETWORK, PROGRAMS)

    def audit(event: str, args: tuple[Any, ...]) -> None:
        if event in events and not getattr(thread, "is_checking", False):
            thread.is_checking = True
            try:
                check(event, args)
            finally:
                thread.is_checking = False

    if not request["WatchesNetwork"] and not request["Unconfined"]:  # pyarrow loads these unasked, if it can
        sys.modules.update(dict.fromkeys(ONLINE_ARROW))  # type: ignore[arg-type]
    sys.addaudithook(audit)
