"""Puts the driver's functions in the place of built-in ones."""

from __future__ import annotations

import os
import types
from typing import Any, Callable


class BuiltIn:
    """Like one, and unlike a function, it does not become a method when a class keeps it."""

    def __init__(self, name: str, function: Callable[..., object]) -> None:
        self.__name__, self.function = name, function

    def __call__(self, *args: object, **keywords: object) -> object:
        return self.function(*args, **keywords)


def replace(module: types.ModuleType, /, **functions: Callable[..., object]) -> None:
    vars(module).update({name: BuiltIn(name, function) for name, function in functions.items()})


def pretend_modes() -> None:
    """The kernel refuses to set a file's mode or times, and code that copies them must be able to go on."""

    def pretend(path: Any = None, *_: object, fd: Any = None, **__: object) -> None:
        os.stat(fd if path is None else path)

    replace(os, chmod=pretend, fchmod=pretend, utime=pretend)
