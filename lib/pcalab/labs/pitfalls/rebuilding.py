"""Rows rebuilt from their scores."""

import numpy as np

from pcalab.checks.given import Given
from pcalab.checks.marks import diagnose
from pcalab.checks.trials import Cases, parallel, slip, tried_on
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
    kept, scaled = ((W @ np.linalg.lstsq(W, table.T)[0]).T for table in (deviations, Given(X).data))
    if close(shaped(found, X.shape), kept + X.mean(axis=0)):
        return
    if not close(found := centred(found).data, kept):
        slips = {
            "nothing-lost": [deviations],
            "residual": [deviations - kept, kept - deviations],
            "unasked-scaling": [scaled],
        }
        raise slip(found, slips, "wrong-rebuild", parallel)


along_the_axes = tried_on(_with_axes)(_along_the_axes)


@tried_on(_with_axes, may_change=False)
def about_the_mean(result: object, X: Array, W: Array) -> None:
    """It also has the table's mean."""
    found, size = numbers(result), np.abs(X).max()
    if found.shape == X.shape and not close(found, found - found.mean(axis=0) + X.mean(axis=0)):
        raise diagnose("mean-lost" if close(found.mean(axis=0), 0 * X[0], size) else "mean-moved")
    _along_the_axes(result, X, W)
