"""Says which pairs of files hold the same content, apart from time stamps and layout on disk."""

from __future__ import annotations

import bz2
import gzip
import hashlib
import importlib
import io
import json
import lzma
import re
import sys
import tarfile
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
STAMPED_MEMBERS = {"docProps/core.xml", "meta.xml"}
TABLE_READERS = {
    ".parquet": "read_parquet",
    ".pq": "read_parquet",
    ".feather": "read_feather",
    ".orc": "read_orc",
    ".dta": "read_stata",
    ".pkl": "read_pickle",
    ".pickle": "read_pickle",
}
STAMPS = {
    ".pdf": rb"/(CreationDate|ModDate) ?\([^)]*\)|/ID ?\[[^\]]*\]",
    ".svg": rb"<dc:date>[^<]*|\b(?:[pmh]|image|C[0-9a-f]+_[0-9a-f]+_)[0-9a-f]{10}\b",
    ".html": rb"T_[0-9a-f]{5}",
}


def describe_table(reader: str, data: bytes) -> Any:
    pandas = importlib.import_module("pandas")
    table = getattr(pandas, reader)(io.BytesIO(data))
    if not isinstance(table, (pandas.DataFrame, pandas.Series)):
        return data
    frame = pandas.DataFrame(table)
    types = [(repr(t), list(getattr(t, "categories", []))) for t in [frame.index.dtype, *frame.dtypes]]
    cells = hashlib.sha256()
    for values in [frame.columns, frame.index, *(column for _, column in frame.items())]:
        cells.update(repr([v.tolist() if hasattr(v, "tolist") else v for v in values]).encode())
    return type(table), frame.index.names, frame.columns.names, types, cells.digest()


def decode(name: PurePath, data: bytes) -> Any:
    suffix = name.suffix.lower()
    if suffix in DECOMPRESS:
        return content(name.with_suffix(""), DECOMPRESS[suffix](data))
    if suffix in ZIPS:
        archive = zipfile.ZipFile(io.BytesIO(data))
        return {n: content(PurePath(n), archive.read(n)) for n in archive.namelist() if n not in STAMPED_MEMBERS}
    if suffix in (".tar", ".tgz"):
        with tarfile.open(fileobj=io.BytesIO(data)) as tar:
            return {m.name: (file := tar.extractfile(m)) and content(PurePath(m.name), file.read()) for m in tar}
    if suffix in TABLE_READERS:
        return describe_table(TABLE_READERS[suffix], data)
    return re.sub(STAMPS[suffix], b"", data) if suffix in STAMPS else data


def content(name: PurePath, data: bytes) -> Any:
    try:
        return decode(name, data)
    except Exception:  # not the format that its name says, so the bytes decide
        return data


def same(first: Path, second: Path) -> bool:
    return bool(content(first, first.read_bytes()) == content(second, second.read_bytes()))


def main() -> None:
    print(json.dumps([same(Path(first), Path(second)) for first, second in json.load(sys.stdin)]))
