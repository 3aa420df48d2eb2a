"""Using the first components: to predict a number, and to find odd rows."""

from typing import Any

import numpy as np

from pcalab.checks.given import Given
from pcalab.checks.marks import diagnose
from pcalab.checks.trials import Cases, first_that_holds, pair, slack, slip, tried_on
from pcalab.checks.values import Array, close, nonzero, numbers, shaped
from pcalab.labs.models.tables import centred, tables, when_centred

# pcr(X, y, k)


def _with_target(seed: int) -> Cases:
    random = np.random.default_rng(seed)
    return {
        case: (X, X @ random.normal(size=X.shape[1]) + random.normal(50, 5, len(X)), k)
        for case, (X, k) in tables(seed).items()
    }


def _fits(table: Array, weights: Array, y: Array, found: Array) -> bool:
    """Whether no change to the weights of these perpendicular columns would come closer to `y`."""
    pull = (y - table @ weights) @ table / (table**2).sum(axis=0)
    return bool(np.abs(pull).max() <= slack(found, np.abs(found).max()))


def _coefficients(result: object, X: Array, y: Array, k: int) -> tuple[Array, Any]:
    """The two results, once the first is known to have an entry for each feature."""
    b, start = pair(result, "`b, intercept`", (X.shape[1],), ())
    found, given = nonzero(numbers(b, (None,))), centred(X)
    scores = given.data @ given.spectrum.vectors[:, :k]
    if len(found) == k and _fits(scores, found * np.sign(found * (y @ scores)), y, found):
        raise diagnose("coefficients-of-scores")
    return shaped(found, (X.shape[1],)), start


@tried_on(_with_target)
def coefficients(result: object, X: Array, y: Array, k: int) -> None:
    """They lie along the first k axes, and there they fit the target as well as any could."""
    found, _ = _coefficients(result, X, y, k)

    def test(given: Given) -> None:
        scores, along = given.data @ given.spectrum.vectors, found @ given.spectrum.vectors
        within = np.abs(along[k:]).max() <= slack(found, np.abs(found).max())
        if not (
            within and any(_fits(scores[:, :k], along[:k], t, found) for t in (y, y - y.mean()))
        ):
            slips = {"plain-regression": _fits(scores, along, y, found), "wrong-power-of-s": within}
            raise first_that_holds(slips, "wrong-coefficients")

    when_centred(test, X)


@tried_on(_with_target, may_change=False)
def intercept(result: object, X: Array, y: Array, k: int) -> None:
    """With the student's own coefficients, the predictions have the target's mean."""
    b, start = _coefficients(result, X, y, k)
    found = numbers(start, ())
    if not abs(np.mean(X @ b + found - y)) <= slack(found[None], np.abs(y).max()):
        raise slip(found, {"mean-for-intercept": [y.mean()]}, "wrong-intercept")


# row_errors(train, new, k)


def _seen_rows(seed: int) -> Cases:
    return {f"{case}, as both arguments": (X, X, k) for case, (X, k) in tables(seed).items()}


def _unseen_rows(seed: int) -> Cases:
    return {case: (X[11:], X[:11], k) for case, (X, k) in tables(seed).items()}


def _complete(errors: Array, rows: Array, given: Given, k: int) -> bool:
    """Whether each error and the squares of the row's k scores add up to its squared length."""
    parts = np.c_[(rows @ given.spectrum.vectors[:, :k]) ** 2, -(rows**2)].sum(axis=1)
    if errors.shape != parts.shape:
        return False
    return bool(np.abs(errors + parts).max() <= slack(errors[:, None], np.abs(errors).max()))


def _errors(result: object, train: Array, new: Array, k: int) -> None:
    found = nonzero(numbers(result, (None,)))

    def test(given: Given) -> None:
        # Whatever was done to the training rows is a linear map and a shift, so it carries over.
        preparation = np.linalg.lstsq(np.c_[train, np.ones(len(train))], given.data)[0]
        rows = new @ preparation[:-1] + preparation[-1]
        if not _complete(found, rows, given, k):
            fits = [centred(each) for each in (train, new, np.vstack([train, new]))]
            leaks = ((new - a.X.mean(axis=0), b) for a in fits for b in fits)
            lost = np.sum((rows @ given.spectrum.vectors[:, k:]) ** 2)
            slips = {
                "distance-not-squared": _complete(found**2, rows, given, k),
                "error-per-feature": _complete(found * given.d, rows, given, k),
                "error-not-by-row": len(found) != len(new)
                and any(close(found.sum() * by, lost) for by in (1, len(new))),
                "learnt-from-new-rows": any(_complete(found, *leak, k) for leak in leaks),
            }
            if not any(slips.values()):
                shaped(found, (len(new),))
            raise first_that_holds(slips, "wrong-errors")

    when_centred(test, train)


training_errors = tried_on(_seen_rows)(_errors)
new_errors = tried_on(_unseen_rows, may_change=False)(_errors)
