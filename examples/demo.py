"""Rewrite sales_report.py, run both forms on generated data, and compare them: demo.py MAGICPUSH FOLDER."""

import shutil
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd

ORDERS, CUSTOMERS = 500_000, 20_000
SCRIPT, REWRITTEN = "sales_report.py", "sales_report_fast.py"


def generate(folder: Path) -> None:
    rng = np.random.default_rng(1)
    campaigns = rng.choice(["spring", "newsletter", "search", "referral"], ORDERS)
    orders = {
        "order_id": np.arange(ORDERS),
        "customer_id": rng.integers(0, CUSTOMERS, ORDERS),
        "amount": rng.lognormal(4, 1, ORDERS).round(2),
        "weight": rng.lognormal(1, 1.2, ORDERS).round(1),
        "landing_page": [f"/shop/item/{i}?campaign={name}&page={i % 7}" for i, name in enumerate(campaigns)],
    }
    customers = {
        "customer_id": np.arange(CUSTOMERS),
        "name": [f"Customer {i}" for i in range(CUSTOMERS)],
        "region": rng.choice(["Africa", "Americas", "Asia", "Europe"], CUSTOMERS),
    }
    pd.DataFrame(orders).to_csv(folder / "orders.csv", index=False)
    pd.DataFrame(customers).to_csv(folder / "customers.csv", index=False)


def run(folder: Path, script: str) -> tuple[float, bytes]:
    (report := folder / "report.csv").unlink(missing_ok=True)
    start = time.perf_counter()
    subprocess.run([sys.executable, script], cwd=folder, check=True)
    seconds = time.perf_counter() - start
    print(f"python {script:22}{seconds:5.2f} s", flush=True)
    return seconds, report.read_bytes()


def main() -> None:
    tool, folder = Path(sys.argv[1]).resolve(), Path(sys.argv[2])
    folder.mkdir(parents=True, exist_ok=True)
    shutil.copy(Path(__file__).with_name(SCRIPT), folder)
    print(f"Generating {ORDERS:,} orders in {folder}", flush=True)
    generate(folder)

    print(f"\n$ magicpush rewrite --diff {SCRIPT}", flush=True)
    subprocess.run([tool, "rewrite", "--diff", SCRIPT], cwd=folder, check=True)
    print(f"\n$ magicpush rewrite -o {REWRITTEN} {SCRIPT}", flush=True)
    subprocess.run([tool, "rewrite", "-o", REWRITTEN, SCRIPT], cwd=folder, check=True)
    if (folder / REWRITTEN).read_bytes() == (folder / SCRIPT).read_bytes():
        sys.exit("magicpush left the script as it was.")

    print()
    (before, expected), (after, written) = run(folder, SCRIPT), run(folder, REWRITTEN)
    if written != expected:
        sys.exit("The two forms wrote different reports.")
    print(f"\nBoth wrote the same report.csv, byte for byte ({len(written)} bytes).")
    print(f"The rewrite saved {before - after:.2f} s: {before / after:.1f} times as fast, Python's start included.")


if __name__ == "__main__":
    main()
