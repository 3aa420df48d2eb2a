"""Using the first components: to predict a number, and to find odd rows."""

from typing import Any

import numpy as np

from pcalab.checks.given import Given
from pcalab.checks.marks import diagnose
from pcalab.checks.trials import Cases, pair, slip, tried_on
from pcalab.checks.values import Array, close, nonzero, numbers, shaped
from pcalab.labs.models.tables import centred, shadows, tables, when_centred

# pcr(X, y, k)


def _with_target(seed: int) -> Cases:
    random = np.random.default_rng(seed)
    return {
        case: (X, X @ random.normal(size=X.shape[1]) + random.normal(50, 5, len(X)), k)
        for case, (X, k) in tables(seed).items()
    }


def _coefficients(result: object, X: Array, y: Array, k: int) -> tuple[Array, Any]:
    """The two results, once the first is known to have an entry for each feature."""
    b, start = pair(result, "`b, intercept`", (X.shape[1],), ())
    found, given = nonzero(numbers(b, (None,))), centred(X)
    on_scores = np.linalg.lstsq(given.data @ given.spectrum.vectors[:, :k], y)[0]
    if close(np.abs(found), np.abs(on_scores)):
        raise diagnose("coefficients-of-scores")
    return shaped(found, (X.shape[1],)), start


@tried_on(_with_target)
def coefficients(result: object, X: Array, y: Array, k: int) -> None:
    """They are those of a least-squares fit to the rows' shadows on the first k axes."""
    found, _ = _coefficients(result, X, y, k)

    def test(given: Given) -> None:
        kept = shadows(given.data, given, k)
        if not any(close(found, np.linalg.lstsq(kept, t, 1e-9)[0]) for t in (y, y - y.mean())):
            slips = {
                "plain-regression": [np.linalg.lstsq(given.data, y)[0]],
                "wrong-power-of-s": [shadows(found, given, k)],
            }
            raise slip(found, slips, "wrong-coefficients")

    when_centred(test, X)


@tried_on(_with_target, may_change=False)
def intercept(result: object, X: Array, y: Array, k: int) -> None:
    """With the student's own coefficients, the predictions have the target's mean."""
    b, start = _coefficients(result, X, y, k)
    found = numbers(start, ())
    if not close(found, np.mean(y - X @ b), np.abs(y).max()):
        raise slip(found, {"mean-for-intercept": [y.mean()]}, "wrong-intercept")


# row_errors(train, new, k)


def _seen_rows(seed: int) -> Cases:
    return {f"{case}, as both arguments": (X, X, k) for case, (X, k) in tables(seed).items()}


def _unseen_rows(seed: int) -> Cases:
    return {case: (X[11:], X[:11], k) for case, (X, k) in tables(seed).items()}


def _squared_gaps(rows: Array, given: Given, k: int) -> Array:
    return np.asarray((rows - shadows(rows, given, k)) ** 2)


def _errors(result: object, train: Array, new: Array, k: int) -> None:
    found = nonzero(numbers(result, (None,)))

    def test(given: Given) -> None:
        # Whatever was done to the training rows is a linear map and a shift, so it carries over.
        preparation = np.linalg.lstsq(np.c_[train, np.ones(len(train))], given.data)[0]
        gaps = _squared_gaps(new @ preparation[:-1] + preparation[-1], given, k)
        if not close(found, wanted := gaps.sum(axis=1)):
            fits = [centred(rows) for rows in (train, new, np.vstack([train, new]))]
            leaks = [_squared_gaps(new - a.X.mean(axis=0), b, k) for a in fits for b in fits]
            slips = {
                "distance-not-squared": [np.sqrt(wanted)],
                "error-per-feature": [gaps.mean(axis=1)],
                "error-not-by-row": [[wanted.sum()], [wanted.mean()], gaps.sum(axis=0)],
                "learnt-from-new-rows": [each.sum(axis=1) for each in leaks],
            }
            raise slip(found, slips, "wrong-errors")

    when_centred(test, train)


training_errors = tried_on(_seen_rows)(_errors)
new_errors = tried_on(_unseen_rows, may_change=False)(_errors)
