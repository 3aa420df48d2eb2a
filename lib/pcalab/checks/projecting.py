"""Checks of scores: the coordinates of the rows along the axes."""

import numpy as np

from pcalab.checks.eigenpairs import are_axes, columns, telling, wrong_choice
from pcalab.checks.given import Given
from pcalab.checks.marks import Mistake, diagnose
from pcalab.checks.preparing import raw_tables
from pcalab.checks.values import Array, close, close_up_to_sign, nonzero, numbers, usable


def scores(found: object, k: int, given: Given, W: object = None, wider: object = None) -> None:
    """`found` holds each row's first `k` scores, or its coordinates along the student's `W`.

    `wider` is another matrix of the student's, whose first `k` columns will do as well.
    """
    points = nonzero(numbers(found))
    own, more = _own_axes(W), _own_axes(wider)
    options = [own] if more is None else [own, more[:, :k]]
    if any(_projects(points, table, axes, given) for table in given.tables() for axes in options):
        return
    points = columns(points, given.n, k)
    if _projects(points, given.data, given.spectrum.vectors[:, :k], given):
        return
    for table in given.tables():
        weights = _weights(points, table)
        if weights is not None:
            spectrum = given.spectrum_of(table)
            if any(are_axes(weights / by, spectrum) for by in given.stretches):
                return
    raise _wrong_scores(points, own, given)


def are_features(points: Array, given: Given) -> bool:
    """Whether each column of `points` has the values of a raw or prepared feature."""
    features = np.sort(np.hstack([given.X, *(given.data * by for by in given.stretches)]), axis=0)
    return all(
        any(close(column, feature) for feature in features.T)
        for column in np.sort(points, axis=0).T
    )


def _own_axes(W: object) -> Array | None:
    own = usable(W, (None, None))
    if own is None:
        return None
    own = own.T if own.shape[0] < own.shape[1] else own
    return own if telling(own) else None


def _projects(points: Array, table: Array, W: Array | None, given: Given) -> bool:
    if W is None or table.shape[1] != len(W):
        return False
    wanted = table @ W
    # Along a null direction the scores are round-off, which no two computations share.
    scale = max(np.abs(wanted).max(), 1e-2 * np.abs(table).max() * np.abs(W).max())
    return any(close_up_to_sign(points, wanted * by, scale) for by in given.stretches)


def _weights(points: Array, table: Array) -> Array | None:
    """The shortest axes that would give these scores, if any would."""
    if len(table) != len(points):
        return None
    weights = np.linalg.lstsq(table, points, rcond=1e-6)[0]
    return weights if close(table @ weights, points) else None


def _wrong_scores(points: Array, own: Array | None, given: Given) -> Mistake:
    right = given.spectrum.vectors[:, : points.shape[1]]
    for raw in raw_tables(given):
        if any(_projects(points, raw, W, given) for W in (own, right)):
            return diagnose("raw-projected")
        if _projects(points, raw, given.spectrum_of(raw).vectors[:, : points.shape[1]], given):
            return diagnose("raw-matrix")
    if are_features(points, given):
        return diagnose("features-for-scores")
    weights = _weights(points, given.data)
    if weights is None:
        return diagnose("wrong-scores")
    mistake = wrong_choice(weights, given.spectrum) or diagnose("wrong-scores")
    return diagnose("rescaled-scores") if mistake.code == "not-unit" else mistake
