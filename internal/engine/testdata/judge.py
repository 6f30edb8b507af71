#!/usr/bin/env python3
"""Judge the programs that magicpush emits against their scripts, with real pandas and Dask.

    judge.py --tool bin/magicpush testdata/cases     cases in the format of testdata/cases/README.md
    judge.py --tool bin/magicpush tpch pipelines     the workloads of bench/, on small data; or one, as tpch/q03

The forms `pandas` and `central` must give the same bytes. The forms on Dask must give the same text,
but for the last digits of floats, from tables cut into several partitions. A refusal is counted, and
is a failure for a workload. `distributed` uses one scheduler and two worker processes on loopback.

The form `script` makes the script no whole plan, runs it in batch mode and wants the same bytes. Its verdict says
whether a region ran on Dask, or only calls, or nothing.
"""

import argparse
import base64
import contextlib
import gzip
import json
import math
import os
import re
import sqlite3
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parents[3]
sys.path.insert(0, str(ROOT / "testdata"))

import pyarrow.parquet as pq

import oracle

FORMS = ["pandas", "central", "threads", "distributed", "batch", "script"]
SIZES = {"tpch": "0.01", "pipelines": "3000"}
FLOAT = re.compile(r"(-?\d+\.\d+(?:e[-+]?\d+)?)")
CLUSTER = """
import logging, sys
from distributed import LocalCluster
with LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None,
                  scheduler_kwargs={"dashboard_address": "127.0.0.1:0", "dashboard": False},
                  silence_logs=logging.CRITICAL) as cluster:
    print(cluster.scheduler_address, flush=True)
    sys.stdin.read()
"""
GAP = "\ntry:\n    pass\nexcept OSError:\n    pass\n"
# Stands in for Python, and keeps what the launcher is given.
CAPTURE = '#!/bin/sh\ncp "$3" "$(dirname "$0")"\n'
LAUNCH = """
import os, runpy, sys
os.dup2(os.open({progress!r}, os.O_WRONLY | os.O_CREAT | os.O_APPEND), 2)
sys.argv[1:] = {launch!r}, sys.argv[0]
try:
    runpy.run_path({launcher!r})
finally:
    vars(sys.modules["__main__"]).clear()
"""
digest = oracle.content


def content(path: Path) -> str:
    if path.suffix in (".csv", ".tsv", ".json", ".txt", ".gz"):
        data = path.read_bytes()
        return (gzip.decompress(data) if path.suffix == ".gz" else data).decode("latin-1")
    if path.suffix == ".db":
        with contextlib.closing(sqlite3.connect(path)) as database:
            return "\n".join(database.iterdump())
    return digest(path)


oracle.content = content


def rounded_like(expected: str, found: str) -> str:
    """The expected text if the found one differs only in the rounding of its floats."""
    a, b = FLOAT.split(expected), FLOAT.split(found)
    close = (math.isclose(float(x), float(y), rel_tol=1e-9, abs_tol=1e-12) for x, y in zip(a[1::2], b[1::2]))
    return expected if a[::2] == b[::2] and all(close) else found


@contextlib.contextmanager
def cluster() -> Iterator[str]:
    command = [sys.executable, "-c", CLUSTER]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        yield process.stdout.readline().strip()


def workloads(name: str, root: Path) -> Iterator[tuple[oracle.Case, list[Path]]]:
    suite, _, only = name.partition("/")
    source, folder = ROOT / "bench/workloads" / suite, root / suite
    if not folder.exists():
        subprocess.run([sys.executable, source / "generate.py", SIZES[suite], folder], check=True, capture_output=True)
        for path in folder.glob("*.parquet"):
            table = pq.read_table(path)
            pq.write_table(table, path, row_group_size=max(len(table) // 6, 30))
    for script in sorted(source.glob(f"{only or '*'}.py")):
        if script.stem != "generate":
            (folder / "script.py").write_text(script.read_text())
            yield oracle.Case(f"{suite}/{script.stem}", [], {"script.py": script.read_text()}), [folder]


def cases(names: list[str], root: Path) -> Iterator[tuple[oracle.Case, list[Path]]]:
    for name in names:
        if name.partition("/")[0] in SIZES:
            yield from workloads(name, root)
            continue
        for path in sorted(Path(name).rglob("*.txtar")) if Path(name).is_dir() else [Path(name)]:
            case = oracle.Case.load(path.resolve())
            with tempfile.TemporaryDirectory() as folder:
                yield case, oracle.Bench(case, Path(folder)).inputs


def partition_size(folder: Path, args: argparse.Namespace) -> str:
    sizes = [path.stat().st_size for path in folder.rglob("*") if path.suffix not in (".py", ".ipynb")]
    return f"--partition-size={max(max(sizes, default=0) // args.pieces, 64)}"


def judge_as_written(case: oracle.Case, inputs: list[Path], args: argparse.Namespace) -> tuple[str, str]:
    if not case.script.endswith(".py"):
        return "skipped", ""
    source, script = case.files[case.script], inputs[0] / case.script
    with tempfile.TemporaryDirectory() as scratch:
        python, launch, progress = (Path(scratch, name) for name in ("python", "launch.json", "progress"))
        python.write_text(CAPTURE)
        python.chmod(0o700)
        script.write_bytes((source + GAP).encode())
        options = ["--mode=batch", f"--python={python}", f"--workdir={scratch}", partition_size(inputs[0], args)]
        done = subprocess.run(
            [args.tool, "run", *options, *case.flags, case.script], cwd=inputs[0], capture_output=True, check=False
        )
        script.write_bytes(source.encode())
        if done.returncode:
            return "CRASH", done.stderr.decode().strip()
        # Each run has a copy of the folder, in which the rewritten modules have other paths.
        modules = json.loads(launch.read_text())["Modules"]
        beside = {os.path.relpath(p, inputs[0].resolve()): base64.b64decode(c).decode() for p, c in modules.items()}
        launcher = str(ROOT / "internal/engine/launcher.py")
        program = LAUNCH.format(progress=str(progress), launch=str(launch), launcher=launcher)
        for seed, folder in enumerate(inputs[: args.seeds]):
            original = oracle.run(folder, case.script, source)
            if original.error:
                continue
            if how := oracle.difference(original, oracle.run(folder, case.script, program, beside=beside)):
                return "WRONG", f"{how} (seed {seed})"
        said = progress.read_text() if progress.exists() else ""
    declined = "; ".join(dict.fromkeys(re.findall(r".* runs in pandas, since .*", said)))
    return "region" if "region ran on Dask" in said else "calls" if "pandas takes" in said else "pandas", declined


def judge(case: oracle.Case, inputs: list[Path], form: str, args: argparse.Namespace) -> tuple[str, str]:
    if form == "script":
        return judge_as_written(case, inputs, args)
    on_dask = form not in ("pandas", "central")
    verb = ["rewrite"] if form == "central" else ["emit", "--engine", "dask" if on_dask else "pandas"]
    command = [args.tool, *verb, *case.flags, case.script]
    done = subprocess.run(command, cwd=inputs[0], capture_output=True, text=True, timeout=60, check=False)
    if done.returncode:
        refused = re.match(r"script\.\w+:(cell \d+:)?\d+:\d+: cannot be emitted: .", done.stderr)
        return "refused" if refused and case.name.partition("/")[0] not in SIZES else "CRASH", done.stderr.strip()
    options = ["--quiet", partition_size(inputs[0], args)]
    # A path from __file__ is absolute in the program, and each run has a copy of the folder.
    program = done.stdout.replace(str(inputs[0].resolve()), ".")
    script = case.script if form == "central" else "script.py"
    for seed, folder in enumerate(inputs[: args.seeds]):
        original = oracle.run(folder, case.script, case.files[case.script])
        if original.error:
            continue
        with tempfile.TemporaryDirectory() as workdir:
            mode = [
                f"--mode={form}",
                f"--workdir={workdir}",
                *([f"--scheduler={args.scheduler}"] * (form == "distributed")),
            ]
            emitted = oracle.run(folder, script, program, args=options + mode if on_dask else [])
        if on_dask:
            emitted.printed = rounded_like(original.printed, emitted.printed)
            emitted.files = {
                name: rounded_like(original.files.get(name, ""), text) for name, text in emitted.files.items()
            }
        if how := oracle.difference(original, emitted):
            return "WRONG", f"{how} (seed {seed})"
    return "ok", ""


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--tool", type=lambda path: Path(path).absolute(), required=True)
    parser.add_argument("--forms", type=lambda text: text.split(","), default=FORMS, help=",".join(FORMS))
    parser.add_argument("--seeds", type=int, default=4, help="the data sets to try of each case")
    parser.add_argument("--pieces", type=int, default=4, help="about how many partitions the largest input gets")
    parser.add_argument("--no-refusals", action="store_true", help="fail if a case is refused")
    parser.add_argument("-v", "--verbose", action="store_true", help="list refusals and passing cases too")
    parser.add_argument("cases", nargs="+")
    args = parser.parse_args()
    if set(args.forms) - {"pandas", "central"}:
        import dask.dataframe  # noqa: F401  (imported once here, not in every forked run)
        import pyarrow.dataset  # noqa: F401
    if "distributed" in args.forms:
        import distributed  # noqa: F401

    tally = {form: Counter() for form in args.forms}
    with tempfile.TemporaryDirectory() as root, contextlib.ExitStack() as stack:
        args.scheduler = stack.enter_context(cluster()) if "distributed" in args.forms else None
        for case, inputs in cases(args.cases, Path(root)):
            for form in args.forms:
                verdict, detail = judge(case, inputs, form, args)
                verdict = verdict.upper() if verdict == "refused" and args.no_refusals else verdict
                tally[form][verdict] += 1
                if args.verbose or verdict.isupper():
                    print(f"{verdict:8} {form:11} {case.name}: {detail}", flush=True)
    for form, counts in tally.items():
        print(f"{form}: " + ", ".join(f"{count} {verdict}" for verdict, count in sorted(counts.items())))
    return int(any(not counts or any(map(str.isupper, counts)) for counts in tally.values()))


if __name__ == "__main__":
    sys.exit(main())
