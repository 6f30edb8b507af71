"""Run each job in a folder under `magicpush run` in a Dask mode, compare its output, and list what ran on Dask."""

import argparse
import json
import os
import re
import shutil
import sys
from contextlib import ExitStack
from pathlib import Path
from subprocess import CalledProcessError
from tempfile import TemporaryDirectory

from measure_jobs import QUIET, STAMP, call, content, data_of, postgres, run

# Only the harness of the original prints a digest of each figure.
FIGURE = re.compile(rb"(?m)^figure [0-9a-f]{64}\n")
# And it leaves out the place and the line of a warning.
WARNING = re.compile(rb"(?m)^.*:\d+: (\w+Warning: (?:.*\n)+?)  .*\n")


def differences(folder: Path, args: argparse.Namespace) -> list[str]:
    job = json.loads((folder / "job.json").read_bytes())
    with TemporaryDirectory() as scratch, ExitStack() as stack:
        root, env = Path(scratch), os.environ | QUIET | (stack.enter_context(postgres()) if job["postgres"] else {})
        form = shutil.copytree(folder, root / "job", ignore=shutil.ignore_patterns("reference", "generate.py"))
        shutil.copytree(data_of(folder, job, args.cache, root, env), form, dirs_exist_ok=True)
        _, expected = run(form, job, env)
        work = shutil.copytree(form, root / "work")
        if job["postgres"]:
            call(args.tool, "schema", "--connect", cwd=work, env=env)
        before = {path: path.stat().st_mtime_ns for path in work.rglob("*")}
        options = [f"--mode={args.mode}", f"--python={sys.executable}"]
        options += [f"--workdir={root / 'stages'}"] * (args.mode == "batch")
        env |= {"PYTHONDONTWRITEBYTECODE": "1"}
        done = call(args.tool, "run", *options, job["run"][0], "--", *job["run"][1:], cwd=work, env=env)
        written = [path for path in work.rglob("*") if path.is_file() and before.get(path) != path.stat().st_mtime_ns]
        got = {str(path.relative_to(work)): content(path) for path in written}
    progress = re.compile(rb"(?m)^(?:stage \d+, |lines? \d+|%s:).*\n" % re.escape(job["run"][0].encode()))
    print(*("    " + line.decode() for line in progress.findall(done.stderr)), sep="", end="")
    printed = {"stdout": done.stdout, "stderr": WARNING.sub(rb"\1", progress.sub(b"", done.stderr))}
    got |= {name: STAMP.sub(b"TIME", text) for name, text in printed.items()}
    assert isinstance(expected["stdout"], bytes)
    expected["stdout"] = FIGURE.sub(b"", expected["stdout"])
    return [name for name in expected | got if expected.get(name) != got.get(name)]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tool", required=True, metavar="BIN", type=lambda t: Path(shutil.which(t) or t).absolute())
    parser.add_argument("folder", type=Path)
    parser.add_argument("--mode", choices=["batch", "distributed"], default="batch")
    parser.add_argument("--only", nargs="+", metavar="NAME")
    parser.add_argument("--cache", type=Path, metavar="DIR", help="keep the generated data there")
    args = parser.parse_args()
    names, same = args.only or sorted(path.parent.name for path in args.folder.glob("*/job.json")), 0
    for name in names:
        print(name, flush=True)
        try:
            if wrong := differences(args.folder / name, args):
                print(f"DIFFERS {name}: {', '.join(wrong)}")
            same += not wrong
        except CalledProcessError as error:
            print(f"FAILS {name}: {error}\n{error.stderr.decode(errors='replace')[-1500:]}")
    print(f"{same} of {len(names)} jobs give their output in {args.mode} mode")
    return int(same < len(names) or not names)


if __name__ == "__main__":
    sys.exit(main())
