"""Write invented daily call detail records and tariffs: generate.py ROWS"""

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
    rng = np.random.default_rng(106)
    Path("data/cdr").mkdir(parents=True, exist_ok=True)
    zone = rng.choice(4, 300, p=[0.55, 0.3, 0.1, 0.05])
    write_csv(
        {
            "prefix": np.arange(999000, 999300),
            "zone": np.take(["national", "mobile", "premium", "satellite"], zone),
            "per_minute": (
                np.take([0.01, 0.06, 1.5, 4], zone) * rng.uniform(0.8, 1.2, 300)
            ).round(3),
        },
        "data/tariffs.csv",
    )
    n = max(rows // 20, 1)
    for day in range(1, 22):
        date = f"2024-10-{day:02d}"
        path = f"data/cdr/cdr_{date}.csv"
        if day == 13:  # the switch was down
            Path(path).touch()
            continue
        calls = {
            "call_id": np.arange(n) + day * 10**7,
            "account_id": rng.integers(1000, 1600, n),
            "caller": "999" + text(rng.integers(10**7, 10**8, n)),
            "dialled": text(rng.choice(["+", "00", ""], n))
            + text(rng.integers(999000, 999310, n))
            + " "
            + text(rng.integers(10000, 99999, n)),
            "start_time": moments(date, np.sort(rng.integers(0, 86400, n))),
            "direction": rng.choice(
                ["outbound", "inbound", "internal"], n, p=[0.4, 0.4, 0.2]
            ),
            "disposition": rng.choice(
                ["ANSWERED", "NO ANSWER", "BUSY"], n, p=[0.7, 0.2, 0.1]
            ),
            "billsec": rng.exponential(200, n).astype(int),
            "ring_sec": rng.integers(1, 30, n),
            "trunk": "trunk-" + text(rng.integers(1, 9, n)),
            "codec": rng.choice(["g711", "g729", "opus"], n),
            "hangup_cause": rng.choice([16, 17, 19, 21], n),
            **{
                name: rng.gamma(2, 2, n).round(2)
                for name in ["jitter", "loss", "mos", "rtt"]
            },
        }
        write_csv(calls, path)


if __name__ == "__main__":
    main(int(sys.argv[1]))
