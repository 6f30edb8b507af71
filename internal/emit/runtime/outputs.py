"""Files and tables that appear only when the whole run has succeeded."""

import contextlib
import os
import sqlite3
from collections.abc import Iterator
from typing import Any

from .drafts import Draft, size_or_zero
from .fingerprints import fingerprint
from .journal import Addition, Journal
from .partitions import Frame


def local_path(path: Any) -> str | None:
    """The absolute path of a file on this machine, or None for a URL or an open file."""
    if not isinstance(path, (str, os.PathLike)) or "://" in str(path):
        return None
    return os.path.abspath(os.path.expanduser(path))


class HeldConnection(sqlite3.Connection):
    """pandas commits after dropping a table, and again after filling it. This holds all back until the end."""

    def commit(self) -> None:
        pass

    def close(self) -> None:
        pass


def row_count(connection: sqlite3.Connection, table: str) -> int:
    if not connection.execute("SELECT 1 FROM pragma_table_info(?)", [table]).fetchone():
        return 0
    return int(connection.execute('SELECT count(*) FROM "{}"'.format(table.replace('"', '""'))).fetchone()[0])


def nested(a: str, b: str) -> bool:
    return a.startswith(os.path.join(b, "")) or b.startswith(os.path.join(a, ""))


class Outputs:
    def __init__(self, journal: Journal) -> None:
        self.journal = journal
        self.drafts: dict[str, Draft] = {}
        self.connections: dict[str, sqlite3.Connection] = {}
        self.added_rows: list[Addition] = []
        self.rows_found: dict[str, int] = {}  # in each table, before this run added any

    @contextlib.contextmanager
    def output(self, path: Any, mode: str = "w") -> Iterator[Any]:
        """Where to write a file, so that it gets its name only when the run has succeeded."""
        named = local_path(path)
        final = os.path.realpath(named or "")
        device = os.path.exists(final) and not os.path.isfile(final) and not os.path.isdir(final)
        if named is None or named.startswith(("/dev/", "/proc/")) or device:
            yield path
            return
        replaces = mode.startswith("w")
        if final not in self.drafts:
            if not os.path.isdir(os.path.dirname(final)):
                raise FileNotFoundError(f"cannot write {path}: its folder does not exist")
            if os.path.exists(final) and not os.access(final, os.W_OK):
                raise PermissionError(f"cannot write {path}: it is read-only")
            self.drafts[final] = Draft(final, os.path.basename(named), self.journal)
            if not replaces:
                self.drafts[final].copy_final()
        draft = self.drafts[final]
        start = size_or_zero(draft.path)
        yield draft.path
        if not replaces:
            draft.note_append(start)
        elif not os.path.isdir(draft.path):
            draft.extends = False
            self.journal.forget(final)

    def input(self, path: Any) -> Any:
        """Where to read a file, which this run may have written."""
        named = local_path(path)
        if named is None:
            return path
        final = os.path.realpath(named)
        if final in self.drafts and os.path.isfile(self.drafts[final].path):
            return self.drafts[final].path
        if any(other == final or nested(other, final) for other in self.drafts):
            self.commit()  # a folder is read as it is
        return path

    def connect(self, path: Any) -> sqlite3.Connection:
        file = os.path.realpath(path)
        if file not in self.connections:
            self.connections[file] = sqlite3.connect(path, factory=HeldConnection)
            self.connections[file].execute("BEGIN")
        return self.connections[file]

    def to_sql(self, rows: Frame, /, name: str, con: Any, *args: Any, **options: Any) -> Any:
        """rows.to_sql, unless that would append what an unfinished run has. Only SQLite waits for the commit."""
        held = next((file for file, connection in self.connections.items() if connection is con), None)
        place = fingerprint(held or str(con), name, options.get("schema"))  # a URL may hold a password
        if options.get("if_exists") != "append" or not self.journal.path:
            self.journal.forget(place)
            return rows.to_sql(name, con, *args, **options)
        digest = fingerprint(rows if options.get("index", True) else rows.reset_index(drop=True))
        before = row_count(con, name) if held else 0
        found = self.rows_found.setdefault(place, before)
        if self.journal.claim(place, lambda earlier: earlier.content == digest and earlier.end <= found):
            return len(rows)
        count = rows.to_sql(name, con, *args, **options)
        if held:
            self.added_rows.append(Addition(place, before + len(rows), digest))
        else:
            self.journal.note([Addition(place, 0, digest)])
        return count

    def commit(self) -> None:
        for draft in self.drafts.values():
            draft.prepare()
        self.journal.note(self.added_rows)
        self.added_rows = []
        for connection in self.connections.values():
            sqlite3.Connection.commit(connection)
            connection.execute("BEGIN")
        for final, draft in list(self.drafts.items()):
            draft.publish()
            self.drafts.pop(final).close()

    def close(self) -> None:
        for connection in self.connections.values():
            sqlite3.Connection.close(connection)
        for draft in self.drafts.values():
            draft.close()
