"""Describes what can be called in some modules, and then runs the programs that it reads."""

from __future__ import annotations

import ast
import builtins
import collections
import contextlib
import copy
import datetime
import enum
import fcntl
import functools
import gc
import importlib
import importlib.machinery
import inspect
import io
import itertools
import json
import os
import pickle
import re
import sys
import time
import types
import warnings
import zlib
from collections import abc
from typing import Any, Callable

MOST_ITEMS, DEEPEST = 100, 16
# The methods that the language calls for an operator or a built-in function.
OPERATOR_NAMES = (
    "call getattr getitem setitem delitem contains len iter reversed next bool str repr format eq ne lt le gt ge "
    "add sub mul truediv floordiv mod neg abs and or xor int float enter "
    "radd rsub rmul rand ror rxor iadd isub imul iand ior ixor pos invert pow lshift rshift matmul divmod round index bytes"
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
    """Gives items by their keys, and is no mapping."""

    def __init__(self, items: dict[Any, Any]) -> None:
        self.__items = items

    def __getitem__(self, key: object) -> object:
        return self.__items[key]


class TooLong(BaseException):
    """Ends a step that is not worth waiting for."""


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
# The functions of the module copy, and the methods by which a class has a say in them.
COPIERS = {name: (f"__{name}__", "__setstate__", "__getstate__", "__reduce__", "__reduce_ex__") for name in ("copy", "deepcopy")}
THROWN = "from the callback"
GENERATED_CONTEXT, A_CONTEXT = type(contextlib.contextmanager(lambda: iter(()))()), "a context"
PLAIN = (type(None), bool, int, float, str, bytes, complex)

# open() takes a number for a descriptor, and closes that. These are numbers that no call is likely to pass.
requests, replies = os.fdopen(fcntl.fcntl(0, fcntl.F_DUPFD, 217), "rb"), fcntl.fcntl(1, fcntl.F_DUPFD, 218)
os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
SETUP = json.loads(requests.readline())
ROOT: str = SETUP["root"] + os.sep
HIDDEN = set(SETUP["hidden"])
PROBES = {(ROOT + m["path"], f["name"] or "<lambda>", f["line"]): f["probe"] for m in SETUP["modules"] or [] for f in m["functions"]}
hits: dict[int, int] = {}
# How often a step may pass one probe, or 0.
most_passes = 0


def answer(message: dict[str, object]) -> None:
    for stream in (sys.__stdout__, sys.__stderr__):
        with contextlib.suppress(OSError, ValueError):
            stream.flush()  # type: ignore[union-attr]
    line = b"\x01\x02" + json.dumps(message).encode() + b"\n"
    while line:
        line = line[os.write(replies, line) :]


def probe_of(code: types.CodeType) -> int:
    return int(PROBES.get((code.co_filename, code.co_name, code.co_firstlineno), 0))


def hit(probe: int) -> None:
    hits[probe] = count = hits.get(probe, 0) + 1
    if count == most_passes:
        raise TooLong


class Instrumenter(ast.NodeTransformer):
    """Has a module tell of each function that is entered, and of each way that it takes there."""

    def __init__(self, file: str) -> None:
        self.file, self.function, self.count = file, 0, 0

    def call(self, at: Any, probe: int = 0) -> ast.expr:
        self.count += 1
        number = ast.Constant(probe or (self.function << 26) + (at.lineno << 6) + self.count % 64)
        return ast.Call(ast.Name("__hit__", ast.Load()), [number], [])

    def condition(self, test: ast.expr) -> ast.expr:
        return ast.IfExp(test, ast.UnaryOp(ast.Not(), self.call(test)), self.call(test))

    def visit(self, node: Any) -> Any:
        if isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)):
            return self.enter(node)
        if isinstance(node, (ast.Name, ast.Constant)):
            return node
        self.generic_visit(node)
        if not self.function:
            return node
        if isinstance(node, (ast.If, ast.While, ast.IfExp)):
            node.test = self.condition(node.test)
        elif isinstance(node, ast.comprehension):
            node.ifs = [self.condition(test) for test in node.ifs]
        elif isinstance(node, (ast.For, ast.AsyncFor, ast.ExceptHandler)) or type(node).__name__ == "match_case":
            node.body.insert(0, ast.Expr(self.call(node.body[0])))
        elif isinstance(node, ast.BoolOp):
            for i in range(len(node.values) - 1, 0, -1):
                call = self.call(node.values[i])
                node.values.insert(i, call if isinstance(node.op, ast.Or) else ast.UnaryOp(ast.Not(), call))
        return node

    def enter(self, node: Any) -> Any:
        line = min(part.lineno for part in [node, *getattr(node, "decorator_list", ())])
        outer, self.function = self.function, PROBES.get((self.file, getattr(node, "name", "<lambda>"), line), 0)
        if self.function and isinstance(node, ast.Lambda):
            node.body = ast.BoolOp(ast.Or(), [self.call(node, self.function), self.visit(node.body)])
        elif self.function:
            node.body = [self.visit(statement) for statement in node.body]
            node.body.insert(ast.get_docstring(node, clean=False) is not None, ast.Expr(self.call(node, self.function)))
        self.function = outer
        return node


def instrument_imports() -> None:
    loader: Any = importlib.machinery.SourceFileLoader
    files, get_code = {file for file, _, _ in PROBES}, loader.get_code

    def with_probes(self: Any, name: str) -> Any:
        file = os.path.normpath(self.path)
        if file not in files:
            return get_code(self, name)
        tree = Instrumenter(file).visit(ast.parse(self.get_data(file), file))
        return compile(ast.fix_missing_locations(tree), file, "exec", dont_inherit=True)

    vars(builtins)["__hit__"], loader.get_code = hit, with_probes


@functools.lru_cache(maxsize=None)
def subclass_of(cls: type) -> type:
    """Gives one that adds nothing, as a caller may write."""
    return type(cls)("Sub", (cls,), {"__module__": cls.__module__, "_stands_for": cls})


@functools.lru_cache(maxsize=None)
def slots_of(cls: type) -> list[str]:
    return [name for base in cls.__mro__ for name, member in vars(base).items() if inspect.ismemberdescriptor(member)]


def defines_text(kind: type) -> bool:
    return any("__str__" in vars(base) for base in kind.__mro__[:-1])


def is_ours(thing: object) -> bool:
    module = sys.modules.get(getattr(thing, "__module__", None) or "")
    return str(getattr(module, "__file__", "")).startswith(ROOT)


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


class Describer:
    def __init__(self) -> None:
        self.entries: list[dict[str, object]] = []
        self.described: set[object] = set()
        self.modules: dict[str, str] = {}

    def name_of(self, cls: type) -> str:
        """Gives its module too, if another module's class has taken the name."""
        is_first = self.modules.setdefault(cls.__name__, cls.__module__) == cls.__module__
        return cls.__name__ if is_first else f"{cls.__module__}.{cls.__name__}"

    def module(self, name: str, support: bool) -> None:
        module = importlib.import_module(name)
        if not str(module.__file__).startswith(ROOT):
            raise ImportError("another module has its name")
        offered = getattr(module, "__all__", ())
        # What a module calls, and leaves out of its list of offers, is its own business.
        helpers = {n for f in vars(module).values() if offered and inspect.isfunction(f) for n in f.__code__.co_names} - set(offered)
        for attribute, thing in list(vars(module).items()):
            private, path = attribute.startswith("_"), f"{name}:{attribute}"
            own = getattr(thing, "__module__", name) == name or attribute in offered
            private = private or (inspect.isfunction(thing) and attribute in helpers)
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
        made = {"results": [self.name_of(cls)], "kinds": [self.name_of(base) for base in cls.__mro__[1:] if is_ours(base)]}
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
                private = facts["private"] or name[0] == "_"
                self.add("call", f"{path}.{name}", "", getattr(cls, name), {**facts, "private": private, "ofClass": True})
        self.add_members(cls)

    def add_members(self, cls: type) -> None:
        if cls in self.described:
            return
        self.described.add(cls)
        if not issubclass(cls, enum.Enum):
            self.add_copiers(cls)
        if inspect.isfunction(getattr(cls, "__exit__", None)):
            self.add_ending(self.name_of(cls), self.probe(getattr(cls, "__exit__", None)))
        for name in dir(cls):
            member = inspect.getattr_static(cls, name, None)
            facts = {"private": name[0] == "_" and name not in OPERATORS, "borrowed": cls.__name__[0] == "_"}
            getter = getattr(member, "fget", None) or getattr(member, "func", None)
            if (facts["private"] and (name[:2] == "__" or not SETUP["direct"])) or getattr(member, "__module__", "") == "enum":
                continue
            if type(member).__name__ == "singledispatchmethod":
                self.add("call", name, self.name_of(cls), getter, facts)
            elif getter and not callable(member):
                self.entries.append({"op": "get", "name": name, "owner": self.name_of(cls), "probe": self.probe(getter), **facts})
                if getattr(member, "fset", None):
                    self.add("set", name, self.name_of(cls), getattr(member, "fset", None), facts)
            elif inspect.isfunction(member) or (
                callable(member) and hasattr(member, "__wrapped__") and not isinstance(member, staticmethod)
            ):
                self.add("call", name, self.name_of(cls), member, facts)

    def add_copiers(self, cls: type) -> None:
        for name, methods in COPIERS.items():
            for method in [getattr(cls, method) for method in methods if inspect.isfunction(getattr(cls, method, None))][:1]:
                self.entries.append({"op": "copy", "name": name, "owner": self.name_of(cls), "probe": self.probe(method), "borrowed": True})

    def add_ending(self, owner: str, probe: int) -> None:
        self.entries.append({"op": "leave", "name": "__exit__", "owner": owner, "probe": probe, "borrowed": True})

    def probe(self, function: Any) -> int:
        code = getattr(inspect.unwrap(getattr(function, "__func__", function)), "__code__", None)
        return probe_of(code) if code else 0

    def add(self, op: str, name: str, owner: str, function: Any, facts: abc.Mapping[str, object], has_self: bool = True) -> None:
        try:
            written = list(inspect.signature(function).parameters.values())[1 if owner and name and has_self else 0 :]
        except (TypeError, ValueError):
            return
        parameters, signature = [], ""
        has_rest = any(p.kind == p.VAR_POSITIONAL for p in written)
        for p in written:
            if p.name[0] == "_" and p.default is not p.empty and not has_rest:
                continue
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
        # A decorator's wrapper has taken the name of what it wraps, so only its code tells it.
        if inspect.isfunction(thing) and (probe := probe_of(thing.__code__) or self.probe(thing)):
            name = f"function {getattr(thing.__code__, 'co_qualname', thing.__code__.co_name)}"
            if name not in self.described:
                self.described.add(name)
                self.add("call", "", name, thing, {"borrowed": True, "probe": probe})
                for key, member in vars(thing).items():
                    if key[0] != "_" and inspect.isfunction(member) and self.probe(member):
                        self.add("call", key, name, member, {"borrowed": True}, has_self=False)
            return name
        if type(thing) in (list, tuple):
            return self.list_type_of(next(iter(thing), None))  # type: ignore[call-overload]
        if type(thing) is GENERATED_CONTEXT:
            return self.any_context()
        cls = vars(type(thing)).get("_stands_for", type(thing))
        if cls not in PLAIN and is_ours(cls):
            self.add_members(cls)
            return self.name_of(cls)
        return ""

    def any_context(self) -> str:
        if A_CONTEXT not in self.described:
            self.described.add(A_CONTEXT)
            self.entries.append({"op": "call", "name": "__enter__", "owner": A_CONTEXT, "borrowed": True})
            self.add_ending(A_CONTEXT, 0)
        return A_CONTEXT

    def list_type_of(self, item: object) -> str:
        """Names the type of a list, if more can be done with its items."""
        inner = "" if type(item) in (list, tuple) else self.type_of(item)
        owner = inner and f"[{inner}]"
        if owner and owner not in self.described:
            self.described.add(owner)
            self.entries += [{"op": "item", "name": i, "owner": owner, "results": [inner], "borrowed": True} for i in ("0", "1", "-1")]
        return owner

    def take(self) -> list[dict[str, object]]:
        entries, self.entries = self.entries, []
        return entries


def constant(thing: object) -> dict[str, str] | None:
    kind = {type(None): "null", bool: "bool", int: "int", float: "float", str: "text"}.get(type(thing))
    return {"kind": kind, "text": str(thing).lower() if kind == "bool" else str(thing)} if kind else None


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
        if cls in PLAIN or cls is bytearray or getattr(cls, "_stands_for", None) in (str, int, float):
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
        if cls is GENERATED_CONTEXT or name == "object" and hasattr(cls, "__exit__"):
            return A_CONTEXT
        if cls is Items:
            return f"an iterator with {len(thing.left)} left"
        if not is_ours(cls):
            return "a function" if callable(thing) else "an iterator" if isinstance(thing, abc.Iterator) else self.words(thing, name)
        return self.show_object(thing, name, depth)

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


RAISE = importlib.import_module("opcode").opmap["RAISE_VARARGS"]


class Run:
    """One program under way."""

    def __init__(self, describer: Describer, quick: bool) -> None:
        self.describer, self.quick = describer, quick
        # By step, its result. One that failed has none.
        self.results: dict[int, Any] = {}
        self.watched: list[Watched] = []
        self.callbacks: list[str] = []
        self.functions: dict[str, object] = {}
        self.reentered = False
        self.undo: list[tuple[Any, Any]] = []
        # The objects of the `with` blocks that are open, innermost last.
        self.entered: list[Any] = []

    def build(self, value: dict[str, Any]) -> Any:
        kind, text = value["kind"], value.get("text", "")
        flavour = value.get("type", "")
        if flavour == "subclass":
            plain = self.build({**value, "type": ""})
            return subclass_of(plain.__class__)(plain)
        if flavour == "member":
            plain = self.build({**value, "type": ""})
            return enum.Enum("Kind", {"ONE": plain}, type=type(plain))["ONE"]  # type: ignore[index]
        if kind in SCALARS:
            return SCALARS[kind](text)
        if kind == "ref":
            return self.results[value.get("step", 0)]
        items = [self.build(v) for v in value.get("items", ())]
        if kind == "func":
            # Equal callbacks are one function, as when a caller adds a listener and removes it.
            return self.functions.setdefault(str(value), self.callback(text, items, value.get("keys", [])))
        keys = [self.build(v) for v in value.get("keys", ())]
        if flavour == "restored":
            bare = object.__new__(look_up(text))
            vars(bare).update(zip(keys, items))
            return bare
        if kind == "made":
            pairs = list(itertools.zip_longest(keys, items))
            return look_up(text)(*[item for key, item in pairs if not key], **{key: item for key, item in pairs if key})
        container: Any = {"list": items, "map": dict(zip(keys, items))}[kind]
        if flavour in ("doubling", "cyclic"):
            again = items[0] if flavour == "doubling" else container
            container.extend([again]) if kind == "list" else container.update(again=again)
            return container
        return CONTAINERS[flavour](container) if flavour else container

    def alter(self, held: Any, depth: int, fills: bool) -> None:
        """Empties a container as a caller may, or fills an empty one, and so those inside it."""
        is_container = isinstance(held, (list, dict, set)) and not is_ours(type(held))
        if any(held is done for done, _ in self.undo):
            return
        if is_container:
            self.undo.append((held, held.copy()))
        if depth > 0 and (is_container or isinstance(held, tuple)):
            for item in list(held.values() if isinstance(held, dict) else held):
                self.alter(item, depth - 1, fills)
        if is_container and depth > 0 and not held and fills:
            refill(held, {"x": 0} if isinstance(held, dict) else [0])
        elif is_container:
            held.clear()

    def restore(self) -> None:
        """What was altered may be a table that later programs need."""
        for held, content in self.undo:
            refill(held, content)

    def enter(self, context: Any) -> object:
        given = context.__enter__()
        self.entered.append(context)
        return given

    def leave(self, error: BaseException | None) -> object:
        """Ends the innermost block, and gives whether that has stopped its error."""
        return bool(self.entered.pop().__exit__(error and type(error), error, None) and error)

    def callback(self, mode: str, table: list[object], reentry: list[Any]) -> Callable[..., object]:
        label = f"#{len(self.functions) + 1}" if self.functions else ""
        if mode == "throw":
            error_class(table[0])  # A step is skipped if there is none.

        def callback(*args: Any, **keywords: object) -> object:
            if mode == "order":
                return (args[0] > args[1]) - (args[0] < args[1])
            told = ", ".join([*map(show, args), *(f"{k}={show(v)}" for k, v in sorted(keywords.items()))])
            self.callbacks += [f"{label}({told})"][: MOST_ITEMS - len(self.callbacks)]
            if reentry and not self.reentered and reentry[0].get("step", 0) in self.results:
                self.reentered = True
                on, name, *passed = map(self.build, reentry)
                self.callbacks.append(f"[which got {show((getattr(on, name) if name else on)(*passed))}]")
            if mode == "code":
                return compiled(str(table[0]))(*args, **keywords)
            if mode == "throw":
                raise thrown(*map(str, table))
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
        if op == "wait":
            return lambda: clock.tick(max(args[0] - 1, -1))
        on = self.build(step["on"]) if "on" in step else None
        if op in ("alter", "scramble"):
            return lambda: self.alter(on, 3 * (op == "scramble"), step.get("fills", False))
        if op == "resume":
            return lambda: on
        if op == "leave":
            if self.entered[-1] is not on:
                raise LookupError("its block is not the innermost")
            error = thrown(args[0]) if args[0] else None
            return lambda: self.leave(error)
        if name == "__enter__":
            return lambda: self.enter(on)
        if op == "copy":
            return lambda: getattr(copy, name)(on)
        if op == "item":
            item = on[int(name)]  # type: ignore[index]
            return lambda: item
        if op == "get":
            return lambda: getattr(on, name) if "on" in step else look_up(name)
        if op == "set":
            return lambda: setattr(on, name, args[0])
        if name == "__getattr__":
            if args[0].startswith("_") or args[0] in HIDDEN:
                raise AttributeError("it is no caller's")
            return lambda: getattr(on, args[0])
        function: Any = look_up(name) if "on" not in step else getattr(on, name) if name else on
        if step.get("derived"):
            class_name, _, method = name.rpartition(".")
            function = subclass_of(function) if op == "new" else getattr(subclass_of(look_up(class_name)), method)
        return lambda: function(*[a for a, k in zip(args, keywords) if not k], **{k: a for a, k in zip(args, keywords) if k})

    def take(self, index: int, step: dict[str, Any]) -> dict[str, Any]:
        try:
            args = [self.build(a["value"]) for a in step.get("args", ())]
            call = self.prepare(step, args)
        except Exception:
            return {"saw": "", "skipped": True}
        self.callbacks, self.reentered = [], False
        if step["op"] != "let":
            for i, arg in enumerate(args):
                self.watch(arg, index, i + 1)
        reply: dict[str, Any] = {"saw": ""}
        hits.clear()
        clock.tick()
        try:
            for _ in range(step.get("times", 1) - 1):
                call()
            result = finished(call(), reply, 1 if step.get("pauses") else MOST_ITEMS // 2) if step["op"] != "let" else call()
            self.results[index] = result
            reply["saw"] = reply["saw"] or show(result)
            reply["makes"] = [self.describer.type_of(result)]
            self.watch(result, index, 0)
        except BaseException as error:
            reply["wording"] = f"({Shower().words(error, '')})"
            text, reply["misuse"] = show_error(error, reply["wording"])
            reply.update(saw=reply["saw"] + text, erred=True, failed=True)
            # Python itself refuses to go on through a container that has changed.
            reply["misuse"] |= step["op"] == "resume" and isinstance(error, RuntimeError)
        if most_passes and max(hits.values(), default=0) >= most_passes:
            raise TooLong
        reply["hits"] = ",".join([str(probe * 8 + (count.bit_length() if count < 64 else 7)) for probe, count in hits.items()])
        hits.clear()
        if "callback order" in HIDDEN:
            self.callbacks.sort()
        if self.callbacks:
            reply["saw"] += ", and called back with " + ("" if "callback arguments" in HIDDEN else " ".join(self.callbacks))
        if self.describer.entries:
            reply["entries"] = self.describer.take()
        return reply

    def watch(self, thing: object, step: int, argument: int) -> None:
        if type(thing) not in PLAIN and not (argument and any(thing is other.thing for other in self.watched)):
            self.watched.append(Watched(thing, step, argument, "" if self.quick else show(thing)))

    def effects(self, step: int) -> str:
        """Tells what has changed that a caller holds."""
        told = ""
        shown: dict[int, str] = {}
        for watched in self.watched:
            now = shown[id(watched.thing)] = shown.get(id(watched.thing)) or show(watched.thing)
            if now != watched.seen:
                told, watched.seen = told + f", and {watched.name(step)} is now {now}", now
        return told


class Watched:
    """A result, or an argument by its number, and how it last looked."""

    def __init__(self, thing: object, step: int, argument: int, seen: str) -> None:
        self.thing, self.step, self.argument, self.seen = thing, step, argument, seen

    def name(self, step: int) -> str:
        if not self.argument:
            return f"v{self.step + 1}"
        return f"argument {self.argument}" + (f" of call {self.step + 1}" if step != self.step else "")


class Clock:
    """Moves a second with each step and not otherwise, so that what expires does so on both sides."""

    def __init__(self) -> None:
        self.elapsed, self.real = 0.0, time.monotonic

    def install(self) -> None:
        def now() -> float:
            return 1_700_000_000.25 + self.elapsed

        def monotonic() -> float:
            return 1000 + self.elapsed

        vars(time).update(time=now, monotonic=monotonic, perf_counter=monotonic, sleep=self.tick)
        vars(time).update(time_ns=lambda: int(now() * 1e9), monotonic_ns=lambda: int(monotonic() * 1e9))
        # datetime asks the system itself, and takes no new attribute. A subclass in its place would show.
        with contextlib.suppress(Exception):
            members = gc.get_referents(vars(datetime.datetime))[0]
            self.replaced = dict(members)  # Python's own cache of methods may still point at these.
            members["now"] = classmethod(lambda cls, tz=None: cls.fromtimestamp(now(), tz))
            members["utcnow"] = classmethod(lambda cls: cls.fromtimestamp(now(), datetime.timezone.utc).replace(tzinfo=None))

    def tick(self, seconds: float = 1) -> None:
        self.elapsed += seconds


clock = Clock()


@functools.lru_cache(maxsize=None)
def compiled(code: str) -> Any:
    """Gives the function of a test's lambda or def."""
    names: dict[str, Any] = {"re": re}
    exec(f"function = {code}" if code.startswith("lambda") else code, names)
    return list(names.values())[-1]


def thrown(name: str, link: str = "", other: str = "") -> BaseException:
    """Gives a callback's error, which may have another for its cause or its context."""
    error = error_class(name).__new__(error_class(name), THROWN)
    if link:
        setattr(error, link, thrown(other))
    return error


@functools.lru_cache(maxsize=None)
def error_class(name: str) -> type[BaseException]:
    """Finds one of the project's, or of Python's own."""
    holders = [sys.modules.get(module["name"]) for module in SETUP["modules"]]
    found = [getattr(holder, name, None) for holder in (*holders, builtins)]
    return next(cls for cls in found if inspect.isclass(cls) and issubclass(cls, BaseException))


def refill(container: Any, content: Any) -> None:
    container.clear()
    (container.extend if isinstance(container, list) else container.update)(content)


def finished(result: Any, reply: dict[str, Any], most_items: int) -> Any:
    """Awaits a coroutine, and takes the first items of an iterator."""
    if inspect.iscoroutine(result):
        asyncio = importlib.import_module("asyncio")
        asyncio.BaseEventLoop.time = lambda _: clock.real()
        return asyncio.run(asyncio.wait_for(result, 0.2))
    if isinstance(result, abc.Iterator) and not is_ours(type(result)) and not isinstance(result, io.IOBase):
        reply["saw"] = "an iterator of "
        for item in itertools.islice(result, most_items):
            inner = list(itertools.islice(item, 10)) if isinstance(item, abc.Iterator) else item
            reply["saw"] += show(inner) + ", "
    return result


def main() -> None:
    global most_passes
    sys.path[:1] = SETUP["paths"]
    # A set of objects is in the order of their addresses, which must not be the same in each process.
    ballast = [bytes(size) for size in range(2, 200, 16) for _ in range(hash(str(size)) % 23)]
    if not SETUP["plain"]:
        instrument_imports()
    warnings.showwarning = lambda message, category, filename, *_, **__: print(
        f"{category.__name__}{'' if filename.startswith(ROOT) else ' at the call'}: {message}"
    )
    # What waits for a thread has taken the real clock by now.
    importlib.import_module("queue")
    clock.install()
    describer, problems = Describer(), {}
    for module in SETUP["modules"] or []:
        try:
            describer.module(module["name"], module["support"])
        except BaseException as error:
            problems[module["path"]] = f"{type(error).__name__}: {error}"
    warnings.simplefilter("always")
    warnings.simplefilter("ignore", ResourceWarning)
    answer({"entries": describer.take(), "problems": problems, "process": os.getpid()})
    del ballast[::2]
    for request in map(json.loads, requests):
        run, most_passes, clock.elapsed = Run(describer, request.get("quick")), 10000 if request.get("quick") else 0, 0
        for index, step in enumerate(request["steps"]):
            try:
                reply = run.take(index, step)
                if not reply.get("misuse") and (not run.quick or index == len(request["steps"]) - 1):
                    reply["saw"] += run.effects(index)
            except TooLong:
                reply = {"skipped": True, "misuse": True}
            answer(reply)
            if reply.get("misuse"):
                break
        run.restore()
        os.dup2(replies, 1)
        os.dup2(replies, 2)


main()
