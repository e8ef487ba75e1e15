"""Reads the plan, and writes what the probe has seen."""

from __future__ import annotations

import json
import os

with open(os.environ["CONTINUOUS_REFACTORING_PLAN"], "rb") as plan_file:
    PLAN = json.load(plan_file)

# Tests may mock or close anything, so these are taken now and each record opens its file.
_open, _write, _close, _dumps, realpath = os.open, os.write, os.close, json.dumps, os.path.realpath


def note(**record: object) -> None:
    try:
        file = _open(PLAN["records"], os.O_WRONLY | os.O_APPEND)
        _write(file, (_dumps(record) + "\n").encode())
        _close(file)
    except OSError:
        pass
