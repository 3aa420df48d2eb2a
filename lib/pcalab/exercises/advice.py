"""Turning the mistakes in an exercise into a result that tells the student what to do next."""

import inspect
import traceback
from typing import Any

import numpy as np
import pandas as pd

from pcalab.checks.functions import Raised
from pcalab.checks.marks import Mistake
from pcalab.exercises.exercise import Exercise, Mistakes
from pcalab.exercises.results import RIGHT, WAITING, WRONG, Line, Result, listed, marks
from pcalab.exercises.scope import Scope

RUN_ABOVE = "Run ▸ Run All Above Selected Cell does all of that (on Colab, Runtime ▸ Run before)."


def result(
    exercise: Exercise, mistakes: Mistakes, shares: list[float], names: dict[str, Any]
) -> Result:
    """A line for each part. `names` is empty after hidden trials, whose inputs are not shown."""
    lines, said = [], set()
    for part, mistake, share in zip(exercise.parts, mistakes, shares, strict=True):
        worth = f"{0 if mistake else round(share, 2):g} of {round(share, 2):g}"
        line = Line(RIGHT, part.name, worth if share and len(shares) > 1 else "")
        if mistake:
            waits = bool(names) and mistake.code in ("undefined", "unfinished")
            hint, detail = _hint(mistake, names.get(part.answer), names)
            line = line._replace(sign=WAITING if waits else WRONG, hint=hint, detail=detail)
            if waits or hint in said:
                line = line._replace(hint="" if waits else "See above.", detail="")
            said.add(hint)
        lines.append(line)
    demos = dict.fromkeys(mistake.demo for mistake in mistakes if mistake and mistake.demo)
    notes = [f"To see why, run `pcalab.demos.{demo}()` in a new cell." for demo in demos]
    if mistakes.spared:
        notes.insert(0, "This slip costs marks once, so the parts after it overlook it.")
    for name in mistakes.inherited:
        state = (
            "whose cell has not been run"
            if names and name not in names
            else "which fails its check"
        )
        notes.append(f"This answer calls your `{name}`, {state}. Go back to that.")
    earned = sum(share for share, mistake in zip(shares, mistakes, strict=True) if not mistake)
    shown = Result(exercise.title, marks(earned, sum(shares)), lines, notes)
    if all(line.sign == WAITING for line in lines):
        shown.status = "to do"
    elif not any(part.weight for part in exercise.parts):
        shown.status = "the form is right" if shown else "the form is not right yet"
        shown.notes.append("This check looks at form only. Values are marked after you hand in.")
    return shown


def not_started(exercise: Exercise, earlier: list[Exercise]) -> Result:
    """The result in a kernel that has not run the set-up cell."""
    steps = ["the set-up cell at the top", *_answers(earlier), "your answer above"]
    note = f"This kernel has just started. Run {listed(steps)}, and then this check. {RUN_ABOVE}"
    return Result(exercise.title, "not checked", notes=[note])


def to_do(exercise: Exercise, mistakes: Mistakes, earlier: list[Exercise], names: Any) -> list[str]:
    """What to do about answers that are blank or have not been run. `earlier` are missing too."""
    blank = [f"`{name}`" for name in exercise.answers if names.get(name) is ...]
    absent = [f"`{name}`" for name in exercise.answers if name not in names]
    notes = []
    if blank:
        code = f"your code for {listed(blank)}"
        notes.append(f"In the cell above, replace `...` with {code}, and run the cell to its end.")
    if not mistakes.inherited and any(m and m.code == "unfinished" for m in mistakes):
        notes.append("In the cell above, put your code in place of `raise NotImplementedError()`.")
    unwritten = [each for each in earlier if any(names.get(name) is ... for name in each.answers)]
    if unwritten and any(mistakes):
        notes.append(f"This exercise needs {listed(_answers(unwritten))}. Write that first.")
    elif absent:
        steps = listed([*_answers(earlier), "your answer above"])
        notes.append(
            f"{listed(absent)} {'are' if absent[1:] else 'is'} not defined yet. Run {steps}, "
            f"and see that no cell stops before its end. {RUN_ABOVE}"
        )
    elif earlier and any(mistakes):
        notes.append(f"This exercise needs {listed(_answers(earlier))}. Run that to its end first.")
    return notes


def changed(uses: set[str], scope: Scope) -> list[str]:
    """A note on the lab's data, if the notebook's copy is no longer what the checks use."""
    if not (spoilt := [name for name in sorted(uses) if scope.changed(name)]):
        return []
    cell = "the set-up cell" if spoilt[0] in scope.kept else "the cell that loads the data"
    return [
        f"`{spoilt[0]}` is no longer what {cell} makes. Unless you meant to change it, run that "
        "cell again, and then your answers."
    ]


def _answers(exercises: list[Exercise]) -> list[str]:
    return [f"your answer to “{each.title}”" for each in exercises]


def _hint(mistake: Mistake, answer: object, names: dict[str, Any]) -> tuple[str, str]:
    """The hint, and for an error in a student's function its message, its line and the input."""
    if not names or not isinstance(mistake.raised, Raised):
        return str(mistake), ""
    error, arguments = mistake.raised
    frames = [each for each in traceback.walk_tb(error.__traceback__) if each[0].f_globals is names]
    rows = [
        f"Line {frame.lineno}, in {frame.name}: {frame.line}"
        for frame in traceback.StackSummary.extract(iter(frames[-3:]))
    ]
    rows.append(f"{type(error).__name__}: {error}"[:1000])
    labels = inspect.getfullargspec(answer).args if inspect.isfunction(answer) else []
    inputs = dict(zip(labels, arguments, strict=False))
    if frames and len(labels) != len(arguments):  # the check has not called the answer directly
        labels, *_, values = inspect.getargvalues(frames[0][0])
        inputs = {label: values.get(label) for label in labels if label != "self"}
    rows += [f"{label} = {_brief(value)}" for label, value in inputs.items()]
    return "Your function raised an error on the input below.", "\n".join(rows)


def _brief(value: Any) -> str:
    if isinstance(value, pd.DataFrame):
        return f"a DataFrame of shape {value.shape}:\n{value.to_string(max_rows=4, max_cols=4)}"
    if isinstance(value, np.ndarray):
        text = np.array2string(value, precision=3, threshold=20, edgeitems=2, suppress_small=True)
        return f"an array of shape {value.shape}:{chr(10) if value.ndim > 1 else ' '}{text}"
    return repr(value)[:300]
