"""Print the filters and readers that CPython's parser finds in each file, as JSON. It knows nothing of magicpush."""

import ast
import json
import re
import sys
from pathlib import Path

READER = re.compile(r"read_(csv|table|fwf|parquet|feather|orc|excel|json|html|xml|pickle|hdf|stata|sql(_query|_table)?)")
TESTS = {"isin", "isna", "isnull", "notna", "notnull", "between", "duplicated", "contains", "startswith", "endswith"}


def is_mask(node, names):
    match node:
        case ast.Compare() | ast.UnaryOp(op=ast.Invert()) | ast.BinOp(op=ast.BitAnd() | ast.BitOr()):
            return True
        case ast.Call(func=ast.Attribute(attr=name)):
            return name in TESTS
        case ast.Lambda(body=body) | ast.Tuple(elts=[body, _]):
            return is_mask(body, names)
    return isinstance(node, ast.Name) and node.id in names


def subject_of(node, names):
    match node:
        case ast.Call(func=ast.Attribute(attr=name) | ast.Name(id=name)) if READER.fullmatch(name):
            return "reader"
        case ast.Call(func=ast.Attribute(attr="query" | "dropna")):
            return "filter"
        case ast.Subscript(ctx=ast.Load(), value=ast.Name(id=table), slice=ast.Subscript(value=ast.Name(id=same))):
            return "filter" if table == same else None
        case ast.Subscript(ctx=ast.Load(), slice=rows) if is_mask(rows, names):
            return "filter"
    return None


def trees_of(path):
    if path.suffix == ".py":
        return {0: ast.parse(path.read_bytes())}
    cells = enumerate(json.loads(path.read_bytes())["cells"], start=1)
    texts = {number: "".join(cell["source"]) for number, cell in cells if cell["cell_type"] == "code"}
    trees = {}
    for number, text in texts.items():
        try:
            trees[number] = ast.parse(re.sub(r"(?m)^(\s*)(\w+ = )?[%!].*", r"\1pass", text))
        except SyntaxError:  # a cell in another language
            continue
    return trees


def sites_of(path):
    nodes = [(cell, node) for cell, tree in trees_of(path).items() for node in ast.walk(tree)]
    assignments = [node for _, node in nodes if isinstance(node, ast.Assign) and is_mask(node.value, set())]
    names = {target.id for node in assignments for target in node.targets if isinstance(target, ast.Name)}
    return [
        {"subject": subject, "cell": cell, "line": node.lineno, "endLine": node.end_lineno}
        for cell, node in nodes
        if (subject := subject_of(node, names))
    ]


json.dump({name: sites_of(Path(name)) for name in Path(sys.argv[1]).read_text().splitlines()}, sys.stdout)
