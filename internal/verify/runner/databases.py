"""Stops a script that changes a database outside the copy.

SQLite falls back to reading a file that it may not write, so the kernel never sees the change that fails.
"""

from __future__ import annotations

import functools
import importlib
import os
from collections.abc import Callable
from typing import Any
from urllib.parse import unquote, urlsplit

from . import paths

# The authorizer's codes. CREATE and DROP insert into sqlite_master, or delete from it.
DELETE, INSERT, UPDATE, ALTER = 9, 18, 23, 26


def connect(real_connect: Callable[..., Any], /, database: Any, *args: Any, **options: Any) -> Any:
    connection = real_connect(database, *args, **options)
    name = os.fsdecode(database)
    path = paths.resolve(unquote(urlsplit(name).path) if name.startswith("file:") else name)

    def authorize(action: int, first: Any, _: Any, schema: Any, __: Any) -> int:
        # SQLite asks to update sqlite_master whenever it sets up a table function, such as pragma_table_info.
        changes_rows = action in (DELETE, INSERT) or (action == UPDATE and first != "sqlite_master")
        if (changes_rows and schema == "main") or (action == ALTER and first == "main"):
            paths.check_write(path)
        return 0

    if os.path.isfile(path) and not paths.within(path, paths.TREE):
        connection.set_authorizer(authorize)
    return connection


def install() -> None:
    for module in map(importlib.import_module, ("sqlite3", "sqlite3.dbapi2")):
        vars(module)["connect"] = functools.partial(connect, module.connect)
