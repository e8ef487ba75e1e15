"""Describes what can be called in some modules, and then runs the programs that it reads."""

from __future__ import annotations

import importlib
import json
import os
import sys
import warnings
from typing import Any, Callable

from zzdriver.builtin import pretend_modes
from zzdriver.chance import chance
from zzdriver.clock import clock
from zzdriver.describe import Describer
from zzdriver.environment import setenv, watch_variables
from zzdriver.hits import TooLong, instrument_imports, limit_passes
from zzdriver.run import Run
from zzdriver.wire import ROOT, SETUP, answer, replies, requests


def main() -> None:
    pretend_modes()
    sys.path[:1] = SETUP["paths"]
    # A set of objects is in the order of their addresses, which must not be the same in each process.
    ballast = [bytes(size) for size in range(2, 200, 16) for _ in range(hash(str(size)) % 23)]
    if not SETUP["plain"]:
        instrument_imports()
        chance.install()
    warnings.showwarning = lambda message, category, filename, *_, **__: print(
        f"{category.__name__}{'' if filename.startswith(ROOT) else ' at the call'}: {message}"
    )
    # What waits for a thread has taken the real clock by now.
    importlib.import_module("queue")
    clock.install()
    describer, problems = Describer(), {}
    found, rerun = None, None
    if "tests" in SETUP:  # That needs unittest, which is slow to import.
        from zzdriver import rerun as reruns

        found, rerun = reruns.load(), reruns.rerun
    for module in [] if rerun else SETUP["modules"] or []:
        try:
            describer.module(module["name"], module["support"])
        except BaseException as error:
            problems[module["path"]] = f"{type(error).__name__}: {error}"
    watch_variables()
    if SETUP["readsVariables"]:
        describer.add("call", "zzdriver.environment:setenv", "", setenv, {"borrowed": True})
    warnings.simplefilter("always")
    warnings.simplefilter("ignore", ResourceWarning)
    answer({"entries": describer.take(), "found": None if SETUP["described"] else found, "problems": problems, "process": os.getpid()})
    del ballast[::2]
    for line in requests:
        request = json.loads(line)
        run, clock.elapsed = Run(describer, request.get("quick")), 0
        limit_passes(10000 if run.quick else 0)
        chance.fix(len(line) if run.quick else None)
        # The code may change which warnings are shown.
        with warnings.catch_warnings():
            take_all(run, request["steps"], rerun)
        run.restore()
        os.dup2(replies, 1)
        os.dup2(replies, 2)


def take_all(run: Run, steps: list[dict[str, Any]], rerun: Callable[[int, dict[str, object]], dict[str, Any]] | None) -> None:
    for index, step in enumerate(steps):
        try:
            if rerun:
                reply = rerun(step["test"]["number"], {a["keyword"]: run.build(a["value"]) for a in step.get("args", ())})
            else:
                reply = run.take(index, step)
            if not reply.get("misuse") and (not run.quick or index == len(steps) - 1):
                reply["saw"] += run.effects(index)
            if "fan" in step and not reply.get("skipped"):
                reply["fan"] = run.fan_out(step)
        except TooLong:
            reply = {"skipped": True, "misuse": True}
        answer(reply)
        if reply.get("misuse"):
            break


main()
