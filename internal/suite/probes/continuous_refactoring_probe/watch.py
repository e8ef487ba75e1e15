"""Notes which of the watched functions ran, and with what."""

from __future__ import annotations

import os
import sys

from .arguments import encode_call
from .records import PLAN, note, realpath
from .traces import Tracer

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import CodeType, FrameType
    from typing import Any

WHOLE_FILE = -1


class Watched:
    """A function of which to tell that it ran, and perhaps with what."""

    def __init__(self, place: dict[str, object], facts: dict[str, bool]) -> None:
        self.place, self.record, self.trace, self.calls = place, facts["record"], facts["trace"], 0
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
        arguments = encode_call(frame)
        spelled = str(arguments)
        if arguments and spelled not in self.seen:
            self.seen.add(spelled)
            note(ran=self.place, arguments=arguments)


class Watcher:
    def __init__(self, files: list[Any]) -> None:
        self.watched = {os.path.join(PLAN["root"], file["path"]): file for file in files}
        # By a file's name as the code has it, the functions that are still of interest.
        self.waiting: dict[str, dict[tuple[str, int], Watched]] = {}
        self.tracer = Tracer(any(function["trace"] for file in files for function in file["functions"]))

    def started(self, frame: FrameType) -> bool:
        code = frame.f_code
        waiting = self.waiting.get(code.co_filename)
        if waiting is None:
            waiting = self.waiting[code.co_filename] = {}
            file = self.watched.get(realpath(code.co_filename))
            if file:
                note(ran={"path": file["path"], "function": WHOLE_FILE}, python=sys.executable, path=[realpath(dir) for dir in sys.path])
                for index, function in enumerate(file["functions"]):
                    if function["wanted"]:
                        waiting[function["name"] or "<lambda>", function["line"]] = Watched(
                            {"path": file["path"], "function": index}, function
                        )
        key = (code.co_name, code.co_firstlineno)
        is_traced = self.tracer.started(frame)
        watched = waiting.get(key)
        if watched and watched.trace:
            self.tracer.arrived()
        if watched and not watched.started(frame):
            waiting.pop(key, None)
        return is_traced or key in waiting

    def profile(self, frame: FrameType, event: str, result: object) -> None:
        if event == "call":
            self.started(frame)
        elif event == "return":
            self.tracer.returned(frame, result)

    def install(self) -> None:
        monitoring = getattr(sys, "monitoring", None)
        if monitoring is None:
            import threading

            threading.setprofile(self.profile)
            sys.setprofile(self.profile)
            return

        def once(_code: CodeType, _offset: int) -> object:
            return None if self.started(sys._getframe(1)) else monitoring.DISABLE

        def returned(_code: CodeType, _offset: int, result: object) -> None:
            self.tracer.returned(sys._getframe(1), result)

        unassigned_tool = 4
        self.tracer.await_result = lambda code, is_on: monitoring.set_local_events(
            unassigned_tool, code, monitoring.events.PY_RETURN * is_on
        )
        monitoring.use_tool_id(unassigned_tool, "continuous-refactoring")
        monitoring.register_callback(unassigned_tool, monitoring.events.PY_START, once)
        monitoring.register_callback(unassigned_tool, monitoring.events.PY_RETURN, returned)
        monitoring.set_events(unassigned_tool, monitoring.events.PY_START)
