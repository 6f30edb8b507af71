"""Reads a file in pieces for a script that goes on in pandas, and lays the table out as pandas' reader does."""

from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from .engine import Engine
from .fingerprints import file_state
from .inference import chunk_rows
from .partitions import Indivisible
from .readers import csv_blocks, csv_head, parquet_table, unpruned


def as_parsed(text: Any, chunk: int) -> Any:
    """info() counts the bitmap of nulls, which only the chunks with a null have."""
    whole = text.__arrow_array__()
    chunks = [whole.slice(start, chunk).combine_chunks() for start in range(0, len(whole), chunk)]
    for i, each in enumerate(chunks):
        if not each.null_count:
            chunks[i] = pa.Array.from_buffers(each.type, len(each), [None, *each.buffers()[1:]], 0, each.offset)
    return text.dtype.__from_arrow__(pa.chunked_array(chunks, whole.type))


def joined_column(pieces: list[pd.Series], chunk: int) -> pd.Series:
    dtype = pieces[0].dtype
    if isinstance(dtype, np.dtype):
        values = np.concatenate([piece.to_numpy() for piece in pieces])
        if dtype == object:
            values[pd.isna(values)] = np.nan  # the very object, which a worker cannot send
    else:
        values = pd.concat(pieces, ignore_index=True).array
        if type(values) is pd.arrays.ArrowStringArray:
            values = as_parsed(values, chunk)
    return pd.Series(values, dtype=dtype, copy=False)


def read_whole_csv(engine: Engine, path: str, options: dict[str, Any]) -> pd.DataFrame:
    """May raise Indivisible."""
    head, row = csv_head(path, options)
    if row.index.nlevels > 1 or row.columns.empty or "dtype_backend" in options:
        raise Indivisible("its labels or dtypes are not of the usual kind")
    table = csv_blocks(engine, file_state(path), options, unpruned, keep_labels=True)
    parts = [part for part in engine.compute(table.parts) if len(part)]
    index = parts[0].index.append([part.index for part in parts[1:]])
    # From pandas 3.1 on, the parser makes Arrow's text itself, chunk by chunk.
    chunked = options.get("low_memory", True) and tuple(map(int, pd.__version__.split(".")[:2])) >= (3, 1)
    chunk = chunk_rows(head, options) if chunked else len(index)
    # Each column leaves the partitions as it is joined, so the table is not held twice.
    columns = {name: joined_column([part.pop(name) for part in parts], chunk) for name in table.meta.columns}
    rows = pd.DataFrame(columns, copy=pd.__version__ < "3")
    rows.index, rows.columns = index, table.meta.columns
    return rows


def read_whole_parquet(engine: Engine, path: str, options: dict[str, Any]) -> pd.DataFrame:
    """May raise Indivisible."""
    if pq.read_metadata(path).num_row_groups < 2:
        raise Indivisible("the file has one row group")
    table = parquet_table(engine, path, options, keep_labels=True).persist()
    if table.meta.index.nlevels > 1:
        raise Indivisible("all rows order the levels of its labels")
    return table.measured().copy()  # as from Arrow, the columns of each dtype are then stored together
