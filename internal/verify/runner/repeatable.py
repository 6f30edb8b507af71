"""Gives both runs the values that libraries take from the clock or from chance, so that no output need be masked."""

from __future__ import annotations

import logging
import os
import random
import tempfile
import uuid
from typing import Any

from .report import callers, module_of, request

# These put random ids into files and their names. Other libraries may send theirs to a server that needs them unique.
NAMERS = ("pandas", "pyarrow", "matplotlib", "altair", "plotly", "bokeh")


def fix_log_records() -> None:
    """Make every log record tell the same time, process and thread."""
    make_record = logging.getLogRecordFactory()

    def make_fixed_record(*args: Any, **options: Any) -> logging.LogRecord:
        record = make_record(*args, **options)
        vars(record).update(created=float(request["Time"]), msecs=0.0, relativeCreated=0.0, process=0, thread=0)
        return record

    logging.setLogRecordFactory(make_fixed_record)


def seed_names() -> None:
    """Only for the script's own process: workers with one seed would choose the same names."""
    tempfile._get_candidate_names().rng.seed(request["Seed"])  # type: ignore[attr-defined]
    ids, process, random_uuid = random.Random(request["Seed"]), os.getpid(), uuid.uuid4

    def uuid4() -> uuid.UUID:
        if os.getpid() == process and module_of(next(callers())).partition(".")[0] in NAMERS:
            return uuid.UUID(int=ids.getrandbits(128), version=4)
        return random_uuid()

    uuid.uuid4 = uuid4
