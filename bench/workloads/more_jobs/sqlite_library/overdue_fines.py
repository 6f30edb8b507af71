"""Rebuild the fines_due and branch_summary tables in the library's reporting database."""

import argparse
import json
import sqlite3
from contextlib import closing

import numpy as np
import pandas as pd

DAILY_FINE = {"book": 0.20, "dvd": 0.50, "audiobook": 0.25, "periodical": 0.10}
GRACE_DAYS = 2
OPEN_DAYS = "Mon Tue Wed Thu Fri Sat"


def read_table(conn, name):
    return pd.read_sql_query(f"SELECT * FROM {name}", conn)


def days_overdue(loan):
    if loan["ended"] <= loan["due_on"]:
        return 0
    return int(
        np.busday_count(loan["due_on"].date(), loan["ended"].date(), weekmask=OPEN_DAYS)
    )


def fine(loan):
    if loan["category"] == "child" or loan["days_overdue"] <= GRACE_DAYS:
        return 0.0
    amount = loan["days_overdue"] * DAILY_FINE[loan["format"]]
    return round(min(amount, loan["replacement_cost"]), 2)


def build(conn, as_of):
    loans = read_table(conn, "loans")
    items = read_table(conn, "items")
    members = read_table(conn, "members")

    for column in ("loaned_on", "due_on", "returned_on"):
        loans[column] = pd.to_datetime(loans[column])
    loans["ended"] = loans["returned_on"].fillna(as_of)
    items["format"] = items["catalogue_json"].apply(lambda s: json.loads(s)["format"])
    items["language"] = items["catalogue_json"].apply(
        lambda s: json.loads(s).get("lang")
    )

    df = loans.merge(items, on="item_id").merge(members, on="member_id")
    df["days_overdue"] = df.apply(days_overdue, axis=1)
    df["fine"] = df.apply(fine, axis=1)

    # anything older than a year is written off
    df = df[df["due_on"] > as_of - pd.DateOffset(years=1)]
    df = df[(df["fine_settled"] == 0) & (df["status"] == "active") & (df["fine"] > 0)]

    fines = (
        df.groupby(["home_branch", "member_id"])
        .agg(
            items=("loan_id", "count"),
            total=("fine", "sum"),
            longest=("days_overdue", "max"),
            titles=("title", lambda titles: "; ".join(sorted(titles)[:3])),
        )
        .reset_index()
    )
    fines["total"] = fines["total"].round(2)
    summary = (
        fines.groupby("home_branch")["total"].agg(["count", "sum", "max"]).round(2)
    )
    return fines, summary


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--db", default="data/circulation.db")
    parser.add_argument("--report-db", default="reporting.db")
    parser.add_argument("--as-of", type=pd.Timestamp, required=True)
    args = parser.parse_args()

    with closing(sqlite3.connect(args.db)) as conn:
        fines, summary = build(conn, args.as_of)

    with closing(sqlite3.connect(args.report_db)) as out:
        fines.to_sql("fines_due", out, if_exists="replace", index=False)
        summary.to_sql("branch_summary", out, if_exists="replace")
        out.commit()
    print(summary)


if __name__ == "__main__":
    main()
