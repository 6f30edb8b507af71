"""The code that writes a table in each file format."""

import csv
import io
import json
import math
from datetime import date
from typing import Any

from families import DAYS, Column, Row, Schema, Table, first_key, form_of, table_of
from labels import LABELS

ARROW_TYPES = {"int": "int64", "float": "float64", "bool": "bool_"}
REQUIRED = ("id", "shop")  # in typed.parquet


class Unquoted(str):
    """Text whose comma becomes a separator, since its writer does not quote it."""


def delimited(rows: list[Row], names: list[str], separator: str = ",", ending: str = "\n") -> str:
    text = io.StringIO()
    writer = csv.writer(text, delimiter=separator, lineterminator=ending)
    writer.writerows([names] * bool(names))
    for row in rows:
        writer.writerow(part for v in row.values() for part in (v.split(",") if isinstance(v, Unquoted) else [v]))
    return text.getvalue()


def typed_cells(rows: list[Row], name: str, kind: str) -> list[Any]:
    return [int(row[name]) if kind == "int" and isinstance(row[name], float) else row[name] for row in rows]


def arrow_type(column: Column, types: dict[str, str]) -> str:
    return column.stored if column.stored in ("null", "string_view") else types.get(column.kind, "string")


def write_bytes(file: str, text: str, encoding: str = "utf-8") -> str:
    lines = "".join(f"    {line!r}\n" for line in text.splitlines(keepends=True) or [""])
    opener = "gzip.open" if file.endswith(".gz") else "open"
    return f"with {opener}({file!r}, 'wb') as file: file.write((\n{lines}).encode({encoding!r}))"


def arrow_table(rows: list[Row], schema: Schema) -> str:
    lines = []
    for name, column in schema.items():
        cells = typed_cells(rows, name, column.kind)
        lines.append(f"    {name!r}: pa.array({cells}, pa.{arrow_type(column, ARROW_TYPES)}()),\n")
    return f"pa.table({{\n{''.join(lines)}}})"


def narrow_table(rows: list[Row], schema: Schema) -> str:
    """Required ints, narrow numbers and calendar dates."""
    fields, lines = [], []
    for name, column in schema.items():
        cells, is_required = typed_cells(rows, name, column.kind), name in REQUIRED
        stored = arrow_type(column, ARROW_TYPES | {"int": "int16", "float": "float32", "date": "date32"})
        if is_required:
            cells, stored = [cell or 0 for cell in cells], "int64"
        elif column.kind == "int":
            cells = [cell and max(-(2**15), min(cell, 2**15 - 1)) for cell in cells]
        elif column.kind == "date":
            cells = [date.fromisoformat(cell) if cell in DAYS else None for cell in cells]
        fields.append(f"    pa.field({name!r}, pa.{stored}(), nullable={not is_required}),\n")
        lines.append(f"    {name!r}: {cells},\n")
    return f"pa.table({{\n{''.join(lines)}}}, pa.schema([\n{''.join(fields)}]))"


def nullable_frame(rows: list[Row], schema: Schema) -> str:
    lines = []
    for name, column in schema.items():
        cells = typed_cells(rows, name, column.kind)
        dtype = {"int": "Int64", "float": "float64", "bool": "boolean"}.get(column.kind, "object")
        series = f"pd.Series({cells}, dtype={'category' if name == 'tier' else dtype!r})"
        if column.kind == "date":
            series = f"pd.to_datetime({series}, format='ISO8601', errors='coerce').dt.as_unit('us')"
        lines.append(f"    {name!r}: {series},\n")
    return f"pd.DataFrame({{\n{''.join(lines)}}})"


def in_chunks(file: str, rows: list[Row], schema: Schema) -> str:
    """The pandas metadata is that of a first chunk without nulls: int64 and bool."""
    usual = {name: column.values[0] for name, column in schema.items()}
    whole = [name for name, column in schema.items() if column.kind in ("int", "bool") and not column.stored]
    rows = [row | {name: usual[name] for name in whole if row[name] is None} for row in rows]
    return (
        f"first = pa.Table.from_pandas(pd.DataFrame([{usual}]), preserve_index=False).schema\n"
        f"with pq.ParquetWriter({file!r}, first) as writer: "
        f"writer.write_table({arrow_table(rows, schema)}.cast(first), row_group_size=8)"
    )


def database(file: str, table: str, rows: list[Row], schema: Schema) -> str:
    types = {"int": "INTEGER", "bool": "INTEGER", "float": "REAL"}
    declared = ", ".join(
        f'"{name}" {types.get(column.kind, "TEXT")}' + " COLLATE NOCASE" * (name == "note")
        for name, column in schema.items()
    )
    key = first_key(schema)
    # The index tempts SQLite to return rows in another order once a WHERE is added.
    setup = f"CREATE TABLE {table} ({declared}); CREATE INDEX by_key ON {table} ({key})"
    columns = [typed_cells(rows, name, column.kind) for name, column in schema.items()]
    records = "".join(f"    {record},\n" for record in zip(*columns, strict=True))
    return (
        f"db = sqlite3.connect({file!r})\ndb.executescript({setup!r})\n"
        f"db.executemany('INSERT INTO {table} VALUES ({', '.join('?' * len(schema))})', [\n{records}])\n"
        "db.commit()\ndb.close()"
    )


def within_int64(row: Row) -> Row:
    """read_excel makes every whole float an int, and one past int64 would change its column's kind."""
    return {k: 2**62 if isinstance(v, int | float) and 2**62 < v < math.inf else v for k, v in row.items()}


def workbook(file: str, rows: list[Row], headers: list[Any]) -> str:
    records = "".join(f"    {list(within_int64(row).values())},\n" for row in rows)
    return f"pd.DataFrame([\n{records}], columns={headers}, dtype=object).to_excel({file!r}, index=False)"


def can_name_folder(key: Any) -> bool:
    """pyarrow cannot read a null partition key back, and one past int32 turns its whole column into text."""
    return isinstance(key, str) or key is not None and abs(key) < 2**31


WRITER_IMPORTS = """\
import datetime, gzip, os, sqlite3
from math import inf, nan
import pandas as pd, pyarrow as pa, pyarrow.feather as feather, pyarrow.parquet as pq
"""


def writer_code(file: str, table: Table) -> str:
    """Python that writes the file. It is text so that a failing case can carry it as its data.py."""
    rows, schema, names = table.rows, table.schema, list(table.schema)
    match form_of(file):
        case "csv" | "csv.gz":
            return write_bytes(file, delimited(rows, names))
        case "tsv":
            return write_bytes(file, delimited(rows, names, "\t"))
        case "bom.csv":
            return write_bytes(file, delimited(rows, names, ending="\r\n"), "utf-8-sig")
        case "titled.csv":
            return write_bytes(file, "Résumé\n" + delimited(rows, names, ";"), "latin-1")
        case "bare.csv":
            return write_bytes(file, delimited(rows, []))
        case "ragged.csv":
            return write_bytes(file, delimited(rows + [row | {"surplus": "x"} for row in rows[:1]], names))
        case "jsonl":
            return write_bytes(file, "".join(json.dumps(row) + "\n" for row in rows))
        case "parquet":
            return f"pq.write_table({arrow_table(rows, schema)}, {file!r}, row_group_size=8)"
        case "parts.parquet":
            parts = [rows[start : start + 6] for start in range(0, len(rows) or 1, 6)]
            paths = [f"{file}/part-{number}.parquet" for number in range(len(parts))]
            writes = [
                f"pq.write_table({arrow_table(p, schema)}, {path!r})" for p, path in zip(parts, paths, strict=True)
            ]
            return "\n".join([f"os.mkdir({file!r})", *writes])
        case "hive.parquet":
            key = first_key(schema)
            rows = [row if can_name_folder(row[key]) else row | {key: schema[key].values[0]} for row in rows]
            options = f"[{key!r}], basename_template='part-{{i}}.parquet', use_threads=False"
            return f"os.mkdir({file!r})\npq.write_to_dataset({arrow_table(rows, schema)}, {file!r}, {options})"
        case "chunked.parquet":
            return in_chunks(file, rows, schema)
        case "typed.parquet":
            return f"pq.write_table({narrow_table(rows, schema)}, {file!r}, row_group_size=8)"
        case "zoned.parquet":
            zoned = "lambda d: {c: d[c].dt.tz_localize('UTC') for c in d.select_dtypes('datetime')}"
            frame = f"{nullable_frame(rows, schema)}.pipe(lambda d: d.assign(**({zoned})(d)))"
            return f"{frame}.rename_axis('row').to_parquet({file!r})"
        case "utc.parquet" | "local.parquet":
            zone = "UTC" if form_of(file) == "utc.parquet" else "Europe/Paris"
            zoned = f"lambda d: {{c: d[c].dt.tz_localize({zone!r}) for c in d.select_dtypes('datetime')}}"
            return f"{nullable_frame(rows, schema)}.pipe(lambda d: d.assign(**({zoned})(d))).to_parquet({file!r})"
        case "pickle":
            # Every pandas must load it, whichever writes it, so it holds numpy's dtypes only.
            columns = {name: typed_cells(rows, name, column.kind) for name, column in schema.items()}
            texts = "dict.fromkeys(d.select_dtypes(exclude=['number', 'bool']), object)"
            frame = f"pd.DataFrame({columns}).pipe(lambda d: d.astype({texts}))"
            return f"{frame}.pipe(lambda d: d.set_axis(d.columns.astype(object), axis=1)).to_pickle({file!r})"
        case "numbered.csv":
            numbered = [{"": 3 * position} | row for position, row in enumerate(rows)]
            return write_bytes(file, delimited(numbered, ["", *names]))
        case "feather":
            return f"feather.write_feather({arrow_table(rows, schema)}, {file!r})"
        case "nullable.parquet":
            return f"{nullable_frame(rows, schema)}.to_parquet({file!r})"
        case "indexed.parquet":
            labels = f"pd.Index([f'r{{i}}' for i in range({len(rows)})], name='label')"
            # A column must be declared alike in every data set, with or without nulls.
            frame = f"{arrow_table(rows, schema)}.to_pandas(integer_object_nulls=True)"
            frame += ".pipe(lambda d: d.astype(dict.fromkeys(d.select_dtypes(['int', 'bool']), object)))"
            return f"{frame}.set_index({labels}).to_parquet({file!r})"
        case "db":
            return database(file, table_of(file), rows, schema)
        case "xlsx":
            return workbook(file, rows, names)
        case "labelled.xlsx":
            return workbook(file, rows, [LABELS.get(name, name) for name in names])
    raise ValueError(f"no writer for {file}")
