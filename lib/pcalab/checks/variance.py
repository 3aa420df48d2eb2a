"""Checks of the variance along a direction, and of each component's share of it."""

from collections.abc import Iterator

import numpy as np

from pcalab.checks.given import Given
from pcalab.checks.marks import diagnose
from pcalab.checks.preparing import factor
from pcalab.checks.values import Array, close, nonzero, numbers, usable


def variance_along(found: object, R: Array, w: Array) -> None:
    """`found` is the variance along `w` of data whose covariance matrix is `R`.

    That is the one multiple of `w` which leaves the rest of `R w` at right angles to it.
    """
    value, length = numbers(found, ()), np.linalg.norm(w)
    right = np.linalg.lstsq(w[:, None], R @ w)[0][0]
    if close(value, right):
        return
    slips = {
        "length-matters": [right * length**power for power in (2, 1, -1, -2)],
        "sd-along-axis": [right**0.5],
        "brackets-missing": [right * len(w) * length**2],
    }
    for code, results in slips.items():
        if any(close(value, result) for result in results):
            raise diagnose(code)
    advice = "Compare your code with the Rayleigh quotient, term by term."
    if any(close(value, np.sum(R * w**2) / by) for by in (1, length**2)):
        advice = "`*` multiplies entry by entry, and `@` multiplies matrices."
    raise diagnose("wrong-variance", advice=advice)


def shares(found: object, given: Given, values: object = None) -> None:
    """`found` holds each component's share of the variance, or that of the student's `values`."""
    parts = nonzero(numbers(found, (None,)))
    options = list(_shares(given, values))
    if any(close(parts, option) for option in options):
        return
    parts = numbers(found, (given.d,))
    if close(parts[::-1], options[0]):
        raise diagnose("ascending")
    for option in options:
        if by := factor(parts, option):
            raise diagnose("percentages" if close(by, 100) else "wrong-total", total=parts.sum())
    raise diagnose("wrong-shares")


def running_total(found: object, given: Given, values: object = None, parts: object = None) -> None:
    """`found` adds up the components' shares one by one, or the student's own `parts`."""
    totals = nonzero(numbers(found, (None,)))
    own = usable(parts, (None,))
    options = [*_shares(given, values), *([] if own is None else [own])]
    sums = [np.tri(len(option)) @ option for option in options]
    if any(close(totals, wanted) for wanted in sums):
        return
    totals = numbers(found, (given.d,))
    in_percent = any(close(totals, 100 * wanted) for wanted in sums)
    raise diagnose("percentages" if in_percent else "not-cumulative")


def _shares(given: Given, values: object) -> Iterator[Array]:
    """The right shares, then those that follow from the student's earlier results."""
    own = usable(values, (None,))
    every = [spectrum.padded for spectrum in given.spectra()]
    for variances in every if own is None else [*every, own, np.sort(own)[::-1]]:
        yield variances / variances.sum()
        yield from (variances / given.spectrum.values.sum() * by for by in given.conventions)
