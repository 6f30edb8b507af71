"""Write invented job postings and employers: generate.py ROWS"""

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
    rng = np.random.default_rng(104)
    Path("data").mkdir(parents=True, exist_ok=True)

    def pick(options: list[str]) -> pd.Series:
        return (
            pd.Series(options)
            .take(rng.integers(0, len(options), rows))
            .reset_index(drop=True)
        )

    write_csv(
        {
            "EmployerId": np.arange(2000),
            "EmployerName": "Employer " + text(np.arange(2000)),
            "Sector": rng.choice(["retail", "finance", "public", "software"], 2000),
            "Headcount": rng.integers(5, 9000, 2000),
            "IsAgency": rng.random(2000) < 0.2,
        },
        "data/employers.csv",
    )
    tools = [
        "Python",
        "SQL",
        "Spark",
        "Excel",
        "Tableau",
        "Kubernetes",
        "Java",
        "dbt",
        "JavaScript",
    ]
    low = rng.integers(28, 95, rows)
    salary = text(low) + "k - " + text(low + rng.integers(3, 20, rows)) + "k"
    kind = rng.random(rows)
    salary = salary.mask(kind < 0.6, text(low) + ",000 per year").mask(
        kind < 0.35, text(low * 6) + " per day"
    )
    postings = {
        "PostingId": rng.integers(0, rows * 8, rows),
        "EmployerId": rng.integers(0, 2000, rows),
        "Title": pick(["", "", "Senior ", "Junior ", " Lead "])
        + pick(
            [
                "Data Analyst",
                "Data Engineer",
                "Analytics Manager",
                "Accountant",
                "Web Developer",
                "Buyer",
                "Product Owner",
                "Test Engineer",
            ]
        ),
        "Country": pick(["UK", "UK", "IE", "NL", "DE", "FR", "ES", "PL"]),
        "PostedAt": moments("2024-01-01", rng.integers(0, 86400 * 365, rows)),
        "SalaryText": salary.mask(kind < 0.25, "Competitive").mask(kind < 0.15),
        "DescriptionHtml": "<p>Join a team of "
        + text(rng.integers(3, 90, rows))
        + " in research &amp; operations.</p><ul><li>"
        + text(rng.integers(1, 9, rows))
        + " years of "
        + pick(tools)
        + "</li><li>Good knowledge of <b>"
        + pick(tools)
        + "</b> or "
        + pick(tools)
        + "</li></ul><p>"
        + pick(
            [
                "Fully remote.",
                "Based at our head office.",
                "Work from home on Fridays.",
                "Some travel is needed.",
            ]
        )
        + "</p>",
        "Source": pick(["board-a", "board-b", "careers-page"]),
        "Url": "https://jobs.example/view/" + text(np.arange(rows)),
        "Views": rng.integers(0, 5000, rows),
        "Applicants": rng.integers(0, 300, rows),
    }
    write_csv(postings, "data/postings.csv")


if __name__ == "__main__":
    main(int(sys.argv[1]))
