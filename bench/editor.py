"""How long the language server's diagnostics take to follow an edit, against `import pandas`."""

import json
import subprocess
import sys
import time
from pathlib import Path
from statistics import median
from typing import IO, Any

from suites import emptied
from tool_cost import Command, long_script

LINES, EDITS = 300, 20


def send(server: IO[bytes], method: str, params: dict[str, Any], **more: int) -> None:
    body = json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **more}).encode()
    server.write(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))
    server.flush()


def receive(server: IO[bytes]) -> Any:
    length = int(server.readline().split(b":")[1])
    while server.readline().strip():
        pass
    return json.loads(server.read(length))


def measure(tool: Path, out: Path, runs: int) -> dict[str, float]:
    """Every line of the script is a pandas step, and each edit gives one filter a constant not seen before."""
    folder = emptied(out / "work" / "editor")
    subprocess.run(["git", "init", "--quiet", folder], check=True)
    (folder / "facts.csv").write_text("key,amount,score\n1,2.5,7\n2,80.5,900\n")
    (folder / "lookup.csv").write_text("key,label\n1,a\n2,b\n")
    text, uri, waits = long_script(LINES), (folder / "script.py").as_uri(), []
    with subprocess.Popen([tool, "server"], cwd=folder, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:
        assert server.stdin and server.stdout
        send(server.stdin, "initialize", {"processId": None, "rootUri": None, "capabilities": {}}, id=0)
        receive(server.stdout)
        opened = {"uri": uri, "languageId": "python", "version": 0, "text": text}
        send(server.stdin, "textDocument/didOpen", {"textDocument": opened})
        receive(server.stdout)
        for version in range(1, EDITS + 1):
            text = text.replace(f"!= {version}]", f"!= {version + 1000}]")
            change = {"textDocument": {"uri": uri, "version": version}, "contentChanges": [{"text": text}]}
            start = time.perf_counter()
            send(server.stdin, "textDocument/didChange", change)
            diagnostics = receive(server.stdout)["params"]["diagnostics"]
            waits.append(time.perf_counter() - start)
            if not any(d.get("code") == "late-filter" for d in diagnostics):
                sys.exit(f"the server found no late filter: {diagnostics[:3]}")
    importing = min(Command([sys.executable, "-c", "import pandas"]).seconds() for _ in range(runs))
    print(f"{len(diagnostics)} diagnostics follow an edit in {median(waits) * 1000:.0f} ms, the median of {EDITS}")
    print(f"that is {median(waits) / importing:.2f} of the import's time; the slowest, {max(waits) / importing:.2f}")
    return {"median": median(waits), "slowest": max(waits), "import pandas": importing}
