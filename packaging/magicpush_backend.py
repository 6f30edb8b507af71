"""A PEP 517 backend that builds the Go binary and packs it as a wheel's one script. It needs only Go."""

from __future__ import annotations

import base64
import functools
import hashlib
import json
import os
import re
import shutil
import subprocess
import tarfile
import tempfile
import zipfile
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent

# The binary is static, so one Linux wheel serves glibc and musl. macOS 12 is the oldest that Go supports.
PLATFORM_TAGS = {
    "linux/amd64": ["manylinux2014_x86_64", "musllinux_1_1_x86_64"],
    "linux/arm64": ["manylinux2014_aarch64", "musllinux_1_1_aarch64"],
    "darwin/amd64": ["macosx_12_0_x86_64"],
    "darwin/arm64": ["macosx_12_0_arm64"],
    "windows/amd64": ["win_amd64"],
    "windows/arm64": ["win_arm64"],
}
NOT_SOURCE = {"bin", "build", "dist", "bench", "testdata", "__pycache__"}


@functools.lru_cache(maxsize=None)
def project(key: str) -> Any:
    """A one-line value from pyproject.toml. tomllib would need Python 3.11."""
    table = (ROOT / "pyproject.toml").read_text(encoding="utf-8").partition("\n[project]\n")[2]
    return json.loads(re.findall(rf"(?m)^{key} = (.*)$", table)[0])


def release_name() -> str:
    return f"{project('name')}-{project('version')}"


def metadata() -> bytes:
    lines = [
        "Metadata-Version: 2.1",
        f"Name: {project('name')}",
        f"Version: {project('version')}",
        f"Summary: {project('description')}",
        f"Requires-Python: {project('requires-python')}",
        *(f"Requires-Dist: {requirement}" for requirement in project("dependencies")),
        "Description-Content-Type: text/markdown",
    ]
    return "\n".join([*lines, "", ""]).encode() + (ROOT / project("readme")).read_bytes()


def go(*args: str, **variables: str) -> str:
    if not shutil.which("go"):
        raise SystemExit("Building magicpush needs Go on PATH (https://go.dev/dl). A built wheel does not.")
    return subprocess.check_output(["go", *args], cwd=ROOT, env={**os.environ, **variables}, text=True)


def build_binary(platform: str, folder: Path) -> Path:
    system, architecture = platform.split("/")
    binary = folder / ("magicpush.exe" if system == "windows" else "magicpush")
    flags = ["-trimpath", "-buildvcs=false", f"-ldflags=-s -w -X main.version={project('version')}"]
    go("build", *flags, "-o", str(binary), "./cmd/magicpush", CGO_ENABLED="0", GOOS=system, GOARCH=architecture)
    return binary


def record_line(name: str, data: bytes) -> str:
    digest = base64.urlsafe_b64encode(hashlib.sha256(data).digest()).rstrip(b"=").decode()
    return f"{name},sha256={digest},{len(data)}\n"


def write_wheel(binary: Path, tags: list[str], folder: Path) -> Path:
    script, info = f"{release_name()}.data/scripts/{binary.name}", f"{release_name()}.dist-info"
    header = "Wheel-Version: 1.0\nGenerator: magicpush_backend\nRoot-Is-Purelib: false\n"
    files = {
        script: binary.read_bytes(),
        f"{info}/METADATA": metadata(),
        f"{info}/WHEEL": (header + "".join(f"Tag: py3-none-{tag}\n" for tag in tags)).encode(),
    }
    files[f"{info}/RECORD"] = ("".join(map(record_line, files, files.values())) + f"{info}/RECORD,,\n").encode()
    path = folder / f"{release_name()}-py3-none-{'.'.join(tags)}.whl"
    with zipfile.ZipFile(path, "w") as wheel:
        for name, data in files.items():
            member = zipfile.ZipInfo(name)
            member.create_system = 3  # Unix, so that installers honour the mode
            member.external_attr = (0o100755 if name == script else 0o100644) << 16
            wheel.writestr(member, data, zipfile.ZIP_DEFLATED)
    return path


def build_wheel(wheel_directory: str, config_settings: Any = None, metadata_directory: Any = None) -> str:
    platform = "/".join(go("env", "GOHOSTOS", "GOHOSTARCH").split())
    with tempfile.TemporaryDirectory() as folder:
        binary = build_binary(platform, Path(folder))
        return write_wheel(binary, PLATFORM_TAGS.get(platform, ["any"]), Path(wheel_directory)).name


def build_sdist(sdist_directory: str, config_settings: Any = None) -> str:
    def source_only(member: tarfile.TarInfo) -> tarfile.TarInfo | None:
        name = Path(member.name).name
        return None if name.startswith(".") or name in NOT_SOURCE or name == path.name else member

    path = Path(sdist_directory, f"{release_name()}.tar.gz")
    with tempfile.TemporaryDirectory() as folder, tarfile.open(path, "w:gz") as sdist:
        sdist.add(ROOT, release_name(), filter=source_only)
        (info := Path(folder, "PKG-INFO")).write_bytes(metadata())
        sdist.add(info, f"{release_name()}/PKG-INFO")
    return path.name
