"""A copy-on-write view of the file system. What the script writes to /a/b lands in ROOT/a/b.

The methods call the real os functions: see `redirect.native`.
"""

from __future__ import annotations

import errno
import os
import shutil
import tempfile
from typing import Any, NoReturn

from .report import report

STREAMS = {os.devnull, "/dev/stdout", "/dev/stderr", "/dev/fd/1", "/dev/fd/2"}


def fail(code: int, path: Any) -> NoReturn:
    raise OSError(code, os.strerror(code), os.fspath(path))


def within(path: str, folder: str) -> bool:
    return path == folder or path.startswith(folder + os.sep)


def link_or_copy(source: str, target: str) -> None:
    try:
        os.symlink(source, target)
    except OSError:  # Windows may forbid links
        shutil.copyfile(source, target)


class Overlay:
    """A link under ROOT stands for a real file that the script moved, and is never written through."""

    def __init__(self, root: str, scratch: str) -> None:
        self.root = root
        self.scratch = scratch  # the script's temporary folder, which is written directly
        self.deleted: set[str] = set()
        self.touched = False

    def visible(self, path: str) -> str:
        """The name by which the script knows an absolute path."""
        if not within(path, self.root):
            return path
        inside = path[len(self.root) :] or os.sep
        return inside[1] + ":" + inside[2:] if os.name == "nt" else inside

    def shadow(self, name: str) -> str:
        if within(name, self.scratch):
            return name
        drive, rest = os.path.splitdrive(name)
        return os.path.join(self.root, drive.strip(":\\"), rest.lstrip(os.sep))

    def name_of(self, path: Any, follow: bool = True) -> str:
        """The one absolute name of a path, whatever links and `..` spell it."""
        folder, last = os.path.split(self.visible(os.path.join(self.getcwd(), os.fsdecode(path))))
        if last in ("", os.curdir, os.pardir):
            return os.path.realpath(os.path.join(folder, last))
        name = os.path.join(os.path.realpath(folder), last)
        return os.path.realpath(name) if follow and not self.is_deleted(name) else name

    def is_deleted(self, name: str) -> bool:
        while self.deleted and name not in self.deleted:
            name, last = os.path.split(name)
            if not last:
                return False
        return bool(self.deleted)

    def locate(self, name: str) -> str:
        shadow = self.shadow(name)
        if self.is_deleted(name) or (os.path.lexists(shadow) and not os.path.isdir(name)):
            return shadow
        return name

    def readable(self, path: Any, follow: bool = True) -> Any:
        if not self.touched or isinstance(path, int) or not os.fspath(path) or path in STREAMS:
            return path
        return self.locate(self.name_of(path, follow))

    def readable_tree(self, path: Any) -> Any:
        """Like readable, for native code that lists folders by itself."""
        found = self.readable(path)
        if not (os.path.isdir(found) and self.has_changes(path)):
            return found
        view = tempfile.mkdtemp(dir=self.scratch)
        for entry in self.listdir(path):
            link_or_copy(self.readable_tree(os.path.join(path, entry)), os.path.join(view, entry))
        return view

    def has_changes(self, folder: Any) -> bool:
        return self.touched and os.path.isdir(self.shadow(self.name_of(folder)))

    def prepare(self, name: str, path: Any) -> str:
        """Make the folders above a name's shadow, if the script could make the name itself."""
        if not os.path.isdir(self.locate(os.path.dirname(name))):
            fail(errno.ENOENT, path)
        self.touched = True
        shadow = self.shadow(name)
        if shadow != name:
            os.makedirs(os.path.dirname(shadow), exist_ok=True)
        return shadow

    def writable(self, path: Any, keep_content: bool = False) -> Any:
        if isinstance(path, int) or os.fspath(path) in STREAMS:
            return path
        name = self.name_of(path)
        current, shadow = self.locate(name), self.prepare(name, path)
        if os.path.isdir(current) and current != shadow:
            fail(errno.EISDIR, path)
        if os.path.isdir(current) or not os.path.exists(current):
            return shadow
        if not os.path.isfile(current):
            report.refuse(f"writes to the device or pipe {os.fsdecode(path)}")
            return path
        if current != shadow or os.path.islink(shadow):
            source = os.path.realpath(current)
            if os.path.islink(shadow):
                os.unlink(shadow)
            shutil.copyfile(source, shadow) if keep_content else open(shadow, "xb").close()
        return shadow

    def own(self, path: Any) -> str | None:
        """The shadow of a file that the script wrote; None for a file of the user's."""
        found = self.locate(self.name_of(path))
        if not os.path.exists(found):
            fail(errno.ENOENT, path)
        return found if self.holds(found) else None

    def holds(self, path: Any, follow: bool = True) -> bool:
        """Whether changing what is really at this path is harmless."""
        folder, last = os.path.split(path := os.fsdecode(path))
        real = os.path.realpath(path) if follow else os.path.join(os.path.realpath(folder), last)
        return os.path.isabs(path) and (within(real, self.root) or within(real, self.scratch))

    def getcwd(self) -> str:
        return self.visible(os.getcwd())

    def listdir(self, path: Any = os.curdir) -> list[Any]:
        if path is None or isinstance(path, int) or not self.has_changes(path):
            return os.listdir(path if path is None else self.readable(path))
        name = self.name_of(path)
        entries = [e for e in os.listdir(self.locate(name)) if not self.is_deleted(os.path.join(name, e))]
        merged = dict.fromkeys([*entries, *sorted(os.listdir(self.shadow(name)))])
        return [os.fsencode(e) if isinstance(path, bytes) else e for e in merged]

    def mkdir(self, path: Any, mode: int = 0o777) -> None:
        name = self.name_of(path, follow=False)
        if os.path.lexists(self.locate(name)):
            fail(errno.EEXIST, path)
        os.mkdir(self.prepare(name, path), mode | 0o700)

    def existing(self, path: Any) -> tuple[str, bool]:
        """The name of an entry that must exist, and whether it is a folder."""
        name = self.name_of(path, follow=False)
        found = self.locate(name)
        if not os.path.lexists(found):
            fail(errno.ENOENT, path)
        return name, os.path.isdir(found) and not os.path.islink(found)

    def forget(self, name: str) -> None:
        shadow = self.prepare(name, name)
        if os.path.lexists(shadow):
            os.rmdir(shadow) if os.path.isdir(shadow) and not os.path.islink(shadow) else os.unlink(shadow)
        if os.path.lexists(name):
            self.deleted.add(name)

    def unlink(self, path: Any) -> None:
        name, is_folder = self.existing(path)
        if is_folder:
            fail(errno.EISDIR, path)
        self.forget(name)

    def rmdir(self, path: Any) -> None:
        name, is_folder = self.existing(path)
        if not is_folder or self.listdir(name):
            fail(errno.ENOTEMPTY if is_folder else errno.ENOTDIR, path)
        self.forget(name)

    def rename(self, src: Any, dst: Any) -> None:
        (source, is_folder), target = self.existing(src), self.name_of(dst, follow=False)
        if source == target:
            return
        if within(target, source):
            fail(errno.EINVAL, src)
        if os.path.lexists(self.locate(target)):
            self.rmdir(target) if is_folder else self.unlink(target)
        found, shadow = self.locate(source), self.prepare(target, dst)
        if is_folder:
            os.mkdir(shadow)
            for entry in self.listdir(source):
                self.rename(os.path.join(source, entry), os.path.join(target, entry))
        elif self.holds(found, follow=False):
            os.rename(found, shadow)
        else:
            link_or_copy(found, shadow)
        self.forget(source)
