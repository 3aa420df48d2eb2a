"""Rows rebuilt from their scores."""

import numpy as np

from pcalab.checks.given import Given
from pcalab.checks.marks import diagnose
from pcalab.checks.trials import Cases, first_that_holds, parallel, slack, tried_on
from pcalab.checks.values import Array, close, nonzero, numbers, shaped
from pcalab.labs.pitfalls.tables import centred, plain_tables

# rebuild(X, W)


def _with_axes(seed: int) -> Cases:
    return {
        case: (X, centred(X).spectrum.vectors[:, :k] * (-1) ** seed)
        for (case, (X,)), k in zip(plain_tables(seed).items(), (2, 3), strict=True)
    }


def _along_the_axes(result: object, X: Array, W: Array) -> None:
    """About its own mean, it has the table's scores and nothing off the axes."""
    found, deviations = nonzero(numbers(result)), centred(X).data
    if found.shape == (len(X), W.shape[1]):
        raise diagnose("scores-only")
    error, found = slack(found, np.abs(deviations).max()), centred(shaped(found, X.shape)).data
    off = np.linalg.svd(W)[0][:, W.shape[1] :]

    def vanish(*gaps: Array) -> bool:
        return all(np.abs(gap).max() <= error for gap in gaps)

    if not vanish((found - deviations) @ W, found @ off):
        scaled = (found, found / X.std(axis=0))
        slips = {
            "nothing-lost": parallel(found, deviations),
            "residual": vanish(found @ W) and parallel(found @ off, deviations @ off),
            "unasked-scaling": any(
                vanish(each @ off) and parallel(each @ W, Given(X).data @ W) for each in scaled
            ),
        }
        raise first_that_holds(slips, "wrong-rebuild")


along_the_axes = tried_on(_with_axes)(_along_the_axes)


@tried_on(_with_axes, may_change=False)
def about_the_mean(result: object, X: Array, W: Array) -> None:
    """It also has the table's mean."""
    found, size = numbers(result), np.abs(X).max()
    if found.shape == X.shape and not close(found, found - found.mean(axis=0) + X.mean(axis=0)):
        raise diagnose("mean-lost" if close(found.mean(axis=0), 0 * X[0], size) else "mean-moved")
    _along_the_axes(result, X, W)
