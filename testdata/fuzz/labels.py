"""Column labels that are not text. The steps know only text, so a placeholder stands for each until the end."""

import datetime
import re
from typing import Any

# The headers of labelled.xlsx.
LABELS: dict[str, Any] = {
    "qty": 2023,
    "price": 2024,
    "score": 0.5,
    "unit cost": datetime.datetime(2024, 1, 31),
    "rating": 2.5,
    "staff": 1,
    "tax": datetime.datetime(2024, 2, 29),
    "goal": 2025,
}


def placeholder(label: Any) -> str:
    return f"«{label}»"


def is_placeholder(name: str) -> bool:
    return name.startswith("«") and name.endswith("»")


def spelt_out(source: str) -> str:
    """Within longer text, such as a name with a merge's suffix, pandas too has the label as text."""
    source = re.sub(r'(?<!\\)"«([\d.]+)»"', r"\1", source)
    source = re.sub(r'(?<!\\)"«(\d+)-0?(\d+)-0?(\d+) 00:00:00»"', r"pd.Timestamp(\1, \2, \3)", source)
    return re.sub("[«»]", "", source)
