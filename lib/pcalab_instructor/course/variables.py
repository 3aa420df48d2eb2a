"""Which names a cell's code binds, and which it needs from earlier cells."""

import ast
import re
import symtable
import threading
import warnings
from functools import lru_cache
from typing import NamedTuple

UNPARSABLE = (SyntaxError, ValueError, RecursionError, MemoryError)
SCOPES = (ast.Lambda, ast.comprehension)
_PARSING = threading.Lock()  # two threads in ast.parse can make CPython 3.11 raise SystemError


class Names(NamedTuple):
    bound: set[str]
    read: set[str]
    free: set[str]  # read before the cell binds them


def parse(source: str) -> ast.Module:
    """The cell as IPython runs it, with its magics and shell lines turned into calls."""
    with _PARSING, warnings.catch_warnings(action="ignore"):
        try:
            return ast.parse(source)
        except SyntaxError:
            from IPython.core.inputtransformer2 import TransformerManager  # a slow import

            return ast.parse(TransformerManager().transform_cell(source))


def statements(source: str) -> list[ast.stmt]:
    """The top-level statements of a cell. Code that cannot run has none."""
    try:
        return parse(source).body
    except UNPARSABLE:
        return []


def words_in(source: str) -> set[str]:
    """Whatever could be a name, in strings, magics and comments too."""
    return set(re.findall(r"\w+", source))


@lru_cache(maxsize=256)
def names_in(source: str) -> Names:
    names = Names(set(), set(), set())
    for statement in statements(source):
        read, bound = names_of(statement)
        own = bound if hasattr(statement, "body") else set()  # a loop reads the names that it sets
        names.read.update(read)
        names.free.update(read - names.bound - own)
        names.bound.update(bound)
    return names


def names_of(statement: ast.stmt) -> tuple[set[str], set[str]]:
    """The global names that a statement reads, in its functions too, and those that it binds."""
    if isinstance(statement, ast.Import | ast.ImportFrom):  # the commonest, and quick to tell
        return set(), {each.asname or each.name.partition(".")[0] for each in statement.names}
    nodes = list(ast.walk(statement))
    if isinstance(statement, ast.Assign | ast.Expr) and not any(type(n) in SCOPES for n in nodes):
        names = [n for n in nodes if isinstance(n, ast.Name)]  # with one scope, all are global
        stored = {n.id for n in names if isinstance(n.ctx, ast.Store)}
        return {n.id for n in names if isinstance(n.ctx, ast.Load)}, stored
    try:
        top = symtable.symtable(ast.unparse(statement), "cell", "exec")
    except UNPARSABLE:
        return set(), set()
    bound = {s.get_name() for s in top.get_symbols() if s.is_assigned() or s.is_imported()}
    # From Python 3.12, the table lists a comprehension's own variables among those around it.
    own = {n for c in nodes if isinstance(c, ast.comprehension) for n in ast.walk(c.target)}
    stores = [n for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)]
    bound -= {n.id for n in stores if n in own} - {n.id for n in stores if n not in own}
    changed = [node.target for node in nodes if isinstance(node, ast.AugAssign)]
    updated = bound & {target.id for target in changed if isinstance(target, ast.Name)}
    return updated | _globals(top), bound - updated


def _globals(scope: symtable.SymbolTable) -> set[str]:
    own = {s.get_name() for s in scope.get_symbols() if s.is_referenced() and s.is_global()}
    return own.union(*map(_globals, scope.get_children()))
