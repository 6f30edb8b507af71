"""A key set: comments go through a UDF, and then meet the products of one aisle."""

import re

import pandas as pd


def complaints_in(text):
    return len(re.findall(r"\b(?:late|broken|refund|missing|wrong)\b", text.lower()))


products = pd.read_parquet("products.parquet")
comments = pd.read_parquet("comments.parquet")
comments["complaints"] = comments["text"].apply(complaints_in)
df = comments.merge(products, on="sku")
df = df[df["aisle"] == "toys"]
df.groupby("sku", as_index=False)["complaints"].sum().to_csv("out.csv", index=False)
