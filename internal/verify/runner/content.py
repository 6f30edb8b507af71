"""Says which pairs of files hold the same content, apart from time stamps and layout on disk."""

from __future__ import annotations

import bz2
import contextlib
import gzip
import hashlib
import importlib
import io
import json
import lzma
import os
import pickle
import re
import sys
import tarfile
import tempfile
import zipfile
from collections.abc import Callable
from pathlib import Path, PurePath
from typing import Any

DECOMPRESS: dict[str, Callable[[bytes], bytes]] = {
    ".gz": gzip.decompress,
    ".bz2": bz2.decompress,
    ".xz": lzma.decompress,
}
ZIPS = {".zip", ".xlsx", ".xlsm", ".docx", ".pptx", ".ods", ".npz"}
TABLE_READERS = {
    ".parquet": "read_parquet",
    ".pq": "read_parquet",
    ".feather": "read_feather",
    ".orc": "read_orc",
    ".dta": "read_stata",
}
# The fields in which a format records when it was written, by the end of the name.
STAMPS = {
    ".pdf": rb"/(CreationDate|ModDate) ?\(D:[^)]*\)|/ID ?\[\s*<\w+>\s*<\w+>\s*\]",
    "docProps/core.xml": rb"<dcterms:(created|modified)[^<]*",
    "meta.xml": rb"<meta:creation-date>[^<]*",
}
TABLE_PACKAGES = {"pandas", "numpy", "pyarrow", "builtins", "datetime", "decimal", "zoneinfo", "pytz", "dateutil"}
WAL_MAGICS = (b"\x37\x7f\x06\x82", b"\x37\x7f\x06\x83")


class TableUnpickler(pickle.Unpickler):
    """This runs outside the sandbox, so it must not import the user's code."""

    def find_class(self, module: str, name: str) -> Any:
        if module.partition(".")[0] not in TABLE_PACKAGES:
            raise pickle.UnpicklingError(module)
        return super().find_class(module, name)


def describe_table(table: Any) -> Any:
    pandas = importlib.import_module("pandas")
    if not isinstance(table, (pandas.DataFrame, pandas.Series)):
        raise TypeError("no table")
    frame = pandas.DataFrame(table)
    types = [(repr(t), list(getattr(t, "categories", []))) for t in [frame.index.dtype, *frame.dtypes]]
    cells = hashlib.sha256()
    for values in [frame.columns, frame.index, *(column for _, column in frame.items())]:
        if values.dtype == object and any(isinstance(v, (pandas.DataFrame, pandas.Series)) for v in values):
            raise TypeError("the text of a table in a cell leaves rows out")
        cells.update(repr(list(values)).encode())
    return type(table), table.attrs, frame.index.names, frame.columns.names, types, cells.digest()


def read_table(reader: str, data: bytes) -> Any:
    read = getattr(importlib.import_module("pandas"), reader)
    # The default dtypes round the integers of a column that has a null.
    backends = [{}] if reader == "read_stata" else [{}, {"dtype_backend": "numpy_nullable"}]
    return [describe_table(read(io.BytesIO(data), **backend)) for backend in backends], annotations_of(reader, data)


def annotations_of(reader: str, data: bytes) -> Any:
    """What a file says of its table, and pandas does not load."""
    if reader == "read_stata":
        with importlib.import_module("pandas").read_stata(io.BytesIO(data), iterator=True) as file:
            return file.data_label, file.variable_labels(), file.value_labels()
    if reader == "read_orc":
        return None
    module = "pyarrow.parquet" if reader == "read_parquet" else "pyarrow.feather"
    schema = importlib.import_module(module).read_table(io.BytesIO(data)).schema
    own = {key: value for key, value in (schema.metadata or {}).items() if key != b"pandas"}
    return own, [field.metadata for field in schema]


def wal_pages(data: bytes) -> list[bytes]:
    """The frames of SQLite's write-ahead log, without their random salts and the checksums over those."""
    size = 24 + int.from_bytes(data[8:12], "big")
    return [data[at : at + 8] + data[at + 24 : at + size] for at in range(32, len(data), size)]


def export_duckdb(data: bytes) -> dict[str, bytes]:
    with tempfile.TemporaryDirectory() as folder:
        database, export = Path(folder, "copy.duckdb"), Path(folder, "export")
        database.write_bytes(data)
        with importlib.import_module("duckdb").connect(str(database), read_only=True) as connection:
            connection.execute("EXPORT DATABASE '{}'".format(str(export).replace("'", "''")))
        return {file.name: file.read_bytes() for file in export.iterdir() if file.name != "load.sql"}


def tar_member(tar: tarfile.TarFile, member: tarfile.TarInfo) -> Any:
    file = tar.extractfile(member) if member.isfile() else None
    return member.name, member.type, member.mode, member.linkname, file and content(PurePath(member.name), file.read())


def decode(name: PurePath, data: bytes) -> Any:
    suffix = name.suffix.lower()
    if suffix in DECOMPRESS:
        return content(name.with_suffix(""), DECOMPRESS[suffix](data))
    if suffix in ZIPS:
        archive = zipfile.ZipFile(io.BytesIO(data))
        members = sorted(archive.infolist(), key=lambda m: m.filename)  # an append can repeat a name
        return archive.comment, [
            (m.filename, m.external_attr, m.comment, content(PurePath(m.filename), archive.read(m))) for m in members
        ]
    if suffix in (".tar", ".tgz"):
        with tarfile.open(fileobj=io.BytesIO(data)) as tar:
            return [tar_member(tar, member) for member in sorted(tar, key=lambda m: m.name)]
    if suffix in TABLE_READERS:
        return read_table(TABLE_READERS[suffix], data)
    if suffix in (".pkl", ".pickle"):
        file = io.BytesIO(data)
        return describe_table(TableUnpickler(file).load()), file.read()
    if name.name.endswith("-wal") and data.startswith(WAL_MAGICS):
        return wal_pages(data)
    if data[8:12] == b"DUCK":
        return export_duckdb(data)
    for end, stamp in STAMPS.items():
        if name.as_posix().endswith(end):
            return re.sub(stamp, b"", data)
    return data


def content(name: PurePath, data: bytes) -> Any:
    try:
        return decode(name, data)
    except Exception:  # not the format that its name says, so the bytes decide
        return data


def same(first: Path, second: Path) -> bool:
    return bool(content(first, first.read_bytes()) == content(second, second.read_bytes()))


def main() -> None:
    with contextlib.suppress(ImportError):  # an array in a cell must show every value
        importlib.import_module("numpy").set_printoptions(threshold=sys.maxsize, floatmode="unique")
    print(json.dumps([same(Path(first), Path(second)) for first, second in json.load(sys.stdin)]), flush=True)
    os._exit(0)  # a library's threads can abort the interpreter while it shuts down
