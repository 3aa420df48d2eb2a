"""Noticing ready-made PCA in an answer that the student was asked to write."""

import ast
import re
import sys
from contextlib import suppress
from importlib import import_module
from types import FrameType
from typing import Any

from pcalab.checks.functions import through

SOURCES = {
    "`pcalab.pca`": ["pcalab.pca", "pcalab.decomposition", "pcalab.explore"],
    "the checks' own PCA": ["pcalab.checks.Given", "pcalab.checks.given"],
    "scikit-learn's PCA": ["sklearn.decomposition"],
    "prince's PCA": ["prince"],
    "statsmodels' PCA": ["statsmodels.multivariate.pca", "statsmodels.api.PCA"],
}
"""Each ready-made PCA, with the dotted names by which a notebook reaches it."""
_WORK = {"pca", "spectrum_of", "fit", "fit_transform", "partial_fit", "_compute_eig"}
"""The functions of those packages that do the work. Importing a package calls none of them."""
_WORDS = {name.rpartition(".")[2] for names in SOURCES.values() for name in names}
_MENTION = re.compile(rf"\b(?:{'|'.join(sorted(_WORDS))})\b")


class Watched:
    """A student's function or class. `used` names the ready-made PCA that a call has reached."""

    def __init__(self, answer: Any) -> None:
        self.answer, self.used = answer, ""

    def __call__(self, *arguments: Any) -> Any:
        return self.through("operator", "call")(*arguments)

    def through(self, module: str, name: str) -> Any:
        """See `pcalab.checks.through`."""

        def watched(*arguments: Any) -> Any:
            result, used = through(watch, self.answer)(module, name, *arguments)
            self.used = self.used or (used if used in [*SOURCES] else "")
            return result

        return watched


def watch(answer: Any, module: str, name: str, *arguments: Any) -> tuple[Any, str]:
    """The result of `name(answer, *arguments)`, and the ready-made PCA that it called, if any."""
    driver, before, used = getattr(import_module(module), name), sys.getprofile(), []

    def notice(frame: FrameType, event: str, _: object) -> None:
        if event == "call" and frame.f_code.co_name in _WORK:
            used.append(_source(str(frame.f_globals.get("__name__"))))

    sys.setprofile(notice)
    try:
        return driver(answer, *arguments), next(filter(None, used), "")
    finally:
        sys.setprofile(before)


def origins(cells: list[str]) -> dict[str, str]:
    """For each name whose latest value was made from a ready-made PCA, the label of that PCA.

    A value that is only compared with one is not made from it.
    """
    if not any(map(_MENTION.search, cells)):
        return {}
    from IPython.core.inputtransformer2 import TransformerManager

    meanings = {"pcalab": "pcalab", "checks": "pcalab.checks"}
    for cell in cells:
        with suppress(SyntaxError, ValueError, RecursionError):  # such a cell has defined nothing
            _follow(ast.parse(TransformerManager().transform_cell(cell)), meanings)
    return {name: label for name, dotted in meanings.items() if (label := _source(dotted))}


def _follow(node: ast.AST, meanings: dict[str, str]) -> None:
    """For each name that `node` sets, note what it imports, or the PCA that it is made from."""
    match node:
        case ast.Import(aliases):
            meanings |= {each.asname or each.name: each.name for each in aliases}
        case ast.ImportFrom(module, [ast.alias("*")]):
            meanings |= {name: f"{module}.{name}" for name in ("PCA", "pca")}
        case ast.ImportFrom(module, aliases):
            meanings |= {each.asname or each.name: f"{module}.{each.name}" for each in aliases}
        case ast.FunctionDef(name) | ast.ClassDef(name):
            for each in ast.walk(node):
                if isinstance(each, ast.Import | ast.ImportFrom):
                    _follow(each, meanings)
            meanings[name] = _made_from(node, meanings)
        case ast.Assign([ast.Tuple(targets)], ast.Tuple(values)) if len(targets) == len(values):
            for target, value in zip(targets, values, strict=True):
                _set(target, value, meanings)
        case ast.Assign(targets, value):
            for target in targets:
                _set(target, value, meanings)
        case ast.AnnAssign(target, _, ast.expr() as value):
            _set(target, value, meanings)
        case ast.AugAssign(target) | ast.Call(
            ast.Attribute(target, "append" | "extend" | "insert")
        ):
            _set(target, node, meanings)
        case _:
            if isinstance(node, ast.For):
                _set(node.target, node.iter, meanings)
            for child in ast.iter_child_nodes(node):
                _follow(child, meanings)


def _set(target: ast.AST, value: ast.AST, meanings: dict[str, str]) -> None:
    match target:
        case ast.Name(name):
            meanings[name] = _made_from(value, meanings)
        case ast.Tuple(parts) | ast.List(parts):
            for part in parts:
                _set(part, value, meanings)
        case ast.Subscript(whole) | ast.Attribute(whole) if _made_from(value, meanings):
            _set(whole, value, meanings)


def _made_from(code: ast.AST, meanings: dict[str, str]) -> str:
    """The dotted name of the first ready-made PCA that `code` reads, or nothing."""
    for node in ast.walk(code):
        if isinstance(node, ast.Name | ast.Attribute):
            first, dot, rest = ast.unparse(node).partition(".")
            if _source(dotted := meanings.get(first, first) + dot + rest):
                return dotted
    return ""


def _source(dotted: str) -> str:
    """The key in `SOURCES` of the ready-made PCA that a dotted name lies within, or nothing."""
    within = (
        key for key, names in SOURCES.items() for n in names if f"{dotted}.".startswith(f"{n}.")
    )
    return next(within, "")
