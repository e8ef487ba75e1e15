"""Has the types that arguments are made of."""

from __future__ import annotations

import collections
import contextlib
import functools
import pickle
from collections import abc
from typing import Any, Callable

from .names import error_class, is_ours, look_up


class Items(abc.Iterator):  # type: ignore[type-arg]
    """An iterator that is passed as an argument. What is left in it can be seen."""

    def __init__(self, items: list[Any], error: BaseException | None = None) -> None:
        self.left, self.error = items[::-1], error

    def __next__(self) -> object:
        if not self.left:
            error, self.error = self.error, None
            raise error or StopIteration
        return self.left.pop()


class Sequence(abc.Sequence):  # type: ignore[type-arg]
    """One that is passed as an argument, and has only what every sequence has."""

    def __init__(self, items: list[Any]) -> None:
        self.items = items

    def __getitem__(self, index: Any) -> Any:
        return Sequence(self.items[index]) if isinstance(index, slice) else self.items[index]

    def __len__(self) -> int:
        return len(self.items)

    def __repr__(self) -> str:
        return f"Sequence({self.items})"


class Lookup:
    """Gives and takes items by their keys, and is no mapping."""

    def __init__(self, items: dict[Any, Any]) -> None:
        self.__items = items

    def __getitem__(self, key: object) -> object:
        return self.__items[key]

    def __setitem__(self, key: object, item: object) -> None:
        self.__items[key] = item


@functools.lru_cache(maxsize=None)
def row_of(length: int) -> Any:
    return collections.namedtuple("Row", [f"f{i}" for i in range(length)])


# By the type that a value names, what makes it of a list or a dict.
CONTAINERS: dict[str, Callable[[Any], object]] = {
    **{cls.__name__: cls for cls in (tuple, set, frozenset, collections.deque, collections.OrderedDict, collections.Counter)},
    "UserDict": collections.UserDict,
    "defaultdict": lambda items: collections.defaultdict(int, items),
    "keys": lambda items: dict.fromkeys(items).keys(),
    "namedtuple": lambda items: row_of(len(items))(*items),
    "Lookup": Lookup,
    "iterator": Items,
    "sequence": Sequence,
}
SCALARS: dict[str, Callable[[str], object]] = {
    "null": lambda _: None,
    "bool": lambda text: text == "true",
    "int": int,
    "float": float,
    "text": str,
    "bytes": lambda text: b"".join(bytes([ord(c) & 255]) if "\uf780" <= c <= "\uf7ff" else c.encode(errors="replace") for c in text),
    "name": lambda text: look_up(text),
    "copied": lambda text: pickle.loads(text.encode("latin1")),
}
PLAIN = (type(None), bool, int, float, str, bytes, complex)
THROWN = "from the callback"
GENERATED_CONTEXT, A_CONTEXT = type(contextlib.contextmanager(lambda: iter(()))()), "a context"


def thrown(name: str, link: str = "", other: str = "") -> BaseException:
    """Gives a callback's error, which may have another for its cause or its context."""
    cls = error_class(name)
    # What the project's own class takes is not known.
    error = cls.__new__(cls, THROWN) if is_ours(cls) else cls(THROWN)
    if link:
        setattr(error, link, thrown(other))
    return error
