"""Runs stages on Dask: on threads or a cluster, in memory or saved to disk."""

import contextlib
import decimal
import math
import operator
import sys
import time
import uuid
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

import dask
import pandas as pd
from dask.utils import format_bytes

from .cluster import gather
from .fingerprints import Untraceable, context_key, fingerprint
from .partitions import Frame, Indivisible, Note, describe
from .store import Store, load_partition, save_partition

# Below this size, another partition costs more than another thread gains.
LEAST_SHARE = 2**21
# Below this size, a slice of a merge takes less memory than the note and the tasks that it needs.
LEAST_SLICE = 2**16


class Warned(Exception):
    """Only the script itself can give a warning in its own place and words."""


class Task:
    """A function with its values. Dask neither looks inside it nor hashes it."""

    def __init__(self, step: str, setting: Callable[[], Any], function: Callable[..., Any], *values: Any) -> None:
        self.step, self.function, self.values, self.token = step, function, values, uuid.uuid4().hex
        self.__name__ = getattr(function, "__name__", "task")
        self.setting, self.decimals = setting, decimal.getcontext().copy()  # each thread has its own

    def __dask_tokenize__(self) -> str:
        return self.token

    def __call__(self, *parts: Any) -> Any:
        try:
            with decimal.localcontext(self.decimals), self.setting():
                return self.function(*parts, *self.values)
        except Exception as error:
            vars(error).setdefault("magicpush_step", self.step)
            raise


def attempt(task: Task | None, path: str | None, *parts: Any) -> tuple[Frame, Note]:
    """One partition of a stage, and its note. A failure that the whole table might not have is only noted."""
    had_rows = all(len(part) for part in parts if isinstance(part, (pd.DataFrame, pd.Series)))
    try:
        result = task(*parts) if task else parts[0]
        note = describe(result, had_rows)
    except Exception as error:
        if had_rows and not isinstance(error, Indivisible):
            raise
        result = pd.DataFrame()
        note = describe(result) | {"failure": str(error) or repr(error), "rank": 3 if had_rows else 0}
    if path is None:
        return result, note
    save_partition(result, path)
    return None, note


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" + "s" * (count != 1)


class Stage(NamedTuple):
    parts: list[Any]
    notes: list[Note]
    # The cluster keeps the partitions only while this is alive. A graph that uses them does not count.
    lease: Any = None


class Engine:
    def __init__(self, client: Any, store: Store | None, workers: int, partition_bytes: int, quiet: bool) -> None:
        self.client, self.store, self.partition_bytes, self.quiet = client, store, partition_bytes, quiet
        self.label, self.stages, self.resumed, self.slice_bytes = "", 0, 0, max(partition_bytes, LEAST_SLICE)
        self.log, self.measuring, self.pool = sys.stderr, False, ThreadPoolExecutor(workers)
        # Whether sums must be those of pandas to the last digit.
        self.exact = False
        # Gives the context in which each task runs.
        self.setting: Callable[[], Any] = contextlib.nullcontext
        # For a script that runs as written: its settings, which it may change, and the warnings since it last ran.
        self.options: Any = None
        self.doubts: list[Any] = []
        # A batch run must cut its tables alike whatever machine resumes it.
        self.threads = 4 if store else max(sum(client.nthreads().values()), 1) if client else workers
        self.context = context_key(partition_bytes) if store else None

    def key(self, *causes: Any) -> str:
        if not self.store:
            return ""
        try:
            return fingerprint(self.context, repr(self.options), causes)
        except Untraceable as name:
            self.say(f"{self.label} is never resumed, since no key covers what {name} may read")
            return uuid.uuid4().hex

    def task(self, function: Callable[..., Any], *values: Any) -> Task:
        return Task(self.label, self.setting, function, *values)

    def say(self, text: str) -> None:
        if not self.quiet:
            print(text, file=self.log, flush=True)

    def say_held(self, rows: int, size: float, advice: str = "") -> None:
        held = f"{counted(rows, 'row')} ({format_bytes(int(size))})"
        self.say(f"{self.label}: pandas takes {held}, which must fit in memory{advice}")

    def check_doubts(self) -> None:
        if self.doubts:
            raise Warned(f"it gives a {self.doubts[0].category.__name__}")

    @contextlib.contextmanager
    def aside(self) -> Iterator[None]:
        """Stages that only measure a table are not in the progress."""
        before, self.measuring = self.measuring, True
        try:
            yield
        finally:
            self.measuring = before

    def partitions_for(self, size: float, costly: bool = True) -> int:
        """How many partitions a table needs to fit in memory or, for costly work, to keep all threads busy."""
        busy = min(self.threads, int(size // LEAST_SHARE)) if costly else 1
        return max(math.ceil(size / self.partition_bytes), busy, 1)

    def stage(self, key: str, task: Task | None, inputs: Callable[[], list[tuple[Any, ...]]], of: str = "") -> Stage:
        """Compute a task on each tuple of inputs, unless an earlier run did. `of` names the work, if not rows."""
        self.stages += not self.measuring
        started = time.monotonic()
        notes = self.store.finished(key) if self.store else None
        if notes is None:
            arguments = inputs()
            paths = self.store.begin(key, len(arguments)) if self.store else [None] * len(arguments)
            stage = self.computed([dask.delayed(attempt)(task, path, *parts) for path, parts in zip(paths, arguments)])
            self.check_doubts()  # a resumed stage would not warn again
            if self.store:
                self.store.commit(key, stage.notes)
            notes, outcome = stage.notes, f"{time.monotonic() - started:.1f} s"
        else:
            outcome, self.resumed = "finished earlier", self.resumed + 1
        if self.store:
            files = self.store.files(self.store.stage(key), len(notes))
            stage = Stage(list(map(dask.delayed(load_partition), files)), notes)
        if not self.measuring:
            work = of or counted(sum(note["rows"] for note in notes), "row")
            self.say(f"stage {self.stages}, {self.label}: {work} in {counted(len(notes), 'partition')}, {outcome}")
        return stage

    def computed(self, pairs: list[Any]) -> Stage:
        if self.client is None:
            done = self.compute(pairs)
            return Stage([self.constant(part) for part, _ in done], [note for _, note in done])
        # The results stay on the workers, and Dask computes them again if one dies.
        held = self.client.persist(pairs)
        notes = self.compute([dask.delayed(operator.getitem)(pair, 1) for pair in held])
        return Stage([dask.delayed(operator.getitem)(pair, 0) for pair in held], notes, held)

    def compute(self, parts: list[Any]) -> list[Any]:
        """The values of delayed partitions. A terminal shows how many are done."""
        draws = len(parts) > 1 and not self.quiet and self.log.isatty()
        waiting = {part.key for part in parts}

        def report(count: int) -> None:
            if draws:
                print(f"stage {self.stages}: {count} of {len(parts)} partitions", end="\r", file=self.log)

        def finished(key: Any, *_: Any) -> None:
            waiting.discard(key)
            report(len(parts) - len(waiting))

        if self.client:
            values = gather(self.client, parts, report)
        else:
            callbacks = [(None, None, None, finished, None)]
            values = list(dask.compute(*parts, scheduler="threads", pool=self.pool, callbacks=callbacks))
        if draws:
            print(" " * 60, end="\r", file=self.log)
        return values

    def constant(self, part: Any) -> Any:
        return dask.delayed(part, name=f"rows-{uuid.uuid4().hex}", traverse=False)
