"""A program while it is being generated: its text so far, and what its frames hold."""

import json
import random
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

from families import Column, Schema

T = TypeVar("T")

# Stands for the current frame in generated code, until a spelling gives it a name.
DF = "§"
# Aggregates give columns these names, which an attribute cannot reach.
METHOD_NAMES = ("min", "max", "sum", "count", "mean", "size")
# Where a program keeps its constants. With any but the first, it names most of them.
SETTINGS = {
    "": 70.0,
    "constants": 5,
    "parameters": 9,
    "argparse": 5,
    "dict": 3,
    "class": 3,
    "dataclass": 3,
    "object": 2,
}


class UnfitError(Exception):
    """The frame lacks the columns that a step needs."""


@dataclass
class Frame:
    columns: Schema
    index: Schema = field(default_factory=dict)
    has_data_made_columns: bool = False

    def copy(self) -> "Frame":
        return replace(self, columns=dict(self.columns), index=dict(self.index))

    def names(self, *kinds: str) -> list[str]:
        return [name for name, column in self.columns.items() if not kinds or column.kind in kinds]

    def keep(self, names: Sequence[str]) -> None:
        self.columns = {name: self.columns[name] for name in names}


@dataclass
class Step:
    """One operation on DF: an expression for the new frame, statements that change it, or either."""

    expression: str = ""
    statements: list[str] = field(default_factory=list)
    setup: list[str] = field(default_factory=list)
    takes_inplace: bool = False


@dataclass(frozen=True)
class Replacement:
    """Another value that a user could give to a constant."""

    source: str
    role: str  # "value", "column-list" or "query-text"


def literal(value: Any) -> str:
    """Python source for a value, with double quotes as most scripts have."""
    if isinstance(value, str):
        return json.dumps(value, ensure_ascii=False)
    if isinstance(value, list):
        return f"[{', '.join(map(literal, value))}]"
    if isinstance(value, dict):
        return "{" + ", ".join(f"{literal(k)}: {literal(v)}" for k, v in value.items()) + "}"
    return repr(value)


def indented(lines: Sequence[str]) -> list[str]:
    return [f"    {line}" if line else "" for line in lines]


def computed(kind: str, values: Sequence[Any] = ()) -> Column:
    usual = {"int": (0, 1, 2, 3, 5), "float": (0, 1.0, 2.5, 4, 8.0), "bool": (True, False)}
    return Column(kind, tuple(values) or usual.get(kind, ("a", "ok")), is_computed=True)


class Draft:
    def __init__(self, seed: int, schemas: dict[str, Schema], focus: Sequence[str]) -> None:
        self.rng = random.Random(seed)
        self.schemas = schemas
        self.focus = self.pick(focus) if focus else ""
        self.definitions: list[str] = []
        self.body: list[str] = []
        self.files: set[str] = set()
        self.side_tables: list[str] = []
        self.replacements: dict[str, Replacement] = {}  # by the constant's name
        self.sensitive: list[str] = []  # columns in which another kind of value is most likely to break a rewrite
        self.topic = ""  # what an aimed shape is after, for the report
        self._name_counts: Counter[str] = Counter()
        self.settings = self.weighted(SETTINGS | {"": 0, "parameters": 15} if self.focus == "settings" else SETTINGS)
        self._attribute_rate = self.pick([0, 0, 0.5, 1])

    def chance(self, probability: float) -> bool:
        return self.rng.random() < probability

    def pick(self, choices: Sequence[T]) -> T:
        if not choices:
            raise UnfitError
        return self.rng.choice(choices)

    def weighted(self, weights: dict[T, float]) -> T:
        if not weights:
            raise UnfitError
        return self.rng.choices(list(weights), list(weights.values()))[0]

    def some(self, choices: Sequence[T], least: int, most: int) -> list[T]:
        if len(choices) < least:
            raise UnfitError
        return self.rng.sample(choices, self.rng.randint(least, min(most, len(choices))))

    def maybe(self, probability: float, *texts: str) -> str:
        return self.pick(texts) if self.chance(probability) else ""

    def fresh(self, stem: str) -> str:
        self._name_counts[stem] += 1
        return f"{stem}{self._name_counts[stem]}"

    def constant(self, value: Any, rate: float = 0.15, others: Sequence[Any] = (), role: str = "value") -> str:
        """A literal, or at times a module constant that holds it. One of `others` may replace it after the rewrite."""
        if not self.chance(max(rate, 0.6) if self.settings else rate):
            return literal(value)
        name = self.fresh("LIMIT" if isinstance(value, int | float) else "CHOSEN")
        self.definitions.append(f"{name} = {self.worked_out(value) if self.chance(0.2) else literal(value)}")
        if type(value) in (int, float):
            others = [*others, *others, value + 1, 0, -1, 2.5]
        if others := [other for other in others if other != value]:
            self.replacements[name] = Replacement(literal(self.pick(others)), role)
        return name

    def names(self, listed: list[str], rate: float, other: list[str]) -> str:
        """A list of columns, which the other list may replace."""
        return self.constant(listed, rate, [other], "column-list")

    def worked_out(self, value: Any) -> str:
        """An expression of constants that gives the value."""
        source, forms = literal(value), ["{}", "[0, {}][1]", '{{"it": {}}}["it"]', "{} if 2 > 1 else None"]
        if type(value) is int:
            forms += ["{} + 3 - 3", "{} * 4 // 4", "int({})", "-(0 - {})", "{} * 2**0", 'int("{}")']
        elif type(value) is float:
            forms += ["{} * 1.0", "{} / 1", "float({})", "{} - 0.0"]
        elif isinstance(value, str):
            forms += ['("x" + {})[1:]', "{} * 1", '"{{0}}".format({})', '({} + "#").removesuffix("#")', "str({})"]
        elif isinstance(value, list):
            forms += ["list(tuple({}))", "{}.copy()", "[item for item in {}]", "[*{}]", "([None] + {})[1:]"]
        return self.pick(forms).format(source)

    def define(self, stem: str, parameters: str, body: Sequence[str], decorator: str = "") -> str:
        name = self.fresh(stem)
        self.definitions += ["", *[decorator] * bool(decorator), f"def {name}({parameters}):", *indented(body), ""]
        return name

    def column(self, name: str, owner: str = DF) -> str:
        if name.isidentifier() and name not in METHOD_NAMES and self.chance(self._attribute_rate):
            return f"{owner}.{name}"
        return f"{owner}[{literal(name)}]"

    def keys(self, frame: Frame, most: int = 2) -> list[str]:
        names = [name for name, column in frame.columns.items() if column.is_key]
        return self.some(names or frame.names("int", "text"), 1, most if self.chance(0.3) else 1)

    def one_or_list(self, names: list[str]) -> str:
        return literal(names[0] if len(names) == 1 and self.chance(0.8) else names)
