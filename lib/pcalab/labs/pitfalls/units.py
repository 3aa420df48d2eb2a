"""Each feature's share of the variance."""

import numpy as np

from pcalab.checks import preparing
from pcalab.checks.functions import Planted
from pcalab.checks.marks import Mistake, diagnose
from pcalab.checks.trials import Cases, multiple, slip, tried_on
from pcalab.checks.values import Array, close, nonzero, numbers, shaped
from pcalab.labs.pitfalls.tables import centred, plain_tables

# variance_shares(X)


def _with_shares(seed: int) -> Cases:
    """Tables whose columns are stretched to hold chosen shares, of which the third is half."""
    cases: Cases = {}
    for case, (X,) in plain_tables(seed).items():
        shares = np.insert(np.random.default_rng(seed).dirichlet([3] * (X.shape[1] - 1)), 2, 1) / 2
        cases[case] = (X * np.sqrt(90 * shares) / X.std(axis=0), Planted(shares=shares))
    return cases


def _read_shares(result: object, X: Array, shares: Array) -> tuple[Mistake | None, Mistake | None]:
    """The slips in the proportions and in the total. An answer that has neither form is raised."""
    found, given = nonzero(numbers(result, (None,))), centred(X)
    if len(found) == given.n:
        raise diagnose("along-rows")
    found = shaped(found, (given.d,))
    if any(close(found, shares * by) for by in given.conventions):
        return None, None
    if close(found, np.full(given.d, found[0])):
        raise diagnose("unasked-scaling")
    options = {
        None: shares,
        "shares-of-spreads": shares**0.5,
        "not-centred": (X**2).sum(0),
    }
    mistake, by = multiple(found, options)
    if not by:
        slips = {"not-by-feature": [given.spectrum.padded, np.sort(shares)[::-1]]}
        raise slip(np.sort(found)[::-1], slips, "wrong-variances", preparing.factor)
    if mistake and close(found.sum(), 1):
        return mistake, None
    return mistake, diagnose("percentages") if close(found.sum(), 100) else diagnose(
        "wrong-total", total=found.sum()
    )


@tried_on(_with_shares)
def proportions(result: object, X: Array, planted: Planted) -> None:
    """The shares are in proportion to the variances of the columns."""
    if mistake := _read_shares(result, X, planted.shares)[0]:
        raise mistake


@tried_on(_with_shares, may_change=False)
def whole(result: object, X: Array, planted: Planted) -> None:
    """They add up to 1."""
    try:
        mistake = _read_shares(result, X, planted.shares)[1]
    except Mistake:
        if abs((total := numbers(result).sum()) - 1) > 0.1:  # whatever the proportions
            raise diagnose("wrong-total", total=total) from None
        raise
    if mistake:
        raise mistake
