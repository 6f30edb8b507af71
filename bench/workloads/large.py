"""Writes two tables that take about MB megabytes in memory, and want.csv: large.py MB, in an empty folder.

plan.py joins and groups all of their columns into out.csv. So does job.py, which is no whole plan.
"""

import sys
import textwrap
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

GROUP, SHOPS = 50_000, 50
# A row takes 64 bytes.
SALES, ORDERS = (round(int(sys.argv[1]) * 2**20 / 64 * share / GROUP) * GROUP for share in (0.65, 0.35))
STEPS = """sales = pd.read_parquet("sales.parquet")
orders = pd.read_parquet("orders.parquet")
both = sales.merge(orders, on="order")
both["total"] = {}
totals = both.groupby("shop")["total"].sum()
totals.to_csv("out.csv")
"""
JOB = """import logging
import pandas as pd

def main():
{}    logging.warning("wrote %d shops", len(totals))

try:
    main()
except Exception:
    logging.exception("the job has failed")
    raise
"""
OF_SALES, OF_ORDERS = list("abcdefg"), list("uvwxyz")


def write(name: str, rows: int, columns: Callable[[np.ndarray], dict[str, np.ndarray]]) -> None:
    schema = pa.table(columns(np.arange(1))).schema
    with pq.ParquetWriter(name, schema, use_dictionary=False, column_encoding="DELTA_BINARY_PACKED") as writer:
        for start in range(0, rows, GROUP):
            writer.write_table(pa.table(columns(np.arange(start, start + GROUP))))


def order_of(sales: np.ndarray) -> np.ndarray:
    """Each row group has orders from all over the other table."""
    return sales * 7919 % ORDERS


write("sales.parquet", SALES, lambda rows: {"order": order_of(rows)} | dict.fromkeys(OF_SALES, rows))
write("orders.parquet", ORDERS, lambda rows: {"order": rows, "shop": rows % SHOPS} | dict.fromkeys(OF_ORDERS, rows))
steps = STEPS.format(" + ".join(f'both["{name}"]' for name in OF_SALES + OF_ORDERS))
Path("plan.py").write_text("import pandas as pd\n" + steps)
Path("job.py").write_text(JOB.format(textwrap.indent(steps, "    ")))
sales = np.arange(SALES)
orders = order_of(sales)
totals = np.bincount(orders % SHOPS, len(OF_SALES) * sales + len(OF_ORDERS) * orders)
Path("want.csv").write_text("shop,total\n" + "".join(f"{shop},{total:.0f}\n" for shop, total in enumerate(totals)))
