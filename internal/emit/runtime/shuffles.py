"""A batch run's shuffle, through files."""

import itertools
import math
import os
import shutil
from typing import Any

import dask
import numpy as np
import pandas as pd

from .engine import Engine
from .partitions import Frame, stacked
from .pickles import load_exactly
from .ranges import parcels_of

# A smaller parcel costs more to cut and to join than a second trip through the disk does.
LEAST_PARCEL, MOST_RANGES_AT_ONCE = 2**17, 16


def save_parcels(
    part: pd.DataFrame, number: int, folder: str, keys: list[Any], bounds: pd.DataFrame, order: dict[str, Any]
) -> np.ndarray:
    """Write a partition's parcels to one file, and give the offsets between its ranges."""
    sizes = np.zeros(len(bounds) + 2, dtype="int64")
    with open(os.path.join(folder, str(number)), "wb") as file:
        for to, rows in parcels_of(part, number, keys, bounds, order):
            sizes[to + 1] = file.write(rows)
    return np.cumsum(sizes)


def load_parcels(folder: str, numbers: np.ndarray, offsets: np.ndarray) -> Frame:
    pieces = []
    for number, offset in zip(numbers, offsets):
        with open(os.path.join(folder, str(number)), "rb") as file:
            file.seek(offset)
            pieces.append(load_exactly(file))
    return stacked(pieces)


def dealt(engine: Engine, parts: list[Any], folder: str, limit: float, *by: Any) -> list[Any]:
    """Partitions that hold one range each, or a piece of about `limit` bytes of one. `by` is as in parcels_of."""
    os.mkdir(folder)
    save = dask.delayed(engine.task(save_parcels, folder, *by))
    offsets, loads = np.array(engine.compute([save(part, number) for number, part in enumerate(parts)])), []
    for starts, stops in itertools.pairwise(offsets.T):
        senders = np.flatnonzero(stops > starts)
        pieces = np.cumsum((stops - starts)[senders]) // limit
        for numbers in np.split(senders, np.flatnonzero(np.diff(pieces)) + 1):
            loads.append(dask.delayed(engine.task(load_parcels, folder, numbers, starts[numbers]))())
    return loads


def shuffle_on_disk(
    engine: Engine, parts: list[Any], size: float, folder: str, keys: list[Any], bounds: pd.DataFrame, order: Any
) -> list[Any]:
    """One partition for each range. Where there are many, the rows first go to a few wide ones."""
    first, count = os.path.join(folder, "wide"), len(bounds) + 1
    if count > MOST_RANGES_AT_ONCE and size / (len(parts) * count) < LEAST_PARCEL:
        step = math.isqrt(count)
        wide = bounds.iloc[step - 1 :: step].reset_index(drop=True)
        parts = dealt(engine, parts, first, engine.slice_bytes, keys, wide, order)
    parts = dealt(engine, parts, os.path.join(folder, "narrow"), math.inf, keys, bounds, order)
    shutil.rmtree(first, ignore_errors=True)
    return parts
