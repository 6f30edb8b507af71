"""Runs a program in the place of its script: python -c LAUNCHER MODE PROGRAM SCRIPT [ARGS...]."""

import importlib.util
import linecache
import os
import shlex
import sys
import traceback
import types


def launch() -> None:
    mode, program, script, *args = sys.argv[1:]
    sys.argv, sys.path[0] = [script, *args], os.path.dirname(os.path.realpath(script))
    needed = [] if mode == "central" else ["dask", "distributed", "pandas", "pyarrow"]
    missing = [name for name in needed if importlib.util.find_spec(name) is None]
    if missing:
        install = f"{shlex.quote(sys.executable)} -m pip install 'dask[dataframe,distributed]'"
        print(f"--mode {mode} needs {missing[0]}: install it with {install}", file=sys.stderr)
        sys.exit(2)

    with open(program, "rb") as file:
        source = file.read()
    # A traceback shows the lines that ran, and they are not those of the script.
    name = f"{script} (rewritten)"
    linecache.cache[name] = len(source), None, importlib.util.decode_source(source).splitlines(True), name
    module = types.ModuleType("__main__")
    if mode == "central":  # with a file, each worker process would run the script's own text
        module.__file__ = os.path.abspath(script)
    else:  # a module may read the script's arguments while it is imported
        vars(module)["__command_line__"] = args
        sys.argv[1:] = args[args.index("--") + 1 :] if "--" in args else []
    sys.modules["launcher of magicpush"], sys.modules["__main__"] = sys.modules["__main__"], module
    try:
        exec(compile(source, name, "exec"), vars(module))  # noqa: S102
    except Exception as error:  # noqa: BLE001  (reported as Python would, without this frame)
        traceback.print_exception(type(error), error, error.__traceback__ and error.__traceback__.tb_next)
        sys.exit(1)


launch()
