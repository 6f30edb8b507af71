"""Keys for the stages of a batch run. A key changes with the code, values and files that a stage depends on.

The user's own code is followed to all that it names. A library is trusted only if it is listed here.
"""

import builtins
import datetime
import decimal
import dis
import functools
import hashlib
import io
import itertools
import os
import pickle
import re
import site
import sys
import time
import types
from collections.abc import Iterator
from typing import Any

import cloudpickle
import numpy as np
import pandas as pd
import pyarrow as pa

from .partitions import columns_of

BOOKKEEPING = {"__firstlineno__", "__dict__", "__weakref__", "__slotnames__", "_abc_impl"}
# Their results depend on their arguments alone, but for the names below.
CALCULATORS = set(
    """abc ast base64 bisect builtins calendar cmath collections copy dataclasses datetime decimal enum fractions
    functools hashlib heapq html itertools json math numpy operator pandas posixpath re sre statistics string
    textwrap typing unicodedata urllib.parse zlib zoneinfo""".split()
)
OUTSIDE = re.compile(
    r"now|utcnow|today|random|sample|open|read(_\w+|lines?)?|load|loadtxt|genfromtxt|fromfile|fromregex|memmap"
    r"|Excel\w+|HDFStore|abspath|realpath|expanduser|expandvars|get_option|options|remote"
)
OUTSIDE_BUILTINS = set("__import__ eval exec getattr globals hash id input print vars".split())
# Their functions appear in the pickles of plain values.
REBUILDERS = set("builtins cloudpickle codecs copyreg dateutil pyarrow pytz".split())
# The variables that change what Python, pandas, numpy or pyarrow compute.
SETTINGS = re.compile(r"TZ|LANG|LC_\w+|PYTHON(UTF8|OPTIMIZE|HASHSEED|WARNINGS|TZPATH)|(PANDAS|NPY|ARROW)_\w+")
INSTALLED = tuple(
    os.path.join(folder, "")
    for folder in [os.path.dirname(os.__file__), *site.getsitepackages(), site.getusersitepackages()]
)
# Through this name, a script that runs as written offers Dask its calls.
HOOK = "__dask__"
# Their repr holds all of their value.
SPELT = {int, float, bool, type(None), bytes, datetime.date, decimal.Decimal}
# In a program, this is the code of all the helpers.
HELPERS = sys._getframe().f_code


class Untraceable(Exception):
    """Code may read something that no key covers, such as the clock or a file."""


def context_key(*choices: Any) -> str:
    """What every stage depends on."""
    versions = sys.version, pd.__version__, np.__version__, pa.__version__, HELPERS
    settings = sorted(pair for pair in os.environ.items() if SETTINGS.fullmatch(pair[0]))
    return fingerprint(versions, settings, time.tzname, repr(decimal.getcontext()), choices)


def file_state(path: str) -> tuple[Any, ...]:
    """A program can set a file's size and mtime, but not its ctime, which on Windows is only its birth."""
    state = os.stat(path)
    change = file_digest(path) if sys.platform == "win32" else state.st_ctime_ns
    return os.path.abspath(path), state.st_size, state.st_mtime_ns, state.st_ino, change


def file_digest(path: str, start: int = 0, stop: int = sys.maxsize) -> str:
    digest = hashlib.sha256()
    with open(path, "rb") as file:
        file.seek(start)
        while block := file.read(min(2**20, stop - file.tell())):
            digest.update(block)
    return digest.hexdigest()


def is_own(name: Any) -> bool:
    """Whether a module is the program or one of the user's files, and not an installed package."""
    file = getattr(sys.modules.get(name), "__dict__", {}).get("__file__") or ""
    return bool(name == "__main__" or (file.endswith(".py") and not file.startswith(INSTALLED)))


def own_modules() -> list[types.ModuleType]:
    return [module for name, module in list(sys.modules.items()) if is_own(name) and not name.startswith("__")]


def is_helper(function: types.FunctionType) -> bool:
    inside = function.__qualname__.startswith(is_helper.__qualname__.removesuffix("is_helper"))
    return inside and function.__module__.partition(".")[0] == is_helper.__module__.partition(".")[0]


def is_calculator(module: str) -> bool:
    parts = module.lstrip("_").split(".")
    return (parts[0] in CALCULATORS or module in CALCULATORS) and not any(map(OUTSIDE.fullmatch, parts))


def instructions_of(code: types.CodeType) -> Iterator[dis.Instruction]:
    yield from (each for each in dis.get_instructions(code) if each.opname != "PUSH_NULL")
    for constant in code.co_consts:
        if isinstance(constant, types.CodeType):
            yield from instructions_of(constant)


def named_parts(value: Any, attributes: list[str], within: tuple[Any, ...] = ()) -> Any:
    """A value, or of a module the members that code with these attributes can reach."""
    if not isinstance(value, types.ModuleType):
        return value
    members = [(name, vars(value)[name]) for name in attributes if name in vars(value)]
    if not members and not is_calculator(value.__name__):
        raise Untraceable(value.__name__)
    within = (*within, value)
    return value.__name__, [
        (name, named_parts(member, attributes, within))
        for name, member in members
        if not any(member is module for module in within)
    ]


class Code:
    """The instructions of one of the user's functions, and the attributes and values that they name."""

    def __init__(self, function: types.FunctionType) -> None:
        self.steps, scope = list(instructions_of(function.__code__)), function.__globals__
        names = [name for name in self.operands("LOAD_GLOBAL", "LOAD_NAME") if name != HOOK]
        self.attributes = self.operands("LOAD_ATTR", "LOAD_METHOD", "IMPORT_FROM")
        self.values = [
            *(scope[name] if name in scope else vars(builtins).get(name) for name in names),
            *(cell.cell_contents for cell in function.__closure__ or ()),
            *(function.__defaults__ or ()),
            *(function.__kwdefaults__ or {}).values(),
        ]

    def operands(self, *operations: str) -> list[Any]:
        return [step.argval for step in self.steps if step.opname in operations]


def function_parts(function: types.FunctionType) -> list[Any]:
    """The code of one of the user's functions, and all that it can read."""
    code = Code(function)
    steps, attributes, values, operands = code.steps, code.attributes, code.values, code.operands
    texts = [value for value in values + operands("LOAD_CONST") if isinstance(value, str)]
    if outside := [
        *filter(OUTSIDE.fullmatch, attributes),
        *itertools.filterfalse(is_calculator, operands("IMPORT_NAME")),
        *(repr(text) for text in texts if text in ("now", "today")),
    ]:
        raise Untraceable(outside[0])
    # pandas completes a time of day with today's date, where no format says otherwise.
    parses = any(
        step.argval in ("to_datetime", "Timestamp") and after.opname != "LOAD_CONST"
        for step, after in itertools.pairwise(steps)
    )
    formats = any(isinstance(words, tuple) and "format" in words for words in function.__code__.co_consts)
    day = datetime.date.today() if parses and not formats else None
    return [function.__code__, vars(function), day, [named_parts(value, attributes) for value in values]]


def parts_of(value: Any) -> list[Any] | None:
    """What a value is made of. Line numbers are left out, so an edit elsewhere keeps a function's key."""
    own = is_own(getattr(value, "__module__", None))
    if isinstance(value, types.FunctionType) and is_helper(value):
        return [value.__code__]  # its values are arguments, and its files are in the key of its reader
    if isinstance(value, types.FunctionType) and is_own(value.__globals__.get("__name__")):
        return function_parts(value)
    if isinstance(value, types.SimpleNamespace) and isinstance(vars(value).get("definition"), types.CodeType):
        return [value.definition]  # the helpers of a SQL query
    if isinstance(value, type):
        members = {name: member for name, member in vars(value).items() if name not in BOOKKEEPING}
        return [value.__name__, value.__bases__, members] if own else None
    if isinstance(value, types.CodeType):
        tables = getattr(value, "co_exceptiontable", b"")
        return [value.co_code, value.co_consts, value.co_names, value.co_varnames, value.co_argcount, tables]
    if isinstance(value, (types.MethodType, staticmethod, classmethod)):
        return [value.__func__, getattr(value, "__self__", None)]
    if isinstance(value, property):
        return [value.fget, value.fset]
    if isinstance(value, functools.cached_property):
        return [value.func]
    if hasattr(type(value), "cache_info"):
        return [value.__wrapped__]
    if isinstance(value, functools.partial):
        return [value.func, value.args, value.keywords]
    if isinstance(value, (pd.DataFrame, pd.Series)):
        labels = value.name if value.ndim == 1 else list(value.columns)
        index = columns_of(value.index.to_frame(index=False))
        index += map(pd.Series, getattr(value.index, "levels", []))
        return [labels, value.index.names, *map(column_digest, index + columns_of(value))]
    parts = [type(value), getattr(value, "__dict__", None)] if own else []
    if isinstance(value, (list, tuple)):
        return [*parts, *value]
    if isinstance(value, dict) or value is os.environ:
        return [*parts, getattr(value, "default_factory", None), *value.items()]
    if isinstance(value, (set, frozenset)):
        return parts + sorted(map(fingerprint, value))
    return parts if own and hasattr(value, "__dict__") else None


def column_digest(column: pd.Series) -> tuple[str, bytes]:
    if column.dtype == object:
        cells = [cell if type(cell) in SPELT or isinstance(cell, str) else pickled(cell)[0] for cell in column]
        data = repr(cells).encode()
    else:
        data = pd.util.hash_pandas_object(column, index=False).to_numpy().tobytes()
    categories = list(getattr(column.dtype, "categories", []))
    return f"{column.dtype!r}{categories}", hashlib.sha256(data).digest()


def pickled(value: Any) -> tuple[bytes, list[Any]]:
    """Also gives the code that the value holds, as np.vectorize does, since a pickle may have only its name."""
    held, file = [], io.BytesIO()

    class Pickler(cloudpickle.CloudPickler):
        def persistent_id(self, part: Any) -> None:
            is_function = isinstance(part, (types.FunctionType, types.BuiltinFunctionType))
            if part is value or not (is_function or isinstance(part, type)):
                return
            module = part.__module__ or "builtins"
            rebuilds = module.lstrip("_").partition(".")[0] in REBUILDERS
            if is_own(module) or (is_function and not rebuilds):
                held.append(part)

    try:
        Pickler(file).dump(value)
    except (pickle.PicklingError, TypeError):
        raise Untraceable(type(value).__name__) from None
    return file.getvalue(), held


def library_value(value: Any) -> tuple[bytes, list[Any]]:
    """A library's function, class or object, if it reads nothing but what it is given."""
    module = getattr(value, "__module__", None) or type(value).__module__
    name = str(getattr(value, "__name__", type(value).__name__))
    outside = OUTSIDE.fullmatch(name) or (module == "builtins" and name in OUTSIDE_BUILTINS)
    if outside or not is_calculator(name if isinstance(value, types.ModuleType) else module):
        raise Untraceable(name)
    return pickled(value)


def fingerprint(*values: Any) -> str:
    """May raise Untraceable."""
    digest = hashlib.sha256()
    seen: dict[int, tuple[int, Any]] = {}

    def visit(value: Any) -> None:
        digest.update(type(value).__name__.encode())
        if isinstance(value, (str, bytes, int, float, type(None))):
            digest.update(repr(value).encode())
            if value == "mixed":  # the format of dates that could not be guessed
                visit(datetime.date.today())
        elif id(value) in seen:
            digest.update(b"%d" % seen[id(value)][0])
        elif (parts := parts_of(value)) is not None:
            if not isinstance(value, (tuple, frozenset)):  # Python shares equal constants as it likes
                seen[id(value)] = len(seen), value
            digest.update(b"%d" % len(parts))
            for part in parts:
                visit(part)
        else:
            data, held = library_value(value)
            digest.update(data)
            if held:
                seen[id(value)] = len(seen), value
            for part in held:
                visit(part)

    visit(values)
    return digest.hexdigest()[:32]
