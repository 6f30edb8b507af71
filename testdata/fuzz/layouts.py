"""Where the parts of a finished program go: a neighbouring module, a notebook's cells; its style."""

import ast
import re

from draft import Draft
from notebooks import CELL_END, MAGICS, MARKDOWN, SILENT_CELL_END

MODULE = "helpers"
FRAME_ASSIGNMENT = re.compile(r"(df\d*|table\d+|picked\d+|ready|totals) = ")
DISPLAYS = ("{}", "{}.head()", "{}.head(2)", "{}.shape", "{}.dtypes", "len({})", "{}.shape[0]", "{}.isna().sum()")


def with_loader(draft: Draft) -> None:
    """Move the first reader into a function, where the names around the filter are out of reach."""
    if reader := re.fullmatch(r"(\w+) = (pd\.read_.*)", draft.body[0]):
        draft.body[0] = f"{reader[1]} = {draft.define('load', '', [f'return {reader[2]}'])}()"


def split_off_module(draft: Draft, definitions: str, body: str) -> tuple[str, str, str]:
    """A module of the first definitions, and the other definitions and the body, which import them."""
    statements = ast.parse(definitions).body
    if not statements:
        return "", definitions, body
    moved = statements[: draft.pick([len(statements), draft.rng.randint(1, len(statements))])]
    lines, end = definitions.split("\n"), moved[-1].end_lineno
    module, rest = "\n".join(lines[:end]), "\n".join(lines[end:])
    if re.search(r"\bglobal\b", body):
        return "", definitions, body  # it would name another variable
    names = re.findall(r"(?m)^(?:def |class )?(\w+)(?: =|\(|:)", module)
    if draft.chance(0.6):
        return module, f"from {MODULE} import {draft.maybe(0.2, '*') or ', '.join(names)}\n{rest}", body
    pattern = rf"(?<![.\w])({'|'.join(names)})\b(?! = )"
    if re.search(rf"(?m)^({'|'.join(names)}) = ", rest):
        return "", definitions, body
    return module, f"import {MODULE}\n" + re.sub(pattern, rf"{MODULE}.\1", rest), re.sub(pattern, rf"{MODULE}.\1", body)


def with_broken_calls(draft: Draft, source: str) -> str:
    """Put the arguments of some calls on lines of their own."""
    lines = source.encode().split(b"\n")
    for node in ast.walk(ast.parse(source)):
        if not isinstance(node, ast.Assign) or node.lineno != node.end_lineno or not draft.chance(0.5):
            continue
        if isinstance(call := node.value, ast.Call) and not any(isinstance(a, ast.GeneratorExp) for a in call.args):
            line, margin = lines[node.lineno - 1], b"\n" + b" " * node.col_offset
            starts = sorted([a.col_offset for a in call.args] + [k.col_offset for k in call.keywords])
            if starts and call.end_col_offset == len(line):
                parts = [line[start:end].rstrip() for start, end in zip([0, *starts], [*starts, -1], strict=True)]
                ending = draft.pick([b")", margin + b")", b"," + margin + b")", b",  # last" + margin + b")"])
                lines[node.lineno - 1] = (margin + b"    ").join(parts) + ending
    return b"\n".join(lines).decode()


def restyled(draft: Draft, source: str) -> str:
    """The same program in another hand, which the edits must fit."""
    if draft.chance(0.1):
        source = ast.unparse(ast.parse(source)) + "\n"  # single quotes
    if draft.chance(0.12):
        source = with_broken_calls(draft, source)
    if draft.chance(0.1):
        source = re.sub(r"(?m)(?<=\S)$", lambda _: draft.maybe(0.4, "  # checked", "  # geprüft"), source)
    if draft.chance(0.04):
        source = re.sub(r"(?m)^(\w+ = [^#\n]*[)\]])\n(?=\w+\[)", r"\1; ", source)
    if draft.chance(0.05):
        unit = draft.pick(["\t", "  "])
        source = re.sub(r"(?m)^(    )+", lambda margin: unit * (len(margin[0]) // 4), source)
    if draft.chance(0.04):
        source = source.rstrip("\n")
    return source.replace("\n", "\r\n") if draft.chance(0.04) else source


def in_cells(draft: Draft, source: str) -> str:
    """Mark the ends of cells, and display what a script would print."""
    lines, marked, start = source.split("\n"), [repr(draft.pick(MAGICS))] * draft.chance(0.3), 0
    for statement in ast.parse(source).body:
        text = "\n".join(lines[start : statement.end_lineno]).strip("\n")
        start, ends_cell = statement.end_lineno or 0, draft.chance(0.4)
        match statement:
            case ast.Expr(ast.Call(func=ast.Name("print"), args=[shown], keywords=[])) if "(*" not in text:
                text = draft.pick([ast.unparse(shown)] * 3 + [text, text.replace("print", "display", 1)])
                ends_cell = True
            case ast.Assign() if (name := FRAME_ASSIGNMENT.match(text)) and draft.chance(0.12):
                text += "\n" + draft.pick(DISPLAYS).format(name[1])
                ends_cell = draft.chance(0.85)
        marked += [text, *[repr(draft.weighted({CELL_END: 8, SILENT_CELL_END: 1, MARKDOWN: 1}))] * ends_cell]
    return "\n".join([*marked, ""])
