"""Dates, timestamps without a zone, and intervals of a fixed length."""

import contextlib
import datetime
import re
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from .columns import Value, by_row, on_arrow, to_arrow


# These work on ints: Arrow's kernels for times also check what lies under a null, and that overflows.
def shift(time: Value, span: Value) -> pd.Series:
    return on_arrow(lambda a, b: pc.add_checked(a.cast("int64"), b.cast("int64")).cast(a.type), time, span)


def between(later: Value, earlier: Value) -> pd.Series:
    def kernel(a: Any, b: Any) -> Any:
        return pc.subtract_checked(a.cast("int64"), b.cast("int64")).cast(pa.duration("us"))

    return on_arrow(kernel, later, earlier)


def stretch(span: Value, factor: Value) -> pd.Series:
    def kernel(spans: Any, factors: Any) -> Any:
        product = pc.multiply_checked(spans.cast("int64").cast(factors.type, safe=False), factors)
        return (pc.round(product) if factors.type == pa.float64() else product).cast("int64").cast(spans.type)

    return on_arrow(kernel, span, factor)


def add_months(time: pd.Series, months: int) -> pd.Series:
    return (time + pd.DateOffset(months=months)).astype("datetime64[us]")


def date_trunc(time: pd.Series, unit: str) -> pd.Series:
    return on_arrow(lambda times: pc.floor_temporal(times, unit=unit), time)


def extract(time: pd.Series, part: str) -> pd.Series:
    if time.dtype.kind == "m":
        size, turn = {"day": (86400, 2**62), "hours": (3600, 2**62), "hour": (3600, 24), "minute": (60, 60)}[part]
        count = pc.divide(to_arrow(time).cast("int64"), size * 10**6)
        return on_arrow(lambda _: pc.subtract(count, pc.multiply(pc.divide(count, turn), turn)), time)
    kernels = {
        "dow": lambda times: pc.day_of_week(times, week_start=7),
        "isodow": lambda times: pc.day_of_week(times, count_from_zero=False),
        "doy": pc.day_of_year,
        "week": pc.iso_week,
        "isoyear": pc.iso_year,
    }
    return on_arrow(kernels.get(part) or (lambda times: pc.call_function(part, [times])), time)


def seconds(time: pd.Series, part: str) -> pd.Series:
    """All seconds for "epoch", and else those since the last full minute."""
    count = time.to_numpy(dtype=f"{time.dtype.kind}8[us]").view("int64")
    if part != "epoch":
        count = np.fmod(count, 60 * 10**6) if time.dtype.kind == "m" else count % (60 * 10**6)
    return pd.Series(count / 10**6, index=time.index).where(time.notna())


def make_date(*args: Value) -> pd.Series:
    return by_row(datetime.datetime, "timestamp", *args)


def to_char(time: pd.Series, layout: str) -> pd.Series:
    def part(each: datetime.datetime, flags: str, letter: str) -> str:
        if letter == "q":
            written = str((each.month + 2) // 3)
        elif letter == "L":
            written = f"{each.microsecond // 1000:03}"
        elif letter == "W":
            written = f"{(each.timetuple().tm_yday + 6) // 7:02}"
        else:
            written = each.strftime("%" + letter).zfill(4 * (letter in "YG"))
        written = (written.lstrip("0") or "0") if "-" in flags else written.ljust(9 * ("=" in flags))
        return written.upper() if "^" in flags else written.lower() if "_" in flags else written

    def whole(each: datetime.datetime) -> str:
        if plain and each.year > 1000:
            return each.strftime(layout)
        return re.sub("%([-=^_]*)(.)", lambda found: part(each, *found.groups()), layout)

    plain = not re.search("%[-=^_qLW]", layout)
    return by_row(whole, "text", time)


def to_timestamp(words: pd.Series, layout: str) -> pd.Series:
    """As in PostgreSQL, a separator stands for any other, and what follows the last field is left out."""

    def parsed(written: str) -> datetime.datetime:
        with contextlib.suppress(ValueError):
            return datetime.datetime.strptime(written, layout)
        fields = re.split("[-/:., ]", layout)
        given = re.split("[-/:., ] *", written.strip())[: len(fields)]
        with contextlib.suppress(ValueError):
            return datetime.datetime.strptime(" ".join(given), " ".join(fields))
        raise ValueError(f"{written!r} is no time of the pattern that to_date or to_timestamp is given")

    return by_row(parsed, "timestamp", words)
