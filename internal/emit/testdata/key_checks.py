"""Checks that the key of a stage changes with all that the stage can read. Run it from internal/emit."""

import datetime
import os
import sys
import tempfile
import time
import types
import unittest
from pathlib import Path
from unittest import mock

sys.path.insert(0, os.getcwd())

import pandas as pd
from runtime.engine import Engine
from runtime.fingerprints import Untraceable, context_key, file_state, fingerprint

IMPORTS = "import datetime, decimal, math, os, pathlib, random, re, sys, time\nimport numpy as np, pandas as pd\n"


def function(source):
    scope = {"__name__": "__main__"}
    exec(IMPORTS + source, scope)  # noqa: S102
    return scope["f"]


class Keys(unittest.TestCase):
    def key(self, source):
        return fingerprint(function(source))

    def test_a_key_follows_what_a_function_uses(self):
        source = "WORDS = {'a', 'b'}\nOTHER = 1\ndef g(x, n=2): return g(x) in WORDS\nf = lambda x: g(x) + 5\n"
        self.assertEqual(self.key(source), self.key("\n\n" + source.replace("OTHER = 1", "OTHER = 2")))
        for old, new in ("'b'", "'c'"), ("n=2", "n=3"), ("+ 5", "+ 6"), ("+ 5", "- 5"), (" in ", " not in "):
            self.assertNotEqual(self.key(source), self.key(source.replace(old, new)), new)

    def test_a_key_follows_values_dtypes_and_labels(self):
        values = pd.Series([1, 2])
        tables = [
            values,
            values + 1,
            values.astype(float),
            values.set_axis([1, 0]),
            values.astype(object),
            values.map(str),
        ]
        self.assertEqual(len(set(map(fingerprint, tables))), len(tables))
        self.assertEqual(fingerprint(values), fingerprint(values.copy()))

    def test_a_key_follows_arguments_and_the_environment(self):
        for source in [
            "f = lambda x: x * int(sys.argv[1])",
            "from sys import argv\nf = lambda x: [argv[1] for _ in x]",
            "def f(x, rate=os.environ): return rate['RATE']",
            "class Rates:\n    def get(self): return os.environ['RATE']\nf = Rates().get",
        ]:
            keys = []
            for rate in "2", "2", "3":
                with mock.patch("sys.argv", ["script", rate]), mock.patch.dict(os.environ, RATE=rate):
                    keys.append(self.key(source))
            self.assertEqual([keys[0] == keys[1], keys[1] == keys[2]], [True, False], source)

    def test_a_key_follows_the_values_in_the_users_modules(self):
        module = types.ModuleType("rates")
        module.__file__ = "rates.py"
        exec("def convert(x): return x * RATE", vars(module))  # noqa: S102
        self.enterContext(mock.patch.dict(sys.modules, rates=module))
        for source in "import rates\nf = lambda x: rates.convert(x)", "from rates import convert as f":
            module.RATE = 2
            before = self.key(source)
            module.RATE = 3
            self.assertNotEqual(before, self.key(source))

    def test_a_key_follows_the_time_zone_and_the_day(self):
        before = context_key()
        with mock.patch.dict(os.environ, TZ="Pacific/Apia"):
            self.assertNotEqual(before, context_key())
        with mock.patch.dict(os.environ, SSH_TTY="another"):
            self.assertEqual(before, context_key())
        for call, dated in [
            ("pd.to_datetime(x)", True),
            ("pd.to_datetime(x, format='mixed')", True),
            ("pd.Timestamp(x)", True),
            ("pd.to_datetime(x, format='%Y') > pd.Timestamp('2020')", False),
        ]:
            before = self.key("f = lambda x: " + call)
            with mock.patch("runtime.fingerprints.datetime") as clock:
                clock.date.today.return_value = datetime.date(2000, 1, 1)
                self.assertEqual(dated, before != self.key("f = lambda x: " + call), call)

    def test_what_may_read_the_world_has_no_key(self):
        for source in [
            "f = lambda x: time.time()",
            "f = lambda x: datetime.date.today()",
            "clock = datetime.datetime.now\nf = lambda x: clock()",
            "f = lambda x: np.datetime64('now')",
            "f = lambda x: open('rates.txt')",
            "f = lambda x: pd.read_csv('rates.csv')",
            "RATES = pathlib.Path('rates.txt')\nf = lambda x: RATES.stat()",
            "f = lambda x: os.path.getsize(x)",
            "f = lambda x: os.getenv('RATE')",
            "rng = np.random.default_rng(0)\nf = lambda x: rng.normal()",
            "from random import randint\nf = lambda x: randint(0, x)",
            "def f(x):\n    from time import time\n    return time()",
            "f = lambda x: getattr(datetime.date, x)()",
            "def g(module): return module.time()\nf = lambda x: g(time)",
        ]:
            self.assertRaises(Untraceable, self.key, source)
        engine = Engine(None, mock.Mock(), 1, 1000, quiet=True)
        self.assertNotEqual(engine.key(time.time), engine.key(time.time))

    def test_plain_calculations_have_a_key(self):
        for source in [
            "WORD = re.compile('a+').search\nf = lambda x: WORD(x.id) and math.sqrt(x.input) + np.log(len(x))",
            "f = lambda x: os.path.join(str(decimal.Decimal(x)), pd.NA if pd.isna(x) else 'a')",
            "STOP = {'now', 'then'}\ndef f(x):\n    import json\n    return json.loads(x) in STOP",
            "import dataclasses\n@dataclasses.dataclass\nclass Rate:\n    n: int = 1\nRATE = Rate()\nf = lambda: RATE.n",
        ]:
            self.assertEqual(self.key(source), self.key(source))

    def test_a_file_cannot_pass_for_the_one_that_it_replaces(self):
        path = Path(self.enterContext(tempfile.TemporaryDirectory()), "in.csv")
        states = []
        for text in "100", "999":
            time.sleep(0.05)  # the file system's clock ticks
            path.write_text(text)
            os.utime(path, (0, 0))
            states.append(file_state(path))
        self.assertNotEqual(*states)
        self.assertEqual(states[1], file_state(path))


if __name__ == "__main__":
    unittest.main()
