"""Model-written answers to the labs, right and wrong, and a quick way to mark them in process."""

import ast
import io
import linecache
import operator
import re
import warnings
from collections.abc import Mapping
from contextlib import redirect_stdout, suppress
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from pathlib import Path
from textwrap import dedent
from unittest.mock import patch

import matplotlib.pyplot as plt
import nbformat

from pcalab import checks
from pcalab.exercises.results import Result

SOURCE = Path(__file__).parents[2] / "source"
HIDDEN = re.compile(r" *### BEGIN HIDDEN TESTS.*?### END HIDDEN TESTS", re.DOTALL)
LABS = {
    "01-wine": "wine",
    "02-projection": "projection",
    "03-legco": "legco",
    "04-pitfalls": "pitfalls",
    "05-models": "models",
}


@dataclass(frozen=True)
class Case:
    """A lab with some solution cells replaced. With no `diagnosis`, it earns full marks."""

    name: str
    answers: Mapping[str, str]
    """The code of each replaced cell, by its `grade_id`."""
    diagnosis: str = ""
    """The code of the first part that is lost."""
    loses: tuple[str, ...] = ()
    """The `grade_id` of every test cell that loses marks, in the notebook's order."""
    cost: float | None = None
    """The marks lost in all, where that is worth pinning down."""


@dataclass(frozen=True)
class Outcome:
    """What one test cell gave."""

    earned: float
    points: float
    parts: list[checks.Part]
    printed: str
    notes: list[str]


def right(name: str, **answers: str) -> Case:
    """A case that earns full marks. An underscore in a keyword stands for a hyphen."""
    return Case(name, {cell.replace("_", "-"): dedent(code) for cell, code in answers.items()})


def wrong(name: str, diagnosis: str, cost: float, **answers: str) -> Case:
    """A case that loses `cost` marks, all in the test of the first answer given."""
    cells = right(name, **answers).answers
    return Case(name, cells, diagnosis, (f"test-{next(iter(cells))}",), cost)


def cases(lab: str) -> list[Case]:
    """The `CASES` of a lab's module in this folder."""
    return import_module(f"corpus.{LABS[lab]}").CASES


@cache
def notebook(lab: str) -> nbformat.NotebookNode:
    """A lab's source notebook. It is shared, so do not change it."""
    (path,) = (SOURCE / lab).glob("*.ipynb")
    return nbformat.read(path, as_version=4)


def run(
    lab: str, answers: Mapping[str, str] | None = None, names: dict | None = None
) -> dict[str, Outcome]:
    """Mark a lab with `answers` in place of those cells. Its variables are left in `names`."""
    return _each_test(lab, answers, names, _mark)


def visible(
    lab: str, answers: Mapping[str, str] | None = None, names: dict | None = None
) -> dict[str, Result]:
    """What each visible check shows to a student who has given `answers`."""
    return _each_test(
        lab, answers, names, lambda code, _, names: _execute(HIDDEN.sub("", code), names, ())[0]
    )


def _each_test(lab, answers, names, judge) -> dict:
    answers, names = dict(answers or {}), {} if names is None else names
    names |= {"In": [], "__references__": {}}
    outcomes = {}
    with warnings.catch_warnings(action="ignore"), patch.object(plt, "show", _show):
        for cell in notebook(lab).cells:
            if cell.cell_type != "code" or "lesson-only" in cell.metadata.get("tags", []):
                continue
            grading = cell.metadata.get("nbgrader", {})
            code = answers.pop(cell.id, cell.source)
            if grading.get("grade") and not grading.get("solution"):
                outcomes[cell.id] = judge(code, grading["points"], names)
            else:
                names["In"].append(code)
                _execute(code, names, Exception if grading.get("solution") else ())
            plt.close("all")  # as Jupyter does after each cell
    assert not answers, f"{lab} has no cell named {list(answers)}"
    return outcomes


def blank(lab: str) -> dict[str, str]:
    """The answers of a student who wrote nothing."""
    answers = {}
    for cell in notebook(lab).cells:
        if cell.cell_type == "code" and cell.metadata.get("nbgrader", {}).get("solution"):
            before, _, rest = cell.source.partition("### BEGIN SOLUTION")
            after = rest.rpartition("### END SOLUTION")[2]
            answers[cell.id] = f"{before}raise NotImplementedError(){after}"
    return answers


def _mark(code: str, points: float, names: dict) -> Outcome:
    """Score a test cell as nbgrader would. Names made in it are not seen by later cells."""
    scope = {**names, "__points__": points, "__in_student_process__": operator.call}
    value, printed = _execute(code, scope, ())
    assert value is None or isinstance(value, float), "nbgrader reads any other value as full marks"
    made = [marks for marks in scope.values() if isinstance(marks, checks.Marks)]
    parts = made[-1].parts if made else []
    earned = points if value is None else float(value)
    return Outcome(earned, points, parts, printed, getattr(value, "notes", []))


def _execute(code: str, names: dict, forgiven: type | tuple) -> tuple[object, str]:
    """The value of a cell's last expression, and what the cell printed."""
    statements, last = _compiled(code)
    value, printed = None, io.StringIO()
    with redirect_stdout(printed), suppress(forgiven):
        exec(statements, names)
        value = eval(last, names)
    return value, printed.getvalue()


@cache
def _compiled(code: str) -> tuple:
    tree, file = ast.parse(code), f"<cell {hash(code)}>"
    linecache.cache[file] = len(code), None, code.splitlines(True), file  # as a kernel keeps it
    ends_on_value = tree.body and isinstance(tree.body[-1], ast.Expr)
    last = ast.Expression(tree.body.pop().value) if ends_on_value else "None"
    return compile(tree, file, "exec"), compile(last, file, "eval")


def _show(*_: object, **__: object) -> None:
    """What `plt.show` does in Jupyter: draw every open figure, then close it."""
    for number in plt.get_fignums():
        plt.figure(number).draw_without_rendering()
    plt.close("all")
