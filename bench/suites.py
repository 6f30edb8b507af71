"""Rewrite a suite of workloads, and have workloads/measure.py time the rewrites beside the other forms."""

import itertools
import json
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean

from workloads.measure import METRICS, ON_POLARS, ROUNDED, TICK, Figures

WORKLOADS = Path(__file__).resolve().parent / "workloads"
OURS = "magicpush"
NO_KEY_SETS = "no_keys"


def emptied(folder: Path) -> Path:
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    return folder


def generated(suite: str, size: float, out: Path) -> Path:
    folder = out / "data" / f"{suite}-{size}"
    if not folder.exists():
        print(f"Generating {folder}", flush=True)
        partial = emptied(out / "data" / "partial")
        subprocess.run([sys.executable, WORKLOADS / suite / "generate.py", str(size), partial], check=True)
        partial.rename(folder)
    return folder


def measure_jobs(name: str, python: Path, tool: Path, runs: int, only: list[str] | None, saved: Path) -> bool:
    """Return whether every rewritten job gave its original's output."""
    command: list[Path | str] = [python, WORKLOADS / "measure_jobs.py", WORKLOADS / name, f"--tool={tool}"]
    command += [f"--runs={runs}", f"--json={saved}", f"--cache={saved.parent / 'data' / name}"]
    return subprocess.run(command + (["--only", *only] if only else []), check=False).returncode == 0


def rank_jobs(name: str, python: Path, tool: Path, only: list[str] | None, out: Path) -> None:
    command: list[Path | str] = [python, WORKLOADS / "rank_jobs.py", WORKLOADS / name, f"--tool={tool}"]
    command += [f"--json={out / f'ranks-{name}.json'}", f"--cache={out / 'data' / name}"]
    subprocess.run(command + (["--only", *only] if only else []), check=False)


def gains(figures: Figures, baseline: str, variant: str, metric: str) -> dict[str, float]:
    """Baseline divided by variant, for each script that has both."""
    return {
        script: max(row[baseline][metric], TICK) / max(row[variant][metric], TICK)
        for script, row in figures.items()
        if baseline in row and variant in row
    }


def print_against(baseline: str, figures: Figures, ours: str = OURS) -> None:
    columns = [gains(figures, baseline, ours, metric) for metric in METRICS]
    if not columns[0]:
        return
    print(f"\n{baseline} / {ours}: above 1, ours is better")
    print(" " * 10, *(f"{metric:>7}" for metric in METRICS))
    for script in columns[0]:
        print(f"{script:10}", *(f"{column[script]:7.2f}" for column in columns))
    print(f"{'geo. mean':10}", *(f"{geometric_mean(column.values()):7.2f}" for column in columns))


@dataclass
class Suite:
    """A folder of the suite's scripts beside links to their data, as a user would have them."""

    name: str
    folder: Path
    scripts: list[Path]

    @classmethod
    def lay_out(cls, name: str, data: Path, out: Path, only: list[str] | None) -> "Suite":
        folder = emptied(out / "work" / name)
        # A repository of their own, or the ports in ours would count as importers of the scripts.
        subprocess.run(["git", "init", "--quiet", folder], check=True)
        for file in data.iterdir():
            if file.name != "out.csv" and file.suffix != ".py":
                (folder / file.name).symlink_to(file)
        sources = [s for s in sorted((WORKLOADS / name).glob("*.py")) if s.stem != "generate"]
        return cls(name, folder, [Path(shutil.copy(s, folder)) for s in sources if not only or s.stem in only])

    def without_key_sets(self, tool: Path) -> Path:
        folder = emptied(self.folder / NO_KEY_SETS)
        for script in self.scripts:
            source = b"# magicpush: ignore[key-set]\n" + script.read_bytes()
            command: list[Path | str] = [tool, "rewrite", "-o", folder / script.name, "-", "--stdin-filename", script.name]
            subprocess.run(command, input=source, cwd=self.folder, check=True, stderr=subprocess.DEVNULL)
        return folder

    def on_polars(self, tool: Path, name: str) -> Path:
        folder = emptied(self.folder / name)
        flags = ["--engine=polars", *["--allow=rounding"] * (name == ROUNDED)]
        for script in self.scripts:
            command: list[Path | str] = [tool, "rewrite", *flags, "-o", folder / script.name, script.name]
            subprocess.run(command, cwd=self.folder, check=True, stderr=subprocess.DEVNULL)
        return folder

    def measure(self, tool: Path, runs: int, variants: list[str] | None, extra: list[str], saved: Path) -> bool:
        """Return whether every form wrote the original's output."""
        if not self.scripts:
            return True
        rewrites = emptied(self.folder / "rewritten")
        for script in self.scripts:
            subprocess.run([tool, "rewrite", "-o", rewrites / script.name, script.name], cwd=self.folder, check=True)
        if self.name == "tpch":
            extra = [f"{NO_KEY_SETS}={self.without_key_sets(tool)}", *extra]
            wanted = [name for name in (ON_POLARS, ROUNDED) if not variants or name in variants]
            extra += [f"{name}={self.on_polars(tool, name)}" for name in wanted]
        command = [sys.executable, str(WORKLOADS / "measure.py"), self.name, str(self.folder)]
        command += [f"--runs={runs}", f"--json={saved}", *(f"--extra={e}" for e in [f"{OURS}={rewrites}", *extra])]
        command += ["--only", *(script.stem for script in self.scripts)]
        command += ["--variants", *variants] if variants else []
        saved.unlink(missing_ok=True)
        status = subprocess.run(command, check=False).returncode
        if saved.exists():
            for baseline in "reference", NO_KEY_SETS:
                print_against(baseline, json.loads(saved.read_text()))
            for baseline, ours in itertools.product(["polars", OURS], [ON_POLARS, ROUNDED]):
                print_against(baseline, json.loads(saved.read_text()), ours)
        return status == 0
