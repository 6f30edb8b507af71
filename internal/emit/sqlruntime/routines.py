"""Calls of the user's Python functions, which get Python's own values and None for a null."""

import itertools
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from .columns import Value, conform, from_python, holds, index_of, to_arrow, to_frame, to_python, to_series


def objects(values: Iterable[Any], index: pd.Index) -> pd.Series:
    return pd.Series(np.fromiter(values, dtype=object, count=len(index)), index=index, dtype=object)


def call_in_bulk(
    run: Callable[[Iterable[tuple[Any, ...]]], list[Any]],
    returns: str,
    takes: Sequence[str],
    args: Sequence[Value],
    mask: Value,
) -> pd.Series:
    index = index_of([*args, mask])
    columns = [to_python(arg, len(index), kind) for arg, kind in zip(args, takes)]
    # A list of all the tuples would keep the garbage collector busy.
    calls = zip(*columns) if columns else itertools.repeat((), len(index))
    if mask is None:
        results = run(calls)
    else:
        wanted = holds(pd.Series(mask, index=index)).tolist()
        given = iter(run(itertools.compress(calls, wanted)))
        results = [next(given) if each else None for each in wanted]
    return objects(results, index) if returns == "rows" else to_series(from_python(results, returns), index)


def call(
    function: Callable[..., Any], returns: str, takes: Sequence[str], *args: Value, where: Value = None
) -> pd.Series:
    def run(calls: Iterable[tuple[Any, ...]]) -> list[Any]:
        results = itertools.starmap(function, calls)
        return [[] if each is None else list(each) for each in results] if returns == "rows" else list(results)

    result = call_in_bulk(run, returns, takes, args, where)
    # A null among the items is a row, and explode's own null for an empty list is none.
    return objects(([(item,) for item in each or ()] for each in result), result.index) if returns == "rows" else result


def repeats(columns: Sequence[pd.Series]) -> tuple[np.ndarray, np.ndarray]:
    """One position for each distinct row, and for each row the number of its own."""
    codes, count = np.zeros(len(columns[0]), dtype="int64"), 1
    for i, column in enumerate(columns):
        array = to_arrow(column)
        array = array.combine_chunks() if isinstance(array, pa.ChunkedArray) else array
        array = array.view(pa.int64()) if array.type == pa.float64() else array  # a function can tell 0 from -0
        encoded = pc.dictionary_encode(array, null_encoding="encode")
        if i:
            encoded = pc.dictionary_encode(pa.array(codes * len(encoded.dictionary) + encoded.indices.to_numpy()))
        codes, count = encoded.indices.to_numpy().astype("int64"), len(encoded.dictionary)
    positions = np.zeros(count, dtype="int64")
    positions[codes] = np.arange(len(codes))
    return positions, codes


def call_pure(
    function: Callable[..., Any], returns: str, takes: Sequence[str], *args: Value, where: Value = None
) -> pd.Series:
    """Call a function that has no effects once for each distinct row of its arguments."""
    columns = [arg for arg in (*args, where) if isinstance(arg, pd.Series)]
    positions, codes = repeats(columns)
    if len(positions) > 0.9 * len(codes):
        return call(function, returns, takes, *args, where=where)
    *distinct, mask = (arg.take(positions) if isinstance(arg, pd.Series) else arg for arg in (*args, where))
    return call(function, returns, takes, *distinct, where=mask).take(codes).set_axis(columns[0].index)


def cell_of(item: Any, position: int, names: Sequence[str]) -> Any:
    if isinstance(item, Mapping):
        return item[names[position]]
    if not isinstance(item, (tuple, list)):
        item = (item,)
    if len(item) != len(names):
        raise ValueError(f"a function gave a row of {len(item)} values, and declares {len(names)}")
    return item[position]


def field(items: pd.Series, place: tuple[Any, ...], sql_type: str) -> pd.Series:
    """One column of the rows that a function gave. `place` is its position, and then all names."""
    position, *names = place
    cells = [each[0] if type(each) is tuple else None for each in items.tolist()]
    if len(names) > 1 or any(isinstance(each, (tuple, list, dict)) for each in cells):
        cells = [None if each is None else cell_of(each, position, names) for each in cells]
    return to_series(from_python(cells, sql_type), items.index)


def row(*args: Value) -> pd.Series:
    index = index_of(args)
    return objects(zip(*(to_python(arg, len(index)) for arg in args)), index)


def series(start: Value, stop: Value, step: Value) -> pd.Series:
    def one(first: Any, last: Any, size: Any) -> list[tuple[Any]]:
        if not size:
            raise ValueError("step size cannot equal zero")
        return [(first + i * size,) for i in range((last - first) // size + 1)]

    calls = row(start, stop, step)
    return objects(([] if None in each else one(*each) for each in calls), calls.index)


def months(start: Value, stop: Value, step: int) -> pd.Series:
    """Each time follows from the one before, so a day that a short month has cut stays cut."""

    def one(time: Any, last: Any) -> list[tuple[Any]]:
        times = []
        while time <= last if step > 0 else time >= last:
            times.append((time,))
            time = (time + pd.DateOffset(months=step)).to_pydatetime()
        return times

    calls = row(start, stop)
    return objects(([] if None in each else one(*each) for each in calls), calls.index)


def split(words: Value, separator: Value) -> pd.Series:
    def one(each: str, mark: str | None) -> list[tuple[str]]:
        return [(part,) for part in (each if mark is None else each.split(mark) if mark else [each])]

    calls = row(words, separator)
    return objects((one(*each) if each[0] else [] for each in calls), calls.index)


def pipe(frame: pd.DataFrame, function: Callable[..., Any], columns: list[tuple[str, str, bool]]) -> pd.DataFrame:
    result, names = function(frame.reset_index(drop=True).copy()), [name for name, _, _ in columns]
    if not isinstance(result, pd.DataFrame):
        items = list(result)
        result = pd.DataFrame(
            {name: [cell_of(each, i, names) for each in items] for i, name in enumerate(names)}, dtype=object
        )
    arrays = {}
    for name, kind, _ in columns:
        if name not in result.columns:
            raise ValueError(f"a function gave no column {name!r}")
        array = from_python(result[name].tolist(), kind) if result[name].dtype == object else pa.array(result[name])
        arrays[name] = conform(array, array.type, kind)
    return to_frame(pa.table(arrays), columns)
