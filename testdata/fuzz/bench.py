"""One job's equipment: the tool, a runner for each pandas, and folders of data."""

import contextlib
import json
import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from constants import LostError, edited, edits_of
from families import DataSet, key_of
from programs import DRIVER, Program
from projects import bundled
from writers import WRITER_IMPORTS, writer_code

SECONDS_PER_REWRITE = 30
RUNNER_ENVIRONMENT = {
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "POLARS_MAX_THREADS": "2",
    "PYTHONHASHSEED": "0",
    "COLUMNS": "80",
    "MPLBACKEND": "Agg",
}


@dataclass(frozen=True)
class Fault:
    kind: str  # what shrinking must preserve
    detail: str

    def __str__(self) -> str:
        return f"{self.kind}: {self.detail}"


class RunnerDiedError(Exception):
    pass


class Runner:
    def __init__(self, python: str) -> None:
        self.python = python
        self.start()

    def start(self) -> None:
        self.process = subprocess.Popen(
            [self.python, str(Path(__file__).with_name("runner.py"))],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            env=os.environ | RUNNER_ENVIRONMENT,
        )
        self.version: str = self.receive()["version"]

    def receive(self) -> dict[str, Any]:
        assert self.process.stdout
        if not (line := self.process.stdout.readline()):
            raise RunnerDiedError(f"{self.python} ended with status {self.process.wait()}")
        reply: dict[str, Any] = json.loads(line)
        return reply

    def ask(self, folder: Path, **request: Any) -> dict[str, Any]:
        assert self.process.stdin
        print(json.dumps({"folder": str(folder), **request}), file=self.process.stdin, flush=True)
        return self.receive()

    def close(self) -> None:
        with contextlib.suppress(BrokenPipeError):
            self.process.communicate()


@dataclass
class Folder:
    """A data set on disk. Its files are written when a program first needs them."""

    path: Path
    data: DataSet
    writer: Runner
    written: set[str] = field(default_factory=set)

    def code(self, files: Iterable[str]) -> str:
        return "".join(writer_code(file, self.data[key_of(file, self.data)]) + "\n" for file in files)

    def provide(self, files: Sequence[str]) -> None:
        if missing := [file for file in files if file not in self.written]:
            self.writer.ask(self.path, setup=WRITER_IMPORTS + self.code(missing))
            self.written.update(missing)

    @contextlib.contextmanager
    def holding(self, texts: dict[str, str]) -> Iterator[None]:
        """One program's code, which must be gone before the next: the tool reads a script's neighbours."""
        for name, text in texts.items():
            (self.path / name).parent.mkdir(parents=True, exist_ok=True)
            (self.path / name).write_bytes(text.encode())
        try:
            yield
        finally:
            for name in texts:
                (self.path / name).unlink()
            for folder in {name.split("/")[0] for name in texts if "/" in name}:
                shutil.rmtree(self.path / folder)

    def remove(self) -> None:
        shutil.rmtree(self.path)


class Bench:
    def __init__(self, tool: str, pythons: Sequence[str], root: Path, engine: str | None = None) -> None:
        self.tool, self.root = tool, root
        self.flags = ["--engine", engine, "--all-regions"] if engine else []
        self.runs_on_engine = 0
        self.runners = [Runner(python) for python in pythons]
        self.changes: list[str] = []  # what the tool said of its latest rewrite

    def folder(self, data: DataSet, writer: Runner) -> Folder:
        return Folder(Path(tempfile.mkdtemp(dir=self.root)), data, writer)

    def rewrite(self, program: Program, seen: Folder, text: str | None = None) -> str | Fault:
        """What the tool makes of the program, or of another text in its place."""
        seen.provide(program.files)
        command = [self.tool, "rewrite", *self.flags, *(["-w", "."] if program.is_project else [program.script])]
        try:
            with seen.holding(texts := program.texts(text)):
                done = subprocess.run(
                    command, cwd=seen.path, stdin=subprocess.DEVNULL, capture_output=True, timeout=SECONDS_PER_REWRITE
                )
                written = {name: (seen.path / name).read_text() for name in texts if program.is_project}
        except subprocess.TimeoutExpired:
            return Fault("the tool hangs", f"no answer in {SECONDS_PER_REWRITE} s")
        if done.returncode != 0:
            return Fault(
                f"the tool exits {done.returncode}", " ".join(done.stderr.decode(errors="replace").split())[:200]
            )
        if b"does not settle" in done.stderr:
            return Fault("the rewrite does not settle", "each round makes room for another")
        summaries = re.findall(r"(?m)^\S+\.(?:py|ipynb): ([a-z ]+\d.*)", done.stderr.decode(errors="replace"))
        self.changes = [change for summary in summaries for change in summary.split(", ")]
        if program.is_project:
            return bundled({program.script: written.pop(program.script)} | written)
        return done.stdout.decode(errors="replace")

    def second_rewrite_fault(self, program: Program, seen: Folder, rewrite: str) -> Fault | None:
        again = self.rewrite(program, seen, rewrite)
        if isinstance(again, Fault):
            return Fault(f"on its own rewrite, {again.kind}", again.detail)
        if again == rewrite:
            return None
        added = [line.strip() for line in again.splitlines() if line not in rewrite.splitlines()]
        return Fault("a second rewrite changes the script", added[0] if added else "lines move or go")

    def compare(
        self, runner: Runner, folder: Folder, program: Program, rewrite: str | None = None
    ) -> tuple[str, Fault | None]:
        """Why there is nothing to judge, such as the original's error; else how the rewrite differs, if at all.

        Both get the program's later change.
        """
        folder.provide(program.files)
        edits, driver = edits_of(program), {DRIVER: program.driver} if program.driver else {}
        forms = {"original": edited(program.texts(), edits) | driver}
        if rewrite is not None:
            texts = program.texts(rewrite)
            if any(edit.is_reworded_in(texts) for edit in edits):
                return "Reworded: the rewrite has changed the constant itself", None
            try:
                forms["rewrite"] = edited(texts, edits) | driver
            except LostError as error:
                return "", Fault("loses or repeats a constant", str(error))
        try:
            reply = runner.ask(folder.path, script=DRIVER if driver else program.script, **forms)
        except RunnerDiedError as death:
            runner.start()
            for leftover in set(os.listdir(folder.path)) - folder.written:
                (folder.path / leftover).unlink()
            if rewrite is None or self.compare(runner, folder, program)[0]:
                return f"Died: {death}", None
            return "", Fault("kills Python", str(death))
        self.runs_on_engine += reply.get("on_engine", False)
        return reply["error"], Fault(*reply["difference"]) if reply.get("difference") else None

    def close(self) -> None:
        for runner in self.runners:
            runner.close()
