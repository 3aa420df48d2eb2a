"""Building the check of a function: the cases to try it on, and the usual slips to name."""

from collections.abc import Callable, Mapping
from functools import lru_cache, wraps
from typing import Any

import numpy as np

from pcalab.checks import preparing
from pcalab.checks.functions import Arguments, trial
from pcalab.checks.marks import Mistake, diagnose
from pcalab.checks.values import TOLERANCE, Array, Shape, close, close_up_to_sign, rounding

Cases = dict[str, Arguments]


def tried_on(
    cases: Callable[[int], Cases], *, may_change: bool = True
) -> Callable[[Callable[..., object]], Callable[..., None]]:
    """Turn `check(result, *arguments)` into `check(function, seed=0)`, run on `cases(seed)`.

    One part of a question sets `may_change=False`, so that changing an argument costs that part.
    """
    cases = lru_cache(cases)  # a class meets the same ones, and each function gets copies

    def decorate(check: Callable[..., object]) -> Callable[..., None]:
        @wraps(check)
        def tried(function: object, seed: int = 0) -> None:
            trial(function, check, cases(seed), may_change=may_change)

        return tried

    return decorate


def pair(result: Any, names: str, first: Shape = (), second: Shape = ()) -> tuple[Any, Any]:
    """The two things that a function returned, unless their shapes show them to be swapped."""
    if isinstance(result, str | Mapping) or not hasattr(result, "__iter__"):
        raise diagnose("not-a-pair", names=names)
    if len(both := list(result)) != 2:
        raise diagnose("not-a-pair", names=names)
    if first != second and (np.shape(both[1]), np.shape(both[0])) == (first, second):
        raise diagnose("pair-swapped", names=names)
    return both[0], both[1]


def slip(
    found: Array,
    slips: Mapping[str, list[Any]],
    otherwise: str,
    same: Callable[[Any, Any], object] = close,
) -> Mistake:
    """Name a wrong answer after the first of the usual slips that would have given it."""
    for kind, results in slips.items():
        if any(same(found, np.asarray(result)) for result in results):
            return diagnose(kind)
    return diagnose(otherwise)


def first_that_holds(slips: Mapping[str, object], otherwise: str) -> Mistake:
    """Name a wrong answer after the first of the usual slips whose symptom it has."""
    return diagnose(next((code for code, holds in slips.items() if holds), otherwise))


def slack(found: Array, size: float) -> float:
    """How far a sum over a row of `found` may be out, among numbers as large as `size`."""
    return float(TOLERANCE * size + rounding(found) * np.sqrt(found.shape[-1]))


def multiple(found: Array, options: Mapping[str | None, Array]) -> tuple[Mistake | None, float]:
    """The slip that `found` is a positive multiple of, and the factor: 0 if there is no such slip.

    In `options`, None stands for the right answer.
    """
    for kind, option in options.items():
        if (by := preparing.factor(found, option)) and by > 0:
            return diagnose(kind) if kind else None, by
    return None, 0


def parallel(found: Array, wanted: Array) -> bool:
    """Whether each column of `found` is a multiple of that of `wanted`."""
    a, b = (each / np.linalg.norm(each, axis=0).clip(min=1e-300) for each in (found, wanted))
    return close_up_to_sign(a, b)
