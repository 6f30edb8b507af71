"""Aggregates in two steps: on each partition, and then on those results."""

from typing import Any

import numpy as np
import pandas as pd

from .partitions import Indivisible

Aggregates = dict[str, tuple[Any, str]]  # the column and function of each result

# The function that joins the partial results of each function. A mean is a sum and a count.
COMBINERS = {"size": "sum", "count": "sum", "sum": "sum", "mean": "sum"} | {
    name: name for name in ("min", "max", "first", "last", "any", "all")
}


# Their results do not depend on the order in which floats are added.
UNROUNDED = {"size", "count", "min", "max", "first", "last", "any", "all", "nunique", "median", "values"}


def rounds(function: str, dtype: Any) -> bool:
    return function not in UNROUNDED and not (function == "sum" and dtype.kind in "iub")


def only_columns(part: pd.DataFrame, names: list[Any]) -> pd.DataFrame:
    return part.loc[:, part.columns.isin(names)]


def splits(function: str, dtype: Any) -> bool:
    """Whether two steps give the value and the dtype that one does, up to the rounding of sums."""
    if function in ("sum", "mean", "any", "all"):
        return str(dtype) in ("int64", "float64", "bool") or (function, str(dtype)) == ("sum", "Int64")
    plain = isinstance(dtype, (np.dtype, pd.DatetimeTZDtype)) or str(dtype) in ("str", "Int64")
    return function in COMBINERS and plain and (function in ("size", "count") or dtype != object)


def aggregate_rows(part: pd.DataFrame, keys: list[Any], outputs: Aggregates, options: dict[str, Any]) -> pd.DataFrame:
    return part.groupby(keys, **options).agg(**outputs)


def aggregate_partly(part: pd.DataFrame, keys: list[Any], outputs: Aggregates, dropna: bool) -> pd.DataFrame:
    partial: Aggregates = {}
    for i, (column, function) in enumerate(outputs.values()):
        if not splits(function, part[column].dtype):
            raise Indivisible(f"{function} of {part[column].dtype} has no partial form")
        if function == "mean":
            partial[f"__count {i}"] = column, "count"
            if part[column].dtype != "float64":  # a sum of ints could overflow
                part = part.assign(**{f"__float {i}": part[column].astype("float64")})
                column = f"__float {i}"
        partial[f"__value {i}"] = column, "sum" if function == "mean" else function
    groups = part.groupby(keys, sort=False, observed=True, dropna=dropna).agg(**partial)
    if any(function == "sum" and groups[name].hasnans for name, (_, function) in partial.items()):
        raise Indivisible("infinities cancel, and the next step would skip that sum as missing")
    return groups.reset_index()


def combine(part: pd.DataFrame, keys: list[Any], outputs: Aggregates, options: dict[str, Any]) -> pd.DataFrame:
    functions = [function for _, function in outputs.values()]
    totals = {name: (f"__value {i}", COMBINERS[functions[i]]) for i, name in enumerate(outputs)}
    counts = {name: f"__count {i}" for i, name in enumerate(outputs) if functions[i] == "mean"}
    groups = aggregate_rows(part, keys, totals | {count: (count, "sum") for count in counts.values()}, options)
    for name, count in counts.items():
        groups[name] = groups[name] / groups.pop(count)
    return groups.set_axis(pd.Index(list(groups.columns)), axis=1)


def shrink(values: pd.Series, function: str) -> pd.Series:
    """Fewer values, of which a function gives the same."""
    values = values.reset_index(drop=True).rename(None)
    if function in ("nunique", "values"):
        return values if values.dtype == object else values.drop_duplicates()
    if function in ("sum", "min", "max", "any", "all") and len(values) and splits(function, values.dtype):
        value = getattr(values, function)()
        if function != "sum" or pd.notna(value):  # infinities that cancel must not pass for a missing value
            return pd.Series([value], dtype=values.dtype if function in ("min", "max") else None)
    return values


def totals_for_mean(values: pd.Series) -> pd.DataFrame:
    if not splits("mean", values.dtype):
        raise Indivisible(f"mean of {values.dtype} has no partial form")
    return pd.DataFrame({"sum": [values.astype("float64").sum()], "count": [values.count()]})
