"""The command line of the program, its cluster, and the `run` that its steps are given."""

import argparse
import contextlib
import itertools
import logging
import os
import signal
import sys
import tempfile
import traceback
from collections.abc import Callable
from typing import Any

import cloudpickle
import dask
import pandas as pd
from dask.system import CPU_COUNT
from dask.utils import parse_bytes

from .engine import Engine
from .fingerprints import own_modules
from .outputs import Outputs, local_path
from .partitions import Frame, describe
from .readers import csv_table, parquet_table
from .store import Store
from .table import Table


class Run:
    def __init__(self, engine: Engine, outputs: Outputs) -> None:
        self.engine, self.outputs = engine, outputs
        self.connect, self.commit = outputs.connect, outputs.commit

    def step(self, label: str) -> None:
        """Name the work that follows, for progress and errors."""
        self.engine.label = label

    def read_csv(self, path: Any, keep_labels: bool = False, **options: Any) -> Table:
        file = local_path(path)
        if file is None or not os.path.isfile(file):
            return self.spread(pd.read_csv(path, **options))
        return csv_table(self.engine, file, options, keep_labels)

    def read_parquet(self, path: Any, keep_labels: bool = False, **options: Any) -> Table:
        file = local_path(path)
        if file is None or not os.path.exists(file):
            return self.spread(pd.read_parquet(path, **options))
        return parquet_table(self.engine, file, options, keep_labels)

    def spread(self, rows: Frame) -> Table:
        """Cut a pandas table into partitions."""
        note = describe(rows)
        size = note["bytes"]
        count = max(min(self.engine.partitions_for(size), len(rows)), 1)
        ends = [len(rows) * i // count for i in range(count + 1)]
        parts = [self.engine.constant(rows.iloc[start:stop].copy()) for start, stop in itertools.pairwise(ends)]
        return Table.of_parts(self.engine, self.engine.key(rows), parts, size, note["template"])

    def output(self, path: Any, mode: str = "w") -> Any:
        """Where to write a file, so that it gets its name only when the run has succeeded."""
        return self.outputs.draft(path, appends=not mode.startswith("w"))


def parse_arguments() -> argparse.Namespace:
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
    add("--quiet", action="store_true", help="show no progress")
    add("args", nargs="*", help="the script's own, after --")
    args = parser.parse_args()
    sys.argv[1:] = args.args
    return args


def open_client(args: argparse.Namespace, stack: contextlib.ExitStack) -> Any:
    if args.mode == "threads" and not args.scheduler:
        stack.enter_context(dask.config.set(scheduler="threads"))
        return None
    from distributed import Client, LocalCluster

    if args.scheduler:
        for module in own_modules():  # the workers may not have the script's own modules
            cloudpickle.register_pickle_by_value(module)
        return stack.enter_context(Client(args.scheduler))
    # A batch run is one process, whose shuffles go through the disk beside its stages.
    batch = args.mode == "batch"
    scratch = stack.enter_context(tempfile.TemporaryDirectory(prefix="scratch-", dir=args.workdir if batch else None))
    stack.enter_context(dask.config.set({"temporary-directory": scratch}))
    cluster = LocalCluster(
        n_workers=1 if batch else args.workers,
        threads_per_worker=args.workers if batch else 1,
        processes=not batch,
        host="127.0.0.1",
        protocol="tcp",
        dashboard_address=None,
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
        silence_logs=logging.CRITICAL,
    )
    return stack.enter_context(Client(stack.enter_context(cluster)))


def stop(number: int, _: Any) -> None:
    for each in signal.SIGINT, signal.SIGTERM:
        signal.signal(each, signal.SIG_IGN)  # a second signal must not cut the cleaning short
    sys.exit(128 + number)


def launch(steps: Callable[[Run], None]) -> None:
    args = parse_arguments()
    for each in signal.SIGINT, signal.SIGTERM:
        signal.signal(each, stop)
    settings = {
        "dataframe.convert-string": False,
        "distributed.admin.large-graph-warning-threshold": "2GB",
        "distributed.worker.profile.enabled": False,
        "distributed.p2p.storage.buffer": args.partition_size,
        "distributed.p2p.comm.buffer": args.partition_size,
    }
    engine = None
    with dask.config.set(settings), contextlib.ExitStack() as stack:
        try:
            store = Store(args.workdir) if args.mode == "batch" else None
            engine = Engine(open_client(args, stack), store, args.partition_size, args.quiet or args.mode == "threads")
            outputs = stack.enter_context(contextlib.closing(Outputs()))
            steps(Run(engine, outputs))
            outputs.commit()
            if store:
                store.drop_unused()
        except Exception as error:  # noqa: BLE001  (the user's functions may raise anything)
            if os.environ.get("MAGICPUSH_DEBUG") == "1":
                traceback.print_exc()
            step = getattr(error, "magicpush_step", engine.label if engine else "cannot start")
            cause = f" ({error.__cause__!r})" if error.__cause__ else ""
            text = error.args[0] if cause and error.args else error  # Dask adds the whole graph as an argument
            sys.exit(f"{args.name}: {step}: {type(error).__name__}: {text}{cause}")
