"""Run each script as written and as rewritten, on each state of the tables: judge.py BEFORE AFTER [PACKAGES]"""

import contextlib
import functools
import io
import os
import runpy
import sys
import warnings
from pathlib import Path

sys.path += sys.argv[3:]

import pandas as pd
import psycopg2
import sqlalchemy

FILL = """
TRUNCATE orders, accounts;
INSERT INTO accounts SELECT i, (ARRAY['gold', 'tin', 'lead'])[i % 3 + 1], 'c' || i, DATE '2020-01-01' + i, i / 3.0
FROM generate_series(0, 8) AS i;
INSERT INTO orders SELECT i, i % 11, i * 7 % 10, i / 10.0, i / 10.0, i % 2 = 0,
    (ARRAY['Oslo', 'oslo', 'Åre', 'Zug', 'bonn'])[i % 5 + 1], (ARRAY['5% :off', 'it''s', 'a\\b', '"'])[i % 4 + 1],
    (enum_range(NULL::mood))[i % 3 + 1], DATE '2023-12-20' + i, TIMESTAMP '2023-12-20' + i * INTERVAL '12 h',
    TIMESTAMPTZ '2023-12-31 00:00+00' + i * INTERVAL '1 h', to_jsonb(i), 'note'
FROM generate_series(1, 60) AS i;
"""
NULLS = """account = NULL, qty = NULL, price = NULL, total = NULL, paid = NULL, city = NULL, mood = NULL, day = NULL,
    at = NULL, zoned = NULL"""
STATES = {
    "no nulls": "",
    "some nulls": f"UPDATE orders SET {NULLS} WHERE id IN (7, 8); UPDATE accounts SET account = NULL WHERE account = 3",
    "nulls where the filters pass": f"UPDATE orders SET {NULLS} WHERE id > 12; UPDATE accounts SET score = NULL",
    "few rows pass": "DELETE FROM orders WHERE id > 3",
    "no rows": "TRUNCATE orders, accounts",
    "extremes": """UPDATE orders SET price = 'NaN', total = 'NaN', id = 2^53 + 2, zoned = '2023-07-01' WHERE id = 9;
        UPDATE orders SET at = '9999-12-31', day = '9999-12-31', extra = '"x"' WHERE id = 14""",
}
ARGUMENTS = [
    [],
    ["--city=Zug", "--least=2.5", "--since=2024-01-01 12:00+02:00"],
    ["--city=no\tsuch", "--least=nan", "--since=Jan 1 2024"],
]
loaded = 0
convert = pd.io.sql._convert_arrays_to_dataframe


def counting(data: list[object], columns: list[str], *rest: object) -> pd.DataFrame:
    global loaded
    loaded += len(data) * len(columns)
    return convert(data, columns, *rest)


def run(script: Path, arguments: list[str]) -> tuple[str, int] | Exception:
    global loaded
    loaded, sys.argv = 0, [script.name, *arguments]
    with contextlib.redirect_stdout(io.StringIO()) as out, warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            runpy.run_path(str(script), run_name="__main__")
        except Exception as error:  # noqa: BLE001
            return error
    warned = [str(warning.message) for warning in caught if warning.category is not ResourceWarning]
    return out.getvalue() + repr(warned), loaded


def main(before: Path, after: Path) -> int:
    pd.io.sql._convert_arrays_to_dataframe = counting
    sqlalchemy.create_engine = functools.cache(sqlalchemy.create_engine)  # connecting takes most of the time
    sys.path.append(str(before))
    os.chdir(before)
    faults = []
    connection = psycopg2.connect(os.environ["DSN"])
    connection.autocommit = True
    for state, change in STATES.items():
        connection.cursor().execute(FILL + change)
        connection.cursor().execute("VACUUM orders, accounts")
        for script in sorted(before.glob("*.py")):
            if script.read_text() == (after / script.name).read_text():
                continue
            for arguments in ARGUMENTS if "argparse" in script.read_text() else [[]]:
                want, got = run(script, arguments), run(after / script.name, arguments)
                is_usual = state == "no nulls" and not arguments
                if isinstance(want, Exception):
                    faults += [f"{script.name} raises as written: {want!r}"] * is_usual
                elif isinstance(got, Exception) or got[0] != want[0]:
                    faults.append(f"{script.name} {arguments}, with {state}:\n{want[0]}\nbecomes\n{got}")
                elif is_usual and got[1] >= want[1]:
                    faults.append(f"{script.name} loads {got[1]} cells, and {want[1]} as written")
    print(*faults, sep="\n")
    return bool(faults)


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]), Path(sys.argv[2])))
