"""Record what the tool prints for every case, so that `diff -r` shows what a change does to the text.

    snapshot.py TOOL OUT [CASES...]

The cases are laid out once, in OUT/../laid-out, and kept for the next snapshot.
"""

import os
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import oracle


def laid_out(path: Path, root: Path) -> tuple[oracle.Case, Path]:
    """A case, and the folder that has its script with the data that the tool sees."""
    case = oracle.Case.load(path)
    folder = root / case.name
    if not folder.exists() or folder.stat().st_mtime < path.stat().st_mtime:
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        oracle.Bench(case, folder)
    return case, folder / "0"


def snapshot(tool: Path, case: oracle.Case, folder: Path) -> str:
    def run(*args: str) -> str:
        done = subprocess.run([tool, *args], cwd=folder, capture_output=True, text=True, errors="replace", check=False)
        return done.stdout + done.stderr

    commands = ["rewrite --diff", "check", "explain", "emit"]
    parts = {command: run(*command.split(), *case.flags, case.script) for command in commands}
    parts["plan"] = run("plan", case.script)
    with tempfile.NamedTemporaryFile("w", suffix=".json") as plan:
        print(parts["plan"], file=plan, flush=True)
        parts["optimize"] = run("optimize", plan.name).replace(plan.name, "plan.json")
    return "".join(f"-- {command} --\n{text}" for command, text in parts.items())


def main() -> None:
    tool, out, *folders = (Path(arg).absolute() for arg in sys.argv[1:])
    out.mkdir(parents=True, exist_ok=True)
    paths = sorted(path for folder in folders or [Path(__file__).parent / "cases"] for path in folder.rglob("*.txtar"))
    cases = [laid_out(path, out.parent / "laid-out") for path in paths]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        for (case, _), text in zip(cases, pool.map(lambda laid: snapshot(tool, *laid), cases), strict=True):
            (out / case.name.replace("/", ".")).write_text(text)


if __name__ == "__main__":
    main()
