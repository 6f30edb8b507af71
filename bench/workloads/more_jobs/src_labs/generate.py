"""Write invented laboratory results and patients: generate.py ROWS"""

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


def main(rows: int) -> None:
    rng = np.random.default_rng(103)
    Path("data").mkdir(parents=True, exist_ok=True)
    people = max(rows // 80, 50)
    patients = {
        "patient_id": np.arange(people),
        "birth_date": moments("1935-01-01", rng.integers(0, 29000, people) * 86400),
        "sex": rng.choice(["F", "M"], people),
        "clinic": rng.choice([f"CL{i:02d}" for i in range(1, 15)], people),
        "insurer": rng.choice(["public", "private", "none"], people),
        "district": rng.integers(1, 90, people),
    }
    pd.DataFrame(patients).to_parquet("data/patients.parquet")
    codes = np.array(
        ["CREA", "crea ", "GLU", "HB", "ALT", "TSH", "CRP", "K", "CHOL", "WBC"]
    )
    units = np.array(
        [
            "umol/L",
            "umol/l",
            "mmol/L",
            "g/L",
            "U/L",
            "mU/L",
            "mg/L",
            "mmol/L",
            "mmol/L",
            "10^9/L",
        ]
    )
    typical = np.array([90, 90, 5.5, 140, 30, 2, 6, 4.2, 5, 7])
    test = rng.choice(10, rows, p=[0.08, 0.02, 0.15, 0.15, *[0.1] * 6])
    value = text((typical[test] * rng.lognormal(0, 0.25, rows)).round(1))
    odd = rng.random(rows)
    value = value.mask(odd < 0.1, value.str.replace(".", ",")).mask(
        odd < 0.03, "<" + value
    )
    results = {
        "result_id": np.arange(rows),
        "patient_id": rng.integers(0, people, rows),
        "specimen": "SP" + text(rng.integers(10**7, 10**8, rows)),
        "test_code": codes[test],
        "raw_value": value.mask(odd < 0.015, "haemolysed").mask(odd < 0.005),
        "unit": units[test],
        "status": rng.choice(["final", "prelim", "void"], rows, p=[0.92, 0.06, 0.02]),
        "collected_at": text(
            moments("2022-01-01", rng.integers(0, 86400 * 1000, rows))
        ),
        "analyser": "AN-" + text(rng.integers(1, 12, rows)),
        "ordered_by": rng.integers(1, 400, rows),
        "turnaround_min": rng.integers(20, 900, rows),
        "fasting": rng.random(rows) < 0.3,
        "reagent_lot": "L" + text(rng.integers(1000, 1400, rows)),
    }
    pd.DataFrame(results).to_parquet("data/lab_results.parquet")


if __name__ == "__main__":
    main(int(sys.argv[1]))
