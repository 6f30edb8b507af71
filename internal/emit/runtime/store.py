"""The stages of a batch run on disk: a folder of pickled partitions each, committed by one rename."""

import os
import pickle
import re
import shutil
import tempfile

import locket

from .partitions import Frame, Note
from .pickles import dump_exactly, load_exactly


def save_partition(part: Frame, path: str) -> None:
    with open(path, "wb") as file:
        dump_exactly(part, file)
        file.flush()
        os.fsync(file.fileno())


def load_partition(path: str) -> Frame:
    with open(path, "rb") as file:
        return load_exactly(file)


class Store:
    def __init__(self, folder: str) -> None:
        self.folder = os.path.abspath(folder)
        self.used: set[str] = set()
        os.makedirs(self.folder, mode=0o700, exist_ok=True)
        self.lock = locket.lock_file(os.path.join(self.folder, "lock"), timeout=0)
        try:
            self.lock.acquire()
        except locket.LockError:
            raise RuntimeError(f"another run is using {folder}") from None
        self.drop_unfinished()

    def close(self) -> None:
        self.drop_unfinished()
        self.lock.release()

    def scratch(self) -> str:
        return tempfile.mkdtemp(prefix="scratch-", dir=self.folder)

    def stage(self, key: str) -> str:
        self.used.add(f"stage-{key}")
        return os.path.join(self.folder, f"stage-{key}")

    def files(self, folder: str, count: int) -> list[str]:
        return [os.path.join(folder, f"part-{i:05}.pickle") for i in range(count)]

    def finished(self, key: str) -> list[Note] | None:
        """The notes of a stage that was committed and is still whole."""
        try:
            with open(os.path.join(self.stage(key), "notes.pickle"), "rb") as file:
                notes, sizes = pickle.load(file)
            return notes if sizes == list(map(os.path.getsize, self.files(self.stage(key), len(notes)))) else None
        except (OSError, EOFError, pickle.UnpicklingError):
            return None

    def begin(self, key: str, count: int) -> list[str]:
        for leftover in self.stage(key), self.stage(key) + ".partial":
            shutil.rmtree(leftover, ignore_errors=True)
        os.mkdir(self.stage(key) + ".partial")
        return self.files(self.stage(key) + ".partial", count)

    def commit(self, key: str, notes: list[Note]) -> None:
        partial = self.stage(key) + ".partial"
        with open(os.path.join(partial, "notes.pickle"), "wb") as file:
            pickle.dump((notes, list(map(os.path.getsize, self.files(partial, len(notes))))), file)
            file.flush()
            os.fsync(file.fileno())
        os.rename(partial, self.stage(key))

    def drop_unfinished(self) -> None:
        for name in os.listdir(self.folder):
            if re.fullmatch(r"scratch-.*|stage-[0-9a-f]{32}\.partial", name):
                shutil.rmtree(os.path.join(self.folder, name), ignore_errors=True)

    def drop_unused(self) -> None:
        for name in os.listdir(self.folder):
            if re.fullmatch(r"stage-[0-9a-f]{32}", name) and name not in self.used:
                shutil.rmtree(os.path.join(self.folder, name))
