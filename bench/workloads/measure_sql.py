"""Time the SQL workloads, and check their values against DuckDB's.

    measure_sql.py tpch DATADIR    beside our rewrites of the pandas scripts, on the same engine
    measure_sql.py udfs DATADIR    beside DuckDB with the same Python functions

For pandas, polars and DuckDB the clocks start after the imports. DuckDB's include its planning, and ours leave out
`magicpush emit`, whose time is printed apart. For distributed and batch they time all of `magicpush run`.
The minimum of the runs counts, and DATADIR is only read.
"""

import argparse
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import geometric_mean

from measure import CHILD, HERE, PANDAS, same_values

ENGINES = ["pandas", "polars", "distributed", "batch"]
Clocks = dict[str, float]


def timed(imports: str, *argv: str | Path) -> Clocks:
    done = subprocess.run([sys.executable, "-B", "-c", CHILD.format(imports=imports), *argv], stdout=-1, check=True)
    return dict(json.loads(done.stdout.splitlines()[-1]))


def ours(tool: Path, source: str, engine: str) -> Clocks:
    if engine in ("pandas", "polars"):
        program = Path(f"{source}.{engine}.py")
        if not program.exists():
            start = time.perf_counter()
            subprocess.run([tool, "emit", "--engine", engine, source, "-o", program], check=True)
            print(f"{source} is planned in {time.perf_counter() - start:.2f}")
        return timed(PANDAS + ", polars" * (engine == "polars"), program)
    shutil.rmtree(".magicpush", ignore_errors=True)
    start, used = time.perf_counter(), sum(os.times()[2:4])
    subprocess.run([tool, "run", "-q", "--python", sys.executable, "--mode", engine, source], check=True)
    return {"wall": time.perf_counter() - start, "cpu": sum(os.times()[2:4]) - used}


def written() -> bytes:
    data = Path("out.csv").read_bytes()
    Path("out.csv").unlink()
    return data.partition(b"\n")[2]  # DuckDB names an unnamed column otherwise


def least(runs: list[Clocks]) -> Clocks:
    return {clock: max(min(run[clock] for run in runs), 0.001) for clock in ("wall", "cpu")}


def measure(args: argparse.Namespace, name: str, ratios: dict[str, list[Clocks]]) -> bool:
    query, duckdb, equal = f"{name}.sql", HERE / "peers/sql_duckdb.py", True
    copy = r"copy (\1) to 'out.csv' (format csv, header);"
    Path(query).write_text(re.sub(r"(?ms)^(select .*?);", copy, (HERE / "sql" / query).read_text()))
    # On several threads, DuckDB's two sums in Q15 round differently and so match no row.
    theirs = [timed(f"duckdb, {PANDAS}", duckdb, query, *["1"] * (args.suite == "tpch"))]
    expected = written()
    if args.suite == "tpch":
        shutil.copy(HERE / "tpch" / f"{name}.py", ".")
    else:
        theirs += [timed(f"duckdb, {PANDAS}", duckdb, query) for _ in range(args.runs - 1)]
    for engine in args.engines:
        runs, scripts = [], []
        for _ in range(args.runs):
            runs.append(ours(args.tool, query, engine))
            if not same_values(expected, written()):
                equal = False
                print("DIFFERS", name, engine)
            if args.suite == "tpch" and not args.values_only:
                scripts.append(ours(args.tool, f"{name}.py", engine))
        own, other = least(runs), least(scripts or theirs)
        ratios.setdefault(engine, []).append({clock: own[clock] / other[clock] for clock in own})
        print(f"{name:8} {engine:12}", *(f"{clock} {own[clock]:.2f} / {other[clock]:.2f}" for clock in own), flush=True)
    return equal


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("suite", choices=["tpch", "udfs"])
    parser.add_argument("data", type=Path)
    parser.add_argument("--tool", type=lambda text: Path(text).absolute(), default=HERE.parents[1] / "bin/magicpush")
    parser.add_argument("--engines", nargs="+", choices=ENGINES, default=ENGINES[:2])
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--only", nargs="+")
    parser.add_argument("--values-only", action="store_true", help="run no pandas script")
    args = parser.parse_args()
    names = [file.stem for file in sorted(HERE.glob("sql/*.sql")) if (file.stem[0] == "q") == (args.suite == "tpch")]
    other = "the pandas script" if args.suite == "tpch" and not args.values_only else "DuckDB"
    ratios: dict[str, list[Clocks]] = {}
    print(f"seconds of SQL / of {other}")
    with tempfile.TemporaryDirectory() as folder:
        for file in args.data.absolute().iterdir():
            if file.suffix in (".csv", ".parquet") and file.stem != "out":
                Path(folder, file.name).symlink_to(file)
        shutil.copy(HERE / "sql/udfs.py", folder)
        os.chdir(folder)
        equal = [measure(args, name, ratios) for name in args.only or names]
        os.chdir(HERE)
    for engine, rows in ratios.items():
        means = (f"{clock} {geometric_mean(row[clock] for row in rows):.2f}" for clock in rows[0])
        print(f"SQL / {other}, {engine}: geometric mean", *means)
    sys.exit(0 if all(equal) else "Some values differ from DuckDB's.")


if __name__ == "__main__":
    main()
