"""Measure the Dask programs that magicpush emits, and the three modes of `magicpush run`."""

import contextlib
import itertools
import json
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path
from statistics import geometric_mean

import psutil

from suites import WORKLOADS, Suite, emptied, gains
from workloads.measure import Figures, same_values

OURS = "magicpush_dask"
# How many times as fast as each suite's port our programs must be.
TARGETS = {"tpch": 1.0, "pipelines": 3.0}
MODES = ["central", "distributed", "batch"]
METRICS = ["wall", "cpu", "rss"]
# How many times the CPU time of central a batch run may take, and the cap on its memory in MB.
BATCH_TARGET, CAP = 3.0, 400


def against_ports(suites: list[Suite], tool: Path, runs: int, saved: Path) -> bool:
    """Return whether every program wrote the original's values."""
    figures: dict[str, Figures] = {}
    all_equal = True
    for suite in suites:
        port = (WORKLOADS / "peers" / f"{suite.name}_dask.py").read_text()
        scripts = [script for script in suite.scripts if f"def {script.stem}(" in port]
        if not scripts:
            continue
        programs = emptied(suite.folder / "on_dask")
        for script in scripts:
            emit = ["emit", "--engine=dask", f"--output={programs / script.name}", script.name]
            subprocess.run([tool, *emit], cwd=suite.folder, check=True)
        command = [sys.executable, str(WORKLOADS / "measure.py"), suite.name, str(suite.folder), f"--runs={runs}"]
        command += [f"--json={saved}", f"--extra={OURS}={programs}", "--variants=dask"]
        all_equal &= subprocess.run([*command, "--only", *(s.stem for s in scripts)], check=False).returncode == 0
        figures[suite.name] = json.loads(saved.read_text())
    saved.write_text(json.dumps(figures, indent=1))
    print(f"\nDask port / {OURS}, wall time: above 1, ours is faster")
    for name, rows in figures.items():
        if ratios := gains(rows, "dask", OURS, "wall"):
            each = "  ".join(f"{script} {ratio:.2f}" for script, ratio in ratios.items())
            print(f"{name}: geometric mean {geometric_mean(ratios.values()):.2f} (target {TARGETS[name]:.0f})  {each}")
    return all_equal


def cost_of(command: list[str], folder: Path) -> dict[str, float]:
    """The wall and CPU time of a command with its start-up, and the most memory that all its processes held at once."""
    started, before, peak = time.perf_counter(), os.times(), 0
    process = psutil.Popen(command, cwd=folder)
    while process.poll() is None:
        with contextlib.suppress(psutil.NoSuchProcess):
            peak = max(peak, sum(each.memory_info().rss for each in [process, *process.children(recursive=True)]))
        time.sleep(0.02)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command)
    after = os.times()
    cpu = after.children_user + after.children_system - before.children_user - before.children_system
    return {"wall": time.perf_counter() - started, "cpu": cpu, "rss": peak / 2**20}


def run_in(mode: str, tool: Path) -> list[str]:
    return [str(tool), "run", "--quiet", f"--mode={mode}", f"--python={sys.executable}"]


def spelt(cost: dict[str, float]) -> str:
    return "{wall:.1f}/{cpu:.1f}/{rss:.0f}".format(**cost)


def modes(suite: Suite, tool: Path, runs: int, variants: list[str] | None, saved: Path) -> bool:
    """Return whether every mode wrote the values of central."""
    names = [mode for mode in MODES if mode == "central" or mode in (variants or MODES)]
    best: Figures = {}
    all_equal = True
    for script in suite.scripts * runs:
        out, row = script.parent / "out.csv", best.setdefault(script.stem, {})
        for mode in names:
            out.unlink(missing_ok=True)
            cost = cost_of([*run_in(mode, tool), script.name], script.parent)
            shutil.rmtree(script.parent / ".magicpush", ignore_errors=True)
            row[mode] = {metric: min(value, row.get(mode, cost)[metric]) for metric, value in cost.items()}
            if mode == "central":
                expected = out.read_bytes()
            elif not same_values(expected, out.read_bytes()):
                print(f"DIFFERS {script.stem} {mode}")
                all_equal = False
    saved.write_text(json.dumps(best, indent=1))
    print("wall s/CPU s/peak MB", *(f"{mode:>16}" for mode in names))
    for name, row in best.items():
        print(f"{name:20}", *(spelt(cost).rjust(16) for cost in row.values()))
    for mode in names[1:]:
        means = (f"{metric} {geometric_mean(gains(best, mode, 'central', metric).values()):.2f}" for metric in METRICS)
        target = f" (target: cpu at most {BATCH_TARGET:.0f})" * (mode == "batch")
        print(f"{mode} / central, geometric mean: {', '.join(means)}{target}")
    return all_equal


def under_cap(tool: Path, out: Path, saved: Path) -> bool:
    """Return whether batch joins and groups three times the memory that it may use, and central does not."""
    folder = emptied(out / "work" / "large")
    subprocess.run([sys.executable, WORKLOADS / "large.py", str(3 * CAP + 10)], cwd=folder, check=True)
    # The cap counts the stacks of threads too, so their number must not go by the machine's size.
    capped = ["sh", "-c", f'ulimit -d {CAP * 1024} && OMP_NUM_THREADS=2 OPENBLAS_NUM_THREADS=1 exec "$@" 2>log', "sh"]
    figures: Figures = {}
    for script, mode in itertools.product(["plan.py", "job.py"], ["central", "batch"]):
        (folder / "out.csv").unlink(missing_ok=True)
        try:
            cost = cost_of([*capped, *run_in(mode, tool), script], folder)
        except subprocess.CalledProcessError:
            print(f"{script:8} {mode:8} fails: {(folder / 'log').read_text().splitlines()[-1]}")
            continue
        right = (folder / "out.csv").read_bytes() == (folder / "want.csv").read_bytes()
        print(f"{script:8} {mode:8}", f"{spelt(cost)} (wall s/CPU s/peak MB)" if right else "DIFFERS")
        figures.setdefault(script, {}).update({mode: cost} if right else {})
    shutil.rmtree(folder)
    saved.write_text(json.dumps(figures, indent=1))
    return [list(row) for row in figures.values()] == [["batch"], ["batch"]]


def jobs(python: Path, tool: Path, only: list[str] | None, out: Path) -> bool:
    """Return whether every job gave its output in a batch run."""
    command: list[Path | str] = [python, WORKLOADS / "jobs_on_dask.py", WORKLOADS / "jobs", f"--tool={tool}"]
    command += [f"--cache={out / 'data' / 'jobs'}", *(["--only", *only] if only else [])]
    return subprocess.run(command, check=False).returncode == 0
