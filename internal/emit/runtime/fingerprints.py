"""Keys for the stages of a batch run. A key changes with the code, values and files that a stage depends on."""

import functools
import hashlib
import os
import pickle
import site
import sys
import types
from collections.abc import Iterator
from typing import Any

import cloudpickle
import pandas as pd

from .partitions import columns_of

BOOKKEEPING = {"__firstlineno__", "__dict__", "__weakref__", "__slotnames__"}


def file_state(path: str) -> tuple[Any, ...]:
    state = os.stat(path)
    return os.path.abspath(path), state.st_size, state.st_mtime_ns, state.st_ino


def own_modules() -> list[types.ModuleType]:
    """The loaded modules that are the user's own files, and not installed packages."""
    installed = tuple(
        os.path.join(folder, "")
        for folder in [os.path.dirname(os.__file__), *site.getsitepackages(), site.getusersitepackages()]
    )
    files = {name: vars(m).get("__file__") for name, m in list(sys.modules.items()) if isinstance(m, types.ModuleType)}
    return [
        sys.modules[name]
        for name, file in sorted(files.items())
        if file and file.endswith(".py") and not file.startswith(installed) and not name.startswith("__")
    ]


def names_in(code: types.CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, types.CodeType):
            yield from names_in(constant)


def parts_of(value: Any) -> list[Any] | None:
    """What a value is made of. Line numbers are left out, so an edit elsewhere keeps a function's key."""
    own = getattr(value, "__module__", None) == "__main__"
    if isinstance(value, types.FunctionType) and own:
        scope = value.__globals__
        named = [(name, scope[name]) for name in names_in(value.__code__) if name in scope]
        cells = [cell.cell_contents for cell in value.__closure__ or ()]
        return [value.__code__, value.__defaults__, value.__kwdefaults__, named, cells]
    if isinstance(value, type) and own:
        members = {name: member for name, member in vars(value).items() if name not in BOOKKEEPING}
        return [value.__name__, value.__bases__, members]
    if isinstance(value, types.CodeType):
        tables = getattr(value, "co_exceptiontable", b"")
        return [value.co_code, value.co_consts, value.co_names, value.co_varnames, value.co_argcount, tables]
    if isinstance(value, (types.MethodType, staticmethod, classmethod)):
        return [value.__func__, getattr(value, "__self__", None)]
    if isinstance(value, property):
        return [value.fget, value.fset]
    if hasattr(type(value), "cache_info"):
        return [value.__wrapped__]
    if isinstance(value, functools.partial):
        return [value.func, value.args, value.keywords]
    if isinstance(value, (list, tuple)):
        return list(value)
    if isinstance(value, dict):
        return [getattr(value, "default_factory", None), *value.items()]
    if isinstance(value, (set, frozenset)):
        return sorted(map(fingerprint, value))
    if isinstance(value, (pd.DataFrame, pd.Series)):
        labels = value.name if value.ndim == 1 else list(value.columns)
        index = columns_of(value.index.to_frame(index=False))
        return [labels, value.index.names, *map(column_digest, index + columns_of(value))]
    if own and hasattr(value, "__dict__"):
        return [type(value), vars(value)]
    return None


def column_digest(column: pd.Series) -> tuple[str, bytes]:
    if column.dtype == object:
        data = repr([cell if isinstance(cell, str) else pickle.dumps(cell) for cell in column]).encode()
    else:
        data = pd.util.hash_pandas_object(column, index=False).to_numpy().tobytes()
    categories = list(getattr(column.dtype, "categories", []))
    return f"{column.dtype!r}{categories}", hashlib.sha256(data).digest()


def fingerprint(*values: Any) -> str:
    digest = hashlib.sha256()
    seen: dict[int, tuple[int, Any]] = {}

    def visit(value: Any) -> None:
        digest.update(type(value).__name__.encode())
        if isinstance(value, (str, bytes, int, float, type(None))):
            digest.update(repr(value).encode())
        elif isinstance(value, types.ModuleType):
            digest.update(f"{value.__name__} {vars(value).get('__version__')}".encode())
        elif id(value) in seen:
            digest.update(b"%d" % seen[id(value)][0])
        elif (parts := parts_of(value)) is not None:
            if not isinstance(value, (tuple, frozenset)):  # Python shares equal constants as it likes
                seen[id(value)] = len(seen), value
            digest.update(b"%d" % len(parts))
            for part in parts:
                visit(part)
        else:
            digest.update(cloudpickle.dumps(value))

    visit(values)
    return digest.hexdigest()[:32]
