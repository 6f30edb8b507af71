"""Write invented library loans, items and members to SQLite: generate.py ROWS"""

import sqlite3
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv


def text(values: object) -> pd.Series:
    return pd.Series(pa.array(values).cast(pa.string()), dtype="str")


def main(rows: int) -> None:
    rng = np.random.default_rng(107)
    Path("data").mkdir(parents=True, exist_ok=True)

    def dates(days: np.ndarray) -> pd.Series:
        return text(np.datetime64("2021-01-01") + days.astype("timedelta64[D]"))

    stock, people = max(rows // 5, 10), max(rows // 15, 10)
    branches = ["Central", "Harbour", "Hillside", "Old Town", "Riverside", "Westgate"]
    formats = rng.choice(
        ["book", "dvd", "audiobook", "periodical"], stock, p=[0.7, 0.1, 0.1, 0.1]
    )
    items = {
        "item_id": np.arange(stock),
        "title": "Invented Title " + text(rng.integers(1, stock, stock)),
        "shelfmark": text(rng.uniform(0, 999, stock).round(2)),
        "replacement_cost": rng.uniform(5, 40, stock).round(2),
        "catalogue_json": '{"format": "'
        + text(formats)
        + '", "lang": "en", "year": '
        + text(rng.integers(1950, 2021, stock))
        + "}",
    }
    members = {
        "member_id": np.arange(people),
        "category": rng.choice(
            ["adult", "child", "student"], people, p=[0.6, 0.25, 0.15]
        ),
        "status": rng.choice(["active", "lapsed"], people, p=[0.8, 0.2]),
        "home_branch": rng.choice(branches, people),
        "email": "member" + text(np.arange(people)) + "@library.example",
        "joined_on": dates(-rng.integers(0, 5000, people)),
    }
    day = np.sort(rng.integers(0, 1400, rows))
    back = day + rng.gamma(3, 6, rows).astype(int)
    loans = {
        "loan_id": np.arange(rows),
        "item_id": rng.integers(0, stock, rows),
        "member_id": rng.integers(0, people, rows),
        "loaned_on": dates(day),
        "due_on": dates(day + 21),
        "returned_on": dates(back).where((rng.random(rows) > 0.03) & (back < 1429)),
        "renewals": rng.integers(0, 3, rows),
        "issued_at": rng.choice(branches, rows),
        "channel": rng.choice(["desk", "kiosk", "app"], rows),
        "fine_settled": rng.integers(0, 2, rows),
    }
    connection = sqlite3.connect("data/circulation.db")
    for name, table in {"items": items, "members": members, "loans": loans}.items():
        pd.DataFrame(table).to_sql(name, connection, index=False)
    connection.close()


if __name__ == "__main__":
    main(int(sys.argv[1]))
