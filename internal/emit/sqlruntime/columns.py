"""Columns that keep one dtype for each SQL type, and the functions that take any type."""

import datetime
import functools
import re
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

Value = Any  # a Series, or one value for all rows

STORED = {
    "bigint": pa.int64(),
    "double": pa.float64(),
    "boolean": pa.bool_(),
    "text": pa.large_string(),
    "date": pa.timestamp("us"),
    "timestamp": pa.timestamp("us"),
    "interval": pa.duration("us"),
}
DTYPES = {
    pa.int64(): pd.Int64Dtype(),
    pa.bool_(): pd.BooleanDtype(),
    pa.large_string(): pd.StringDtype("pyarrow", na_value=np.nan),
}


def to_arrow(value: Value) -> Any:
    array = pa.array(value) if isinstance(value, pd.Series) else pa.scalar(value)
    if pa.types.is_string(array.type):
        return array.cast(pa.large_string())
    if pa.types.is_timestamp(array.type):
        return array.cast(pa.timestamp("us"))
    return array.cast(pa.duration("us")) if pa.types.is_duration(array.type) else array


def to_series(array: Any, index: pd.Index, required: bool = False) -> pd.Series:
    dtype = None if required and array.type != pa.large_string() else DTYPES.get(array.type)
    values = array.to_numpy(zero_copy_only=False) if dtype is None else dtype.__from_arrow__(array)
    return pd.Series(values, index=index, copy=False)


def to_frame(table: pa.Table, columns: Sequence[tuple[str, str, bool]]) -> pd.DataFrame:
    index = pd.RangeIndex(table.num_rows)
    for name, _, required in columns:
        if required and table[name].null_count:
            raise ValueError(f"the column {name!r} is declared NOT NULL, but has a null")
    return pd.DataFrame({name: to_series(table[name], index, required) for name, _, required in columns}, copy=False)


def index_of(args: Sequence[Value]) -> pd.Index:
    return next(arg.index for arg in args if isinstance(arg, pd.Series))


def on_arrow(kernel: Callable[..., Any], *args: Value) -> pd.Series:
    return to_series(kernel(*map(to_arrow, args)), index_of(args))


def to_python(value: Value, count: int, sql_type: str = "") -> list[Any]:
    """One Python value for each row, and None for a null."""
    array = to_arrow(value)
    if sql_type == "date":
        array = array.cast(pa.date32())
    if not isinstance(value, pd.Series):
        return [array.as_py()] * count
    # numpy is far faster, but makes floats of ints beside a null.
    exact = not array.null_count or not (pa.types.is_integer(array.type) or pa.types.is_floating(array.type))
    return list(array.to_numpy(zero_copy_only=False).tolist() if exact else array.to_pylist())


def from_python(values: list[Any], sql_type: str) -> pa.Array:
    """The values of a function as a column of the type that it declares."""
    try:
        array = pa.array(values, from_pandas=True)
    except (pa.ArrowException, OverflowError):
        array = None
    if sql_type == "text" and (array is None or not pa.types.is_string(array.type)):
        array = pa.array([None if pd.isna(value) is True else str(value) for value in values], pa.large_string())
    if array is None:
        array = pa.array([None if pd.isna(value) is True else str(value) for value in values], pa.string())
    try:
        return conform(array, array.type, sql_type)
    except pa.ArrowException as error:
        raise ValueError(f"a function gave a value that is no {sql_type}: {error}") from None


def conform(column: Any, found: pa.DataType, sql_type: str) -> Any:
    """An Arrow array or expression, in the form in which its SQL type is stored."""
    wanted = STORED[sql_type]
    if pa.types.is_decimal(found) and sql_type == "double":
        return pc.round(column.cast(wanted), found.scale)  # the cast alone may miss the nearest double
    if sql_type == "date" and found != pa.date32():
        column = column.cast(pa.date32())
    elif found == wanted:
        return column
    rounds = sql_type == "double" or (pa.types.is_timestamp(found) and found.unit == "ns")
    return column.cast(wanted, safe=not rounds)


def by_row(function: Callable[..., Any], sql_type: str, *args: Value) -> pd.Series:
    """Apply a function to the rows that have no null."""
    index = index_of(args)
    cells = zip(*(to_python(arg, len(index)) for arg in args))
    return to_series(from_python([None if None in each else function(*each) for each in cells], sql_type), index)


def are_fixed(*args: Value) -> bool:
    return not any(isinstance(arg, pd.Series) for arg in args)


def rows(columns: list[tuple[str, str, bool]], values: list[list[Any]]) -> pd.DataFrame:
    arrays = {name: pa.array([each[i] for each in values], STORED[kind]) for i, (name, kind, _) in enumerate(columns)}
    return to_frame(pa.table(arrays), columns)


def constant(frame: pd.DataFrame, value: Any, sql_type: str) -> pd.Series:
    return to_series(pa.repeat(pa.scalar(value, STORED[sql_type]), len(frame)), frame.index)


def nullable(column: pd.Series) -> pd.Series:
    return column.astype("boolean" if column.dtype.kind == "b" else "Int64")


def widen(column: pd.Series, sql_type: str) -> pd.Series:
    return on_arrow(lambda array: array.cast(STORED[sql_type], safe=False), column)


def typed(column: pd.Series, sql_type: str) -> pd.Series:
    return to_series(from_python(column.tolist(), sql_type), column.index)


def cast(column: pd.Series, sql_type: str) -> pd.Series:
    """Read text as another type, or make ints of whole doubles."""
    array = to_arrow(column)
    if pa.types.is_floating(array.type):
        return to_series(array.cast(STORED[sql_type]), column.index)
    return to_series(parse(pc.utf8_trim_whitespace(array), sql_type), column.index)


def parse_time(written: str, sql_type: str) -> datetime.datetime:
    """Read a time that starts with its year. As in PostgreSQL, a type without a zone ignores one."""
    day = r"(\d{4})(?:([-/])(\d\d?)\2(\d\d?)|(\d\d)(\d\d))"
    clock = r"(?:[T ](\d\d?):(\d\d)(?::([0-5]\d(?:\.\d+)?))? ?(?:Z|UTC|[-+](?:0?\d|1[0-5])(?::?[0-5]\d)?)?)?"
    found = re.fullmatch(day + clock, written, re.ASCII)
    try:
        if found:
            parts = found[1], found[3] or found[5], found[4] or found[6], found[7] or 0, found[8] or 0
            year, month, date, hour, minute = map(int, parts)
            seconds = float(found[9] or 0) if sql_type == "timestamp" else 0
            return datetime.datetime(year, month, date, hour, minute) + datetime.timedelta(seconds=seconds)
    except ValueError:
        pass
    raise ValueError(f"{written!r} is no {sql_type} of the form 2024-01-31 or 2024-01-31 12:30:00")


def parse(texts: Any, sql_type: str) -> Any:
    if sql_type == "boolean":
        words = pa.array("t true y yes on 1 f false n no off 0".split(), texts.type)
        found = pc.index_in(pc.utf8_lower(texts), words)
        if found.null_count > texts.null_count:
            word = pc.drop_null(texts.filter(pc.is_null(found)))[0].as_py()
            raise ValueError(f"invalid input syntax for type boolean: {word!r}")
        return pc.less(found, len(words) // 2)
    if sql_type == "bigint" and pc.any(pc.match_substring(texts, "x", ignore_case=True)).as_py():
        raise ValueError("invalid input syntax for type bigint")  # Arrow would read it as hexadecimal
    try:
        parsed = texts.cast(STORED[sql_type])
    except pa.ArrowInvalid:
        if sql_type in ("date", "timestamp"):
            distinct = pc.unique(texts)
            times = [None if each is None else parse_time(each, sql_type) for each in distinct.to_pylist()]
            parsed = pa.array(times, STORED[sql_type]).take(pc.index_in(texts, distinct))
        else:
            try:
                parsed = pc.replace_substring_regex(texts, r"^\+(\d)", r"\1").cast(STORED[sql_type])
            except pa.ArrowInvalid as error:
                raise ValueError(f"invalid input syntax for type {sql_type}: {error}") from None
    return pc.floor_temporal(parsed, unit="day") if sql_type == "date" else parsed


def holds(mask: pd.Series) -> pd.Series:
    return pd.Series(mask.to_numpy(dtype=bool, na_value=False), index=mask.index)


def truth(true: Value, false: Value) -> pd.Series:
    """A test's value, from the rows where it is true and those where it is false."""
    index = index_of([true, false])
    yes, no = (holds(pd.Series(mask, index=index)).to_numpy(copy=True) for mask in (true, false))
    return pd.Series(pd.arrays.BooleanArray(yes, ~(yes | no)), index=index)


def case(mask: pd.Series, then: Value, otherwise: Value) -> pd.Series:
    return on_arrow(pc.if_else, holds(mask), then, otherwise)


def when(mask: pd.Series, then: Value) -> pd.Series:
    return on_arrow(lambda test, value: pc.if_else(test, value, pa.scalar(None, value.type)), holds(mask), then)


def coalesce(*args: Value) -> pd.Series:
    return on_arrow(pc.coalesce, *args)


def extreme(beats: Callable[..., Any], *args: Value) -> pd.Series:
    def better(a: Any, b: Any) -> Any:
        return pc.coalesce(pc.if_else(beats(a, b), a, b), a, b)

    return on_arrow(lambda *arrays: functools.reduce(better, arrays), *args)


def greatest(*args: Value) -> pd.Series:
    return extreme(pc.greater, *args)


def least(*args: Value) -> pd.Series:
    return extreme(pc.less, *args)


def single(value: pd.Series, count: pd.Series) -> pd.Series:
    if (count > 1).any():
        raise ValueError("more than one row returned by a subquery used as an expression")
    return on_arrow(lambda array: array, value)


def members(column: pd.Series) -> pd.Series:
    """The values of a column without its nulls, beside which isin would round large ints."""
    values = column.dropna()
    return values.astype("int64") if values.dtype.kind == "i" else values


STARTED = datetime.datetime.now(datetime.timezone.utc).replace(tzinfo=None)


def now(column: pd.Series) -> pd.Series:
    return constant(column, STARTED, "timestamp")
