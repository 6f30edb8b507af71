"""Print each plan that a JSON Schema refuses: validate.py SCHEMA PLAN..."""

import json
import sys
from pathlib import Path

from jsonschema import Draft202012Validator
from jsonschema.exceptions import best_match

schema = json.loads(Path(sys.argv[1]).read_bytes())
Draft202012Validator.check_schema(schema)
validator = Draft202012Validator(schema)
for path in map(Path, sys.argv[2:]):
    if error := best_match(validator.iter_errors(json.loads(path.read_bytes()))):
        print(f"{path.name}: {error.json_path}: {error.message[:200]!r}")
