"""Print as JSON what aggregates do with columns of each dtype: aggregates.py '{"groups": [NAME], "series": [NAME]}'."""

import json
import sys
import warnings
from typing import Any

import pandas as pd

# The first four rows are one group, and the last two another, of nulls where the dtype has them.
KEYS = pd.Series(list("aaaabb"))
ORDERS = [[3, 2, 1, 0, 5, 4], [2, 0, 3, 1, 4, 5]]
INTS, FLOATS = [3, 1, 2, 7], [1e16, 0.3, -1e16, 1.1]
COLUMNS = {
    "int64": [*INTS, 4, 5],
    "int32": [*INTS, 4, 5],
    "bool": [True, False, False, False, True, True],
    "Int64": [*INTS, None, None],
    "int64[pyarrow]": [*INTS, None, None],
    "float64": [*FLOATS, None, None],
    "float32": [*FLOATS, None, None],
    "Float64": [*FLOATS, None, None],
    "boolean": [True, False, False, False, None, None],
    "str": ["c", "a", "b", "d", None, None],
    "datetime64[ns]": ["2024-03-01", "2024-01-01", "2024-02-01", "2024-07-01", None, None],
}


def aggregated(call: str, function: str, column: pd.Series) -> pd.Series:
    if call == "series":
        return pd.Series([getattr(column, function)()])
    return getattr(column.groupby(KEYS), function)().sort_index()


def observe(call: str, function: str, column: pd.Series) -> dict[str, Any]:
    try:
        result = aggregated(call, function, column)
    except (TypeError, ValueError, ArithmeticError, NotImplementedError):
        return {"Raises": True}
    is_text = pd.api.types.infer_dtype(result) == "string"
    return {
        "Dtype": "str" if is_text else str(result.dtype),
        "HasNull": bool(result.isna().any()),
        "SeesOrder": any(not aggregated(call, function, column.iloc[order]).equals(result) for order in ORDERS),
        "PicksRows": set(result.dropna()) <= set(column.dropna()),
        "OfNulls": ("null" if pd.isna(result.iloc[-1]) else "value") if column.hasnans else "",
    }


def main() -> None:
    warnings.simplefilter("ignore")
    observations = [
        {"Call": call, "Function": function, "Input": dtype, **observe(call, function, pd.Series(values, dtype=dtype))}
        for call, functions in json.loads(sys.argv[1]).items()
        for function in functions
        for dtype, values in COLUMNS.items()
    ]
    json.dump(observations, sys.stdout)


main()
