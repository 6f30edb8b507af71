"""Writes one file as pandas does, holding one partition at a time."""

import json
from collections.abc import Iterable
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from .partitions import Frame, Note, dtypes_of, stacked

COMPRESSED = (".gz", ".bz2", ".zip", ".xz", ".zst", ".tar")


def stream_csv(parts: Iterable[Frame], template: Frame, path: str, options: dict[str, Any]) -> None:
    """Write in pandas' own chunks of rows, since it picks the format of times for each chunk."""
    options = dict(options)
    columns = options.get("columns")
    width = len(dtypes_of(template) if columns is None else columns)
    chunk = options.get("chunksize") or 100_000 // (width or 1) or 1
    mode, encoding = options.pop("mode", "w"), options.pop("encoding", None) or "utf-8"
    with open(path, mode, encoding=encoding, errors=options.pop("errors", "strict"), newline="") as file:
        template.to_csv(file, **options)
        options["header"], waiting = False, template
        for part in parts:
            waiting = stacked([waiting, part])
            ready = len(waiting) // chunk * chunk
            if ready:
                waiting.iloc[:ready].to_csv(file, **options)
                waiting = waiting.iloc[ready:]
        waiting.to_csv(file, **options)


def parquet_schema(notes: list[Note], template: Frame, index: bool | None) -> pa.Schema | None:
    """The schema that to_parquet gives the whole table, or None if the rows decide it."""
    ranges = [note["range"] for note in notes if note["rows"]]
    stores_index = index or (index is None and None in ranges)
    dtypes = dtypes_of(template) + (dtypes_of(template.index.to_frame()) if stores_index else [])
    if any(str(dtype) in ("object", "category") for dtype in dtypes) or not ranges:
        return None
    if index is False or stores_index:
        return pa.Schema.from_pandas(template, preserve_index=bool(stores_index))
    total = 0
    for labels in ranges:
        if labels != range(total, total + len(labels)):
            return None
        total += len(labels)
    schema = pa.Schema.from_pandas(template.reset_index(drop=True))
    metadata = schema.pandas_metadata
    metadata["index_columns"][0].update(stop=total, name=template.index.name)
    return schema.with_metadata({"pandas": json.dumps(metadata)})


def stream_parquet(parts: Iterable[Frame], schema: pa.Schema, path: str, compression: str | None) -> None:
    stores_index = any(isinstance(level, str) for level in schema.pandas_metadata["index_columns"])
    with pq.ParquetWriter(path, schema, compression=compression or "none") as writer:
        for part in parts:
            if len(part):
                writer.write_table(pa.Table.from_pandas(part, preserve_index=stores_index).cast(schema))
