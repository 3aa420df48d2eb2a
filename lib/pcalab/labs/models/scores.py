"""Scores of other lengths and from other likenesses: whitening, and kernel PCA."""

import numpy as np

from pcalab.checks import eigenpairs
from pcalab.checks.given import Given
from pcalab.checks.marks import Mistake, diagnose
from pcalab.checks.trials import Cases, parallel, slip, tried_on
from pcalab.checks.values import Array, close, nonzero, numbers
from pcalab.labs.models.tables import centred, tables, when_centred


def _along_leading_axes(result: object, given: Given, k: int) -> None:
    """Each column is a multiple of one of the first k scores, in their order."""
    found = nonzero(numbers(result, (given.n, None)))
    vectors, width = given.spectrum.vectors, found.shape[1]
    scores = given.data @ vectors
    if parallel(found[:, : min(k, width)], scores[:, : min(k, width)]):
        if width != k:
            raise diagnose("k-fixed")
        return
    slips = {
        "smallest": [scores[:, -k:], scores[:, : -k - 1 : -1]],
        "swapped": [scores[:, k - 1 :: -1]],
        "skipped": [scores[:, 1 : k + 1]],
        "rows-for-columns": [given.data @ vectors[:k].T],
    }
    raise slip(eigenpairs.columns(found, given.n, k), slips, "wrong-scores", parallel)


def _sizes(result: object, n: int, k: int) -> Array:
    """The sum of the squares in each of the first k columns."""
    return np.asarray((nonzero(numbers(result, (n, None)))[:, :k] ** 2).sum(axis=0))


# whiten(X, k)


@tried_on(tables)
def leading_components(result: object, X: Array, k: int) -> None:
    """The columns follow the first k scores."""
    when_centred(lambda given: _along_leading_axes(result, given, k), X)


@tried_on(tables, may_change=False)
def unit_variance(result: object, X: Array, k: int) -> None:
    """They also have variance 1."""
    n, sizes = len(X), _sizes(result, len(X), k)
    ones, values = np.ones(len(sizes)), centred(X).spectrum.values[: len(sizes)]
    options = (sizes / n, np.var(numbers(result), axis=0)[:k])
    if not any(np.allclose(each, by, atol=5e-3) for each in options for by in (1, 1 - 1 / n)):
        inverse = [n / values * by for by in (1, (1 - 1 / n) ** 2)]
        raise slip(
            sizes, {"length-for-variance": [ones], "divided-by-eigenvalue": inverse}, "not-whitened"
        )
    when_centred(lambda given: _along_leading_axes(result, given, k), X)


# kernel_scores(K, k)


def _kernels(seed: int) -> Cases:
    found: Cases = {}
    for n, k in ((12, 2), (17, 3)):
        points = np.random.default_rng([seed, n]).normal(size=(n, 4))
        found[f"a kernel of {n} rows"] = (np.exp(-((points[:, None] - points) ** 2).sum(2) / 6), k)
    return found


def _kernel_components(result: object, K: Array, k: int) -> None:
    """Kernel PCA is plain PCA of any table whose rows have the dot products in K."""
    try:
        when_centred(lambda given: _along_leading_axes(result, given, k), np.linalg.cholesky(K))
    except Mistake as mistake:
        renamed = {"not-centred": "kernel-not-centred", "wrong-scores": "not-kernel-scores"}
        raise diagnose(renamed[mistake.code]) if mistake.code in renamed else mistake from None


kernel_components = tried_on(_kernels)(_kernel_components)


@tried_on(_kernels, may_change=False)
def kernel_lengths(result: object, K: Array, k: int) -> None:
    """Each column's squares add up to an eigenvalue, whichever components were taken."""
    table, sizes = np.linalg.cholesky(K), _sizes(result, len(K), k)
    fits = (centred(table), Given(table, prepare="nothing"))
    values = len(K) * np.concatenate([fit.spectrum.values for fit in fits])
    nearest = values[np.abs(values[:, None] - sizes).argmin(axis=0)]
    if not close(np.sqrt(sizes), np.sqrt(nearest)):
        raise diagnose("wrong-score-lengths")
    _kernel_components(result, K, k)
