"""Judge `magicpush plan | optimize | emit` with real pandas.

    judge.py --tool PATH/TO/magicpush --keep FOLDER [--part I/N] CASE_OR_FOLDER...

A case is as in testdata/cases. One that has a plan.json gives that in place of its script's plan,
and is judged before it is optimized too. For any other, the program must be the one that `emit` makes of
the script, or else give the same output with no more work.
Every plan is saved in FOLDER. Exit status 1 if any case fails.
"""

import argparse
import gc
import json
import os
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[3] / "testdata"))

from oracle import Bench, Case


def allowances(case: Case) -> list[str]:
    """The flags for optimize. A plan holds its displays as ordinary outputs."""
    words = [word for flag in case.flags for word in flag.removeprefix("--allow=").split(",")]
    return [f"--allow={word}" for word in words if word in ("labels", "order", "dtypes")]


def judge(bench: Bench, tool: str, keep: Path) -> tuple[str, str]:
    def magicpush(*args: str, given: str = "") -> str:
        done = subprocess.run(
            [tool, *args], input=given.encode(), cwd=bench.seen, capture_output=True, timeout=30, check=False
        )
        if done.returncode != 0:
            raise ValueError(f"{args[0]}: {done.stderr.decode()[:400]}")
        return done.stdout.decode()

    case = bench.case
    stem = case.name.replace("/", "-")
    plan = case.files.get("plan.json") or magicpush("plan", case.script)
    (keep / f"{stem}.json").write_text(plan, encoding="utf-8")
    optimized = magicpush("optimize", *allowances(case), "-", given=plan)
    (keep / f"{stem}.optimized.json").write_text(optimized, encoding="utf-8")
    if gaps := json.loads(plan).get("gaps"):
        return "partial", gaps[0]["why"]
    if magicpush("optimize", *allowances(case), "-", given=optimized) != optimized:
        return "UNSETTLED", "a second optimize changes the plan"

    def emitted(*args: str, given: str = "") -> str:
        # A path made from __file__ is absolute, and each run has a folder of its own.
        program = magicpush("emit", *args, given=given).replace(f"{bench.seen}/", "")
        if case.script.endswith(".ipynb"):  # the oracle runs it under the same name
            return json.dumps({"cells": [{"cell_type": "code", "source": program + "\npass"}]})
        return program

    program = emitted("-", given=optimized)
    other = emitted("-", given=plan) if "plan.json" in case.files else emitted(*allowances(case), case.script)
    for each in dict.fromkeys([program, other]):
        if how := bench.differs(each):
            return "WRONG", how
    if program != other and (more := bench.work(program) - bench.work(other)):
        return "SLOWER", f"the route through a plan does more work: {dict(more)}"
    return "whole", f"{len(json.loads(optimized).get('decisions', []))} decisions"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--tool", type=os.path.abspath, required=True)
    parser.add_argument("--keep", type=Path, required=True)
    parser.add_argument("--part", default="0/1", help="take every Nth case, from the Ith")
    parser.add_argument("cases", nargs="+", type=Path)
    args = parser.parse_args()

    gc.freeze()
    start, step = map(int, args.part.split("/"))
    paths = [file for path in args.cases for file in (sorted(path.rglob("*.txtar")) if path.is_dir() else [path])]
    tally: Counter = Counter()
    for path in paths[start::step]:
        case = Case.load(path.resolve())
        with tempfile.TemporaryDirectory() as root:
            try:
                verdict, detail = judge(Bench(case, Path(root)), args.tool, args.keep)
            except ValueError as error:
                verdict, detail = "FAILED", str(error).strip()
        tally[verdict] += 1
        print(f"{verdict:9} {case.name}: {detail}", flush=True)
    print(", ".join(f"{count} {verdict}" for verdict, count in tally.items()))
    return 0 if tally.keys() <= {"whole", "partial"} else 1


if __name__ == "__main__":
    sys.exit(main())
