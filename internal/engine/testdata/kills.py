"""Kills a batch run at seeded moments, and resumes it each time: kills.py PROGRAM COUNT, in the script's folder.

A moment is the Nth call on the file system, so that it does not depend on the machine's load. Each run
is a fork of this process, which has imported all that the program needs.
"""

import contextlib
import itertools
import os
import random
import shutil
import signal
import sqlite3
import sys
import tempfile
from pathlib import Path

import pandas as pd

CALLS = {"open", "os.rename", "os.mkdir", "os.remove", "os.rmdir", "os.chmod", "os.truncate"}
PROGRAM = compile(Path(sys.argv[1]).read_text(), "program", "exec")
SCRIPT = compile(Path("script.py").read_text(), "script", "exec")
exec(PROGRAM, helpers := {"__name__": "program"})  # noqa: S102
helpers["dask_helpers"]()


def run(code, folder, moment=None):
    """Returns the exit status and, if the run ended, the number of its calls."""
    receive, send = os.pipe()
    if not (child := os.fork()):
        calls = itertools.count()

        def count(event, args):
            if event in CALLS and not str(args[0]).endswith((".py", ".pyc")) and next(calls) == moment:
                os.kill(os.getpid(), signal.SIGKILL)

        os.chdir(folder)
        sys.argv = ["program", "--mode=batch", "--workdir=.work", "--partition-size=16kB", "--keep-journal", "--quiet"]
        os.fsync = lambda _: None  # a kill loses nothing that the kernel has
        sys.addaudithook(count)
        exec(code, {"__name__": "__main__"})  # noqa: S102
        os.write(send, b"%d" % next(calls))
        os._exit(0)
    os.close(send)
    with open(receive) as pipe:
        calls = int(pipe.read() or 0)
    return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), calls


def visible(folder):
    files = {path.name: path.read_text() for path in folder.glob("*.csv")}
    with contextlib.closing(sqlite3.connect(folder / "shop.db")) as database:
        files["shop.db"] = list(database.iterdump())
    for part in folder.glob("by_parity/*"):
        tables = [pd.read_parquet(path, use_threads=False) for path in part.iterdir()]
        files[part.name] = sorted(table.to_csv() for table in tables)
    return files


def main():
    with tempfile.TemporaryDirectory() as root:

        def fresh(name):
            return Path(shutil.copytree(".", os.path.join(root, name)))

        before, plain = visible(Path()), fresh("plain")
        assert run(SCRIPT, plain)[0] == 0
        after = visible(plain)
        status, calls = run(PROGRAM, fresh("whole"))
        assert status == 0
        # Two in five fall into the last calls, which publish the outputs.
        rng, count = random.Random(0), int(sys.argv[2])
        late = rng.sample(range(calls - 40, calls), count * 2 // 5)
        partly = 0
        for moment in rng.sample(range(calls - 40), count - len(late)) + late:
            folder = fresh(str(moment))
            assert run(PROGRAM, folder, moment)[0] == -signal.SIGKILL, f"{moment}: the run was not killed"
            seen = visible(folder)
            for name in before.keys() | seen.keys():
                assert seen.get(name) in (before.get(name), after[name]), f"{moment}: {name} is half-written"
            partly += seen not in (before, after)
            assert run(PROGRAM, folder)[0] == 0, f"{moment}: the resumed run failed"
            assert visible(folder) == after, f"{moment}: the resumed run gave other files"
            assert not list(folder.glob(".*.magicpush-*")), f"{moment}: a draft is left"
        assert partly, "no kill fell between two outputs"
        print(f"{count} kills among {calls} calls, {partly} of them between two outputs")


main()
