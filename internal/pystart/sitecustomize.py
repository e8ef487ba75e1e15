"""Runs the hook beside this file, then the sitecustomize that this one hides."""

import os
import sys

_HERE = os.path.dirname(os.path.abspath(__file__))
_PACKAGE = "continuous_refactoring_probe"


def _run(path: str, names: "dict[str, object]") -> None:
    with open(os.path.join(_HERE, path), "rb") as file:
        # A name in angle brackets keeps it out of the team's coverage.
        exec(compile(file.read(), "<continuous-refactoring>", "exec"), names)


class _Parts:
    """Imports the modules of a hook's own package, which is beside it too."""

    def find_spec(self, name: str, *_: object) -> object:
        if not name.startswith(_PACKAGE):
            return None
        return type(__spec__)(name, self, is_package="." not in name)  # type: ignore[arg-type]

    def create_module(self, _: object) -> None:
        pass

    def exec_module(self, module: object) -> None:
        name = vars(module)["__name__"]
        _run(name.replace(".", "/") + (".py" if "." in name else "/__init__.py"), vars(module))


def _start() -> None:
    sys.path[:] = [entry for entry in sys.path if entry != _HERE]
    parts = _Parts()
    sys.meta_path.append(parts)  # type: ignore[arg-type]
    try:
        _run("continuous-refactoring-hook.py", {"__name__": "continuous_refactoring_hook"})
    except Exception:  # A hook must never be why a command fails.
        pass
    finally:
        sys.meta_path.remove(parts)  # type: ignore[arg-type]
        # Libraries that fake the clock or the files patch every module that they find.
        for name in [name for name in sys.modules if name.startswith(_PACKAGE)]:
            del sys.modules[name]
    this = sys.modules.pop("sitecustomize")
    try:
        __import__("sitecustomize")
    except ImportError:
        sys.modules["sitecustomize"] = this


_start()
