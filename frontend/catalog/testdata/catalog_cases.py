"""Usage: catalog_cases.py FOLDER RANDOM_CASES. Writes the data files and prints the cases as JSON."""

import json
import sys
import warnings
from pathlib import Path

import catalog_csv
import catalog_typed
from catalog_suite import Suite


def main() -> None:
    warnings.simplefilter("ignore")
    suite = Suite(Path(sys.argv[1]))
    catalog_csv.add_cases(suite)
    catalog_typed.add_arrow_cases(suite)
    catalog_typed.add_folder_cases(suite)
    catalog_typed.add_excel_cases(suite)
    catalog_typed.add_sqlite_cases(suite)
    catalog_csv.add_random_cases(suite, int(sys.argv[2]))
    json.dump(suite.cases, sys.stdout)


if __name__ == "__main__":
    main()
