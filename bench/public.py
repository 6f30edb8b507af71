"""Rewrite other people's scripts and notebooks, and tally what blocks the rest. Nothing here runs their code."""

import json
import re
import subprocess
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

MODES = {"default": [], "--allow displays": ["--allow", "displays"]}
SECONDS_PER_CALL = 120
BLOCKERS_SHOWN = 8
# What differs between two messages of one kind.
PARTICULARS = re.compile(r''' (on|at) line \d+( of cell \d+)?|"[^"]*"|`[^`]*`''')


@dataclass
class Verdict:
    refused: bool = False
    changed: bool = False
    fault: str = ""
    items: list[dict[str, Any]] = field(default_factory=list)


def judge(tool: Path, file: Path, flags: list[str]) -> Verdict:
    def call(*args: str, given: bytes = b"") -> subprocess.CompletedProcess[bytes]:
        command = [str(tool), *args, *flags]
        return subprocess.run(
            command, cwd=file.parent, input=given, capture_output=True, timeout=SECONDS_PER_CALL, check=False
        )

    name = f"./{file.name}"
    try:
        first = call("rewrite", name)
        if first.returncode:
            crashed = first.returncode < 0 or b"bug in magicpush" in first.stderr or b"goroutine " in first.stderr
            return Verdict(refused=True, fault=first.stderr.decode(errors="replace")[:200] if crashed else "")
        verdict = Verdict(changed=first.stdout != file.read_bytes())
        # The second run also parses the rewrite.
        if verdict.changed and call("rewrite", "-", "--stdin-filename", name, given=first.stdout).stdout != first.stdout:
            verdict.fault = "a second rewrite changes it"
        if b"does not settle" in first.stderr:
            verdict.fault = "its rewrite does not settle"
        verdict.items = json.loads(call("explain", "--format", "json", name).stdout)["items"] or []
    except subprocess.TimeoutExpired:
        return Verdict(fault=f"no answer in {SECONDS_PER_CALL} s")
    return verdict


def blockers(items: list[dict[str, Any]]) -> Counter[str]:
    """The first reason given for each reader or filter that stays as it is."""
    return Counter(
        PARTICULARS.sub("", item["blocks"][0]["text"]) if item["blocks"] else "nothing would be spared"
        for item in items
        if not item["changes"]
    )


def survey(tool: Path, root: Path, saved: Path) -> bool:
    """Return whether the tool answered for every file, and each rewrite was stable."""
    files = sorted(
        file
        for file in root.rglob("*")
        if file.suffix in (".py", ".ipynb") and file.is_file() and b"pandas" in file.read_bytes()
    )
    notebooks = sum(file.suffix == ".ipynb" for file in files)
    repositories = len({file.relative_to(root).parts[0] for file in files})
    print(f"{len(files)} files, {notebooks} of them notebooks, from {repositories} repositories")
    figures: dict[str, dict[str, Any]] = {}
    faults = 0
    for mode, flags in MODES.items():
        with ThreadPoolExecutor() as pool:
            verdicts = list(pool.map(judge, [tool] * len(files), files, [flags] * len(files)))
        for file, verdict in zip(files, verdicts):
            if verdict.fault:
                faults += 1
                print(f"FAILS {file.relative_to(root)}: {verdict.fault}")
        figures[mode] = {"refused": sum(v.refused for v in verdicts), "changed": sum(v.changed for v in verdicts)}
        print(f"\n{mode}: {figures[mode]['changed']} files changed, {figures[mode]['refused']} refused as invalid")
        for subject in "reader", "filter":
            items = [item for verdict in verdicts for item in verdict.items if item["subject"] == subject]
            reasons = blockers(items)
            figures[mode][subject] = {"seen": len(items), "blockers": dict(reasons.most_common())}
            print(f"  {len(items) - reasons.total()} of {len(items)} {subject}s changed")
            for reason, count in reasons.most_common(BLOCKERS_SHOWN):
                print(f"  {count:6} {reason}")
    saved.write_text(json.dumps(figures, indent=1))
    return faults == 0
