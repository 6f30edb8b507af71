"""Run a file of ../sql on DuckDB, with the same Python functions: sql_duckdb.py FILE [THREADS], in the data folder."""

import re
import runpy
import sys
from pathlib import Path

import duckdb

FUNCTION = re.compile(r"create function (\w+)\((.*)\) returns (\w+)\n.*;")

if __name__ == "__main__":
    text, connection = Path(sys.argv[1]).read_text(), duckdb.connect()
    for threads in sys.argv[2:]:
        connection.execute(f"SET threads = {threads}")
    for file in Path().glob("*.csv"):  # a view would have DuckDB guess the types twice
        text = re.sub(rf"\b(from|join) {file.stem}\b", rf"\1 '{file}' as {file.stem}", text)
    for file in Path().glob("*.parquet"):
        if re.search(rf"\b(from|join|,) ?{file.stem}\b|, {file.stem}\b", text):
            connection.execute(f"CREATE VIEW {file.stem} AS FROM '{file}'")
    functions = runpy.run_path("udfs.py")
    for name, takes, returns in FUNCTION.findall(text):
        connection.create_function(name, functions[name], takes.split(", "), returns, null_handling="special")
    connection.execute(FUNCTION.sub("", text))
