"""Answers that a student reads off their own results, such as a count or a column's name.

What makes an answer right is written in the lab's hidden tests. This module only reads answers,
and lists the results that they may have been read from.
"""

from collections.abc import Collection, Iterator
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np

from pcalab.checks.given import Given
from pcalab.checks.marks import diagnose
from pcalab.checks.values import Array, usable


class Results(NamedTuple):
    """A prepared table, with its eigenvalues and axes in the order that the student has them."""

    table: Array
    values: Array
    axes: Array

    @property
    def scores(self) -> Array:
        return self.table @ self.axes


def results(given: Given, Z: Any, eigen_vals: Any, eigen_vecs: Any, W_2D: Any) -> list[Results]:
    """The right results, and then the student's own, so that an earlier slip costs only once.

    Their own count only if they come from this table. A classmate's results, or a table made up to
    be easy, would otherwise make any finding right.
    """
    right = Results(given.data, given.spectrum.padded, given.spectrum.vectors)
    table = usable(Z, (given.n, None))
    if table is None or not _made_from(table, given.data):
        return [right]
    values = usable(eigen_vals, (None,))
    if values is None or not any(_same_shares(values, each) for each in _spectra(given)):
        values = right.values
    found = [right, right._replace(values=values)]
    if (axes := _directions(eigen_vecs, table, min(5, given.d))) is not None:
        found.append(Results(table, values, axes))
        if (plane := _directions(W_2D, table, 2)) is not None:
            found.append(Results(table, values, np.hstack([plane[:, :2], axes[:, 2:]])))
    return found


def leaders(measure: Any) -> set[int]:
    """The position of the largest value, and of any within 2% of it: a close call costs nothing."""
    values = np.asarray(measure, dtype=float)
    return set(np.flatnonzero((values > 0) & (values >= 0.98 * values.max())).tolist())


def among(found: object, right: Collection[Any]) -> bool:
    """Whether a finding is one of those that are right."""
    return _read(found) in map(_read, right)


def whole_number(found: object, least: int, most: int) -> None:
    """Check the form of a count or a position."""
    if not among(found, range(least, most + 1)):
        raise diagnose("not-a-choice", wanted=f"whole number from {least} to {most}")


def one_of(found: object, names: list[str]) -> None:
    """Check the form of a column's name."""
    if not among(found, names):
        raise diagnose("not-a-choice", wanted=f'column\'s name, in quotes, such as "{names[0]}"')


def _read(found: object) -> object:
    """One value however it is written, so that 3, 3.0, "3", [3] and "PC3" are all the same."""
    with suppress(ValueError):  # it is not one value
        text = "".join(str(np.asarray(found, dtype=object).item()).split()).casefold()
        with suppress(ValueError):
            return float(text.removeprefix("pc"))
        return text
    return None


def _made_from(table: Array, data: Array) -> bool:
    """Whether `table` has as many varying columns as `data`, and one follows a column of it."""
    varying = table[:, np.ptp(table, axis=0) > 0]
    d = data.shape[1]
    return bool(
        varying.shape[1] >= d and np.abs(np.corrcoef(data.T, varying.T)[:d, d:]).max() > 0.6
    )


def _spectra(given: Given) -> Iterator[Array]:
    """The eigenvalues that this table gives, rightly or by one of the usual slips."""
    yield from (each.padded for each in given.spectra())
    yield np.sqrt(given.spectrum.padded)
    yield Given(given.X, prepare="centre").spectrum.padded


def _same_shares(values: Array, wanted: Array) -> bool:
    if len(values) != len(wanted) or values.sum() <= 0:
        return False
    return np.allclose(np.sort(values) / values.sum(), np.sort(wanted) / wanted.sum(), atol=1e-3)


def _directions(found: object, table: Array, least: int) -> Array | None:
    """The student's axes, unless they are too few or are only the table's own columns."""
    axes = usable(found, (table.shape[1], None))
    if axes is None or axes.shape[1] < least or (np.count_nonzero(axes, axis=0) < 2).all():
        return None
    return axes
