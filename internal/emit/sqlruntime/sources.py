"""Reads the files of a query into columns of their declared types, whole or in pieces."""

import contextlib
import functools
import glob
import io
import operator
import os
from collections.abc import Callable, Sequence
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv as pa_csv
import pyarrow.dataset as ds

from .columns import STORED, conform, parse, to_arrow, to_frame

Columns = list[tuple[str, str, bool]]  # each with its type, and whether it is NOT NULL
# Alternatives, each with all of its tests. A test is a column, its type, an operator and a value.
Where = Sequence[Sequence[tuple[str, str, str, Any]]]
Piece = tuple[str, int, int]  # a file, and a range of its row groups or bytes

COMPARISONS = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


def files_of(pattern: str) -> list[str]:
    files = [pattern] if os.path.exists(pattern) else sorted(glob.glob(pattern))
    if not files:
        raise FileNotFoundError(f"no file matches {pattern}")
    return files


def listed(values: Any, sql_type: str) -> pa.Array:
    """A list, or the distinct values of another table's column."""
    if isinstance(values, pd.Series):
        return pc.unique(to_arrow(values)).cast(STORED[sql_type])
    return pa.array(values, STORED[sql_type])


def condition(where: Where, column_of: Callable[[str, str], Any]) -> Any:
    def test(name: str, sql_type: str, sign: str, value: Any) -> Any:
        column = column_of(name, sql_type)
        if sign in ("in", "not in"):
            found = column.isin(listed(value, sql_type))
            return found if sign == "in" else ~found
        if sign in COMPARISONS:
            return COMPARISONS[sign](column, pa.scalar(value, STORED[sql_type]))
        return column.is_null() if sign == "is null" else column.is_valid()

    alternatives = [functools.reduce(operator.and_, [test(*each) for each in tests]) for tests in where]
    return functools.reduce(operator.or_, alternatives) if alternatives else None


def types_of(columns: Columns, where: Where) -> dict[str, str]:
    return dict([column[:2] for column in columns] + [test[:2] for tests in where for test in tests])


def passing(table: pa.Table, columns: Columns, where: Where) -> pa.Table:
    table = table.filter(condition(where, lambda name, _: pc.field(name))) if where else table
    return table.select([name for name, _, _ in columns])


def parquet_pieces(path: str, columns: Columns, size: int) -> list[tuple[Piece, int]]:
    """Runs of row groups that take about `size` bytes, each with its own size."""
    pieces, names = [], {name for name, _, _ in columns}
    for fragment in ds.dataset(files_of(path), format="parquet").get_fragments():
        start, total, count = 0, 0, fragment.metadata.num_row_groups
        for number in range(count):
            group = fragment.metadata.row_group(number)
            chunks = [chunk for chunk in map(group.column, range(group.num_columns)) if chunk.path_in_schema in names]
            total += sum(max(chunk.total_uncompressed_size, 8 * group.num_rows) for chunk in chunks)
            if total >= size or number == count - 1:
                pieces.append(((fragment.path, start, number + 1), total))
                start, total = number + 1, 0
    return pieces


def parquet_part(file: str, groups: range | None, columns: Columns, where: Where) -> pa.Table:
    fragment = next(ds.dataset(file, format="parquet").get_fragments())
    schema = fragment.physical_schema

    def column_of(name: str, sql_type: str) -> Any:
        if name not in schema.names:
            raise ValueError(f"{file} has no column {name!r}")
        found = schema.field(name).type
        # Statistics serve only a bare column. These need no cast to be compared.
        return (
            pc.field(name) if found == pa.string() and sql_type == "text" else conform(pc.field(name), found, sql_type)
        )

    fragment = fragment if groups is None else fragment.subset(row_group_ids=list(groups))
    loaded = {name: column_of(name, sql_type) for name, sql_type, _ in columns}
    table = fragment.to_table(columns=loaded, filter=condition(where, column_of))
    return table.cast(pa.schema([(name, STORED[sql_type]) for name, sql_type, _ in columns]))


def scan_parquet(path: str, columns: Columns, where: Where = (), piece: Piece | None = None) -> pd.DataFrame:
    parts: list[tuple[str, Any]]
    parts = [(piece[0], range(*piece[1:]))] if piece else [(file, None) for file in files_of(path)]
    return to_frame(pa.concat_tables([parquet_part(*part, columns, where) for part in parts]), columns)


def csv_pieces(path: str, columns: Columns, size: int) -> list[tuple[Piece, int]]:
    """Runs of lines of about `size` bytes. A line break inside quotes ends none."""
    pieces = []
    for name in files_of(path):
        if name.endswith(".gz"):
            pieces.append(((name, 0, -1), 4 * os.path.getsize(name)))
            continue
        with open(name, "rb") as file:
            while block := file.read(size):
                start, quotes = file.tell() - len(block), block.count(b'"')
                while (line := file.readline()) and (quotes := quotes + line.count(b'"')) % 2:
                    pass
                pieces.append(((name, start, file.tell()), file.tell() - start))
    return pieces


def from_csv(texts: Any, sql_type: str, guessed: bool) -> Any:
    """The cells of a column in its type. Where that is only guessed, no part of a cell may get lost."""
    if sql_type == "text":
        return texts
    if guessed and sql_type in ("bigint", "double"):
        odd = texts.filter(pc.less(texts, "1"))
        if codes := odd.filter(pc.match_substring_regex(odd, r"^\s*(\+|-?0\d)"))[:1].to_pylist():
            raise ValueError(f"{codes[0]!r} looks like a code")
    if sql_type == "double" or (sql_type == "bigint" and pc.all(pc.ascii_is_decimal(texts)).as_py()):
        with contextlib.suppress(pa.ArrowInvalid):  # most columns need none of the care below
            return texts.cast(STORED[sql_type])
    texts = pc.utf8_trim_whitespace(texts)
    texts = pc.if_else(pc.equal(texts, ""), None, texts)
    if guessed and sql_type in ("date", "timestamp"):
        return texts.cast(pa.date32() if sql_type == "date" else STORED[sql_type]).cast(STORED[sql_type])
    return parse(texts, sql_type)


def csv_part(
    piece: Piece, columns: Columns, where: Where, names: list[str], layout: Any, guessed: Sequence[str]
) -> pa.Table:
    (file, start, stop), (delimiter, null, header), types = piece, layout, types_of(columns, where)
    source: Any = file
    if stop >= 0:
        with open(file, "rb") as opened:
            opened.seek(start)
            source = io.BytesIO(opened.read(stop - start))
    titled = header and start == 0
    # A blank line is a null where there is one column.
    parsing = pa_csv.ParseOptions(delimiter=delimiter, newlines_in_values=True, ignore_empty_lines=len(names) > 1)
    converting = pa_csv.ConvertOptions(
        column_types=dict.fromkeys(types, pa.large_string()),
        include_columns=list(types),
        null_values=[null],
        strings_can_be_null=True,
        quoted_strings_can_be_null=False,
    )

    def typed_column(texts: Any, name: str) -> Any:
        try:
            return from_csv(texts, types[name], name in guessed)
        except ValueError as error:
            advice = "declare its type under tables: in magicpush.yaml, or with types => in read_csv"
            raise ValueError(f"{file}: the column {name!r} was taken for {types[name]} ({error}); {advice}") from None

    def kept(batch: pa.RecordBatch) -> pa.Table:
        """Only the rows that pass have their other cells read."""
        tested = types_of([], where)
        table = pa.table({name: typed_column(batch[name], name) if name in tested else batch[name] for name in types})
        table = passing(table, columns, where)
        return pa.table(
            {name: table[name] if name in tested else typed_column(table[name], name) for name in table.column_names}
        )

    reading = pa_csv.ReadOptions(column_names=None if titled else names, block_size=2**23)
    if titled and any(name == f"column{i}" for i, name in enumerate(names, 1)):  # that stands for a blank title
        with pa_csv.open_csv(file, parse_options=parsing) as start_of_file:
            reading.column_names = [name or f"column{i}" for i, name in enumerate(start_of_file.schema.names, 1)]
        reading.skip_rows_after_names = 1
    tables = [pa.schema([(name, STORED[sql_type]) for name, sql_type, _ in columns]).empty_table()]
    try:
        with pa_csv.open_csv(source, reading, parsing, converting) as batches:
            tables += map(kept, batches)
    except (pa.ArrowInvalid, pa.ArrowKeyError) as error:
        raise ValueError(f"{file}: {error}") from None
    return pa.concat_tables(tables)


def scan_csv(
    path: str,
    columns: Columns,
    where: Where = (),
    piece: Piece | None = None,
    *,
    names: list[str],
    layout: tuple[str, str, bool],
    guessed: Sequence[str] = (),
) -> pd.DataFrame:
    pieces = [piece] if piece else [(file, 0, -1) for file in files_of(path)]
    tables = [csv_part(each, columns, where, names, layout, guessed) for each in pieces]
    return to_frame(pa.concat_tables(tables), columns)
