"""Nightly sweep of call detail records for international toll fraud.

crontab: 15 2 * * * cd /opt/cdr && python fraud_sweep.py >> sweep.log 2>&1
"""

import glob
import logging
import math
import os
import re
import sys

import pandas as pd

CDR_GLOB = "data/cdr/cdr_*.csv"
TARIFF_FILE = "data/tariffs.csv"
ALERT_FILE = "alerts/toll_fraud.csv"
SPEND_LIMIT = 25.0

logging.basicConfig(
    level=logging.INFO, format="%(asctime)s %(levelname)-7s %(message)s"
)
logger = logging.getLogger("fraud_sweep")


def normalise(number):
    digits = re.sub(r"\D", "", str(number))
    return digits.removeprefix("00")


def load_tariffs():
    tariffs = {}
    for _, row in pd.read_csv(TARIFF_FILE, dtype={"prefix": str}).iterrows():
        tariffs[row["prefix"]] = (row["zone"], row["per_minute"])
    return tariffs


def lookup(number, tariffs):
    for length in range(6, 2, -1):
        if number[:length] in tariffs:
            return tariffs[number[:length]]
    return ("unknown", 0.0)


def process_file(path, tariffs):
    df = pd.read_csv(path, dtype={"caller": str, "dialled": str})
    df["start_time"] = pd.to_datetime(df["start_time"])
    df["dialled"] = df["dialled"].apply(normalise)

    zones, costs = [], []
    for _, call in df.iterrows():
        zone, rate = lookup(call["dialled"], tariffs)
        zones.append(zone)
        costs.append(math.ceil(call["billsec"] / 60) * rate)
    df["zone"] = zones
    df["cost"] = costs
    df["out_of_hours"] = df["start_time"].apply(
        lambda t: t.hour < 7 or t.hour >= 20 or t.weekday() >= 5
    )
    df["source_file"] = os.path.basename(path)
    return df


def main():
    files = sorted(glob.glob(CDR_GLOB))
    if not files:
        logger.error("nothing matches %s", CDR_GLOB)
        return 1
    tariffs = load_tariffs()

    frames, failed = [], 0
    for path in files:
        try:
            df = process_file(path, tariffs)
        except pd.errors.EmptyDataError:
            logger.warning("%s is empty, skipping", path)
            continue
        except (KeyError, ValueError, OSError) as exc:
            logger.error("could not process %s: %s", path, exc)
            failed += 1
            continue
        logger.info("%s: %d records", path, len(df))
        frames.append(df)

    calls = pd.concat(frames, ignore_index=True)
    calls = calls[
        (calls["direction"] == "outbound") & (calls["disposition"] == "ANSWERED")
    ]
    suspect = calls[
        calls["out_of_hours"] & calls["zone"].isin(["premium", "satellite"])
    ]

    alerts = suspect.groupby("account_id").agg(
        calls=("call_id", "count"),
        numbers=("dialled", "nunique"),
        spend=("cost", "sum"),
        first_seen=("start_time", "min"),
        last_file=("source_file", "max"),
    )
    alerts = alerts[alerts["spend"] > SPEND_LIMIT].round({"spend": 2})

    os.makedirs(os.path.dirname(ALERT_FILE), exist_ok=True)
    alerts.sort_values("spend", ascending=False).to_csv(ALERT_FILE)
    logger.info("%d accounts flagged, %d files failed", len(alerts), failed)
    return 0


if __name__ == "__main__":
    sys.exit(main())
