"""Write invented gateway access log lines: generate.py ROWS"""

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
    rng = np.random.default_rng(108)
    Path("data").mkdir(parents=True, exist_ok=True)

    def pick(options: list[str]) -> pd.Series:
        return (
            pd.Series(options)
            .take(rng.integers(0, len(options), rows))
            .reset_index(drop=True)
        )

    stems = [
        "/api/v2/orders/",
        "/api/v2/carts/",
        "/api/v1/orders/",
        "/api/v1/stock/",
        "/product/",
        "/product/",
        "/category/",
        "/img/",
        "/img/",
        "/static/chunk/",
        "/blog/",
        "/help/",
    ]
    agents = [
        "Mozilla/5.0 (X11; Linux x86_64) ExampleBrowser/126.0",
        "Mozilla/5.0 (Windows NT 10.0; Win64; x64) ExampleBrowser/125.0",
        "Mozilla/5.0 (Phone; CPU OS 17_5) Mobile/15E148 ExampleBrowser/17.5",
        "ShopApp/5.12.1 (build 8841)",
        "Mozilla/5.0 (compatible; ExampleBot/2.1)",
        "curl/8.5.0",
    ]
    url = pick(stems) + text(rng.integers(1, 90000, rows)) + pick(["", "", "/items"])
    query = (
        "?tenant=t"
        + text(rng.integers(1, 400, rows))
        + pick(["", "&lang=en", "&page=2&sort=new"])
    )
    log = {
        "ip": pick(["192.0.2.", "198.51.100.", "203.0.113."])
        + text(rng.integers(1, 255, rows)),
        "time": text(moments("2024-08-05", np.sort(rng.integers(0, 86400 * 3, rows)))),
        "request": pick(["GET ", "GET ", "GET ", "POST "])
        + url
        + query.where(rng.random(rows) < 0.7, "")
        + " HTTP/1.1",
        "status": rng.choice(
            [200, 304, 404, 500, 503], rows, p=[0.85, 0.08, 0.05, 0.01, 0.01]
        ),
        "bytes": rng.integers(200, 90000, rows),
        "referer": pick(
            ["-", "https://shop.example/", "https://search.example/?q=shoes"]
        ),
        "user_agent": pick(agents),
        "request_time": rng.lognormal(-2.5, 0.9, rows).round(3),
        "upstream": "web-" + text(rng.integers(1, 13, rows)),
        "cache": pick(["HIT", "MISS", "-"]),
        "request_id": "r" + text(rng.integers(10**14, 10**15, rows)),
    }
    options = pyarrow.csv.WriteOptions(
        include_header=False, delimiter="\t", quoting_style="none"
    )
    pyarrow.csv.write_csv(pa.table(log), "data/access.log", options)


if __name__ == "__main__":
    main(int(sys.argv[1]))
