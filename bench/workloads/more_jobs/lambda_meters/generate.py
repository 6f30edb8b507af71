"""Write invented smart meters and half-hourly readings: generate.py ROWS"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv


def text(values: object) -> pd.Series:
    return pd.Series(pa.array(values).cast(pa.string()), dtype="str")


def moments(start: str, seconds: np.ndarray) -> np.ndarray:
    return np.datetime64(start, "s") + seconds.astype("timedelta64[s]")


def write_csv(columns: dict[str, object], path: str) -> None:
    table = pa.Table.from_pandas(pd.DataFrame(columns), preserve_index=False)
    pyarrow.csv.write_csv(table, path)


def main(rows: int) -> None:
    rng = np.random.default_rng(110)
    Path("data/exports").mkdir(parents=True, exist_ok=True)
    Path("data/reference").mkdir(exist_ok=True)
    count = max(rows // 1440, 30)
    ids = "M" + text(np.arange(count) + 700000)
    meters = {
        "meter_id": ids,
        "supplier": rng.choice(["SUP-A", "SUP-B", "SUP-C", "SUP-D"], count),
        "region": rng.choice(["north", "coast", "valley", "city"], count),
        "tariff": rng.choice(["flat", "economy", "agile"], count),
        "model": rng.choice(["SM-1", "SM-2", "SM-2e"], count),
        "substation": rng.integers(1, 40, count),
        "has_solar": rng.random(count) < 0.15,
    }
    pd.DataFrame(meters).to_parquet("data/reference/meters.parquet")
    sent = np.arange(count * 1440)
    sent = np.concatenate([sent, rng.choice(sent, len(sent) // 100)])  # some come twice
    slot, meter = np.divmod(sent, count)
    n = len(sent)
    readings = {
        "meter_id": ids.take(meter).reset_index(drop=True),
        "read_at": moments("2024-11-01", slot * 1800),
        "received_at": moments("2024-11-01", slot * 1800 + rng.integers(5, 4000, n)),
        "kwh": np.where(rng.random(n) < 0.02, np.nan, rng.gamma(2, 0.12, n).round(3)),
        "kvarh": rng.gamma(1, 0.03, n).round(3),
        "voltage": rng.normal(235, 4, n).round(1),
        "frequency": rng.normal(50, 0.05, n).round(2),
        "signal_dbm": rng.integers(-110, -50, n),
        "gateway": "GW" + text(meter % 17),
        "tamper": rng.random(n) < 0.001,
    }
    write_csv(readings, "data/exports/2024-11.csv")


if __name__ == "__main__":
    main(int(sys.argv[1]))
