"""Per-endpoint latency and error rates from the gateway's access log.

The log does not fit in memory on the bastion, so it is read in chunks.
"""

import re
from collections import Counter
from urllib.parse import parse_qs, urlsplit

import click
import pandas as pd

COLUMNS = [
    "ip",
    "time",
    "request",
    "status",
    "bytes",
    "referer",
    "user_agent",
    "request_time",
    "upstream",
    "cache",
    "request_id",
]
BOTS = re.compile(r"bot|crawler|spider|healthcheck", re.IGNORECASE)
ID_SEGMENT = re.compile(r"/\d+(?=/|$)")


def client_family(user_agent):
    if BOTS.search(user_agent):
        return "bot"
    for needle, family in [
        ("ShopApp", "app"),
        ("Mobile", "mobile web"),
        ("Mozilla", "desktop"),
    ]:
        if needle in user_agent:
            return family
    return "script"


def tenant_of(url):
    return parse_qs(urlsplit(url).query).get("tenant", ["-"])[0]


def parse_chunk(chunk):
    chunk[["method", "url", "protocol"]] = chunk["request"].str.split(
        " ", n=2, expand=True
    )
    chunk["time"] = pd.to_datetime(chunk["time"], format="%Y-%m-%d %H:%M:%S", utc=True)
    chunk["hour"] = chunk["time"].dt.floor("h")
    chunk["path"] = chunk["url"].apply(lambda u: urlsplit(u).path)
    chunk["endpoint"] = chunk["path"].apply(lambda p: ID_SEGMENT.sub("/{id}", p))
    chunk["tenant"] = chunk["url"].apply(tenant_of)
    chunk["client"] = chunk["user_agent"].fillna("").apply(client_family)
    chunk["subnet"] = chunk["ip"].apply(lambda ip: ".".join(ip.split(".")[:3]))
    chunk["ms"] = chunk["request_time"] * 1000
    return chunk


@click.command()
@click.argument("logfile", type=click.Path(exists=True))
@click.option("--prefix", default="/api/", show_default=True)
@click.option("--chunksize", default=50_000)
def main(logfile, prefix, chunksize):
    statuses = Counter()
    kept = []
    total = 0
    reader = pd.read_csv(
        logfile, sep="\t", names=COLUMNS, na_values="-", chunksize=chunksize
    )
    for chunk in reader:
        total += len(chunk)
        chunk = parse_chunk(chunk)
        statuses.update(chunk["status"] // 100)
        kept.append(
            chunk[chunk["path"].str.startswith(prefix) & (chunk["client"] != "bot")]
        )

    api = pd.concat(kept)
    api["error"] = api["status"] >= 500
    click.echo(f"{total} lines, {len(api)} under {prefix}")
    for group, count in sorted(statuses.items()):
        click.echo(f"  {group}xx {count / total:7.2%}")

    endpoints = api.groupby(["method", "endpoint"]).agg(
        requests=("ms", "size"),
        p50=("ms", "median"),
        p99=("ms", lambda s: s.quantile(0.99)),
        error_rate=("error", "mean"),
        tenants=("tenant", "nunique"),
    )
    endpoints.round(3).to_csv("endpoints.csv")

    hourly = api.pivot_table(
        index="hour", columns="client", values="error", aggfunc="sum", fill_value=0
    )
    hourly.to_csv("errors_by_hour.csv")


if __name__ == "__main__":
    main()
