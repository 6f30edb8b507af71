"""Compare the helpers with the code that they stand for, on random tables of many dtypes.

    compare_helpers.py HELPERS.py TABLES SEED

Exit status 1 if a value, dtype, label, memory order or warning differs where the original runs.
"""

import datetime as dt
import random
import runpy
import sys
import warnings
from collections.abc import Callable, Iterator
from functools import partial, reduce
from typing import Any

import numpy as np
import pandas as pd

Helper = Callable[..., Any]
Pair = tuple[Callable[[], Any], Callable[[], Any], Any]

DAY, NEXT_DAY, UTC_DAY = pd.Timestamp("2020-01-01"), pd.Timestamp("2020-01-02"), pd.Timestamp("2020-01-01", tz="UTC")
COMMON: list[tuple[list[Any], Any]] = [
    (["a", "b", "c", None, np.nan], object),
    (["a", "b", None, "a\0b"], "str"),
    ([1, 2, 3, 2**53, 2**53 + 1], "int64"),
    ([1.0, 0.0, -0.0, np.nan, 0.1], "float64"),
    ([None, np.nan], object),
]
RARE: list[tuple[list[Any], Any]] = [
    (["a\0x", "a\0y", "a", "\ud800", "\ud801"], object),
    (["a", "b", None], "string"),
    (["a\0x", "a\0y", "a"], "string[python]"),
    ([1, 2, 3], "int8"),
    ([1, 2, 2**63], "uint64"),
    ([1, 2, None], "Int64"),
    ([1, 2, None], "int64[pyarrow]"),
    ([0, 1, 2], "Sparse[int]"),
    ([1, 2, None], object),
    ([0.1, 1, np.nan], "float32"),
    ([True, False], bool),
    ([1, True, 1.0, "a", None], object),
    ([[1], [2]], object),
    ([DAY, NEXT_DAY, None], "datetime64[ns]"),
    ([DAY, NEXT_DAY], "datetime64[s]"),
    ([UTC_DAY, None], "datetime64[ns, UTC]"),
    ([DAY.to_pydatetime(), NEXT_DAY, DAY.date(), None], object),
    ([DAY.date(), NEXT_DAY.date()], object),
    (["b", "a", None], pd.CategoricalDtype(["z", "b", "a"])),
    ([2, 1, None], pd.CategoricalDtype([3, 2, 1])),
    (["b", "a", "c"], "category"),
    ([DAY, NEXT_DAY], "category"),
]
ODD_KEYS: list[Any] = [
    *("a", "z", "2020-01-01", np.str_("a"), 1, -1, 1.0, 0.0, 0.1, True, 2.0**53, 2**53 + 1, 2**70, (1,)),
    *(np.float32(0.1), np.int8(1), None, np.nan, pd.NA, pd.NaT, DAY, UTC_DAY, DAY.to_pydatetime()),
    *(dt.date(2020, 1, 1), np.datetime64("2020-01-01")),
]
LABELS = ["range"] * 3 + ["ints", "dates", "levels", "texts", "shifted"]


def some_kind() -> tuple[list[Any], Any]:
    return random.choice(random.choice([COMMON, RARE]))


def column(kind: tuple[list[Any], Any], rows: int) -> pd.Series:
    values = random.sample(kind[0], random.randint(1, len(kind[0])))
    return pd.Series(random.choices(values, k=rows), dtype=kind[1])


def labelled(table: pd.DataFrame, labels: str) -> pd.DataFrame:
    rows, start = len(table), random.randint(0, 4)
    table.index = {
        "range": table.index,
        "ints": pd.Index(random.choices(range(6), k=rows)),
        "dates": pd.date_range("2020", periods=rows),
        "levels": pd.MultiIndex.from_arrays([random.choices("ba", k=rows), random.choices("xv", k=rows)]),
        "texts": pd.Index(random.choices("abc", k=rows)),
        "shifted": pd.RangeIndex(start, start + rows),
    }[labels]
    return table


def seen(result: Any) -> Any:
    if result is None:
        return None
    table = pd.DataFrame(result)
    # The order in memory decides the last digits of a sum.
    orders = sorted(
        (tuple(block.mgr_locs), block.values.flags.c_contiguous)
        for block in table._mgr.blocks
        if block.dtype == "float64" and len(table) > 1
    )
    cells = [values.tolist() for _, values in table.items()]
    levels = getattr(table.index, "levels", None)
    return ascii((type(result), table.index, levels, table.columns, list(table.dtypes), cells, orders))


def outcome(code: Callable[[], Any]) -> tuple[Any, set[type]]:
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            result = seen(code())
        except Exception as error:  # noqa: BLE001  (any error is an outcome)
            result = error
    return result, {warning.category for warning in caught}


def scan(table: pd.DataFrame, keys: dict[str, Any], also: Any, loc: Any) -> Any:
    tests = [table[name] == key for name, key in keys.items()] + [also] * (also is not None)
    mask = reduce(lambda a, b: a & b, tests)
    return table[mask] if loc is None else table.loc[mask] if loc is ... else table.loc[mask, loc]


def look_ups(helpers: dict[str, Helper]) -> Iterator[Pair]:
    rows = random.choice([0, 1, 3, 8, 8])
    cells = {"k": column(some_kind(), rows), "j": column(some_kind(), rows), "m": column(([1, 2, None], "Int64"), rows)}
    table = labelled(pd.DataFrame(cells | {"v": np.arange(rows) / 2, "w": np.arange(rows) / 3}), random.choice(LABELS))
    also = random.choice([None, None, table["v"] > 0, table["m"] > 1])
    loc = random.choice([None, None, "v", ["w", "k", "v"], ...])
    has_second_key = random.random() < 0.4
    index: dict[str, Any] = {}
    # Any variant that has the parts in use must do.
    use = has_second_key | (also is not None) << 1 | (loc is not None) << 2 | random.choice([0, 0, random.randrange(8)])
    options = {name: value for name, value in dict(also=also, loc=loc).items() if value is not None}
    rows_where = partial(helpers[f"rows_where_{use}"], **options)
    for key in [*table["k"].tolist()[:5], *random.sample(ODD_KEYS, 3), *list(table["k"].array)[:1]]:
        keys = {"k": key}
        if has_second_key:
            keys["j"] = random.choice([*table["j"].tolist(), random.choice(ODD_KEYS)])
        yield partial(scan, table, keys, also, loc), partial(rows_where, table, keys, index), (table, keys)


def concats(concat_in_turn: Helper) -> Iterator[Pair]:
    kinds, labels = [some_kind(), some_kind(), COMMON[3], COMMON[3]], random.choice(LABELS)

    def part(drift: float) -> pd.DataFrame:
        rows = random.choice([0, 1, 1, 2, 3, 3, 3, 3])
        cells = [column(some_kind() if random.random() < drift else kind, rows) for kind in kinds]
        return labelled(pd.DataFrame(dict(zip("baxy", cells))), "range" if random.random() < drift else labels)

    start = random.choice([pd.DataFrame(), pd.DataFrame(columns=list("baxy")), part(0.5), part(0), None])
    parts = [start] + [part(0.03) for _ in range(random.randint(0, 6))]
    options = random.choice([{}, {"ignore_index": True}, {"sort": True}, {"join": "inner"}])
    in_turn = partial(reduce, lambda whole, part: pd.concat([whole, part], **options), parts)
    yield in_turn, partial(concat_in_turn, parts, **options), (parts, options)


def main() -> int:
    helpers = runpy.run_path(sys.argv[1])
    random.seed(int(sys.argv[3]))
    compared = differing = 0
    for _ in range(int(sys.argv[2])):
        for original, helped, about in [*look_ups(helpers), *concats(helpers["concat_in_turn"])]:
            (want, warned), (got, warns) = outcome(original), outcome(helped)
            if not isinstance(want, Exception):
                compared += 1
                if got != want or warns - warned:
                    differing += 1
                    print(ascii(about), want, ascii(got), warns - warned, sep="\n", end="\n\n")
    print(f"pandas {pd.__version__}: {differing} of {compared} differ")
    return 1 if differing or not compared else 0


if __name__ == "__main__":
    sys.exit(main())
