"""Notes the calls by which a test gets to a changed function: the last one, and those that made its objects."""

from __future__ import annotations

import re
from time import perf_counter

from .arguments import encode_call
from .records import PLAN, note, realpath

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import CodeType, FrameType

TEST_PATH = re.compile(r"(^|/)(tests?|testing)/|(^|/)(test_[^/]*|[^/]*_tests?|tests?|conftest)\.py$")
# Tracing ends once it has cost the tests this many seconds.
MOST_TIME = 1.0
LONGEST, MOST_USES, MOST_INNER_CALLS, FARTHEST = 24, 8, 1000, 30
# A flag of code, and one of a class.
IS_NESTED, IS_WRITTEN_IN_PYTHON = 0x10, 0x200


class Step:
    """A call that a test made to the project."""

    def __init__(self, number: int, frame: int) -> None:
        self.number, self.frame = number, frame
        self.record: dict[str, object] = {"number": number}
        # The steps that made its objects, and used them before it.
        self.needs: list[Step] = []

    def trace(self) -> list[Step]:
        steps = {self.number: self}
        waiting = [self]
        while waiting and len(steps) < LONGEST:
            for step in waiting.pop(0).needs:
                if step.number not in steps:
                    steps[step.number] = step
                    waiting.append(step)
        return [steps[number] for number in sorted(steps)]


class Tracer:
    """It holds none of the tests' objects, since that would change when they are collected."""

    def __init__(self, is_wanted: bool) -> None:
        self.time_left = MOST_TIME if is_wanted else 0.0
        # By a file's name as the code has it, its path in the project, "test" or "".
        self.paths: dict[str, str] = {}
        self.inner_calls: dict[int, int] = {}
        # By an object's id, the step that made it and the latest that used it.
        self.histories: dict[int, list[Step]] = {}
        self.last: Step | None = None
        self.steps, self.arrivals, self.has_arrived = 0, 0, False
        # Has returned called for some code, or no longer.
        self.await_result: Callable[[CodeType, bool], None] = lambda _code, _is_awaited: None

    def path_of(self, code: CodeType) -> str:
        file = code.co_filename
        if file not in self.paths:
            _, inside, path = ("\0" + realpath(file)).partition("\0" + PLAN["root"] + "/")
            is_ours = inside and file[0] != "<" and "-packages/" not in file
            self.paths[file] = "test" if file.startswith("<doctest") or is_ours and TEST_PATH.search(path) else path if is_ours else ""
        # A decorator's wrapper stands between a test and the function that it means.
        return "" if code.co_flags & IS_NESTED and self.paths[file] != "test" else self.paths[file]

    def started(self, frame: FrameType) -> bool:
        """Gives whether further calls are of interest."""
        code = frame.f_code
        path = self.time_left > 0 and self.inner_calls.get(id(code), 0) < MOST_INNER_CALLS and self.path_of(code)
        if not path or path == "test":
            return False
        caller = frame.f_back
        for _ in range(FARTHEST):
            if caller is None or self.path_of(caller.f_code):
                break
            caller = caller.f_back
        if caller and self.path_of(caller.f_code) == "test" and code.co_name != "<module>":
            began = perf_counter()
            try:
                self.add_step(frame, path)
            except Exception:  # It would surface in the test.
                self.last = None
            self.time_left -= perf_counter() - began
        else:
            self.inner_calls[id(code)] = self.inner_calls.get(id(code), 0) + 1
        return True

    def add_step(self, frame: FrameType, path: str) -> None:
        code = frame.f_code
        self.steps += 1
        step = self.last = Step(self.steps, id(frame))
        self.has_arrived = False

        def use(thing: object) -> dict[str, int]:
            history = self.histories.get(id(thing))
            if not history:
                return {}
            step.needs += history
            history[1:] = [*history[1:][-MOST_USES:], step]
            return {"step": history[0].number}

        step.record.update(path=path, name=code.co_name, line=code.co_firstlineno, arguments=encode_call(frame, use))
        if code.co_argcount and code.co_varnames[0] == "self":
            receiver = frame.f_locals["self"]
            if code.co_name == "__init__":
                self.histories[id(receiver)] = [step]
            step.record.update(of=type(receiver).__name__, on=code.co_name != "__init__" and use(receiver).get("step") or 0)
        self.await_result(code, True)

    def returned(self, frame: FrameType, result: object) -> None:
        step = self.last
        if step and step.frame == id(frame):
            self.await_result(frame.f_code, False)
            if type(result).__flags__ & IS_WRITTEN_IN_PYTHON:
                self.histories[id(result)] = [step]

    def arrived(self) -> None:
        """Takes the start of a changed function. Later traces are thinned out, so that later tests have their say."""
        if self.last and not self.has_arrived and self.time_left > 0:
            self.has_arrived, self.arrivals = True, self.arrivals + 1
            if self.arrivals < 100 or self.arrivals % (self.arrivals // 50) == 0:
                began = perf_counter()
                note(trace=[step.record for step in self.last.trace()])
                self.time_left -= perf_counter() - began
