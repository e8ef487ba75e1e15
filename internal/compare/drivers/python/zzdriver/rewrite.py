"""Rewrites the project's tests, so that they take other constants and tell what they get."""

from __future__ import annotations

import ast
import functools
import re
from typing import Any

from .describe import constant
from .wire import ROOT

# What no caller has or does: a test that needs one of these says nothing of behaviour.
NO_CALLERS = re.compile(
    r"_[a-zA-Z]\w*|__(class|dict|name|qualname|module|code|wrapped|slots|doc)__|"
    r"mock|mocker|\w*Mock|patch|monkeypatch|inspect|sys|gc|weakref|threading|subprocess|vars|dir|[gs]etattr|id|hash|pickle|timeit"
)
# The names that the project keeps to itself.
private_names: set[str] = set()
# The engine knows inputs and spots by their places in these.
inputs: list[dict[str, object]] = []
spots: list[dict[str, object]] = []


def add_input(line: int, code: str, value: object) -> int:
    """Takes a constant, or None for a statement."""
    inputs.append({"line": line, "code": code, "value": None if value is None else encoded(value)})
    return len(inputs) - 1


def encoded(value: object) -> dict[str, str] | None:
    if type(value) is bytes:
        return {"kind": "bytes", "text": "".join(chr(b + 0xF700 * (b > 127)) for b in value)}
    return constant(value)


def is_input(value: object) -> bool:
    if isinstance(value, (str, bytes)):
        return type(value) in (str, bytes) and len(value) < 3000 and ROOT[:-1] not in str(value)
    return type(value) in (bool, int, float) and abs(value) < 1e18  # type: ignore[arg-type]


def is_no_callers(function: ast.AST) -> bool:
    for node in ast.walk(function):
        name = getattr(node, "attr", getattr(node, "id", ""))
        is_own = isinstance(node, ast.Attribute) and getattr(node.value, "id", "") == "self" and name.startswith("_")
        if name in private_names or (not is_own and NO_CALLERS.fullmatch(name)):
            return True
    return False


def call(name: str, *args: Any) -> ast.Call:
    return ast.Call(ast.Name(name, ast.Load()), [arg if isinstance(arg, ast.expr) else ast.Constant(arg) for arg in args], [])


class Rewriter(ast.NodeTransformer):
    """Leaves what is outside functions as it is, since that runs only once."""

    def __init__(self, source: str) -> None:
        self.lines, self.depth = source.encode().split(b"\n"), 0

    def code_of(self, node: Any) -> str:
        line: bytes = self.lines[node.lineno - 1]
        code = line[node.col_offset : node.end_col_offset] if node.end_lineno == node.lineno else line[node.col_offset :] + b"..."
        return code[:120].decode(errors="ignore")

    def looked_at(self, node: Any) -> Any:
        if isinstance(node, (ast.Constant, ast.Starred)):
            return node
        is_call = isinstance(node, ast.Call)
        spots.append({"line": node.lineno, "code": self.code_of(node), "isCall": is_call})
        return call("__look__", len(spots) - 1, self.rewritten_call(node) if is_call else self.visit(node))

    def rewritten_call(self, node: ast.Call) -> ast.AST:
        if getattr(node.func, "attr", getattr(node.func, "id", "")).startswith("assert"):
            node.args = [self.looked_at(arg) for arg in node.args]
            return node
        return self.generic_visit(node)

    def visit_FunctionDef(self, node: Any) -> Any:
        if not self.depth and is_no_callers(node):
            node.body = [ast.Expr(call("__unfit__")), *node.body]
            return node
        if self.depth:
            node.decorator_list = [self.visit(decorator) for decorator in node.decorator_list]
        self.depth += 1
        node.body = [self.visit(statement) for statement in node.body]
        self.depth -= 1
        return node

    visit_AsyncFunctionDef = visit_FunctionDef

    def visit_Constant(self, node: ast.Constant) -> ast.AST:
        if not self.depth or not is_input(node.value):
            return node
        return call("__input__", add_input(node.lineno, self.code_of(node), node.value), node)

    def visit_Call(self, node: ast.Call) -> Any:
        # super() must stand in the method itself, and what type() gives may be private.
        is_seen = self.depth and getattr(node.func, "id", "") not in ("super", "type")
        return self.looked_at(node) if is_seen else self.generic_visit(node)

    def visit_Assert(self, node: ast.Assert) -> ast.AST:
        if not self.depth:
            return node
        sides = [node.test.left, *node.test.comparators] if isinstance(node.test, ast.Compare) else [node.test]
        if isinstance(node.test, ast.Compare) and isinstance(node.test.ops[0], (ast.In, ast.NotIn, ast.Is, ast.IsNot)):
            sides = [node.test]
        return ast.Expr(ast.Tuple([self.looked_at(side) for side in sides], ast.Load()))

    def visit_Expr(self, node: ast.Expr) -> ast.AST:
        if not isinstance(node.value, ast.Call):
            return node if isinstance(node.value, ast.Constant) else self.generic_visit(node)
        is_step = self.depth and not self.code_of(node).startswith(("self.assert", "assert", "print", "super"))
        number = add_input(node.lineno, "", None) if is_step else None
        self.generic_visit(node)
        times = call("range", call("__input__", number, 1))
        return ast.For(ast.Name("__turn__", ast.Store()), times, [node], [], type_comment=None) if is_step else node

    def visit_ExceptHandler(self, node: ast.ExceptHandler) -> ast.AST:
        self.generic_visit(node)
        if self.depth and node.name:
            node.body.insert(0, ast.Expr(call("__caught__", ast.Name(node.name, ast.Load()))))
        return node

    def visit_AnnAssign(self, node: ast.AnnAssign) -> ast.AST:
        node.value = node.value and self.visit(node.value)
        return node

    def keep(self, node: ast.AST) -> ast.AST:
        return node

    visit_JoinedStr = visit_Match = visit_arguments = keep


@functools.lru_cache(maxsize=None)
def rewritten(source: str, file: str) -> Any:
    """Gives the same inputs and spots to a file that is loaded again."""
    tree = Rewriter(source).visit(ast.parse(source, file))
    return compile(ast.fix_missing_locations(tree), file, "exec", dont_inherit=True)
