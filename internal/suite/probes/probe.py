"""Notes how each test of pytest or unittest fared, and which watched functions ran."""

from __future__ import annotations

import atexit
import json
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Sequence
    from importlib.machinery import ModuleSpec
    from types import CodeType, FrameType, ModuleType
    from typing import Any

NESTED = "CONTINUOUS_REFACTORING_IN_TESTS"
WHOLE_FILE = -1

with open(os.environ["CONTINUOUS_REFACTORING_PLAN"], "rb") as plan_file:
    PLAN = json.load(plan_file)

# Tests may mock or close anything, so these are taken now and each record opens its file.
_open, _write, _close, _dumps, _realpath = os.open, os.write, os.close, json.dumps, os.path.realpath
_read, _stat = os.read, os.stat
TEMPORARY, STARTED = os.path.join(os.environ.get("TMPDIR") or "/tmp", ""), os.stat(os.environ["CONTINUOUS_REFACTORING_PLAN"]).st_mtime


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


def encode(thing: Any, depth: int = 0) -> dict[str, object]:
    """Describes an argument so that it can be made again. It runs none of the project's code."""
    cls = type(thing)
    name = f"{cls.__module__}:{cls.__qualname__}"

    def each(items: Iterable[object]) -> list[dict[str, object]]:
        return [encode(item, depth + 1) for _, item in zip(range(40 >> min(depth, 2)), items)]

    if thing is None or cls is bool:
        return {"kind": "null"} if thing is None else {"kind": "bool", "text": str(thing).lower()}
    if cls is int or cls is float:
        return {"kind": cls.__name__, "text": repr(thing)} if cls is float or thing.bit_length() < 300 else UNKNOWN
    if depth > 5:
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
        return {"kind": "made", "text": name, "items": [encode(None) if item is UNKNOWN and "time" in name else item for item in items]}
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
    return encode_object(thing, name, each)


def as_text(raw: bytes) -> str:
    return "".join(chr(b + 0xF700 * (b > 127)) for b in raw)


def file_at(path: str) -> dict[str, object]:
    """Tells of the content of a small file that a test has made for itself."""
    if not path.startswith(TEMPORARY) or path.startswith(PLAN["root"]):
        return {}
    try:
        facts = _stat(path)
        if facts.st_mode & 0o170000 != 0o100000 or facts.st_size > 3000 or facts.st_mtime < STARTED:
            return {}
        file = _open(path, os.O_RDONLY)
    except (OSError, ValueError):
        return {}
    try:
        return {"file": as_text(_read(file, 3000))}
    finally:
        _close(file)


def encode_object(thing: Any, name: str, each: Callable[[Iterable[object]], list[dict[str, object]]]) -> dict[str, object]:
    cls = type(thing)
    if issubclass(cls, type) or name in ("builtins:function", "builtins:builtin_function_or_method"):
        module, path = str(thing.__module__), thing.__qualname__
        if "<" in path or "test" in module or module == "None":
            return UNKNOWN if issubclass(cls, type) else {"kind": "func", "text": "same"}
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
        items = [encode(None) if UNKNOWN in [item, *item.get("items", ())] else item for item in each(vars(thing).values())]  # type: ignore[misc]
        return {"kind": "made", "type": "restored", "text": name, "keys": each(vars(thing)), "items": items}
    if name.partition(":")[0].partition(".")[0] not in PICKLED and not isinstance(thing, BaseException):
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
    return "test" not in cls.__module__ and "-packages/" not in file and _realpath(file).startswith(PLAN["root"])


class Watched:
    """A function of which to tell that it ran, and perhaps with what."""

    def __init__(self, place: dict[str, object], record: bool) -> None:
        self.place, self.record, self.calls = place, record, 0
        self.seen: set[str] = set()

    def started(self, frame: FrameType) -> bool:
        """Gives whether further calls are of interest."""
        self.calls += 1
        if self.calls == 1:
            note(ran=self.place)
        # Later calls are thinned out, so that later tests have their say.
        if self.record and (self.calls < 200 or self.calls % (self.calls // 100) == 0):
            self.note_arguments(frame)
        return self.record and self.calls < 20000

    def note_arguments(self, frame: FrameType) -> None:
        code, has_rest, has_keywords = frame.f_code, 4, 8
        count = code.co_argcount + code.co_kwonlyargcount + bool(code.co_flags & has_rest) + bool(code.co_flags & has_keywords)
        names = [name for name in code.co_varnames[:count] if name not in ("self", "cls")]
        try:
            items = [encode(frame.f_locals[name]) for name in names]
        except Exception:  # It would surface in the function itself.
            return
        if str(items) not in self.seen:
            self.seen.add(str(items))
            note(ran=self.place, arguments={"kind": "map", "keys": [encode(name) for name in names], "items": items})


class Watcher:
    def __init__(self, files: list[Any]) -> None:
        self.watched = {os.path.join(PLAN["root"], file["path"]): file for file in files}
        # By a file's name as the code has it, the functions that are still of interest.
        self.waiting: dict[str, dict[tuple[str, int], Watched]] = {}

    def started(self, frame: FrameType) -> bool:
        code = frame.f_code
        waiting = self.waiting.get(code.co_filename)
        if waiting is None:
            waiting = self.waiting[code.co_filename] = {}
            file = self.watched.get(_realpath(code.co_filename))
            if file:
                note(ran={"path": file["path"], "function": WHOLE_FILE}, python=sys.executable, path=[_realpath(dir) for dir in sys.path])
                for index, function in enumerate(file["functions"]):
                    if function["wanted"]:
                        waiting[function["name"] or "<lambda>", function["line"]] = Watched(
                            {"path": file["path"], "function": index}, function["record"]
                        )
        key = (code.co_name, code.co_firstlineno)
        if key in waiting and not waiting[key].started(frame):
            waiting.pop(key, None)
        return key in waiting

    def profile(self, frame: FrameType, event: str, _: object) -> None:
        if event == "call":
            self.started(frame)

    def install(self) -> None:
        monitoring = getattr(sys, "monitoring", None)
        if monitoring is None:
            import threading

            threading.setprofile(self.profile)
            sys.setprofile(self.profile)
            return

        def once(_code: CodeType, _offset: int) -> object:
            return None if self.started(sys._getframe(1)) else monitoring.DISABLE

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
