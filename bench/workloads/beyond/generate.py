"""Write the inputs of the three workloads: generate.py ROWS OUTDIR."""

import sys
from pathlib import Path

import numpy as np
import pandas as pd

rows, out = int(sys.argv[1]), Path(sys.argv[2])
out.mkdir(parents=True, exist_ok=True)
rng = np.random.default_rng(1)
WORDS = np.array("the parcel came late broken refund never again great fast thanks order missing wrong size".split())


def prose(n: int) -> list[str]:
    return [" ".join(words) for words in WORDS[rng.integers(0, len(WORDS), (n, 12))].tolist()]


n = rows * 10
bids = {"lot": rng.integers(0, max(1, n // 200), n), "bid": rng.lognormal(4, 1, n).round(2)}
pd.DataFrame(bids).to_parquet(out / "bids.parquet", index=False)

products = max(1, rows // 100)
aisles = rng.choice("toys garden books audio kitchen sports tools phones".split(), products)
pd.DataFrame({"sku": [f"P{i}" for i in range(products)], "aisle": aisles}).to_parquet(out / "products.parquet")
comments = {"sku": [f"P{i}" for i in rng.integers(0, products, rows)], "text": prose(rows)}
pd.DataFrame(comments).to_parquet(out / "comments.parquet", index=False)

tickets = {
    "queue": rng.choice(["billing", "delivery", "returns", "account"], rows),
    "priority": rng.choice([1, 2, 3], rows, p=[0.05, 0.25, 0.7]),
    "message": prose(rows),
}
pd.DataFrame(tickets).to_parquet(out / "tickets.parquet", index=False)
