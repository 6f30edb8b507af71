"""Pickles that keep what a script can see, and that pickle alone would lose."""

import io
import math
import pickle
from typing import IO, Any

import numpy as np
import pandas as pd
import pyarrow as pa


class ExactPickler(pickle.Pickler):
    def persistent_id(self, value: Any) -> int | None:
        """`x is np.nan` and `x in [np.nan]` go by the object."""
        return 0 if value is np.nan else 1 if value is math.nan else None  # noqa: PLW0177

    def reducer_override(self, value: Any) -> Any:
        # pandas would copy all text, and Arrow would drop a bitmap that marks no null. info() counts its bytes.
        if type(value) is pd.arrays.ArrowStringArray:
            text = value.__arrow_array__()
            if text.get_total_buffer_size() <= 2 * text.nbytes:  # and not a slice of far more
                return value.dtype.__from_arrow__, (text,)
        if type(value) is pa.LargeStringArray:
            return pa.Array.from_buffers, (value.type, len(value), value.buffers(), -1, value.offset)
        return NotImplemented


class ExactUnpickler(pickle.Unpickler):
    def persistent_load(self, number: int) -> float:
        return math.nan if number else np.nan


def dump_exactly(value: Any, file: IO[bytes]) -> None:
    ExactPickler(file, protocol=5).dump(value)


def load_exactly(file: IO[bytes]) -> Any:
    return ExactUnpickler(file).load()


def to_bytes(value: Any) -> bytes:
    dump_exactly(value, file := io.BytesIO())
    return file.getvalue()


def from_bytes(data: bytes) -> Any:
    return load_exactly(io.BytesIO(data))
