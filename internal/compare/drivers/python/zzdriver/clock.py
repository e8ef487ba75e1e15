"""Has the time that the code reads."""

from __future__ import annotations

import contextlib
import datetime
import gc
import time

from .builtin import replace


class Clock:
    """Moves a second with each step and a little with each callback, so that what expires does so on both sides."""

    def __init__(self) -> None:
        self.elapsed, self.real_sleep, self.real_time = 0.0, time.sleep, time.monotonic

    def install(self) -> None:
        def now() -> float:
            return 1_700_000_000.25 + self.elapsed

        def monotonic() -> float:
            return 1000 + self.elapsed

        localtime, gmtime, strftime = time.localtime, time.gmtime, time.strftime
        replace(time, time=now, monotonic=monotonic, perf_counter=monotonic, sleep=self.tick)
        replace(time, time_ns=lambda: int(now() * 1e9), monotonic_ns=lambda: int(monotonic() * 1e9))
        replace(time, localtime=lambda at=None: localtime(now() if at is None else at))
        replace(time, gmtime=lambda at=None: gmtime(now() if at is None else at))
        replace(time, strftime=lambda form, *at: strftime(form, *at or [time.localtime()]))
        # datetime asks the system itself, and takes no new attribute. A subclass in its place would show.
        with contextlib.suppress(Exception):
            members = gc.get_referents(vars(datetime.datetime))[0]
            self.replaced = dict(members)  # Python's own cache of methods may still point at these.
            members["now"] = classmethod(lambda cls, tz=None: cls.fromtimestamp(now(), tz))
            members["utcnow"] = classmethod(lambda cls: cls.fromtimestamp(now(), datetime.timezone.utc).replace(tzinfo=None))

    def tick(self, seconds: float = 1) -> None:
        self.elapsed += seconds


clock = Clock()
