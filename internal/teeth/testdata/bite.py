"""Have real pandas catch a mutant: bite.py MUTANT < TRIALS_AS_JSON. It needs oracle.py on the path."""

import gc
import json
import os
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import oracle


def judge(bench: oracle.Bench, mutant: str, *off: str) -> tuple[str, str]:
    os.environ["SWITCHED_OFF"] = "\n".join(off)
    return oracle.judge_tool(bench, mutant, None)


def failures(mutant: str, name: str, trials: list[dict[str, str]]) -> Iterator[str]:
    case = oracle.Case.load(Path(oracle.__file__).parent / "cases" / f"{name}.txtar")
    case.files.pop("reference.py", None)  # only the output counts here
    with tempfile.TemporaryDirectory() as folder:
        bench = oracle.Bench(case, Path(folder))
        for bait in {trial["Bait"] for trial in trials}:
            verdict, how = judge(bench, mutant, bait)
            if verdict != "ok":
                yield f"{name} is {verdict} with every check in place: {how}"
        for trial in trials:
            verdict, how = judge(bench, mutant, trial["Bait"], trial["Switch"])
            if verdict != "WRONG":
                yield f"{name} is {verdict}, and not WRONG, without `{trial['Switch']}` {how}"


def main() -> None:
    gc.freeze()  # the forked runs then collect only their own objects
    by_case = defaultdict(list)
    for trial in json.load(sys.stdin):
        by_case[trial["Case"]].append(trial)
    found = [failure for name, trials in by_case.items() for failure in failures(sys.argv[1], name, trials)]
    sys.exit("\n".join(found) or None)


main()
