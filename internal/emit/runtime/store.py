"""The stages of a batch run on disk: a folder of Parquet files each, committed by one rename."""

import os
import pickle
import re
import shutil
import tempfile
from typing import Any

import locket
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from .partitions import Frame, Note, columns_of, without_rows


def encoded(column: pd.Series) -> tuple[pa.Array, str]:
    """A column and how it is held. Whatever Parquet would change, such as None against NaN, is pickled."""
    dtype = column.dtype
    if isinstance(dtype, pd.CategoricalDtype):
        return pa.array(column.cat.codes), "codes"
    if isinstance(dtype, np.dtype) and (dtype.kind in "biuMm" or dtype in ("float32", "float64")):
        return pa.array(column.to_numpy()), "numpy"
    try:
        if isinstance(dtype, (pd.StringDtype, pd.DatetimeTZDtype)):
            array = pa.array(column)
            has_bitmap = any(chunk.buffers()[0] for chunk in getattr(array, "chunks", [array]))
            return array, "bitmap" if has_bitmap and pa.types.is_large_string(array.type) else "arrow"
        if dtype == object and all(type(cell) is str for cell in column.to_numpy()):
            return pa.array(column.to_numpy(), pa.large_string()), "numpy"
    except UnicodeEncodeError:
        pass
    return pa.array([pickle.dumps(cell) for cell in column.array], pa.large_binary()), "pickle"


def with_bitmap(text: pa.Array) -> pa.Array:
    """Parquet drops a bitmap that marks no null, but info() counts its bytes."""
    if text.null_count or text.offset:
        return text
    return pa.Array.from_buffers(text.type, len(text), [text.is_valid().buffers()[1], *text.buffers()[1:]])


def decoded(array: pa.ChunkedArray, held: str, dtype: Any) -> pd.Series:
    if held == "codes":
        values = pd.Categorical.from_codes(array.to_numpy(), dtype=dtype)
    elif held == "arrow":
        values = dtype.__from_arrow__(array)
    elif held == "bitmap":
        values = dtype.__from_arrow__(pa.chunked_array(map(with_bitmap, array.chunks), array.type))
    elif held == "numpy":
        values = array.to_numpy().astype(dtype)
    else:
        values = np.fromiter(map(pickle.loads, array.to_pylist()), object, len(array))
    return pd.Series(values, dtype=dtype, copy=False)


def save_partition(part: Frame, path: str) -> None:
    index, columns = part.index, columns_of(part)
    names = [f"{i} {column.name}" for i, column in enumerate(columns)]
    layout: dict[str, Any] = {"template": without_rows(part), "count": len(columns)}
    if isinstance(index, pd.RangeIndex):
        layout["index"] = index
    elif isinstance(index, pd.MultiIndex):
        layout["levels"] = list(index.levels)
        columns += [pd.Series(codes) for codes in index.codes]
    else:
        layout["freq"] = index.freq if isinstance(index, (pd.DatetimeIndex, pd.TimedeltaIndex)) else None
        columns.append(pd.Series(index, dtype=index.dtype))
    names += [f"label {i}" for i in range(len(columns) - len(names))]
    pairs = [encoded(column) for column in columns]
    layout["held"] = [(held, column.dtype) for (_, held), column in zip(pairs, columns)]
    table = pa.table([array for array, _ in pairs], names, metadata={"magicpush": pickle.dumps(layout).hex()})
    with open(path, "wb") as file:
        pq.write_table(table, file, use_dictionary=False, write_statistics=False)
        file.flush()
        os.fsync(file.fileno())


def load_partition(path: str) -> Frame:
    with pq.ParquetFile(path) as file:
        table = file.read(use_threads=False)
    layout = pickle.loads(bytes.fromhex(table.schema.metadata[b"magicpush"].decode()))
    template, count = layout["template"], layout["count"]
    columns = [decoded(array, *held) for array, held in zip(table.columns, layout["held"])]
    if "levels" in layout:
        codes = [column.to_numpy() for column in columns[count:]]
        index = pd.MultiIndex(layout["levels"], codes, names=template.index.names, verify_integrity=False)
    elif "index" in layout:
        index = layout["index"]
    else:
        index = pd.Index(columns[count].array, dtype=columns[count].dtype, name=template.index.name)
        if layout["freq"]:
            index.freq = layout["freq"]
    if template.ndim == 1:
        return columns[0].set_axis(index).rename(template.name)
    part = pd.concat(columns[:count], axis=1) if count else pd.DataFrame(index=index)
    part.index, part.columns = index, template.columns
    return part


class Store:
    def __init__(self, folder: str) -> None:
        self.folder = os.path.abspath(folder)
        self.used: set[str] = set()
        os.makedirs(self.folder, mode=0o700, exist_ok=True)
        self.lock = locket.lock_file(os.path.join(self.folder, "lock"), timeout=0)
        try:
            self.lock.acquire()
        except locket.LockError:
            raise RuntimeError(f"another run is using {folder}") from None
        self.drop_unfinished()

    def close(self) -> None:
        self.drop_unfinished()
        self.lock.release()

    def scratch(self) -> str:
        return tempfile.mkdtemp(prefix="scratch-", dir=self.folder)

    def stage(self, key: str) -> str:
        self.used.add(f"stage-{key}")
        return os.path.join(self.folder, f"stage-{key}")

    def files(self, folder: str, count: int) -> list[str]:
        return [os.path.join(folder, f"part-{i:05}.parquet") for i in range(count)]

    def finished(self, key: str) -> list[Note] | None:
        """The notes of a stage that was committed and is still whole."""
        try:
            with open(os.path.join(self.stage(key), "notes.pickle"), "rb") as file:
                notes, sizes = pickle.load(file)
            return notes if sizes == list(map(os.path.getsize, self.files(self.stage(key), len(notes)))) else None
        except (OSError, EOFError, pickle.UnpicklingError):
            return None

    def begin(self, key: str, count: int) -> list[str]:
        for leftover in self.stage(key), self.stage(key) + ".partial":
            shutil.rmtree(leftover, ignore_errors=True)
        os.mkdir(self.stage(key) + ".partial")
        return self.files(self.stage(key) + ".partial", count)

    def commit(self, key: str, notes: list[Note]) -> None:
        partial = self.stage(key) + ".partial"
        with open(os.path.join(partial, "notes.pickle"), "wb") as file:
            pickle.dump((notes, list(map(os.path.getsize, self.files(partial, len(notes))))), file)
            file.flush()
            os.fsync(file.fileno())
        os.rename(partial, self.stage(key))

    def drop_unfinished(self) -> None:
        for name in os.listdir(self.folder):
            if re.fullmatch(r"scratch-.*|stage-[0-9a-f]{32}\.partial", name):
                shutil.rmtree(os.path.join(self.folder, name), ignore_errors=True)

    def drop_unused(self) -> None:
        for name in os.listdir(self.folder):
            if re.fullmatch(r"stage-[0-9a-f]{32}", name) and name not in self.used:
                shutil.rmtree(os.path.join(self.folder, name))
