"""A file that is written beside its final place, and gets its name by one rename."""

import contextlib
import functools
import glob
import itertools
import os
import shutil
import tempfile
from typing import Any

import locket

from .fingerprints import file_digest, file_state
from .journal import Addition, Journal


def private_folder(final: str) -> tuple[str, Any]:
    """A new folder and its lock. Any such folder that is not locked is a killed run's, and goes."""
    parent, name = os.path.split(final)
    prefix = f".{name[:40]}.magicpush-"
    for leftover in glob.glob(glob.escape(os.path.join(parent, prefix)) + "*"):
        with contextlib.suppress(locket.LockError, OSError), locket.lock_file(lock_in(leftover), timeout=0):
            shutil.rmtree(leftover, ignore_errors=True)
    while True:  # another run may take the new folder for a leftover, until it is locked
        folder = tempfile.mkdtemp(prefix=prefix, dir=parent)
        lock = locket.lock_file(lock_in(folder))
        with contextlib.suppress(FileNotFoundError):
            lock.acquire()
            os.stat(lock_in(folder))
            return folder, lock


def lock_in(folder: str) -> str:
    return os.path.join(folder, ".magicpush-lock")


def state_of(path: str) -> tuple[Any, ...] | None:
    return file_state(path) if os.path.isfile(path) else None


def size_or_zero(path: str) -> int:
    return os.path.getsize(path) if os.path.isfile(path) else 0


def piece_digest(path: str, start: int, size: int) -> str:
    """Leaves out the time with which a gzip member starts."""
    with open(path, "rb") as file:
        file.seek(start)
        stamp = 8 if size > 8 and file.read(3) == b"\x1f\x8b\x08" else 0
    return file_digest(path, start + stamp, start + size)


def repeats_append(journal: Journal, final: str, path: str, start: int, own: int) -> bool:
    """Whether an unfinished run has appended the bytes from `start` on. This run's own bytes begin at `own`."""
    size = size_or_zero(path) - start

    def same(earlier: Addition) -> bool:
        fits = size <= earlier.content and earlier.end <= own
        return fits and piece_digest(path, earlier.end - size, size) == piece_digest(path, start, size)

    return size > 0 and journal.claim(final, same)


def flush(path: str) -> None:
    with open(path, "r+b") as file:
        os.fsync(file.fileno())


class Draft:
    def __init__(self, final: str, name: str, journal: Journal) -> None:
        self.final, self.journal = final, journal
        self.folder, self.lock = private_folder(final)
        self.path = os.path.join(self.folder, name)  # the name decides the format
        # A draft that only extends its file starts from a copy. These are the file's state and size then.
        self.extends, self.start = False, 0
        self.base: tuple[Any, ...] | None = None
        self.appended: list[int] = []

    def copy_final(self) -> None:
        self.extends, self.base = True, state_of(self.final)
        if self.base:
            shutil.copyfile(self.final, self.path)
        self.start = size_or_zero(self.path)

    def note_append(self, start: int) -> None:
        """Keep the bytes from `start` on, unless an unfinished run has put them in the file already."""
        size = size_or_zero(self.path) - start
        if repeats_append(self.journal, self.final, self.path, start, self.start):
            os.truncate(self.path, start)
        elif size > 0:
            self.appended.append(size)

    def rebase(self) -> None:
        """Put this run's bytes after those that another has appended meanwhile."""
        if self.final.lower().endswith((".zip", ".tar")):
            raise RuntimeError(f"{self.final} changed while the program ran")
        with tempfile.TemporaryFile(dir=self.folder) as ours:
            with open(self.path, "r+b") as draft:
                draft.seek(self.start)
                shutil.copyfileobj(draft, ours)
                draft.truncate(0)
            self.copy_final()
            ours.seek(0)
            with open(self.path, "ab") as draft:
                shutil.copyfileobj(ours, draft)

    def publish(self) -> None:
        while self.extends and state_of(self.final) != self.base:
            self.rebase()
            self.prepare()
        move_into_place(self.path, self.final)

    def prepare(self) -> None:
        """Do all that is slow or needs room on the disk."""
        if os.path.isdir(self.path):
            self.note_new_files()
            return
        flush(self.path)
        if self.extends:
            pieces = zip(itertools.accumulate(self.appended), self.appended)
            self.journal.note([Addition(self.final, self.start + end, size) for end, size in pieces])

    def note_new_files(self) -> None:
        """A partitioned Parquet table gains files with random names, which is a way to append."""
        additions = []
        for folder, _, names in os.walk(self.path):
            place = os.path.normpath(os.path.join(self.final, os.path.relpath(folder, self.path)))
            for name in names:
                file = os.path.join(folder, name)
                ours = Addition(place, name, file_digest(file))
                if self.journal.claim(place, functools.partial(has_file, ours.content)):
                    os.remove(file)
                else:
                    flush(file)
                    additions.append(ours)
        self.journal.note(additions)

    def close(self) -> None:
        self.lock.release()  # Windows removes no open file
        shutil.rmtree(self.folder, ignore_errors=True)


def has_file(digest: str, earlier: Addition) -> bool:
    return earlier.content == digest and os.path.exists(os.path.join(earlier.place, earlier.end))


def move_into_place(draft: str, final: str) -> None:
    if os.path.isdir(draft) and os.path.isdir(final):
        for name in os.listdir(draft):
            move_into_place(os.path.join(draft, name), os.path.join(final, name))
        return
    if os.path.isfile(final):
        shutil.copymode(final, draft)
    os.replace(draft, final)
