"""Compares each operation of the Dask runtime with pandas, on tables cut into many small partitions.

Run it from internal/emit. Each check runs in memory, and again with its stages saved to disk.
"""

import contextlib
import datetime
import decimal
import os
import sys
import tempfile
import unittest
import warnings
from pathlib import Path
from unittest import mock

sys.path.insert(0, os.getcwd())

import dask
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from pandas.testing import assert_frame_equal, assert_series_equal
from runtime.engine import Engine
from runtime.journal import Journal
from runtime.outputs import Outputs
from runtime.run import Run
from runtime.store import Store, load_partition, save_partition

dask.config.set({"scheduler": "sync", "dataframe.convert-string": False})


def orders(rows=120, seed=0):
    rng = np.random.default_rng(seed)
    return pd.DataFrame(
        {
            "id": rng.permutation(rows),
            "shop": rng.integers(0, 40, rows),
            "town": pd.Series(rng.choice(["Ulm", "Ås", "Bonn", "Kiel"], rows)).mask(rng.random(rows) < 0.1),
            "price": pd.Series(rng.integers(1, 50, rows) / 4).mask(rng.random(rows) < 0.1),
            "paid": rng.random(rows) < 0.5,
        }
    )


def shops(rows=100):
    rng = np.random.default_rng(1)
    return pd.DataFrame(
        {"shop": rng.integers(10, 55, rows).astype(float), "size": np.arange(rows), "open": rng.random(rows) < 0.5}
    )


class InMemory(unittest.TestCase):
    def store(self):
        return None

    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.enterContext(warnings.catch_warnings())
        warnings.simplefilter("error")
        warnings.simplefilter("ignore", ResourceWarning)
        self.stages = self.store()
        self.cut_into(1500)

    def cut_into(self, partition_bytes):
        self.engine = Engine(None, self.stages, 2, partition_bytes, quiet=True)
        self.said = []
        self.engine.say = self.said.append
        self.dask = Run(self.engine, Outputs(Journal(None)))

    def same(self, table, expected, divided=True):
        compare = assert_frame_equal if expected.ndim == 2 else assert_series_equal
        compare(table.compute(), expected, rtol=1e-12)
        self.assertEqual(divided, not any("whole" in line for line in self.said), self.said)
        self.said.clear()

    def spread(self, rows):
        table = self.dask.spread(rows)
        self.assertGreater(table.npartitions, 1)
        return table

    def test_merges_keep_order_labels_and_dtypes(self):
        for how in "inner", "left", "right":
            for left, right in (orders(), shops()), (orders(), shops(6)), (orders(6), shops()):
                with self.subTest(how=how, rows=(len(left), len(right))):
                    joined = self.dask.spread(left).merge(
                        self.dask.spread(right), on="shop", how=how, keep_order=True, keep_labels=True, settle=True
                    )
                    self.same(joined, left.merge(right, on="shop", how=how))

    def test_outer_merge_matches_null_keys(self):
        left, right = orders(), orders(80, 3)
        joined = self.spread(left).merge(self.spread(right), on=["town", "price"], how="outer", settle=True)
        expected = left.merge(right, on=["town", "price"], how="outer")
        self.same(
            joined.sort_values(["id_x", "id_y"]).renumber(keep_labels=True),
            expected.sort_values(["id_x", "id_y"], ignore_index=True),
        )

    def test_a_merge_is_cut_by_the_size_of_its_result(self):
        left, right = orders(200)[["id", "town"]], orders(150, 1)[["town", "shop"]].replace("Ulm", "Zug")
        # At these sizes a side is broadcast, or both are shuffled, or each is one partition.
        hows = {3500: ["inner", "left"], 2000: ["right", "outer"], 9000: ["outer", "cross", "labels"]}
        for size, how in [(each, how) for each in hows for how in hows[each]]:
            with self.subTest(how=how, size=size):
                self.cut_into(size)
                self.engine.slice_bytes, other, options = 40_000, right, {"how": how}
                if how == "labels":
                    other, options = right.set_index("town"), {"how": "left", "left_on": "town", "right_index": True}
                ordered = how not in ("outer", "labels")
                joined = self.dask.spread(left).merge(self.dask.spread(other), ordered, ordered, True, **options)
                self.assertLess(max(note["bytes"] for note in joined.persist().notes), 70_000)
                rows, expected = joined.compute(), left.merge(other, **options)
                if how == "outer":
                    rows, expected = (each.sort_values(list(each), ignore_index=True) for each in (rows, expected))
                assert_frame_equal(rows, expected)

    def test_partial_aggregates(self):
        outputs = {f: ("price", f) for f in "sum mean min max first last count size".split()}
        outputs |= {"ids": ("id", "mean"), "some": ("paid", "any"), "paid": ("paid", "sum")}
        for options in {}, {"as_index": False}, {"sort": False}, {"dropna": False, "as_index": False}:
            with self.subTest(**options):
                groups = self.spread(orders()).aggregate(["shop", "town"], outputs, keep_labels=True, **options)
                self.same(groups, orders().groupby(["shop", "town"], **options).agg(**outputs))

    def test_aggregates_with_no_partial_form_or_no_group(self):
        outputs = {"middle": ("price", "median"), "towns": ("town", "nunique")}
        self.same(self.spread(orders()).aggregate("shop", outputs), orders().groupby("shop").agg(**outputs))
        blank, total = orders().assign(price=np.nan), {"total": ("id", "sum")}
        self.same(self.spread(blank).aggregate("price", total), blank.groupby("price").agg(**total))

    def test_steps_within_groups_keep_the_order(self):
        def running(df):
            return df.assign(total=df.groupby("town")["id"].cumsum())

        rows = orders().set_index("paid")
        self.same(self.spread(rows).map_within_groups(["town"], running, meta={}, keep_order=True), running(rows))
        rows = orders()[["shop", "paid"]].assign(pad="x" * 20)
        unique = self.spread(rows).map_within_groups(None, pd.DataFrame.drop_duplicates, meta={}, keep_order=True)
        self.same(unique, rows.drop_duplicates())

    def test_sorts(self):
        options = {"ascending": [False, True], "na_position": "first"}
        by = ["town", "price"]
        self.same(self.spread(orders()).sort_values(by, **options), orders().sort_values(by, **options))
        self.same(self.spread(orders()).sort_values("id", ascending=False), orders().sort_values("id", ascending=False))
        self.same(self.spread(orders()).sort_values("shop"), orders().sort_values("shop"), divided=False)

    def test_partitions_agree_on_dtypes(self):
        for function, divided in [
            (lambda df: df["id"].mask(df.index == 70), True),
            (lambda df: df["id"][df.index > 100].apply(str), True),
            (lambda df: df["id"][df.index > 999].apply(str), True),
            (lambda df: df["shop"].astype("category"), False),
        ]:
            table = self.spread(orders()).map_partitions(function, meta=(None, "object"), settle=True)
            self.same(table, function(orders()), divided)

    def test_reductions(self):
        for column in "id", "price", "paid":
            values = pd.concat([orders()[column]] * 16, ignore_index=True)
            for function in "sum", "mean", "min", "count", "nunique", "median", "all":
                self.assertEqual(repr(self.spread(values).reduce(function)), repr(getattr(values, function)()))

    def test_infinities_cancel_within_a_partition(self):
        rows = orders(400)
        rows.loc[[0, 1], ["shop", "price"]] = [[7, np.inf], [7, -np.inf]]
        total = {"total": ("price", "sum")}
        self.same(self.spread(rows).aggregate("shop", total), rows.groupby("shop").agg(**total))
        self.engine.setting = lambda: np.errstate(invalid="ignore")  # each thread has its own
        with self.engine.setting():
            self.assertTrue(all(np.isnan(self.spread(rows["price"]).reduce(f)) for f in ("sum", "mean")))

    def test_dtypes_that_differ_unforeseen_are_an_error(self):
        table = self.spread(orders()).map_partitions(lambda df: df["shop"].astype("category"))
        self.assertRaisesRegex(RuntimeError, "different dtypes", table.compute)

    def test_concat_pads(self):
        self.same(self.spread(orders()).concat(self.dask.spread(shops())), pd.concat([orders(), shops()]))

    def test_csv_blocks(self):
        rows = orders(200).assign(day=pd.date_range("2020-01-13", periods=200).strftime("%d/%m/%Y"), code="x")
        rows = rows.astype({"id": "Int64", "paid": "boolean"})
        rows.loc[150, ["id", "paid"]], rows.loc[20:, "code"], rows.loc[40:, "town"] = None, "007", None
        late_text, broken = rows.astype({"shop": object}), rows.copy()
        late_text.loc[190, "shop"], broken["code"] = "none", "a\n" * 9
        for table, divided in (rows, True), (late_text, False), (broken, False):
            for options in {"parse_dates": ["day"], "dayfirst": True}, {"index_col": 0, "usecols": [1, 2, 6]}:
                path = self.folder / f"{id(table)}.csv"
                table.to_csv(path, index=False)
                self.same(self.dask.read_csv(path, keep_labels=True, **options), pd.read_csv(path, **options), divided)

    def test_csv_types_that_change_part_of_the_way(self):
        # At 600 columns, pandas infers types for each 1,024 rows.
        self.cut_into(500_000)
        path = self.folder / "wide.csv"
        warnings.simplefilter("ignore", pd.errors.DtypeWarning)
        for codes, options, divided in [
            (["AB1"] + ["007"] * 2048, {}, False),
            (["AB1"] * 2048 + ["1,5"], {"decimal": ",", "index_col": 0}, False),
            (["AB1"] * 1024 + ["yes"] * 1024 + ["AB1"], {"true_values": ["yes"]}, False),
            (["AB1"] + ["007"] * 2046 + ["AB1", "AB1"], {}, True),
            (["AB1"] + [""] * 2048, {}, True),
            (["AB1"] + ["007"] * 2048, {"dtype": {"code": str}}, True),
            (["AB1"] + ["007"] * 2048, {"low_memory": False}, True),
        ]:
            header = ";".join(["code", *map(str, range(599))])
            path.write_text("\n".join([header, *(code + ";1" * 599 for code in codes), ""]))
            options |= {"sep": ";", "usecols": [0, 1]}
            self.same(self.dask.read_csv(path, keep_labels=True, **options), pd.read_csv(path, **options), divided)

    def test_parquet_row_groups(self):
        rows, path = orders(200), self.folder / "orders.parquet"
        gap = pa.array([None if i == 150 else i for i in range(200)])
        pq.write_table(pa.Table.from_pandas(rows).append_column("gap", gap), path, row_group_size=30)
        rows.set_index("id").to_parquet(self.folder / "labelled.parquet", row_group_size=30)
        rows.dropna().to_parquet(self.folder / "by_town", partition_cols=["town"])
        for name in "orders.parquet", "labelled.parquet", "by_town":
            for options in (
                {},
                {"columns": ["town", "price", "gap" if "orders" in name else "shop"], "filters": [("shop", "<", 3)]},
            ):
                table = self.dask.read_parquet(self.folder / name, keep_labels=True, **options)
                self.assertGreater(table.npartitions, 1)
                self.same(table, pd.read_parquet(self.folder / name, **options))

    def test_sinks_write_what_pandas_writes(self):
        rows = orders().assign(day=pd.date_range("2020-01-01", periods=120))
        rows.loc[70, "day"] += pd.Timedelta(hours=1)
        ours, theirs = self.folder / "ours", self.folder / "theirs"
        for options in {}, {"chunksize": 50, "index": False, "encoding": "utf-8-sig"}:
            self.spread(rows).to_csv(ours, **options)
            rows.to_csv(theirs, **options)
            self.assertEqual(ours.read_bytes(), theirs.read_bytes())
        for table, options in (rows, {}), (rows, {"index": False}), (rows[rows["paid"]], {}):
            self.spread(table).to_parquet(ours, **options)
            table.to_parquet(theirs, **options)
            assert_frame_equal(pd.read_parquet(ours), pd.read_parquet(theirs), check_index_type=True)
            self.assertEqual(pq.read_schema(ours).names, pq.read_schema(theirs).names)


class Saved(InMemory):
    def store(self):
        self.enterContext(mock.patch("os.fsync"))
        return self.enterContext(contextlib.closing(Store(self.folder / "stages")))

    def test_partitions_come_back_exactly(self):
        rows = pd.DataFrame(
            {
                "objects": [None, np.nan, [1, "a"]],
                "texts": pd.Series(["a", "\ud800", ""], dtype=object),
                7: pd.Categorical(["b", None, "a"], ["z", "b", "a"], ordered=True),
                "dates": [datetime.date(2020, 1, 1), decimal.Decimal("1.10"), 1],
                "seconds": np.array([1, 2, "NaT"], "datetime64[s]"),
                "zoned": pd.date_range("2020", periods=3, tz="Europe/Oslo"),
                "nullable": pd.array([1, None, 2**60], "Int64"),
                "months": pd.period_range("2020-01", periods=3, freq="M"),
                "small": np.array([1, -0.0, np.nan], "float32"),
            }
        )
        path = str(self.folder / "part.parquet")
        for part in rows, rows.iloc[:0], rows.set_index([7, "zoned"]), rows.set_index("months"), rows[[]]:
            save_partition(part, path)
            assert_frame_equal(load_partition(path), part, check_index_type=True, check_exact=True)
            self.assertEqual(repr(load_partition(path).to_dict()), repr(part.to_dict()))

    def test_a_damaged_stage_runs_again(self):
        self.spread(orders()).persist()
        next((self.folder / "stages").glob("stage-*/part-00001.pickle")).write_bytes(b"")
        self.same(self.spread(orders()), orders())


if __name__ == "__main__":
    unittest.main()
