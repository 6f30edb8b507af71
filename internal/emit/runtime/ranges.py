"""Deals rows out by ranges of their keys, so that equal keys meet and the partitions are in key order."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from .partitions import Frame, Indivisible, columns_of, stacked
from .pickles import from_bytes, to_bytes

SAMPLES_PER_RANGE = 50
PARCELS = pd.DataFrame(
    {"to": pd.Series(dtype="int64"), "from": pd.Series(dtype="int64"), "rows": pd.Series(dtype=object)}
)


def listed(keys: Any) -> list[Any]:
    return keys if isinstance(keys, list) else [keys]


def keys_of(part: pd.DataFrame, keys: list[Any]) -> pd.DataFrame:
    """The named columns or levels. None stands for labels of one level."""
    level = part.index.get_level_values
    values = [part.index if key is None else part[key] if key in part.columns else level(key) for key in keys]
    return pd.DataFrame({i: pd.Series(each.array, dtype=each.dtype) for i, each in enumerate(values)})


def orderable(keys: pd.DataFrame) -> pd.DataFrame:
    for key in columns_of(keys):
        if key.dtype == object and pd.api.types.infer_dtype(key.dropna()) not in ("string", "date", "empty"):
            raise Indivisible("its keys are of kinds that cannot be ordered")
    return keys


def sample_keys(part: pd.DataFrame, keys: list[Any], stride: int) -> pd.DataFrame:
    found = orderable(keys_of(part, keys))
    return stacked([found.iloc[::stride], found.dropna().iloc[:1]])


def bounds_of(samples: list[pd.DataFrame], count: int, order: dict[str, Any]) -> pd.DataFrame:
    """The first key of each range but the first. Every range has a row with no null key."""
    keys = orderable(stacked(samples)).dropna()
    keys = keys.sort_values(list(keys.columns), **order, ignore_index=True)
    places = [0, *(len(keys) * i // count for i in range(1, count))] if len(keys) else []
    return keys.iloc[places].drop_duplicates().iloc[1:].reset_index(drop=True)


def destinations(keys: pd.DataFrame, bounds: pd.DataFrame, order: dict[str, Any]) -> np.ndarray:
    if not order and keys.shape[1] == 1 and str(keys[0].dtype) == str(bounds[0].dtype) == "int64":
        return np.searchsorted(bounds[0].to_numpy(), keys[0].to_numpy(), side="right")
    both = stacked([bounds, keys]).reset_index(drop=True)
    ranked = both.sort_values(list(both.columns), **order, kind="stable").index.to_numpy()
    ranges = np.empty(len(both), dtype="int64")
    ranges[ranked] = np.cumsum(ranked < len(bounds))
    return ranges[len(bounds) :]


def parcels_of(
    part: pd.DataFrame, number: int, keys: list[Any], bounds: pd.DataFrame, order: dict[str, Any]
) -> Iterator[tuple[int, bytes]]:
    """The rows for each range in turn. The first partition has a parcel for all, so that each gets the columns."""
    to = destinations(keys_of(part, keys), bounds, order)
    sizes = np.bincount(to, minlength=len(bounds) + 1)
    ends, rows = np.cumsum(sizes), np.argsort(to.astype(np.min_scalar_type(len(bounds))), kind="stable")
    for i in range(len(sizes)) if number == 0 else np.flatnonzero(sizes).tolist():
        yield i, to_bytes(trimmed(part.take(rows[ends[i] - sizes[i] : ends[i]])))


def pack(part: pd.DataFrame, number: int, keys: list[Any], bounds: pd.DataFrame, order: dict[str, Any]) -> pd.DataFrame:
    """Dask's shuffle would cast rows to its own idea of their dtypes, but not bytes."""
    parcels = dict(parcels_of(part, number, keys, bounds, order))
    packed = pd.DataFrame({"to": list(parcels), "from": number, "rows": list(parcels.values())})
    return packed.astype(PARCELS.dtypes)


def trimmed(part: Frame) -> Frame:
    return part.set_axis(part.index.remove_unused_levels()) if isinstance(part.index, pd.MultiIndex) else part


def unpack(parcels: pd.DataFrame) -> Frame:
    """The rows of one range, in the order that they had."""
    return stacked([from_bytes(rows) for rows in parcels.sort_values("from")["rows"]])
