#!/usr/bin/env python3
"""Rewrite random pandas programs with magicpush, and check that each behaves as its original.

Exit status 1 on any difference, 2 if the fuzzer itself cannot run. See README.md in this folder.
"""

import argparse
import os
import re
import resource
import shutil
import sys
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

from bench import Bench, Fault, Folder, RunnerDiedError
from constants import edits_of
from edits import filters_rows
from families import DATA_SETS_PER_FAMILY, make_data_set, make_schemas
from programs import DRIVER, FOCUSES, Program, generate
from runs import CHANGES, LOUD_LIMITS, Run, plan_runs
from shrink import Failure, as_a_case, cause, shrink, write_case

SEEDS_PER_FAMILY = 400
# A count in the tool's summary, and the plural after it.
COUNTED_NOUN = re.compile(r"(?:1 |\d+ ([^,]*?)s\b)")
SECOND_REWRITE_EVERY = 10
PROGRESS_EVERY = 1000
PROJECT = Path(__file__).resolve().parents[2]
PROJECT_PYTHONS = [str(PROJECT / ".env" / name / "bin" / "python") for name in ("pandas2", "pandas30", "pandas3")]
PLAIN = "plain"


def program_for(seed: int, options: argparse.Namespace) -> Program:
    program = generate(seed, make_schemas(seed // SEEDS_PER_FAMILY), options.focus)
    return replace(program, lowest_pandas="") if options.no_config else program


class Campaign:
    """The seeds still to try and the results so far, shared by all jobs."""

    def __init__(self, options: argparse.Namespace) -> None:
        self.options = options
        self.tally: Counter[str] = Counter()
        self.by_kind: Counter[tuple[str, str]] = Counter()
        self.first_seeds: dict[str, int] = {}
        self.errors: Counter[str] = Counter()
        self.changes: Counter[str] = Counter()
        self.lock = threading.Lock()
        self.stop = threading.Event()
        self.started = time.monotonic()
        self.next_seed: int = options.seed

    def is_over(self) -> bool:
        return self.stop.is_set() or time.monotonic() - self.started > self.options.seconds

    def take_seeds(self) -> range:
        """Seeds of one family, so that few jobs have to write its files."""
        with self.lock:
            first, end = self.next_seed, self.options.seed + self.options.count
            fair_share = -(-self.options.count // self.options.jobs)
            self.next_seed = min(end, first + fair_share, first - first % SEEDS_PER_FAMILY + SEEDS_PER_FAMILY)
            return range(first, self.next_seed)

    def count(self, event: str, times: int = 1) -> int:
        with self.lock:
            self.tally[event] += times
            return self.tally[event]

    def count_for(self, kind: str, event: str) -> int:
        with self.lock:
            self.by_kind[kind, event] += 1
            return self.by_kind[kind, event]

    def run_job(self, root: Path) -> None:
        bench = Bench(self.options.tool, self.options.python, root, self.options.engine)
        try:
            while not self.is_over() and (seeds := self.take_seeds()):
                family = seeds[0] // SEEDS_PER_FAMILY
                writer = bench.runners[family % len(bench.runners)]
                folders = [bench.folder(make_data_set(family, n), writer) for n in range(DATA_SETS_PER_FAMILY)]
                for seed in seeds:
                    if self.is_over():
                        break
                    self.try_seed(bench, seed, folders)
                    if (done := self.count("programs")) % PROGRESS_EVERY == 0:
                        print(f"{done} programs, {self.tally['failures']} failures", file=sys.stderr, flush=True)
                for folder in folders:
                    folder.remove()
        except BaseException:
            self.stop.set()
            raise
        finally:
            bench.close()

    def try_seed(self, bench: Bench, seed: int, folders: list[Folder]) -> None:
        options, seen, whole = self.options, folders[0], program_for(seed, self.options)
        program = whole.unchanged()
        rewrite = bench.rewrite(program, seen)
        if isinstance(rewrite, Fault):
            self.record(bench, seed, Failure(program, rewrite, "", seen, seen, None, "tool"), folders)
            return
        is_rewritten = rewrite != program.text
        if options.engine and f"_on_{options.engine}" not in rewrite:
            return  # a run without --engine judges it
        if not (is_rewritten or options.run_unchanged):
            return
        self.count("rewritten", is_rewritten)
        self.count("filtered", is_rewritten and filters_rows(program.text, rewrite, program.is_notebook))
        with self.lock:
            self.changes.update({COUNTED_NOUN.sub(r"\1", change) for change in bench.changes})
        self.count("executed")
        on_engine = bench.runs_on_engine
        has_run, failed = False, set()
        for run in plan_runs(bench, seed, whole, folders, options.changes, options.drifts):
            is_judged, failure = self.judge(bench, run, rewrite if is_rewritten else None, seen)
            has_run |= is_judged
            if failure and failure.kind not in failed:
                failed.add(failure.kind)
                self.record(bench, seed, failure, folders)
            if failure and failure.kind not in CHANGES:
                break  # the other runs would show the same
        self.count("ran", has_run)
        self.count("on engine", bench.runs_on_engine > on_engine)
        if is_rewritten and seed % SECOND_REWRITE_EVERY == 0:
            if fault := bench.second_rewrite_fault(program, seen, rewrite):
                self.record(bench, seed, Failure(program, fault, rewrite, seen, seen, None, "tool"), folders)

    def judge(self, bench: Bench, run: Run, rewrite: str | None, seen: Folder) -> tuple[bool, Failure | None]:
        """Whether the original gave something to compare with, and the failure if there is one."""
        plain = run.program.topic or PLAIN
        kind = run.change or plain
        error, fault = bench.compare(run.runner, run.folder, run.program, rewrite)
        self.count("runs")
        self.count_for(kind, "runs")
        if error:
            with self.lock:
                self.errors[error[:70]] += 1
            return False, None
        self.count_for(kind, "clean")
        if not (fault and rewrite):
            return True, None
        program = run.program.unchanged()
        if run.change and (without := bench.compare(run.runner, run.base, program, rewrite)[1]):
            return True, Failure(program, without, rewrite, seen, run.base, run.runner, plain)
        if run.change in LOUD_LIMITS and re.match(LOUD_LIMITS[run.change], str(fault)):
            self.count_for(kind, "loud")
            return True, None
        return True, Failure(run.program, fault, rewrite, seen, run.folder, run.runner, kind)

    def record(self, bench: Bench, seed: int, failure: Failure, folders: list[Folder]) -> None:
        options = self.options
        if options.stop_at_first:
            self.stop.set()
        self.count("failures")
        with self.lock:
            self.first_seeds.setdefault(failure.kind, seed)
        if self.count_for(failure.kind, "failures") <= options.shrink:
            failure = shrink(bench, failure, folders)
        case = as_a_case(bench, failure, folders)
        note = "" if case else "; oracle.py refuses it, as the original fails on other data"
        flags = {"--focus": options.focus, "--only": options.only, "--without": options.without}
        origin = (
            f"Found by fuzz.py --seed {seed} --count 1 --drifts {options.drifts}" + " --no-config" * options.no_config
        )
        origin += f" --engine {options.engine}" if options.engine else ""
        origin += "".join(f" {flag} {','.join(names)}" for flag, names in flags.items() if names)
        path = options.out / f"{'_'.join(['seed', str(seed), *options.focus, failure.kind])}.txtar"
        write_case(case or failure, path, origin)
        print(f"{path}: {cause(case or failure)}{note}", flush=True)

    def report(self) -> str:
        tally = self.tally

        def share(part: int, whole: int) -> str:
            return f"{part} of {whole} ({part / max(whole, 1):.1%})"

        usages = [resource.getrusage(who) for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)]
        cpu_each = 1000 * sum(usage.ru_utime + usage.ru_stime for usage in usages) / max(tally["programs"], 1)
        seconds = time.monotonic() - self.started
        lines = [
            f"programs      {tally['programs']} in {seconds:.0f} s, {cpu_each:.0f} ms of CPU each",
            f"rewritten     {share(tally['rewritten'], tally['programs'])}",
            f"filters rows  {share(tally['filtered'], tally['programs'])}",
            f"ran           {share(tally['ran'], tally['executed'])} of those executed",
            f"clean runs    {share(tally['runs'] - self.errors.total(), tally['runs'])} of the originals",
            f"failures      {tally['failures']}",
        ]
        if self.options.engine:
            lines[1:3] = [
                f"got a region  {share(tally['executed'], tally['programs'])}",
                f"on the engine {share(tally['on engine'], tally['executed'])} of those, in some run",
            ]
        lines += ["", *(f"{times / tally['programs']:6.1%} {change}" for change, times in self.changes.most_common())]
        lines += ["", f"{'kind':14}{'runs':>7}{'clean':>7}{'loud':>6}{'failures':>10}{'first seed':>12}"]
        for kind in sorted({kind for kind, _ in self.by_kind}):
            runs, clean, loud, failures = (self.by_kind[kind, event] for event in ("runs", "clean", "loud", "failures"))
            seed = self.first_seeds.get(kind, "")
            lines.append(f"{kind:14}{runs:7}{clean:7}{loud:6}{failures:10}{seed:>12}".rstrip())
        if self.options.run_unchanged:
            lines += [f"{times:6} {error}" for error, times in self.errors.most_common(20)]
        return "\n".join(lines)


def executable(name: str) -> str:
    if not (path := shutil.which(name)):
        raise argparse.ArgumentTypeError(f"{name} is not an executable")
    return os.path.abspath(path)  # not resolved: a virtual environment's python is a symbolic link


def list_of(choices: Sequence[str]) -> Callable[[str], list[str]]:
    def names(text: str) -> list[str]:
        if unknown := set(text.split(",")) - set(choices):
            raise argparse.ArgumentTypeError(f"unknown: {', '.join(sorted(unknown))}; choose from {', '.join(choices)}")
        return text.split(",")

    return names


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be at least 1")
    return int(text)


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--tool", type=executable, help="the magicpush binary")
    add(
        "--python", type=executable, action="append", help="an interpreter with pandas; repeat for each (those in .env)"
    )
    add("--seed", type=int, default=0, help="the first seed")
    add("--count", type=positive, default=200, help="how many programs")
    add("--jobs", type=positive, default=min(os.cpu_count() or 1, 4))
    add("--focus", type=list_of(FOCUSES), default=[], help=f"comma-separated, from: {', '.join(FOCUSES)}")
    add("--only", type=list_of(CHANGES), default=[], help=f"make only these changes, from: {', '.join(CHANGES)}")
    add("--without", type=list_of(CHANGES), default=[], help="leave these changes out")
    add("--engine", choices=["polars"], help="make every region on this engine, and run the programs that get one")
    add("--no-config", action="store_true", help="write no magicpush.yaml, for a tool without its key `pandas`")
    add("--out", type=Path, default=Path("build/fuzz"), help="where failing cases go (build/fuzz)")
    add("--seconds", type=float, default=float("inf"), help="start no program after this long")
    add("--stop-at-first", action="store_true", help="stop at the first failure")
    add("--drifts", type=int, default=2, metavar="N", help="runs of each program on a file that has changed (2)")
    add("--shrink", type=int, default=3, metavar="N", help="shrink the first N failures of each kind (3)")
    add("--run-unchanged", action="store_true", help="also run programs left unchanged, and list their errors")
    add("--print", action="store_true", help="only print the programs")
    options = parser.parse_args()
    if not (options.print or options.tool):
        parser.error("--tool is required")
    if not (options.print or options.python or all(map(os.path.exists, PROJECT_PYTHONS))):
        parser.error("run `make env`, or name interpreters with --python")
    options.python = options.python or PROJECT_PYTHONS
    options.focus = options.focus or ["regions"] * bool(options.engine)
    options.changes = set(options.only or CHANGES) - set(options.without)
    return options


def main() -> int:
    options = parse_options()
    if options.print:
        for seed in range(options.seed, options.seed + options.count):
            program = program_for(seed, options)
            print(f"# seed {seed}\n{program.source}")
            beside = program.texts() | {program.script: "", DRIVER: program.driver}
            print(*(f"# {name}\n{text}" for name, text in beside.items() if text), sep="\n", end="")
            print(*(f"# edit: {edit}\n" for edit in edits_of(program)), sep="")
        return 0
    campaign = Campaign(options)
    in_memory = "/dev/shm" if os.access("/dev/shm", os.W_OK) else None
    with tempfile.TemporaryDirectory(prefix="fuzz", dir=in_memory) as root, ThreadPoolExecutor(options.jobs) as pool:
        try:
            for job in [pool.submit(campaign.run_job, Path(root)) for _ in range(options.jobs)]:
                job.result()
        except RunnerDiedError as error:
            print(f"fuzz.py: {error}", file=sys.stderr)
            return 2
        finally:
            campaign.stop.set()
    print(campaign.report())
    return 1 if campaign.tally["failures"] else 0


if __name__ == "__main__":
    sys.exit(main())
