"""Ways in which a later file departs from the one that the tool saw."""

import random
import re
from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from typing import Any

from families import COLUMNS, LOOKUP_KEYS, NUMBER, TEXT, Column, DataSet, Table, first_key, form_of, table_of
from programs import Program
from writers import REQUIRED, Unquoted

DELIMITED = ("csv", "csv.gz", "tsv", "bom.csv", "titled.csv", "bare.csv", "ragged.csv", "numbered.csv")
INFERRED = (*DELIMITED, "xlsx", "labelled.xlsx", "jsonl")
ARROW = ("parquet", "parts.parquet", "feather")
WORDS = ("pending", "-", "?", "1,5", "12 kg")
COUNTS_COLUMNS = re.compile(r"(usecols|index_col|parse_dates)=\[?\d|=\{\d|names=|header=None")


@dataclass
class Target:
    """The file to change, and the column if the drift has one."""

    rng: random.Random
    program: Program
    data: DataSet
    file: str
    name: str = ""

    @property
    def table(self) -> Table:
        return self.data[table_of(self.file)]

    @property
    def cells(self) -> list[Any]:
        return [row[self.name] for row in self.table.rows]

    def holding(self, cells: list[Any], **column: Any) -> DataSet:
        schema = self.table.schema | {self.name: replace(self.table.schema[self.name], **column)}
        rows = [row | {self.name: cell} for row, cell in zip(self.table.rows, cells, strict=True)]
        return {self.file: Table(schema, rows)}

    def with_one(self, cell: Any) -> DataSet:
        cells = self.cells
        cells[self.rng.randrange(len(cells))] = cell
        return self.holding(cells)


def empty(target: Target) -> DataSet:
    return target.holding([None] * len(target.cells), stored="with nulls")


def null_type(target: Target) -> DataSet:
    return target.holding([None] * len(target.cells), stored="null")


def first_null(target: Target) -> DataSet:
    """A row lacks its ints, and at times its bools, though the metadata of the file rules that out."""
    rng, table = target.rng, target.table
    kinds = rng.choice([("int",), ("int",), ("int", "bool")])
    columns = {n: replace(c, stored="with nulls") for n, c in table.schema.items() if c.kind in kinds}
    rows = list(table.rows)
    rows.insert(rng.randint(1, len(rows)), rng.choice(rows) | dict.fromkeys(columns))
    return {target.file: Table(table.schema | columns, rows)}


def word(target: Target) -> DataSet:
    return target.with_one(target.rng.choice(WORDS))


def numbers(target: Target) -> DataSet:
    values = target.rng.choice([(1, 2, 10, 30), (1, 2.5, 10), (20240105, 20240201)])
    return target.holding([cell and target.rng.choice(values) for cell in target.cells], kind="float", values=values)


def floats(target: Target) -> DataSet:
    cells = [None if cell is None else float(cell) for cell in target.cells]
    if target.rng.random() < 0.5:
        cells[target.rng.randrange(len(cells))] = target.rng.choice([2.5, None])
    return target.holding(cells, kind="float", values=tuple(map(float, target.table.schema[target.name].values)))


def retyped(target: Target) -> DataSet:
    """A format with types declares text for numbers, or numbers for text."""
    if target.table.schema[target.name].kind in TEXT:
        return numbers(target)
    return target.holding([None if cell is None else str(cell) for cell in target.cells], kind="text")


def string_view(target: Target) -> DataSet:
    schema = {n: replace(c, stored="string_view") if c.kind in TEXT else c for n, c in target.table.schema.items()}
    return {target.file: Table(schema, target.table.rows)}


def no_rows(target: Target) -> DataSet:
    """pandas writes the object columns of such a frame with Arrow's null type."""
    files = target.program.files if target.rng.random() < 0.25 else [target.file]
    stored, tables = target.rng.choice(["", "null"]), {}
    for file in files:
        schema = target.data[table_of(file)].schema
        tables[file] = Table({n: replace(c, stored=stored) if c.kind in TEXT else c for n, c in schema.items()}, [])
    return tables


def added_column(target: Target) -> DataSet:
    """It goes last for a script that counts columns, whose meaning another place would change."""
    rng, table = target.rng, target.table
    column = Column(*rng.choice([(COLUMNS[name].kind, COLUMNS[name].values) for name in ("owner", "goal", "tax")]))
    names = list(table.schema)
    is_last = COUNTS_COLUMNS.search(target.program.source + target.program.module) or rng.random() < 0.5
    names.insert(len(names) if is_last else rng.randrange(len(names)), "added")
    rows = [row | {"added": rng.choice([*column.values, None])} for row in table.rows]
    schema = table.schema | {"added": column}
    return {target.file: Table({n: schema[n] for n in names}, [{n: row[n] for n in names} for row in rows])}


def broken_line(target: Target) -> DataSet:
    """In the first row, a field too many is no error: it makes the first column an index."""
    names = [name for name, column in target.table.schema.items() if column.kind in TEXT]
    return replace(target, name=target.rng.choice(names)).with_one(Unquoted("Smith, Jo"))


def merge_keys(target: Target) -> DataSet:
    """Before pandas 3.1, an inner merge loses its order if it has as many rows as its left table, some unmatched.

    So the look-up table has one key twice, and each row with that key has a twin, with a key that is missing or
    that a filter may remove. One more row keeps the original clear of the accident.
    """
    rng, lookup, facts = target.rng, target.table, target.data["sales"]
    keys = LOOKUP_KEYS[table_of(target.file)]
    values = [rng.sample(COLUMNS[key].values, 3) for key in keys]
    doubled, lost, other = (dict(zip(keys, chosen, strict=True)) for chosen in zip(*values, strict=True))
    rows = [row | key for row in facts.rows[:14] for key in (doubled, lost)]
    if rng.random() < 0.7:
        rows += [rng.choice(facts.rows) | doubled, *(row | other for row in facts.rows[:4])]
        listed = [rng.choice(lookup.rows) | key for key in (doubled, doubled, other)]
    else:
        listed = [rng.choice(lookup.rows) | doubled] * 2 + [rng.choice(lookup.rows) | lost]
    return {
        "sales": Table(facts.schema, rng.sample(rows, len(rows))),
        table_of(target.file): Table(lookup.schema, rng.sample(listed, len(listed))),
    }


@dataclass(frozen=True)
class Drift:
    make: Callable[[Target], DataSet]
    weight: float
    kinds: tuple[str, ...] = ()  # of the column that it changes, if it changes one
    forms: tuple[str, ...] = ()  # of the files that can have it, if not all can


DRIFTS = {
    "empty-text": Drift(empty, 8, TEXT),
    "empty-number": Drift(empty, 4, (*NUMBER, "bool")),
    "word": Drift(word, 6, NUMBER, (*INFERRED, "db")),
    "numbers": Drift(numbers, 4, TEXT, INFERRED),
    "floats": Drift(floats, 5, ("int",)),
    "first-null": Drift(first_null, 15, forms=("chunked.parquet",)),
    "null-type": Drift(null_type, 7, (*TEXT, *NUMBER, "bool"), (*ARROW, "hive.parquet", "typed.parquet")),
    "retyped": Drift(retyped, 2, ("text", *NUMBER), ARROW),
    "string-view": Drift(string_view, 4, forms=ARROW),
    "no-rows": Drift(no_rows, 3),
    "added-column": Drift(added_column, 2),
    "broken-line": Drift(broken_line, 2.5, forms=DELIMITED),
    "merge-keys": Drift(merge_keys, 25),
}


def attention(program: Program, file: str, table: Table) -> dict[str, float]:
    """How much each column is worth changing. The format keeps some from changing."""
    fixed = {"typed.parquet": REQUIRED, "hive.parquet": (first_key(table.schema),)}.get(form_of(file), ())
    words = set(re.findall(r"\w+", program.source + program.module))
    return {
        name: 60 if name in program.sensitive else 4 if name.split()[0] in words else 1
        for name in table.schema
        if name not in fixed
    }


def drifted(
    rng: random.Random, program: Program, data: DataSet, allowed: Collection[str], has_merge_accident: bool
) -> tuple[str, DataSet] | None:
    """One of the allowed drifts that suits the program's files, and the data set with it."""
    text, choices = program.source + program.module, {}
    can_meet_accident = has_merge_accident and re.search(r"merge\((?!.*how=.(left|right|outer|cross))|.inner.", text)
    for file in program.files:
        table = data[table_of(file)]
        columns = attention(program, file, table)
        share = 1 if table_of(file) == "sales" else 0.5 if table_of(file) in text else 0
        for kind, drift in DRIFTS.items():
            if kind not in allowed or not share or drift.forms and form_of(file) not in drift.forms:
                continue
            if drift.make is merge_keys and not (can_meet_accident and table_of(file) in LOOKUP_KEYS):
                continue
            names = {n: w / sum(columns.values()) for n, w in columns.items() if table.schema[n].kind in drift.kinds}
            for name, weight in (names if drift.kinds else {"": 0.2 if program.sensitive else 1}).items():
                choices[kind, file, name] = share * drift.weight * weight
    if not choices:
        return None
    kind, file, name = rng.choices(list(choices), list(choices.values()))[0]
    return kind, data | DRIFTS[kind].make(Target(rng, program, data, file, name))
