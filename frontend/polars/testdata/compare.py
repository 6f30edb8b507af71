"""compare.py FOLDER: write today's data. compare.py FOLDER SCRIPT...: compare each with its rewrite, on all data."""

import datetime
import os
import sys
import warnings
from pathlib import Path

import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.compute
import pyarrow.parquet as pq

NAN = float("nan")
DAYS = pa.array([1704067200 * 10**9 + n for n in (0, 1, 86400 * 10**9 + 1, 86400 * 10**9, 9**18, 0, 5, 0)], "timestamp[ns]")


def required(**columns):
    return pa.table(columns, pa.schema([pa.field(name, pa.int64(), nullable=False) for name in columns]))


TABLES = {
    "sales": pa.table({
        "id": [1, 2, 3, 4, 5, 6, 7, 8], "shop": [3, 1, 1, 2, 9, 3, 1, 3], "qty": [1, 3, 2, 5, 3, 1, 4, 2],
        "price": [2.5, NAN, -0.0, 9.5, None, 2.5, float("inf"), 1.0], "cost": [2.5, NAN, 0.1, None, 0.3, 1.0, 1.0, -0.0],
        "tag": ["a", "special b", "b", "é", "a", "", "b", "z"], "day": DAYS, "paid": [True, False] * 4,
    }),
    "shops": pa.table({"shop": [1, 3, 3, 4], "size": [2, 1, 2, 7], "rent": [2.5, NAN, -0.0, 1.0], "tag": ["b", "a", "a", "q"]}),
    "people": pa.table({
        "person": pa.array([1, 2, 4], "int32"), "name": ["ann", "bo", "cy"], "weight": pa.array([0.1, 2, 3], "float"),
        "born": [datetime.date(2000 + n, 1, 1) for n in range(3)],
    }),
    "zoned": pa.table({"id": [1, 2, 3], "at": pa.array([0, 1, None], pa.timestamp("us", "UTC"))}),
    # These have no nulls by their schema, and enough rows for a scan to take its keys by a join.
    "carts": required(cart=range(24_000), total=[i * 7 % 1000 for i in range(24_000)]),
    "items": required(cart=[i * 13 % 30_000 for i in range(3000)], count=range(3000), code=range(3000)),
}  # fmt: skip


def with_nulls(*names):
    def change(table):
        for i, name in enumerate(table.column_names):
            if name in names:
                cells = pa.array(range(len(table))).to_numpy() % 3 == 1
                table = table.set_column(i, name, pa.compute.if_else(cells, None, table[name]))
        return table

    return change


def by_pandas(change):
    return lambda table: pa.Table.from_pandas(change(table.to_pandas()))


def only(name, change):
    return lambda table: change(table) if table is TABLES[name] else table


def cast(name, to):
    return lambda t: t.set_column(t.column_names.index(name), name, t[name].cast(to)) if name in t.column_names else t


LATER = {
    "today": lambda table: table,
    "null text": with_nulls("tag", "day", "name", "born"),
    "null ints": with_nulls("qty", "size", "shop", "person"),
    "null bools": with_nulls("paid"),
    "no rows": lambda table: table.slice(0, 0),
    "no sales": only("sales", lambda table: table.slice(0, 0)),
    "no shops": only("shops", lambda table: table.slice(0, 0)),
    "one more column": lambda table: table.append_column(f"new{table.num_columns}", table[0]),
    "no values": lambda t: t.set_column(t.num_columns - 2, t.column_names[-2], pa.nulls(len(t))),
    "floats": cast("shop", "double"),
    "categories": cast("tag", pa.dictionary(pa.int32(), pa.string())),
    "from pandas": by_pandas(lambda frame: frame),
    "stored index": by_pandas(lambda frame: frame.set_axis([f"r{i}" for i in frame.index])),
    "stored range": by_pandas(lambda frame: frame.set_axis(pd.RangeIndex(5, 5 + len(frame)))),
    "nullable": by_pandas(lambda frame: frame.convert_dtypes()),
}


def write(change):
    for name, table in TABLES.items():
        pq.write_table(change(table), f"{name}.parquet", row_group_size=max(3, len(table) // 3))
    pd.read_parquet("sales.parquet").to_csv("sales.csv", index=False)


def run(path):
    """All that can be seen of `out`, the warnings, and whether Polars gave a table."""
    converted.clear()
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        exec(compile(Path(path).read_text(), path, "exec"), scope := {})  # noqa: S102
    out = scope["out"]
    seen = repr((list(out.dtypes.items()), out.columns, out.index.dtype, out.index.names, list(out.itertuples(name=None))))
    return seen, {str(warning.message) for warning in caught}, bool(converted)


os.chdir(sys.argv[1])
converted, to_pandas = [], pl.DataFrame.to_pandas
pl.DataFrame.to_pandas = lambda frame, **options: converted.append(1) or to_pandas(frame, **options)
faults = []
for data, change in LATER.items() if sys.argv[2:] else []:
    write(change)
    for script in sys.argv[2:]:
        try:
            expected, warned, _ = run(script)
        except Exception:
            if data == "today":
                raise
            continue
        seen, warns, on_polars = run(f"rewritten_{script}")
        if seen != expected or warns - warned:
            faults.append(f"{script}, {data}: {warns - warned or ''}\n  {expected}\n  {seen}")
        if data in ("today", "from pandas") and not on_polars and "_on_polars" in Path(f"rewritten_{script}").read_text():
            faults.append(f"{script}, {data}: pandas has run in place of Polars")
write(LATER["today"])
sys.exit("\n".join(faults) or 0)
