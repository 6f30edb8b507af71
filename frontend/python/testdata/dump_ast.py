"""Print CPython's syntax trees in the form of dump_test.go.

Each line of input is a source file in hexadecimal. Each line of output is its tree as
words, or "!" if ast.parse rejects it. The word "?" stands for a span that CPython lacks.
"""

from __future__ import annotations

import ast
import struct
import sys
import warnings
from collections.abc import Callable
from typing import Any

OPERATORS = {
    "And": "and", "Or": "or", "Not": "not", "Invert": "~", "UAdd": "+", "USub": "-",
    "Add": "+", "Sub": "-", "Mult": "*", "MatMult": "@", "Div": "/", "FloorDiv": "//",
    "Mod": "%", "Pow": "**", "LShift": "<<", "RShift": ">>", "BitOr": "|", "BitXor": "^",
    "BitAnd": "&", "Eq": "==", "NotEq": "!=", "Lt": "<", "LtE": "<=", "Gt": ">",
    "GtE": ">=", "Is": "is", "IsNot": "is not", "In": "in", "NotIn": "not in",
}  # fmt: skip

# A node's name in ast.go, then its fields in order: a digit is itself, "-" is empty.
FUNCTION = "name type_params args returns decorator_list body"
SHAPES = {
    "Module": "Module body",
    "FunctionDef": f"FunctionDef 0 {FUNCTION}",
    "AsyncFunctionDef": f"FunctionDef 1 {FUNCTION}",
    "ClassDef": "ClassDef name type_params bases keywords decorator_list body",
    "Assign": "Assign targets value",
    "AnnAssign": "AnnAssign target annotation value",
    "For": "For 0 target iter body orelse",
    "AsyncFor": "For 1 target iter body orelse",
    "With": "With 0 items body",
    "AsyncWith": "With 1 items body",
    "Try": "Try 0 body orelse finalbody handlers",
    "TryStar": "Try 1 body orelse finalbody handlers",
    "Import": "Import names is_lazy",
    "ImportFrom": "ImportFrom module level names is_lazy",
    "Interpolation": "FormattedValue value conversion format_spec",
    "Expr": "ExprStmt value 0",
    "ListComp": "Comprehension 0 - elt generators",
    "SetComp": "Comprehension 1 - elt generators",
    "DictComp": "Comprehension 2 key value generators",
    "GeneratorExp": "Comprehension 3 - elt generators",
    "Yield": "Yield 0 value",
    "YieldFrom": "Yield 1 value",
    "ExtSlice": "Tuple dims",
    "arg": "Param kind arg annotation default",
    "keyword": "Keyword arg value",
    "alias": "Alias name asname",
    "withitem": "WithItem context_expr optional_vars",
    "ExceptHandler": "Handler type name body",
    "comprehension": "Clause is_async target iter ifs",
    "TypeVar": "TypeParam name 0 bound default_value",
    "TypeVarTuple": "TypeParam name 1 - default_value",
    "ParamSpec": "TypeParam name 2 - default_value",
    "match_case": "MatchCase pattern guard body",
    "MatchValue": "Pattern 0 value - - - -",
    "MatchSingleton": "Pattern 1 value - - - -",
    "MatchSequence": "Pattern 2 - - - - patterns",
    "MatchMapping": "Pattern 3 - rest keys - patterns",
    "MatchClass": "Pattern 4 cls - - kwd_attrs patterns",
    "MatchStar": "Pattern 5 - name - - -",
    "MatchAs": "Pattern 6 - name - - patterns",
    "MatchOr": "Pattern 7 - - - - patterns",
}
LITERALS = {"-": None, **{str(digit): digit for digit in range(8)}}

# The parser of 3.8 misplaces the end of f(*(a)) and of annotated keyword-only parameters.
MISPLACED = ("Starred", "arg") if sys.version_info[:2] == (3, 8) else ()

CONSTANTS: dict[type, Callable[[Any], str]] = {
    type(None): lambda _: "None",
    type(...): lambda _: "Ellipsis",
    bool: lambda value: f"bool:{value:d}",
    int: lambda value: f"int:{value:x}",
    float: lambda value: "float:" + struct.pack(">d", value).hex(),
    complex: lambda value: "imaginary:" + struct.pack(">d", value.imag).hex(),
    str: lambda value: "text:" + value.encode("utf-8", "surrogatepass").hex(),
    bytes: lambda value: "bytes:" + value.hex(),
}


def parameters(node: Any) -> list[Any]:
    positional = node.posonlyargs + node.args
    for param, default in zip(reversed(positional), reversed(node.defaults)):
        param.default = default
    for param, default in zip(node.kwonlyargs, node.kw_defaults):
        param.default = default
    kinds = [node.posonlyargs, node.args, [node.vararg], node.kwonlyargs, [node.kwarg]]
    params = []
    for kind, group in enumerate(kinds):
        for param in filter(None, group):
            param.kind = kind
            params.append(param)
    return params


def reshape(node: Any, kind: str) -> None:
    """Give a node the fields that ast.go merges or spells otherwise."""
    if kind in ("FormattedValue", "Interpolation"):
        node.conversion = max(node.conversion, 0)
    elif kind in ("Import", "ImportFrom"):
        node.is_lazy = getattr(node, "is_lazy", 0)
    elif kind == "DictComp" and node.value is None:
        node.key, node.value = None, node.key
    elif kind in ("JoinedStr", "TemplateStr"):  # some releases keep empty pieces
        node.values = [piece for piece in node.values if piece.value != ""]
    elif kind == "MatchSingleton":
        node.value = ast.copy_location(ast.Constant(node.value), node)
    elif kind == "MatchClass":
        node.patterns += node.kwd_patterns
    elif kind == "MatchAs":
        node.patterns = [node.pattern] if node.pattern else []


def dump(value: Any, words: list[str], spans: bool) -> None:
    kind = type(value).__name__
    if value is None or value == []:
        words.append("-")
    elif kind == "list":
        words.append("[")
        for item in value:
            dump(item, words, spans)
        words.append("]")
    elif kind == "int":
        words.append(str(value))
    elif kind == "str" or kind in OPERATORS:
        words.append("'" + OPERATORS.get(kind, value).replace(" ", "_"))
    elif kind == "arguments":
        dump(parameters(value), words, spans)
    elif kind == "Index":
        dump(value.value, words, spans)
    else:
        dump_node(value, kind, words, spans)


def dump_node(node: Any, kind: str, words: list[str], spans: bool) -> None:
    reshape(node, kind)
    name, *fields = SHAPES[kind].split() if kind in SHAPES else (kind, *node._fields)
    words.append(name)
    if spans and hasattr(node, "lineno") and kind not in MISPLACED:
        start = f"{node.lineno}:{node.col_offset}"
        words.append(f"{start}-{node.end_lineno}:{node.end_col_offset}")
    else:
        words.append("?")
    if kind == "Constant":
        words.append(CONSTANTS[type(node.value)](node.value))
        return
    # Spans inside f-strings are true only since PEP 701.
    spans = spans and (kind != "JoinedStr" or sys.version_info >= (3, 12))
    for field in fields:
        if field != "ctx":
            dump(getattr(node, field, LITERALS.get(field)), words, spans)


def main() -> None:
    warnings.simplefilter("ignore")
    sys.setrecursionlimit(10_000)
    grammar = min(sys.version_info[:2], (3, 15))
    for line in sys.stdin:
        words: list[str] = []
        try:
            tree = ast.parse(bytes.fromhex(line), feature_version=grammar)
        except (SyntaxError, ValueError):
            words.append("!")
        else:
            dump(tree, words, spans=True)
        sys.stdout.buffer.write(" ".join(words).encode() + b"\n")


if __name__ == "__main__":
    main()
