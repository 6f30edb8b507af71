"""Lay out each case with the data that the tool sees, in FOLDER/GROUP/CASE/0: lay_out.py CASES FOLDER [GROUP...]."""

import sys
from pathlib import Path

import oracle

for path in Path(sys.argv[1]).rglob("*.txtar"):
    if sys.argv[3:] and path.parent.name not in sys.argv[3:]:
        continue
    case = oracle.Case.load(path)
    folder = Path(sys.argv[2], case.name)
    folder.mkdir(parents=True)
    oracle.Bench(case, folder)
