"""Notes how each test of pytest or unittest fared, and which watched functions ran."""

from __future__ import annotations

import atexit
import json
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from importlib.machinery import ModuleSpec
    from types import CodeType, FrameType, ModuleType
    from typing import Any

NESTED = "CONTINUOUS_REFACTORING_IN_TESTS"
WHOLE_FILE = -1

with open(os.environ["CONTINUOUS_REFACTORING_PLAN"], "rb") as plan_file:
    PLAN = json.load(plan_file)

# Tests may mock or close anything, so these are taken now and each record opens its file.
_open, _write, _close, _dumps, _realpath = os.open, os.write, os.close, json.dumps, os.path.realpath


def note(**record: object) -> None:
    try:
        file = _open(PLAN["records"], os.O_WRONLY | os.O_APPEND)
        _write(file, (_dumps(record) + "\n").encode())
        _close(file)
    except OSError:
        pass


def note_test(status: str, file: str, suite: str, name: str, case: str = "") -> None:
    test = {"language": "Python", "file": file and _realpath(file), "suite": suite, "name": name, "case": case}
    note(test=test, status=status)


class PytestPlugin:
    def __init__(self) -> None:
        self.root = ""
        self.statuses: dict[str, str] = {}

    def pytest_configure(self, config: Any) -> None:
        if not os.environ.get(NESTED):
            os.environ[NESTED] = "1"
            self.root = str(getattr(config, "rootpath", None) or config.rootdir)

    def pytest_unconfigure(self) -> None:
        if self.root:
            os.environ.pop(NESTED, None)

    def pytest_runtest_logreport(self, report: Any) -> None:
        if not self.root or report.outcome == "rerun":
            return
        status = "skipped" if hasattr(report, "wasxfail") else report.outcome
        if hasattr(report, "context"):  # A subtest.
            self.note(report.nodeid, status, str(report.context.msg or report.context.kwargs))
        elif status == "failed" or (report.when == "call" or status == "skipped") and report.nodeid not in self.statuses:
            self.statuses[report.nodeid] = status
        if report.when == "teardown":
            self.note(report.nodeid, self.statuses.pop(report.nodeid, "skipped"), "")

    def note(self, node: str, status: str, subtest: str) -> None:
        head, _, case = node.partition("[")
        file, *names = head.split("::")
        note_test(status, os.path.join(self.root, file), " ".join(names[:-1]), "".join(names[-1:]), case[:-1] + subtest)


def patch_pytest(module: Any) -> None:
    get_config = module.get_config

    def with_plugin(*args: object, **kwargs: object) -> object:
        config = get_config(*args, **kwargs)
        config.pluginmanager.register(PytestPlugin())
        return config

    module.get_config = with_plugin


def patch_unittest(module: Any) -> None:
    outermost: list[object] = []

    def wrap(method: str, before: Callable[..., None]) -> None:
        original = getattr(module.TestResult, method)

        def wrapped(self: object, *args: object, **kwargs: object) -> object:
            before(self, *args, **kwargs)
            return original(self, *args, **kwargs)

        setattr(module.TestResult, method, wrapped)

    def start(result: object, test: object) -> None:
        if not os.environ.get(NESTED) and not outermost:
            os.environ[NESTED] = "1"
            outermost.append(result)

    def stop(result: object, test: object) -> None:
        if result in outermost:
            os.environ.pop(NESTED, None)
            outermost.clear()

    def ended(result: object, test: Any, status: str) -> None:
        if result not in outermost and os.environ.get(NESTED):
            return
        whole = getattr(test, "test_case", test)
        name = getattr(whole, "_testMethodName", "runTest")
        file = getattr(sys.modules.get(type(whole).__module__), "__file__", None) or ""
        if name == "runTest" or type(whole).__module__.startswith("unittest."):  # A doctest, or a failed import.
            note_test(status, "", "", whole.id())
        else:
            note_test(status, file, type(whole).__name__, name, test.id()[len(whole.id()) :].strip())

    def noting(status: str) -> Callable[..., None]:
        return lambda result, test, *_, **__: ended(result, test, status)

    wrap("startTest", start)
    wrap("stopTest", stop)
    wrap("addSuccess", noting("passed"))
    wrap("addSubTest", lambda result, test, subtest, err: ended(result, subtest, "failed" if err else "passed"))
    for method in ("addFailure", "addError", "addUnexpectedSuccess"):
        wrap(method, noting("failed"))
    for method in ("addSkip", "addExpectedFailure"):
        wrap(method, noting("skipped"))


class Patcher:
    """Patches a runner once it is imported, so that other programs pay nothing."""

    patches = {"_pytest.config": patch_pytest, "unittest.result": patch_unittest}

    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        if name not in self.patches:
            return None
        from importlib.machinery import PathFinder

        spec: Any = PathFinder.find_spec(name, path)
        if spec is not None:
            execute = spec.loader.exec_module

            def execute_and_patch(module: ModuleType) -> None:
                execute(module)
                self.patches[name](module)

            spec.loader.exec_module = execute_and_patch
        return spec  # type: ignore[no-any-return]


class Watcher:
    """Tells of the first call of each watched function."""

    def __init__(self, files: list[Any]) -> None:
        self.watched = {os.path.join(PLAN["root"], file["path"]): file for file in files}
        # By a file's name as the code has it, the functions that have not run yet.
        self.waiting: dict[str, dict[tuple[str, int], dict[str, object]]] = {}

    def started(self, code: CodeType) -> None:
        waiting = self.waiting.get(code.co_filename)
        if waiting is None:
            waiting = self.waiting[code.co_filename] = {}
            file = self.watched.get(_realpath(code.co_filename))
            if file:
                note(ran={"path": file["path"], "function": WHOLE_FILE})
                for index, function in enumerate(file["functions"]):
                    if function["wanted"]:
                        waiting[function["name"], function["line"]] = {"path": file["path"], "function": index}
        place = waiting.pop((code.co_name, code.co_firstlineno), None)
        if place:
            note(ran=place)

    def profile(self, frame: FrameType, event: str, _: object) -> None:
        if event == "call":
            self.started(frame.f_code)

    def install(self) -> None:
        monitoring = getattr(sys, "monitoring", None)
        if monitoring is None:
            import threading

            threading.setprofile(self.profile)
            sys.setprofile(self.profile)
            return

        def once(code: CodeType, _: int) -> object:
            self.started(code)
            return monitoring.DISABLE

        unassigned_tool = 4
        monitoring.use_tool_id(unassigned_tool, "continuous-refactoring")
        monitoring.register_callback(unassigned_tool, monitoring.events.PY_START, once)
        monitoring.set_events(unassigned_tool, monitoring.events.PY_START)


def note_foreign_modules() -> None:
    for name, module in list(sys.modules.items()):
        file = getattr(module, "__dict__", {}).get("__file__")
        if isinstance(file, str) and name != "__main__" and _realpath(file).startswith(PLAN["users"] + os.sep):
            note(foreign=_realpath(file))


sys.meta_path.insert(0, Patcher())
if PLAN["users"]:
    atexit.register(note_foreign_modules)
watched_files = [file for file in PLAN["files"] if file["path"].endswith(".py")]
if watched_files:
    Watcher(watched_files).install()
