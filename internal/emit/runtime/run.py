"""The command line of the program, its cluster, and the `run` that its steps are given."""

import argparse
import contextlib
import glob
import itertools
import os
import signal
import sys
import traceback
from collections.abc import Callable
from typing import Any

import dask
import pandas as pd
from dask.system import CPU_COUNT
from dask.utils import parse_bytes

from .cluster import open_client
from .engine import LEAST_SHARE, Engine
from .fingerprints import file_state
from .journal import Journal
from .outputs import Outputs, local_path
from .partitions import Frame, describe
from .readers import Prune, check_unchanged, csv_table, parquet_table, unpruned
from .store import Store
from .table import Table

CLUSTER_SETTINGS = {
    "distributed.admin.large-graph-warning-threshold": "2GB",
    "distributed.worker.profile.enabled": False,
}


class Run:
    def __init__(self, engine: Engine, outputs: Outputs) -> None:
        self.engine, self.input, self.output = engine, outputs.input, outputs.output
        self.connect, self.to_sql, self.commit = outputs.connect, outputs.to_sql, outputs.commit

    def step(self, label: str) -> None:
        """Name the work that follows, for progress and errors."""
        self.engine.label = label

    def keep_digits(self) -> None:
        self.engine.exact = True

    def read_csv(self, path: Any, keep_labels: bool = False, prune: Prune = unpruned, **options: Any) -> Table:
        """`prune` drops the columns that the reader cannot, before any stage holds them."""
        source = self.input(path)
        file = local_path(source)
        if file is None or not os.path.isfile(file):
            return self.spread(prune(pd.read_csv(source, **options)))
        table = csv_table(self.engine, file, options, prune, keep_labels)
        return table if source is path else table.persist()  # a later step may write the draft again

    def read_parquet(self, path: Any, keep_labels: bool = False, prune: Prune = unpruned, **options: Any) -> Table:
        source = self.input(path)
        file = local_path(source)
        if file is None or not os.path.exists(file):
            return self.spread(prune(pd.read_parquet(source, **options)))
        table = parquet_table(self.engine, file, options, keep_labels)
        table = table if prune is unpruned else table.map_partitions(prune, meta=prune(table.meta))
        return table if source is path else table.persist()

    def scan(self, load: Any, cut: Any, path: str, columns: list[Any], where: Any = (), **options: Any) -> Table:
        """A file of a SQL query. `cut` gives its pieces with their sizes, and `load` reads one."""
        files = [path] if os.path.exists(path) else sorted(glob.glob(path))
        states = [file_state(file) for file in files]
        path = os.path.abspath(path) if files == [path] else os.path.join(glob.escape(os.getcwd()), path)
        size = sum(state[1] for state in states)
        share = min(self.engine.partition_bytes, max(size // self.engine.threads, LEAST_SHARE))
        sized = cut(path, columns, share)
        pieces = [piece for piece, _ in sized] or [None]

        def read(number: int) -> Frame:
            for state in states:
                check_unchanged(state)
            return load(path, columns, where, pieces[number], **options)

        task, meta = self.engine.task(read), pd.DataFrame(columns=[column[0] for column in columns])
        key = self.engine.key(load.__code__, states, pieces, columns, where, options)
        parts = [dask.delayed(task)(number) for number in range(len(pieces))]
        return Table.of_parts(self.engine, key, parts, sum(each for _, each in sized), meta).renumber()

    def spread(self, rows: Frame) -> Table:
        """Cut a pandas table into partitions."""
        note = describe(rows)
        size = note["bytes"]
        count = max(min(self.engine.partitions_for(size), len(rows)), 1)
        ends = [len(rows) * i // count for i in range(count + 1)]
        parts = [self.engine.constant(rows.iloc[start:stop].copy()) for start, stop in itertools.pairwise(ends)]
        return Table.of_parts(self.engine, self.engine.key(rows), parts, size, note["template"])


def parse_arguments(arguments: list[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description="A pipeline on Dask, written by magicpush.")
    add = parser.add_argument
    add("--mode", choices=["threads", "distributed", "batch"], default="threads")
    add("--scheduler", metavar="ADDRESS", help="join this cluster, and start none")
    add(
        "--workers", type=int, default=CPU_COUNT, help="the processes of a local cluster, or the threads of a batch run"
    )
    add("--workdir", default=os.path.join(".magicpush", os.path.basename(sys.argv[0])), help="for a batch run's stages")
    add("--partition-size", type=parse_bytes, default="64MB")
    add("--name", default=sys.argv[0], help="what errors call the script")
    add("--keep-journal", action="store_true", help=argparse.SUPPRESS)  # magicpush removes it, as its last act
    add("--quiet", action="store_true", help="show no progress")
    add("args", nargs="*", help="the script's own, after --")
    return parser.parse_args(arguments)


class Stopped(BaseException):
    """A signal has come."""


def ignore_signals() -> None:
    for each in signal.SIGINT, signal.SIGTERM:
        signal.signal(each, signal.SIG_IGN)


def stop(number: int, _: Any) -> None:
    ignore_signals()  # a second one must not cut the cleaning short
    raise Stopped(128 + number)


def open_engine(args: argparse.Namespace, stack: contextlib.ExitStack) -> Engine:
    store = stack.enter_context(contextlib.closing(Store(args.workdir))) if args.mode == "batch" else None
    client = open_client(args.scheduler, args.workers, stack) if args.scheduler or args.mode == "distributed" else None
    return Engine(client, store, args.workers, args.partition_size, args.quiet or args.mode == "threads")


def explain(error: Exception, step: str) -> str:
    cause = f" ({error.__cause__!r})" if error.__cause__ else ""
    text = error.args[0] if cause and error.args else error  # Dask adds the whole graph as an argument
    short = isinstance(error, MemoryError) or type(error).__name__ == "KilledWorker"
    advice = " (to use less memory, lower --partition-size or --workers)" if short else ""
    return f"{getattr(error, 'magicpush_step', step)}: {type(error).__name__}: {text}{cause}{advice}"


def launch(steps: Callable[[Run], None]) -> None:
    args = parse_arguments(globals().get("__command_line__"))  # from `magicpush run`
    sys.argv[1:] = args.args
    engine = None
    with dask.config.set(CLUSTER_SETTINGS), contextlib.ExitStack() as stack:
        try:
            for each in signal.SIGINT, signal.SIGTERM:
                signal.signal(each, stop)
            engine = open_engine(args, stack)
            journal = Journal(os.path.join(engine.store.folder, "journal") if engine.store else None)
            outputs = stack.enter_context(contextlib.closing(Outputs(journal)))
            try:
                steps(Run(engine, outputs))
            except SystemExit as ended:  # a plan may call sys.exit
                if ended.code:
                    raise
            if engine.store:
                engine.store.drop_unused()
            ignore_signals()  # one must not fall between two outputs
            outputs.commit()
            if not args.keep_journal:
                journal.clear()
            return
        except Stopped as stopped:
            status = stopped.args[0]
        except Exception as error:  # noqa: BLE001  (the user's functions may raise anything)
            ignore_signals()
            if os.environ.get("MAGICPUSH_DEBUG") == "1":
                traceback.print_exc()
            print(f"{args.name}: {explain(error, engine.label if engine else 'cannot start')}", file=sys.stderr)
            status = 1
    if engine and not engine.client:  # Python would wait for the tasks that Dask's threads still run
        with contextlib.suppress(OSError):
            sys.stdout.flush()
        os._exit(status)
    sys.exit(status)
