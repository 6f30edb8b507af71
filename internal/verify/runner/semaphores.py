"""Lets multiprocessing work under Landlock, which must deny /dev/shm because the user may have files there."""

from __future__ import annotations

import ctypes
import importlib
import mmap
import os
from typing import Any

from .report import SHARED

native: Any = importlib.import_module("_multiprocessing")
libc = ctypes.CDLL(None, use_errno=True)
libc.mmap.restype = ctypes.c_void_p
libc.mmap.argtypes = [ctypes.c_void_p, ctypes.c_size_t, ctypes.c_int, ctypes.c_int, ctypes.c_int, ctypes.c_long]
SIZE = 256  # more than any sem_t
# For good, since the C library may not be asked to close a semaphore that it has not opened.
alive: list[Any] = []


def path_of(name: str) -> str:
    return str(SHARED / f"semaphore-{name.lstrip('/')}")


class SemLock(native.SemLock):
    """The same semaphore, in a mapped file of the sandbox."""

    name: str | None = None

    def __new__(cls, kind: int, value: int, maxvalue: int, name: str, unlink: bool) -> Any:
        with open(path_of(name), "xb") as file:
            file.write(bytes(SIZE))
        lock = cls._rebuild(0, kind, maxvalue, name)
        if libc.sem_init(ctypes.c_void_p(lock.handle), 1, value):
            raise ValueError(f"a semaphore cannot start at {value}")
        if unlink:
            sem_unlink(name)
            lock.name = None
        return lock

    @classmethod
    def _rebuild(cls, _: int, kind: int, maxvalue: int, name: str) -> Any:
        with open(path_of(name), "r+b") as file:
            # Python's own mmap would hold a descriptor for each lock.
            address = libc.mmap(None, SIZE, mmap.PROT_READ | mmap.PROT_WRITE, mmap.MAP_SHARED, file.fileno(), 0)
        if address == ctypes.c_void_p(-1).value:
            raise OSError(ctypes.get_errno(), "cannot map a semaphore")
        lock = super()._rebuild(address, kind, maxvalue, None)
        lock.name = name
        alive.append(lock)
        return lock


def sem_unlink(name: str) -> None:
    os.unlink(path_of(name))


def install() -> None:
    native.SemLock, native.sem_unlink = SemLock, sem_unlink
    # Shared arrays would go to /dev/shm too.
    importlib.import_module("multiprocessing.heap").Arena._dir_candidates = []
    os.environ.setdefault("JOBLIB_TEMP_FOLDER", str(SHARED))
