"""Serves a script that runs as it is written, and offers Dask some of its calls and regions.

Whatever Dask declines, fails at or warns of, the script then does itself. So its errors and warnings are its own.
"""

import contextlib
import decimal
import functools
import logging
import os
import random
import signal
import subprocess
import sys
import time
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import IO, Any

import cloudpickle
import dask
import numpy as np
import pandas as pd
from pandas.api.typing import DataFrameGroupBy, SeriesGroupBy

from .calls import by_cells_or_groups, by_rows, each_function, is_written
from .cluster import open_client
from .drafts import repeats_append, size_or_zero
from .engine import Engine, Warned
from .fingerprints import own_modules
from .journal import Addition, Journal
from .json_lines import read_whole_json
from .outputs import Outputs, local_path
from .partitions import Indivisible, describe
from .purity import TABLES, Survey
from .run import CLUSTER_SETTINGS, Run, parse_arguments
from .store import Store
from .whole_files import read_whole_csv, read_whole_parquet

Work = Callable[[Engine], Any]
# A smaller table, or a call that took less time before, is not worth a stage.
LEAST_ROWS, LEAST_SECONDS = 5000, 0.25
METHODS = {
    pd.Series: {"apply", "map"},
    pd.DataFrame: {"apply", "map"},
    SeriesGroupBy: {"apply", "agg", "aggregate", "transform", "filter"},
    DataFrameGroupBy: {"apply", "agg", "aggregate", "filter"},  # transform tries its function in several ways
}
READERS = {"read_csv": read_whole_csv, "read_parquet": read_whole_parquet, "read_json": read_whole_json}
ROW_HELPER = "apply(axis=1)"


def pandas_options() -> dict[str, Any]:
    """Those that may change a value or a text."""
    found, waiting = {}, [(name, getattr(pd.options, name).d) for name in ("future", "mode", "compute", "display")]
    for prefix, group in waiting:
        for name, value in group.items():
            if isinstance(value, dict):
                waiting.append((f"{prefix}.{name}", value))
            else:
                found[f"{prefix}.{name}"] = value
    return found


def time_settings() -> tuple[Any, ...]:
    return time.tzname, time.strftime("%c", time.gmtime(0))


@contextlib.contextmanager
def as_in_script(errors: Any, filters: list[Any], options: dict[str, Any], times: Any) -> Iterator[None]:
    """Gives a task in another process the script's settings, and has it fail if it warns."""
    if times != time_settings():
        raise Indivisible("a worker has another time zone or locale")
    own = pandas_options()
    with contextlib.ExitStack() as stack:
        for name, value in options.items():
            if own[name] != value:
                stack.enter_context(pd.option_context(name, value))
        with np.errstate(**errors), warnings.catch_warnings(record=True) as caught:
            warnings.filters[:] = filters  # type: ignore[index]
            yield
    if caught:
        raise Warned(f"it gives a {caught[0].category.__name__}")


def spare_random_numbers() -> None:
    """Dask draws from the generator that the script may have seeded, even between calls. This gives it its own."""
    own = random.Random()
    for name in "dask.sizeof", "distributed.comm.core", "distributed.protocol.compression", "distributed.utils_comm":
        scope = vars(sys.modules[name]) if name in sys.modules else {}
        scope.update({key: value for key, value in [("random", own), ("randint", own.randint)] if key in scope})


def run_region(steps: Callable[..., Any], tables: tuple[Any, ...], engine: Engine) -> Any:
    engine.exact = False
    return steps(Run(engine, Outputs(Journal(None))), *tables)


def serve_cluster() -> None:
    """A local cluster has a process of its own, since each worker would otherwise import the script."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    with dask.config.set(CLUSTER_SETTINGS), contextlib.ExitStack() as stack:
        print(open_client(None, int(sys.argv[1]), stack).scheduler.address, flush=True)
        sys.stdin.readline()  # until the script has ended, in whatever way


class Script:
    def __init__(self, arguments: list[str], log: IO[str], server: list[str]) -> None:
        """`server` is the command that calls serve_cluster."""
        self.args, self.log, self.server = parse_arguments(arguments), log, server
        self.stack, self.journal, self.broken = contextlib.ExitStack(), Journal(None), False
        self.engine: Engine | None = None
        # For each call: whether it stays in pandas, and the seconds that each row took on Dask.
        self.declined: set[str] = set()
        self.pace: dict[str, float] = {}
        # The least length that each file has had before an append.
        self.lengths: dict[str, int] = {}

    def say(self, text: str) -> None:
        if not self.args.quiet:
            print(text, file=self.log, flush=True)

    def started(self) -> Engine | None:
        if not self.engine and not self.broken:
            try:
                self.engine = self.start()
            except Exception as error:  # noqa: BLE001
                self.broken = True
                print(f"{self.args.name}: Dask cannot start, so all runs in pandas: {error}", file=self.log, flush=True)
        return self.engine

    def start(self) -> Engine:
        args, store, client = self.args, None, None
        spare_random_numbers()
        if args.mode == "batch":
            store = self.stack.enter_context(contextlib.closing(Store(args.workdir)))
            self.journal = Journal(os.path.join(store.folder, "journal"))
        if args.scheduler or args.mode == "distributed":
            if not logging.getLogger("asyncio").level:
                logging.getLogger("asyncio").setLevel(logging.WARNING)  # the script's log is not Dask's
            from distributed import Client

            spare_random_numbers()
            client = self.stack.enter_context(Client(args.scheduler or self.local_cluster(), set_as_default=False))
        engine = Engine(client, store, args.workers, args.partition_size, args.quiet)
        engine.log = self.log
        return engine

    def local_cluster(self) -> str:
        command, pipe = [*self.server, str(self.args.workers)], subprocess.PIPE
        paths = os.pathsep.join(map(os.path.abspath, sys.path))
        server = subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True, env=os.environ | {"PYTHONPATH": paths})
        self.stack.callback(server.communicate, "\n")  # a fork of the script may hold the pipe open
        if not server.stdout or not (address := server.stdout.readline().strip()):
            raise RuntimeError("the local cluster has ended")
        return address

    def offer(self, label: str, function: Any, args: tuple[Any, ...], options: dict[str, Any]) -> Any:
        """A function that gives the result of a call, or None if the script must make it."""
        kind = label.rpartition(": ")[2]
        if kind == "to_csv":
            return self.appending(function, args, options)
        if label in self.declined:
            return None
        try:
            work, table = self.plan(kind, function, args, options)
            rows = 1 if table is None else len(table)
            if work is None or self.pace.get(label, 1.0) * rows < LEAST_SECONDS or not (engine := self.started()):
                return None
            begun, resumed, engine.label = time.monotonic(), engine.resumed, label
            with self.apart(engine):
                result = work(engine)
                if kind == "region":
                    self.say(f"{label} ran on Dask")
                else:
                    held = result if table is None else table
                    engine.say_held(len(held), describe(held)["bytes"])
        except Exception as error:  # noqa: BLE001
            if os.environ.get("MAGICPUSH_DEBUG") == "1":
                sys.excepthook(type(error), error, error.__traceback__)
            why = error if isinstance(error, (Indivisible, Warned)) else f"on Dask it raised {error!r}"
            self.declined.add(label)
            self.say(f"{label} runs in pandas, since {why}")
            return None
        if table is not None and engine.resumed == resumed:
            self.pace[label] = (time.monotonic() - begun) / rows
        return [result].pop  # which leaves the script the only reference

    def plan(self, kind: str, function: Any, args: Any, options: dict[str, Any]) -> tuple[Work | None, Any]:
        """How Dask would make a call, if it is one that it knows, and the table that the call works on."""
        if kind == "region":
            return functools.partial(run_region, function, args), None
        if kind in READERS and function is getattr(pd, kind) and len(args) == 1:
            path = local_path(args[0])
            if not path or not os.path.isfile(path) or os.path.getsize(path) < min(2**22, self.args.partition_size):
                return None, None
            each_function(options, Survey)
            return functools.partial(READERS[kind], path=path, options=options), None
        owner = args[0] if kind == ROW_HELPER else getattr(function, "__self__", None)
        if kind not in (*METHODS.get(type(owner), ()), ROW_HELPER) or {"engine", "raw", "by_row"} & options.keys():
            return None, None
        table: Any = owner if type(owner) in TABLES else getattr(owner, "obj", None)
        if type(table) not in TABLES or len(table) < min(LEAST_ROWS, self.args.partition_size // 8 + 1):
            return None, None
        functions: list[Any] = []
        each_function((args, options), functions.append)
        several = kind in ("agg", "aggregate")
        alone = len(functions) == 1 and any(functions[0] is arg for arg in args[:2])
        if not any(map(is_written, functions)) or not (several or alone):
            return None, None
        Survey(*functions)
        if kind == ROW_HELPER:
            return lambda engine: by_rows(engine, function, *args, **options), table
        if kind == "apply" and type(owner) is pd.DataFrame:
            if options.get("axis", args[1] if len(args) > 1 else 0) not in (1, "columns"):
                return None, None
            return lambda engine: by_rows(engine, pd.DataFrame.apply, owner, *args, **options), table

        def remake(replace: Callable[[Any], Any]) -> Any:
            return function(*each_function(args, replace), **each_function(options, replace))

        return lambda engine: by_cells_or_groups(engine, owner, remake), table

    @contextlib.contextmanager
    def apart(self, engine: Engine) -> Iterator[None]:
        """Keeps Dask's work from the script's warnings and pickles. Fails if it warns."""
        errors, options, times = np.geterr(), pandas_options(), time_settings()
        known = [each for each in warnings.filters if each[2].__module__.startswith(("builtins", "pandas", "numpy"))]
        remote = functools.partial(as_in_script, errors, known, options, times)
        engine.setting = remote if engine.client else functools.partial(np.errstate, **errors)
        engine.options = options, times, errors, known, decimal.getcontext().prec, decimal.getcontext().rounding
        with contextlib.ExitStack() as stack:
            stack.enter_context(dask.config.set(CLUSTER_SETTINGS))
            # A worker would import the user's modules as they were before the rewrite, or not find them.
            for module in own_modules():
                if module.__name__ not in cloudpickle.list_registry_pickle_by_value():
                    cloudpickle.register_pickle_by_value(module)
                    stack.callback(cloudpickle.unregister_pickle_by_value, module)
            caught = stack.enter_context(warnings.catch_warnings(record=True))
            engine.doubts, engine.pool = caught, ThreadPoolExecutor(self.args.workers)
            try:
                yield
            except Exception:
                engine.pool.shutdown(cancel_futures=True)  # no task may outlive the recording of warnings
                raise
            engine.pool.shutdown()
            engine.check_doubts()

    def appending(self, function: Any, args: tuple[Any, ...], options: dict[str, Any]) -> Any:
        """to_csv, but that it takes back what an unfinished run has appended already."""
        path = local_path(args[0] if args else options.get("path_or_buf"))
        appends = str(options.get("mode")).startswith("a") and type(getattr(function, "__self__", None)) in TABLES
        if self.args.mode != "batch" or not appends or not path or path.lower().endswith((".zip", ".tar")):
            return None
        if (os.path.exists(path) and not os.path.isfile(path)) or not self.started():
            return None
        final = os.path.realpath(path)

        def append() -> None:
            start = size_or_zero(final)
            self.lengths[final] = min(self.lengths.get(final, start), start)
            function(*args, **options)
            if repeats_append(self.journal, final, final, start, self.lengths[final]):
                os.truncate(final, start)
            elif (end := size_or_zero(final)) > start:
                self.journal.add(Addition(final, end, end - start))

        return append

    def close(self, succeeded: bool) -> None:
        if succeeded and self.engine and self.engine.store:
            self.engine.store.drop_unused()
        self.stack.close()
