"""Running a student's cells again, in marking, with other values for some of their names.

On hidden data, that shows an answer whose numbers were typed in. With an earlier slip put right,
it shows what a cell would have made if the slip had not stopped it. The cells run in the student's
own process, and a run that fails changes no mark.
"""

import ast
import copy
import operator
import re
import symtable
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from pcalab.check_cells import exercise_in
from pcalab.checks import is_drawing, numbers, picture
from pcalab.checks.marks import Mistake, diagnose
from pcalab.exercises.answers import shape_of
from pcalab.exercises.exercise import Criterion, Exercise, Mistakes
from pcalab.exercises.scope import Scope
from pcalab.outcomes import quietly

Names = dict[str, Any]
_SPOILT = {"undefined", "empty-plot", "shape", "column-count"}
"""What an earlier slip can do to an answer that was rightly written, beyond changing its values."""
_DECIMAL = re.compile(r"(?<![\w.])\d*\.\d+(?:[eE][-+]?\d+)?", re.ASCII)


def follow_through(exercise: Exercise, mistakes: Mistakes, scope: Scope) -> None:
    """Pass each spoilt value that its cells make rightly once the earlier slips are put right."""
    put_right = scope.names.setdefault("__references__", {}).setdefault("put right", {})
    parts, cells = exercise.parts, scope.names.get("In", [])
    for name in (each for each in exercise.answers if not callable(scope.get(each))):
        lost = {n: each.code for n, each in enumerate(mistakes) if each and parts[n].answer == name}
        fixed = {each: value for each, value in put_right.items() if each != name}
        if fixed and _SPOILT & {*lost.values()}:
            made = _again(scope, cells, name, fixed, exercise.uses(scope.provided))
            then = replace(scope, names=scope.names | fixed | made)
            for place in [n for n in lost if made and not _judge(exercise, parts[n], then)]:
                mistakes[place] = None
                del lost[place]
        if {*lost.values()} - {"undefined"} and (rights := scope.references(name)):
            put_right |= {} if callable(rights[0]) else {name: rights[0]}


def refuse_pasted(exercise: Exercise, mistakes: Mistakes, scope: Scope) -> None:
    """Fail the first part of each right answer whose numbers were typed or pasted."""
    for place in map([part.answer for part in exercise.parts].index, exercise.answers):
        with quietly(), suppress(Exception):  # nbgrader gives 0 for a warning or an error
            if not mistakes[place] and _is_pasted(exercise, exercise.parts[place], scope):
                mistakes[place] = diagnose("pasted")


def _is_pasted(exercise: Exercise, part: Criterion, scope: Scope) -> bool:
    """Whether an answer follows numbers in the code, and not the hidden data of a seed."""
    name, cells = part.answer, scope.names.get("In", [])
    answer = _numbers(scope.get(name))
    typed = np.array(_DECIMAL.findall("\n".join(cells)), float).astype(np.float32)
    fractions = answer[answer % 1 != 0]  # a count or a position may rightly be typed
    if 2 * np.isin(fractions, typed).sum() <= len(fractions):
        return False
    random = np.random.default_rng(scope.seed)
    starts = sorted({*scope.kept, *exercise.uses(scope.provided)} - {name})
    hidden = {n: each for n in starts if (each := _varied(scope.get(n), random)) is not None}

    def changes(cells: list[str]) -> bool | None:
        made = _again(scope, cells, name, hidden)
        return not np.array_equal(_numbers(made[name]), answer) if made else None

    trial = replace(scope, names={name: scope.get(name)}, kept={**scope.kept, **hidden})
    if changes(cells) is not False or not _judge(exercise, part, trial):
        return False
    # An answer that is computed from the student's own copy of the data has not changed either.
    doubled = [_DECIMAL.sub(lambda found: _doubled(found[0], answer), cell) for cell in cells]
    return bool(changes(doubled))


def run_cells(cells: list[str], name: str, fixed: Names, asked: list[str]) -> Names:
    """Run afresh the cells that `name` is made from, while each name in `fixed` keeps its value."""
    wanted, statements = {name}, list[ast.stmt]()
    for cell in reversed(cells):
        code = re.sub(r"(?m)^([%!]|get_ipython\(\)).*", "", cell)  # a magic defines nothing
        with suppress(SyntaxError):
            symbols = symtable.symtable(code, "<cell>", "exec").get_symbols()
            made = {each.get_name() for each in symbols if each.is_assigned() or each.is_imported()}
            if made & wanted and not exercise_in(cell):
                statements[:0] = ast.parse(code).body
                wanted |= set(re.findall(r"\w+", code)) - fixed.keys()
    names: Names = {"__name__": "__main__"}
    with quietly():
        for statement in statements:
            names |= copy.deepcopy(fixed)
            exec(compile(ast.Module([statement], []), "<cell>", "exec"), names)
    return {each: names[each] for each in asked if each in names}


def _again(scope: Scope, cells: list[str], name: str, fixed: Names, others: Any = ()) -> Names:
    """The values that `run_cells` gives to `name` and `others`, or nothing if it fails."""
    with suppress(Exception, SystemExit):
        is_trusted = "__points__" in scope.names  # then no student's code may run in this process
        call = scope.names["__in_student_process__"] if is_trusted else operator.call
        made = call(run_cells, list(cells), name, fixed, [name, *others])
        return {each: made[each] for each in others if each in made} | {name: made[name]}
    return {}


def _judge(exercise: Exercise, part: Criterion, scope: Scope) -> Mistake | None:
    return replace(exercise, parts=[part]).judge([replace(scope, known={})])[0]


def _numbers(value: Any) -> Any:
    """The size of each number in a value or a figure, to the precision of a printed array."""
    with suppress(Mistake, ValueError):
        if is_drawing(value):
            value = np.concatenate([panel["points"].ravel() for panel in picture(value).panels])
        value = list(value.values()) if isinstance(value, Mapping) else value
        return np.abs(numbers(value, real=False)).astype(np.float32).ravel()
    return np.empty(0)


def _varied(value: Any, random: np.random.Generator) -> Any:
    """Data of the same shape, labels and whole numbers, but other floats. None if it is no data."""
    if isinstance(value, pd.DataFrame):
        return value.apply(_varied, random=random)
    if isinstance(value, list | float) and shape_of(value) is not None:
        value = np.asarray(value)
    if not isinstance(value, pd.Series | np.ndarray):
        return None
    factors = random.uniform(0.7, 1.3, value.shape)
    return np.multiply(value, factors) if value.dtype.kind in "fc" else value


def _doubled(numeral: str, answer: Any) -> str:
    return repr(2 * float(numeral)) if np.float32(numeral) in answer else numeral
