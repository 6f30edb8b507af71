"""Merges slices of a partition's rows, so that no result is much larger than a partition."""

from typing import Any

import numpy as np
import pandas as pd

from .partitions import describe
from .ranges import keys_of, listed

Keys = list[Any]  # of one side; a cross join has none
IN_SLICE = "__in slice"


def merge_rows(left: pd.DataFrame, right: pd.DataFrame, options: dict[str, Any]) -> pd.DataFrame:
    """`using` is a function that stands in for DataFrame.merge."""
    options = dict(options)
    return options.pop("using", pd.DataFrame.merge)(left, right, **options)


def merge_keys(left: pd.DataFrame, right: pd.DataFrame, options: dict[str, Any]) -> list[Keys]:
    if options.get("how") == "cross":
        return [[], []]
    shared = options.get("on", [name for name in left.columns if name in right.columns])
    sides = "left", "right"
    return [[None] if f"{side}_index" in options else listed(options.get(f"{side}_on", shared)) for side in sides]


def key_numbers(*sides: tuple[pd.DataFrame, Keys]) -> np.ndarray:
    """A number for each row of the sides in turn, which is the same for equal keys."""
    keys = [keys_of(part, names) for part, names in sides]
    if keys[0].columns.empty:
        return np.zeros(sum(len(part) for part, _ in sides), dtype="int64")
    if any(str(own) != str(first) for side in keys for own, first in zip(side.dtypes, keys[0].dtypes)):
        keys = [side.astype(object) for side in keys]  # concat would warn of a column of nulls
    both = pd.concat(keys, ignore_index=True)
    return both.groupby(list(both.columns), sort=False, observed=True, dropna=False).ngroup().to_numpy()


def distinct(part: pd.DataFrame, keys: Keys) -> bool:
    """Whether one key of ints tells the rows apart. For sorted ones, pandas needs no hash table to say so."""
    return any(key.dtype == "int64" and pd.Index(key).is_unique for _, key in keys_of(part, keys[:1]).items())


def most_matches(part: pd.DataFrame, keys: Keys) -> pd.Series:
    """The most rows that one key has, and the number of all rows."""
    most = 1 if not len(part) or distinct(part, keys) else np.bincount(key_numbers((part, keys))).max()
    return pd.Series([most, len(part)])


def slice_starts(part: pd.DataFrame, other: pd.DataFrame, keys: list[Keys], pads: bool, limit: int) -> pd.Series:
    """The first row of each slice of `part` whose result takes about `limit` bytes."""
    if not len(part) or not len(other):
        return pd.Series([0])
    width = sum(describe(side)["bytes"] / len(side) for side in (part, other))
    if (len(part) + len(other)) * width < 4 * limit and (distinct(part, keys[0]) or distinct(other, keys[1])):
        return pd.Series([0])
    numbers = key_numbers((part, keys[0]), (other, keys[1]))
    matches = np.bincount(numbers[len(part) :], minlength=len(numbers))[numbers[: len(part)]]
    ends = np.cumsum(np.maximum(matches, pads)) * width
    count = min(round(ends[-1] / limit), len(part))
    starts = np.searchsorted(ends, ends[-1] * np.arange(1, count) / max(count, 1), side="right")
    return pd.Series(np.unique([0, *starts]))


def merge_slice(
    left: pd.DataFrame, right: pd.DataFrame, number: int, starts: list[int], side: int, options: dict[str, Any]
) -> pd.DataFrame:
    """Merge one slice of a side. `starts` has those of all partitions, and each partition's begin with 0."""
    pair = [left, right]
    rows = slice(starts[number], (number + 1 < len(starts) and starts[number + 1]) or None)
    if options.get("how") != "outer" or rows == slice(0, None):
        pair[side] = pair[side].iloc[rows]
        return merge_rows(pair[0], pair[1], options)
    # One row for each other key shows which rows of the right side have no match. The first slice gets those.
    own = np.zeros(len(left), dtype="int64")
    own[rows] = 1
    needed = (own == 1) | ~keys_of(left, merge_keys(left, right, options)[0]).duplicated().to_numpy()
    joined = merge_rows(left[needed].assign(**{IN_SLICE: own[needed]}), right, options)
    return joined[joined.pop(IN_SLICE).fillna(int(rows.start == 0)) == 1]
