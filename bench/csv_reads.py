"""What each way to leave out columns gains in the read alone. pandas 3.1 reads in parallel only without usecols."""

import os
import timeit
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

WIDTH = 20
KEPT = (2, 6, 10, 18)


def skipping(file: Path, unused: list[str]) -> pd.DataFrame:
    return pd.read_csv(file, dtype=dict.fromkeys(unused, "S1")).drop(columns=unused)


def measure(out: Path, rows: int, runs: int) -> dict[str, float]:
    rng, words = np.random.default_rng(0), [f"word{number}" for number in range(500)]
    columns = {f"c{i}": rng.choice(words, rows) if i % 2 else rng.normal(size=rows).round(3) for i in range(WIDTH)}
    pd.DataFrame(columns).to_csv(file := out / "wide.csv", index=False)
    reads = {"whole": partial(pd.read_csv, file)}
    for kept in KEPT:
        reads[f"S1, {kept} of {WIDTH} kept"] = partial(skipping, file, list(columns)[kept:])
        reads[f"usecols, {kept} of {WIDTH} kept"] = partial(pd.read_csv, file, usecols=list(columns)[:kept])
    rounds = [{form: timeit.timeit(read, number=1) for form, read in reads.items()} for _ in range(runs)]
    fastest = {form: min(times[form] for times in rounds) for form in reads}
    gains = {form: fastest["whole"] / seconds for form, seconds in fastest.items() if form != "whole"}
    print(f"pandas {pd.__version__} on {os.cpu_count()} cores: a whole read ÷ a pruned one, in wall time")
    for form, gain in gains.items():
        print(f"{form:26}{gain:.2f}")
    return gains
