"""Small edits to a student's function, which show whether it is one slip away from being right.

An edit replaces an expression of the source by a template, in which `{}` is that expression.
No edit knows the answer, so a function that is blank, trivial or really wrong stays wrong.
The module's functions run beside the student's code, through `pcalab.checks.through`.
"""

import ast
import builtins
import inspect
import linecache
from collections import defaultdict
from collections.abc import Collection, Iterator
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field, replace
from functools import lru_cache, partial
from importlib import import_module
from itertools import permutations, product
from types import CodeType, FunctionType, SimpleNamespace
from typing import Any

import numpy as np
import pandas as pd

from pcalab.checks.functions import Arguments, through
from pcalab.exercises.scope import globals_read

Edits = dict[Any, str]
"""Templates by node. Between processes, a node is known by its function's number and its own."""
Repair = tuple[str, str, Edits]
"""The code of the slip's diagnosis (if it has its own), the text at fault, and the edits."""

_MOST_TURNS = 10_000  # an edit may keep a `while` loop from ending
_TURNED = "_repair.np.transpose({})"
_STYLES = {"figsize", "s", "alpha", "fontsize", "dpi", "linewidth", "elev", "azim", "labelpad"}
_CALLS = {  # how a call to each function may have been meant
    **dict.fromkeys(["mean", "std", "var", "sum", "norm", "delete"], "_repair.partial({}, axis=0)"),
    **dict.fromkeys(["cov", "corrcoef"], "_repair.partial({}, rowvar=False)"),
    **dict.fromkeys(["eigh", "eigsh"], "lambda *a, **k: [r[..., ::-1] for r in {}(*a, **k)]"),
    "svd": "lambda table, *a, **k: {}(table.T, *a, **k)",
    "len": "lambda items: {}(items) - 1",
}


@dataclass
class Repaired:
    """A student's function or class, as it would be with `edits` and with `stand_ins` for names."""

    answer: Any
    stand_ins: dict[str, Any] = field(default_factory=dict)
    edits: Edits = field(default_factory=dict)
    arguments: Arguments = ()
    """Those of its latest trial."""

    def __call__(self, *arguments: Any) -> Any:
        return self.through("operator", "call")(*arguments)

    def through(self, module: str, driver: str) -> Any:
        """See `pcalab.checks.through`."""

        def tried(*arguments: Any) -> Any:
            self.arguments = arguments
            return through(run, self.answer)(self.stand_ins, self.edits, module, driver, *arguments)

        return tried

    def repairs(self, within: Collection[str] = ()) -> Iterator[tuple[str, str, "Repaired"]]:
        """Each further repair, anywhere or else only `within` the notebook's functions so named."""
        with suppress(Exception):  # the student's process may have gone
            found = through(propose, self.answer)([*self.stand_ins], [*within], *self.arguments)
            for code, text, edits in found:
                yield str(code), str(text), replace(self, edits=self.edits | edits)


def names_read(answer: Any) -> dict[str, Any]:
    """The functions that the answer may call, by name. A name that is not defined has `...`."""
    read = {
        name: function.__globals__.get(name, ...)
        for function in _functions(answer)
        for name in globals_read(function.__code__)
    }
    return {name: value for name, value in read.items() if value is ... or _members(value)}


def run(answer: Any, stand_ins: Any, edits: Edits, module: str, driver: str, *given: Any) -> Any:
    """The result of `driver(answer, *given)` while the edits and the stand-ins are in place."""
    functions = _functions(answer, stand_ins)
    names = functions[0].__globals__ if functions else {}
    tools = SimpleNamespace(np=np, partial=partial, given=given, turns=iter(range(1, _MOST_TURNS)))
    with ExitStack() as stack:
        for name, value in {**stand_ins, "_repair": tools}.items():
            undo = (names.__setitem__, name, names[name]) if name in names else (names.pop, name)
            stack.callback(*undo)
            names[name] = value
        for place, function in enumerate(functions if edits else ()):
            own = tuple((node, text) for (at, node), text in edits.items() if at == place)
            stack.callback(setattr, function, "__code__", code := function.__code__)
            function.__code__ = _edited(code, code.co_filename, own)
        return getattr(import_module(module), driver)(answer, *given)


def propose(answer: Any, replaced: list[str], within: list[str], *given: Any) -> list[Repair]:
    """The repairs to try on a function that has failed on the arguments `given`."""
    functions = _functions(answer, replaced)
    names = functions[0].__globals__
    chosen = [each for name in within for each in _functions(names.get(name))] or functions
    places = {
        node: (place, number)
        for place, function in enumerate(functions)
        if function in chosen and (tree := _tree(function.__code__))
        for number, node in enumerate(ast.walk(tree))
    }
    read = {name for each in chosen for name in globals_read(each.__code__)} - vars(builtins).keys()
    data = {n: v for n in read if not callable(v := names.get(n, 0)) and not inspect.ismodule(v)}
    scalars = [f"_repair.given[{at}]" for at, each in enumerate(given) if np.isscalar(each)]
    found = list(_following(places, data, scalars, list(_sizes(given))))
    found += [(code, "", edit) for node in places for code, edit in _local(node, scalars)]
    has_k = any(isinstance(node, ast.arg) and node.arg == "k" for node in places)
    return [
        (code if has_k or code != "k-fixed" else "", text, {places[n]: edit[n] for n in edit})
        for code, text, edit in sorted(found, key=lambda repair: not repair[0])
    ]


def _following(
    nodes: Collection[Any], data: dict[str, Any], scalars: list[str], sizes: list[str]
) -> Iterator[Repair]:
    """Repairs that make a typed-in number, or a variable of the notebook, follow an argument."""
    styles = [n for n in nodes if isinstance(n, ast.keyword) and n.arg in _STYLES]
    ignored = {each for node in styles for each in ast.walk(node)}
    uses: dict[Any, list[Any]] = defaultdict(list)
    for node in nodes:
        match node:
            case ast.BinOp(_, ast.Pow(), exponent):
                ignored.add(exponent)
            case ast.Name(name, ast.Load()) if name in data:
                uses[name].append(node)
            case ast.Constant(int() | float() as n) if n not in (0, 1) and node not in ignored:
                uses[n].append(node)
    parameters = sorted({node.arg for node in nodes if isinstance(node, ast.arg)} - {"self"})
    numbers = [text for text in uses if np.isscalar(data.get(text, 0))]
    codes = {text: "notebook-variable" if text in data else "typed-in" for text in uses}
    for option, (text, everywhere) in product(parameters + scalars + sizes, uses.items()):
        if text in (data if option in parameters else numbers):
            is_k = option in scalars and "k" in parameters and text not in data
            for group in [everywhere, *([each] for each in everywhere if is_k and everywhere[1:])]:
                yield "k-fixed" if is_k else codes[text], str(text), dict.fromkeys(group, option)
    large = [text for text in numbers if text in data or text > 4]
    for rows, columns in permutations(large if sizes[2:] else [], 2):  # a whole shape is one slip
        edit = dict.fromkeys(uses[rows], sizes[0]) | dict.fromkeys(uses[columns], sizes[2])
        yield codes[rows], str(rows), edit


def _sizes(given: Arguments) -> Iterator[str]:
    """The lengths of the arguments, each also less one, and the number of distinct labels."""
    for at, argument in enumerate(given):
        if isinstance(argument, np.ndarray | pd.DataFrame):
            for axis in range(argument.ndim):
                yield from (f"_repair.given[{at}].shape[{axis}] - {less}" for less in (0, 1))
            if argument.ndim == 1 and argument.dtype.kind != "f":
                yield f"len(set(_repair.given[{at}]))"


def _local(node: ast.AST, scalars: list[str]) -> Iterator[tuple[str, Edits]]:
    """Repairs at one place: of an order, an orientation, an axis, a count or a centring."""
    match node:
        case ast.Return(ast.expr() as value) | ast.Assign([ast.Attribute()], value):
            results = value.elts if isinstance(value, ast.Tuple) else [value]
            yield "", {value: "tuple({})[::-1]"}
            yield from (("", {each: _TURNED}) for each in results)
            for k in scalars[:1]:
                yield "k-fixed", dict.fromkeys(results, f"_repair.np.asarray({{}})[..., :{k}]")
        case ast.Name("k", ast.Load()) | ast.Attribute(_, "k", ast.Load()):
            yield from (("k-fixed", {node: f"{{}} {sign} 1"}) for sign in "+-")
        case ast.Constant(0 | 1):
            yield from (("", {node: text}) for text in ["1 - {}", *scalars])
        case ast.BinOp(left, ast.MatMult(), right):
            for operands in ([left], [right], [left, right]):
                yield "", dict.fromkeys(operands, _TURNED)
        case ast.Subscript(value, ast.Slice() | ast.Tuple() | ast.Name(), ast.Load()):
            yield "", {value: _TURNED, node: _TURNED}
        case ast.Call(ast.Name(called) | ast.Attribute(_, called)) if called in _CALLS:
            yield "", {node.func: _CALLS[called]}
            for k in scalars if called == "eigsh" else ():
                yield "k-fixed", {node.func: f"_repair.partial({{}}, k={k})"}
        case ast.FunctionDef(args=signature) | ast.Lambda(signature):
            tables = {each.arg for each in signature.args} - {"self", "k"}
            for each in ast.walk(node):
                match each:
                    case ast.Name(name, ast.Load()) if name in tables:
                        yield "", {each: "{} - _repair.given[0].mean(axis=0)"}


def _members(value: Any) -> list[FunctionType]:
    """A function of the notebook, or a class's methods. scikit-learn wraps some of those."""
    members = vars(value).values() if isinstance(value, type) else [value]
    functions = [inspect.unwrap(each) for each in members if inspect.isfunction(each)]
    return [f for f in functions if getattr(f, "__module__", None) in ("__main__", None)]


def _functions(answer: Any, replaced: Collection[str] = ()) -> list[FunctionType]:
    """The answer's own functions, and then those of the notebook that they may call."""
    found = _members(answer)
    for function in found:
        for name in globals_read(function.__code__):
            called = [] if name in replaced else _members(function.__globals__.get(name))
            found += [each for each in called if each not in found]
    return found


def _tree(code: CodeType) -> Any:
    """A function's definition, if the text of its cell is known and it stands on its own."""
    with suppress(SyntaxError):
        for node in ast.walk(ast.parse("".join(linecache.getlines(code.co_filename)))):
            if isinstance(node, ast.FunctionDef | ast.Lambda) and not code.co_freevars:
                start = getattr(node, "name", "<lambda>"), node.lineno
                if start == (code.co_name, code.co_firstlineno):
                    return node
    return None


@lru_cache
def _edited(code: CodeType, file: str, edits: tuple[tuple[int, str], ...]) -> CodeType:
    """The edited code. Its lines keep their numbers, for the sake of error messages."""
    if not (tree := _tree(code)):
        return code
    nodes = list(ast.walk(tree))
    templates: Edits = {nodes[number]: text for number, text in edits}
    for test in (node.test for node in nodes if isinstance(node, ast.While)):
        templates[test] = f"next(_repair.turns) and ({templates.get(test, '{}')})"

    class Editor(ast.NodeTransformer):
        def visit(self, node: Any) -> Any:
            if self.generic_visit(node) not in templates:
                return node
            new = ast.parse(templates[node].format(f"({ast.unparse(node)})"), mode="eval").body
            for each in ast.walk(new):
                ast.copy_location(each, node)
            return new

    statement = Editor().visit(tree)
    if isinstance(tree, ast.Lambda):
        statement = ast.copy_location(ast.Expr(statement), tree)
    made = compile(ast.Module([statement], []), file, "exec").co_consts
    return [each for each in made if isinstance(each, CodeType)][-1]
