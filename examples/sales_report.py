"""Large orders in Europe, by campaign and parcel size."""

from urllib.parse import parse_qs, urlparse

import pandas as pd


def campaign_of(url):
    return parse_qs(urlparse(url).query).get("campaign", ["none"])[0]


def parcel_size(weight):
    if weight >= 20:
        return "freight"
    if weight >= 2:
        return "box"
    return "envelope"


orders = pd.read_csv("orders.csv")
customers = pd.read_csv("customers.csv")

orders["campaign"] = orders["landing_page"].apply(campaign_of)
orders["parcel"] = orders["weight"].apply(parcel_size)
sales = orders.merge(customers, on="customer_id")

sales = sales[(sales["region"] == "Europe") & (sales["amount"] > 250)]
report = sales.groupby(["campaign", "parcel"], as_index=False)["amount"].sum()
report.to_csv("report.csv", index=False)
