"""Writes a result as PostgreSQL does, one partition at a time."""

import contextlib
import os
import shutil
import sys
import uuid
from collections.abc import Iterable, Iterator
from typing import IO, Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from .columns import STORED, to_arrow
from .texts import spelt

Results = list[tuple[str, str, str, int]]  # each column with its title, its type and its number of decimals


@contextlib.contextmanager
def replacing(path: str | None) -> Iterator[IO[bytes]]:
    """A file that gets its name once it is whole."""
    if path is None:
        sys.stdout.flush()
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
        return
    if path.startswith("/dev/") or (os.path.exists(path) and not os.path.isfile(path)):
        with open(path, "ab") as file:
            yield file
        return
    folder, name = os.path.split(os.path.realpath(path))
    draft, final = os.path.join(folder, f".{name}.{uuid.uuid4().hex[:8]}"), os.path.join(folder, name)
    if not os.path.isdir(folder) or (os.path.exists(final) and not os.access(final, os.W_OK)):
        raise OSError(f"cannot write {path}: it is read-only, or its folder does not exist")
    try:
        with open(draft, "wb") as file:
            if os.path.exists(final):
                shutil.copymode(final, draft)
            yield file
        os.replace(draft, final)
    finally:
        with contextlib.suppress(FileNotFoundError):
            os.remove(draft)


def shown(part: pd.DataFrame, columns: Results) -> list[Any]:
    texts = [spelt(part[name], sql_type, scale) for name, _, sql_type, scale in columns]
    return [
        pc.utf8_slice_codeunits(each, 0, 1) if column[2] == "boolean" else each for each, column in zip(texts, columns)
    ]


def csv_lines(fields: list[Any], delimiter: str, null: str) -> bytes:
    def joined(*texts: Any) -> Any:
        return pc.binary_join_element_wise(*(to_arrow(each) if isinstance(each, str) else each for each in texts))

    def quoted(texts: Any) -> Any:
        special = pc.match_substring_regex(texts, rf'["\r\n\x{{{ord(delimiter):x}}}]|^\\\.$')
        needs = pc.or_(special, pc.equal(texts, null))
        if pc.any(needs).as_py():
            texts = pc.if_else(needs, joined('"', pc.replace_substring(texts, '"', '""'), '"', ""), texts)
        return texts.fill_null(null)

    lines = joined(*map(quoted, fields), delimiter).to_numpy(zero_copy_only=False).tolist()
    return "\n".join([*lines, ""]).encode()


def write_csv(parts: Iterable[pd.DataFrame], path: str | None, columns: Results, layout: tuple[str, str, bool]) -> None:
    delimiter, null, header = layout
    with replacing(path) as file:
        if header:
            file.write(csv_lines([pa.array([title], pa.large_string()) for _, title, _, _ in columns], delimiter, null))
        for part in parts:
            for start in range(0, len(part), 100_000):
                file.write(csv_lines(shown(part.iloc[start : start + 100_000], columns), delimiter, null))


def write_parquet(parts: Iterable[pd.DataFrame], path: str, columns: Results) -> None:
    types = STORED | {"date": pa.date32(), "text": pa.string()}
    exact = {name: pa.decimal128(38, scale) for name, _, kind, scale in columns if kind == "double" and scale}
    schema = pa.schema([(title, exact.get(name, types[kind])) for name, title, kind, _ in columns])
    with replacing(path) as file, pq.ParquetWriter(file, schema) as writer:
        for part in filter(len, parts):
            arrays = [
                (spelt(part[name], kind, scale) if name in exact else to_arrow(part[name])).cast(field.type)
                for (name, _, kind, scale), field in zip(columns, schema)
            ]
            writer.write_table(pa.table(arrays, schema=schema))


def write_table(parts: Iterable[pd.DataFrame], path: str | None, columns: Results) -> None:
    """Lay the rows out as psql does, with line breaks and a terminal's escapes spelt out."""

    def printable(cell: str | None) -> str:
        return "".join(each if each.isprintable() else repr(each)[1:-1] for each in cell or "")

    cells = [[printable(title)] for _, title, _, _ in columns]
    for part in parts:
        for own, texts in zip(cells, shown(part, columns)):
            own += map(printable, texts.to_pylist())
    widths, count = [max(map(len, own)) for own in cells], len(cells[0]) - 1
    for own, width, (_, _, sql_type, _) in zip(cells, widths, columns):
        side = ">" if sql_type in ("bigint", "double") else "<"
        own[:] = [f"{own[0]:^{width}}", *(f"{cell:{side}{width}}" for cell in own[1:])]
    lines = [(" " + " | ".join(each)).rstrip() for each in zip(*cells)]
    lines.insert(1, "+".join("-" * (width + 2) for width in widths))
    with replacing(path) as file:
        file.write("\n".join([*lines, f"({count} row{'s' * (count != 1)})", "", ""]).encode())
