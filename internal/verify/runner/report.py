"""What one run tells the Go side, and how it stops a script that cannot be confined."""

from __future__ import annotations

import json
import os
import site
import sys
import sysconfig
from collections.abc import Iterator
from types import FrameType
from typing import Any, NoReturn

CELL_PREFIX = "<cell "
LIBRARIES = (
    os.path.dirname(__file__),
    *(sysconfig.get_path(name) for name in ("stdlib", "platstdlib", "purelib", "platlib")),
    *site.getsitepackages(),
    site.getusersitepackages(),
)


def callers() -> Iterator[FrameType]:
    """Yield the frames outside this package, innermost first."""
    frame: FrameType | None = sys._getframe(1)
    while frame:
        if frame.f_globals.get("__package__") != __package__:
            yield frame
        frame = frame.f_back


def module_of(frame: FrameType) -> str:
    return str(frame.f_globals.get("__name__"))


def is_users(frame: FrameType) -> bool:
    file = frame.f_code.co_filename
    return file.startswith(CELL_PREFIX) or not file.startswith(("<", *LIBRARIES))


def position(file: str, line: int | None) -> str:
    if file.startswith(CELL_PREFIX):
        return f"{report.script}:{file.strip('<>')}:{line}"
    return f"{file}:{line}"


class Report:
    def __init__(self) -> None:
        self.script = ""
        self.confined = True
        self.descriptor = -1
        self.fields: dict[str, Any] = {"Warnings": [], "Figures": []}

    def send(self) -> None:
        os.write(self.descriptor, json.dumps(self.fields).encode())

    def refuse(self, effect: str, where: str | None = None) -> None:
        """Stop the script, unless the user has lifted the confinement."""
        if self.confined:
            self.stop(effect, where)

    def stop(self, effect: str, where: str | None = None) -> NoReturn:
        lines = (position(f.f_code.co_filename, f.f_lineno) for f in callers() if is_users(f))
        self.fields["Refusal"] = {"Position": where or next(lines, self.script), "Effect": effect}
        self.send()
        os._exit(1)  # the script could catch an exception


report = Report()
