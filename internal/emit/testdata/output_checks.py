"""Checks what failed, resumed and simultaneous runs leave in their outputs. Run it from internal/emit."""

import contextlib
import os
import sqlite3
import sys
import tempfile
import unittest
from pathlib import Path

sys.path.insert(0, os.getcwd())

import pandas as pd
from runtime.journal import Journal
from runtime.outputs import Outputs


def write(outputs, path, text, mode="w"):
    with outputs.output(path, mode) as draft, open(draft, mode) as file:
        file.write(text)


class HeldOutputs(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.log, self.database = self.folder / "log.csv", self.folder / "shop.db"
        self.log.write_text("old\n")
        self.reader = self.enterContext(contextlib.closing(sqlite3.connect(self.database)))
        pd.Series(range(5)).to_sql("orders", self.reader)

    def start(self, journal=None):
        return contextlib.closing(Outputs(Journal(journal and str(self.folder / journal))))

    def orders(self):
        return self.reader.execute("SELECT count(*) FROM orders").fetchall()[0][0]

    def test_nothing_changes_before_the_commit(self):
        for commits in False, True:
            with self.start() as outputs:
                write(outputs, self.log, "new\n", "a")
                outputs.to_sql(pd.Series(range(9)), "orders", outputs.connect(self.database), if_exists="replace")
                self.assertEqual(Path(outputs.input(self.log)).read_text(), "old\nnew\n")
                if commits:
                    outputs.commit()
            self.assertEqual((self.log.read_text(), self.orders()), ("old\nnew\n", 9) if commits else ("old\n", 5))
            self.assertEqual(sorted(os.listdir(self.folder)), ["log.csv", "shop.db"])

    def test_two_runs_publish_their_own_drafts(self):
        for mode, texts in ("w", ["first\n", "second\n"]), ("a", ["second\nfirst\n", "second\nfirst\nsecond\n"]):
            with self.start() as first, self.start() as second:
                write(first, self.log, "first\n", mode)
                write(second, self.log, "second\n", mode)
                for outputs, text in zip([first, second], texts):
                    outputs.commit()
                    self.assertEqual(self.log.read_text(), text)

    def test_a_resumed_run_appends_only_what_is_new(self):
        for numbers, text in ([1], "1"), ([1], "1"), ([1, 1], "11"), ([2], "112"):
            with self.start("journal") as outputs:
                for number in numbers:
                    write(outputs, self.log, str(number), "a")
                    outputs.to_sql(pd.Series([number]), "orders", outputs.connect(self.database), if_exists="append")
                outputs.commit()
            self.assertEqual((self.log.read_text(), self.orders()), ("old\n" + text, 5 + len(text)))

    def test_a_resumed_run_appends_again_what_is_gone(self):
        for _ in range(2):
            self.log.write_text("other\nlines\n")
            self.reader.executescript("DELETE FROM orders")
            with self.start("journal") as outputs:
                write(outputs, self.log, "new\n", "a")
                outputs.to_sql(pd.Series([1]), "orders", outputs.connect(self.database), if_exists="append")
                outputs.commit()
            self.assertEqual((self.log.read_text(), self.orders()), ("other\nlines\nnew\n", 1))

    def test_a_folder_that_is_read_again_gains_its_files_once(self):
        table = self.folder / "table"
        for _ in range(2):
            with self.start("journal") as outputs:
                with outputs.output(table) as draft:
                    pd.DataFrame({"k": [1, 2], "x": 0}).to_parquet(draft, partition_cols=["k"])
                self.assertEqual(len(pd.read_parquet(outputs.input(table))), 2)


if __name__ == "__main__":
    unittest.main()
