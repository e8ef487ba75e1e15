"""Runs the project's tests with other constants in them, and tells what they get."""

from __future__ import annotations

import builtins
import contextlib
import importlib
import importlib.machinery
import inspect
import itertools
import os
import pathlib
import re
import sys
import tempfile
import types
import unittest
from typing import Any, Callable

from . import verdicts
from .describe import helpers_of
from .hits import TooLong, hits, take_hits
from .rewrite import add_input, inputs, is_input, private_names, rewritten, spots
from .show import show
from .tasks import awaited
from .verdicts import Ended, Fixture, Outcome, Raises, Unfit, told
from .wire import ROOT, SETUP

MOST_LOOKS, MOST_ROWS, LONGEST_LOOK = 200, 8, 3000
FILES = {ROOT + module["path"] for module in SETUP["tests"]}


class Test:
    """A function or a method, with one row of each of its tables."""

    def __init__(self, holders: list[Any], name: str, row: dict[str, object]) -> None:
        # The first of the holders has the test itself, and all may have fixtures for it.
        self.holders, self.name, self.row = holders, name, row
        self.code = inspect.unwrap(getattr(holders[0], name)).__code__
        self.inputs = {key: add_input(self.code.co_firstlineno, ascii(value), value) for key, value in row.items() if is_input(value)}

    def describe(self) -> dict[str, object]:
        return {"name": self.name, "path": self.code.co_filename[len(ROOT) :], "words": self.code.co_names}


class Rerun:
    """The one under way."""

    def __init__(self, given: dict[str, object]) -> None:
        self.given = given
        self.asked: set[str] = set()
        self.looks: list[tuple[int, str]] = []
        self.fixtures: dict[str, object] = {}
        self.endings = contextlib.ExitStack()

    def input(self, number: int, own: object) -> object:
        self.asked.add(str(number))
        return self.given.get(str(number), own)

    def note(self, spot: int, saw: str) -> None:
        self.looks.append((spot, saw[:LONGEST_LOOK].replace("\n", " ")))

    def look(self, spot: int, thing: object) -> object:
        if type(thing) is Raises:
            thing.listener = lambda saw: self.note(spot, saw)
        elif len(self.looks) < MOST_LOOKS and not is_called_back():
            self.note(spot, thing if type(thing) is Outcome else show(thing))
        return thing

    def run(self, test: Test) -> None:
        self.holders, holder = test.holders, test.holders[0]
        self.fixtures.update(test.row, **{key: self.input(number, test.row[key]) for key, number in test.inputs.items()})
        if inspect.isclass(holder):
            holder = self.instance = holder(test.name) if issubclass(holder, unittest.TestCase) else holder()
        with self.endings:
            for setting_up, ending in HOOKS:
                if hasattr(holder, setting_up):
                    hook(holder, setting_up)
                    self.endings.callback(hook, holder, ending)
            for name, member in [pair for outer in test.holders for pair in vars(outer).items()]:
                if type(member) is Fixture and member.options.get("autouse"):
                    self.fixture(name)
            self.call(getattr(holder, test.name))

    def call(self, function: Callable[..., Any]) -> Any:
        wanted = [name for name, p in inspect.signature(function).parameters.items() if p.default is p.empty]
        result = function(*map(self.fixture, wanted))
        return awaited(result) if inspect.iscoroutine(result) else result

    def fixture(self, name: str) -> object:
        if name == "tmp_path" and name not in self.fixtures:
            self.fixtures[name] = pathlib.Path(self.endings.enter_context(tempfile.TemporaryDirectory()))
        if name not in self.fixtures:
            holder = next((holder for holder in self.holders if type(getattr(holder, name, None)) is Fixture), None)
            if holder is None:
                raise Unfit
            found = getattr(holder, name)
            self.fixtures["request"] = types.SimpleNamespace(param=next(iter(found.options.get("params", ())), None))
            made = self.call(found.function.__get__(self.instance) if inspect.isclass(holder) else found.function)
            if inspect.isgenerator(made):
                self.endings.callback(next, made, None)
            self.fixtures[name] = next(made) if inspect.isgeneratorfunction(found.function) else made
        return self.fixtures[name]


def is_called_back() -> bool:
    """How often the code asks a test's own object, and in which order, is no behaviour."""
    frame: Any = sys._getframe()
    while frame and (frame.f_code.co_filename in FILES or not frame.f_code.co_filename.startswith(ROOT)):
        frame = frame.f_back
    return frame is not None


def caught(error: BaseException) -> None:
    """Keeps a test's own handler from reading the wording of the language's error."""
    if not is_called_back() and not told(error)[0].endswith(")"):
        raise error


HOOKS = [("setUpClass", "tearDownClass"), ("setup_class", "teardown_class"), ("setup_method", "teardown_method"), ("setUp", "tearDown")]


def hook(holder: object, name: str) -> None:
    function = getattr(holder, name, verdicts.ignore)
    function(*[None for p in inspect.signature(function).parameters.values() if p.default is p.empty and p.kind != p.VAR_KEYWORD])


tests: list[Test] = []
current = [Rerun({})]


def load() -> dict[str, object]:
    """Imports those that the setup names, and describes them."""
    verdicts.install()
    vars(builtins).update(__input__=lambda *args: current[0].input(*args), __look__=lambda *args: current[0].look(*args))
    vars(builtins).update(__unfit__=verdicts.unfit, __caught__=caught)
    for module in SETUP["modules"]:
        with contextlib.suppress(Exception):
            loaded = importlib.import_module(module["name"])
            private_names.update(helpers_of(loaded), re.findall(r"\b_[a-zA-Z]\w*", inspect.getsource(loaded)))
    loader: Any = importlib.machinery.SourceFileLoader
    get_code = loader.get_code

    def with_looks(self: Any, name: str) -> Any:
        file = os.path.normpath(self.path)
        return rewritten(self.get_source(name), file) if file in FILES else get_code(self, name)

    loader.get_code = with_looks
    shared: list[Any] = []
    for module in SETUP["tests"]:
        # One that needs more than is here has no tests.
        with contextlib.suppress(Exception, Unfit, SystemExit), inside_project():
            loaded = importlib.import_module(module["name"])
            vars(loaded)["print"] = verdicts.ignore
            if module["support"]:
                shared.insert(0, loaded)
            else:
                collect([loaded, *shared])
    return {"tests": [test.describe() for test in tests], "inputs": inputs, "spots": spots}


def collect(holders: list[Any]) -> None:
    holder = holders[0]
    for name in dir(holder):
        member = getattr(holder, name, None)
        if inspect.isclass(member) and inspect.ismodule(holder) and (name.startswith("Test") or issubclass(member, unittest.TestCase)):
            collect([member, *holders])
        elif name.startswith("test") and is_rewritten(member) and not hasattr(member, "hypothesis"):
            tables = [*getattr(holder, "tables", ()), *getattr(member, "tables", ())]
            tests.extend(Test(holders, name, row) for row in rows_of(tables))


def is_rewritten(test: Any) -> bool:
    """One that is inherited from another file would stop at its first verdict."""
    return inspect.isfunction(test) and inspect.unwrap(test).__code__.co_filename in FILES


def rows_of(tables: list[list[dict[str, object]]]) -> list[dict[str, object]]:
    """Gives a few from all over their product."""
    rows = list(itertools.islice(itertools.product(*tables), 1000))
    return [{key: value for part in row for key, value in part.items()} for row in rows[:: 1 + (len(rows) - 1) // MOST_ROWS or 1]]


@contextlib.contextmanager
def inside_project() -> Any:
    """Tests name their files from there."""
    work = os.getcwd()
    os.chdir(SETUP["tree"])
    try:
        yield
    finally:
        os.chdir(work)


def rerun(number: int, given: dict[str, object]) -> dict[str, Any]:
    """Its account has a line for each look, and one for the end."""
    run = current[0] = Rerun(given)
    ending = "no error"
    hits.clear()
    try:
        with inside_project():
            run.run(tests[number])
    except TooLong:
        raise
    except (Unfit, unittest.SkipTest):
        return {"saw": "", "skipped": True}
    except Ended:
        pass
    except BaseException as error:
        ending, is_crash = told(error)
        ending = "crash: " * is_crash + ending
    saw = "".join(f"{spot} {seen}\n" for spot, seen in sorted(run.looks, key=lambda look: look[0]))
    return {"saw": f"{saw}-1 {ending}", "hits": take_hits(), "erred": ending != "no error", "asked": sorted(run.asked)}
