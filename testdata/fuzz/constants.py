"""Give a named constant another value in a program and in its rewrite, as the `edit:` of a case does."""

import ast
import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from programs import Program


class LostError(Exception):
    """The definition of a constant does not stand exactly once."""


def as_stored(name: str, text: str) -> str:
    return json.dumps(text, ensure_ascii=False)[1:-1] if name.endswith(".ipynb") else text


def places(texts: dict[str, str], wanted: str) -> int:
    return sum(text.count(as_stored(name, wanted)) for name, text in texts.items())


@dataclass(frozen=True)
class Edit:
    head: str  # from the name up to the value
    old: str
    new: str

    def __str__(self) -> str:
        return f"{self.head}{self.old} -> {self.head}{self.new}"

    def is_reworded_in(self, texts: dict[str, str]) -> bool:
        """A rewrite may narrow a named query where it is defined. No edit then suits both forms."""
        return places(texts, self.head) == 1 and places(texts, self.head + self.old) == 0


def definitions(tree: ast.AST) -> Iterator[tuple[str, ast.expr | ast.keyword, ast.expr]]:
    """Each name that is given a value, the node that spells the name, and the value."""
    for node in ast.walk(tree):
        match node:
            case ast.Assign(targets=[ast.Name(id=name) as target], value=value):
                yield name, target, value
            case ast.keyword(arg=str(name), value=value):
                yield name, node, value
            case ast.Dict(keys=keys, values=values):
                yield from (
                    (str(k.value), k, v) for k, v in zip(keys, values, strict=True) if isinstance(k, ast.Constant)
                )
            case ast.Call(args=[ast.Constant(value=str(option)) as first], keywords=[*_, last]) if (
                last.arg == "default"
            ):
                yield option.removeprefix("--"), first, last.value


def edits_of(program: Program) -> list[Edit]:
    """The edits for those of its new values whose definition is on one line."""
    new_values, edits = dict(program.new_values), []
    for source in (program.source, program.module) if new_values else ():
        for name, start, value in definitions(ast.parse(source)):
            if name in new_values and start.lineno == value.end_lineno:
                line = source.encode().split(b"\n")[start.lineno - 1]
                head, old = line[start.col_offset : value.col_offset], line[value.col_offset : value.end_col_offset]
                edits.append(Edit(head.decode(), old.decode(), new_values[name]))
    return [edit for edit in edits if "(" not in edit.head and places(program.texts(), edit.head + edit.old) == 1]


def edited(texts: dict[str, str], edits: Sequence[Edit]) -> dict[str, str]:
    for edit in edits:
        old, new = edit.head + edit.old, edit.head + edit.new
        if places(texts, old) != 1:
            raise LostError(old)
        texts = {name: text.replace(as_stored(name, old), as_stored(name, new)) for name, text in texts.items()}
    return texts
