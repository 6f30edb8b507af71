"""What is known of a partition, and how partitions come to agree on the dtypes of the whole table."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from dask.sizeof import sizeof

Frame = Any  # a pandas DataFrame or Series
Note = dict[str, Any]  # a plain dict, so that another run can load it


class Indivisible(Exception):
    """The partitions might not give what the whole table gives."""


def columns_of(part: Frame) -> list[pd.Series]:
    return [part] if part.ndim == 1 else [column for _, column in part.items()]


def without_rows(part: Frame) -> Frame:
    empty = part.take([])
    if isinstance(empty.index, pd.MultiIndex):
        empty.index = empty.index.remove_unused_levels()
    return empty


def stacked(parts: Sequence[Frame]) -> Frame:
    filled = [part for part in parts if len(part)] or parts[:1]
    return filled[0] if len(filled) == 1 else pd.concat(filled)


def content_of(column: pd.Series) -> str:
    """'empty' for nulls alone, and else what an object column holds."""
    if column.dtype == object:
        blank = column.iloc[:1].isna().all() and column.isna().all()
        return "empty" if blank else pd.api.types.infer_dtype(column)
    return "empty" if len(column) == 0 or (pd.isna(column.array[0]) and column.isna().all()) else ""


def size_of(columns: list[pd.Series]) -> int:
    return sum(sizeof(column.tolist()) if column.dtype == object else column.nbytes for column in columns)


def describe(part: Frame, had_rows: bool = True) -> Note:
    index, columns = part.index, columns_of(part)
    return {
        "rows": len(part),
        "bytes": size_of(columns) + (0 if isinstance(index, pd.RangeIndex) else 8 * index.nlevels * len(part)),
        "template": without_rows(part),
        "content": [content_of(column) for column in columns],
        "range": range(index.start, index.stop, index.step) if isinstance(index, pd.RangeIndex) else None,
        # With no rows, pandas gives arbitrary dtypes and even other columns. The highest rank decides.
        "rank": 2 if len(part) else int(had_rows),
        "failure": None,
    }


def joined_notes(notes: list[Note]) -> Note:
    """The note on partitions of the same dtypes that have become one."""
    return notes[0] | {"range": None} | {name: sum(note[name] for note in notes) for name in ("rows", "bytes")}


def same_dtype(a: Any, b: Any) -> bool:
    if isinstance(a, pd.CategoricalDtype) and isinstance(b, pd.CategoricalDtype):
        return bool(a == b and a.categories.equals(b.categories))
    return type(a) is type(b) and bool(a == b)


def shape_of(template: Frame) -> tuple[Any, ...]:
    index = template.index
    levels = [index.get_level_values(level).dtype for level in range(index.nlevels)]
    labels = [template.name] if template.ndim == 1 else [*template.columns, template.columns.names]
    return template.ndim, repr(labels), index.names, list(map(repr, levels)), levels


def common_dtype(name: Any, found: list[tuple[Any, str]], padded: bool) -> Any:
    """The dtype that pandas picks for all rows, given the dtype and content of each partition.

    `padded` says that every null in a partition of nulls alone is NaN, and was never None.
    """
    dtypes = [dtype for dtype, _ in found]
    if all(same_dtype(dtype, dtypes[0]) for dtype in dtypes):
        return dtypes[0]
    if all(isinstance(dtype, np.dtype) for dtype in dtypes):
        if all(dtype.kind == "i" or dtype == "float64" for dtype in dtypes) and np.dtype("float64") in dtypes:
            return np.dtype("float64")
        if all(
            dtype.kind == "b" or (dtype.kind == "O" and content == "boolean") or (padded and content == "empty")
            for dtype, content in found
        ):
            return np.dtype(object)
    filled = [dtype for dtype, content in found if content != "empty"]
    if filled and all(same_dtype(dtype, filled[0]) for dtype in filled):
        dtype = filled[0]
        if isinstance(dtype, pd.StringDtype) or dtype.kind == "M" or (padded and dtype == object):
            return dtype
    spelt = sorted({str(dtype) for dtype in dtypes})
    raise Indivisible(f"the partitions give {name!r} different dtypes ({', '.join(spelt)})")


def agreed_template(notes: list[Note], padded: bool) -> Frame:
    """A table with no rows, and the columns and dtypes that the step gives on the whole table."""
    best = max(note["rank"] for note in notes)
    deciding = [note for note in notes if note["rank"] == best]
    for note in deciding:
        if note["failure"]:
            raise Indivisible(note["failure"])
    first = deciding[0]["template"]
    if any(shape_of(note["template"]) != shape_of(first) for note in deciding[1:]):
        raise Indivisible("the partitions give different columns or labels")
    found = [list(zip(dtypes_of(note["template"]), note["content"])) for note in deciding]
    names = [first.name] if first.ndim == 1 else first.columns
    return with_dtypes(first, [common_dtype(name, list(each), padded) for name, each in zip(names, zip(*found))])


def dtypes_of(part: Frame) -> list[Any]:
    return [part.dtype] if part.ndim == 1 else list(part.dtypes)


def with_dtypes(part: Frame, dtypes: list[Any]) -> Frame:
    changed = [i for i, (own, wanted) in enumerate(zip(dtypes_of(part), dtypes)) if not same_dtype(own, wanted)]
    if not changed:
        return part
    if part.ndim == 1:
        return cast(part, dtypes[0])
    part = part.copy(deep=False)
    for i in changed:
        part.isetitem(i, cast(part.iloc[:, i], dtypes[i]))
    return part


def cast(column: pd.Series, dtype: Any) -> pd.Series:
    if dtype.kind == "M":  # only nulls are ever cast to a time
        return pd.Series(pd.NaT, index=column.index, name=column.name, dtype=dtype)
    return column.astype(dtype)


def conformed(part: Frame, template: Frame) -> Frame:
    return with_dtypes(part, dtypes_of(template)) if len(part) else template


def conforms(note: Note, template: Frame) -> bool:
    own = note["template"]
    return shape_of(own) == shape_of(template) and all(map(same_dtype, dtypes_of(own), dtypes_of(template)))
