"""Checks of scores: the coordinates of the rows along the axes."""

import numpy as np

from pcalab.checks.eigenpairs import are_axes, columns, telling, wrong_choice
from pcalab.checks.given import Given
from pcalab.checks.marks import diagnose
from pcalab.checks.values import Array, close, close_up_to_sign, nonzero, numbers, usable


def scores(found: object, k: int, given: Given, W: object = None, wider: object = None) -> None:
    """`found` holds each row's first `k` scores, or its coordinates along the student's `W`.

    `wider` is another matrix of the student's, whose first `k` columns will do as well.
    """
    points, own = nonzero(numbers(found)), _own_axes(W) + [each[:, :k] for each in _own_axes(wider)]
    if any(_projects(points, table, own, given) for table in given.tables()):
        return
    points, right = columns(points, given.n, k), given.spectrum.vectors[:, :k]
    if _projects(points, given.data, [right], given):
        return
    for table in given.tables():  # where eigenvalues tie, there are other right axes
        spectrum, fitted = given.spectrum_of(table), _fitted(points, table)
        if any(are_axes(axes / by, spectrum) for axes in fitted for by in given.stretches):
            return
    for raw in given.raw_tables:
        if _projects(points, raw, [*own, right], given):
            raise diagnose("raw-projected")
        if _projects(points, raw, [given.spectrum_of(raw).vectors[:, :k]], given):
            raise diagnose("raw-matrix")
    if are_features(points, given):
        raise diagnose("features-for-scores")
    code = next((wrong_choice(axes, given.spectrum) for axes in _fitted(points, given.data)), None)
    raise diagnose("rescaled-scores" if code == "not-unit" else code or "wrong-scores")


def are_features(points: Array, given: Given) -> bool:
    """Whether each column of `points` has the values of a raw or prepared feature."""
    features = np.sort(np.hstack([given.X, *(given.data * by for by in given.stretches)]), axis=0)
    return all(
        any(close(column, feature) for feature in features.T)
        for column in np.sort(points, axis=0).T
    )


def _own_axes(W: object) -> list[Array]:
    """The student's axes as columns, or nothing if they leave no work to do."""
    if (own := usable(W, (None, None))) is None:
        return []
    own = own.T if own.shape[0] < own.shape[1] else own
    return [own] if telling(own) else []


def _projects(points: Array, table: Array, options: list[Array], given: Given) -> bool:
    """Whether `points` are the rows of `table` along one of these sets of axes."""
    for W in (each for each in options if len(each) == table.shape[1]):
        wanted = table @ W
        # Along a null direction the scores are round-off, which no two computations share.
        scale = max(np.abs(wanted).max(), 1e-2 * np.abs(table).max() * np.abs(W).max())
        if any(close_up_to_sign(points, wanted * by, scale) for by in given.stretches):
            return True
    return False


def _fitted(points: Array, table: Array) -> list[Array]:
    """The shortest axes that give these scores, or nothing if no axes do."""
    if len(table) != len(points):
        return []
    axes = np.linalg.lstsq(table, points, rcond=1e-6)[0]
    return [axes] if close(table @ axes, points) else []
