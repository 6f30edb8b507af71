"""Write invented Stroop task trials and participants: generate.py ROWS"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv


def text(values: object) -> pd.Series:
    return pd.Series(pa.array(values).cast(pa.string()), dtype="str")


def moments(start: str, seconds: np.ndarray) -> np.ndarray:
    return np.datetime64(start, "s") + seconds.astype("timedelta64[s]")


def write_csv(columns: dict[str, object], path: str) -> None:
    table = pa.Table.from_pandas(pd.DataFrame(columns), preserve_index=False)
    pyarrow.csv.write_csv(table, path)


def main(rows: int) -> None:
    rng = np.random.default_rng(109)
    Path("data").mkdir(parents=True, exist_ok=True)
    people = max(rows // 400, 30)
    rows = people * 400
    restricted = rng.random(people) < 0.5
    participants = {
        "pid": np.arange(people) + 1001,
        "wave": rng.choice([0, 1, 2], people, p=[0.15, 0.5, 0.35]),
        "group": np.where(restricted, "restricted", "control"),
        "age": rng.integers(18, 60, people),
        "hand": rng.choice(["left", "right"], people, p=[0.1, 0.9]),
        "colour_blind": rng.random(people) < 0.04,
        "sleep_hours": (rng.normal(7.5, 0.6, people) - 2.5 * restricted).round(1),
    }
    write_csv(participants, "data/participants.csv")
    who, trial = np.divmod(np.arange(rows), 400)
    colours = np.array(["red", "green", "blue", "yellow"])
    ink = rng.integers(0, 4, rows)
    word = np.where(rng.random(rows) < 0.35, ink, rng.integers(0, 4, rows))
    answer = np.where(
        rng.random(rows) < rng.beta(12, 1.5, people)[who], ink, rng.integers(0, 4, rows)
    )
    rt = (
        rng.normal(520, 50, people)[who]
        + rng.exponential(140, rows)
        + (word != ink) * (70 + 20 * restricted[who])
    )
    trials = {
        "pid": who + 1001,
        "block": trial // 80,
        "trial": trial % 80,
        "timestamp": moments("2024-02-01", who * 20000 + trial * 3),
        "stimulus": '{"word": "'
        + text(colours[word])
        + '", "ink": "'
        + text(colours[ink])
        + '", "size": 48}',
        "key": np.take(list("rgby"), answer),
        "rt": rt.round(1),
        "fixation_ms": rng.integers(400, 900, rows),
        "dropped_frames": rng.poisson(0.1, rows),
        "browser": rng.choice(["browser-a", "browser-b"], people)[who],
        **{
            name: rng.normal(0, 1, rows).round(3)
            for name in ["gaze_x", "gaze_y", "pupil_l", "pupil_r"]
        },
    }
    write_csv(trials, "data/trials.csv")


if __name__ == "__main__":
    main(int(sys.argv[1]))
