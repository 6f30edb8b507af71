"""Run a command with a terminal as its output, and print what it wrote: on_terminal.py COMMAND..."""

import contextlib
import os
import subprocess
import sys

ours, theirs = os.openpty()
with subprocess.Popen(sys.argv[1:], stdout=theirs):
    os.close(theirs)
    with contextlib.suppress(OSError):  # Linux ends a terminal's output with EIO
        while chunk := os.read(ours, 4096):
            sys.stdout.buffer.write(chunk)
