"""Monthly carrier scorecard: on-time rate and overbilling for LTL freight."""

import logging
import math
import os
from datetime import UTC, datetime, timedelta

import pandas as pd
from airflow.decorators import dag, task

log = logging.getLogger(__name__)

DATA_DIR = os.environ.get("FREIGHT_DATA_DIR", "data")
OUT_DIR = os.environ.get("FREIGHT_OUT_DIR", "warehouse")
DIM_DIVISOR = 5000
LOOKBACK_DAYS = 60

default_args = {
    "owner": "logistics-data",
    "retries": 2,
    "retry_delay": timedelta(minutes=10),
}


def haversine(lat1, lon1, lat2, lon2):
    lat1, lon1, lat2, lon2 = map(math.radians, (lat1, lon1, lat2, lon2))
    a = (
        math.sin((lat2 - lat1) / 2) ** 2
        + math.cos(lat1) * math.cos(lat2) * math.sin((lon2 - lon1) / 2) ** 2
    )
    return 6371 * 2 * math.asin(math.sqrt(a))


def chargeable_weight(row):
    length, width, height = (float(x) for x in row["dimensions"].split("x"))
    return max(row["weight_kg"], length * width * height / DIM_DIVISOR)


@dag(
    schedule="0 5 L * *",
    start_date=datetime(2024, 1, 1, tzinfo=UTC),
    catchup=False,
    default_args=default_args,
    tags=["logistics"],
)
def carrier_scorecard():
    @task
    def extract_shipments():
        df = pd.read_csv(f"{DATA_DIR}/tms_shipments.csv")
        for col in ["picked_up_at", "promised_at", "delivered_at"]:
            df[col] = pd.to_datetime(df[col])
        log.info("extracted %d shipments", len(df))
        return df

    @task
    def add_lanes(shipments):
        depots = pd.read_csv(f"{DATA_DIR}/depots.csv")
        df = shipments.merge(
            depots.add_prefix("origin_"), on="origin_depot", how="left"
        )
        df = df.merge(depots.add_prefix("dest_"), on="dest_depot", how="left")
        df["distance_km"] = df.apply(
            lambda r: haversine(
                r["origin_lat"], r["origin_lon"], r["dest_lat"], r["dest_lon"]
            ),
            axis=1,
        )
        df["lane"] = df["origin_zone"] + " > " + df["dest_zone"]
        return df

    @task
    def rate_shipments(df):
        rates = pd.read_csv(f"{DATA_DIR}/rate_card.csv")
        df = df.merge(rates, on=["carrier", "service"], how="left")
        df["chargeable_kg"] = df.apply(chargeable_weight, axis=1)
        df["expected"] = (
            df["base_fee"]
            + df["per_kg_100km"] * df["chargeable_kg"] * df["distance_km"] / 100
        ).round(2)
        df["overbilled"] = (df["invoiced"] - df["expected"]).clip(lower=0)
        df["on_time"] = df["delivered_at"] <= df["promised_at"]
        return df

    @task(retries=0)
    def build_scorecard(df, ds=None):
        end = pd.Timestamp(ds)
        start = end - timedelta(days=LOOKBACK_DAYS)
        df = df[(df["picked_up_at"] >= start) & (df["picked_up_at"] < end)]
        df = df[(df["status"] == "DELIVERED") & (df["service"] != "PARCEL")]
        return (
            df.groupby(["carrier", "lane"])
            .agg(
                shipments=("shipment_id", "count"),
                on_time_rate=("on_time", "mean"),
                avg_km=("distance_km", "mean"),
                invoiced=("invoiced", "sum"),
                overbilled=("overbilled", "sum"),
            )
            .round(3)
            .reset_index()
        )

    @task
    def load(scorecard, ds=None):
        os.makedirs(OUT_DIR, exist_ok=True)
        path = f"{OUT_DIR}/carrier_scorecard_{ds}.parquet"
        scorecard.to_parquet(path, index=False)
        print(f"Wrote {len(scorecard)} rows to {path}")
        return path

    load(build_scorecard(rate_shipments(add_lanes(extract_shipments()))))


carrier_scorecard()
