"""Describes the arguments of a call, so that they can be made again."""

from __future__ import annotations

import os
import sys

from .records import PLAN, realpath

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable
    from types import FrameType
    from typing import Any

# Tests may mock any of these.
_open, _read, _close, _stat = os.open, os.read, os.close, os.stat
TEMPORARY, STARTED = os.path.join(os.environ.get("TMPDIR") or "/tmp", ""), os.stat(os.environ["CONTINUOUS_REFACTORING_PLAN"]).st_mtime

# The values of the standard library that can be made again from these of their attributes.
REMADE = {
    "datetime:datetime": "year month day hour minute second microsecond tzinfo",
    "datetime:date": "year month day",
    "datetime:time": "hour minute second microsecond tzinfo",
    "datetime:timedelta": "days seconds microseconds",
    "fractions:Fraction": "numerator denominator",
    "builtins:range": "start stop step",
    "builtins:slice": "start stop step",
}
FROM_TEXT = ("decimal:Decimal", "uuid:UUID", "pathlib:PosixPath", "pathlib._local:PosixPath", "pathlib:PurePosixPath")
UNKNOWN: dict[str, object] = {"kind": "unknown"}
NONE: dict[str, object] = {"kind": "null"}


class Encoding:
    """That of one call. Containers that refer to one another would take long without its limit."""

    def __init__(self, name_object: Callable[[object], dict[str, int]]) -> None:
        self.name_object, self.values_left = name_object, 5000


def encode_call(frame: FrameType, name_object: Callable[[object], dict[str, int]] = lambda _: {}) -> dict[str, object] | None:
    """Describes a call's arguments by their names. name_object may tell more of one of the project's objects."""
    code, has_rest, has_keywords = frame.f_code, 4, 8
    count = code.co_argcount + code.co_kwonlyargcount + bool(code.co_flags & has_rest) + bool(code.co_flags & has_keywords)
    names = [name for name in code.co_varnames[:count] if name not in ("self", "cls")]
    encoding = Encoding(name_object)
    try:
        items = [encode(frame.f_locals[name], encoding) for name in names]
    except Exception:  # It would surface in the function itself.
        return None
    return {"kind": "map", "keys": [{"kind": "text", "text": name} for name in names], "items": items}


def encode(thing: Any, encoding: Encoding, depth: int = 0) -> dict[str, object]:
    """Describes an argument so that it can be made again. It runs none of the project's code."""
    cls = type(thing)
    encoding.values_left -= 1
    name = f"{cls.__module__}:{cls.__qualname__}"

    def each(items: Iterable[object]) -> list[dict[str, object]]:
        return [encode(item, encoding, depth + 1) for _, item in zip(range(40 >> min(depth, 2)), items)]

    if thing is None or cls is bool:
        return NONE if thing is None else {"kind": "bool", "text": str(thing).lower()}
    if cls is int or cls is float:
        return {"kind": cls.__name__, "text": repr(thing)} if cls is float or thing.bit_length() < 300 else UNKNOWN
    if depth > 9 or encoding.values_left < 0:
        return UNKNOWN
    if cls is str or cls is bytes:
        return {"kind": "text", "text": thing[:3000], **file_at(thing)} if cls is str else {"kind": "bytes", "text": as_text(thing[:3000])}
    if cls in (list, tuple, set, frozenset) or name == "collections:deque":
        return {"kind": "list", "type": "" if cls is list else cls.__name__, "items": each(thing)}
    if cls is dict or name in ("collections:OrderedDict", "collections:defaultdict", "collections:Counter"):
        return {"kind": "map", "type": "" if cls is dict else cls.__name__, "keys": each(thing), "items": each(thing.values())}
    if name in REMADE:
        items = each(getattr(thing, field) for field in REMADE[name].split())
        # A time is of use without a zone that cannot be made again.
        return {"kind": "made", "text": name, "items": [NONE if item is UNKNOWN and "time" in name else item for item in items]}
    if name in FROM_TEXT or name in ("_io:StringIO", "_io:BytesIO"):
        return {"kind": "made", "text": name, "items": each([str(thing) if name in FROM_TEXT else thing.getvalue()])}
    if cls is memoryview or cls is bytearray:
        return {"kind": "made", "text": name, "items": each([bytes(thing)])}
    if name in ("re:Pattern", "datetime:timezone"):
        return {
            "kind": "made",
            "text": name.replace("Pattern", "compile"),
            "items": each([thing.pattern if "re:" in name else thing.utcoffset(None)]),
        }
    if name.endswith("iterator") and cls.__module__ == "builtins" and name != "builtins:callable_iterator":
        return {"kind": "list", "type": "iterator", "items": each(thing.__reduce__()[1][0])}
    # To look at what these would give is to take it from the test.
    if name in ("builtins:generator", "builtins:map", "builtins:filter", "builtins:zip") or cls.__module__ == "itertools":
        return {"kind": "list", "type": "iterator", "items": []}
    described = encode_object(thing, name, each)
    return {**described, **encoding.name_object(thing)} if described["kind"] == "object" else described


def as_text(raw: bytes) -> str:
    return "".join(chr(b + 0xF700 * (b > 127)) for b in raw)


def file_at(path: str) -> dict[str, object]:
    """Tells of the content of a small file that a test has made for itself."""
    if not path.startswith(TEMPORARY) or path.startswith(PLAN["root"]):
        return {}
    try:
        facts = _stat(path)
        is_small = facts.st_mode & 0o170000 == 0o100000 and facts.st_size <= 3000
        # To close a file is to give up the process's locks on it.
        if is_small and facts.st_mtime >= STARTED and b":%d " % facts.st_ino not in read("/proc/locks"):
            return {"file": as_text(read(path))}
    except (OSError, ValueError):
        pass
    return {}


def read(path: str) -> bytes:
    file = _open(path, os.O_RDONLY)
    try:
        return b"".join(iter(lambda: _read(file, 1 << 16), b""))
    finally:
        _close(file)


def encode_object(thing: Any, name: str, each: Callable[[Iterable[object]], list[dict[str, object]]]) -> dict[str, object]:
    cls = type(thing)
    if issubclass(cls, type) or name in ("builtins:function", "builtins:builtin_function_or_method"):
        module, path = str(thing.__module__), thing.__qualname__
        if "<" in path or "test" in module or module == "None":
            is_async = name == "builtins:function" and thing.__code__.co_flags & 0x80
            return UNKNOWN if issubclass(cls, type) else {"kind": "func", "text": "same", "type": "async" if is_async else ""}
        return {"kind": "name", "type": "callable", "text": f"{module}:{path}"}
    if name in ("builtins:method", "functools:partial"):
        return {"kind": "func", "text": "same"}
    if "test" in cls.__module__ or "<" in name:  # A test's own subclass stands for the class.
        return {"kind": "object", "type": cls.__mro__[1].__name__} if is_ours(cls.__mro__[1]) else UNKNOWN
    if hasattr(cls, "__members__"):
        return {"kind": "name", "text": f"{name}.{thing._name_}"}
    fields = [field for field, facts in getattr(cls, "__dataclass_fields__", {}).items() if facts.init] or getattr(cls, "_fields", None)
    # A dataclass may have an __init__ of its own, which takes other arguments.
    is_own = os.path.isabs(getattr(getattr(cls.__init__, "__code__", None), "co_filename", ""))
    if fields and not is_own and not any(field[0] == "_" for field in fields):
        return {
            "kind": "made",
            "text": name,
            "keys": each(fields),
            "items": each(object.__getattribute__(thing, field) for field in fields),
        }
    return {"kind": "object", "type": cls.__name__} if is_ours(cls) else encode_foreign(thing, name, each)


# Another library's object may do anything when it is pickled, as a query does by running.
PICKLED = {"array", "datetime", "dateutil", "decimal", "email", "ipaddress", "numpy", "pytz", "urllib", "xml", "zoneinfo"}
# These are no more than their attributes.
RESTORED = ("logging:LogRecord", "argparse:Namespace")


def encode_foreign(thing: Any, name: str, each: Callable[[Iterable[object]], list[dict[str, object]]]) -> dict[str, object]:
    if name in RESTORED:
        items = [NONE if UNKNOWN in [item, *item.get("items", ())] else item for item in each(vars(thing).values())]  # type: ignore[misc]
        return {"kind": "made", "type": "restored", "text": name, "keys": each(vars(thing)), "items": items}
    if name.partition(":")[0].partition(".")[0] not in PICKLED and not issubclass(type(thing), BaseException):
        return UNKNOWN
    import io
    import pickle

    class Copier(pickle.Pickler):
        def persistent_id(self, inner: Any) -> None:
            library = (inner if isinstance(inner, type) else type(inner)).__module__.partition(".")[0]
            is_large = type(inner).__name__ == "ndarray" and inner.nbytes > 3000
            if library not in (*PICKLED, "builtins", "copyreg") or is_large or copy.tell() > 3000:
                raise pickle.PicklingError

    copy = io.BytesIO()
    try:
        Copier(copy, 2).dump(thing)
    except Exception:
        return UNKNOWN
    return {"kind": "copied", "type": type(thing).__name__, "text": copy.getvalue().decode("latin1")} if copy.tell() < 6000 else UNKNOWN


def is_ours(cls: type) -> bool:
    file = getattr(sys.modules.get(cls.__module__), "__file__", None) or "/"
    return "test" not in cls.__module__ and "-packages/" not in file and realpath(file).startswith(PLAN["root"])
