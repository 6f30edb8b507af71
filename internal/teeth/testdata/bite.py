"""Have real pandas catch a mutant: bite.py MUTANT TRIALS_AS_JSON. It needs oracle.py on the path."""

import gc
import json
import os
import sys
import tempfile
from pathlib import Path

import oracle


def judge(bench: oracle.Bench, mutant: str, off: list[str]) -> tuple[str, str]:
    os.environ["SWITCHED_OFF"] = ",".join(off)
    return oracle.judge_tool(bench, mutant)


gc.freeze()  # the forked runs then collect only their own objects
mutant, trials = sys.argv[1], json.loads(sys.argv[2])
failed = False
for trial in trials:
    case = oracle.Case.load(Path(oracle.__file__).parent / "cases" / (trial["Case"] + ".txtar"))
    case.files.pop("reference.py", None)  # only the output counts here
    with tempfile.TemporaryDirectory() as folder:
        bench, bait = oracle.Bench(case, Path(folder)), trial["Bait"] or []
        on, off = judge(bench, mutant, bait), judge(bench, mutant, [*bait, trial["Condition"]])
    if on[0] == "ok" and off[0] == "WRONG":
        print(f"without {trial['Condition']}, {case.name} {off[1]}", flush=True)
    else:
        print(f"NOT CAUGHT: {case.name} is {on} with {trial['Condition']}, and {off} without", flush=True)
        failed = True
sys.exit(failed)
