"""What the unfinished runs of a script have added to files and tables, so that resuming adds nothing twice."""

import contextlib
import os
import pickle
from collections.abc import Callable
from typing import Any, NamedTuple


class Addition(NamedTuple):
    # The file, the folder or the table that has gained something.
    place: Any
    # The length of that file or table afterwards, or the name of the folder's new file.
    end: Any
    # The number of bytes, or a digest of the rows or of the new file.
    content: Any


class Journal:
    """An addition is noted before it is published, so it counts only if its place still shows it."""

    def __init__(self, path: str | None) -> None:
        self.path = path
        self.noted: list[Addition] = []
        if path and os.path.exists(path):
            with open(path, "rb") as file, contextlib.suppress(EOFError, pickle.UnpicklingError):
                while True:
                    self.noted += [Addition(*each) for each in pickle.load(file)]
        self.earlier = list(self.noted)

    def claim(self, place: Any, same: Callable[[Addition], bool]) -> bool:
        """Whether an earlier run made this addition. Each of theirs stands for one of ours."""
        found = next((each for each in self.earlier if each.place == place and same(each)), None)
        if found:
            self.earlier.remove(found)
        return found is not None

    def forget(self, place: Any) -> None:
        """This run replaces the place, and so drops what was added."""
        self.earlier = [each for each in self.earlier if each.place != place]

    def note(self, additions: list[Addition]) -> None:
        if self.path and additions:
            self.noted += additions
            with open(self.path + ".partial", "wb") as file:
                pickle.dump(list(map(tuple, self.noted)), file)
                file.flush()
                os.fsync(file.fileno())
            os.replace(self.path + ".partial", self.path)

    def add(self, addition: Addition) -> None:
        """Note what has been published already, at a cost that a loop can bear."""
        if self.path:
            self.noted.append(addition)
            with open(self.path, "ab") as file:
                pickle.dump([tuple(addition)], file)

    def clear(self) -> None:
        if self.path and self.noted:
            os.remove(self.path)
