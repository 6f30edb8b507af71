"""Compare what `magicpush check` estimates for each job in a folder with what `magicpush profile` measures.

A job agrees if its slowest step has a fix or a reason, and its top finding saves time in one of its three slowest steps.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from measure_jobs import QUIET, call, data_of, postgres

IMPACTS = ["high", "low", "advice"]


def reports(folder: Path, args: argparse.Namespace) -> dict[str, Any]:
    job = json.loads((folder / "job.json").read_bytes())
    with TemporaryDirectory() as scratch, ExitStack() as stack:
        root, env = Path(scratch), os.environ | QUIET | (stack.enter_context(postgres()) if job["postgres"] else {})
        work = shutil.copytree(folder, root / "job", ignore=shutil.ignore_patterns("reference", "generate.py"))
        shutil.copytree(data_of(folder, job, args.cache, root, env), work, dirs_exist_ok=True)
        profile = ["profile", "--format=json", f"--python={sys.executable}"]
        if job["postgres"]:
            call(args.tool, "schema", "--connect", f"--python={sys.executable}", cwd=work, env=env)
            profile.append("--unconfined")  # to reach the server that was started above
        script, *arguments = job["run"]
        steps = json.loads(call(args.tool, *profile, script, "--", *arguments, cwd=work, env=env).stdout)["steps"]
        check = call(args.tool, "check", "--format=json", "--fail-on=never", ".", cwd=work, env=env)
    return {"steps": steps, "findings": json.loads(check.stdout)["findings"]}


def is_within(place: dict[str, Any], step: dict[str, Any]) -> bool:
    is_same_file = Path(place["path"]) == Path(step["path"]) and place.get("cell") == step.get("cell")
    return is_same_file and bool(step["line"] <= place["line"] <= step["end_line"])


def judge(name: str, steps: list[dict[str, Any]], findings: list[dict[str, Any]]) -> bool:
    answer = "fix" if steps[0]["findings"] else "reason" if steps[0]["reasons"] else "NOTHING"
    print(f"{name:18}{steps[0]['share']:8.0%}  {answer:8}", end="")
    if not findings:
        print("NO FINDING")
        return False
    top = min(findings, key=lambda f: (IMPACTS.index(f["impact"]), -f["share"]))
    # Only the step in which the finding expects to save most counts.
    rank, step = next(((i, s) for i, s in enumerate(steps, 1) if is_within(top["steps"][0], s)), (0, None))
    measured = f"{rank:6}{step['share']:10.0%}" if step else f"{'>' + str(len(steps)):>6}"
    print(f"{top['code']:21}{top['impact']:7}{top['share']:6.0%}{measured}", flush=True)
    return answer != "NOTHING" and 1 <= rank <= 3


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tool", required=True, metavar="BIN", type=lambda t: Path(shutil.which(t) or t).absolute())
    parser.add_argument("folder", type=Path)
    parser.add_argument("--only", nargs="+", metavar="NAME")
    parser.add_argument("--json", type=Path, metavar="FILE", help="write the steps and findings there")
    parser.add_argument("--cache", type=Path, metavar="DIR", help="keep the generated data there")
    args = parser.parse_args()
    names = args.only or sorted(path.parent.name for path in args.folder.glob("*/job.json"))
    found, agreeing = {}, 0
    print(f"{'job':18}{'slowest':>8}  {'has a':8}{'top finding':21}{'impact':7}{'saves':>6}{'rank':>6}{'its step':>10}")
    for name in names:
        try:
            found[name] = reports(args.folder / name, args)
        except subprocess.CalledProcessError as error:
            print(f"{name:18}FAILS: {error.stderr.decode(errors='replace')[-1500:]}")
            continue
        agreeing += judge(name, **found[name])
    if args.json:
        args.json.write_text(json.dumps(found, indent=1) + "\n")
    print(f"{agreeing} of {len(names)} jobs agree")
    return 0 if agreeing == len(names) else 1


if __name__ == "__main__":
    sys.exit(main())
