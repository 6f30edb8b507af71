"""What usecols gains or loses in the read alone. pandas 3.1 reads a large CSV in parallel only without it."""

import os
import timeit
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

WIDTH = 20
KEPT = (2, 6, 10, 18)


def measure(out: Path, rows: int, runs: int) -> dict[int, float]:
    rng, words = np.random.default_rng(0), [f"word{number}" for number in range(500)]
    columns = {f"c{i}": rng.choice(words, rows) if i % 2 else rng.normal(size=rows).round(3) for i in range(WIDTH)}
    pd.DataFrame(columns).to_csv(file := out / "wide.csv", index=False)
    reads = {kept: partial(pd.read_csv, file, usecols=list(columns)[:kept]) for kept in KEPT}
    reads[WIDTH] = partial(pd.read_csv, file)
    rounds = [{kept: timeit.timeit(read, number=1) for kept, read in reads.items()} for _ in range(runs)]
    fastest = {kept: min(times[kept] for times in rounds) for kept in reads}
    gains = {kept: fastest[WIDTH] / fastest[kept] for kept in KEPT}
    print(f"pandas {pd.__version__} on {os.cpu_count()} cores: a whole read ÷ a pruned one, in wall time")
    for kept, gain in gains.items():
        print(f"{kept:3} of {WIDTH} columns  {gain:.2f}")
    return gains
