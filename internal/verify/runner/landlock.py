"""On Linux 5.19 and later, has the kernel deny the writes that native code makes behind Python's back."""

from __future__ import annotations

import ctypes
import os
import struct
import sys

CREATE_RULESET, ADD_RULE, RESTRICT_SELF = 444, 445, 446
QUERY_VERSION, PATH_BENEATH, SET_NO_NEW_PRIVS = 1, 1, 38
WRITE_FILE, REMOVE_AND_MAKE, REFER, TRUNCATE = 1 << 1, 0x1FF << 4, 1 << 13, 1 << 14


def allow_writes_only_in(paths: list[str]) -> None:
    if sys.platform != "linux":
        return
    libc = ctypes.CDLL(None)
    version = libc.syscall(CREATE_RULESET, None, ctypes.c_size_t(0), QUERY_VERSION)
    if version < 2:  # version 1 forbids every move between folders
        return
    file_rights = WRITE_FILE | (TRUNCATE if version >= 3 else 0)
    all_rights = file_rights | REMOVE_AND_MAKE | REFER
    ruleset = libc.syscall(CREATE_RULESET, struct.pack("=Q", all_rights), ctypes.c_size_t(8), 0)
    for path in filter(os.path.exists, paths):
        descriptor = os.open(path, os.O_PATH)
        rights = all_rights if os.path.isdir(path) else file_rights
        libc.syscall(ADD_RULE, ruleset, PATH_BENEATH, struct.pack("=Qi", rights, descriptor), 0)
        os.close(descriptor)
    libc.prctl(SET_NO_NEW_PRIVS, *map(ctypes.c_ulong, (1, 0, 0, 0)))
    libc.syscall(RESTRICT_SELF, ruleset, 0)
    os.close(ruleset)
