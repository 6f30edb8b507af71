"""Uses libraries that write by themselves, or put the time and random ids into what they write."""

import datetime
import logging

import altair as alt
import duckdb
import matplotlib.pyplot as plt
import pandas as pd
from loguru import logger
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import cross_val_predict

handlers = [logging.FileHandler("run.log"), logging.StreamHandler()]
logging.basicConfig(format="%(message)s (%(asctime)s, %(relativeCreated)d)", datefmt="%I:%M:%S %p", handlers=handlers)
logger.add("loguru.log")

df = pd.read_csv("in.csv")
logging.getLogger("job").warning("%d rows", len(df))
logger.info("{} rows", len(df))
print(f"[{datetime.datetime.now()}] read")

alt.Chart(df).mark_bar().encode(x="k", y="v").save("chart.html")
df.style.highlight_max().to_html("styled.html")
plt.plot(df["v"])
plt.savefig("figure.pdf")
with duckdb.connect("warehouse.duckdb") as warehouse:
    warehouse.sql("create table t as select * from 'in.csv'")
print(cross_val_predict(LinearRegression(), df[["v"]], df["v"], cv=3).round(3))
