"""Have cvc5 answer each claim that `explain --smt` wrote: recheck.py FOLDER."""

import sys
from pathlib import Path

import cvc5

for path in sorted(Path(sys.argv[1]).glob("[0-9]*.smt2")):
    solver = cvc5.Solver(cvc5.TermManager())
    parser = cvc5.InputParser(solver)
    parser.setFileInput(cvc5.InputLanguage.SMT_LIB_2_6, str(path))
    answer = ""
    while not (command := parser.nextCommand()).isNull():
        answer += command.invoke(solver, parser.getSymbolManager())
    if answer.strip() != {"proved": "unsat", "refuted": "sat"}[path.stem.split("-")[1]]:
        sys.exit(f"cvc5 answers {answer} to {path}")
    print(path.name)
