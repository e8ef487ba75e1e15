"""Builds a program's arguments, and takes its steps."""

from __future__ import annotations

import copy
import enum
import inspect
import io
import itertools
import sys
import zlib
from collections import abc
from typing import Any, Callable

from .clock import clock
from .describe import Describer
from .environment import asked, changed_variables, restore_variables
from .hits import TooLong, hits, take_hits
from .names import compiled, error_class, is_ours, look_up, subclass_of
from .show import Shower, show, show_error
from .tasks import as_coroutine, awaited, end_tasks, first_items
from .values import CONTAINERS, PLAIN, SCALARS, Items, thrown
from .wire import HIDDEN, MOST_ITEMS, SETUP

FAN_TIME = 0.004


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
        # The variables of modules that were set, and what they had.
        self.settings: list[tuple[object, str, object]] = []
        # The objects of the `with` blocks that are open, innermost last.
        self.entered: list[Any] = []

    def build(self, value: dict[str, Any]) -> Any:
        kind, text = value["kind"], value.get("text", "")
        flavour = value.get("type", "")
        if value.get("length") and kind != "int":
            return (self.build({**value, "length": 0}) * value["length"])[: value["length"]]
        if flavour == "subclass":
            plain = self.build({**value, "type": ""})
            return subclass_of(plain.__class__)(plain)
        if flavour == "member":
            plain = self.build({**value, "type": ""})
            return enum.Enum("Kind", {"ONE": plain}, type=type(plain))["ONE"]  # type: ignore[index]
        if flavour == "wound":
            stream = self.build({**value, "type": ""})
            stream.read()
            return stream
        if kind in SCALARS:
            return SCALARS[kind](text)
        if kind == "ref":
            return self.results[value.get("step", 0)]
        items = [self.build(v) for v in value.get("items", ())]
        if kind == "func":
            # Equal callbacks are one function, as when a caller adds a listener and removes it.
            function = self.callback(text, items, value.get("keys", []))
            return self.functions.setdefault(str(value), as_coroutine(function) if flavour == "async" else function)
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
        if flavour == "failing":
            return Items(container, thrown(text))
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
        end_tasks()
        restore_variables()
        for setting in reversed(self.settings):
            setattr(*setting)
        for held, content in self.undo:
            refill(held, content)

    def enter(self, context: Any) -> object:
        given = context.__enter__()
        self.entered.append(context)
        return given

    def leave(self, error: BaseException | None) -> object:
        """Ends the innermost block, and gives whether that has stopped its error."""
        context = self.entered.pop()
        if error is None:
            context.__exit__(None, None, None)
            return None
        try:
            try:
                raise error
            except BaseException:
                return bool(context.__exit__(*sys.exc_info()))
        except BaseException as raised:
            if raised is not error:
                raise
            return False

    def callback(self, mode: str, table: list[object], reentry: list[Any]) -> Callable[..., object]:
        label = f"#{len(self.functions) + 1}" if self.functions else ""
        if mode == "throw":
            error_class(table[0])  # A step is skipped if there is none.

        def callback(*args: Any, **keywords: object) -> object:
            if mode == "order":
                return ((args[0] > args[1]) - (args[0] < args[1])) * (-1 if table else 1)
            clock.tick(1 / 64)
            told = ", ".join([*map(show, args), *(f"{k}={show(v)}" for k, v in sorted(keywords.items()))])
            self.callbacks += [f"{label}({told})"][: MOST_ITEMS - len(self.callbacks)]
            if reentry and not self.reentered and reentry[0].get("step", 0) in self.results:
                self.reentered = True
                on, name, *passed = map(self.build, reentry)
                self.callbacks.append(f"[which got {show((getattr(on, name) if name else on)(*passed))}]")
            if mode == "code":
                return compiled(str(table[0]))(*args, **keywords)
            if mode == "new":
                return table[0]()  # type: ignore[operator]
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
        if op == "set" and "on" not in step:
            module, _, name = name.partition(":")
            on = sys.modules[module]
            self.settings.append((on, name, getattr(on, name)))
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
            for left in range(step.get("times", 1) - 1, 0, -1):
                (self.prepare(step, [counted(arg, left) for arg in args]) if step.get("counts") else call)()
            most_items = 0 if step.get("defers") else 1 if step.get("pauses") else MOST_ITEMS // 2
            result = (
                finished(call(), reply, most_items, step["op"] == "resume" or step.get("name") == "__iter__")
                if step["op"] != "let"
                else call()
            )
            self.results[index] = result
            reply["saw"] = reply["saw"] or show(result)
            reply["makes"] = [self.describer.type_of(result)]
            self.watch(result, index, 0)
        except TooLong:
            raise
        except BaseException as error:
            reply["wording"] = f"({Shower().words(error, '')})"
            text, reply["misuse"] = show_error(error, reply["wording"])
            reply.update(saw=reply["saw"] + text, erred=True, failed=True)
            # Python itself refuses to go on through a container that has changed.
            reply["misuse"] |= step["op"] == "resume" and isinstance(error, RuntimeError)
        reply["hits"] = take_hits()
        if asked:
            reply["asked"], asked[:] = asked[:], []
        if changed := changed_variables():
            reply["saw"] += f", and the environment now has {changed!a}"
        if "callback order" in HIDDEN:
            self.callbacks.sort()
        if self.callbacks:
            reply["saw"] += ", and called back with " + ("" if "callback arguments" in HIDDEN else " ".join(self.callbacks))
        if self.describer.entries:
            reply["entries"] = self.describer.take()
        return reply

    def fan_out(self, step: dict[str, Any]) -> list[str]:
        """Makes a step's call with each of some values for one argument, for a moment at most."""
        args, told, until = [self.build(a["value"]) for a in step["args"]], [], clock.real_time() + FAN_TIME
        for value in step["fan"]["values"]:
            hits.clear()
            try:
                args[step["fan"]["argument"]] = self.build(value)
                reply = {"saw": ""}
                result = finished(self.prepare(step, args)(), reply, MOST_ITEMS // 2)
                told.append(reply["saw"] or show(result))
            except TooLong:
                told.append("")
            except Exception as error:
                text, is_misuse = show_error(error, "")
                told.append("" if is_misuse else text)
            if clock.real_time() > until:
                break
        return told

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


def counted(arg: Any, count: int) -> object:
    return arg + str(count) if type(arg) is str else arg + count if type(arg) in (int, float) else arg


def refill(container: Any, content: Any) -> None:
    container.clear()
    (container.extend if isinstance(container, list) else container.update)(content)


def finished(result: Any, reply: dict[str, Any], most_items: int, is_asked_for: bool = False) -> Any:
    """Awaits a coroutine, and takes the first items of an iterator. One of the project's own classes may be for more than that."""
    if inspect.isasyncgen(result):
        result = first_items(result, most_items)
    if inspect.iscoroutine(result):
        return awaited(result)
    if isinstance(result, abc.Iterator) and (is_asked_for or not is_ours(type(result))) and not isinstance(result, io.IOBase):
        most_items = min(most_items, 12) if is_ours(type(result)) else most_items
        reply["saw"] = "an iterator of "
        for item in itertools.islice(result, most_items):
            inner = list(itertools.islice(item, 10)) if isinstance(item, abc.Iterator) else item
            reply["saw"] += show(inner) + ", "
    return result
