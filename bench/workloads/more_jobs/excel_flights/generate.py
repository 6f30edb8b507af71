"""Write invented flights and airlines: generate.py ROWS"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv


def text(values: object) -> pd.Series:
    return pd.Series(pa.array(values).cast(pa.string()), dtype="str")


def write_csv(columns: dict[str, object], path: str) -> None:
    table = pa.Table.from_pandas(pd.DataFrame(columns), preserve_index=False)
    pyarrow.csv.write_csv(table, path)


def main(rows: int) -> None:
    rng = np.random.default_rng(105)
    Path("data").mkdir(parents=True, exist_ok=True)
    carriers = [f"X{c}" for c in "ABCDEFGHJ"]
    write_csv(
        {
            "CARRIER": carriers,
            "AIRLINE": [f"Airline {c[1]}" for c in carriers],
            "FLEET": rng.integers(10, 300, 9),
        },
        "data/airlines.csv",
    )
    airports = [f"H{i:02d}" for i in range(1, 41)]
    share = 1 / np.arange(2, 42)
    days = pd.date_range("2024-01-01", "2024-12-31").strftime("%m/%d/%Y")
    delay = (rng.gamma(0.5, 40, rows) - 8).round()
    delay[rng.random(rows) < 0.02] = np.nan
    parts = (
        rng.dirichlet([3, 1, 2, 3], rows) * np.where(delay > 15, delay, np.nan)[:, None]
    )
    causes = ["CARRIER", "WEATHER", "ATC", "LATE_AIRCRAFT"]
    counts = [
        "TAXI_OUT",
        "TAXI_IN",
        "AIR_TIME",
        "BLOCK_TIME",
        "BAGS",
        "CARGO_KG",
        "SEATS",
        "STAND",
    ]
    origin = rng.choice(40, rows, p=share / share.sum())
    flights = {
        "FL_DATE": days[np.sort(rng.integers(0, 366, rows))],
        "CARRIER": rng.choice(carriers, rows),
        "FL_NUM": rng.integers(1, 7000, rows),
        "TAIL": "ZZ" + text(rng.integers(100, 999, rows)),
        "ORIGIN": np.take(airports, origin),
        "DEST": np.take(airports, (origin + rng.integers(1, 40, rows)) % 40),
        "SCHED_DEP": rng.integers(5, 23, rows) * 100 + rng.integers(0, 12, rows) * 5,
        "DEP_DELAY": delay,
        "ARR_DELAY": delay + rng.integers(-15, 15, rows),
        "DISTANCE": rng.integers(150, 4000, rows),
        "PAX": rng.integers(40, 220, rows),
        "AIRCRAFT": rng.choice(["narrowbody", "regional jet", "turboprop"], rows),
        **{f"{cause}_DELAY": parts[:, i].round() for i, cause in enumerate(causes)},
        **{name: rng.integers(5, 300, rows) for name in counts},
    }
    write_csv(flights, "data/flights_2024.csv")


if __name__ == "__main__":
    main(int(sys.argv[1]))
