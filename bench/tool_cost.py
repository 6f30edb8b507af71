"""What magicpush itself costs, in time and memory. The memory figures need Linux."""

import contextlib
import math
import re
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from statistics import mean, median

from suites import Suite, emptied

TESTDATA = Path(__file__).resolve().parent.parent / "testdata"
sys.path.append(str(TESTDATA))

import oracle

SMALLEST_TREE = 400
USUAL_STEPS, MANY_STEPS = 60, 600


@dataclass
class Command:
    argv: list[str | Path]
    folder: Path | None = None
    statuses: tuple[int, ...] = (0,)

    def seconds(self) -> float:
        start = time.perf_counter()
        done = subprocess.run(self.argv, cwd=self.folder, capture_output=True, check=False)
        spent = time.perf_counter() - start
        if done.returncode not in self.statuses:
            sys.exit(f"{self.argv} exits with {done.returncode}: {done.stderr.decode()[-500:]}")
        return spent

    def peak_mb(self) -> float:
        """The sum of each process's peak, so Z3 counts. getrusage would give only the largest."""
        peaks: dict[str, int] = {}

        def sample(pid: str) -> None:
            with contextlib.suppress(OSError):  # it has just ended
                if peak := re.search(r"VmHWM:\s*(\d+)", Path("/proc", pid, "status").read_text()):
                    peaks[pid] = int(peak[1])
                for children in Path("/proc", pid, "task").glob("*/children"):
                    for child in children.read_text().split():
                        sample(child)

        with subprocess.Popen(self.argv, cwd=self.folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as run:
            while run.poll() is None:
                sample(str(run.pid))
        return sum(peaks.values()) / 1024 or math.nan


def fastest(commands: dict[str, Command], runs: int) -> dict[str, float]:
    rounds = [{name: command.seconds() for name, command in commands.items()} for _ in range(runs)]
    return {name: min(times[name] for times in rounds) for name in commands}


def largest_mb(commands: dict[str, Command], runs: int) -> dict[str, float]:
    """The maximum, because sampling can only miss a peak."""
    return {name: max(command.peak_mb() for _ in range(runs)) for name, command in commands.items()}


def fold_commands(tool: Path, root: Path) -> dict[str, Command]:
    commands = {}
    for path in sorted((TESTDATA / "cases/folds").glob("*.txtar")):
        case = oracle.Case.load(path)
        inputs = oracle.Bench(case, emptied(root / path.stem)).seen
        commands[case.name] = Command([tool, "rewrite", *case.flags, case.script], inputs)
    return commands


def speed(tool: Path, tpch: Suite, runs: int) -> dict[str, dict[str, float]]:
    queries = {script.stem: Command([tool, "rewrite", script.name], tpch.folder) for script in tpch.scripts}
    with tempfile.TemporaryDirectory() as root:
        folds = fold_commands(tool, Path(root))
        commands = {"import pandas": Command([sys.executable, "-c", "import pandas"])} | queries | folds
        seconds = fastest(commands, runs)
        memory = largest_mb(commands, runs)
    share = {name: spent / seconds["import pandas"] for name, spent in seconds.items()}

    print(f"{'':32}{'ms':>7}{'/ import':>10}{'peak MB':>9}")
    for name in commands:
        print(f"{name:32}{seconds[name] * 1000:7.0f}{share[name]:10.2f}{memory[name]:9.0f}")
    for title, average, names in ("TPC-H, mean", mean, queries), ("folds, median", median, folds):
        if names:
            typical, most = average(share[n] for n in names), max(memory[n] for n in names)
            print(f"{title}: {typical:.2f} of the import's time; at most {most:.0f} MB with Z3")
    return {"seconds": seconds, "peak_mb": memory}


def long_script(steps: int) -> str:
    """Blocks of six steps. Each block's filter can pass all that is above it, so the work could grow as a square."""
    lines = [
        "import pandas as pd",
        'df = pd.read_csv("facts.csv")',
        'lookup = pd.read_csv("lookup.csv")',
    ]
    for i in range(steps // 6):
        lines += [
            f'df["scaled{i}"] = df["amount"] * {i + 2}',
            f'df["band{i}"] = df["scaled{i}"].apply(lambda v: "high" if v > {i + 100} else "low")',
            f'df = df.merge(lookup.rename(columns={{"label": "label{i}"}}), on="key")',
            f'df["code{i}"] = df["label{i}"].str.upper()',
            f'df = df.drop(columns=["label{i}"])',
            f'df = df[df["score"] != {i}]',
        ]
    return "\n".join([*lines, 'df.to_csv("out.csv", index=False)', ""])


def scaling(tool: Path, out: Path, runs: int) -> dict[str, dict[str, float]]:
    folder = emptied(out / "work" / "scaling")
    (folder / "facts.csv").write_text("key,amount,score\n1,2.5,7\n2,80.5,900\n")
    (folder / "lookup.csv").write_text("key,label\n1,a\n2,b\n")
    commands = {}
    for steps in USUAL_STEPS, MANY_STEPS:
        (script := folder / f"steps{steps}.py").write_text(long_script(steps))
        commands[f"{steps} steps"] = command = Command([tool, "rewrite", script.name], folder)
        # A tool that gave up on the long script would look fast.
        if subprocess.check_output(command.argv, cwd=folder) == script.read_bytes():
            sys.exit(f"{script} was not rewritten")
    seconds, memory = fastest(commands, runs), largest_mb(commands, runs)
    for name in commands:
        print(f"{name:10}{seconds[name] * 1000:8.0f} ms{memory[name]:6.0f} MB")
    usual, many = commands
    print(f"{many} / {usual}: time {seconds[many] / seconds[usual]:.1f}, memory {memory[many] / memory[usual]:.1f}")
    return {"seconds": seconds, "peak_mb": memory}


def check(tool: Path, tree: Path, runs: int) -> dict[str, float]:
    """Both run on a copy of the .py files, so that no .gitignore above the tree can hide them from ours."""
    with tempfile.TemporaryDirectory() as root:
        files = [file for file in tree.rglob("*.py") if file.is_file()]
        if len(files) < SMALLEST_TREE:
            sys.exit(f"{tree} has {len(files)} Python files, and the comparison needs {SMALLEST_TREE}")
        for file in files:
            (copy := Path(root, file.relative_to(tree))).parent.mkdir(parents=True, exist_ok=True)
            copy.write_bytes(file.read_bytes())
        commands = {
            # 1 means findings, and 2 that some file does not parse, which stops neither tool.
            "magicpush": Command([tool, "check", "."], Path(root), statuses=(0, 1, 2)),
            "pyflakes": Command([sys.executable, "-m", "pyflakes", "."], Path(root), statuses=(0, 1)),
        }
        first = subprocess.run(commands["magicpush"].argv, cwd=root, capture_output=True, text=True, check=False)
        print(f"magicpush check exits with {first.returncode}:", *first.stderr.splitlines()[-3:], sep="\n  ")
        if "\ngoroutine " in first.stderr:  # a Go panic also exits with 2
            sys.exit(first.stderr[:2000])
        seconds = fastest(commands, runs)
    ours, theirs = seconds.values()
    print(f"{len(files)} files: magicpush {ours:.2f} s, pyflakes {theirs:.2f} s, ratio {ours / theirs:.2f}")
    return {"files": len(files), **seconds}
