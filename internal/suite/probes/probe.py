"""Notes how each test of pytest or unittest fared, and which watched functions ran."""

from __future__ import annotations

import atexit
import os
import sys

from continuous_refactoring_probe.records import PLAN, note, realpath

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from importlib.machinery import ModuleSpec
    from types import ModuleType
    from typing import Any

NESTED = "CONTINUOUS_REFACTORING_IN_TESTS"


def note_test(status: str, file: str, suite: str, name: str, case: str = "") -> None:
    test = {"language": "Python", "file": file and realpath(file), "suite": suite, "name": name, "case": case}
    note(test=test, status=status)


class PytestPlugin:
    def __init__(self) -> None:
        self.root = ""
        self.statuses: dict[str, str] = {}
        self.failures = 0

    def pytest_configure(self, config: Any) -> None:
        if not os.environ.get(NESTED):
            os.environ[NESTED] = "1"
            self.root = str(getattr(config, "rootpath", None) or config.rootdir)

    def pytest_unconfigure(self) -> None:
        if self.root:
            os.environ.pop(NESTED, None)

    def pytest_sessionfinish(self, session: Any) -> None:
        # A failed collection and a coverage threshold count in testsfailed too.
        ran_all = not (session.shouldfail or session.shouldstop)
        if PLAN["forgive"] and session.exitstatus == 1 and ran_all and session.testsfailed == self.failures > 0:
            session.exitstatus = 0

    def pytest_runtest_logreport(self, report: Any) -> None:
        if not self.root or report.outcome == "rerun":
            return
        self.failures += report.failed and not hasattr(report, "wasxfail") and report.when != "???"  # That is a crashed worker.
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
    listed: set[int] = set()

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
            listed.add(id(result))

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

    def forgiving(result: Any) -> bool:
        crashed = any(type(test).__name__ in ("_FailedTest", "_ErrorHolder") for test, _ in result.errors)
        return bool(was_successful(result)) or (id(result) in listed and not crashed and not result.shouldStop)

    if PLAN["forgive"]:
        was_successful, module.TestResult.wasSuccessful = module.TestResult.wasSuccessful, forgiving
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


def note_foreign_modules() -> None:
    for name, module in list(sys.modules.items()):
        file = getattr(module, "__dict__", {}).get("__file__")
        if isinstance(file, str) and name != "__main__" and realpath(file).startswith(PLAN["users"] + os.sep):
            note(foreign=realpath(file))


sys.meta_path.insert(0, Patcher())
if PLAN["users"]:
    atexit.register(note_foreign_modules)
watched_files = [file for file in PLAN["files"] if file["path"].endswith(".py")]
if watched_files:
    from continuous_refactoring_probe.watch import Watcher

    Watcher(watched_files).install()
