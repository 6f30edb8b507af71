"""Answers the tests' questions with real pandas: a JSON list of jobs on stdin, a list of answers on stdout.

Expressions are Python in which a bare name is a column, as internal/plantest reads them.
"""

import inspect
import itertools
import json
import math
import sys
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

Job = dict[str, Any]
Table = tuple[int, ...]
NAMES: dict[str, Any] = {"pd": pd, "np": np, "nan": math.nan, "inf": math.inf, "NA": pd.NA}
TEXT = "str" if int(pd.__version__.split(".")[0]) >= 3 else object


def build(columns: str, rows: list[str]) -> pd.DataFrame:
    """Columns are "name:dtype". A "number" column takes the dtype that its values give."""
    cells = [eval(row + ",", NAMES) for row in rows]
    frame = {}
    for i, column in enumerate(columns.split()):
        name, dtype = column.replace(",", ", ").split(":")  # as in datetime64[ns, UTC]
        frame[name] = pd.Series([row[i] for row in cells], dtype={"number": None, "text": TEXT, "str": TEXT}.get(dtype, dtype))
    return pd.DataFrame(frame)


def evaluate(source: str, frame: pd.DataFrame) -> pd.Series:
    def rows(function: Callable[..., Any]) -> pd.Series:
        names = inspect.signature(function).parameters
        return frame.apply(lambda row: function(*(row[name] for name in names)), axis=1)

    return pd.Series(eval(source, NAMES | {"rows": rows} | dict(frame.items())), index=frame.index)


def encode(value: Any) -> str:
    """The type and the exact value, since JSON has neither infinities nor large ints."""
    if value is None or value is pd.NA:
        return "None:" if value is None else "NA:"
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, pd.Timestamp):
        return f"int:{int(value.timestamp())}"
    if isinstance(value, pd.Timedelta):
        return f"int:{int(value.total_seconds())}"
    return "float:nan" if value is pd.NaT else f"{type(value).__name__}:{value}"


def values(job: Job) -> Job:
    """Each column, and each expression that does not raise, cell by cell."""
    frame = build(job["Columns"], job["Rows"])
    answer = {}
    for source in [*frame.columns, *job["Exprs"]]:
        try:
            answer[source] = [encode(value) for value in evaluate(source, frame)]
        except (TypeError, ValueError, ArithmeticError, AttributeError, NotImplementedError):
            continue
    return answer


def passing(mask: str, frame: pd.DataFrame) -> list[bool]:
    kept = frame[evaluate(mask, frame)].index
    return list(frame.index.isin(kept))


def fold(frame: pd.DataFrame, source: str, outputs: list[str]) -> pd.DataFrame:
    scope = dict(NAMES)
    exec(source, scope)  # noqa: S102 - the loop is the test's own
    return pd.DataFrame([(key, *scope["loop"](group)) for key, group in frame.groupby("k")], columns=["k", *outputs])


def outcomes(results: list[pd.DataFrame], masks: list[str]) -> list[list[list[str]]]:
    """For each mask and each result, the rows that pass. Results of like dtypes are tested at once."""
    alike: dict[str, list[int]] = {}
    for i, result in enumerate(results):
        if len(result):
            alike.setdefault(str(list(result.dtypes)), []).append(i)
    passed: list[list[list[str]]] = [[[] for _ in results] for _ in masks]
    for members in alike.values():
        stacked = pd.concat([results[i] for i in members], ignore_index=True)
        owners = [i for i in members for _ in range(len(results[i]))]
        # Whether 1 is written 1.0 is for the hazards to decide, and not for these proofs.
        texts = [
            repr([None if pd.isna(v) else int(v) if isinstance(v, float) and v.is_integer() else v for v in row])
            for row in stacked.itertuples(index=False)
        ]
        for by_result, mask in zip(passed, masks):
            for owner, text in itertools.compress(zip(owners, texts), passing(mask, stacked)):
                by_result[owner].append(text)
    return passed


def tables(count: int, size: int, ordered: bool) -> list[Table]:
    if ordered:
        return [table for n in range(size + 1) for table in itertools.product(range(count), repeat=n)]
    return [table for n in range(size + 1) for table in itertools.combinations_with_replacement(range(count), n)]


def supersets(job: Job) -> list[int]:
    """For each pair, the rows in the smallest input on which F(Op(T)) differs from F(Op(G(T))), or 0.

    G(T) is one of the tables too, so the operator runs once for each. A key set is a G that reads `other`.
    """
    domains = [build(side["Columns"], side["Rows"]) for side in job["Inputs"]]
    joins = len(domains) > 1
    sides = [{table: domain.take(list(table)) for table in tables(len(domain), job["Size"], not joins)} for domain in domains]
    inputs = sorted(itertools.product(*sides), key=lambda parts: sum(map(len, parts)))
    place = {parts: i for i, parts in enumerate(inputs)}
    operator = eval("lambda t, u=None: " + job["Operator"], NAMES | {"fold": fold})
    results = [operator(*(side[table] for side, table in zip(sides, parts))) for parts in inputs]
    masks = sorted({pair["F"] for pair in job["Pairs"]})
    passed = dict(zip(masks, outcomes(results, masks)))
    kept: dict[tuple[int, str, Table], list[bool]] = {}

    def after(side: int, mask: str, parts: tuple[Table, ...]) -> int:
        key = (side, mask, parts[1 - side] if "other" in mask else ())
        if key not in kept:
            NAMES["other"] = sides[1 - side][key[2]] if joins else None
            kept[key] = passing(mask, domains[side])
        return place[(*parts[:side], tuple(row for row in parts[side] if kept[key][row]), *parts[side + 1 :])]

    filtered = {g: [after(*g, parts) for parts in inputs] for g in {(pair["Side"], pair["G"]) for pair in job["Pairs"]}}
    answers = []
    for pair in job["Pairs"]:
        rows = [sorted(result) for result in passed[pair["F"]]] if joins else passed[pair["F"]]
        differing = (i for i, j in enumerate(filtered[pair["Side"], pair["G"]]) if rows[i] != rows[j])
        answers.append(sum(map(len, inputs[next(differing, 0)])))
    return answers


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    question = {"values": values, "supersets": supersets}[sys.argv[1]]
    json.dump([question(job) for job in json.load(sys.stdin)], sys.stdout)
