"""Write invented time clock punches and employees: generate.py ROWS"""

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
    rng = np.random.default_rng(102)
    Path("data").mkdir(parents=True, exist_ok=True)
    staff = max(rows // 120, 20)
    employees = {
        "badge": np.arange(staff) + 5000,
        "site": rng.choice([f"PLANT-{i}" for i in range(1, 6)], staff),
        "cost_center": rng.choice(
            ["assembly", "paint", "stores", "maintenance"], staff
        ),
        "contract": rng.choice(
            ["permanent", "fixed", "agency"], staff, p=[0.7, 0.1, 0.2]
        ),
        "hourly_rate": rng.uniform(14, 34, staff).round(2),
        "grade": rng.integers(1, 8, staff),
        "union_member": rng.random(staff) < 0.5,
    }
    write_csv(employees, "data/employees.csv")
    start = (
        np.sort(rng.integers(0, 182, rows)) * 86400
        + rng.choice([6, 14, 22], rows) * 3600
        + rng.integers(-900, 900, rows)
    )
    end = pd.Series(moments("2024-01-01", start + rng.integers(21600, 39600, rows)))
    punches = {
        "Punch ID": np.arange(rows),
        "Badge": rng.integers(0, staff, rows) + 5000,
        "Clock In": moments("2024-01-01", start),
        "Clock Out": end.where(rng.random(rows) > 0.01),
        "Break Minutes": rng.choice([0, 15, 30, 45], rows),
        "Terminal": "T" + text(rng.integers(1, 60, rows)),
        "Method": rng.choice(["card", "pin", "manual"], rows),
        "Work Order": "WO-" + text(rng.integers(10000, 99999, rows)),
        "Approved By": rng.integers(100, 160, rows),
        "Comment": rng.choice(
            ["", "covering line 2", "forgot badge"], rows, p=[0.9, 0.05, 0.05]
        ),
    }
    write_csv(punches, "data/punches.csv")


if __name__ == "__main__":
    main(int(sys.argv[1]))
