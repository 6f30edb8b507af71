"""Collects reader calls, with what pandas loads for each, for the catalog's tests."""

import contextlib
import datetime
import sqlite3
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

DTYPE_KINDS = {"i": "int", "u": "int", "f": "float", "b": "bool", "M": "time", "m": "duration"}
OBJECT_KINDS = {str: "text", bool: "bool", datetime.date: "date", np.ndarray: "list"}


def kind_of(values: Any) -> str:
    if isinstance(values.dtype, pd.CategoricalDtype):
        return "category"
    if isinstance(values.dtype, pd.StringDtype):
        return "text"
    kinds = {OBJECT_KINDS.get(type(value), "unknown") for value in values.dropna()}
    if kinds != {"date"} and values.dtype.kind in DTYPE_KINDS:
        return DTYPE_KINDS[values.dtype.kind]
    return kinds.pop() if len(kinds) == 1 else "unknown"


def describe(label: object, values: Any) -> dict[str, object]:
    kind, dtype, zone = kind_of(values), str(values.dtype), ""
    if isinstance(values.dtype, pd.DatetimeTZDtype):
        dtype, zone = f"datetime64[{values.dtype.unit}]", str(values.dtype.tz)
    return {
        "name": "" if label is None else str(label),
        "numbered": label is not None and not isinstance(label, str),
        "kind": kind,
        "dtype": "str" if kind == "text" and dtype == "object" else dtype,
        "zone": zone,
        "element": kind_of(values.dtype.categories) if kind == "category" else "unknown",
        "nulls": bool(values.isna().any()),
    }


def misprunes(frame: Any, path: Path, options: dict[str, Any]) -> bool:
    kept = list(frame.columns[-1:])
    try:
        if "on_bad_lines" in options:  # such a reader never gets usecols
            if options.get("engine", "c") != "c" or len(options.get("sep") or ",,") > 1:
                return False  # only the C parser is asked to skip columns
            skipped = pd.read_csv(path, dtype=dict.fromkeys(frame.columns[:-1], "S1"), **options)
            return not skipped[kept].equals(frame[kept])
        return not pd.read_csv(path, usecols=kept, **options).equals(frame[kept])
    except (ValueError, LookupError):
        return True


def load(format_name: str, path: Path, query: str, options: dict[str, Any]) -> dict[str, object]:
    if format_name == "sqlite":
        with contextlib.closing(sqlite3.connect(path)) as connection:
            frame = pd.read_sql(query, connection, **options)
    else:
        frame = getattr(pd, f"read_{format_name}")(path, **options)
    ranged = isinstance(frame.index, pd.RangeIndex)
    levels = [] if ranged else [frame.index.get_level_values(i) for i in range(frame.index.nlevels)]
    return {
        "columns": [describe(label, values) for label, values in frame.items()],
        "index": [describe(level.name, level) for level in levels],
        "rangeName": frame.index.name if ranged else None,
        "misprunes": format_name == "csv" and misprunes(frame, path, options),
    }


class Suite:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.cases: list[dict[str, object]] = []

    def path(self, suffix: str) -> Path:
        return self.folder / f"{len(self.cases)}{suffix}"

    def add(self, name: str, format_name: str, path: Path, want: str, query: str = "", **options: Any) -> None:
        """`want` is the catalog's answer as `summary` in pandas_test.go spells it, or "" for any true answer."""
        try:
            loaded = load(format_name, path, query, options)
        except Exception:
            if want and not want.startswith("error: ") and "irregular" not in want:
                raise
            loaded = None
        source = {"format": format_name, "path": str(path), "query": query, "options": options}
        self.cases.append({"name": name, "source": source, "want": want, "loaded": loaded})
