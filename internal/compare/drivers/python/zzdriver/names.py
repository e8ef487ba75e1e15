"""Finds the classes and functions that a program names."""

from __future__ import annotations

import ast
import builtins
import contextlib
import functools
import importlib
import inspect
import re
import sys
import types
from typing import Any

from .wire import ROOT, SETUP


def is_ours(thing: object) -> bool:
    module = sys.modules.get(getattr(thing, "__module__", None) or "")
    return str(getattr(module, "__file__", "")).startswith(ROOT)


@functools.lru_cache(maxsize=None)
def subclass_of(cls: type) -> type:
    """Gives one that adds nothing, as a caller may write."""
    return type(cls)("Sub", (cls,), {"__module__": cls.__module__, "_stands_for": cls})


def look_up(name: str) -> Any:
    if "\n" in name:
        return declared(name)
    module, _, path = name.partition(":")
    thing: Any = importlib.import_module(module)
    for part in path.split("."):
        # A named tuple may be kept under another name than its own.
        if not hasattr(thing, part):
            part = next(key for key, member in vars(thing).items() if getattr(member, "__name__", "") == part)
        thing = getattr(thing, part)
    return thing


@functools.lru_cache(maxsize=None)
def declared(code: str) -> Any:
    """Gives a test's class, whose name is on the last line."""
    module = sys.modules["declared"] = types.ModuleType("declared")
    for statement in ast.parse(code).body:
        with contextlib.suppress(ImportError):
            exec(compile(ast.Module([statement], []), "<a test>", "exec", dont_inherit=True), vars(module))
    cls = getattr(module, code.rpartition("\n")[2])
    for base in [base for base in cls.__mro__ if is_ours(base)][:1]:
        type.__setattr__(cls, "__module__", base.__module__)
        type.__setattr__(cls, "_stands_for", base)
    return cls


@functools.lru_cache(maxsize=None)
def error_class(name: str) -> type[BaseException]:
    """Finds one of the project's, or of Python's own."""
    holders = [sys.modules.get(module["name"]) for module in SETUP["modules"]]
    found = [getattr(holder, name, None) for holder in (*holders, builtins)]
    return next(cls for cls in found if inspect.isclass(cls) and issubclass(cls, BaseException))


@functools.lru_cache(maxsize=None)
def compiled(code: str) -> Any:
    """Gives the function of a test's lambda or def."""
    names: dict[str, Any] = {"re": re}
    exec(f"function = {code}" if code.startswith("lambda") else code, names)
    return list(names.values())[-1]
