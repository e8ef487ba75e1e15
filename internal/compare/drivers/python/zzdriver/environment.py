"""Tells which variables the code asks for and sets, and keeps one program's from reaching the next."""

from __future__ import annotations

import os
import sys
from typing import Any

from .wire import MOST_ITEMS, ROOT

# Those that the code has asked for since the last step.
asked: list[str] = []
# What os.environ wraps. To read it is no question, and quick.
held: dict[bytes, bytes] = vars(os.environ)["_data"]
# How it was when the code had been imported, and after the last step.
loaded, known = dict(held), dict(held)


def setenv(name: str, value: str) -> None:
    os.environ[name] = value
    known.update(held)


def watch_variables() -> None:
    loaded.update(held)
    known.update(held)
    cls: Any = type(os.environ)
    look_up = cls.__getitem__

    def noting(self: object, name: str) -> object:
        caller: Any = sys._getframe(1)
        while caller.f_code.co_name in ("get", "getenv", "__contains__") and not caller.f_code.co_filename.startswith(ROOT):
            caller = caller.f_back
        if caller.f_code.co_filename.startswith(ROOT) and isinstance(name, str) and len(asked) < MOST_ITEMS:
            asked.append(name)
        return look_up(self, name)

    cls.__getitem__ = noting


def changed_variables() -> list[str]:
    """Gives those that are set anew, and with a minus those that are gone."""
    if held == known:
        return []
    changed = [name + b"=" + value for name, value in held.items() if known.get(name) != value] + [b"-" + n for n in known if n not in held]
    known.clear()
    known.update(held)
    return sorted(map(os.fsdecode, changed))


def restore_variables() -> None:
    if held != loaded:
        os.environb.clear()
        os.environb.update(loaded)
    changed_variables()
