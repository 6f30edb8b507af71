"""Files and tables that appear only when the whole run has succeeded."""

import json
import os
import shutil
import sqlite3
from collections.abc import Iterable
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from .partitions import Frame, Note, dtypes_of, stacked

COMPRESSED = (".gz", ".bz2", ".zip", ".xz", ".zst", ".tar")


def local_path(path: Any) -> str | None:
    """The absolute path of a file on this machine, or None for a URL or an open file."""
    if not isinstance(path, (str, os.PathLike)) or "://" in str(path):
        return None
    return os.path.abspath(os.path.expanduser(path))


class HeldConnection(sqlite3.Connection):
    """pandas commits after dropping a table, and again after filling it. This holds all back until the end."""

    def commit(self) -> None:
        pass

    def close(self) -> None:
        pass


class Outputs:
    def __init__(self) -> None:
        self.drafts: dict[str, str] = {}
        self.connections: dict[str, sqlite3.Connection] = {}

    def draft(self, path: Any, appends: bool) -> Any:
        """Where to write a file. It has the same name, since that decides its format."""
        named = local_path(path)
        if named is None or named.startswith(("/dev/", "/proc/")):
            return path
        final = os.path.realpath(named)
        if os.path.exists(final) and not os.path.isfile(final) and not os.path.isdir(final):
            return path
        if final not in self.drafts:
            if not os.path.isdir(os.path.dirname(final)):
                raise FileNotFoundError(f"cannot write {path}: its folder does not exist")
            if os.path.exists(final) and not os.access(final, os.W_OK):
                raise PermissionError(f"cannot write {path}: it is read-only")
            folder = os.path.join(os.path.dirname(final), f".{os.path.basename(final)}.magicpush-partial")
            shutil.rmtree(folder, ignore_errors=True)  # a killed run leaves one
            os.mkdir(folder)
            self.drafts[final] = os.path.join(folder, os.path.basename(named))
            if appends and os.path.isfile(final):
                shutil.copyfile(final, self.drafts[final])
        return self.drafts[final]

    def connect(self, path: Any) -> sqlite3.Connection:
        file = os.path.realpath(path)
        if file not in self.connections:
            self.connections[file] = sqlite3.connect(path, factory=HeldConnection)
            self.connections[file].execute("BEGIN")
        return self.connections[file]

    def commit(self) -> None:
        for connection in self.connections.values():
            sqlite3.Connection.commit(connection)
            connection.execute("BEGIN")
        for final, draft in list(self.drafts.items()):
            move_into_place(draft, final)
            shutil.rmtree(os.path.dirname(self.drafts.pop(final)))

    def close(self) -> None:
        for connection in self.connections.values():
            sqlite3.Connection.close(connection)
        for draft in self.drafts.values():
            shutil.rmtree(os.path.dirname(draft), ignore_errors=True)


def move_into_place(draft: str, final: str) -> None:
    if os.path.isdir(draft) and os.path.isdir(final):  # a partitioned Parquet table gains files
        for name in os.listdir(draft):
            move_into_place(os.path.join(draft, name), os.path.join(final, name))
        return
    if os.path.isfile(final):
        shutil.copymode(final, draft)
    os.replace(draft, final)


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
