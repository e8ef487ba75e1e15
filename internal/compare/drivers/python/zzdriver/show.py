"""Writes down what a caller can see of a value or an error."""

from __future__ import annotations

import collections
import functools
import importlib
import inspect
import io
import itertools
from collections import abc
from typing import Any

from .names import is_ours
from .tasks import Waiting
from .values import GENERATED_CONTEXT, PLAIN, THROWN, Items, Sequence
from .wire import DEEPEST, HIDDEN, MOST_ITEMS, ROOT

RAISE = importlib.import_module("opcode").opmap["RAISE_VARARGS"]


@functools.lru_cache(maxsize=None)
def slots_of(cls: type) -> list[str]:
    return [name for base in cls.__mro__ for name, member in vars(base).items() if inspect.ismemberdescriptor(member)]


def defines_text(kind: type) -> bool:
    return any("__str__" in vars(base) for base in kind.__mro__[:-1])


class Shower:
    """Writes down what a caller can see of a value. Its budget ends cycles."""

    def __init__(self, budget: int = 1000, around: abc.Sequence[object] = ()) -> None:
        self.budget = budget
        # The objects around the one in hand, to which it may lead back.
        self.around = list(around)
        # The lists and dicts so far, by their ids. A caller who changes one that comes twice changes both.
        self.containers: dict[int, object] = {}

    def show(self, thing: Any, depth: int = 0) -> str:
        self.budget -= 1
        if self.budget < 0 or depth > DEEPEST:
            return "…"
        cls = type(thing)
        if cls is int and thing % 8 == 0 and 2**46 <= thing < 2**48:
            return "an id"
        # Whether a text or a number is handed back or copied is no behaviour.
        if cls in PLAIN or cls is bytearray or getattr(cls, "_stands_for", None) in (str, bytes, int, float):
            return ascii(thing)[:20000] if cls is not int or thing.bit_length() < 9000 else hex(thing)[:9000]
        name = (
            "" if cls in (list, dict) else "object" if cls.__name__[0] == "_" or (cls.__name__ in HIDDEN and is_ours(cls)) else cls.__name__
        )
        if cls in (list, dict) and not self.around:
            name = "the same " if id(thing) in self.containers else ""
            self.containers[id(thing)] = thing
        if cls is memoryview:
            return f"memoryview({bytes(thing)!a})"
        if isinstance(thing, (io.StringIO, io.BytesIO)):
            return "closed" if thing.closed else f"{name}({thing.getvalue()!a})"
        if isinstance(thing, dict):
            pairs = itertools.islice(dict.items(thing), MOST_ITEMS)
            return name + "{" + ", ".join(f"{self.show(k, depth + 1)}: {self.show(v, depth + 1)}" for k, v in pairs) + "}"
        if isinstance(thing, (set, frozenset)) and all(type(item) is str for item in thing):  # A word list is long, and often seen.
            return name + "{" + ", ".join(map(ascii, sorted(thing)[:MOST_ITEMS])) + "}"
        if isinstance(thing, (set, frozenset)):
            return name + self.show_set(thing)
        if isinstance(thing, (list, tuple, collections.deque, Sequence)):
            more = f", … {len(thing)} in all" if len(thing) > MOST_ITEMS else ""
            return name + "[" + ", ".join(self.show(item, depth + 1) for item in itertools.islice(thing, MOST_ITEMS)) + more + "]"
        if inspect.isclass(thing):
            return "a class" if thing.__name__ in HIDDEN else thing.__name__
        if cls is GENERATED_CONTEXT:  # A private class may take its place.
            return "object()"
        if cls is Waiting:
            return self.show_task(thing.task, depth)
        if cls is Items:
            return f"an iterator with {len(thing.left)} left"
        if not is_ours(cls):
            return "a function" if callable(thing) else "an iterator" if isinstance(thing, abc.Iterator) else self.words(thing, name)
        return self.show_object(thing, name, depth)

    def show_task(self, task: Any, depth: int) -> str:
        if not task.done() or task.cancelled():
            return "cancelled" if task.done() else "a call that waits"
        return f"raises {type(task.exception()).__name__}" if task.exception() else self.show(task.result(), depth + 1)

    def show_set(self, items: abc.Set[object]) -> str:
        """Gives each item a budget of its own, since their order is by chance."""
        share = self.budget // len(items) + 1
        showers = [Shower(share, self.around) for _ in items]
        shown = sorted(shower.show(item, DEEPEST - 2) for shower, item in zip(showers, items))
        self.budget -= sum(share - shower.budget for shower in showers)
        return "{" + ", ".join(shown[:MOST_ITEMS]) + "}"

    def show_object(self, thing: Any, name: str, depth: int) -> str:
        if any(thing is outer for outer in self.around):
            return "…"
        self.around.append(thing)
        self.budget -= 10
        attributes = sorted(k for k in {*getattr(thing, "__dict__", ()), *slots_of(thing.__class__)} if k[0] != "_")
        # A cached property is there only once it has been asked for.
        attributes = [k for k in attributes if k not in HIDDEN and not hasattr(getattr(type(thing), k, None), "func") and name != "object"]
        shown = ", ".join(f"{k}={self.show(getattr(thing, k, None), depth + 1)}" for k in attributes)
        self.around.pop()
        return f"{name}({shown})" + (" " + self.words(thing, "") if len(self.around) < 2 and defines_text(type(thing)) else "")

    def words(self, thing: object, name: str) -> str:
        try:
            return name if type(thing).__repr__ is object.__repr__ and name else ascii(thing) if name else ascii(str(thing))
        except Exception:
            return name


def show(thing: object) -> str:
    try:
        return Shower().show(thing)
    except Exception:  # What is half made may not bear being looked at.
        return "something"


def show_error(error: BaseException, wording: str) -> tuple[str, bool]:
    """Gives what a caller sees of it, and whether the language objected to how it was called."""
    last: Any = error.__traceback__
    while last.tb_next:
        last = last.tb_next
    code = last.tb_frame.f_code
    raised = code.co_filename.startswith(ROOT) and code.co_code[last.tb_lasti] == RAISE and not isinstance(error, AssertionError)
    name = next(c.__name__ for c in type(error).__mro__ if c.__name__[0] != "_" and not (c.__name__ in HIDDEN and is_ours(c)))
    # The wording of the language's own errors is no behaviour.
    text = f"raises {name}" + (wording if raised or is_ours(type(error)) else "")
    return text, isinstance(error, (MemoryError, RecursionError)) or (
        not raised and isinstance(error, (TypeError, AttributeError, AssertionError)) and error.args != (THROWN,)
    )
