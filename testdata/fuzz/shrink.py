"""Reduce a failing program and its data, and write them as a case that oracle.py can run."""

import ast
import re
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from bench import Bench, Fault, Folder, Runner
from constants import edits_of
from families import Table, key_of, kinds_shown, table_of
from layouts import MODULE
from programs import DRIVER, Program
from writers import WRITER_IMPORTS

SECONDS_PER_FAILURE = 30


@dataclass(frozen=True)
class Failure:
    program: Program
    fault: Fault
    rewrite: str
    seen: Folder  # the data that the tool saw
    run_on: Folder
    runner: Runner | None  # None if the fault is the tool's own, and shows without a run
    kind: str = ""  # for the report: the drift or later change without which it does not show, or the topic

    @property
    def hides_error(self) -> bool:
        return self.fault.kind == "hides a reader's error"


def is_case(bench: Bench, failure: Failure) -> bool:
    """Whether the original runs wherever oracle.py needs it to: on both sets, with and without its later change."""
    if not (runner := failure.runner):
        return True
    folders = [failure.run_on] * (not failure.hides_error) + [failure.seen] * (failure.seen is not failure.run_on)
    programs = dict.fromkeys([failure.program, failure.program.unchanged()])
    return not any(bench.compare(runner, folder, program)[0] for folder in folders for program in programs)


def retry(bench: Bench, trial: Failure, as_case: bool = True) -> Failure | None:
    """The trial with its new rewrite and fault, if it still fails in the same way."""
    program = trial.program
    # Running is cheaper than rewriting, and most trials break the script.
    if as_case and not is_case(bench, trial):
        return None
    rewrite = bench.rewrite(program, trial.seen)
    if isinstance(rewrite, Fault):
        return replace(trial, fault=rewrite, rewrite="") if rewrite.kind == trial.fault.kind else None
    if rewrite == program.text:
        return None
    if trial.runner:
        fault = bench.compare(trial.runner, trial.run_on, program, rewrite)[1]
        if fault and program.change and bench.compare(trial.runner, trial.run_on, program.unchanged(), rewrite)[1]:
            return None  # another fault, which needs no change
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
    for pair in program.new_values:
        yield replace(program, new_values=tuple(other for other in program.new_values if other != pair))
    if program.lowest_pandas:
        yield replace(program, lowest_pandas="")
    if program.is_notebook:
        yield replace(program, is_notebook=False)
    if program.module:
        source = re.sub(rf"(?m)^(from|import) {MODULE}\b.*\n|\b{MODULE}\.", "", program.source)
        yield replace(program, source=program.module + source, module="")
    yield from (replace(program, source=source) for source in simpler_sources(program.source))
    if program.module:
        yield from (replace(program, module=module) for module in simpler_sources(program.module))
    if program.driver:
        yield from (replace(program, driver=driver) for driver in simpler_sources(program.driver))


def shrink_script(bench: Bench, failure: Failure, as_case: bool) -> Failure:
    deadline = time.monotonic() + SECONDS_PER_FAILURE
    tried: set[Program] = set()
    resume_at, has_shrunk = 0, False
    while time.monotonic() < deadline:
        programs = list(simpler_programs(failure.program))
        for position, program in enumerate(programs[resume_at:], resume_at):
            if program in tried or program == failure.program or time.monotonic() > deadline:
                continue
            tried.add(program)
            trial = replace(failure, program=program)
            is_python = all(map(is_valid, (program.source, program.module, program.driver)))
            if is_python and (smaller := retry(bench, trial, as_case)):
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


def fewer_rows(bench: Bench, folder: Folder, files: tuple[str, ...], fails: Callable[[Folder], bool]) -> Folder:
    """The data without the rows that the failure does not need. Columns keep their kinds, lest it become another."""
    deadline = time.monotonic() + SECONDS_PER_FAILURE
    for key in sorted({key_of(file, folder.data) for file in files}):
        for size in 8, 3, 1:
            for start in reversed(range(0, len(folder.data[key].rows), size)):
                old = folder.data[key]
                new = Table(old.schema, old.rows[:start] + old.rows[start + size :])
                if time.monotonic() > deadline or not new.rows or kinds_shown(new) != kinds_shown(old):
                    continue
                if fails(trial := bench.folder(folder.data | {key: new}, folder.writer)):
                    folder = trial
                else:
                    trial.remove()
    return folder


def shrink_rows(bench: Bench, failure: Failure) -> Failure:
    """Drop rows from the data that shows the difference, and then from the data that the tool sees."""
    runner, program = failure.runner, failure.program
    assert runner

    def shows(folder: Folder) -> bool:
        fault = bench.compare(runner, folder, program, failure.rewrite)[1]
        return bool(fault and fault.kind == failure.fault.kind) and is_case(bench, replace(failure, run_on=folder))

    small = replace(failure, run_on=fewer_rows(bench, failure.run_on, program.files, shows))
    if not small.hides_error and (alone := retry(bench, replace(small, seen=small.run_on))):
        return alone
    seen = fewer_rows(bench, small.seen, program.files, lambda folder: bool(retry(bench, replace(small, seen=folder))))
    return retry(bench, replace(small, seen=seen)) or failure


def as_a_case(bench: Bench, failure: Failure, family: list[Folder]) -> Failure | None:
    """The failure with data for the tool on which the original runs, as oracle.py demands."""
    if is_case(bench, failure):
        return failure
    trials = (retry(bench, replace(failure, seen=seen)) for seen in (*family, failure.run_on))
    return next(filter(None, trials), None)


def shrink(bench: Bench, failure: Failure, family: list[Folder]) -> Failure:
    case = as_a_case(bench, failure, family)
    failure = shrink_script(bench, case or failure, as_case=bool(case))
    failure = as_a_case(bench, failure, family) or failure
    return shrink_rows(bench, failure) if failure.runner else failure


def cause(failure: Failure) -> str:
    return f"{failure.fault}" + (f" (pandas {failure.runner.version})" if failure.runner else "")


def write_case(failure: Failure, path: Path, origin: str) -> None:
    files = failure.program.files
    data = failure.seen.code(files)
    if failure.run_on is not failure.seen:
        seen, other = (re.sub(r"(?m)^(?=.)", "    ", code) for code in (data, failure.run_on.code(files)))
        data = f"if seed == 0:\n{seen}else:\n{other}"
    path.parent.mkdir(parents=True, exist_ok=True)
    header = [cause(failure), origin, *(f"edit: {edit}" for edit in edits_of(failure.program))]
    if failure.hides_error:
        header.append(f"fails: {'0 ' * (failure.run_on is failure.seen)}1 2 3")
    driver = {DRIVER: failure.program.driver} if failure.program.driver else {}
    texts = {"data.py": WRITER_IMPORTS + data} | driver | failure.program.texts()
    parts = "".join(f"-- {name} --\n{text}" for name, text in texts.items())
    path.write_bytes("\n".join([*header, parts]).encode())
    if failure.rewrite:
        path.with_suffix(f".rewrite{Path(failure.program.script).suffix}").write_bytes(failure.rewrite.encode())
