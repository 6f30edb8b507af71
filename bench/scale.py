"""Measure the Dask programs that magicpush emits, and the three modes of `magicpush run`."""

import contextlib
import json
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
TYPICAL = ["q09", "q21", "listings"]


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
    """The wall time of a command with its start-up, and the most memory that all its processes held at once."""
    started, peak = time.perf_counter(), 0
    process = psutil.Popen(command, cwd=folder)
    while process.poll() is None:
        with contextlib.suppress(psutil.NoSuchProcess):
            peak = max(peak, sum(each.memory_info().rss for each in [process, *process.children(recursive=True)]))
        time.sleep(0.02)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command)
    return {"wall": time.perf_counter() - started, "rss": peak / 2**20}


def modes(suites: list[Suite], tool: Path, runs: int, only: list[str] | None, saved: Path) -> bool:
    """Return whether every mode wrote the original's values."""
    best: Figures = {}
    all_equal = True
    for script in [s for suite in suites for s in suite.scripts if s.stem in (only or TYPICAL)] * runs:
        out, row = script.parent / "out.csv", best.setdefault(script.stem, {})
        for mode in ["original", *MODES]:
            out.unlink(missing_ok=True)
            shutil.rmtree(script.parent / ".magicpush", ignore_errors=True)
            run = [str(tool), "run", "--quiet", f"--mode={mode}", f"--python={sys.executable}"]
            cost = cost_of([*([sys.executable] if mode == "original" else run), script.name], script.parent)
            row[mode] = {metric: min(value, row.get(mode, cost)[metric]) for metric, value in cost.items()}
            if mode == "original":
                expected = out.read_bytes()
            elif not same_values(expected, out.read_bytes()):
                print(f"DIFFERS {script.stem} {mode}")
                all_equal = False
    saved.write_text(json.dumps(best, indent=1))
    print("wall s / peak MB", *(f"{mode:>14}" for mode in ["original", *MODES]))
    for name, row in best.items():
        print(f"{name:16}", *("{wall:.1f}/{rss:.0f}".format(**cost).rjust(14) for cost in row.values()))
    return all_equal
