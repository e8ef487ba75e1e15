"""Points editable installs of the user's checkout at the worker's."""

from __future__ import annotations

import os
import sys

USERS = os.environ["CONTINUOUS_REFACTORING_USERS_ROOT"]
OURS = os.environ["CONTINUOUS_REFACTORING_WORKERS_ROOT"]


def moved(path: str) -> str:
    real = os.path.realpath(path)
    if not os.path.isabs(path) or not (real + os.sep).startswith(USERS + os.sep):
        return path
    ours = OURS + real[len(USERS) :]
    return ours if os.path.exists(ours) or os.path.exists(ours + ".py") else path


sys.path[:] = [moved(entry) for entry in sys.path]
# Where a directory on the path would show too much, setuptools installs a finder.
for name, module in list(sys.modules.items()):
    if name.startswith("__editable__"):
        mapping: dict[str, str] = getattr(module, "MAPPING", {})
        mapping.update({package: moved(place) for package, place in mapping.items()})
        namespaces: dict[str, list[str]] = getattr(module, "NAMESPACES", {})
        namespaces.update({package: [moved(p) for p in places] for package, places in namespaces.items()})
