"""Has the project's modules tell of the ways that a call takes through them."""

from __future__ import annotations

import ast
import builtins
import importlib.machinery
import os
import types
from typing import Any

from .wire import ROOT, SETUP

PROBES = {(ROOT + m["path"], f["name"] or "<lambda>", f["line"]): f["probe"] for m in SETUP["modules"] or [] for f in m["functions"]}
hits: dict[int, int] = {}
# How often a step may pass one probe, or 0.
most_passes = 0


class TooLong(BaseException):
    """Ends a step that is not worth waiting for."""


def limit_passes(most: int) -> None:
    global most_passes
    most_passes = most


def take_hits() -> str:
    """Gives those since they were last cleared, as the engine reads them. The code may have caught TooLong."""
    if most_passes and max(hits.values(), default=0) >= most_passes:
        raise TooLong
    return ",".join([str(probe * 8 + (count.bit_length() if count < 64 else 7)) for probe, count in hits.items()])


def probe_of(code: types.CodeType) -> int:
    return int(PROBES.get((code.co_filename, code.co_name, code.co_firstlineno), 0))


def hit(probe: int) -> None:
    hits[probe] = count = hits.get(probe, 0) + 1
    if count == most_passes:
        raise TooLong


class Instrumenter(ast.NodeTransformer):
    """Has a module tell of each function that is entered, and of each way that it takes there."""

    def __init__(self, file: str) -> None:
        self.file, self.function, self.count = file, 0, 0

    def call(self, at: Any, probe: int = 0) -> ast.expr:
        self.count += 1
        number = ast.Constant(probe or (self.function << 26) + (at.lineno << 6) + self.count % 64)
        return ast.Call(ast.Name("__hit__", ast.Load()), [number], [])

    def condition(self, test: ast.expr) -> ast.expr:
        return ast.IfExp(test, ast.UnaryOp(ast.Not(), self.call(test)), self.call(test))

    def visit(self, node: Any) -> Any:
        if isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)):
            return self.enter(node)
        if isinstance(node, (ast.Name, ast.Constant)):
            return node
        self.generic_visit(node)
        if not self.function:
            return node
        if isinstance(node, (ast.If, ast.While, ast.IfExp)):
            node.test = self.condition(node.test)
        elif isinstance(node, ast.comprehension):
            node.ifs = [self.condition(test) for test in node.ifs]
        elif isinstance(node, (ast.For, ast.AsyncFor, ast.ExceptHandler)) or type(node).__name__ == "match_case":
            node.body.insert(0, ast.Expr(self.call(node.body[0])))
        elif isinstance(node, ast.BoolOp):
            for i in range(len(node.values) - 1, 0, -1):
                call = self.call(node.values[i])
                node.values.insert(i, call if isinstance(node.op, ast.Or) else ast.UnaryOp(ast.Not(), call))
        return node

    def enter(self, node: Any) -> Any:
        line = min(part.lineno for part in [node, *getattr(node, "decorator_list", ())])
        outer, self.function = self.function, PROBES.get((self.file, getattr(node, "name", "<lambda>"), line), 0)
        if self.function and isinstance(node, ast.Lambda):
            node.body = ast.BoolOp(ast.Or(), [self.call(node, self.function), self.visit(node.body)])
        elif self.function:
            node.body = [self.visit(statement) for statement in node.body]
            node.body.insert(ast.get_docstring(node, clean=False) is not None, ast.Expr(self.call(node, self.function)))
        self.function = outer
        return node


def instrument_imports() -> None:
    loader: Any = importlib.machinery.SourceFileLoader
    files, get_code = {file for file, _, _ in PROBES}, loader.get_code

    def with_probes(self: Any, name: str) -> Any:
        file = os.path.normpath(self.path)
        if file not in files:
            return get_code(self, name)
        tree = Instrumenter(file).visit(ast.parse(self.get_data(file), file))
        return compile(ast.fix_missing_locations(tree), file, "exec", dont_inherit=True)

    vars(builtins)["__hit__"], loader.get_code = hit, with_probes
