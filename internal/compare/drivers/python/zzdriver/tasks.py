"""Runs a program's coroutines, all on one loop and by the driver's clock."""

from __future__ import annotations

import contextlib
import functools
import importlib
import io
from collections import abc
from typing import Any, Callable

from .clock import clock
from .hits import TooLong

# A timer that repeats would keep a loop going for ever.
MOST_SLEEPS = 100
# The loop of the program under way, once it needs one.
loops: list[Any] = []


@functools.lru_cache(maxsize=None)
def loop_class() -> Any:
    """Few programs need asyncio, which is slow to import."""
    base: Any = importlib.import_module("asyncio").BaseEventLoop

    class Loop(base):  # type: ignore[misc]
        """Has nothing to wait for but threads, and stops once nothing can go on."""

        def __init__(self) -> None:
            super().__init__()
            self._selector, self.sleeps = self, 0
            self.jobs: list[Any] = []

        def run_in_executor(self, *args: object) -> Any:
            self.jobs.append(super().run_in_executor(*args))
            return self.jobs[-1]

        def select(self, timeout: float | None) -> list[object]:
            if timeout != 0 and not all(job.done() for job in self.jobs):
                clock.real_sleep(0.0002)
            elif timeout is None or (timeout and self.sleeps > MOST_SLEEPS):
                self.stop()
            elif timeout:
                self.sleeps += 1
                clock.tick(timeout)
            return []

        def _process_events(self, _: object) -> None:
            pass

        def _write_to_self(self) -> None:
            pass

        # When a task that has failed is collected is by chance.
        def call_exception_handler(self, _: object) -> None:
            pass

    return Loop


class Waiting:
    """A call that could not end by itself. A later one may let it."""

    def __init__(self, task: Any) -> None:
        self.task = task


def awaited(coroutine: Any) -> object:
    if not loops:
        loops.append(loop_class()())
    task = loops[0].create_task(coroutine)
    loops[0].sleeps = 0
    run_until(task)
    if loops[0].sleeps > MOST_SLEEPS and not task.done():
        raise TooLong
    # What it has woken goes on too, so that the number of awaits is no behaviour.
    run_until(loops[0].create_task(take_turns()))
    return task.result() if task.done() else Waiting(task)


def run_until(task: Any) -> None:
    def stop(_: object) -> None:
        loops[0].stop()

    task.add_done_callback(stop)
    loops[0].run_forever()
    task.remove_done_callback(stop)


async def take_turns(turns: int = 12) -> None:
    for _ in range(turns):
        await importlib.import_module("asyncio").sleep(0)


async def first_items(generator: abc.AsyncIterator[object], most: int) -> list[object]:
    items = []
    async for item in generator:
        items.append(item)
        if len(items) == most:
            break
    return items


def as_coroutine(function: Callable[..., object]) -> Callable[..., object]:
    async def callback(*args: object, **keywords: object) -> object:
        await take_turns(1)
        return function(*args, **keywords)

    return callback


def end_tasks() -> None:
    """Cancels those that still wait, which would otherwise end in some later program."""
    for loop in loops:
        for task in importlib.import_module("asyncio").all_tasks(loop):
            task.cancel()
        with contextlib.redirect_stdout(io.StringIO()), contextlib.suppress(BaseException):
            run_until(loop.create_task(take_turns()))
            loop.close()
    loops.clear()
