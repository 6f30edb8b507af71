"""A fold: lots whose second-highest bid passes a reserve. Only the bids above it can matter."""

import pandas as pd


def runner_up(bids):
    first = second = float("-inf")
    for bid in bids:
        if bid > first:
            first, second = bid, first
        elif bid > second:
            second = bid
    return float(second)


bids = pd.read_parquet("bids.parquet")
prices = bids.groupby("lot", as_index=False).agg(price=("bid", runner_up))
prices[prices["price"] > 800].to_csv("out.csv", index=False)
