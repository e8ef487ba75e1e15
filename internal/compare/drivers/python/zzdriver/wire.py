"""Reads the engine's setup and answers it, and keeps the code from getting in between."""

from __future__ import annotations

import contextlib
import fcntl
import json
import os
import sys

MOST_ITEMS, DEEPEST = 100, 16
# open() takes a number for a descriptor, and closes that. These are numbers that no call is likely to pass.
requests, replies = os.fdopen(fcntl.fcntl(0, fcntl.F_DUPFD, 217), "rb"), fcntl.fcntl(1, fcntl.F_DUPFD, 218)
os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
SETUP = json.loads(requests.readline())
ROOT: str = SETUP["root"] + os.sep
HIDDEN = set(SETUP["hidden"])


def answer(message: dict[str, object]) -> None:
    for stream in (sys.__stdout__, sys.__stderr__):
        with contextlib.suppress(OSError, ValueError):
            stream.flush()  # type: ignore[union-attr]
    line = b"\x01\x02" + json.dumps(message).encode() + b"\n"
    while line:
        line = line[os.write(replies, line) :]
