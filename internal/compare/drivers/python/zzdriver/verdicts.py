"""Stands in for pytest and for unittest's assertions, so that a test goes on whatever it gets."""

from __future__ import annotations

import sys
import types
import unittest
from typing import Any, Callable

from .show import Shower, show_error


class Unfit(BaseException):
    """Ends a test that no caller could have written, or that needs more of its runner."""


class Ended(BaseException):
    """Ends one that would go on to read the wording of the language's own error."""


def unfit(*_: object, **__: object) -> None:
    raise Unfit


def ignore(*_: object, **__: object) -> None:
    pass


def told(error: BaseException) -> tuple[str, bool]:
    """Gives what a caller sees of it, and whether it is the language's objection."""
    return show_error(error, f"({Shower().words(error, '')})")


class Block:
    """One of which a test expects a warning or a log line."""

    def __init__(self, *_: object, **__: object) -> None:
        pass

    def __enter__(self) -> Block:
        return self

    def __exit__(self, *_: Any) -> None:
        pass


class Raises:
    """Takes any error that the code raises on purpose."""

    # Is told the outcome.
    listener: Callable[[str], None] = staticmethod(ignore)

    def __enter__(self) -> Raises:
        return self

    def __exit__(self, kind: Any, error: BaseException | None, _: object) -> bool:
        if error is None:
            self.listener("no error")
            raise Ended
        if not isinstance(error, Exception):
            return False
        text, is_crash = told(error)
        if is_crash:
            return False
        self.listener(text)
        if not text.endswith(")"):
            raise Ended
        self.value, self.exception, self.type, self.match = error, error, kind, ignore
        return True


def raises(_: object, function: Callable[..., object] | None = None, /, *args: object, **keywords: object) -> object:
    if function is None:
        return Raises()
    try:
        return function(*args, **keywords)
    except Exception as error:
        text, is_crash = told(error)
        if is_crash:
            raise
        return Outcome(text)


class Outcome(str):
    """An account that is to be shown as it is."""


class Marks:
    """Keeps the rows of parametrize on a function or a class, and passes over all other marks."""

    def parametrize(self, names: Any, rows: Any, *_: object, indirect: object = False, **__: object) -> Any:
        names = [name.strip() for name in names.split(",") if name.strip()] if isinstance(names, str) else list(names)
        table = [dict(zip(names, row if len(names) > 1 or type(row) is Row else [row])) for row in rows]

        def mark(test: Any) -> Any:
            test.tables = [*getattr(test, "tables", ()), [] if indirect else table]
            return test

        return mark

    def __getattr__(self, name: str) -> Any:
        def mark(*args: Any, **_: object) -> Any:
            return args[0] if len(args) == 1 and callable(args[0]) else mark

        return mark


class Row(tuple):  # type: ignore[type-arg]
    """What pytest.param gives."""


class Fixture:
    def __init__(self, function: Callable[..., object], options: dict[str, Any]) -> None:
        self.function, self.options = function, options


def fixture(function: Any = None, **options: Any) -> Any:
    return Fixture(function, options) if function else lambda function: Fixture(function, options)


def install() -> None:
    pytest = sys.modules["pytest"] = types.ModuleType("pytest")
    vars(pytest).update(
        raises=raises, mark=Marks(), fixture=fixture, param=lambda *row, **_: Row(row), approx=lambda value, *_, **__: value
    )
    vars(pytest).update(warns=Block, deprecated_call=Block, fail=ignore, skip=unfit, xfail=unfit, importorskip=__import__)
    # The rest is mostly named in annotations.
    vars(pytest)["__getattr__"] = lambda name: getattr(Marks, name) if name.startswith("__") else Any
    case: Any = unittest.TestCase
    for name in [name for name in dir(case) if name.startswith(("assert", "fail")) and name != "failureException"]:
        setattr(case, name, Block if "Warns" in name or "Logs" in name else ignore)
    case.assertRaises = staticmethod(raises)
    case.assertRaisesRegex = case.assertRaisesRegexp = staticmethod(lambda kind, _, *rest, **keywords: raises(kind, *rest, **keywords))
    case.subTest, case.skipTest = Block, unfit
