"""Which lesson cells can be left out of a run without changing it.

A cell is left out only if its author tagged it `lesson-only`, the student did not change it, it
left no trace but its own names when the solutions ran, and no later code can read those names.
"""

import ast
import re
from functools import lru_cache
from typing import NamedTuple

from pcalab_instructor.course.variables import names_of, statements, words_in
from pcalab_instructor.grading.repair import Step
from pcalab_instructor.sandbox.session import CellRun

# Code that uses one of these can reach a value without naming it.
INTROSPECTION = {"globals", "locals", "vars", "dir", "eval", "exec", "__main__", "_", "Out", "In"}
DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef, ast.Lambda, ast.GeneratorExp)


class Usage(NamedTuple):
    reads: set[str]  # before the cell binds them, in its strings and magics too
    binds: set[str]  # whenever the cell runs to its end
    touches: set[str]  # may bind or delete
    deferred: set[str]  # read by its functions, whenever those are called
    functions: set[str]


def is_lesson(step: Step) -> bool:
    return "lesson-only" in step.cell.tags and not step.own and not step.cell.role


def to_skip(steps: list[Step], inert: list[int], tested: dict[Step, set[str]]) -> set[Step]:
    """`tested` holds the names that each test reads."""
    lessons = [usage(step.cell.source) for step in steps if is_lesson(step)]
    steps = [step for step in steps if not step.own or _may_matter(step.cell.source, lessons)]
    own = [usage(step.cell.source) for step in steps if step.own]
    if any(each.reads & INTROSPECTION for each in own):
        return set()
    functions = {name for each in own for name in each.functions}
    always = {name for s in steps if s not in tested for name in usage(s.cell.source).deferred}
    skipped, wanted = set(), set[str]()
    for step in reversed(steps):
        if step in tested:
            wanted |= tested[step]
            continue
        uses = usage(step.cell.source)
        needed = uses.touches & (wanted | always) or uses.reads & functions
        if is_lesson(step) and step.place in inert and not needed:
            skipped.add(step)
        else:
            wanted = (wanted - uses.binds) | uses.reads
    return skipped


def _may_matter(source: str, lessons: list[Usage]) -> bool:
    """Most of a student's cells need not be parsed, because their words rule that out."""
    words = words_in(source)
    defines = words & {"def", "class", "lambda", "for"}
    return bool(words & INTROSPECTION) or any(
        words & each.touches or (defines and words & each.reads) for each in lessons
    )


def to_restore(steps: list[Step], skipped: set[Step], runs: dict[Step, CellRun]) -> set[Step]:
    """The skipped cells above an error that leaving them out could have caused."""
    restored, above = set[Step](), set[Step]()
    for step in steps:
        if step in skipped:
            above.add(step)
        elif (ran := runs[step]).error == "NameError" and ran.undefined:
            if any(ran.undefined in usage(each.cell.source).touches for each in above):
                restored |= above
        elif ran.error not in ("", "NotImplementedError", "SyntaxError") and not ran.obstacle:
            restored |= above
    return restored


@lru_cache(maxsize=1024)
def only_checks(source: str) -> bool:
    """Whether a cell binds nothing and calls only `checks`, which leaves plain data as it was."""
    nodes = [node for each in statements(source) for node in ast.walk(each)]
    calls = [ast.unparse(node.func) for node in nodes if isinstance(node, ast.Call)]
    binds = any(isinstance(n, ast.stmt | ast.NamedExpr) and type(n) is not ast.Expr for n in nodes)
    return not binds and all(re.fullmatch(r"checks\.\w+|len", name) for name in calls)


@lru_cache(maxsize=1024)
def usage(source: str) -> Usage:
    found = Usage(set(), set(), set(), set(), set())
    for statement in statements(source):
        read, bound = names_of(statement)
        nodes = list(ast.walk(statement))
        idle = {n.value for n in nodes if isinstance(n, ast.Expr)}  # a docstring, if it is text
        constants = [n.value for n in nodes if isinstance(n, ast.Constant) and n not in idle]
        texts = [each for each in constants if isinstance(each, str)]
        targets: list[ast.expr] = [n.target for n in nodes if isinstance(n, ast.AugAssign)]
        targets += [each for n in nodes if isinstance(n, ast.Delete) for each in n.targets]
        changed = {each.id for each in targets if isinstance(each, ast.Name)}
        changed.update(name for n in nodes if isinstance(n, ast.Global) for name in n.names)
        quoted = words_in(" ".join(texts))
        if "get_ipython" in read:  # a magic, whose argument is code
            changed |= quoted
        found.reads.update((read | (quoted - INTROSPECTION)) - found.binds)
        found.touches.update(bound | changed)
        if any(isinstance(node, DEFINITIONS) for node in nodes):
            found.deferred.update(read)
            found.functions.update(bound)
        if isinstance(statement, ast.Assign | ast.Import | ast.ImportFrom | ast.FunctionDef):
            found.binds.update(bound)
        elif isinstance(statement, ast.Delete):
            found.reads.update(changed)
    return found
