"""Table families: one schema, several data sets, and the code that writes each as a file."""

import csv
import io
import json
import math
import random
from dataclasses import dataclass
from datetime import date
from typing import Any

DATA_SETS_PER_FAMILY = 10
FACT_TABLES = ("sales", "returns")
LOOKUP_KEYS = {"shops": ["shop"], "regions": ["region"], "targets": ["shop", "region"]}

NUMBER = ("int", "float")
# Text whose content suits one more method: to_datetime, to_numeric and str.split.
TEXT = ("text", "date", "digits", "tags")


@dataclass(frozen=True)
class Column:
    kind: str
    values: tuple[Any, ...] = ()  # what its cells usually hold, and so what filters compare with
    is_key: bool = False
    is_computed: bool = False


Schema = dict[str, Column]
Row = dict[str, Any]
DataSet = dict[str, list[Row]]

DAYS = ("2023-12-31", "2024-01-05", "2024-02-01", "2024-02-29", "2024-03-10", "2025-01-02")
COLUMNS = {
    "id": Column("int", tuple(range(1, 25))),
    "shop": Column("int", (1, 2, 3, 4, 5), is_key=True),
    "region": Column("text", ("east", "north", "south", "west"), is_key=True),
    "qty": Column("int", (-2, 0, 1, 2, 3, 5, 8)),
    "price": Column("float", (-1.5, 0.0, 0.1, 1.0, 2.5, 2.675, 5.0, 9.5)),
    "score": Column("float", (0.5, 1.0, 2.0, 3.5, 7.0)),
    "unit cost": Column("float", (0.25, 1.1, 3.0, 50.0)),
    "note": Column("text", ("ok", " Late ", "late", "OK", "a b", "o'k")),
    "day": Column("date", DAYS),
    "paid": Column("bool", (True, False)),
    "code": Column("digits", ("1", "2", "007", "30", "x9", "none")),
    "tags": Column("tags", ("a", "b", "a;b", "b;c", "a;b;c")),
    "tier": Column("text", ("gold", "iron", "tin"), is_key=True),
    "rating": Column("float", (0.0, 1.5, 3.0, 4.5)),
    "staff": Column("int", (0, 2, 4, 7)),
    "open": Column("bool", (True, False)),
    "zone": Column("text", ("A", "B", "C"), is_key=True),
    "tax": Column("float", (0.0, 0.1, 0.25, 2.0)),
    "goal": Column("int", (1, 3, 5, 9)),
    "owner": Column("text", ("ann", "bo", "cy")),
}
EXTREMES: dict[str, tuple[Any, ...]] = {
    "int": (2**53, 2**53 + 1, -(2**53) - 1, 2**63 - 1, 2**62, 2**24 + 1, 0),
    "float": (math.inf, -math.inf, -0.0, -0.0, 2.0**53, 1e308, 0.1 + 0.2, 5e-324),
    "text": ("straße", "É", "10", "a,b", 'say "x"', "NaT", "Zed"),
    "date": ("2024-02-01 13:30:00", "01/02/2024", "NaT", "2024-02-30"),
    "digits": ("2.5", "1e3", "-0", "9007199254740993"),
    "tags": (";", "a;a", "a;b;c;d"),
    "bool": (True, False),
}


def make_schemas(family: int) -> dict[str, Schema]:
    rng = random.Random(f"schemas {family}")

    def schema(always: str, sometimes: list[str]) -> Schema:
        names = always.split() + [name for name in sometimes if family % 3 == 0 or rng.random() < 0.5]
        if rng.random() < 0.5:
            rng.shuffle(names)
        return {name: COLUMNS[name] for name in names}

    facts = schema("id shop region qty price note day", ["score", "unit cost", "paid", "code", "tags"])
    return {
        **dict.fromkeys(FACT_TABLES, facts),
        "shops": schema("shop tier rating", ["staff", "open", "note"]),
        "regions": schema("region zone tax", ["owner", "price"]),
        "targets": schema("shop region goal", ["owner", "qty"]),
    }


def first_key(schema: Schema) -> str:
    return next(name for name, column in schema.items() if column.is_key)


def shows_kind(value: Any, column: Column) -> bool:
    if value is None or value != value:
        return False
    if column.kind not in TEXT:
        return True
    try:
        float(value)
    except ValueError:
        return True
    return False


def keeps_kinds(rows: list[Row], schema: Schema) -> bool:
    """Whether a reader that infers types from these rows finds the kinds of the schema."""
    return all(any(shows_kind(row[name], column) for row in rows) for name, column in schema.items())


def make_cells(rng: random.Random, column: Column, size: int, hazard: float, distinct: bool) -> list[Any]:
    usual = list(column.values)
    if distinct:
        cells = rng.sample(usual, min(size, len(usual)))
        cells += [rng.choice(usual) for _ in range(size - len(cells))]
    else:
        if rng.random() < hazard / 2:  # few values: many ties, and filters that keep nothing
            usual = rng.sample(usual, rng.randint(1, 2))
        cells = rng.choices(usual, k=size)
    nulls = (None, math.nan) if column.kind == "float" else (None,)
    null_rate = hazard / 3 if column.kind == "bool" else hazard
    # One odd cell is the sharpest test: a filter often drops the very row that decides the dtype.
    for rate, odd in (null_rate, nulls), (hazard / 2, EXTREMES[column.kind]):
        if rng.random() < rate:
            for _ in range(rng.choice([1, 1, 2, size // 2 + 1])):
                cells[rng.randrange(size)] = rng.choice(odd)
    if column.kind == "int" and not column.is_key and rng.random() < hazard / 6:
        cells[rng.randrange(size)] = 2.5
    if not any(shows_kind(cell, column) for cell in cells):
        cells[rng.randrange(size)] = rng.choice([v for v in column.values if shows_kind(v, column)])
    return cells


def make_data_set(family: int, number: int) -> DataSet:
    rng = random.Random(f"data {family} {number}")
    hazard = rng.choice([0, 0, 0.3]) if number == 0 else rng.choice([0.15, 0.3, 0.5, 0.7])
    data = {}
    for table, schema in make_schemas(family).items():
        is_lookup = table in LOOKUP_KEYS
        size = rng.choice([1, 3, 4, 4, 5, 5, 8] if is_lookup else [1, 4, 7, 10, 12, 14, 19, 22, 26])
        distinct = ["id", *(LOOKUP_KEYS[table] if is_lookup and rng.random() < 0.6 else [])]
        cells = [make_cells(rng, column, size, hazard, name in distinct) for name, column in schema.items()]
        data[table] = [dict(zip(schema, row, strict=True)) for row in zip(*cells, strict=True)]
    return data


def delimited(rows: list[Row], separator: str = ",", header: bool = True, ending: str = "\n") -> str:
    text = io.StringIO()
    writer = csv.writer(text, delimiter=separator, lineterminator=ending)
    writer.writerows([list(rows[0])] * header + [list(row.values()) for row in rows])
    return text.getvalue()


def typed_cells(rows: list[Row], name: str, kind: str) -> list[Any]:
    return [int(row[name]) if kind == "int" and row[name] is not None else row[name] for row in rows]


def write_bytes(file: str, text: str, encoding: str = "utf-8") -> str:
    lines = "".join(f"    {line!r}\n" for line in text.splitlines(keepends=True))
    opener = "gzip.open" if file.endswith(".gz") else "open"
    return f"with {opener}({file!r}, 'wb') as file: file.write((\n{lines}).encode({encoding!r}))"


def arrow_table(rows: list[Row], schema: Schema) -> str:
    lines = []
    for name, column in schema.items():
        cells = typed_cells(rows, name, column.kind)
        arrow_type = {"int": "int64", "float": "float64", "bool": "bool"}.get(column.kind, "string")
        lines.append(f"    {name!r}: pa.array({cells}, {arrow_type!r}),\n")
    return f"pa.table({{\n{''.join(lines)}}})"


def narrow_table(rows: list[Row], schema: Schema) -> str:
    """Required ints, narrow numbers and calendar dates."""
    fields, lines = [], []
    for name, column in schema.items():
        cells, is_required = typed_cells(rows, name, column.kind), name in ("id", "shop")
        arrow_type = {"int": "int16", "float": "float32", "bool": "bool", "date": "date32"}.get(column.kind, "string")
        if is_required:
            cells, arrow_type = [cell or 0 for cell in cells], "int64"
        elif column.kind == "int":
            cells = [cell and max(-(2**15), min(cell, 2**15 - 1)) for cell in cells]
        elif column.kind == "date":
            cells = [date.fromisoformat(cell) if cell in DAYS else None for cell in cells]
        fields.append(f"    pa.field({name!r}, {arrow_type!r}, nullable={not is_required}),\n")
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


def can_name_folder(key: Any) -> bool:
    """pyarrow cannot read a null partition key back, and one past int32 turns its whole column into text."""
    return isinstance(key, str) or key is not None and abs(key) < 2**31


WRITER_IMPORTS = """\
import datetime, gzip, os, sqlite3
from math import inf, nan
import pandas as pd, pyarrow as pa, pyarrow.feather as feather, pyarrow.parquet as pq
"""


def table_of(file: str) -> str:
    return file.split(".")[0]


def writer_code(file: str, data: DataSet, schemas: dict[str, Schema]) -> str:
    """Python that writes the file. It is text so that a failing case can carry it as its data.py."""
    table, form = file.split(".", 1)
    rows, schema = data[table], schemas[table]
    match form:
        case "csv" | "csv.gz":
            return write_bytes(file, delimited(rows))
        case "tsv":
            return write_bytes(file, delimited(rows, "\t"))
        case "bom.csv":
            return write_bytes(file, delimited(rows, ending="\r\n"), "utf-8-sig")
        case "titled.csv":
            return write_bytes(file, "Résumé\n" + delimited(rows, ";"), "latin-1")
        case "bare.csv":
            return write_bytes(file, delimited(rows, header=False))
        case "ragged.csv":
            return write_bytes(file, delimited([*rows, {**rows[0], "surplus": "x"}]))
        case "jsonl":
            return write_bytes(file, "".join(json.dumps(row) + "\n" for row in rows))
        case "parquet":
            return f"pq.write_table({arrow_table(rows, schema)}, {file!r}, row_group_size=8)"
        case "parts.parquet":
            parts = [rows[start : start + 6] for start in range(0, len(rows), 6)]
            paths = [f"{file}/part-{number}.parquet" for number in range(len(parts))]
            writes = [
                f"pq.write_table({arrow_table(p, schema)}, {path!r})" for p, path in zip(parts, paths, strict=True)
            ]
            return "\n".join([f"os.mkdir({file!r})", *writes])
        case "hive.parquet":
            key = first_key(schema)
            rows = [row if can_name_folder(row[key]) else row | {key: schema[key].values[0]} for row in rows]
            options = f"[{key!r}], basename_template='part-{{i}}.parquet', use_threads=False"
            return f"pq.write_to_dataset({arrow_table(rows, schema)}, {file!r}, {options})"
        case "typed.parquet":
            return f"pq.write_table({narrow_table(rows, schema)}, {file!r}, row_group_size=8)"
        case "zoned.parquet":
            zoned = "lambda d: {c: d[c].dt.tz_localize('UTC') for c in d.select_dtypes('datetime')}"
            frame = f"{nullable_frame(rows, schema)}.pipe(lambda d: d.assign(**({zoned})(d)))"
            return f"{frame}.rename_axis('row').to_parquet({file!r})"
        case "numbered.csv":
            return write_bytes(file, delimited([{"": 3 * position} | row for position, row in enumerate(rows)]))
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
            return database(file, table, rows, schema)
        case "xlsx":
            records = "".join(f"    {within_int64(row)},\n" for row in rows)
            return f"pd.DataFrame([\n{records}], dtype=object).to_excel({file!r}, index=False)"
    raise ValueError(f"no writer for {file}")
