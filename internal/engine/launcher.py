"""Runs a program in the place of its script: python -c LAUNCHER LAUNCH.json SCRIPT [ARGS...]."""

import base64
import builtins
import functools
import importlib.machinery
import importlib.util
import io
import json
import linecache
import os
import re
import shlex
import sys
import threading
import tokenize
import traceback
import types
from typing import Any


def overlay(modules: "dict[str, bytes]") -> None:
    """Have imports find the rewritten files, and so too tracebacks, and Streamlit, which reads as they do."""
    loader, open_source = importlib.machinery.SourceFileLoader, tokenize.open
    get_code = loader.get_code

    def get_rewritten_code(self: Any, name: str) -> Any:
        code = modules.get(os.path.realpath(self.path))
        return get_code(self, name) if code is None else self.source_to_code(code, self.path)

    def open_rewritten(path: Any) -> Any:
        if isinstance(path, int) or (code := modules.get(os.path.realpath(path))) is None:
            return open_source(path)
        return io.TextIOWrapper(io.BytesIO(code), tokenize.detect_encoding(io.BytesIO(code).readline)[0])

    loader.get_code, tokenize.open = get_rewritten_code, open_rewritten  # type: ignore[method-assign, assignment]


def notebook_names() -> "dict[str, Any]":
    """What a notebook has, and what the script that stands for its cells uses."""

    def display(*values: Any, **_: Any) -> None:
        for value in values:
            print(repr(value))

    def shell(command: str) -> None:
        sys.stdout.flush()
        os.system(command)

    def close_figures() -> None:
        if "matplotlib.pyplot" in sys.modules:
            sys.modules["matplotlib.pyplot"].close("all")

    return {"display": display, "__show__": sys.displayhook, "__shell__": shell, "__end_of_cell__": close_figures}


class Hook:
    """Takes the calls that a script offers Dask. The runtime is loaded for the first that is one of pandas."""

    def __init__(self, runtime: str, flags: "list[str]", folder: str) -> None:
        self.runtime, self.flags, self.folder, self.process = runtime, flags, folder, os.getpid()
        self.script: Any = None
        # Held while Dask works, whose tasks may come here too.
        self.busy = threading.Lock()
        # The script may redirect its own standard error. This one stays open, and gives no ResourceWarning for that.
        self.log = open(os.dup(2), "w", errors="backslashreplace", closefd=False)  # noqa: SIM115

    def __call__(self, label: str, function: Any, /, *args: Any, **options: Any) -> Any:
        package = str(getattr(function, "__module__", "")).partition(".")[0]
        ours = package == "pandas" or label.endswith((": region", ": apply(axis=1)"))
        if ours and os.getpid() == self.process and self.busy.acquire(blocking=False):
            try:
                self.script = self.script or self.load()
                if result := self.script.offer(label, function, args, options):
                    return result
            finally:
                self.busy.release()
        return functools.partial(function, *args, **options)

    @staticmethod
    def attempt(region: Any, *tables: Any) -> Any:
        """A function that gives the tables of a region, or None if the script must make them."""
        try:
            return [region(*tables)].pop
        except Exception:  # noqa: BLE001
            return None

    def load(self) -> Any:
        with open(path := os.path.join(self.folder, "runtime.py"), "w", encoding="utf-8") as file:
            file.write(self.runtime)
        scope: dict[str, Any] = {"__name__": "magicpush_runtime"}
        exec(compile(self.runtime, path, "exec"), scope)  # noqa: S102
        return scope["dask_helpers"]()[0](self.flags, self.log, [sys.executable, path])

    def __reduce__(self) -> Any:
        """In another process, every call stays as it is."""
        partial = functools.partial
        return partial, (lambda _, function, /, *args, **options: partial(function, *args, **options),)

    def close(self, succeeded: bool) -> None:
        if os.getpid() == self.process and self.busy.acquire(blocking=False) and self.script:
            self.script.close(succeeded)


def require_dask(mode: str) -> None:
    for name in "dask", "distributed", "pandas", "pyarrow":
        if importlib.util.find_spec(name) is None:
            install = f"{shlex.quote(sys.executable)} -m pip install 'dask[dataframe,distributed]'"
            print(f"--mode {mode} needs {name}: install it with {install}", file=sys.stderr)
            sys.exit(2)


def place_in_query(error: Exception, name: str) -> str:
    """The line and column of the step that has failed, which the program of a SQL query has in its comments."""
    lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == name]
    if not lines or not name.lower().endswith(".sql (rewritten)"):
        return ""
    places = re.findall(r"(?m)^# line (\d+), column (\d+)$", "".join(linecache.getlines(name)[: lines[0]]))
    return ":".join(places[-1]) if places else ""


def launch() -> None:
    path, script, *args = sys.argv[1:]
    sys.argv, sys.path[0] = [script, *args], os.path.dirname(os.path.realpath(script))
    with open(path, "rb") as file:
        program = json.load(file)
    if program["OnDask"] or program["Runtime"]:
        require_dask(program["Mode"])
    source = base64.b64decode(program["Code"] or "")
    # A traceback shows the lines that ran, and they are not those of the script.
    name = f"{script} (rewritten)"
    linecache.cache[name] = len(source), None, importlib.util.decode_source(source).splitlines(True), name
    module, hook, succeeded = types.ModuleType("__main__"), None, False
    if program["OnDask"]:  # with a file, each worker process would run the script's own text
        vars(module)["__command_line__"] = [*program["Flags"], "--", *args]
    elif program["Notebook"]:
        vars(builtins).update(notebook_names())
    else:
        module.__file__ = os.path.abspath(script)
    if program["Modules"]:
        overlay({file: base64.b64decode(code) for file, code in program["Modules"].items()})
    if program["Runtime"]:
        hook = vars(builtins)["__dask__"] = Hook(program["Runtime"], program["Flags"], os.path.dirname(path))
    sys.modules["launcher of magicpush"], sys.modules["__main__"] = sys.modules["__main__"], module
    try:
        exec(compile(source, name, "exec"), vars(module))  # noqa: S102
        succeeded = True
    except SystemExit as ended:
        succeeded = not ended.code
        raise
    except Exception as error:  # noqa: BLE001  (reported as Python would, without this frame)
        if os.environ.get("MAGICPUSH_DEBUG") != "1" and (place := place_in_query(error, name)):
            sys.exit(f"{script}:{place}: {type(error).__name__}: {error}")
        trace = error.__traceback__ and error.__traceback__.tb_next
        if sys.excepthook is sys.__excepthook__:
            traceback.print_exception(type(error), error, trace)
        else:
            sys.excepthook(type(error), error, trace)
        sys.exit(1)
    finally:
        if hook:
            hook.close(succeeded)


launch()
