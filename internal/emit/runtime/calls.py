"""Runs one call of apply, map, agg, transform or filter by partitions, on a table that the script holds.

Only the user's function runs on Dask. pandas then makes the script's own call with a function that hands out those
results in turn, so the labels, dtypes and shape of the result are pandas' own.
"""

import contextlib
import functools
import hashlib
import itertools
import threading
import types
from collections.abc import Callable
from typing import Any

import pandas as pd

from .engine import Engine, counted
from .partitions import Frame, Indivisible, describe, dtypes_of
from .pickles import from_bytes, to_bytes
from .purity import TABLES, Survey, are_data, copy_of_code, items_of

Function = Callable[..., Any]
# Makes the script's call, with each of its functions replaced.
Remake = Callable[[Callable[[Any], Any]], Any]


def each_function(given: Any, replace: Callable[[Any], Any]) -> Any:
    """The arguments of a call, with a replacement for each function."""
    if isinstance(given, pd.NamedAgg):
        if getattr(given, "args", None) or getattr(given, "kwargs", None):
            raise Indivisible("an aggregate has arguments")
        return given.column, each_function(given.aggfunc, replace)
    if type(given) in (list, tuple):
        return type(given)(each_function(item, replace) for item in given)
    if type(given) is dict:
        return {name: each_function(item, replace) for name, item in given.items()}
    return replace(given) if callable(given) else given


def is_written(function: Any) -> bool:
    """pandas takes some functions of numpy for the names of its own."""
    return isinstance(function, types.FunctionType) and not str(function.__module__).startswith("numpy")


def stand_in(function: Function, answer: Function) -> Function:
    """agg labels a result by the name of its function."""
    answer.__name__ = function.__name__
    return answer


class Calls:
    """What pandas gives one function: found by making the call with a function that only listens."""

    def __init__(self, function: Function, of_groups: bool) -> None:
        self.function, self.of_groups = function, of_groups
        self.given: list[Any] = []
        self.first: Any = None
        self.extras: tuple[Any, ...] = (), {}

    def listener(self) -> Function:
        def listen(value: Any, /, *args: Any, **options: Any) -> Any:
            if not self.given:
                self.first, self.extras = value, (args, options)
            named = self.of_groups and (value.ndim == 1 or "name" in vars(value))
            self.given.append((value.index, [value.name] if named else []) if self.of_groups else value)
            return False

        return stand_in(self.function, listen)

    def grouped_rows(self, groups: Any) -> Frame:
        """The groups laid end to end."""
        table = groups.obj
        if table.ndim == 2:
            if not table.columns.is_unique:
                raise Indivisible("its columns repeat")
            table = table[self.first.name if self.first.ndim == 1 else self.first.columns]
        labels = self.first.index.append([index for index, _ in self.given[1:]])
        table = table.take(groups.ngroup().to_numpy().argsort(kind="stable")[: len(labels)])  # NaN comes last
        if not table.index.equals(labels) or not table.iloc[: len(self.first)].equals(self.first):
            raise Indivisible("pandas gives its groups in another order than it numbers them")
        return table


def call_on_cells(function: Function, cells: list[Any]) -> list[Any]:
    return list(map(function, cells))


def call_on_groups(function: Function, table: Frame, sizes: list[int], names: list[list[Any]]) -> list[Any]:
    results = []
    for end, size, name in zip(itertools.accumulate(sizes), sizes, names):
        group = table.iloc[end - size : end]
        if name:
            object.__setattr__(group, "name", name[0])  # as pandas does, since "name" may be a column too
        results.append(function(group))
    return results


def call_on_rows(apply: Function, args: Any, options: dict[str, Any], function: Function, table: Frame) -> list[Any]:
    results = []

    def record(row: Any, /, *args: Any, **options: Any) -> int:
        result = function(row, *args, **options)
        results.append(result.copy() if isinstance(result, pd.Series) else result)  # pandas uses one row for all
        return 0

    apply(table, record, *args, **options)
    return results


def run_parcel(parcel: bytes, code: bytes, shared: bool, watched: bool, turn: Any) -> pd.Series:
    """Make one partition's calls, and check that they have left no trace but their results."""
    with turn:
        try:
            (caller, function, (args, options)), data = from_bytes(code), from_bytes(parcel)

            def state() -> tuple[bytes, bytes]:
                return copy_of_code((function, args, options), {}), to_bytes(data[0]) if watched else b""

            before = state()
            results = caller((lambda value: function(value, *args, **options)) if args or options else function, *data)
            unchanged = state() == before
        except BaseException as error:  # noqa: BLE001  (pandas then raises it in its own way)
            raise Indivisible(f"its function raised {type(error).__name__}") from None
        if not unchanged:
            raise Indivisible("its function changes something outside itself")
        cells = (cell for each in results for cell in (items_of(each) if type(each) in TABLES else [each]))
        if not are_data(cells, changeable=not shared):
            raise Indivisible("its function returns objects that a copy could not stand for")
        return pd.Series([to_bytes(results)], dtype=object)


def results_of(engine: Engine, calls: Calls, caller: Function, pieces: list[tuple[Any, ...]], of: str) -> list[Any]:
    """Run a function on each piece, whose first item holds the values that it is given."""
    survey = Survey(calls.function, *calls.extras[0], *calls.extras[1].values())
    cells = [cell for data in pieces for cell in items_of(data[0])]
    holds_objects = not are_data(cells, changeable=False)
    if holds_objects and not are_data(cells, changeable=True):
        raise Indivisible("its cells hold objects that may have code of their own")
    # Before pandas 3, a store into a row can reach the frame.
    watched = holds_objects or (caller not in (call_on_cells, call_on_groups) and pd.__version__ < "3")
    code, parcels = copy_of_code((caller, calls.function, calls.extras), survey.members), list(map(to_bytes, pieces))
    # The pickle of a function holds its line numbers, and so is no part of the key.
    how = getattr(caller, "args", [None, caller])[1:]
    # Nor is that of a table, whose buffers have padding.
    given = [hashlib.sha256(parcel).digest() for parcel in parcels] if caller is call_on_cells else pieces
    key = engine.key(survey.key, how, list(calls.extras[1]), given)
    # Threads that run Python only slow each other down, so they take turns.
    turn = contextlib.nullcontext() if engine.client else threading.Lock()
    task = engine.task(run_parcel, code, holds_objects or survey.changeable, watched, turn)
    stage = engine.stage(key, task, lambda: [(engine.constant(parcel),) for parcel in parcels], of)
    for note in stage.notes:
        if note["failure"]:
            raise Indivisible(note["failure"])
    return [result for part in engine.compute(stage.parts) for result in from_bytes(part.iloc[0])]


def spans(engine: Engine, count: int, size: float) -> list[slice]:
    pieces = max(min(max(engine.partitions_for(size), engine.threads), count), 1)
    return [slice(count * i // pieces, count * (i + 1) // pieces) for i in range(pieces)]


def replayed(remake: Remake, results: list[list[Any]]) -> Any:
    queues = list(map(iter, results))
    waiting = iter(queues)

    def hand_out(function: Function) -> Function:
        if not is_written(function):
            return function
        queue = next(waiting)
        return stand_in(function, lambda *_, **__: next(queue))

    result = remake(hand_out)
    if any(list(queue) for queue in queues):
        raise Indivisible("pandas calls its function another number of times")
    return result


def by_cells_or_groups(engine: Engine, owner: Any, remake: Remake) -> Any:
    """`owner` is the table or the groups whose method is called."""
    of_groups, heard = not isinstance(owner, TABLES), []

    def listen(function: Function) -> Function:
        if not is_written(function):
            return function
        heard.append(Calls(function, of_groups))
        return heard[-1].listener()

    remake(listen)
    results = []
    for calls in heard:
        given = calls.given
        if not given:
            raise Indivisible("pandas never calls its function")
        if of_groups:
            table, sizes = calls.grouped_rows(owner), [len(index) for index, _ in given]
            starts = [0, *itertools.accumulate(sizes)]
            pieces = [
                (table.iloc[starts[span.start] : starts[span.stop]], sizes[span], [name for _, name in given[span]])
                for span in spans(engine, len(given), describe(table)["bytes"])
            ]
            results.append(results_of(engine, calls, call_on_groups, pieces, counted(len(given), "group")))
        else:
            cells = [(given[span],) for span in spans(engine, len(given), describe(owner)["bytes"])]
            results.append(results_of(engine, calls, call_on_cells, cells, counted(len(given), "value")))
    return replayed(remake, results)


def by_rows(engine: Engine, apply: Function, table: Frame, function: Function, *args: Any, **options: Any) -> Any:
    """`apply` is DataFrame.apply, or the helper that a rewrite has put in its place."""
    for dtype in dtypes_of(table):
        if isinstance(dtype, pd.CategoricalDtype) and dtype.categories.dtype.kind != "O":
            raise Indivisible("a null in a category of numbers decides the type of the other rows' cells")
    if not are_data([args, *options.values()], changeable=False):
        raise Indivisible("its function is given an object that it may change")
    pieces = [(table.iloc[span],) for span in spans(engine, len(table), describe(table)["bytes"])]
    caller = functools.partial(call_on_rows, apply, args, options)
    results = results_of(engine, Calls(function, False), caller, pieces, counted(len(table), "row"))
    return replayed(lambda replace: apply(table, replace(function), *args, **options), [results])
