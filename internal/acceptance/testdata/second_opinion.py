"""Print cvc5's answer to each SMT-LIB script of a JSON list, one a line: second_opinion.py FILE."""

import json
import sys
from pathlib import Path

import cvc5

for script in json.loads(Path(sys.argv[1]).read_bytes()):
    solver = cvc5.Solver(cvc5.TermManager())
    parser = cvc5.InputParser(solver)
    parser.setStringInput(cvc5.InputLanguage.SMT_LIB_2_6, script, "claim")
    answer = ""
    while not (command := parser.nextCommand()).isNull():
        answer += command.invoke(solver, parser.getSymbolManager())
    print(" ".join(answer.split()))
