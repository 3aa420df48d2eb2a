"""Which names a cell's code binds, and which it needs from earlier cells."""

import ast
import re
import warnings
from functools import lru_cache
from typing import NamedTuple

MAGIC = re.compile(r"^([ \t]*)(?:%%.*|%timeit .*|%time |%[a-z].*|![^=].*)", re.MULTILINE)


class Names(NamedTuple):
    bound: frozenset[str]
    free: frozenset[str]


def parse(source: str) -> ast.Module:
    """The cell as plain Python, without IPython's magics and shell lines."""
    with warnings.catch_warnings(action="ignore"):
        try:
            return ast.parse(source)
        except SyntaxError:
            return ast.parse(MAGIC.sub(r"\1pass;", source))


@lru_cache(maxsize=256)
def names_in(source: str) -> Names:
    """Errs towards calling a name free. Code that cannot run has no names."""
    try:
        statements = parse(source).body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        statements = []
    bound: set[str] = set()
    free: set[str] = set()
    for statement in statements:
        loaded, stored = _names(statement)
        compound = hasattr(statement, "body")  # a loop or a function reads the names that it sets
        free |= loaded - bound - (stored if compound else set())
        bound |= {statement.name} if isinstance(statement, ast.FunctionDef) else stored
    return Names(frozenset(bound), frozenset(free))


def _names(statement: ast.stmt) -> tuple[set[str], set[str]]:
    loaded, stored, updated = set(), set(), set()
    for node in ast.walk(statement):
        match node:
            case ast.Name(id=name, ctx=ast.Load()):
                loaded.add(name)
            case ast.AugAssign(target=ast.Name(id=name)):
                updated.add(name)
            case ast.Name(id=name) | ast.FunctionDef(name=name) | ast.ClassDef(name=name):
                stored.add(name)
            case ast.alias(name=name, asname=alias):
                stored.add(alias or name.partition(".")[0])
    return loaded | updated, stored - updated
