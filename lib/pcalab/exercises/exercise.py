"""An exercise: its parts, and how they are judged.

One slip in a function costs marks once. A slip is a repair that makes a part pass: that part is
lost, and the later parts judge the function as repaired. A slip in an earlier answer that the
function calls has been charged there, so it costs nothing here.
"""

import math
import warnings
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import takewhile
from time import thread_time
from typing import Any, NamedTuple, Self

import numpy as np

from pcalab.checks.functions import through
from pcalab.checks.marks import Diagnosis, Mistake, as_mistake, diagnose
from pcalab.exercises import ready_made
from pcalab.exercises.repairs import Repaired, names_read
from pcalab.exercises.scope import Function, Scope, parameters

Found = list[Mistake | None]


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


class Mistakes(Found):
    """The mistake that each part is charged for, if any."""

    spared = False
    """Whether a part has been spared a slip for which an earlier part is charged."""
    inherited: Collection[str] = ()
    """The student's earlier functions that this one calls, and that are wrong."""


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
    once: Collection[Diagnosis | str] = ()
    """Mistakes that would spoil several parts. Only the first such part is lost."""
    most_repairs: int = 250
    """How many repairs of a function to try. A slow one, such as a plot, needs a lower limit."""
    earlier: Collection["Exercise"] = field(default=(), repr=False)
    """The exercises of the lab that come before this one."""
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

    def judge(self, scopes: list[Scope], patience: float = math.inf) -> Mistakes:
        """The mistake in each part, if any. A part that takes a seed is tried in every scope.

        No further repair is tried after `patience` seconds of processor time.
        """
        deadline = thread_time() + patience
        own = {name: f for name in self.answers if callable(f := scopes[0].get(name))}
        watched = {name: ready_made.Watched(f) for name, f in own.items() if self.own_work}
        scopes = _with(scopes, watched) if watched else scopes
        found = unspared = [_first_mistake(part, scopes) for part in self.parts]
        mistakes = Mistakes()
        for name, function in own.items():
            lost = [part for part, mistake in zip(self.parts, found, strict=True) if mistake]
            if any(p.answer == name and p.weight for p in lost) and not any(map(_endless, found)):
                faulty, stand_ins = self._inherited(function, scopes)
                mistakes.inherited = [*mistakes.inherited, *faulty]
                # A stand-in may be ready-made PCA, so the version that has one is not watched.
                versions = [Repaired(watched.get(name, function))]
                versions += [Repaired(function, stand_ins)] if stand_ins else []
                search = _Search(self, name, faulty, scopes, deadline)
                found = min([search.charge(each, found) for each in versions], key=self.cost)
        mistakes += self.once_only(found)
        for at, part in enumerate(self.parts):
            if part.answer in watched and watched[part.answer].used:
                mistakes[at] = diagnose("ready-made", what=watched[part.answer].used)
        counts = [sum(map(bool, each)) for each in (mistakes, unspared)]
        mistakes.spared = 0 < counts[0] < counts[1] and not mistakes.inherited
        return mistakes

    def lists(self, mistake: Mistake) -> bool:
        """Whether `once` lists the mistake."""
        return any(getattr(slip, "code", slip) == mistake.code for slip in self.once)

    def once_only(self, found: Found) -> Found:
        """The same mistakes, with only the first of those that `once` lists."""
        listed = [at for at, mistake in enumerate(found) if mistake and self.lists(mistake)]
        return [None if at in listed[1:] else mistake for at, mistake in enumerate(found)]

    def cost(self, found: Found) -> float:
        """The weight of the parts that these mistakes lose."""
        return sum(p.weight for p, m in zip(self.parts, self.once_only(found), strict=True) if m)

    def _inherited(self, function: Any, scopes: list[Scope]) -> tuple[list[str], dict[str, Any]]:
        """The earlier answers that `function` calls and that are wrong, and any right versions."""
        faulty, stand_ins = [], {}
        tested = scopes[0].names.get("__references__", {}).keys() - {*self.answers}
        with suppress(Exception):  # the student's process may have gone
            for name, value in through(names_read, function)().items():
                parts = [part for e in self.earlier for part in e.parts if part.answer == name]
                if any(_first_mistake(part, _with(scopes, {name: value})) for part in parts):
                    faulty.append(name)
                if name in faulty or (name in tested and not parts):
                    for right in filter(callable, scopes[0].references(name)):
                        stand_ins[name] = right
        return faulty, stand_ins


@dataclass
class _Search:
    """A search for the slips in the function `name`, which calls the `faulty` earlier answers."""

    exercise: Exercise
    name: str
    faulty: list[str]
    scopes: list[Scope]
    deadline: float

    def charge(self, function: Repaired, found: Found) -> Found:
        """The mistakes that remain if each slip is repaired after the first part that it spoils."""
        found = self._again(function, found) if function.stand_ins else found
        allowance = takewhile(
            lambda _: thread_time() < self.deadline, range(self.exercise.most_repairs)
        )
        for at, part in enumerate(self.exercise.parts):
            mistake, *later = self.exercise.once_only(found)[at:]
            if not mistake or part.answer != self.name:
                continue
            self._try(part, function)  # the repairs depend on the arguments of the failed trial
            options, repairs = [], self._repairs(function, mistake, any(later))
            for _, (slip, version) in zip(allowance, repairs, strict=False):
                if not (left := self._try(part, version)):
                    rest = self._again(version, found, at + 1)
                    options.append(([*found[:at], slip, *rest], version))
                if _endless(left) if left else not any(rest):
                    break
            if options:
                found, function = min(options, key=lambda option: self.exercise.cost(option[0]))
        return found

    def _repairs(
        self, function: Repaired, mistake: Mistake, spoils_more: bool
    ) -> Iterator[tuple[Mistake | None, Repaired]]:
        """Each repair that would save marks or explain the mistake, and what is charged for it."""
        for _, _, version in function.repairs(self.faulty) if self.faulty else ():
            yield None, version
        if mistake.code in ("unfinished", "returns-nothing"):
            return
        explained = self.exercise.lists(mistake) or mistake.code == "lab-data-only"
        hidden = any(scope.seed for scope in self.scopes)  # a name could carry hidden data
        for code, text, version in function.repairs() if spoils_more or not explained else ():
            said = "" if hidden else f"`{text}`"
            if code and not explained and (spoils_more or code != "typed-in"):
                yield diagnose(code, name=said or "a variable", number=said or "a number"), version
            elif spoils_more:
                yield mistake, version

    def _try(self, part: Criterion, version: Repaired) -> Mistake | None:
        return _first_mistake(part, _with(self.scopes, {self.name: version}))

    def _again(self, version: Repaired, found: Found, start: int = 0) -> Found:
        """The mistakes from part `start` onwards that `version` still makes."""
        later = zip(self.exercise.parts[start:], found[start:], strict=True)
        return [old and _since(old, self._try(part, version)) for part, old in later]


def _endless(mistake: Mistake | None) -> bool:
    """Whether the function hung or called itself without end, which is too slow to try again."""
    error = getattr(mistake and mistake.raised, "error", None)
    return isinstance(error, RecursionError) or getattr(mistake, "code", "") == "never-returns"


def _since(old: Mistake, new: Mistake | None) -> Mistake | None:
    """The mistake after a repair. The student cannot see a new one yet, so its hint says that."""
    if new and new.code != old.code:
        return new.after("Another slip will show once the first is put right.")
    return new and old


def _with(scopes: list[Scope], answers: dict[str, Any]) -> list[Scope]:
    """Scopes in which `answers` replace the student's, and what follows from those is forgotten."""

    def still_holds(name: str) -> bool:
        return not Exercise("", needs=[name]).uses(scopes[0].provided) & answers.keys()

    kept = [{name: v for name, v in scope.known.items() if still_holds(name)} for scope in scopes]
    return [replace(s, known=known | answers) for s, known in zip(scopes, kept, strict=True)]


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
