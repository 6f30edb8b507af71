#!/usr/bin/env python3
"""Rewrite random pandas programs with magicpush, and check that each behaves as its original.

Exit status 1 on any difference, 2 if the fuzzer itself cannot run. See README.md in this folder.
"""

import argparse
import os
import random
import resource
import shutil
import sys
import tempfile
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from bench import Bench, Fault, Folder, Runner, RunnerDiedError
from edits import filters_rows
from families import DATA_SETS_PER_FAMILY, make_data_set, make_schemas
from layouts import MODULE
from programs import FOCUSES, generate
from shrink import Failure, cause, shrink, write_case

SEEDS_PER_FAMILY = 400
SECOND_REWRITE_EVERY = 10
PROGRESS_EVERY = 1000
PROJECT = Path(__file__).resolve().parents[2]
PROJECT_PYTHONS = [str(PROJECT / ".env" / name / "bin" / "python") for name in ("pandas2", "pandas3")]


class Campaign:
    """The seeds still to try and the results so far, shared by all jobs."""

    def __init__(self, options: argparse.Namespace) -> None:
        self.options = options
        self.tally: Counter[str] = Counter()
        self.errors: Counter[str] = Counter()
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

    def run_job(self, root: Path) -> None:
        bench = Bench(self.options.tool, self.options.python, root)
        try:
            while not self.is_over() and (seeds := self.take_seeds()):
                family = seeds[0] // SEEDS_PER_FAMILY
                schemas, writer = make_schemas(family), bench.runners[family % len(bench.runners)]
                folders = [bench.folder(make_data_set(family, n), schemas, writer) for n in range(DATA_SETS_PER_FAMILY)]
                for seed in seeds:
                    if self.is_over():
                        break
                    if failure := self.try_seed(bench, seed, folders):
                        self.record(bench, seed, failure, folders)
                    if (done := self.count("programs")) % PROGRESS_EVERY == 0:
                        print(f"{done} programs, {self.tally['failures']} failures", file=sys.stderr, flush=True)
                for folder in folders:
                    folder.remove()
        except BaseException:
            self.stop.set()
            raise
        finally:
            bench.close()

    def plan_runs(self, bench: Bench, seed: int, folders: list[Folder]) -> list[tuple[Runner, Folder]]:
        """Each pandas gets data sets of its own, and one of them gets the set that the tool saw."""
        rng = random.Random(f"runs {seed}")
        runs = [(r, folder) for r in bench.runners for folder in rng.sample(folders[1:], self.options.data_sets)]
        position = rng.randrange(len(runs))
        runs[position] = (runs[position][0], folders[0])
        return runs

    def try_seed(self, bench: Bench, seed: int, folders: list[Folder]) -> Failure | None:
        seen = folders[0]
        program = generate(seed, seen.schemas, self.options.focus)
        rewrite = bench.rewrite(program, seen)
        if isinstance(rewrite, Fault):
            return Failure(program, rewrite, "", seen, seen, None)
        is_rewritten = rewrite != program.text
        if not (is_rewritten or self.options.run_unchanged):
            return None
        self.count("rewritten", is_rewritten)
        self.count("filtered", is_rewritten and filters_rows(program.text, rewrite, program.is_notebook))
        self.count("executed")
        clean_runners: set[Runner] = set()
        for runner, folder in self.plan_runs(bench, seed, folders):
            error, fault = bench.compare(runner, folder, program, rewrite if is_rewritten else None)
            self.count("runs")
            if error:
                with self.lock:
                    self.errors[error[:70]] += 1
                continue
            clean_runners.add(runner)
            if fault:
                self.count("ran")
                return Failure(program, fault, rewrite, seen, folder, runner)
        self.count("ran", len(clean_runners) == len(bench.runners))
        if is_rewritten and seed % SECOND_REWRITE_EVERY == 0:
            fault = bench.second_rewrite_fault(program, seen, rewrite)
            return Failure(program, fault, rewrite, seen, seen, None) if fault else None
        return None

    def record(self, bench: Bench, seed: int, failure: Failure, folders: list[Folder]) -> None:
        if self.options.stop_at_first:
            self.stop.set()
        if self.count("failures") <= self.options.shrink:
            failure = shrink(bench, failure, folders)
        focus = ",".join(self.options.focus)
        path = self.options.out / f"seed_{seed}{focus and '_'}{focus.replace(',', '_')}.txtar"
        write_case(failure, path, f"Found by fuzz.py --seed {seed} --count 1{focus and ' --focus '}{focus}")
        print(f"{path}: {cause(failure)}", flush=True)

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
            f"ran           {share(tally['ran'], tally['executed'])} of those executed, under every pandas",
            f"clean runs    {share(tally['runs'] - self.errors.total(), tally['runs'])} of the originals",
            f"failures      {tally['failures']}",
        ]
        if self.options.run_unchanged:
            lines += [f"{times:6} {error}" for error, times in self.errors.most_common(20)]
        return "\n".join(lines)


def executable(name: str) -> str:
    if not (path := shutil.which(name)):
        raise argparse.ArgumentTypeError(f"{name} is not an executable")
    return os.path.abspath(path)  # not resolved: a virtual environment's python is a symbolic link


def focus_list(text: str) -> list[str]:
    if unknown := set(text.split(",")) - set(FOCUSES):
        raise argparse.ArgumentTypeError(f"unknown: {', '.join(sorted(unknown))}; choose from {', '.join(FOCUSES)}")
    return text.split(",")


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
    add("--focus", type=focus_list, default=[], help=f"comma-separated, from: {', '.join(FOCUSES)}")
    add("--out", type=Path, default=Path("build/fuzz"), help="where failing cases go (build/fuzz)")
    add("--seconds", type=float, default=float("inf"), help="start no program after this long")
    add("--stop-at-first", action="store_true", help="stop at the first failure")
    add("--data-sets", type=int, choices=range(1, DATA_SETS_PER_FAMILY), default=2, help="per program and pandas (2)")
    add("--shrink", type=int, default=10, metavar="N", help="shrink the first N failures (10)")
    add("--run-unchanged", action="store_true", help="also run programs left unchanged, and list their errors")
    add("--print", action="store_true", help="only print the programs")
    options = parser.parse_args()
    if not (options.print or options.tool):
        parser.error("--tool is required")
    if not (options.print or options.python or all(map(os.path.exists, PROJECT_PYTHONS))):
        parser.error("run `make env`, or name interpreters with --python")
    options.python = options.python or PROJECT_PYTHONS
    return options


def main() -> int:
    options = parse_options()
    if options.print:
        for seed in range(options.seed, options.seed + options.count):
            program = generate(seed, make_schemas(seed // SEEDS_PER_FAMILY), options.focus)
            print(f"# seed {seed}\n{program.source}" + f"# {MODULE}.py\n{program.module}" * bool(program.module))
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
