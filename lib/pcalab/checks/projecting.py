"""Checks of scores: the coordinates of the rows along the axes."""

import numpy as np

from pcalab.checks.eigenpairs import NOT_UNIT, are_axes, columns, telling, wrong_choice
from pcalab.checks.given import Given
from pcalab.checks.marks import Mistake, diagnosis
from pcalab.checks.preparing import RAW_MATRIX, raw_tables
from pcalab.checks.values import Array, close, close_up_to_sign, nonzero, numbers, usable

RAW_PROJECTED = diagnosis(
    "raw-projected",
    "The raw table projected",
    "You have projected the raw table. The axes were found for the prepared one, and mean "
    "something only there.",
    "change_the_units",
)
WHITENED = diagnosis(
    "rescaled-scores",
    "Scores whitened or rescaled",
    "The columns follow the right components, but have been rescaled. The spread of each score "
    "is what shows how much its axis matters.",
    "turn_the_cloud",
)
FEATURES = diagnosis(
    "features-for-scores",
    "Features given for scores",
    "These are columns of the table. A score mixes all the features, weighted by an axis.",
    "turn_the_line",
)
WRONG_SCORES = diagnosis(
    "wrong-scores",
    "Not the coordinates along the axes",
    "Row i should hold the coordinates of prepared row i along the axes, and yours does not.",
    "turn_the_line",
)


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
            return RAW_PROJECTED()
        if _projects(points, raw, given.spectrum_of(raw).vectors[:, : points.shape[1]], given):
            return RAW_MATRIX()
    if are_features(points, given):
        return FEATURES()
    weights = _weights(points, given.data)
    if weights is None:
        return WRONG_SCORES()
    mistake = wrong_choice(weights, given.spectrum) or WRONG_SCORES()
    return WHITENED() if mistake.code == NOT_UNIT.code else mistake
