"""Which pandas, data and later change each run of a program gets."""

import itertools
import random
from collections.abc import Collection, Iterator
from dataclasses import dataclass

from bench import Bench, Folder, Runner
from constants import edits_of
from drifts import DRIFTS, drifted
from programs import LATER_CHANGES, Program, release

CHANGES = (*DRIFTS, *LATER_CHANGES)
# The errors that docs/guarantee.md lists for a change. They are counted apart; another value is always a failure.
LOUD_LIMITS = {
    "string-view": r"raises ArrowNotImplementedError: .*string_view",
    "retyped": r"raises Arrow(TypeError|NotImplementedError|Invalid)",
    "empty-text": r"raises ArrowTypeError: .*double vs binary",  # no categories at all are stored as floats
    "numbers": r"raises ValueError: You are trying to merge on",
    "constant": r"raises ArrowInvalid: Integer value .* not in range",
    "setting": r"raises ArrowInvalid: Integer value .* not in range",
    "column-list": r"raises (KeyError|AttributeError)",
}


@dataclass(frozen=True)
class Run:
    runner: Runner
    program: Program
    base: Folder
    folder: Folder  # the base, with the drift if there is one
    change: str = ""


def plan_runs(
    bench: Bench, seed: int, program: Program, family: list[Folder], allowed: Collection[str], drifts: int
) -> Iterator[Run]:
    """The set that the tool saw, another, and then one change at a time. The pandas versions take turns."""
    rng, plain = random.Random(f"runs {seed}"), program.unchanged()
    runners = [runner for runner in bench.runners if program.runs_under(runner.version)]
    if not runners:
        return
    turns = itertools.cycle(rng.sample(runners, len(runners)))
    others = itertools.cycle(rng.sample(family[1:], len(family) - 1))
    for folder in family[0], next(others):
        yield Run(next(turns), plain, folder, folder)
    is_changed = program.change in allowed and (program.driver or edits_of(program))
    folder = next(others)
    yield Run(next(turns), program if is_changed else plain, folder, folder, program.change if is_changed else "")
    for runner, base in itertools.islice(zip(turns, others, strict=True), drifts):
        if drift := drifted(rng, plain, base.data, allowed, has_merge_accident=release(runner.version) < (3, 1)):
            folder = bench.folder(drift[1], base.writer)
            try:
                yield Run(runner, plain, base, folder, drift[0])
            finally:
                folder.remove()
