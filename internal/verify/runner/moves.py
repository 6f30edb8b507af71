"""Completes the moves that only the sandbox forbids: of a folder in an overlay, and from one overlay to another."""

from __future__ import annotations

import errno
import functools
import os
import shutil
from collections.abc import Callable
from typing import Any


def move(rename: Callable[..., None], /, src: Any, dst: Any, **folders: Any) -> None:
    try:
        return rename(src, dst, **folders)
    except OSError as error:
        if error.errno != errno.EXDEV or folders:
            raise
    is_folder = os.path.isdir(src) and not os.path.islink(src)
    remove = os.rmdir if is_folder else os.unlink
    if os.path.lexists(dst):
        remove(dst)
    if is_folder:
        shutil.copytree(src, dst, symlinks=True)
        shutil.rmtree(src)
    else:
        shutil.copy2(src, dst, follow_symlinks=False)
        os.unlink(src)


def install() -> None:
    # A plain function would bind as a method where the pathlib of Python 3.9 and 3.10 keeps it in a class.
    os.rename, os.replace = functools.partial(move, os.rename), functools.partial(move, os.replace)
