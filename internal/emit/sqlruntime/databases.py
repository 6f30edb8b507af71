"""Reads a table of SQLite or PostgreSQL. The database drops what it can, and the exact tests are made here."""

import contextlib
import importlib
import importlib.util
import json
import pathlib
import re
import sqlite3
from collections.abc import Callable, Sequence
from typing import Any

import pandas as pd
import pyarrow as pa

from .columns import STORED, from_python, to_frame
from .servers import setting
from .sources import Columns, Where, listed, passing, types_of

MOST_KEYS = 100_000


def identifier(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def fetched(cursor: Any, query: str, where: Where, columns: Columns, spell: Callable[..., Any]) -> pd.DataFrame:
    """`spell` gives the text of a test and its parameters, or None if the database cannot make it."""
    alternatives, parameters, types = [], [], types_of(columns, where)
    for tests in where:
        made = []
        for name, sql_type, sign, value in tests:
            value = listed(value, sql_type).to_pylist() if sign.endswith("in") else value
            unsendable = isinstance(value, list) and (len(value) > MOST_KEYS or None in value)
            if not unsendable and (test := spell(name, sql_type, sign, value)):
                made.append(test[0])
                parameters += test[1:]
        alternatives.append(" AND ".join(made) or "1 = 1")
    cursor.execute(query + (" WHERE " + " OR ".join(alternatives) if where else ""), parameters)
    tables = [pa.schema([(name, STORED[sql_type]) for name, sql_type, _ in columns]).empty_table()]
    while batch := cursor.fetchmany(50_000):
        arrays = {}
        for (name, sql_type), cells in zip(types.items(), zip(*batch)):
            try:
                arrays[name] = from_python(list(cells), sql_type)
            except ValueError:
                raise ValueError(f"the column {name!r} has a value that is no {sql_type}") from None
        tables.append(passing(pa.table(arrays), columns, where))
    return to_frame(pa.concat_tables(tables), columns)


def scan_sqlite(path: str, columns: Columns, where: Where = (), *, table: Sequence[str]) -> pd.DataFrame:
    def spell(name: str, sql_type: str, sign: str, value: Any) -> Any:
        column = f"t.{identifier(name)}"
        if sign.startswith("is "):
            return (f"{column} {sign}",)
        if sql_type not in ("bigint", "double", "text") or sign == "not in":
            return None  # SQLite has several ways to store the others
        # A column may be declared as another type than it is stored as.
        column = f"CAST({column} AS TEXT) COLLATE BINARY" if sql_type == "text" else column
        if sign == "in":
            return f"{column} IN (SELECT value FROM json_each(?))", json.dumps(value)
        return f"{column} {sign} ?", value

    names = ", ".join(f"t.{identifier(name)}" for name in types_of(columns, where))
    address = pathlib.Path(path).absolute().as_uri() + "?mode=ro"
    with contextlib.closing(sqlite3.connect(address, uri=True)) as connection:
        return fetched(connection.cursor(), f"SELECT {names} FROM {identifier(table[-1])} AS t", where, columns, spell)


def connect(variable: str) -> Any:
    drivers = [name for name in ("psycopg", "psycopg2") if importlib.util.find_spec(name)]
    if not drivers:
        raise ImportError("a PostgreSQL table needs the package psycopg or psycopg2")
    driver, url = importlib.import_module(drivers[0]), re.sub(r"^(postgres\w*)\+\w+:", r"\1:", setting(variable))
    try:
        return driver.connect(url)
    except driver.Error:  # its text may show a part of the URL
        pass
    raise ConnectionError(f"cannot connect to the server that {variable} names")


def scan_postgresql(variable: str, columns: Columns, where: Where = (), *, table: Sequence[str]) -> pd.DataFrame:
    def column_of(name: str, sql_type: str) -> str:
        column = identifier(name).replace("%", "%%")
        # The cast of a column to its own type still lets the server use an index.
        as_type = {"text": "text", "double": "float8", "timestamp": "timestamp"}.get(sql_type)
        return f"{column}::{as_type}" if as_type else column

    def spell(name: str, sql_type: str, sign: str, value: Any) -> Any:
        column = column_of(name, sql_type)
        if sign.startswith("is "):
            return (f"{column} {sign}",)
        column += ' COLLATE "C"' if sql_type == "text" and sign not in ("==", "in") else ""
        if sign.endswith("in"):
            test = f"{column} = ANY(%s::{sql_type}[])"
            return test if sign == "in" else f"({test}) IS NOT TRUE", value
        return f"{column} {sign.replace('==', '=')} %s", pa.scalar(value, STORED[sql_type]).as_py()

    names = ", ".join(column_of(*pair) for pair in types_of(columns, where).items())
    query = f"SELECT {names} FROM " + ".".join(map(identifier, table)).replace("%", "%%")
    with contextlib.closing(connect(variable)) as connection:
        connection.cursor().execute("SET TRANSACTION READ ONLY; SET TimeZone = 'UTC'; SET cursor_tuple_fraction = 1")
        with connection.cursor("magicpush") as cursor:
            return fetched(cursor, query, where, columns, spell)
