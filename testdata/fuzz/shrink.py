"""Reduce a failing program and its data, and write them as a case that oracle.py can run."""

import ast
import re
import time
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from bench import Bench, Fault, Folder, Runner
from families import WRITER_IMPORTS, keeps_kinds, table_of
from layouts import MODULE
from programs import Program

SECONDS_PER_FAILURE = 30


@dataclass(frozen=True)
class Failure:
    program: Program
    fault: Fault
    rewrite: str
    seen: Folder  # the data that the tool saw
    run_on: Folder
    runner: Runner | None  # None if the fault is the tool's own, and shows without a run


def retry(bench: Bench, trial: Failure) -> Failure | None:
    """The trial with its new rewrite and fault, if it still fails in the same way."""
    program = trial.program
    # Running is cheaper than rewriting, and most trials break the script. A case must run on both sets.
    if trial.runner and any(bench.compare(trial.runner, f, program)[0] for f in (trial.run_on, trial.seen)):
        return None
    rewrite = bench.rewrite(program, trial.seen)
    if isinstance(rewrite, Fault):
        return replace(trial, fault=rewrite, rewrite="") if rewrite.kind == trial.fault.kind else None
    if rewrite == program.text:
        return None
    if trial.runner:
        fault = bench.compare(trial.runner, trial.run_on, program, rewrite)[1]
    else:
        fault = bench.second_rewrite_fault(program, trial.seen, rewrite)
    return replace(trial, fault=fault, rewrite=rewrite) if fault and fault.kind == trial.fault.kind else None


def simpler_forms(node: ast.AST) -> list[Any]:
    """What could stand in the node's place. A list replaces a member of a list."""
    match node:
        case ast.If(body=body, orelse=other) | ast.Try(body=body, orelse=other):
            return [[], body, *[other] * bool(other)]
        case ast.FunctionDef(name="main") | ast.For() | ast.While() | ast.With():
            return [[], node.body]
        case ast.stmt() | ast.keyword():
            return [[]]
        case ast.Call(func=ast.Attribute(value=receiver)) if ast.unparse(receiver) not in ("pd", "np", "math"):
            return [receiver]
        case ast.Call(args=arguments):
            return arguments[:1]
        case ast.Subscript(value=operand) | ast.UnaryOp(operand=operand):
            return [operand]
        case ast.BinOp(left=left, right=right) | ast.IfExp(body=left, orelse=right):
            return [left, right]
        case ast.BoolOp(values=values):
            return list(values)
        case ast.List(elts=items) if len(items) > 1:
            return [ast.List(items[:i] + items[i + 1 :], ast.Load()) for i in range(len(items))]
    return []


def without_main(source: str) -> str:
    tree = ast.parse(source)
    for position, node in enumerate(tree.body):
        if isinstance(node, ast.FunctionDef) and node.name == "main":
            tree.body[position:] = node.body
    return ast.unparse(tree) + "\n"


def simpler_sources(source: str) -> Iterator[str]:
    """Every script that is one cut away, the largest cuts first."""
    yield without_main(source)
    tree = ast.parse(source)
    for parent in list(ast.walk(tree)):
        for name, value in ast.iter_fields(parent):
            children = value if isinstance(value, list) else [value]
            for position, child in reversed(list(enumerate(children))):
                for form in simpler_forms(child):
                    if isinstance(value, list):
                        form = value[:position] + (form if isinstance(form, list) else [form]) + value[position + 1 :]
                    setattr(parent, name, form)
                    yield ast.unparse(tree) + "\n"
                    setattr(parent, name, value)
    # `new = old` is what remains of a dropped step.
    for line, new, old in re.findall(r"(?m)^( *(\w+) = ([A-Za-z]\w*)\n)", source):
        yield re.sub(rf"\b{new}\b", old, source.replace(line, ""))


def is_valid(source: str) -> bool:
    try:
        compile(source, "script.py", "exec")
    except SyntaxError:
        return False
    return True


def simpler_programs(program: Program) -> Iterator[Program]:
    if program.is_notebook:
        yield replace(program, is_notebook=False)
    if program.module:
        source = re.sub(rf"(?m)^(from|import) {MODULE}\b.*\n|\b{MODULE}\.", "", program.source)
        yield replace(program, source=program.module + source, module="")
    yield from (replace(program, source=source) for source in simpler_sources(program.source))
    if program.module:
        yield from (replace(program, module=module) for module in simpler_sources(program.module))


def shrink_script(bench: Bench, failure: Failure, deadline: float) -> Failure:
    tried: set[Program] = set()
    resume_at, has_shrunk = 0, False
    while time.monotonic() < deadline:
        programs = list(simpler_programs(failure.program))
        for position, program in enumerate(programs[resume_at:], resume_at):
            if program in tried or program == failure.program or time.monotonic() > deadline:
                continue
            tried.add(program)
            trial = replace(failure, program=program)
            if is_valid(program.source) and is_valid(program.module) and (smaller := retry(bench, trial)):
                failure, resume_at, has_shrunk = smaller, position, True
                break
        else:
            if not has_shrunk:
                break
            resume_at, has_shrunk = 0, False
    for file in failure.program.files:
        if table_of(file) not in failure.program.source + failure.program.module:
            files = tuple(other for other in failure.program.files if other != file)
            failure = replace(failure, program=replace(failure.program, files=files))
    return failure


def shrink_rows(bench: Bench, failure: Failure, deadline: float) -> Failure:
    """Drop rows from the data that shows the difference. The rewrite stays, as the tool's data does."""
    assert failure.runner
    runner, program = failure.runner, failure.program
    for table in sorted({table_of(file) for file in program.files}):
        for position in reversed(range(len(failure.run_on.data[table]))):
            old = failure.run_on
            rows = old.data[table][:position] + old.data[table][position + 1 :]
            if time.monotonic() > deadline or not keeps_kinds(rows, old.schemas[table]):
                continue
            folder = bench.folder(old.data | {table: rows}, old.schemas, old.writer)
            fault = bench.compare(runner, folder, program, failure.rewrite)[1]
            if fault and fault.kind == failure.fault.kind:
                failure = replace(failure, run_on=folder, fault=fault)
            else:
                folder.remove()
    return failure


def shrink(bench: Bench, failure: Failure, family: list[Folder]) -> Failure:
    # The original may fail on the set that the tool saw, and oracle.py rejects such a case.
    trials = (retry(bench, replace(failure, seen=seen)) for seen in (failure.run_on, *family))
    failure = next(filter(None, trials), failure)
    failure = shrink_script(bench, failure, time.monotonic() + SECONDS_PER_FAILURE)
    if failure.runner:
        failure = shrink_rows(bench, failure, time.monotonic() + SECONDS_PER_FAILURE)
        failure = retry(bench, replace(failure, seen=failure.run_on)) or failure
    return failure


def cause(failure: Failure) -> str:
    return f"{failure.fault}" + (f" (pandas {failure.runner.version})" if failure.runner else "")


def write_case(failure: Failure, path: Path, origin: str) -> None:
    files = failure.program.files
    data = failure.seen.code(files)
    if failure.run_on is not failure.seen:
        seen, other = (re.sub(r"(?m)^(?=.)", "    ", code) for code in (data, failure.run_on.code(files)))
        data = f"if seed == 0:\n{seen}else:\n{other}"
    path.parent.mkdir(parents=True, exist_ok=True)
    texts = {"data.py": WRITER_IMPORTS + data} | failure.program.texts()
    parts = "".join(f"-- {name} --\n{text}" for name, text in texts.items())
    path.write_bytes(f"{cause(failure)}\n{origin}\n{parts}".encode())
    if failure.rewrite:
        path.with_suffix(f".rewrite{Path(failure.program.script).suffix}").write_bytes(failure.rewrite.encode())
