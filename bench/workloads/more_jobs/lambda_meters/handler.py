"""Price a month of half-hourly smart meter readings for one supplier."""

import json
import logging
import os

import pandas as pd

logger = logging.getLogger()
logger.setLevel(logging.INFO)

MOUNT = os.environ.get("METER_MOUNT", "data")
OUTPUT = os.environ.get("BILLING_OUTPUT", "billing")
TIMEZONE = "Europe/London"
RATES = {
    "flat": {"peak": 0.27, "day": 0.27, "night": 0.27},
    "economy": {"peak": 0.31, "day": 0.31, "night": 0.13},
    "agile": {"peak": 0.42, "day": 0.22, "night": 0.09},
}

# loaded once per container
METERS = pd.read_parquet(os.path.join(MOUNT, "reference", "meters.parquet"))


def response(status, body):
    return {"statusCode": status, "body": json.dumps(body)}


def time_band(ts):
    if ts.hour < 7:
        return "night"
    if 16 <= ts.hour < 19 and ts.dayofweek < 5:
        return "peak"
    return "day"


def price_readings(readings):
    readings["read_at"] = pd.to_datetime(readings["read_at"], utc=True).dt.tz_convert(
        TIMEZONE
    )
    readings = readings.drop_duplicates(["meter_id", "read_at"], keep="last")
    readings = readings.sort_values(["meter_id", "read_at"])
    readings["estimated"] = readings["kwh"].isna()
    readings["kwh"] = readings.groupby("meter_id")["kwh"].transform(
        lambda s: s.interpolate(limit_direction="both")
    )
    readings["band"] = readings["read_at"].apply(time_band)

    df = readings.merge(METERS, on="meter_id", how="left")
    df["cost"] = df.apply(lambda r: r["kwh"] * RATES[r["tariff"]][r["band"]], axis=1)
    return df


def lambda_handler(event, context):
    try:
        detail = event["detail"]
        key, supplier = detail["key"], detail["supplier"]
    except KeyError as missing:
        return response(400, {"error": f"event has no {missing}"})

    logger.info("pricing %s for %s", key, supplier)
    try:
        readings = pd.read_csv(os.path.join(MOUNT, key))
    except FileNotFoundError:
        logger.exception("export is missing")
        return response(404, {"error": key})

    df = price_readings(readings)
    df = df[df["supplier"] == supplier]
    if detail.get("regions"):
        df = df[df["region"].isin(detail["regions"])]

    bills = df.pivot_table(
        index="meter_id", columns="band", values="kwh", aggfunc="sum"
    ).add_suffix("_kwh")
    bills["cost"] = df.groupby("meter_id")["cost"].sum()
    bills["estimated_share"] = df.groupby("meter_id")["estimated"].mean()
    bills = bills.round(3).reset_index()

    os.makedirs(OUTPUT, exist_ok=True)
    target = os.path.join(OUTPUT, f"{supplier}.jsonl")
    bills.to_json(target, orient="records", lines=True)
    return response(
        200,
        {
            "output": target,
            "meters": len(bills),
            "total": round(float(bills["cost"].sum()), 2),
        },
    )
