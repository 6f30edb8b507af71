"""Reads CSV and Parquet files in pieces, where the pieces give what pandas gives for the whole file."""

import datetime
import io
import itertools
import os
import warnings
from collections.abc import Callable
from typing import Any

import dask
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from fsspec.utils import read_block

from .engine import Engine
from .fingerprints import file_state
from .inference import check_chunks
from .partitions import Indivisible, conforms
from .table import Table
from .writers import COMPRESSED

# The arguments of read_csv that treat each line by itself.
LINE_OPTIONS = set(
    """sep delimiter usecols dtype na_values keep_default_na na_filter true_values false_values decimal thousands
    skipinitialspace quotechar quoting doublequote encoding encoding_errors low_memory float_precision index_col
    parse_dates date_format dayfirst dtype_backend""".split()
)
ASCII_SAFE = {
    "utf8",
    "utf8sig",
    "ascii",
    "latin1",
    "iso88591",
    "iso885915",
    "cp1250",
    "cp1251",
    "cp1252",
    "windows1252",
}
LONGEST_LINE = 2**20
Prune = Callable[[pd.DataFrame], pd.DataFrame]


def unpruned(rows: pd.DataFrame) -> pd.DataFrame:
    return rows


def check_unchanged(state: tuple[Any, ...]) -> None:
    if os.path.getsize(state[0]) != state[1] or os.stat(state[0]).st_mtime_ns != state[2]:
        raise RuntimeError(f"{state[0]} changed while the program ran")


def read_file(states: list[Any], function: str, path: str, options: dict[str, Any]) -> pd.DataFrame:
    for state in states:
        check_unchanged(state)
    return getattr(pd, function)(path, **options)


def read_whole(engine: Engine, function: str, path: str, options: dict[str, Any], states: list[Any]) -> Table:
    task = engine.task(lambda: read_file(states, function, path, options))
    # pandas completes a time of day with today's date.
    day = datetime.date.today() if options.get("parse_dates") and not options.get("date_format") else None
    key = engine.key(function, states, options, day)
    return Table.of_parts(engine, key, [dask.delayed(task)()], sum(state[1] for state in states), pd.DataFrame())


def counts_rows(options: dict[str, Any]) -> bool:
    return options.get("index_col") is None or options["index_col"] is False


def read_csv_block(
    block: tuple[int, int], state: Any, head: bytes, options: dict[str, Any], prune: Prune
) -> pd.DataFrame:
    """Parse some lines after the file's own first two, so that the header and guessed formats are the file's."""
    check_unchanged(state)
    with open(state[0], "rb") as file:
        text = read_block(file, *block, delimiter=b"\n")
    first = block[0] == 0
    try:
        part = pd.read_csv(io.BytesIO(text if first else head + text), **options)
    except ValueError as error:  # as when a block ends inside quotes
        raise Indivisible(f"a block of it does not parse by itself ({str(error).strip()})") from None
    if counts_rows(options) and not part.index.equals(pd.RangeIndex(len(part))):
        raise Indivisible("its rows have more fields than its header")
    return prune(part if first else part.iloc[1:])


def csv_head(path: str, options: dict[str, Any]) -> tuple[bytes, pd.DataFrame]:
    """The header and the first row, as text and as a table. May raise Indivisible."""
    if others := set(options) - LINE_OPTIONS:
        raise Indivisible(f"it is read with {min(others)}=")
    encoding = (options.get("encoding") or "utf8").lower().replace("-", "").replace("_", "")
    separator = options.get("delimiter") or options.get("sep", ",")
    if path.lower().endswith(COMPRESSED) or encoding not in ASCII_SAFE or separator is None or len(separator) > 1:
        raise Indivisible("its compression, encoding or separator cannot be cut into lines")
    with open(path, "rb") as file:
        head = file.readline(LONGEST_LINE) + file.readline(LONGEST_LINE)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            row = pd.read_csv(io.BytesIO(head), **options)
    except ValueError:
        row = pd.DataFrame()
    if len(row) != 1 or not head.endswith(b"\n"):
        raise Indivisible("its first two lines are not a header and a row")
    if (dates := options.get("parse_dates")) and not options.get("date_format"):
        cells = [*row.index.to_frame().items(), *row.items()]
        named = isinstance(dates, list) and all(isinstance(name, str) for name in dates)
        if any(cell.hasnans for name, cell in cells if not named or name in dates):
            raise Indivisible("its first row has no date to guess the format from")
    return head, row


def csv_blocks(engine: Engine, state: Any, options: dict[str, Any], prune: Prune, keep_labels: bool) -> Table:
    """May raise Indivisible."""
    head, row = csv_head(state[0], options)
    count = engine.partitions_for(state[1])
    # The first block holds the head, and each later one starts after a line break.
    starts = [0, *sorted({max(state[1] * i // count, len(head)) for i in range(1, count)} - {state[1]}), state[1]]
    blocks = [((start, stop - start),) for start, stop in itertools.pairwise(starts)]
    task = engine.task(read_csv_block, state, head, options, prune)
    key = engine.key(state, options, prune, prune(row))  # a time of day in the row has today's date
    table = Table.staged(engine, key, task, lambda: list(blocks), padded=True)
    for contents in zip(*(note["content"] for note in table.notes)):
        if len(set(contents) - {"", "empty"}) > 1 or any(content.startswith("mixed") for content in contents):
            raise Indivisible("a column holds values of several kinds")
    check_chunks(table, head, options)
    return table.renumber(keep_labels) if counts_rows(options) else table


def csv_table(engine: Engine, path: str, options: dict[str, Any], prune: Prune, keep_labels: bool) -> Table:
    state = file_state(path)
    whole = read_whole(engine, "read_csv", path, options, [state]).map_partitions(prune)
    if engine.partitions_for(state[1]) == 1:
        return whole
    try:
        return csv_blocks(engine, state, options, prune, keep_labels)
    except Indivisible as why:
        engine.say(f"{engine.label} reads the whole file into memory, since {why}")
        return whole.split()


def read_row_groups(pieces: list[tuple[Any, Any]], schema: pa.Schema, columns: list[str], filters: Any) -> pd.DataFrame:
    mask = pq.filters_to_expression(filters) if filters is not None else None
    tables = []
    for state, fragment in pieces:
        check_unchanged(state)
        tables.append(fragment.to_table(schema=schema, columns=columns, filter=mask))
    return pa.concat_tables(tables).to_pandas()


def stored_index(schema: pa.Schema) -> list[str]:
    """The columns that hold the row labels. May raise Indivisible."""
    levels = (schema.pandas_metadata or {}).get("index_columns", [])
    if any(
        isinstance(level, dict) and (level["name"], level["start"], level["step"]) != (None, 0, 1) for level in levels
    ):
        raise Indivisible("its labels are a range that the file describes")
    if b"PANDAS_ATTRS" in (schema.metadata or {}):
        raise Indivisible("it has attrs")
    return [level for level in levels if isinstance(level, str)]


def parquet_meta(schema: pa.Schema, columns: list[str]) -> pd.DataFrame:
    """The table with no rows. Raises Indivisible if pandas reads it otherwise than pyarrow does."""
    empty, file = schema.empty_table().select(columns), io.BytesIO()
    pq.write_table(empty, file)
    meta = pq.read_table(io.BytesIO(file.getvalue())).to_pandas()
    if not conforms({"template": meta}, pd.read_parquet(file)):
        raise Indivisible("pandas and pyarrow give its columns different dtypes")
    return meta


def row_groups(dataset: Any, columns: list[str]) -> tuple[list[tuple[Any, int, int]], set[str]]:
    """Each row group's fragment, number and size in memory, and the columns that surely have no null."""
    groups, filled = [], set(columns)
    for fragment in dataset.fragments:
        metadata = fragment.metadata
        for number in range(metadata.num_row_groups):
            group = metadata.row_group(number)
            chunks = [chunk for chunk in map(group.column, range(group.num_columns)) if chunk.path_in_schema in columns]
            # A dictionary takes less room in the file than its values do in memory.
            groups.append((fragment, number, sum(max(c.total_uncompressed_size, 8 * group.num_rows) for c in chunks)))
            counted = [chunk for chunk in chunks if chunk.is_stats_set and chunk.statistics.has_null_count]
            filled &= {chunk.path_in_schema for chunk in counted if chunk.statistics.null_count == 0}
    return groups, filled


def row_group_shares(groups: list[tuple[Any, int, int]], count: int, states: dict[str, Any]) -> list[list[Any]]:
    """Each partition's files and fragments. Arrow hashes the values of a filter anew for each fragment."""
    ends = list(itertools.accumulate(size for _, _, size in groups))
    shares: dict[int, dict[Any, list[int]]] = {}
    for (fragment, number, size), end in zip(groups, ends):
        shares.setdefault(int((end - size / 2) * count / ends[-1]), {}).setdefault(fragment, []).append(number)
    return [
        [(states[fragment.path], fragment.subset(row_group_ids=numbers)) for fragment, numbers in share.items()]
        for share in shares.values()
    ]


def rows_decide_dtype(field: pa.Field, filled: set[str]) -> bool:
    if pa.types.is_integer(field.type) or pa.types.is_boolean(field.type):
        return bool(field.nullable) and field.name not in filled
    return bool(pa.types.is_dictionary(field.type))


def parquet_table(engine: Engine, path: str, options: dict[str, Any], keep_labels: bool) -> Table:
    os.stat(path)  # pyarrow's error for a missing file says less
    dataset = pq.ParquetDataset(path)
    states = {file: file_state(file) for file in dataset.files}
    whole = read_whole(engine, "read_parquet", path, options, list(states.values()))
    schema = dataset.schema
    columns = list(schema.names if options.get("columns") is None else options["columns"])
    groups, filled = row_groups(dataset, columns)
    whole.size = sum(size for _, _, size in groups)
    count = engine.partitions_for(whole.size)
    if count == 1:
        return whole
    try:
        if (
            others := set(options)
            - {"columns", "filters"}
            - ({"engine"} if options.get("engine") != "fastparquet" else set())
        ):
            raise Indivisible(f"it is read with {min(others)}=")
        index = stored_index(schema)
        columns += [level for level in index if level not in columns]
        if not set(columns) <= set(schema.names) or any(pa.types.is_nested(schema.field(c).type) for c in columns):
            raise Indivisible("it has nested columns")
        if len(groups) < 2:
            return whole.split() if whole.size > engine.partition_bytes else whole
        shares = row_group_shares(groups, count, states)
        task = engine.task(read_row_groups, schema, columns, options.get("filters"))
        reads = [engine.task(task, share) for share in shares]
        key, meta = engine.key(whole.key, "row groups"), parquet_meta(schema, columns)
        if any(rows_decide_dtype(schema.field(column), filled) for column in columns):
            table = Table.staged(engine, key, None, lambda: [(dask.delayed(read)(),) for read in reads])
        else:
            table = Table.of_parts(engine, key, [dask.delayed(read)() for read in reads], whole.size, meta)
    except Indivisible as why:
        engine.say(f"{engine.label} reads the whole file into memory, since {why}")
        return whole.split()
    return table if index else table.renumber(keep_labels)
