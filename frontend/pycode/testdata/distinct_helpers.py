"""Compare the helpers, whose source is on standard input, with the steps that they are given."""

import datetime
import decimal
import sys
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

Step = Callable[[Any], Any]
helpers: dict[str, Any] = {}
exec(sys.stdin.read(), helpers)  # noqa: S102  (the source under test)
warnings.simplefilter("ignore")

DAYS = pd.to_datetime(["2024-03-01", None, "2023-12-31"])
TEXTS = ["a b", "", "12 x", "ΟΔΟΣ"]
# These must be shared among equal rows.
PLAIN = [
    pd.Series(TEXTS),
    pd.Series([*TEXTS, None]),
    pd.Series([*TEXTS, None], dtype="string"),
    pd.Series([*TEXTS, None], dtype="string[pyarrow]"),
    pd.Series(["a", None, np.nan, pd.NA, "b"], dtype=object),
    pd.Series(["a", None, np.nan], dtype=object),
    pd.Series(["a\0b", "a\0c", "a"]),
    pd.Series(["yes\ud83d", "no\ud83d"], dtype=object),
    pd.Series(["13/02/2020", "01/02/2020", None]),
    pd.Series(["2020-01-01 00:00+01:00", "2020-01-01 00:00+02:00", None]),
    pd.Series([0.0, -0.0, 2.675, np.nan]),
    pd.Series([1, 2**62, -5]),
    pd.Series([1, 100], dtype="int8"),
    pd.Series([1, None, 2**62 + 1], dtype="Int64"),
    pd.Series(DAYS),
    pd.Series(DAYS + pd.to_timedelta([0, 0, 1500], unit="ms")).dt.tz_localize("Europe/Paris"),
]
ODD = [
    pd.Series(["a", 1, 1.0, True], dtype=object),
    pd.Series(["a", np.str_("a")], dtype=object),
    pd.Series([[1], [2]]),
    pd.Series([(1, 2), (1.0, 2)]),
    pd.Series([decimal.Decimal("1.5"), decimal.Decimal("1.50")]),
    pd.Series([datetime.date(2024, 1, 1), None]),
    pd.Series(pd.Categorical(["a", None], categories=["z", "a"])),
    pd.Series([0.0, -0.0], dtype="float32"),
    pd.Series([0.0, -0.0, None], dtype="Float64"),
    pd.Series([None, np.nan], dtype=object),
]
STEPS: list[Step] = [
    lambda s: s.apply(repr),
    lambda s: s.apply(lambda v: v),
    lambda s: s.map(lambda v: len(str(v)), na_action="ignore"),
    lambda s: s.str.strip().str.title(),
    lambda s: s.str.split(expand=True),
    lambda s: s.str.extract(r"(?P<number>\d+) (x)"),
    lambda s: s.str.split(" ").str[1],
    lambda s: pd.to_datetime(s, errors="coerce", dayfirst=True),
    lambda s: s.dt.strftime("%d %b"),
    lambda s: s.astype(str),
]


def described(result: Any) -> Any:
    frame = pd.DataFrame(result)
    cells = [list(map(repr, frame[c].iloc[:40].tolist() + frame[c].iloc[-40:].tolist())) for c in frame]
    return type(result), repr(frame.columns), repr(frame.dtypes.tolist()), repr(frame.index), cells


def compare(table: Any, step: Step, run: Callable[[Any, Step], Any]) -> bool | None:
    """Whether the step got fewer rows, or None if it does not take this table."""
    try:
        expected = described(step(table))
    except (AttributeError, TypeError, ValueError):
        return None
    sizes = []

    def watched(part: Any) -> Any:
        sizes.append(len(part))
        return step(part)

    if (found := described(run(table, watched))) != expected:
        sys.exit(f"{table.head()!r} gives\n{found}\nand not\n{expected}")
    return bool(sizes[0] < len(table))


for number, column in enumerate(PLAIN + ODD):
    long = column.iloc[np.tile(np.arange(len(column)), 1500)].rename("name").rename_axis("label")
    for step in STEPS:
        compare(long.iloc[:0], step, helpers["per_distinct"])
        if compare(long, step, helpers["per_distinct"]) is False and number < len(PLAIN):
            sys.exit(f"{column!r} is not shared")
    rows = pd.DataFrame({"a": long, "b": "text", "unread": 1.5})
    shared = compare(
        rows.iloc[:1000],
        lambda d: d.apply(lambda row: repr(row["a"]) + row["b"], axis=1),
        lambda d, step: helpers["per_distinct_row"](d, ["a", "b"], step),
    )
    if not shared and number < len(PLAIN) and column.dtype.kind in "ifM":
        sys.exit(f"rows with {column!r} are not shared")

# What the sample does not see must still be told apart.
for late in ([0.0, -0.0], [1, True], [[1], [2]]):
    unseen = pd.Series(["a"] * 2901 + late, dtype=object)
    compare(unseen, STEPS[0], helpers["per_distinct"])

distinct = pd.Series([f"text {i}" for i in range(20_000)])
for column in distinct, distinct.mask(distinct.index < 15_000, "same"):
    if compare(column, STEPS[0], helpers["per_distinct"]):
        sys.exit("the helper does not give up on distinct values")

# These cross the epoch, a day on which Sao Paulo had no midnight, and hours that start at half past in UTC.
for start, zone in ("1969-12-29", None), ("2018-11-01", "America/Sao_Paulo"), ("2024-10-25", "Asia/Kolkata"):
    times = pd.Series(pd.date_range(start, periods=1200, freq="7min", tz=zone), name="at").mask(lambda s: s.index % 9 == 4)
    by_day: list[Step] = [lambda s: s.dt.strftime("%a %d"), lambda s: s.apply(lambda t: t.day)]
    for unit, step in [*(("D", step) for step in by_day), ("h", lambda s: s.apply(lambda t: t.hour))]:
        pd.testing.assert_series_equal(helpers["per_period"](times, unit, step), step(times))
