"""Rows for one column: every ticket is counted, but only the urgent ones need their topic."""

import re

import pandas as pd


def topic_of(message):
    return "damage" if len(re.findall(r"\b(?:broken|wrong)\b", message.lower())) > 1 else "other"


tickets = pd.read_parquet("tickets.parquet")
tickets["topic"] = tickets["message"].apply(topic_of)
totals = tickets.groupby("queue", as_index=False).agg(total=("priority", "size"))
urgent = tickets[tickets["priority"] == 1]
topics = urgent.groupby(["queue", "topic"], as_index=False).agg(urgent=("priority", "size"))
topics.merge(totals, on="queue").to_csv("out.csv", index=False)
