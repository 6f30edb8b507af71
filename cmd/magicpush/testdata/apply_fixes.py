"""Apply each fix of a SARIF log by itself, and check that the script then gives the same output: apply_fixes.py LOG."""

import contextlib
import io
import json
import sys
from pathlib import Path
from typing import Any
from urllib.parse import unquote


def applied(text: str, replacements: list[dict[str, Any]]) -> str:
    starts = [0, *(i + 1 for i, character in enumerate(text) if character == "\n")]
    for replacement in reversed(replacements):
        region = replacement["deletedRegion"]
        start, end = (starts[region[f"{side}Line"] - 1] + region[f"{side}Column"] - 1 for side in ("start", "end"))
        text = text[:start] + replacement["insertedContent"]["text"] + text[end:]
    return text


def output_of(path: Path, text: str) -> tuple[str, bytes]:
    if path.suffix == ".ipynb":
        text = "\n".join("".join(cell["source"]) for cell in json.loads(text)["cells"] if cell["cell_type"] == "code")
    (written := Path("report.csv")).write_bytes(b"")
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        exec(text, {"__name__": "__main__"})  # noqa: S102
    return printed.getvalue(), written.read_bytes()


def main() -> None:
    for result in json.loads(Path(sys.argv[1]).read_bytes())["runs"][0]["results"]:
        ((change,),) = (fix["artifactChanges"] for fix in result["fixes"])
        path = Path(unquote(change["artifactLocation"]["uri"]))
        original = path.read_bytes().decode("utf-8-sig")
        fixed = applied(original, change["replacements"])
        if fixed == original or output_of(path, fixed) != output_of(path, original):
            sys.exit(f"the fix of {result['ruleId']} in {path} gives\n{fixed}")
        print(path, result["ruleId"], "holds")


if __name__ == "__main__":
    main()
