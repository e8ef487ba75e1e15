"""Describes what can be called in some modules, and then runs the programs that it reads."""

from __future__ import annotations

import builtins
import enum
import importlib
import inspect
import io
import itertools
import json
import os
import sys
import types
import warnings
import zlib
from collections import abc
from typing import Any, Callable

MOST_ITEMS, DEEPEST = 100, 6
# The methods that the language calls for an operator or a built-in function.
OPERATOR_NAMES = (
    "call getitem setitem delitem contains len iter reversed next bool str repr format eq ne lt le gt ge "
    "add sub mul truediv floordiv mod neg abs and or xor radd iadd ior int float enter"
)
OPERATORS = {f"__{name}__" for name in OPERATOR_NAMES.split()}


class Items(abc.Iterator):  # type: ignore[type-arg]
    """An iterator that is passed as an argument. What is left in it can be seen."""

    def __init__(self, items: list[Any]) -> None:
        self.left = items[::-1]

    def __next__(self) -> object:
        if not self.left:
            raise StopIteration
        return self.left.pop()


CONTAINERS: dict[str, Callable[[list[Any]], object]] = {"": list, "tuple": tuple, "set": set, "frozenset": frozenset, "iterator": Items}

requests, replies = os.fdopen(os.dup(0), "rb"), os.dup(1)
os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
SETUP = json.loads(requests.readline())
ROOT: str = SETUP["root"] + os.sep
HIDDEN = set(SETUP["hidden"])
PROBES = {(ROOT + m["path"], f["name"] or "<lambda>", f["line"]): f["probe"] for m in SETUP["modules"] or [] for f in m["functions"]}
hits: dict[int, int] = {}


def answer(message: dict[str, object]) -> None:
    for stream in (sys.__stdout__, sys.__stderr__):
        if stream and not stream.closed:
            stream.flush()
    line = b"\x01\x02" + json.dumps(message).encode() + b"\n"
    while line:
        line = line[os.write(replies, line) :]


def probe_of(code: types.CodeType) -> int:
    return int(PROBES.get((code.co_filename, code.co_name, code.co_firstlineno), 0))


def trace(frame: types.FrameType, _event: str, _arg: object) -> Any:
    """Notes each function that is entered, and each jump between two of its lines."""
    probe, last = probe_of(frame.f_code), 0
    if not probe:
        return None
    hits[probe] = 1

    def line(frame: types.FrameType, _event: str, _arg: object) -> Any:
        nonlocal last
        jump = (probe << 26) + (last << 13) + frame.f_lineno
        hits[jump], last = hits.get(jump, 0) + 1, frame.f_lineno
        return line

    return line


def defines_text(kind: type) -> bool:
    return any("__str__" in vars(base) for base in kind.__mro__[:-1])


def is_ours(thing: object) -> bool:
    module = sys.modules.get(getattr(thing, "__module__", None) or "")
    return str(getattr(module, "__file__", "")).startswith(ROOT)


def look_up(name: str) -> Any:
    module, _, path = name.partition(":")
    thing: Any = importlib.import_module(module)
    for part in path.split("."):
        thing = getattr(thing, part)
    return thing


class Describer:
    def __init__(self) -> None:
        self.entries: list[dict[str, object]] = []
        self.classes: set[type] = set()

    def module(self, name: str, support: bool) -> None:
        module = importlib.import_module(name)
        if not str(module.__file__).startswith(ROOT):
            raise ImportError("another module has its name")
        offered = getattr(module, "__all__", ())
        for attribute, thing in list(vars(module).items()):
            private, path = attribute.startswith("_"), f"{name}:{attribute}"
            own = getattr(thing, "__module__", name) == name or attribute in offered
            facts = {"private": private, "borrowed": support or not own}
            if attribute.startswith("__") or (private and not SETUP["direct"]):
                continue
            if inspect.isclass(thing) and is_ours(thing):
                self.add_class(path, thing, facts)
            elif callable(thing) and is_ours(thing):
                self.add("call", path, "", thing, facts)
            elif attribute.isupper() and isinstance(thing, (int, float, str, bytes, tuple, frozenset)):
                self.entries.append({"op": "get", "name": path, **facts})

    def add_class(self, path: str, cls: type, facts: dict[str, bool]) -> None:
        made = {"results": [cls.__name__], "kinds": [base.__name__ for base in cls.__mro__[1:] if is_ours(base)]}
        if issubclass(cls, enum.Enum):
            self.entries += [{"op": "get", "name": f"{path}.{member.name}", **made, **facts} for member in cls]
        else:
            self.add("new", path, "", cls, {**made, **facts})
        for name in dir(cls):
            if (
                isinstance(inspect.getattr_static(cls, name, None), (classmethod, staticmethod))
                and is_ours(getattr(cls, name))
                and name[:2] != "__"
            ):
                self.add("call", f"{path}.{name}", "", getattr(cls, name), {**facts, "private": facts["private"] or name[0] == "_"})
        self.add_members(cls)

    def add_members(self, cls: type) -> None:
        if cls in self.classes:
            return
        self.classes.add(cls)
        for name in dir(cls):
            member = inspect.getattr_static(cls, name, None)
            facts = {"private": name[0] == "_" and name not in OPERATORS, "borrowed": cls.__name__[0] == "_"}
            getter = getattr(member, "fget", None) or getattr(member, "func", None)
            if facts["private"] and (name[:2] == "__" or not SETUP["direct"]):
                continue
            if getter and not callable(member):
                self.entries.append({"op": "get", "name": name, "owner": cls.__name__, "probe": self.probe(getter), **facts})
                if getattr(member, "fset", None):
                    self.add("set", name, cls.__name__, getattr(member, "fset", None), facts)
            elif inspect.isfunction(member) or (
                callable(member) and hasattr(member, "__wrapped__") and not isinstance(member, staticmethod)
            ):
                self.add("call", name, cls.__name__, member, facts)

    def probe(self, function: Any) -> int:
        code = getattr(inspect.unwrap(getattr(function, "__func__", function)), "__code__", None)
        return probe_of(code) if code else 0

    def add(self, op: str, name: str, owner: str, function: Any, facts: abc.Mapping[str, object]) -> None:
        try:
            written = list(inspect.signature(function).parameters.values())[1 if owner and name else 0 :]
        except (TypeError, ValueError):
            return
        parameters, signature = [], ""
        has_rest = any(p.kind == p.VAR_POSITIONAL for p in written)
        for p in written:
            rest, keywords = p.kind == p.VAR_POSITIONAL, p.kind == p.VAR_KEYWORD
            optional = rest or keywords or p.default is not p.empty
            named = p.kind == p.KEYWORD_ONLY or (p.kind == p.POSITIONAL_OR_KEYWORD and optional and not has_rest)
            annotation = "" if p.annotation is p.empty else str(p.annotation)
            flags = {"optional": optional, "rest": rest, "keywords": keywords, "named": named}
            parameters.append({"name": p.name, "annotation": annotation, "default": constant(p.default), **flags})
            signature += ("?" if optional else "!") + ("" if name in OPERATORS or rest or keywords else p.name) + str(int(p.kind)) + ","
        if op == "new":
            function = function.__init__ if inspect.isfunction(function.__init__) else function.__new__
        entry = {"op": op, "name": name, "owner": owner, "parameters": parameters, "signature": signature, "probe": self.probe(function)}
        self.entries.append({**entry, **facts})

    def type_of(self, thing: object) -> str:
        """Names the type of a result that more can be done with."""
        if inspect.isfunction(thing) and self.probe(thing):
            name = f"function {thing.__qualname__}"
            self.add("call", "", name, thing, {"borrowed": True})
            return name
        if is_ours(type(thing)):
            self.add_members(type(thing))
            return type(thing).__name__
        return ""

    def take(self) -> list[dict[str, object]]:
        entries, self.entries = self.entries, []
        return entries


def constant(thing: object) -> dict[str, str] | None:
    kind = {type(None): "null", bool: "bool", int: "int", float: "float", str: "text"}.get(type(thing))
    return {"kind": kind, "text": str(thing).lower() if kind == "bool" else str(thing)} if kind else None


class Shower:
    """Writes down what a caller can see of a value. Its budget ends cycles."""

    def __init__(self) -> None:
        self.budget = 1000

    def show(self, thing: Any, depth: int = 0) -> str:
        self.budget -= 1
        if self.budget < 0 or depth > DEEPEST:
            return "…"
        cls = type(thing)
        if thing is None or cls in (bool, int, float, str, bytes, bytearray, complex):
            return ascii(thing)[:20000] if cls is not int or thing.bit_length() < 9000 else hex(thing)[:9000]
        name = (
            "" if cls in (list, dict) else "object" if cls.__name__[0] == "_" or (cls.__name__ in HIDDEN and is_ours(cls)) else cls.__name__
        )
        if isinstance(thing, (io.StringIO, io.BytesIO)):
            return "closed" if thing.closed else f"{name}({thing.getvalue()!a})"
        if isinstance(thing, dict):
            pairs = itertools.islice(dict.items(thing), MOST_ITEMS)
            return name + "{" + ", ".join(f"{self.show(k, depth + 1)}: {self.show(v, depth + 1)}" for k, v in pairs) + "}"
        if isinstance(thing, (set, frozenset)):
            return name + "{" + ", ".join(sorted(Shower().show(item, DEEPEST - 2) for item in thing)[:MOST_ITEMS]) + "}"
        if isinstance(thing, (list, tuple)):
            more = f", … {len(thing)} in all" if len(thing) > MOST_ITEMS else ""
            return name + "[" + ", ".join(self.show(item, depth + 1) for item in itertools.islice(thing, MOST_ITEMS)) + more + "]"
        if inspect.isclass(thing):
            return "a class" if thing.__name__ in HIDDEN else thing.__name__
        if cls is Items:
            return f"an iterator with {len(thing.left)} left"
        if not is_ours(cls):
            return "a function" if callable(thing) else "an iterator" if isinstance(thing, abc.Iterator) else self.words(thing, name)
        return self.show_object(thing, name, depth)

    def show_object(self, thing: Any, name: str, depth: int) -> str:
        attributes = sorted(k for k in {*getattr(thing, "__dict__", ()), *getattr(type(thing), "__slots__", ())} if k[0] != "_")
        # A cached property is there only once it has been asked for.
        attributes = [k for k in attributes if k not in HIDDEN and not hasattr(getattr(type(thing), k, None), "func") and name != "object"]
        shown = ", ".join(f"{k}={self.show(getattr(thing, k, None), depth + 1)}" for k in attributes)
        return f"{name}({shown})" + (" " + self.words(thing, "") if defines_text(type(thing)) else "")

    def words(self, thing: object, name: str) -> str:
        try:
            return name if type(thing).__repr__ is object.__repr__ and name else ascii(thing) if name else ascii(str(thing))
        except Exception:
            return name


def show(thing: object) -> str:
    return Shower().show(thing)


def show_error(error: BaseException) -> tuple[str, bool]:
    """Gives what a caller sees of it, and whether the language objected to how it was called."""
    last: Any = error.__traceback__
    while last.tb_next:
        last = last.tb_next
    code = last.tb_frame.f_code
    raised = code.co_filename.startswith(ROOT) and code.co_code[last.tb_lasti] == RAISE and not isinstance(error, AssertionError)
    name = next(c.__name__ for c in type(error).__mro__ if c.__name__[0] != "_" and not (c.__name__ in HIDDEN and is_ours(c)))
    # The wording of the language's own errors is no behaviour.
    text = f"raises {name}" + (f"({Shower().words(error, '')})" if raised or is_ours(type(error)) else "")
    return text, isinstance(error, (MemoryError, RecursionError)) or (
        not raised and isinstance(error, (TypeError, AttributeError, AssertionError))
    )


RAISE = importlib.import_module("opcode").opmap["RAISE_VARARGS"]


class Run:
    """One program under way."""

    def __init__(self, describer: Describer) -> None:
        self.describer = describer
        # By step, its result and how that last looked. One that failed has none.
        self.results: dict[int, Any] = {}
        self.seen: dict[int, str] = {}
        self.callbacks: list[str] = []
        self.reentered = False

    def build(self, value: dict[str, Any]) -> Any:
        kind, text = value["kind"], value.get("text", "").replace("\uf800", "\ud800")
        items = [self.build(v) for v in value.get("items", ())]
        if kind == "func":
            return self.callback(text, items, value.get("keys", []))
        keys = [self.build(v) for v in value.get("keys", ())]
        if kind == "made":
            pairs = list(itertools.zip_longest(keys, items))
            return look_up(text)(*[item for key, item in pairs if not key], **{key: item for key, item in pairs if key})
        makers: dict[str, Callable[[], object]] = {
            "null": lambda: None,
            "bool": lambda: text == "true",
            "int": lambda: int(text),
            "float": lambda: float(text),
            "text": lambda: text,
            "bytes": lambda: b"".join(bytes([ord(c) & 255]) if "\uf780" <= c <= "\uf7ff" else c.encode(errors="replace") for c in text),
            "list": lambda: CONTAINERS[value.get("type", "")](items),
            "map": lambda: dict(zip(keys, items)),
            "name": lambda: look_up(text),
            "ref": lambda: self.results[value.get("step", 0)],
        }
        return makers[kind]()

    def callback(self, mode: str, table: list[object], reentry: list[Any]) -> Callable[..., object]:
        def callback(*args: Any, **keywords: object) -> object:
            if mode == "order":
                return (args[0] > args[1]) - (args[0] < args[1])
            told = ", ".join([*map(show, args), *(f"{k}={show(v)}" for k, v in sorted(keywords.items()))])
            self.callbacks += [f"({told})"][: MOST_ITEMS - len(self.callbacks)]
            if reentry and not self.reentered and reentry[0].get("step", 0) in self.results:
                self.reentered = True
                on, name, *passed = map(self.build, reentry)
                self.callbacks.append(f"[which got {show((getattr(on, name) if name else on)(*passed))}]")
            if mode == "throw":
                raise getattr(builtins, str(table[0]))("from the callback")
            return (
                args[0]
                if mode == "same" and args
                else table[zlib.crc32(told.replace(SETUP["root"], "").encode(errors="replace")) % len(table)]
                if table
                else None
            )

        return callback

    def prepare(self, step: dict[str, Any], args: list[Any]) -> Callable[[], object]:
        op, name, keywords = step["op"], step.get("name", ""), [a.get("keyword") for a in step.get("args", ())]
        if op in ("let", "write"):
            return lambda: args[0]
        if op == "alter":
            held = self.results.get(step["on"].get("step", 0))
            return held.clear if isinstance(held, (list, dict, set)) and not is_ours(type(held)) else lambda: None
        on = self.build(step["on"]) if "on" in step else None
        if op == "get":
            return lambda: getattr(on, name) if "on" in step else look_up(name)
        if op == "set":
            return lambda: setattr(on, name, args[0])
        function: Any = look_up(name) if "on" not in step else getattr(on, name) if name else on
        return lambda: function(*[a for a, k in zip(args, keywords) if not k], **{k: a for a, k in zip(args, keywords) if k})

    def take(self, index: int, step: dict[str, Any]) -> dict[str, object]:
        try:
            args = [self.build(a["value"]) for a in step.get("args", ())]
            call = self.prepare(step, args)
        except Exception:
            return {"skipped": True}
        before, self.callbacks, self.reentered = [show(a) for a in args], [], False
        reply: dict[str, Any] = {"saw": ""}
        hits.clear()
        sys.settrace(trace)
        try:
            result = finished(call(), reply) if step["op"] != "let" else call()
            reply["saw"] += show(result) if not reply["saw"] else ""
            self.results[index], self.seen[index] = result, show(result)
            reply["makes"] = [self.describer.type_of(result)]
        except BaseException as error:
            text, reply["misuse"] = show_error(error)
            reply["saw"], reply["failed"] = reply["saw"] + text, True
        sys.settrace(None)
        reply["saw"] += self.effects(index, args, before)
        return {**reply, "hits": [hit * 8 + min(count.bit_length(), 7) for hit, count in hits.items()], "entries": self.describer.take()}

    def effects(self, index: int, args: list[Any], before: list[str]) -> str:
        """Tells what else the step changed that a caller holds."""
        told = ""
        for i, result in self.results.items():
            now = show(result) if i != index and not isinstance(result, (int, float, str, bytes)) else self.seen[i]
            if now != self.seen[i]:
                told, self.seen[i] = told + f", and v{i + 1} is now {now}", now
        for i, arg in enumerate(args):
            if show(arg) != before[i] and show(arg) not in told:
                told += f", and argument {i + 1} is now {show(arg)}"
        return told + (", and called back with " + " ".join(self.callbacks) if self.callbacks else "")


def finished(result: Any, reply: dict[str, Any]) -> Any:
    """Awaits a coroutine, and takes the first items of an iterator."""
    if inspect.iscoroutine(result):
        asyncio = importlib.import_module("asyncio")
        return asyncio.run(asyncio.wait_for(result, 0.2))
    if isinstance(result, abc.Iterator) and not is_ours(type(result)) and not isinstance(result, io.IOBase):
        reply["saw"] = "an iterator of "
        for item in itertools.islice(result, MOST_ITEMS // 2):
            inner = list(itertools.islice(item, 10)) if isinstance(item, abc.Iterator) else item
            reply["saw"] += show(inner) + ", "
    return result


def main() -> None:
    sys.path[:1] = SETUP["paths"]
    warnings.showwarning = lambda message, category, *_, **__: print(f"{category.__name__}: {message}")
    describer, problems = Describer(), {}
    for module in SETUP["modules"] or []:
        try:
            describer.module(module["name"], module["support"])
        except BaseException as error:
            problems[module["path"]] = f"{type(error).__name__}: {error}"
    warnings.simplefilter("always")
    warnings.simplefilter("ignore", ResourceWarning)
    answer({"entries": describer.take(), "problems": problems})
    for line in requests:
        run = Run(describer)
        for index, step in enumerate(json.loads(line)):
            reply = run.take(index, step)
            answer(reply)
            if reply.get("skipped") or reply.get("misuse"):
                break


main()
