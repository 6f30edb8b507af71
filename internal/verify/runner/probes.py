"""Compiles the user's files so that each statement tells the profiler which tables it reads and makes.

A simple statement becomes `if WATCHED[number]: <it, with probes> else: <it>`, so one that is no longer watched runs
as it was written. The probes hand their argument on, and lines and columns stay as they are.
"""

from __future__ import annotations
import __future__

import ast
import builtins
import copy
import importlib.machinery
import os
import sys
from dataclasses import dataclass, field
from typing import Any

from .report import CELL_PREFIX, is_users

# Builtins, so that a worker which is sent a function finds them too.
WATCHED, READS, MAKES, ENDS = "__watched__", "__reads__", "__makes__", "__ends__"
SIMPLE = (ast.Assign, ast.AugAssign, ast.AnnAssign, ast.Expr, ast.Return)
ROW_LOOPS = ("iterrows", "itertuples")


@dataclass
class Statement:
    """A simple statement, the head of a compound one, or a whole loop over rows."""

    file: str
    line: int
    end_line: int
    is_loop: bool = False
    seconds: float = 0
    grown: int = 0
    runs: int = 0
    rows_in: int | None = None
    rows_out: int | None = None
    seconds_by_line: dict[int, float] = field(default_factory=dict)
    # The rows of the current run, by thread.
    reading: dict[int, int] = field(default_factory=dict)
    making: dict[int, int] = field(default_factory=dict)


statements: list[Statement] = []
by_line: dict[str, dict[int, Statement]] = {}
numbers: dict[tuple[str, int], int] = {}
plain_compile = builtins.compile


def register(file: str, line: int, end_line: int, *, is_loop: bool = False) -> int:
    """Statements that start on one line count as one, and so does a file that is compiled twice."""
    if (file, line) not in numbers:
        numbers[file, line] = len(statements)
        statements.append(Statement(file, line, end_line, is_loop))
    for covered in range(line, end_line + 1):
        by_line.setdefault(file, {}).setdefault(covered, statements[numbers[file, line]])
    return numbers[file, line]


def probe(name: str, number: int, value: ast.expr) -> ast.expr:
    call = ast.Call(ast.Name(name, ast.Load()), [ast.Constant(number), value], [])
    return ast.copy_location(call, value)


class Probed(ast.NodeTransformer):
    """Adds the probes to the expressions of one statement, outside the functions that it defines."""

    def __init__(self, number: int) -> None:
        self.number = number

    def visit(self, node: ast.AST) -> Any:
        if isinstance(node, (ast.Lambda, ast.GeneratorExp, ast.ListComp, ast.SetComp, ast.DictComp)):
            return self.comprehension(node)
        if isinstance(node, ast.Call):
            return self.call(node)
        is_variable = isinstance(node, ast.Name) or isinstance(node, ast.Attribute) and isinstance(node.value, ast.Name)
        node = self.generic_visit(node)
        if is_variable and isinstance(node, (ast.Name, ast.Attribute)) and isinstance(node.ctx, ast.Load):
            return probe(READS, self.number, node)
        return node

    def comprehension(self, node: ast.expr) -> ast.expr:
        for clause in getattr(node, "generators", [])[:1]:
            clause.iter = self.visit(clause.iter)
        return node

    def call(self, node: ast.Call) -> ast.expr:
        function = node.func
        node.args, node.keywords = [self.visit(arg) for arg in node.args], [self.visit(arg) for arg in node.keywords]
        if isinstance(function, ast.Attribute):
            function.value = self.visit(function.value)
        is_reader = getattr(function, "attr", getattr(function, "id", "")).startswith("read_")
        return probe(MAKES, self.number, node) if is_reader else node

    def result(self, value: ast.expr) -> ast.expr:
        return probe(ENDS, self.number, self.visit(value))


def is_over_rows(loop: ast.For) -> bool:
    text = ast.unparse(loop.iter)
    return any(f".{name}(" in text for name in ROW_LOOPS) or text.endswith(".index") or text.startswith("range(len(")


def watched(file: str, node: ast.stmt, *, with_probes: bool) -> ast.stmt:
    end = node.end_lineno or node.lineno
    if isinstance(node, ast.For) and is_over_rows(node) and not calls_reader(node):
        number = register(file, node.lineno, end, is_loop=True)
        if with_probes:
            node.iter = Probed(number).result(node.iter)
        return node
    blocks = [(node, name) for name in ("body", "orelse", "finalbody") if getattr(node, name, None)]
    blocks += [(part, "body") for part in [*getattr(node, "handlers", []), *getattr(node, "cases", [])]]
    if blocks:
        number = register(file, node.lineno, max(node.lineno, getattr(*blocks[0])[0].lineno - 1))
        for owner, name in blocks:
            setattr(owner, name, [watched(file, inner, with_probes=with_probes) for inner in getattr(owner, name)])
        if with_probes and isinstance(node, ast.For):
            probe_turns(node, number)
        return node
    number = register(file, node.lineno, end)
    if not with_probes or not isinstance(node, SIMPLE) or node.value is None or isinstance(node.value, ast.Constant):
        return node
    probed: Any = copy.deepcopy(node)
    probed.value = Probed(number).result(probed.value)
    return ast.copy_location(ast.If(is_watched(number), [probed], [node]), node)


def is_watched(number: int) -> ast.expr:
    return ast.Subscript(ast.Name(WATCHED, ast.Load()), ast.Constant(number), ast.Load())


def probe_turns(loop: ast.For, number: int) -> None:
    """The head of a loop over chunks or groups gives the table of each turn."""
    target = loop.target.elts[-1] if isinstance(loop.target, ast.Tuple) and loop.target.elts else loop.target
    if isinstance(target, ast.Name):
        table = ast.copy_location(ast.Name(target.id, ast.Load()), target)
        probed = ast.If(is_watched(number), [ast.Expr(probe(ENDS, number, table))], [])
        loop.body.insert(0, ast.copy_location(probed, target))


def calls_reader(code: ast.AST) -> bool:
    return any(isinstance(node, ast.Attribute) and node.attr.startswith("read_") for node in ast.walk(code))


def compiles_functions(tree: ast.AST) -> bool:
    """Numba could not compile a probe."""
    return any(isinstance(n, (ast.Import, ast.ImportFrom)) and "numba" in ast.unparse(n) for n in ast.walk(tree))


def is_source(file: object) -> bool:
    return isinstance(file, str) and is_users(file) and (file.startswith(CELL_PREFIX) or os.path.isfile(file))


def add_probes(tree: Any, file: str) -> None:
    if isinstance(tree, ast.Expression):  # what a cell displays
        number = register(file, tree.body.lineno, tree.body.end_lineno or tree.body.lineno)
        tree.body = Probed(number).result(tree.body)
    else:
        spared = (ast.FunctionDef, ast.ClassDef) if compiles_functions(tree) else ()
        tree.body = [watched(file, node, with_probes=not isinstance(node, spared)) for node in tree.body]
    ast.fix_missing_locations(tree)


def compile_with_probes(
    source: Any, filename: Any, mode: str, flags: int = 0, dont_inherit: bool = False, *rest: Any, **options: Any
) -> Any:
    if not dont_inherit:
        flags |= sys._getframe(1).f_code.co_flags & __future__.annotations.compiler_flag
    file = os.fspath(filename)
    is_whole = mode == "exec" or isinstance(source, ast.Expression) and str(file).startswith(CELL_PREFIX)
    if is_whole and not flags & ast.PyCF_ONLY_AST and is_source(file):
        if isinstance(source, ast.AST):
            source = copy.deepcopy(source)
        else:
            source = plain_compile(source, file, mode, flags | ast.PyCF_ONLY_AST, True)
        add_probes(source, file)
    return plain_compile(source, filename, mode, flags, True, *rest, **options)


def install() -> None:
    """Runners such as Streamlit's compile a script themselves, so the probes go into `compile` itself."""
    loader: Any = importlib.machinery.SourceFileLoader
    cached_code = loader.get_code

    def get_code(self: Any, name: str) -> Any:
        path = self.get_filename(name)
        return self.source_to_code(self.get_data(path), path) if is_source(path) else cached_code(self, name)

    loader.get_code = get_code
    vars(builtins)["compile"] = compile_with_probes
