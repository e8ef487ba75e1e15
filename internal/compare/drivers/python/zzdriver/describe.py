"""Tells what can be called, of the modules and of what their functions give."""

from __future__ import annotations

import enum
import importlib
import inspect
import re
from collections import abc
from typing import Any

from .hits import probe_of
from .names import is_ours
from .values import A_CONTEXT, GENERATED_CONTEXT, PLAIN
from .wire import ROOT, SETUP

# The methods that the language calls for an operator or a built-in function.
OPERATOR_NAMES = (
    "call getattr getitem setitem delitem contains len iter reversed next bool str repr format eq ne lt le gt ge "
    "add sub mul truediv floordiv mod neg abs and or xor int float enter "
    "radd rsub rmul rand ror rxor iadd isub imul iand ior ixor pos invert pow lshift rshift matmul divmod round index bytes"
)
OPERATORS = {f"__{name}__" for name in OPERATOR_NAMES.split()}
# The functions of the module copy, and the methods by which a class has a say in them.
COPIERS = {name: (f"__{name}__", "__setstate__", "__getstate__", "__reduce__", "__reduce_ex__") for name in ("copy", "deepcopy")}
CHANGERS = ("__setitem__", "__delitem__", "pop", "clear", "remove")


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
        helpers = helpers_of(module)
        for attribute, thing in list(vars(module).items()):
            private, path = attribute.startswith("_"), f"{name}:{attribute}"
            own = getattr(thing, "__module__", name) == name or attribute in offered
            private = private or attribute in helpers
            facts = {"private": private, "borrowed": support or not own}
            if attribute.startswith("__") or (private and not SETUP["direct"]):
                continue
            if inspect.isclass(thing) and is_ours(thing):
                self.add_class(path, thing, facts)
            elif callable(thing) and is_ours(thing):
                self.add("call", path, "", thing, facts)
            elif attribute.isupper() and isinstance(thing, (int, float, str, bytes, tuple, frozenset)):
                self.entries.append({"op": "get", "name": path, **facts})
            elif not private and thing is not None and (default := constant(thing)):
                parameters = [{"name": attribute, "default": default}]
                self.entries.append({"op": "set", "name": path, "parameters": parameters, "borrowed": True, "setting": True})

    def add_class(self, path: str, cls: type, facts: dict[str, bool]) -> None:
        made = {"results": [self.name_of(cls)], "kinds": [self.name_of(base) for base in cls.__mro__[1:] if is_ours(base) or base is str]}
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
        self.add_inherited(cls)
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

    def add_inherited(self, cls: type) -> None:
        """A list that leaves it to its base to take items out is meant to be changed as one."""
        if issubclass(cls, list) and not any(inspect.isfunction(getattr(cls, name, None)) for name in CHANGERS):
            steps = [("call", "pop"), ("call", "clear"), ("item", "0"), ("item", "-1")]
            self.entries += [{"op": op, "name": name, "owner": self.name_of(cls), "borrowed": True} for op, name in steps]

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
            types = {"annotation": annotation, "documented": documented_type(function, p.name)}
            parameters.append({"name": p.name, "default": constant(p.default), **types, **flags})
            # The language passes an operand by its place, whatever else the method would take.
            is_operand = name in OPERATORS and name != "__call__" and not rest and not keywords
            how = "" if is_operand else ("" if name == "__call__" or rest or keywords else p.name) + str(int(p.kind))
            signature += ("?" if optional else "!") + how + ","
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


def documented_type(function: Any, name: str) -> str:
    """Reads the docstrings of Sphinx, Google and NumPy."""
    docs = f"{function.__doc__}\n{function.__init__.__doc__ if inspect.isclass(function) else ''}"
    forms = [rf":type {name}: *(.+)", rf":param (\S+) {name}:", rf"^ *{name} \((.+?)\):", rf"^ *{name} : (.+)"]
    in_prose = rf":param {name}:(?:(?! of | or ).)*? (string)\b"
    found = name in docs and (re.search("|".join(forms), docs, re.MULTILINE) or re.search(in_prose, docs))
    return str(found[found.lastindex or 0]).replace(", optional", "").replace(" or ", "|") if found else ""


def helpers_of(module: object) -> set[str]:
    """What a module calls, and leaves out of its list of offers, is its own business."""
    offered, functions = getattr(module, "__all__", ()), {name: f for name, f in vars(module).items() if inspect.isfunction(f)}
    return {name for f in functions.values() if offered for name in f.__code__.co_names if name in functions} - set(offered)


def constant(thing: object) -> dict[str, str] | None:
    kind = {type(None): "null", bool: "bool", int: "int", float: "float", str: "text"}.get(type(thing))
    return {"kind": kind, "text": str(thing).lower() if kind == "bool" else str(thing)} if kind else None
