"""Reads JSON lines in blocks, where the blocks give what pandas gives for the whole file.

pandas converts a column only if all its values allow that. So blocks that agree on a dtype have that of the whole.
"""

import io
import json
import re
from typing import Any

import numpy as np
import pandas as pd
from dask.utils import SerializableLock
from fsspec.utils import read_block

from .engine import Engine
from .fingerprints import file_state
from .partitions import Indivisible
from .readers import check_unchanged
from .whole_files import as_parsed
from .writers import COMPRESSED

# read_json swaps the process's warning filters as it tries dates, so two threads would leak each other's warnings.
JSON_TURN = SerializableLock()


def read_json_block(start: int, length: int, state: Any) -> pd.DataFrame:
    check_unchanged(state)
    with open(state[0], "rb") as file:
        text = read_block(file, start, length, delimiter=b"\n")
    with JSON_TURN:
        part = pd.read_json(io.BytesIO(text), lines=True)
    # Each block guesses the format of its dates by itself, and only ISO 8601 reads the same under every guess.
    for name, column in part.items():
        if column.dtype.kind == "M":
            key = json.dumps(name).encode()
            iso = re.findall(re.escape(key) + rb': ?"\d{4}-(?:0[1-9]|1[0-2])-\d\d[ T"]', text)
            if column.hasnans or not len(iso) == text.count(key) == len(part):
                raise Indivisible(f"all its rows decide how {name} is read as a date")
    return part


def joined_field(name: Any, pieces: list[pd.Series]) -> pd.Series:
    if not isinstance(name, str) or len({str(piece.dtype) for piece in pieces}) > 1:
        raise Indivisible(f"its blocks do not agree on the column {name}")
    column = pd.concat(pieces, ignore_index=True)
    if column.dtype.kind in "iu" and not column.between(-(2**53), 2**53).all():
        raise Indivisible(f"a float in another block would round the ints of {name}")
    if column.dtype == object:
        cells = column.to_numpy(copy=True)
        # A missing key gives the very object, which a worker cannot send.
        cells[[i for i in np.flatnonzero(pd.isna(cells)) if cells[i] is not None]] = np.nan
        return pd.Series(cells, dtype=object)
    if type(column.array) is pd.arrays.ArrowStringArray:
        return pd.Series(as_parsed(column.array, len(column)))
    return column


def read_whole_json(engine: Engine, path: str, options: dict[str, Any]) -> pd.DataFrame:
    """May raise Indivisible."""
    usual = {"lines": True, "orient": "records", "encoding": "utf-8"}
    if not options.get("lines") or usual | options != usual or path.lower().endswith(COMPRESSED):
        raise Indivisible("it is not read as plain lines")
    state = file_state(path)
    # The parser needs several times the size of its text.
    length = state[1] // engine.partitions_for(4 * state[1]) + 1
    blocks = [(start, length) for start in range(0, state[1], length)]
    stage = engine.stage(engine.key("read_json", state, length), engine.task(read_json_block, state), lambda: blocks)
    for note in stage.notes:
        if note["failure"]:
            raise Indivisible(note["failure"])
    parts = [part for part in engine.compute(stage.parts) if len(part)]
    names = parts[0].columns
    if not all(part.columns.equals(names) for part in parts):
        raise Indivisible("its blocks have different keys")
    rows = pd.DataFrame({name: joined_field(name, [part.pop(name) for part in parts]) for name in names})
    rows.columns = names
    if not isinstance(parts[0].index, pd.RangeIndex):
        rows.index = pd.Index(np.arange(len(rows)))
    return rows
