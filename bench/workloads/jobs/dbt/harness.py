"""Stands in for dbt-duckdb: ref() gives a DuckDB relation."""
import importlib

import duckdb


class Dbt:
    def config(self, **kw): pass
    def ref(self, name): return duckdb.read_parquet(f"data/{name}.parquet")
importlib.import_module("models.account_health").model(Dbt(), None).to_csv("account_health.csv", index=False)
