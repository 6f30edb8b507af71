"""Opens SQLite files read-only, and refuses a statement that would write one."""

from __future__ import annotations

import os
import shutil
import sqlite3
import tempfile
from pathlib import Path
from typing import Any
from urllib.parse import parse_qs, urlparse
from urllib.request import url2pathname

from .overlay import Overlay
from .redirect import native
from .report import report

NO_FILE = ("", ":memory:")


def file_of(database: Any, uri: bool) -> str | None:
    name = os.fsdecode(database)
    if uri and name.startswith("file:"):
        parts = urlparse(name)
        name = "" if parse_qs(parts.query).get("mode") == ["memory"] else url2pathname(parts.path)
    return None if name in NO_FILE else name


def read_only_uri(overlay: Overlay, file: str) -> str:
    """Even a reader makes or changes side files in WAL mode, unless the database is declared immutable."""
    found = os.path.realpath(overlay.readable(file))
    if not os.path.exists(found):
        return "file::memory:"
    if not os.path.exists(found + "-wal"):
        return Path(found).as_uri() + "?mode=ro&immutable=1"
    copy = os.path.join(tempfile.mkdtemp(dir=overlay.scratch), "copy")
    for suffix in "", "-wal":
        shutil.copyfile(found + suffix, copy + suffix)
    return Path(copy).as_uri() + "?mode=ro"


def install(overlay: Overlay) -> None:
    real = sqlite3.connect

    def connect(database: Any, *args: Any, uri: bool = False, **options: Any) -> sqlite3.Connection:
        file = file_of(database, uri)

        def authorize(action: int, first: str | None, _: str | None, schema: str | None, __: str | None) -> int:
            # SQLite also announces an update of sqlite_master when it merely opens a virtual table.
            updates = action == sqlite3.SQLITE_UPDATE and first != "sqlite_master"
            changes = updates or action in (sqlite3.SQLITE_INSERT, sqlite3.SQLITE_DELETE)
            alters = action == sqlite3.SQLITE_ALTER_TABLE and first == "main"
            if file and (alters or (changes and schema == "main")):
                report.stop(f"writes to the database {file}")
            if action == sqlite3.SQLITE_ATTACH and first not in NO_FILE:
                report.stop("attaches another database")
            return sqlite3.SQLITE_OK

        with native():
            if file:
                database, uri = read_only_uri(overlay, file), True
            connection = real(database, *args, **{**options, "uri": uri})
        connection.set_authorizer(authorize)
        return connection

    sqlite3.connect = sqlite3.dbapi2.connect = connect  # type: ignore[assignment]
