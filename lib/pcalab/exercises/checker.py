"""`check`: the one object that a lab's students and its author use."""

import copy
import json
import os
import sys
from dataclasses import dataclass, field, replace
from importlib import import_module
from typing import Any, ClassVar

from pcalab import check_cells as cells
from pcalab.checks import marks as sheets
from pcalab.checks.marks import Diagnosis, Mistake
from pcalab.exercises import advice, kernel, ready_made, records, rerun, results
from pcalab.exercises.answers import Answer, values
from pcalab.exercises.exercise import Criterion, Exercise, Mistakes
from pcalab.exercises.results import Line, Result, Score
from pcalab.exercises.scope import Function, Scope, parameters
from pcalab.outcomes import Part

Names = dict[str, Any]
PATIENCE = 0.6
"""The seconds for which a visible check looks for a slip. Marking looks to the end."""


@dataclass
class Notebook:
    """What the checks remember of one notebook. It lives among the notebook's own variables."""

    lab: "Checker | None" = None
    kept: Names = field(default_factory=dict)
    recorded: dict[str, records.Record] = field(default_factory=dict)
    results: dict[str, Result] = field(default_factory=dict)

    @classmethod
    def of(cls, names: Names) -> "Notebook":
        notebook: Notebook = names.setdefault("__pcalab__", cls())
        return notebook


@dataclass
class Draft:
    """The exercise that the hidden tests of the running cell are defining."""

    exercise: Exercise
    answers: dict[str, Answer] = field(default_factory=dict)


class Checker:
    """The exercises of one lab. Calling it checks one of them."""

    every: ClassVar[list["Checker"]] = []

    def __init__(self) -> None:
        self.exercises: dict[str, Exercise] = {}
        self.provided: dict[str, Function] = {}
        self.right: dict[str, Function] = {}
        self.every.append(self)

    def __deepcopy__(self, memo: object) -> "Checker":
        """The grader copies the set-up's values for each test, and a lab's checks never change."""
        return self

    # What a student calls.

    def __call__(self, name: str, *more: str) -> Result | float:
        """Check the answer to an exercise, and say what to do next."""
        names = _caller()
        exercise = self._visible(names).get(name) or _defined_only(name, *more)
        names["__draft__"] = Draft(replace(exercise, parts=[]))
        if _being_marked(names):  # `marks` follows, and repeats the visible trials
            names["__marks__"] = sheet = sheets.Marks()
            sheet.parts.append(Part(name, 0, 0, hint="The cell must end on check.marks()."))
            return 0.0
        result = Notebook.of(names).results[name] = self._check(exercise, names)
        if not result and os.environ.get("NBGRADER_EXECUTION") == "validate":
            raise results.NotPassed(repr(result))
        return result

    def start(self, *data: str) -> None:
        """End a set-up cell. The checks keep copies of the named data, safe from any slip."""
        names = _caller()
        notebook = Notebook.of(names)
        notebook.lab, notebook.kept = self, {name: copy.deepcopy(names[name]) for name in data}
        if "NBGRADER_EXECUTION" not in os.environ:  # there, an error is what fails a test
            kernel.carry_on_past_blanks()

    def progress(self) -> Result:
        """Show what is done and what is left, by what each check said when it last ran."""
        names = _caller()
        seen = Notebook.of(names).results
        titles = {name: exercise.title for name, exercise in self._visible(names).items()}
        every = {name: Result(title, "not checked") for name, title in titles.items()} | seen
        lines = [Line(each.sign, each.title, each.status) for each in every.values()]
        notes = ["Written answers are marked by a person, and are not listed here."]
        if any(each.status == "not checked" for each in every.values()):
            notes.insert(
                0, "To check everything, choose Kernel ▸ Restart Kernel and Run All Cells."
            )
        done = sum(map(bool, every.values()))
        return Result("Your progress", f"{done} of {len(every)} checks pass", lines, notes)

    # What an author calls in the hidden tests of a cell, after its `check(...)`. The first three
    # return 0, since nbgrader gives full marks to a cell that ends on None by mistake.

    def answer(
        self,
        name: str,
        right: Function,
        *,
        hint: str = "",
        same: Function | None = None,
        trials: Function | None = None,
        weight: float = 1,
    ) -> float:
        """Define the answer `name` by `right`, a function of earlier names.

        If the answer is itself a function, `right` is that function, and `trials(random)` makes
        arguments to try it on. `same(found, wanted)` replaces the usual comparison.
        """
        draft = _draft(_caller())
        draft.answers[name] = Answer(name, right, hint, same, trials)
        draft.exercise.parts.append(draft.answers[name].part(weight))
        return 0.0

    def mistake(self, hint: str | Diagnosis, wrong: Function, demo: str | None = None) -> float:
        """Give `hint` to a student whose last-defined answer is what `wrong` computes."""
        if not (answers := list(_draft(_caller()).answers.values())):
            raise ValueError("check.mistake(...) must follow the check.answer(...) it belongs to.")
        code = f"{answers[-1].name}: mistake {len(answers[-1].mistakes) + 1}"
        mistake = Mistake(code, hint, demo) if isinstance(hint, str) else hint()
        answers[-1].mistakes.append((mistake, wrong))
        return 0.0

    def part(self, name: str, test: Function, weight: float = 1) -> float:
        """Add a part that tests a property. See `Exercise.part`."""
        _draft(_caller()).exercise.part(name, test, weight)
        return 0.0

    def marks(
        self,
        seed: int = 1,
        *,
        own_work: bool = False,
        practice: bool = False,
        computed: bool = False,
    ) -> Score:
        """Mark the exercise out of the cell's points. A test cell must end on this call.

        Functions are tried on the visible inputs and on those of `seed`. `own_work` rules out
        ready-made PCA, `computed` rules out typed numbers, and `practice` lets the visible check
        know the right values.
        """
        names = _caller()
        draft, lab = _draft(names), self._lab(names)
        exercise = (
            draft.exercise if draft.exercise.parts else lab.exercises.get(draft.exercise.name)
        )
        if not exercise or not any(part.weight for part in exercise.parts):
            raise ValueError("check.marks() must follow a check.answer(...) or a check.part(...).")
        exercise = replace(exercise, own_work=own_work or exercise.own_work)
        has_visible_trials = draft.answers or not draft.exercise.parts
        scopes = [lab._scope(names, each) for each in ([0, seed] if has_visible_trials else [seed])]
        for name, answer in draft.answers.items():
            rights = [answer.right] if answer.trials else values(answer.right, scopes[0], own=False)
            names.setdefault("__references__", {})[name] = list(rights)
        if "__records__" in names and draft.exercise.parts:
            parts = [
                records.record(part, draft.answers.get(part.name), scopes[0], practice)
                for part in exercise.parts
            ]
            names["__records__"][exercise.name] = {"parts": parts, "own_work": exercise.own_work}
        mistakes = exercise.judge(scopes)
        rerun.follow_through(exercise, mistakes, scopes[-1])
        if computed:
            rerun.refuse_pasted(exercise, mistakes, scopes[-1])
        return _score(exercise, mistakes, names)

    # What a lab's module calls.

    def exercise(self, name: str, title: str, **options: Any) -> Exercise:
        """Declare an exercise, to which parts are then added. The options are `Exercise`'s."""
        self.exercises[name] = Exercise(name, title, earlier=[*self.exercises.values()], **options)
        return self.exercises[name]

    def provide(self, **functions: Function) -> None:
        """Declare names that the checks work out from others, and never take from the student."""
        self.provided |= functions

    def know(self, **functions: Function) -> None:
        """For each answer, list its right values, for `answer` to follow through from."""
        self.right |= functions

    # What `pcalab build` writes into a release.

    def recorded(self, text: str) -> None:
        """Learn the title and points of each exercise, and what was recorded of its answers."""
        Notebook.of(_caller()).recorded = json.loads(text)

    def _lab(self, names: Names) -> "Checker":
        """`pcalab.check` stands for the lab whose set-up cell has been run."""
        return self if self.exercises else Notebook.of(names).lab or self

    def _scope(self, names: Names, seed: int = 0) -> Scope:
        return Scope(names, Notebook.of(names).kept, self.provided, self.right, seed)

    def _visible(self, names: Names) -> dict[str, Exercise]:
        """The notebook's exercises in their order, as a student may know them."""
        ours, found = self._lab(names).exercises, {}
        for name, record in Notebook.of(names).recorded.items():
            parts = [records.replay(part) for part in record.get("parts", [])]
            if not all(part.weight for part in parts):  # marks for some parts only would mislead
                parts = [part._replace(weight=0) for part in parts]
            exercise = ours.get(name) or Exercise(name, parts=parts or _defined_only(name).parts)
            own_work = record.get("own_work", exercise.own_work)
            title, points = record["title"] or exercise.title or name, record["points"]
            found[name] = replace(exercise, title=title, points=points, own_work=own_work)
        return found or ours

    def _check(self, exercise: Exercise, names: Names) -> Result:
        lab = self._lab(names)
        earlier = [
            each
            for each in _needed(exercise, list(self._visible(names).values()), lab.provided)
            if any(names.get(name, ...) is ... for name in each.answers)
        ]
        if exercise.name in lab.exercises and not Notebook.of(names).lab:
            return advice.not_started(exercise, earlier)
        scope = lab._scope(names)
        mistakes = exercise.judge([scope], PATIENCE)
        result = advice.result(exercise, mistakes, _shares(exercise, exercise.points), names)
        result.notes += advice.to_do(exercise, mistakes, earlier, names)
        if result.sign != results.WAITING:
            result.notes += advice.changed(exercise.uses(lab.provided) - {*exercise.answers}, scope)
        result.notes += [
            f"{said} This question asks for your own steps, so your instructor will look at it."
            for said in _borrowed(exercise, names)
        ]
        return result


def names_checked(source: str) -> set[str]:
    """The notebook's names that a test cell may read through `check`."""
    if not (named := cells.exercise_in(source)):
        return set()
    import_module(cells.module_in(source) or __name__)
    found = {*named, *cells.words_in(source)}
    for lab in Checker.every:  # `pcalab.check` may stand for any lab that has been imported
        own = lab.exercises.get(named[0], Exercise(""))
        known = {name for each in found & lab.right.keys() for name in parameters(lab.right[each])}
        found |= replace(own, needs=[*found, *known]).uses(lab.provided) - lab.provided.keys()
    return {name for name in found if name.isidentifier()} - {"seed"}


def _caller() -> Names:
    """The variables of the notebook whose cell called the method that calls this."""
    return sys._getframe(2).f_globals


def _being_marked(names: Names) -> bool:
    return "__points__" in names or os.environ.get("NBGRADER_EXECUTION") == "autograde"


def _draft(names: Names) -> Draft:
    if "__draft__" not in names:
        raise ValueError('A test cell must call check("name") before its hidden tests.')
    draft: Draft = names["__draft__"]
    return draft


def _defined_only(*answers: str) -> Exercise:
    """The check of an exercise of which nothing is known but the names of its answers."""
    names = [answer.replace("-", "_") for answer in answers]
    parts = [Criterion(name, 0, name, (), lambda *_: None) for name in names]
    return Exercise(answers[0], answers[0], parts=parts)


def _needed(
    exercise: Exercise, every: list[Exercise], provided: dict[str, Function]
) -> list[Exercise]:
    """The exercises above this one whose answers it starts from, directly or not."""
    names = [each.name for each in every]
    above = every[: names.index(exercise.name)] if exercise.name in names else every
    wanted, found = exercise.uses(provided), []
    for each in reversed(above):
        if wanted.intersection(each.answers):
            wanted |= each.uses(provided)
            found.append(each)
    return found[::-1]


def _shares(exercise: Exercise, points: float | None) -> list[float]:
    """The points of each part. If the cell's points are not known, the weights stand for them."""
    weights = [float(part.weight) for part in exercise.parts]
    if points is None or not any(weights):
        return weights
    return [points * weight / sum(weights) for weight in weights]


def _borrowed(exercise: Exercise, names: Names) -> list[str]:
    """A sentence on the values that were made from ready-made PCA, where that is ruled out."""
    answers = [name for name in exercise.answers if not callable(names.get(name))]
    origins = ready_made.origins(names.get("In", [])) if exercise.own_work and answers else {}
    if not (borrowed := [name for name in answers if name in origins]):
        return []
    made = results.listed(f"`{name}`" for name in borrowed)
    return [f"{made} {'come' if borrowed[1:] else 'comes'} from {origins[borrowed[0]]}."]


def _score(exercise: Exercise, mistakes: Mistakes, names: Names) -> Score:
    """The cell's value. Its parts are left among the variables, where the grader looks for them."""
    points = names.get("__points__")
    if points is None:
        points = cells.points_on_disk(exercise.name, names.get("In", [""])[-1])
    shares = _shares(exercise, points)
    sheet = names["__marks__"] = sheets.Marks()
    for part, share, mistake in zip(exercise.parts, shares, mistakes, strict=True):
        lost = (0.0, mistake.code, str(mistake)) if mistake else (share,)
        sheet.parts.append(Part(part.name, share, *lost))
    earned = round(sum(part.earned for part in sheet.parts), 6)
    if points is not None and not any(mistakes):
        earned = points  # the shares may add up to a little more or less
    result = advice.result(exercise, mistakes, shares, {})
    return Score.of(earned, result, _borrowed(exercise, names))
