"""Build a wheel and a plain archive for each platform, and list their checksums."""

from __future__ import annotations

import argparse
import hashlib
import shutil
import tempfile
from pathlib import Path

from magicpush_backend import PLATFORM_TAGS, ROOT, build_binary, release_name, write_wheel


def build(platform: str, folder: Path) -> list[Path]:
    name = f"{release_name()}-{platform.replace('/', '-')}"
    with tempfile.TemporaryDirectory() as stage:
        (contents := Path(stage, name)).mkdir()
        binary = build_binary(platform, contents)
        for document in [ROOT / "README.md", *ROOT.glob("LICENSE*")]:
            shutil.copy(document, contents)
        kind = "zip" if platform.startswith("windows") else "gztar"
        archive = shutil.make_archive(str(folder / name), kind, stage, name)
        return [write_wheel(binary, PLATFORM_TAGS[platform], folder), Path(archive)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--platforms", nargs="+", choices=PLATFORM_TAGS, default=list(PLATFORM_TAGS))
    args = parser.parse_args()
    args.folder.mkdir(parents=True, exist_ok=True)
    sums = ""
    for platform in args.platforms:
        for path in build(platform, args.folder.resolve()):
            print(args.folder / path.name, flush=True)
            sums += f"{hashlib.sha256(path.read_bytes()).hexdigest()}  {path.name}\n"
    (args.folder / "SHA256SUMS").write_text(sums)


if __name__ == "__main__":
    main()
