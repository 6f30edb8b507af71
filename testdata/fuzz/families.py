"""Table families: one schema, and several data sets that keep to it."""

import math
import random
from dataclasses import dataclass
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
    stored: str = ""  # "null" or "string_view" for that Arrow type; "with nulls" in a file whose metadata has none


Schema = dict[str, Column]
Row = dict[str, Any]


@dataclass(frozen=True)
class Table:
    schema: Schema
    rows: list[Row]


DataSet = dict[str, Table]  # by the table's name, or by that of one file that departs from its table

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


def kinds_shown(table: Table) -> set[str]:
    """The columns for which a reader that infers types finds the kind of the schema."""
    return {name for name, column in table.schema.items() if any(shows_kind(row[name], column) for row in table.rows)}


def table_of(file: str) -> str:
    return file.split(".")[0]


def form_of(file: str) -> str:
    return file.split(".", 1)[1]


def key_of(file: str, data: DataSet) -> str:
    return file if file in data else table_of(file)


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
        data[table] = Table(schema, [dict(zip(schema, row, strict=True)) for row in zip(*cells, strict=True)])
    return data
