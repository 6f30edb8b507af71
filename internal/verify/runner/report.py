"""What the Go side asks of a run, and what the run tells it."""

from __future__ import annotations

import json
import os
import site
import sys
import sysconfig
from collections.abc import Iterator
from pathlib import Path
from types import FrameType
from typing import Any, NoReturn

CELL_PREFIX = "<cell "
SHARED = Path(__file__).parent.parent
LIBRARIES = (
    str(SHARED),
    *(sysconfig.get_path(name) for name in ("stdlib", "platstdlib", "purelib", "platlib")),
    *site.getsitepackages(),
    site.getusersitepackages(),
)

request: dict[str, Any] = json.loads((SHARED / "request.json").read_bytes())
fields: dict[str, Any] = {"Warnings": [], "OwnWarnings": [], "Displays": [], "Heap": id(object())}
noted: set[str] = set()


def callers() -> Iterator[FrameType]:
    """Yield the frames outside this package, innermost first."""
    frame: FrameType | None = sys._getframe(1)
    while frame:
        if frame.f_globals.get("__package__") != __package__:
            yield frame
        frame = frame.f_back


def module_of(frame: FrameType) -> str:
    return str(frame.f_globals.get("__name__"))


def is_users(file: str) -> bool:
    return file.startswith(CELL_PREFIX) or not (file.startswith(("<", *LIBRARIES)) or "site-packages" in file)


def position(file: str, line: int | None) -> str:
    if file.startswith(CELL_PREFIX):
        return f"{request['Name']}:{file.strip('<>')}:{line}"
    return f"{request['Name'] if file == request['Script'] else file}:{line}"


def peak_bytes() -> int:
    if sys.platform == "win32":
        return 0
    import resource

    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)


def append(name: str, value: Any) -> None:
    """Add a line in one write, since the script's workers may add theirs at the same time."""
    with open(SHARED / name, "ab", buffering=0) as file:
        file.write(json.dumps(value).encode() + b"\n")


def at_users_line(effect: str, where: str | None) -> dict[str, Any]:
    lines = (position(f.f_code.co_filename, f.f_lineno) for f in callers() if is_users(f.f_code.co_filename))
    return {"Position": where or next(lines, request["Name"]), "Action": effect}


def stop(effect: str, where: str | None = None, *, liftable: bool = False) -> NoReturn:
    append("refusal.json", {**at_users_line(effect, where), "Liftable": liftable})
    os._exit(1)  # the script could catch an exception


def refuse(effect: str, where: str | None = None, *, compared: bool = False) -> None:
    """Stop the script, unless the user has lifted the confinement."""
    if not request["Unconfined"]:
        stop(effect, where, liftable=True)
    if not compared and effect not in noted:
        noted.add(effect)
        append("uncompared.json", at_users_line(effect, where))
