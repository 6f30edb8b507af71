"""Decides whether a function of the running script can be called on copies of its values, in any process.

It must name nothing that reads or changes the world outside. It may change objects: each partition has its own copy
of them, and checks that it leaves them as it found them. If all do, each has started as it would in one process.
"""

import collections
import datetime
import decimal
import fractions
import functools
import inspect
import io
import os
import pickle
import re
import types
from collections.abc import Iterable
from typing import Any

import cloudpickle
import numpy as np
import pandas as pd

from .fingerprints import Code, Untraceable, fingerprint, is_calculator, is_own
from .partitions import Indivisible, columns_of
from .pickles import ExactPickler

# What Python, pandas and numpy have that prints, draws, writes, changes a setting or reaches code by its name.
EFFECTS = re.compile(
    r"_\w*|to_(?!(datetime|numeric|numpy|list|dict|frame|period|timestamp|timedelta|series|bytes|py\w+)(64)?$)\w+"
    r"|plot\w*|hist|boxplot|info|style|save\w*|tofile|dump|write\w*|lib|io|ctypes\w*|test\w*|show_\w+|eval|f2py"
    r"|(re)?set_?(\w*option\w*|err\w*|bufsize|firstweekday|eng_\w+|attr)|[gs]etcontext|describe_option|register\w*"
    r"|pr(cal|month|year|week)|delattr|breakpoint|locals|dir|attrgetter|methodcaller|cache_\w+|empty_like"
)
SCALARS = (
    *(str, bytes, int, float, complex, bool, type(None), range, decimal.Decimal, fractions.Fraction),
    *(datetime.date, datetime.datetime, datetime.time, datetime.timedelta),
    *(pd.Timestamp, pd.Timedelta, pd.Period, pd.Interval, type(pd.NaT), type(pd.NA)),
)
FIXED = re.Pattern, np.dtype, np.ufunc, datetime.tzinfo, pd.offsets.BaseOffset, pd.api.extensions.ExtensionDtype
TABLES = pd.DataFrame, pd.Series


def are_data(values: Iterable[Any], changeable: bool) -> bool:
    """Whether values hold no code and, unless `changeable`, nothing that can be changed in place."""
    values = list(values)
    kinds = {kind for kind in set(map(type, values)) if kind not in SCALARS and not issubclass(kind, np.generic)}
    if not kinds <= ({tuple, list, dict, np.ndarray} if changeable else {tuple}):
        return False  # a copy of a set may have another order
    nested = [value for value in values if type(value) in kinds] if kinds else []
    return not nested or are_data((item for value in nested for item in items_of(value)), changeable)


def items_of(value: Any) -> Iterable[Any]:
    if isinstance(value, TABLES):
        return [cell for column in columns_of(value) if column.dtype == object for cell in column.array]
    if isinstance(value, (np.ndarray, pd.Index)):
        return np.asarray(value).flat if value.dtype == object else ()
    return [*value, *value.values()] if isinstance(value, dict) else value


def is_added(attribute: str) -> bool:
    """Whether other code has given pandas a method or an accessor of this name."""
    members = (inspect.getattr_static(table, attribute, None) for table in TABLES)
    owners = [getattr(member, "_accessor", member) for member in members]
    return any(callable(owner) and not str(owner.__module__).startswith("pandas") for owner in owners)


class Survey:
    """Visits all that some values can reach. Raises Indivisible at the first thing that may have an effect."""

    def __init__(self, *values: Any) -> None:
        self.seen: dict[int, Any] = {}
        # Whether they reach an object that can be changed.
        self.changeable = False
        # What they name of each of the user's modules.
        self.members: dict[str, dict[str, Any]] = {}
        try:
            self.key = fingerprint(*map(self.visit, values))
        except Untraceable as name:
            raise Indivisible(f"its function uses {name}, which may have an effect or read something") from None

    def visit(self, value: Any) -> Any:
        if id(value) not in self.seen and not are_data([value], changeable=False):
            self.seen[id(value)] = value
            for part in self.reached_by(value):
                self.visit(part)
        return value

    def reached_by(self, value: Any) -> Iterable[Any]:
        if isinstance(value, types.FunctionType) and is_own(value.__globals__.get("__name__")):
            return self.named_by(value)
        if isinstance(value, functools.partial):
            return [value.func, value.args, *value.keywords.values()]
        name = str(getattr(value, "__name__", type(value).__name__))
        if is_own(type(value).__module__) or is_own(getattr(value, "__module__", None)):
            raise Untraceable(name)
        if isinstance(value, (set, frozenset)) and is_reordered(value):
            raise Indivisible("a copy of a set that its function uses would have another order")
        if isinstance(value, (tuple, frozenset, list, dict, set, np.ndarray, pd.Index, *TABLES)):
            self.changeable |= not isinstance(value, (tuple, frozenset, pd.Index))
            return [*items_of(value), value.default_factory if isinstance(value, collections.defaultdict) else None]
        if isinstance(value, types.ModuleType):
            if not is_calculator(name) and not is_own(name):
                raise Untraceable(name)
            return []
        if not isinstance(value, FIXED) and (not callable(value) or EFFECTS.fullmatch(name)):
            raise Untraceable(name)
        if isinstance(value, np.vectorize):
            return [value.pyfunc]
        return [getattr(value, "__self__", None)]  # fingerprint decides which libraries are known

    def named_by(self, function: types.FunctionType) -> list[Any]:
        code = Code(function)
        texts = [value for value in code.values + code.operands("LOAD_CONST") if isinstance(value, str)]
        stored = set(code.operands("STORE_ATTR", "DELETE_ATTR")) - {"name", "index", "columns"}
        # agg("sample") calls a method, and query("@x") finds a variable.
        by_text = texts if {"agg", "aggregate", "apply", "transform"} & set(code.attributes) else []
        if suspects := [
            *code.operands("STORE_GLOBAL", "DELETE_GLOBAL"),
            *sorted(stored),
            *(name for name in code.attributes + by_text if EFFECTS.fullmatch(name) or is_added(name)),
            *(text for text in by_text if text == "sample"),
            *(text for text in texts if "@" in text and "query" in code.attributes),
        ]:
            raise Untraceable(suspects[0])
        reached = [*code.values, *vars(function).values()]
        for value in reached:  # it grows by the members of the user's modules
            if isinstance(value, types.ModuleType) and is_own(value.__name__):
                members = {name: vars(value)[name] for name in code.attributes if name in vars(value)}
                self.members.setdefault(value.__name__, {}).update(members)
                reached += [member for member in members.values() if not any(member is known for known in reached)]
        return reached


def copy_of_code(value: Any, members: dict[str, dict[str, Any]]) -> bytes:
    """A pickle from which the user's functions come back with values of their own. `members` are a Survey's."""

    class Pickler(cloudpickle.CloudPickler):
        persistent_id = ExactPickler.persistent_id

        def reducer_override(self, part: Any) -> Any:
            if isinstance(part, types.ModuleType) and is_own(part.__name__):
                return types.SimpleNamespace, (), members.get(part.__name__, {})
            if isinstance(part, type) and is_own(part.__module__):  # loading it would change the class itself
                raise Indivisible(f"its function names the class {part.__name__}")
            return super().reducer_override(part)

    Pickler(file := io.BytesIO()).dump(value)
    return file.getvalue()


def is_reordered(members: Any) -> bool:
    """A set of texts has another order in each run anyway, unless the seed is set."""
    if os.environ.get("PYTHONHASHSEED", "random") == "random" and any(isinstance(each, str) for each in members):
        return False
    return list(pickle.loads(pickle.dumps(members))) != list(members)
