"""An exercise: its parts, and how they are judged."""

import warnings
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple, Self

import numpy as np

from pcalab.checks.functions import NEVER_RETURNS
from pcalab.checks.marks import DIAGNOSES, Diagnosis, Mistake, as_mistake, diagnose
from pcalab.checks.trials import PAIR_SWAPPED
from pcalab.exercises import ready_made, untying
from pcalab.exercises.scope import Function, Scope, parameters


class Criterion(NamedTuple):
    """How one part of an exercise is judged."""

    name: str
    weight: float
    """Its share of the cell's points, beside the other parts. A check of form has none."""
    answer: str
    """The name in the notebook that it judges."""
    uses: Collection[str]
    """The other names that it reads."""
    test: Callable[[Any, Scope], object]


@dataclass
class Exercise:
    """The parts of one test cell. Each method that adds a part returns the exercise."""

    name: str
    title: str = ""
    of: str = ""
    """The answer that every part judges. Otherwise, a part's first parameter names its answer."""
    needs: Collection[str] = ()
    """Earlier answers that this one starts from, if no part has them as parameters."""
    own_work: bool = False
    """Whether ready-made PCA is ruled out."""
    once: Collection[Diagnosis] = ()
    """The slips that would spoil several parts. Only the first such part is lost."""
    points: float | None = None
    """The cell's points, where `pcalab build` has recorded them."""
    parts: list[Criterion] = field(default_factory=list)

    def part(self, name: str, test: Function, weight: float = 1) -> Self:
        """Add a part, which is lost if `test(answer, ...)` raises a `Mistake` or returns False.

        The other parameters of `test` are names in the notebook, or `seed`.
        """
        first, *others = parameters(test)
        self.parts.append(
            Criterion(
                name, weight, self.of or first, others, lambda own, scope: scope.call(test, own)
            )
        )
        return self

    def form(self, test: Function, name: str = "") -> Self:
        """Add a check of form only, for an exercise whose marks are defined in hidden tests."""
        return self.part(name or self.of or next(iter(parameters(test))), test, 0)

    @property
    def worth(self) -> float:
        """The points that a visible check shows."""
        return sum(part.weight for part in self.parts) if self.points is None else self.points

    @property
    def answers(self) -> list[str]:
        """The names that the student is to define."""
        return list(dict.fromkeys(part.answer for part in self.parts))

    def uses(self, provided: Mapping[str, Function]) -> set[str]:
        """Every name that the parts read, directly or through the lab's `provided` names."""
        found = {*self.answers, *self.needs}.union(*(part.uses for part in self.parts))
        while more := {n for m in found & provided.keys() for n in parameters(provided[m])} - found:
            found |= more
        return found

    def judge(self, scopes: list[Scope]) -> list[Mistake | None]:
        """The mistake in each part, if any. A part that takes a seed is tried in every scope."""
        watched = self._watch(scopes) if self.own_work else []
        answer = scopes[0].get(self.answers[0]) if self.parts else None
        mistakes = self._charged_once(scopes)
        unexplained = any(mistake and not mistake.alone for mistake in mistakes)
        if callable(answer) and unexplained and (tie := self._tie(answer, mistakes, scopes)):
            first = next(filter(None, mistakes))
            mistakes = [tie if mistake is first else None for mistake in mistakes]
        used = {name: function.used for name, function in watched if function.used}
        return [
            ready_made.CALLED(what=used[part.answer]) if part.answer in used else mistake
            for part, mistake in zip(self.parts, mistakes, strict=True)
        ]

    def _charged_once(self, scopes: list[Scope]) -> list[Mistake | None]:
        mistakes: list[Mistake | None] = []
        slips = {slip.code for slip in self.once}
        # A slip of layout says nothing of the values, so later parts judge them with it undone.
        repairs = {PAIR_SWAPPED.code: _swapped}
        repairs |= {"transposed": _transposed} if DIAGNOSES["transposed"] in self.once else {}
        slips -= repairs.keys()
        for part in self.parts:
            mistake = _first_mistake(part, scopes)
            if mistake and (repair := repairs.pop(mistake.code, None)):
                _stand_in(scopes, part.answer, partial(repair, scopes[0].get(part.answer)))
            charged = {earlier.code for earlier in filter(None, mistakes)}
            listed = mistake and mistake.code in slips and charged & slips
            repeated = mistake and mistake.alone and mistake.code in charged
            mistakes.append(None if listed or repeated else mistake)
        return mistakes

    def _tie(
        self, answer: object, mistakes: list[Mistake | None], scopes: list[Scope]
    ) -> Mistake | None:
        """The slip, if the function is wholly right once a variable follows an argument."""
        hangs = any(mistake and mistake.code == NEVER_RETURNS.code for mistake in mistakes)
        if hangs or not any(part.weight for part in self.parts):  # form proves nothing right
            return None
        for repaired in untying.untied(answer):
            _stand_in(scopes, self.answers[0], repaired)
            if not any(_first_mistake(part, scopes) for part in self.parts):
                hidden = any(scope.seed for scope in scopes)  # a name could carry hidden data
                tie = untying.TIED(name="a variable" if hidden else f"`{repaired.name}`")
                tie.alone = True
                return tie
        return None

    def _watch(self, scopes: list[Scope]) -> list[tuple[str, ready_made.Watched]]:
        functions = [name for name in self.answers if callable(scopes[0].get(name))]
        watched = [(name, ready_made.Watched(scopes[0].get(name))) for name in functions]
        for name, function in watched:
            _stand_in(scopes, name, function)
        return watched


def _first_mistake(part: Criterion, scopes: list[Scope]) -> Mistake | None:
    seeded = "seed" in Exercise("", parts=[part]).uses(scopes[0].provided)
    tried = (_mistake(part, scope) for scope in (scopes if seeded else scopes[:1]))
    return next(filter(None, tried), None)


def _mistake(part: Criterion, scope: Scope) -> Mistake | None:
    if (answer := scope.get(part.answer, ...)) is ...:
        return diagnose("undefined", name=part.answer)
    try:
        with warnings.catch_warnings(action="ignore"):  # nbgrader gives 0 for any stderr
            verdict = part.test(answer, scope)
        if isinstance(verdict, bool | np.bool_) and not verdict:
            return Mistake(f"{part.answer}: {part.name}", "This is not right yet.")
    except Exception as error:
        return as_mistake(error)
    return None


def _stand_in(scopes: list[Scope], name: str, answer: object) -> None:
    for scope in scopes:  # what was worked out from the student's own is now out of date
        scope.known = {key: each for key, each in scope.known.items() if key not in scope.provided}
        scope.known[name] = answer


def _swapped(function: Function, *arguments: Any) -> Any:
    return tuple(function(*arguments))[::-1]


def _transposed(function: Function, *arguments: Any) -> Any:
    result = function(*arguments)
    is_pair = isinstance(result, tuple | list) and [np.ndim(each) for each in result] == [1, 2]
    return (result[0], np.transpose(result[1])) if is_pair else np.transpose(result)
