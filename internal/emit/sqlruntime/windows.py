"""SQL's window functions, on the rows in their window's order."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from .arithmetic import exact_sum
from .columns import to_arrow, to_series

Key = tuple[str, bool, bool]  # a column, whether it descends, and whether its nulls come first
Bounds = tuple[np.ndarray, np.ndarray]  # for each row, the first row of a range and the one after its last


def ranks_of(column: pd.Series, descending: bool = False, nulls_first: bool = False) -> np.ndarray:
    codes, values = pd.factorize(column, sort=True)
    return np.where(codes < 0, -1 if nulls_first else len(values), len(values) - 1 - codes if descending else codes)


def runs_of(keys: Sequence[np.ndarray], count: int) -> tuple[np.ndarray, np.ndarray]:
    """The number of each row's run of equal keys, and the edges of the runs."""
    starts = np.arange(count) == 0
    for key in keys:
        starts[1:] |= key[1:] != key[:-1]
    return np.cumsum(starts) - 1, np.append(np.flatnonzero(starts), count)


def range_bound(column: pd.Series, key: Key, parts: np.ndarray, offset: Any, side: Any) -> np.ndarray:
    """Where each row's value plus an offset falls in its partition."""
    known = column.notna().to_numpy()
    array = to_arrow(column)
    values = (array if column.dtype.kind == "f" else array.cast("int64")).fill_null(0).to_numpy(zero_copy_only=False)
    values = -values if key[1] else values
    steps, codes = np.unique(np.concatenate([values, values + offset]), return_inverse=True)
    places = np.where(np.tile(known, 2), codes, -1 if key[2] else len(steps)) + np.tile(parts, 2) * (len(steps) + 2)
    return np.searchsorted(places[: len(parts)], places[len(parts) :], side=side)


def reduced(values: np.ndarray, combine: np.ufunc, neutral: Any, bounds: Bounds, parts: np.ndarray) -> np.ndarray:
    """Combine the values of each range. Differences of running sums would lose the digits of small values."""
    start, stop = bounds
    result, size = np.full(len(values), neutral, dtype=values.dtype), stop - start
    if (start == np.searchsorted(parts, parts)).all() and np.isfinite(values).all():
        groups = pd.Series(values).groupby(parts)
        running = {"add": groups.cumsum, "minimum": groups.cummin, "maximum": groups.cummax}[combine.__name__]()
        return np.where(size > 0, running.to_numpy()[stop - 1], result)
    start, width = start.copy(), 1
    while width <= size.max(initial=0):  # values[i] stands for the `width` rows from i on
        takes = size & width != 0
        result[takes] = combine(result[takes], values[start[takes]])
        start[takes] += width
        values, width = combine(values[:-width], values[width:]), 2 * width
    return result


def variances(column: pd.Series, bounds: Bounds) -> np.ndarray:
    """As `reduced` does, with the count, the mean and the squares about it. Sums of squares would cancel."""

    def combine(a: np.ndarray, b: np.ndarray) -> np.ndarray:
        count, step = a[0] + b[0], b[1] - a[1]
        share = b[0] / np.maximum(count, 1)
        return np.array([count, a[1] + step * share, a[2] + b[2] + step * (a[0] * share) * step])

    start, size, width = bounds[0].copy(), bounds[1] - bounds[0], 1
    values = np.array([column.notna(), column.fillna(0), np.zeros(len(column))], dtype="float64")
    result = np.zeros_like(values)
    with np.errstate(all="ignore"):
        while width <= size.max(initial=0):
            takes = size & width != 0
            result[:, takes] = combine(result[:, takes], values[:, start[takes]])
            start[takes] += width
            values, width = combine(values[:, :-width], values[:, width:]), 2 * width
        return np.where(result[0] > 1, result[2] / (result[0] - 1), np.nan)


def in_frames(function: str, column: pd.Series, bounds: Bounds, parts: np.ndarray) -> Any:
    array, seen = to_arrow(column), np.append(0, np.cumsum(column.notna().to_numpy()))
    counts = seen[bounds[1]] - seen[bounds[0]]
    if function == "count":
        return pa.array(counts)
    if function == "sum":
        values = array.fill_null(0).to_numpy(zero_copy_only=False)
        with np.errstate(all="ignore"):
            totals = reduced(values, np.add, 0, bounds, parts)
        if values.dtype.kind == "i":
            exact_sum(pd.Series(totals), pd.Series(reduced(values.astype("float64"), np.add, 0, bounds, parts)))
        return pa.array(totals, mask=counts == 0)
    ranks = ranks_of(column, descending=function == "max")
    best = reduced(ranks, np.minimum, len(ranks), bounds, parts)
    holders = np.zeros(len(ranks) + 1, dtype="int64")
    holders[ranks] = np.arange(len(ranks))
    return array.take(pa.array(holders[best], mask=counts == 0))


def tiles(place: np.ndarray, size: np.ndarray, count: int) -> np.ndarray:
    small, extra = np.divmod(size, count)
    in_large = extra * (small + 1)
    return np.where(place < in_large, place // (small + 1), extra + (place - in_large) // np.maximum(small, 1)) + 1


def over(
    frame: pd.DataFrame,
    function: str,
    args: Sequence[str] = (),
    count: int = 0,
    by: Sequence[str] = (),
    order: Sequence[Key] = (),
    within: tuple[str, Any, Any] = ("range", None, None),
) -> pd.Series:
    keys = [pd.factorize(frame[name])[0] for name in by] + [ranks_of(frame[key[0]], *key[1:]) for key in order]
    sorting = np.lexsort(keys[::-1]) if keys else np.arange(len(frame))
    keys, here = [key[sorting] for key in keys], np.arange(len(frame))
    columns = [frame[name].take(sorting) for name in args]
    (parts, edges), (peers, peer_edges) = runs_of(keys[: len(by)], len(frame)), runs_of(keys, len(frame))
    first, end = edges[parts], edges[parts + 1]

    def bound(offset: Any, after: int) -> np.ndarray:
        if offset is None:
            return end if after else first
        if within[0] == "rows":
            return here + offset + after
        if within[0] == "groups" or offset == 0:
            return peer_edges[np.clip(peers + int(offset) + after, 0, len(peer_edges) - 1)]
        return range_bound(frame[order[0][0]].take(sorting), order[0], parts, offset, "right" if after else "left")

    def picked(places: np.ndarray, found: np.ndarray) -> Any:
        values = to_arrow(columns[0]).take(pa.array(places, mask=~found))
        return pc.if_else(found, values, to_arrow(columns[1])) if len(columns) > 1 else values

    start = np.clip(bound(within[1], 0), first, end)
    stop = np.clip(bound(within[2], 1), start, end)
    plain = {
        "row_number": lambda: here - first + 1,
        "rank": lambda: peer_edges[peers] - first + 1,
        "dense_rank": lambda: peers - peers[first] + 1,
        "percent_rank": lambda: (peer_edges[peers] - first) / np.maximum(end - first - 1, 1),
        "cume_dist": lambda: (peer_edges[peers + 1] - first) / (end - first),
        "ntile": lambda: tiles(here - first, end - first, count),
        "lag": lambda: picked(here - count, (here - count >= first) & (here - count < end)),
        "nth_value": lambda: picked(start + count - 1, start + count <= stop),
        "var": lambda: variances(columns[0], (start, stop)),
        "last_value": lambda: picked(stop - 1, start < stop),
    }
    result = plain[function]() if function in plain else in_frames(function, columns[0], (start, stop), parts)
    back = np.empty_like(here)
    back[sorting] = here
    result = pa.array(result) if isinstance(result, np.ndarray) else result
    return to_series(result.take(back), frame.index, required=not args or function == "count")
