"""Stops a script at a path for which the sandbox has no true view.

The kernel denies such a write anyway. But the script could catch that error, and its output would go uncompared.
"""

from __future__ import annotations

import os
import stat
from pathlib import Path
from typing import Any

from .report import SHARED, request, stop

STREAMS = {os.devnull, "/dev/stdin", "/dev/stdout", "/dev/stderr", "/dev/fd/1", "/dev/fd/2"}
TREE = request["Tree"]  # empty for an overlay


def within(path: str, folder: str) -> bool:
    return path == folder or path.startswith(folder + os.sep)


def resolve(path: Any, folder: int | None = None, follow: bool = True) -> str:
    """The absolute name of a path, which may be a descriptor or be relative to one."""
    path = f"/dev/fd/{path}" if isinstance(path, int) else os.fsdecode(path)
    if folder is not None and folder >= 0:
        path = os.path.join(f"/dev/fd/{folder}", path)
    if follow:
        return os.path.realpath(path)
    above, last = os.path.split(path)
    return os.path.normpath(os.path.join(os.path.realpath(above), last))


def status(path: str) -> os.stat_result | None:
    try:
        return os.lstat(path)
    except OSError:
        return None


def is_foreign(path: str) -> bool:
    """Whether the user may write a path that an overlay without root's rights cannot copy up."""
    found = [(part, info) for part in (Path(path), *Path(path).parents) if (info := status(str(part)))]
    owners = {(info.st_uid, info.st_gid) for _, info in found}
    return os.getuid() != 0 and os.access(found[0][0], os.W_OK) and owners != {(os.getuid(), os.getgid())}


def check_write(path: str) -> None:
    # Compiled code is a cache that its writers do without. macOS does not tell what a descriptor stands for.
    if within(path, str(SHARED)) or "__pycache__" in path or path.startswith(("/dev/fd/", "/proc/")):
        return
    if TREE and not within(path, TREE):
        stop(f"changes {path}, of which verify has no copy on this system")
    if TREE or within(path, "/dev/shm"):  # which has an overlay, though /dev has none
        return
    if any(within(path, top) for top in request["ReadOnly"]) or is_foreign(path):
        stop(f"changes {path}, which no overlay can cover")


def check_read(path: str) -> None:
    """In a copy, an absolute path leads to the real file, which lacks what the script has done to it."""
    if not TREE or within(path, TREE):
        return
    drive, rest = os.path.splitdrive(path)
    copy = os.path.realpath(TREE + os.sep + drive.rstrip(":") + rest)
    in_project = any(within(path, top) for top in request["Folders"] or []) and not within(path, str(SHARED))
    if not within(copy, TREE) or not (in_project or os.path.isdir(os.path.dirname(copy))):
        return
    if os.path.isdir(path) and os.path.isdir(copy):
        is_stale = in_project and {*os.listdir(path)} != {*os.listdir(copy)}
    else:
        real, own = (info and (info.st_size, info.st_mtime_ns) for info in (status(path), status(copy)))
        is_stale = real != own
    if is_stale:
        stop(f"reads {path} by its real path, though verify has put its changes in a copy")


def check_open(name: Any, writes: bool) -> None:
    if isinstance(name, int) or os.fsdecode(name) in STREAMS:
        return
    path = resolve(name)
    mode = info.st_mode if (info := status(path)) else 0
    if stat.S_ISFIFO(mode) or writes and (stat.S_ISCHR(mode) or stat.S_ISBLK(mode)):
        stop(f"opens the device or pipe {path}")
    check_write(path) if writes else check_read(path)
