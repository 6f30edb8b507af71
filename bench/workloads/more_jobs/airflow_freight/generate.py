"""Write invented freight shipments, depots and rates: generate.py ROWS"""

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
    rng = np.random.default_rng(101)
    Path("data").mkdir(parents=True, exist_ok=True)
    depots = [f"D{i:03d}" for i in range(120)]
    carriers = [f"Carrier {c}" for c in "ABCDEFGH"]
    services = ["LTL", "LTL_EXPRESS", "PARCEL"]
    write_csv(
        {
            "depot": depots,
            "lat": rng.uniform(42, 56, 120).round(4),
            "lon": rng.uniform(-4, 22, 120).round(4),
            "zone": rng.choice(["North", "South", "East", "West", "Central"], 120),
            "docks": rng.integers(2, 40, 120),
            "address": [f"Unit {i}, Invented Trading Estate" for i in range(120)],
        },
        "data/depots.csv",
    )
    write_csv(
        {
            "carrier": np.repeat(carriers, 3),
            "service": services * 8,
            "base_fee": rng.uniform(8, 40, 24).round(2),
            "per_kg_100km": rng.uniform(0.03, 0.09, 24).round(4),
        },
        "data/rate_card.csv",
    )
    start = rng.integers(0, 86400 * 273, rows)
    status = rng.choice(
        ["DELIVERED", "CANCELLED", "IN_TRANSIT"], rows, p=[0.9, 0.04, 0.06]
    )
    delivered = pd.Series(
        moments("2024-01-01", start + rng.integers(40000, 300000, rows))
    )
    length, width, height = (text(rng.integers(20, 160, rows)) for _ in range(3))
    shipments = {
        "shipment_id": "SH" + text(np.arange(rows) + 10**6),
        "order_ref": "PO-" + text(rng.integers(10**6, 10**7, rows)),
        "customer_id": rng.integers(1, 9000, rows),
        "carrier": rng.choice(carriers, rows),
        "service": rng.choice(services, rows, p=[0.45, 0.15, 0.4]),
        "status": status,
        "origin_depot": rng.choice(depots, rows),
        "dest_depot": rng.choice(depots, rows),
        "picked_up_at": moments("2024-01-01", start),
        "promised_at": moments("2024-01-01", start + 259200),
        "delivered_at": delivered.where(status == "DELIVERED"),
        "weight_kg": rng.gamma(2, 60, rows).round(1),
        "dimensions": length + "x" + width + "x" + height,
        "pallets": rng.integers(1, 6, rows),
        "invoiced": rng.gamma(3, 45, rows).round(2),
        "declared_value": rng.gamma(2, 900, rows).round(2),
        "incoterm": rng.choice(["DAP", "EXW", "FCA"], rows),
        "hazmat": rng.random(rows) < 0.03,
        "trailer": "TR-" + text(rng.integers(1000, 9999, rows)),
        "instructions": rng.choice(
            ["", "Call before delivery", "Tail lift needed, rear gate"], rows
        ),
    }
    write_csv(shipments, "data/tms_shipments.csv")


if __name__ == "__main__":
    main(int(sys.argv[1]))
