"""Call the handler once with an event from a file, as the runtime would."""

import json
import sys
from pathlib import Path

from handler import lambda_handler

event = json.loads(Path(sys.argv[1]).read_text())
print(json.dumps(lambda_handler(event, None), indent=2))
