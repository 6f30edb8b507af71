"""Checks that the blocks of a CSV file hold the values that pandas infers.

pandas infers the types of each chunk of rows by itself. In a column of text, a chunk with no word
becomes numbers, and "007" is then 7.
"""

import io
import itertools
from typing import Any

import pandas as pd

from .partitions import Indivisible
from .table import Table

DIALECT = "sep delimiter skipinitialspace quotechar quoting doublequote encoding encoding_errors".split()


def chunk_rows(head: bytes, options: dict[str, Any]) -> int:
    """The C parser takes the largest power of two below 2**20 cells, whichever columns it keeps."""
    row = pd.read_csv(io.BytesIO(head), dtype=str, **{name: options[name] for name in DIALECT if name in options})
    width = row.shape[1] + (0 if isinstance(row.index, pd.RangeIndex) else row.index.nlevels)
    return int(2 ** (max(2**20 // width - 1, 1).bit_length() - 1))


def inferred_objects(part: pd.DataFrame, options: dict[str, Any]) -> list[Any]:
    """The columns and levels that hold text or bools with nulls, though no dtype is given."""
    given = options.get("dtype") or {}
    levels = map(part.index.get_level_values, range(part.index.nlevels))
    return [
        column
        for column in [*levels, *(column for _, column in part.items())]
        if pd.api.types.is_string_dtype(column.dtype) and isinstance(given, dict) and column.name not in given
    ]


def is_word(cell: Any, options: dict[str, Any]) -> bool:
    """Whether a cell keeps its chunk from being read as numbers or as bools."""
    if not isinstance(cell, str):
        return True
    flags = [*(options.get("true_values") or []), *(options.get("false_values") or [])]
    try:
        float(cell.replace(options.get("thousands") or "", "").replace(options.get("decimal", "."), "."))
    except ValueError:
        return cell.strip().lower() not in ("true", "false") and cell not in flags
    return False


def words_by_chunk(
    part: pd.DataFrame, number: int, starts: list[int], size: int, flags: list[bool], options: dict[str, Any]
) -> pd.DataFrame:
    """Whether each piece of a chunk has a word. Nulls alone leave text as it is, but turn bools to floats."""
    start, found = starts[number], []
    for place, column in enumerate(inferred_objects(part, options)):
        for chunk in range(start // size, (start + len(part) - 1) // size + 1):
            cells = column.array[max(chunk * size - start, 0) : (chunk + 1) * size - start].dropna()
            if len(cells) or flags[place]:
                found.append((place, chunk, any(is_word(cell, options) for cell in cells)))
    return pd.DataFrame(found, columns=["place", "chunk", "word"], dtype="int64")


def check_chunks(table: Table, head: bytes, options: dict[str, Any]) -> None:
    """May raise Indivisible."""
    size, columns = chunk_rows(head, options), inferred_objects(table.meta, options)
    if not columns or len(table) <= size or not options.get("low_memory", True):
        return
    bools = {name for note in table.notes for name, kind in zip(table.meta, note["content"]) if kind == "boolean"}
    flags = [column.name in bools for column in columns]
    starts = [0, *itertools.accumulate(note["rows"] for note in table.notes)]
    pieces = table.lazily(words_by_chunk, [starts, size, flags, options], placed=True).measured()
    for (place, _), word in pieces.groupby(["place", "chunk"])["word"].any().items():
        if not word:
            raise Indivisible(f"pandas gives {columns[place].name!r} another type part of the way")
