"""An answer that is defined by the right way to compute it, and by known wrong ways."""

import copy
from collections.abc import Iterator, Mapping, Set
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from pcalab.checks.functions import trial
from pcalab.checks.marks import Mistake, diagnose
from pcalab.checks.values import COARSEST, numbers
from pcalab.exercises.exercise import Criterion
from pcalab.exercises.scope import Function, Scope, parameters

DRAWS = 5
"""How many inputs a function is tried on, for each seed."""
_TEXT, _TRUTH = "text, in quotes", "`True` or `False`"


@dataclass
class Answer:
    """`right` is a function of earlier names or, if there are `trials`, the function asked for."""

    name: str
    right: Function
    hint: str = ""
    same: Function | None = None
    trials: Function | None = None
    mistakes: list[tuple[Mistake, Function]] = field(default_factory=list)

    def part(self, weight: float) -> Criterion:
        """The part of an exercise that judges this answer."""
        return Criterion(self.name, weight, self.name, self.uses, self._test)

    @property
    def uses(self) -> list[str]:
        """The earlier names that the right answer is made from."""
        return ["seed"] if self.trials else list(parameters(self.right))

    def inputs(self, seed: int) -> Iterator[tuple[Any, ...]]:
        """The arguments on which a function is tried."""
        for draw in range(DRAWS if self.trials else 0):
            made = self.trials and self.trials(np.random.default_rng([seed, draw]))
            yield made if isinstance(made, tuple) else (made,)

    def compare(self, found: Any, rights: list[Any], wrongs: Iterator[tuple[Mistake, Any]]) -> None:
        """Raise the mistake that `found` shows, unless it is one of `rights`."""
        if any(self._matches(found, wanted) for wanted in rights):
            return
        for mistake, wanted in wrongs:
            if self._matches(found, wanted):
                raise mistake
        if rights and not self.same:
            check_form(found, form_of(rights[0]))
        raise Mistake(f"{self.name}: wrong", self.hint or "This is not the right value.")

    def _matches(self, found: Any, wanted: Any) -> bool:
        with suppress(Exception):  # a value that cannot be compared is not the same
            if self.same and isinstance(wanted, np.ndarray) and shape_of(wanted) is not None:
                found = numbers(found, wanted.shape)
            return bool((self.same or alike)(found, wanted))
        return False

    def _test(self, found: Any, scope: Scope) -> None:
        if self.trials:
            for arguments in self.inputs(scope.seed):
                trial(found, self._test_result, {"a new input": arguments})
        else:
            wrongs = ((m, value) for m, wrong in self.mistakes for value in values(wrong, scope))
            self.compare(found, list(values(self.right, scope)), wrongs)

    def _test_result(self, result: Any, *arguments: Any) -> None:
        wrongs = ((m, value) for m, wrong in self.mistakes for value in attempt(wrong, arguments))
        self.compare(result, [self.right(*copy.deepcopy(arguments))], wrongs)


def values(function: Function, scope: Scope, *, own: bool = True) -> Iterator[Any]:
    """What `function` gives when each parameter takes a right value or the student's own.

    The first is made from right values alone. Zeros that follow from the student's values are
    left out, because they could have been written without doing the step.
    """
    options = [_options(*each, scope, own) for each in parameters(function).items()]
    first = None
    for number, arguments in enumerate(product(*options)):
        for value in attempt(function, arguments):
            first = first if number else value
            if not number or _is_zero(first) or not _is_zero(value):
                yield value


def alike(found: Any, wanted: Any) -> bool:
    """Whether two values are the same but for their container, letter case and rounding."""
    if isinstance(wanted, pd.Series | pd.DataFrame):
        if type(found) is type(wanted):
            for axis, labels in enumerate(wanted.axes):
                if labels.is_unique and set(labels) == set(found.axes[axis]):
                    found = found.reindex(labels, axis=axis)
                elif not any(isinstance(i, pd.RangeIndex) for i in (labels, found.axes[axis])):
                    return False
        elif isinstance(found, Mapping):
            return alike(type(wanted)(found), wanted)
        return alike(np.asarray(found), wanted.to_numpy())
    if isinstance(wanted, str):
        return isinstance(found, str) and found.strip().casefold() == wanted.strip().casefold()
    if isinstance(wanted, Mapping):
        return dict(found).keys() == wanted.keys() and all(
            alike(found[k], wanted[k]) for k in wanted
        )
    if isinstance(wanted, Set):
        return set(found) == wanted
    if (shape := shape_of(wanted)) is not None:
        return _close(numbers(found, shape, gaps=True), np.asarray(wanted))
    if isinstance(wanted, list | tuple | np.ndarray | pd.Index):
        found = list(found) if not isinstance(found, str) else []
        return len(found) == len(wanted) and all(map(alike, found, wanted))
    return type(found) is type(wanted) and bool(found == wanted)


def shape_of(value: Any) -> tuple[int, ...] | None:
    """The shape of a value that is all real numbers, or else None."""
    with suppress(ValueError):  # its parts differ in length
        if not isinstance(value, tuple) and (array := np.asarray(value)).dtype.kind in "biuf":
            return array.shape
    return None


def form_of(value: Any) -> Any:
    """What a student may be told of a right value: its shape, its kind in words, or None."""
    if isinstance(value, str | bool | np.bool_):
        return _TEXT if isinstance(value, str) else _TRUTH
    return shape_of(value)


def check_form(found: Any, form: Any) -> None:
    """Raise a mistake unless `found` has a form that `form_of` gave."""
    if form in (_TEXT, _TRUTH):
        if not (isinstance(found, str) if form == _TEXT else shape_of(found) == ()):
            raise diagnose("wrong-kind", wanted=form)
    elif form is not None:
        numbers(found, tuple(form), gaps=True)


def _close(found: Any, wanted: Any) -> bool:
    """Whole numbers must be exact. Others may be in float32, or rounded to two decimals or more."""
    if wanted.dtype.kind != "f":
        return bool(np.allclose(found, wanted, rtol=0, atol=1e-9))
    size = np.abs(wanted[np.isfinite(wanted)]).max(initial=0)
    rounded = [wanted.round(d) for d in range(2, 9) if 10.0**-d / 2 <= COARSEST * size]
    slack = 1e-7 * size or 1e-9
    return any(np.allclose(found, each, 1e-5, slack, True) for each in [wanted, *rounded])


def _options(name: str, default: Any, scope: Scope, own: bool) -> list[Any]:
    """The right values of a name, and then the student's unless that leaves nothing to do."""
    rights, theirs = scope.references(name), scope.get(name, default)
    if name in scope.kept or name in scope.provided:
        return [theirs]
    if _is_trivial(theirs) or (rights and (not own or theirs is None)):
        return rights
    if not rights or shape_of(rights[0]) is None:
        return [*rights, theirs]
    with suppress(Mistake):
        array = numbers(theirs, (None,) * np.ndim(rights[0]), gaps=True)
        return [*rights, _like(array, theirs, rights[0])]
    return rights


def _is_trivial(value: Any) -> bool:
    """Whether a value is an array of one number repeated, or an identity matrix."""
    if shape_of(value) is None or (array := np.asarray(value, dtype=float)).size < 2:
        return False
    return not np.ptp(array) or (array.ndim == 2 and np.array_equal(array, np.eye(*array.shape)))


def _like(array: Any, theirs: Any, right: Any) -> Any:
    """The student's numbers in the kind of container that the author's function expects."""
    if np.asarray(right).dtype.kind != "f" and np.array_equal(array, array.round()):
        array = array.astype(np.asarray(right).dtype)
    if not isinstance(right, pd.Series | pd.DataFrame):
        return array if isinstance(right, np.ndarray) else array.tolist()
    return theirs if type(theirs) is type(right) else type(right)(array)


def attempt(function: Function, arguments: tuple[Any, ...]) -> Iterator[Any]:
    """The result of a call on copies, or nothing if the arguments do not suit the function."""
    try:
        result = function(*(each if callable(each) else copy.deepcopy(each) for each in arguments))
    except Exception:
        return
    yield result


def _is_zero(value: Any) -> bool:
    return shape_of(value) is not None and not np.any(value)
