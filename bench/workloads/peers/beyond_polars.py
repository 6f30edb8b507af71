"""The three workloads in lazy Polars, filters last: beyond_polars.py NAME, run in the data folder."""

import sys
import warnings

import polars as pl
from polars import col

import udfs


def auctions(u):
    price = col("bid").map_batches(u.runner_up, return_dtype=pl.Float64, returns_scalar=True)
    return pl.scan_parquet("bids.parquet").group_by("lot").agg(price=price).filter(col("price") > 800).sort("lot")


def comments(u):
    df = pl.scan_parquet("comments.parquet")
    df = df.with_columns(complaints=col("text").map_elements(u.complaints_in, return_dtype=pl.Int64))
    df = df.join(pl.scan_parquet("products.parquet"), on="sku").filter(col("aisle") == "toys")
    return df.group_by("sku").agg(col("complaints").sum()).sort("sku")


def tickets(u):
    df = pl.scan_parquet("tickets.parquet")
    df = df.with_columns(topic=col("message").map_elements(u.topic_of, return_dtype=pl.String))
    totals = df.group_by("queue").agg(total=pl.len())
    topics = df.filter(col("priority") == 1).group_by("queue", "topic").agg(urgent=pl.len())
    return topics.join(totals, on="queue").sort("queue", "topic")


if __name__ == "__main__":
    warnings.simplefilter("ignore", pl.exceptions.PolarsInefficientMapWarning)
    globals()[sys.argv[1]](udfs.load(sys.argv[1], "beyond")).collect().write_csv("out.csv")
