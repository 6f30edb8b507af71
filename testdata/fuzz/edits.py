"""Tell a rewrite that filters rows from one that only prunes columns."""

import ast
from collections.abc import Iterator

from notebooks import code_cells

PRUNING_CALLS = ("copy", "drop")
PRUNING_ARGUMENTS = ("usecols", "columns")
LOOP_HELPERS = ("apply_rows", "iter_rows", "cell_reader", "spread_items")


def is_skipped_dtype(node: ast.AST) -> bool:
    """A CSV column is skipped by reading one byte of each cell."""
    return isinstance(node, ast.Constant) and node.value == "S1"


def operations(node: ast.AST) -> Iterator[str]:
    """The tests and operations under the node, operands first, without those that pruning may add."""
    if isinstance(node, ast.FunctionDef) and any(name in node.name for name in LOOP_HELPERS):
        return
    if isinstance(node, ast.keyword) and node.arg in PRUNING_ARGUMENTS:
        return
    if isinstance(node, ast.keyword) and node.arg == "dtype" and any(map(is_skipped_dtype, ast.walk(node))):
        return
    if isinstance(node, ast.Call) and any(map(is_skipped_dtype, node.args)):
        return
    for child in ast.iter_child_nodes(node):
        yield from operations(child)
    match node:
        case ast.Call(func=ast.Attribute(attr=name)) if name not in PRUNING_CALLS:
            yield name
        case ast.keyword(arg="filters"):
            yield ast.dump(node)
        case ast.Constant(value=str(text)) if "SELECT " in text.upper():
            yield from (word for word in text.upper().split() if word in ("WHERE", "AND"))
        case ast.Subscript(slice=ast.Attribute() | ast.Subscript() | ast.UnaryOp()):
            yield "mask"
        case ast.Compare(ops=[operator, *_]) | ast.BinOp(op=operator):
            yield type(operator).__name__


def filters_rows(original: str, rewrite: str, is_notebook: bool) -> bool:
    """Pruning only takes operations away; a pushed filter adds one or changes their order."""
    if is_notebook:
        original, rewrite = ("\n".join(code_cells(text)) for text in (original, rewrite))
    try:
        after = list(operations(ast.parse(rewrite)))
    except SyntaxError:
        return False
    before = operations(ast.parse(original))
    return not all(operation in before for operation in after)
