"""Run many emitted programs in one interpreter: worker.py NAME..., in the folder of the tables."""

import functools
import gc
import importlib
import os
import re
import signal
import sys
import traceback
import types
import warnings
from pathlib import Path

import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet

TYPES = [pa.int64(), pa.int64(), pa.int32(), pa.float64(), pa.decimal128(10, 2), pa.string(), pa.string(), pa.bool_()]
SCHEMA = pa.schema(
    pa.field(name, kind, nullable=name != "id")
    for name, kind in zip("id a b x m s u p d".split(), [*TYPES, pa.date32()])
)


def convert(name: str) -> None:
    options = pyarrow.csv.ConvertOptions(column_types=SCHEMA, null_values=["NULL"], strings_can_be_null=True)
    table = pyarrow.csv.read_csv(name, convert_options=options).cast(SCHEMA)
    pyarrow.parquet.write_table(table, Path(name).with_suffix(".parquet"), row_group_size=4)


@functools.cache
def helpers() -> types.SimpleNamespace:
    folder = Path(__file__).parents[2] / "emit"
    sys.path.append(str(folder))
    modules = [file.stem for file in folder.glob("sqlruntime/[a-z]*.py")]
    found = [vars(importlib.import_module(f"sqlruntime.{module}")) for module in modules]
    own = {name: value for each in found for name, value in each.items() if isinstance(value, types.FunctionType)}
    gc.freeze()
    return types.SimpleNamespace(**{name.rstrip("_"): value for name, value in own.items()})


def run(name: str) -> None:
    text, names = Path(name).read_text(), dict[str, object](__name__="__main__", __builtins__=__builtins__)
    # To compile its own copy of the helpers is much of a small program's time, so only some do.
    if int(Path(name).stem) % 7 and "import dask" not in text:
        names["sql_helpers"] = helpers
        text = re.sub(r"(?ms)^def sql_helpers.*?^(sql\w*) = \w+", r"\1 = sql_helpers", text, count=1)
    sys.argv[:] = [name, "--partition-size", "600", "--workers", "1"]
    try:
        exec(compile(text, name, "exec"), names)  # noqa: S102
    except BaseException:  # noqa: BLE001
        Path(name).with_suffix(".error").write_text(traceback.format_exc(limit=-4))
    signal.signal(signal.SIGINT, signal.SIG_DFL)


warnings.simplefilter("error", FutureWarning)
pa.set_cpu_count(1)
sys.dont_write_bytecode = True
gc.set_threshold(50_000)
os._exit = sys.exit  # type: ignore[assignment]  # a Dask program that fails ends its process so
for argument in sys.argv[1:]:
    (convert if argument.endswith(".csv") else run)(argument)
