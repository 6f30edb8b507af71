"""Run counterexamples in pandas. Standard input is a list of them, or the output of `explain --format json`."""

import json
import sys
from typing import Any

import pandas as pd


def frame_of(table: dict[str, Any]) -> pd.DataFrame:
    rows = [[float("nan") if cell is None else cell for cell in row] for row in table["rows"]]
    frame = pd.DataFrame(rows, columns=table["columns"])
    for name in table.get("dates", []):
        frame[name] = pd.to_datetime(frame[name])
    return frame


def plain(cell: Any) -> Any:
    if pd.isna(cell):
        return None
    if isinstance(cell, pd.Timestamp):
        return cell.strftime("%Y-%m-%d")
    return cell if isinstance(cell, bool | str) else round(float(cell), 9)


def rows_of(rows: Any) -> list[str]:
    return sorted(repr([plain(cell) for cell in row]) for row in rows)


def replay(example: dict[str, Any], step: str) -> None:
    results = []
    for when in "late", "early":
        inputs = {table["name"]: frame_of(table) for table in example["inputs"]}
        if when == "early":
            thinned = example["early_input"]
            inputs[thinned] = inputs[thinned][eval(example["early_filter"], {}, inputs)]
        result = eval(step, {}, inputs)
        result = result[eval(example["filter"], {}, {"df": result})]
        results.append(rows_of(result.itertuples(index=False)))
        if list(result.columns) != example[when]["columns"] or results[-1] != rows_of(example[when]["rows"]):
            sys.exit(f"{step}, filtered {when}, gives\n{result}\nand not that of {example}")
    if results[0] == results[1]:
        sys.exit(f"nothing differs in {example}")


def main() -> None:
    examples = json.load(sys.stdin)
    if isinstance(examples, dict):
        blocks = [block for item in examples["items"] for block in item["blocks"]]
        examples = [block["counterexample"] for block in blocks if "counterexample" in block]
    for example in examples:
        for step in example.get("steps", [example["step"]]):
            replay(example, step)
    print(f"replayed {len(examples)}")


if __name__ == "__main__":
    main()
