"""Measures each statement of the user's files: time and memory by sampling, and rows by probes."""

from __future__ import annotations

import _thread
import builtins
import mmap
import sys
import time
from collections import defaultdict
from types import FrameType
from typing import Any

from . import probes, report
from .probes import Statement

SAMPLE_SECONDS = 0.002
# A function that these call, as `apply` does, is part of the statement that called them.
TABLE_LIBRARIES = ("pandas.", "numpy.")
# After so many runs without a table, a statement is no longer watched.
RUNS_WITHOUT_TABLE = 3

# ENDED is for a stack that has lost its callers, since it returned while it was being read.
IMPORTS, ENDED = Statement("", 0, 0), Statement("", 0, 0)
watched: defaultdict[int, bool] = defaultdict(lambda: True)


def statement_of(frame: FrameType | None) -> Statement | None:
    """The innermost statement on a stack, above any function that runs for each row or group."""
    found, imports = None, False
    while frame:
        module = str(frame.f_globals.get("__name__"))
        if statement := probes.by_line.get(frame.f_code.co_filename, {}).get(frame.f_lineno or 0):
            if found is None or statement.is_loop and found is not IMPORTS:
                found = IMPORTS if imports else statement
        elif frame.f_code.co_filename.startswith("<frozen importlib"):
            imports = imports or found is None
        elif module.startswith(TABLE_LIBRARIES) and not calls_once(frame) and found is not IMPORTS:
            found = None
        if statement and not frame.f_back:
            return ENDED
        frame = frame.f_back
    return found


def line_in(statement: Statement, frame: FrameType | None) -> int:
    """The innermost line of a statement on a stack."""
    while frame and probes.by_line.get(frame.f_code.co_filename, {}).get(frame.f_lineno or 0) is not statement:
        frame = frame.f_back
    return frame.f_lineno if frame else statement.line


def calls_once(frame: FrameType) -> bool:
    """Whether a function of pandas only hands the whole table to the user's, as `pipe` does."""
    return frame.f_code.co_name == "pipe"


def rows_of(value: object) -> int | None:
    """Asks the type alone, since an object of the user's may do anything when it is looked at."""
    pandas: Any = sys.modules.get("pandas")
    if not hasattr(pandas, "Series"):
        return None
    kind, tables = type(value), (pandas.DataFrame, pandas.Series)
    if issubclass(kind, tables):
        return len(value.index)  # type: ignore[attr-defined]
    if kind.__name__ in ("DataFrameGroupBy", "SeriesGroupBy"):
        return rows_of(vars(value).get("obj"))
    return None


def reads(number: int, value: Any) -> Any:
    rows = rows_of(value)
    if type(value) is list and value and len(value) < 1000 and rows_of(value[0]) is not None:
        rows = sum(rows_of(part) or 0 for part in value)
    if rows is not None:
        reading, thread = probes.statements[number].reading, _thread.get_ident()
        reading[thread] = max(rows, reading.get(thread, 0))
    return value


def makes(number: int, value: Any) -> Any:
    if (rows := rows_of(value[0] if type(value) is tuple and value else value)) is not None:
        probes.statements[number].making[_thread.get_ident()] = rows
    return value


def ends(number: int, value: Any) -> Any:
    statement, thread = probes.statements[number], _thread.get_ident()
    makes(number, value)
    rows_in, rows_out = statement.reading.pop(thread, None), statement.making.pop(thread, None)
    if statement_of(sys._getframe(1)) is not statement:
        watched[number] = False
        return value
    statement.runs += 1
    if rows_out is not None:
        statement.rows_out = (statement.rows_out or 0) + rows_out
        # A reader in `parts.append(pd.read_csv(path))` reads none of the parts.
        rows_in = None if value is None else rows_in
    if rows_in is not None:
        statement.rows_in = (statement.rows_in or 0) + rows_in
    if statement.runs >= RUNS_WITHOUT_TABLE and statement.rows_in is None and statement.rows_out is None:
        watched[number] = False
    return value


def resident_bytes() -> int:
    """The memory in use now, or where the system does not tell, the most so far."""
    try:
        with open("/proc/self/statm", "rb") as file:
            return int(file.read().split()[1]) * mmap.PAGESIZE
    except OSError:
        return report.peak_bytes()


class Sampler:
    """Gives the time since the last sample to the statement that runs. Its thread is not one of `threading`."""

    def __init__(self) -> None:
        self.main, self.stopping, self.running = _thread.get_ident(), False, _thread.allocate_lock()
        self.running.acquire()
        _thread.start_new_thread(self.run, ())

    def current(self) -> tuple[Statement | None, int]:
        """The main thread counts only if no other runs the user's code, since it is then likely to be waiting."""
        frames = sys._current_frames()
        main = frames.pop(self.main, None)
        working = [frame for frame in frames.values() if report.module_of(frame) not in ("threading", "selectors")]
        for frame in [*working, main]:
            if statement := statement_of(frame):
                return statement, line_in(statement, frame)
        return None, 0

    def run(self) -> None:
        last, clock, before, peak = None, time.perf_counter(), resident_bytes(), report.peak_bytes()
        at_start = before
        while not self.stopping:
            time.sleep(SAMPLE_SECONDS)
            (statement, line), now = self.current(), time.perf_counter()
            if statement is ENDED:
                continue
            resident, new_peak = resident_bytes(), report.peak_bytes()
            if statement is not last:
                at_start = before
            if statement:
                statement.seconds += now - clock
                statement.seconds_by_line[line] = statement.seconds_by_line.get(line, 0) + now - clock
                statement.grown = max(statement.grown, (new_peak if new_peak > peak else resident) - at_start)
            last, clock, before, peak = statement, now, resident, new_peak
        self.running.release()

    def finish(self) -> None:
        self.stopping = True
        self.running.acquire()
        report.fields["ImportSeconds"] = IMPORTS.seconds
        report.fields["Statements"] = [
            {
                "File": s.file, "Line": s.line, "EndLine": s.end_line, "Seconds": s.seconds, "GrownBytes": s.grown,
                "RowsIn": s.rows_in, "RowsOut": s.rows_out,
                "SlowestLine": max(s.seconds_by_line, key=s.seconds_by_line.__getitem__, default=s.line),
                "Runs": s.runs if s.rows_in is not None or s.rows_out is not None else 0,
            }
            for s in probes.statements
            if s.seconds or s.rows_in is not None or s.rows_out is not None
        ]  # fmt: skip


def ignore(_: int, value: Any) -> Any:
    return value


def stand_in() -> None:
    """Let a worker run a function that it is sent with its probes."""
    vars(builtins).update(dict.fromkeys((probes.READS, probes.MAKES, probes.ENDS), ignore))
    vars(builtins)[probes.WATCHED] = defaultdict(bool)


def start() -> Sampler:
    vars(builtins).update({probes.WATCHED: watched, probes.READS: reads, probes.MAKES: makes, probes.ENDS: ends})
    probes.install()
    return Sampler()
