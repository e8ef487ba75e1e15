"""Describes what can be called in some modules, and then runs the programs that it reads."""

from __future__ import annotations

import importlib
import json
import os
import sys
import warnings

from zzdriver.builtin import pretend_modes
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
    warnings.showwarning = lambda message, category, filename, *_, **__: print(
        f"{category.__name__}{'' if filename.startswith(ROOT) else ' at the call'}: {message}"
    )
    # What waits for a thread has taken the real clock by now.
    importlib.import_module("queue")
    clock.install()
    describer, problems = Describer(), {}
    for module in SETUP["modules"] or []:
        try:
            describer.module(module["name"], module["support"])
        except BaseException as error:
            problems[module["path"]] = f"{type(error).__name__}: {error}"
    watch_variables()
    if SETUP["readsVariables"]:
        describer.add("call", "zzdriver.environment:setenv", "", setenv, {"borrowed": True})
    warnings.simplefilter("always")
    warnings.simplefilter("ignore", ResourceWarning)
    answer({"entries": describer.take(), "problems": problems, "process": os.getpid()})
    del ballast[::2]
    for request in map(json.loads, requests):
        run, clock.elapsed = Run(describer, request.get("quick")), 0
        limit_passes(10000 if run.quick else 0)
        for index, step in enumerate(request["steps"]):
            try:
                reply = run.take(index, step)
                if not reply.get("misuse") and (not run.quick or index == len(request["steps"]) - 1):
                    reply["saw"] += run.effects(index)
            except TooLong:
                reply = {"skipped": True, "misuse": True}
            answer(reply)
            if reply.get("misuse"):
                break
        run.restore()
        os.dup2(replies, 1)
        os.dup2(replies, 2)


main()
